import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from agent_nod.motion.kinemes.activity import smooth
from agent_nod.motion.kinemes.events import find_events, principal_axes, windows
from agent_nod.motion.kinemes.exports import histogram
from agent_nod.motion.kinemes.lpc import autocorrelation, fit_filters, from_lsf, to_lsf
from agent_nod.motion.kinemes.mixture import LEAST_VARIANCE, fit_mixture
from agent_nod.motion.kinemes.model import NO_KINEME, learn_kinemes, load_kinemes, to_json
from agent_nod.motion.kinemes.report import Notes, render_report
from agent_nod.motion.tracks.track import Track
from agent_nod_bridge import InputError

KINDS = ["nod", "shake", "sweep"] * 6


@given(st.lists(st.floats(-0.9, 0.9), min_size=2, max_size=12))
def test_line_spectral_frequencies_round_trip(reflections):
    stable = np.array([1.0])
    for reflection in reflections:
        stable = np.append(stable, 0) + reflection * np.append(stable, 0)[::-1]
    lsf = to_lsf(stable)
    assert (np.diff([0, *lsf, np.pi]) > 0).all()
    np.testing.assert_allclose(from_lsf(lsf), stable, atol=1e-6)


def test_white_noise_has_evenly_spaced_frequencies():
    np.testing.assert_allclose(to_lsf(np.eye(11)[0]), np.pi * np.arange(1, 11) / 11)


def test_linear_prediction_recovers_a_process():
    signal = lfilter([1], [1, -1.2, 0.8], np.random.default_rng(0).normal(size=(20_000, 1)), axis=0)
    np.testing.assert_allclose(fit_filters(autocorrelation(signal, 2)), [[1, -1.2, 0.8]], atol=0.02)


def test_the_smoothing_rules():
    moving = np.repeat([1, 0, 1, 0, 1, 0, 1], [40, 5, 40, 6, 40, 3, 29]).astype(bool)
    assert smooth(moving, np.ones_like(moving), 30) == [slice(0, 85), slice(91, 131)]


def test_long_motion_is_windowed():
    assert windows(slice(0, 90)) == [slice(0, 90)]
    assert windows(slice(0, 130)) == [slice(0, 60), slice(30, 90), slice(60, 130)]


@pytest.mark.parametrize("spread", [(3, 1), (1, 3)])
@pytest.mark.parametrize("lean", [-35, 0, 20])
def test_alignment_undoes_a_lean_and_never_swaps_the_axes(spread, lean):
    upright = np.random.default_rng(0).normal(size=(5000, 2)) * spread
    cos, sin = np.cos(np.radians(lean)), np.sin(np.radians(lean))
    leaning = upright @ [[cos, sin], [-sin, cos]]
    assert np.abs(leaning @ principal_axes(leaning) - upright).mean() < 0.05


@pytest.mark.parametrize("noise", [0, 0.05])
def test_motion_is_found_where_it_is_and_a_short_nod_is_dropped(make, noise):
    time = np.arange(900) / 30
    pitch = make.nodding(time, [5, 20], repeats=5) + make.nodding(time, [12])
    angles = np.column_stack([0 * time, pitch]) + np.random.default_rng(0).normal(
        0, noise, (900, 2)
    )
    events = find_events(Track.from_positions("", time, angles, "degrees"))
    np.testing.assert_allclose(events.times, [[5, 7], [20, 22]], atol=0.15)


def test_noise_is_not_motion_and_ceaseless_nodding_is(make):
    time, noise = np.arange(900) / 30, np.random.default_rng(0).normal(0, 0.2, (900, 2))
    assert len(find_events(Track.from_positions("", time, noise, "degrees"))) == 0
    noise[:, 1] += make.nodding(time, [0], repeats=100)
    assert len(find_events(Track.from_positions("", time, noise, "degrees"))) == 28


def test_the_mixture_is_one_that_scikit_learn_would_keep():
    rng = np.random.default_rng(0)
    points = np.concatenate(
        [rng.normal(m, s, (n, 4)) for m, s, n in [(1, 0.1, 600), (1.3, 0.2, 300)]]
    )
    ours = fit_mixture(points, 2, seed=0)
    theirs = GaussianMixture(2, covariance_type="diag", reg_covar=LEAST_VARIANCE, tol=1e-6)
    theirs.set_params(means_init=ours.means).fit(points)
    np.testing.assert_allclose(ours.means, theirs.means_, atol=0.01)
    np.testing.assert_allclose(ours.posteriors(points), theirs.predict_proba(points), atol=0.06)
    assert ours.log_likelihood(points) == pytest.approx(theirs.score(points), abs=1e-3)


@pytest.fixture(scope="module")
def learnt(make):
    return learn_kinemes([find_events(make.burst_track(KINDS, seed)) for seed in range(3)], 3, 5)


@pytest.mark.parametrize("fps", [15, 25, 30, 60])
def test_planted_processes_are_recovered_at_any_frame_rate(make, learnt, fps):
    time, position = make.burst_track(KINDS, seed=9).resample(fps)
    events = find_events(Track.from_positions("", time, 500 * position, "track units"))
    labels = learnt.mixtures[0].posteriors(events.features).argmax(axis=1)
    truth = np.array(KINDS)[(events.times.mean(axis=1) // 6).astype(int)]
    assert adjusted_rand_score(truth, labels) > 0.85
    named = [kind in learnt.descriptions[k] for kind, k in zip(truth, labels, strict=True)]
    assert np.mean(named) > 0.9


def test_a_histogram_counts_only_the_time_that_was_seen(make, learnt):
    time, velocity = make.bursts(KINDS)
    whole = find_events(Track.from_velocities("", time, velocity))
    gapped = find_events(Track.from_velocities("", time + 100 * (time > 55), velocity))
    rates = [histogram(learnt, events) for events in (whole, gapped)]
    assert rates[0].sum() == pytest.approx(len(whole) / 108, rel=0.01)
    np.testing.assert_allclose(rates[1], rates[0], rtol=0.1, atol=0.01)


def test_what_was_never_seen_fits_no_kineme(make, learnt):
    nods_only = learn_kinemes([find_events(make.burst_track(["nod"] * 8))], ensemble=2)
    nods, shakes = (find_events(make.burst_track([kind] * 8, 5)) for kind in ("nod", "shake"))
    assert (nods_only.assign(shakes).kinemes == NO_KINEME).all()
    assert np.mean(nods_only.assign(nods).kinemes == NO_KINEME) < 0.2
    assert np.mean(learnt.assign(shakes).kinemes == NO_KINEME) < 0.1
    assert not histogram(nods_only, shakes)[:-1].any()
    assert len(set(nods_only.descriptions)) == nods_only.size > 3


def test_real_shakes_are_not_called_nods(data):
    poses = np.load(data / "tracks/nodding_pigeon/landmarks.npz")
    nodding, turning = (
        find_events(Track.from_positions("", np.arange(800) / 30, nose, "track units"))
        for nose in (poses[pose][:, [6, 12]].astype(float) for pose in ("nodding", "turning"))
    )
    assert set(learn_kinemes([nodding], ensemble=2).assign(turning).kinemes) == {NO_KINEME}


def test_the_report_draws_every_event_of_an_hour_on_a_scale(make, learnt):
    events = find_events(make.burst_track(KINDS * 33), keep_path=True)
    events = replace(events, name="<a long name> " * 9)
    page = render_report(learnt, [events], Notes("saved/", ["b.csv is <empty>"]))
    drawn = sum(d.count("M") for d in re.findall(r'<path class="k[^"]*" d="([^"]*)"', page))
    assert len(events) <= drawn <= len(events) + 5  # one may cross to the next line
    for text in (">59:00<", "b.csv is &lt;empty&gt;", "saved/", "in track0, track1, track2"):
        assert text in page
    assert "&lt;a long name&gt; " * 9 in page and page.count("Example, spanning") >= 6


def test_saved_kinemes_load_as_they_were(tmp_path, learnt):
    (tmp_path / "kinemes.json").write_text(to_json(learnt))
    assert to_json(load_kinemes(tmp_path)) == to_json(learnt)


@pytest.mark.parametrize(
    ("old", "new"), [('"format":1', '"format":2'), ('"speeds":[', '"speeds":[[1,1],'), ("}]}", "")]
)
def test_a_damaged_or_newer_model_is_refused(tmp_path, learnt, old, new):
    (tmp_path / "kinemes.json").write_text(to_json(learnt).replace(old, new))
    with pytest.raises(InputError, match="not kinemes that this version reads"):
        load_kinemes(tmp_path)
