import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_nod import NodPlanner
from agent_nod.motion.inputs import read_track
from agent_nod.motion.nods import find_nods
from agent_nod.motion.tracks.track import Track

TIME = np.arange(1500) / 25
STARTS = np.arange(2.01, 56, 5.03)
REST = np.zeros_like(TIME)


def found_in(x, y, unit="degrees", time=TIME):
    return find_nods(Track.from_positions("", time, np.column_stack([x, y]), unit))


def step(at, seconds=0.4):
    return np.sin(np.pi / 2 * np.clip((TIME - at) / seconds, 0, 1)) ** 2


@given(st.floats(1.5, 20), st.floats(0.8, 4), st.integers(1, 3), st.sampled_from([25, 30, 60]))
def test_clean_nods_are_measured(make, amplitude, frequency, repeats, fps):
    time = np.arange(18 * fps) / fps
    pitch = make.nodding(time, STARTS[:3], amplitude, frequency, repeats)
    nods = found_in(0 * time, pitch, time=time)
    assert [(nod.kind, nod.repeats) for nod in nods] == [("nod", repeats)] * 3
    for nod, start in zip(nods, STARTS, strict=False):
        assert (nod.start, nod.end) == pytest.approx((start, start + repeats / frequency), abs=0.1)
        assert (nod.amplitude, nod.frequency) == pytest.approx((amplitude, frequency), rel=0.1)


@pytest.mark.parametrize("kind", ["nod", "shake"])
def test_swings_to_both_sides_of_rest(kind):
    swing = 6 * np.sin(2 * np.pi * 2 * (TIME - 10)) * ((TIME > 10) & (TIME < 11.5))
    (found,) = found_in(*((REST, swing) if kind == "nod" else (swing, REST)))
    assert (found.kind, found.repeats) == (kind, 3)
    assert (found.amplitude, found.frequency) == pytest.approx((6, 2), rel=0.1)


@pytest.mark.parametrize("scale", [1, 1 / 720, 40])
def test_a_coarse_noisy_track_in_any_unit(make, scale):
    rng = np.random.default_rng(1)
    xy = np.column_stack([300 + 5 * np.sin(TIME / 2), 200 + make.nodding(TIME, STARTS, 4, 2.5, 2)])
    xy = np.round(xy + rng.normal(0, 0.4, xy.shape))
    xy[rng.integers(1500, size=10)] = 0
    xy[100:122] = np.nan
    nods = found_in(*(xy * scale).T, "track units")
    assert [(nod.start + nod.end) / 2 for nod in nods] == pytest.approx(STARTS + 0.4, abs=0.35)
    assert np.mean([nod.amplitude for nod in nods]) == pytest.approx(4 * scale, rel=0.25)


@pytest.mark.parametrize("noise", [0, 0.1, 0.5])
@pytest.mark.parametrize(
    ("yaw", "pitch"),
    [
        pytest.param(REST, REST, id="still"),
        pytest.param(30 * (step(10) - step(13)), REST, id="turn"),
        pytest.param(30 * (step(10) - step(10.4)), REST, id="glance"),
        pytest.param(30 * step(10, 0.8), 3 * (step(10) - step(10.4)), id="turn in an arc"),
        pytest.param(REST, 15 * (step(10) - step(11.5) + step(30, 0.2)), id="posture"),
        pytest.param(REST, 15 * (step(10, 2) - step(12, 2)), id="slow bow"),
        pytest.param(REST, -8 * (step(10, 0.2) - step(10.2)), id="jerk"),
    ],
)
def test_other_motion_is_no_gesture(yaw, pitch, noise):
    jitter = np.random.default_rng(2).normal(0, noise, (2, len(TIME)))
    assert found_in(yaw + jitter[0], pitch + jitter[1]) == []


def test_nods_in_a_video(clip):
    nods = find_nods(read_track(clip))
    assert [nod.start for nod in nods] == pytest.approx([1, 2.6], abs=0.1)
    assert [nod.frequency for nod in nods] == pytest.approx([2, 2], rel=0.1)


@pytest.mark.parametrize(("pose", "kind"), [("nodding", "nod"), ("turning", "shake")])
def test_real_posed_motion(data, pose, kind):
    nose = np.load(data / "tracks/nodding_pigeon/landmarks.npz")[pose][:, [6, 12]].astype(float)
    found = found_in(*nose.T, "track units", np.arange(800) / 30)
    assert {nod.kind for nod in found} == {kind}
    assert sum(nod.end - nod.start for nod in found) > 20


def test_a_real_head_that_only_drifts(data):
    nose = np.load(data / "tracks/nodding_pigeon/landmarks.npz")["stationary"][:, [6, 12]]
    assert found_in(*nose.astype(float).T, "track units", np.arange(800) / 30) == []


@pytest.mark.parametrize("name", ["still.mp4", "turn.gif", "webcam-1080p.mp4"])
def test_real_faces_that_do_not_nod(data, name):
    assert find_nods(read_track(data / "video" / name)) == []


def test_sensitivity_only_adds_less_confident_nods(make):
    sizes = np.geomspace(0.8, 6, len(STARTS))
    pitch = sum(
        make.nodding(TIME, [at], size, 2.5, 2) for at, size in zip(STARTS, sizes, strict=True)
    )
    noise = np.random.default_rng(3).normal(0, 0.3, (len(TIME), 2))
    track = Track.from_positions("", TIME, np.column_stack([REST, pitch]) + noise, "track units")
    few, usual, many = (find_nods(track, sensitivity) for sensitivity in (0.3, 1, 3))
    assert set() < set(few) < set(usual) < set(many)
    assert usual[0].confidence < 0.8 and usual[-1].confidence > 0.95


def test_the_agents_nods_are_found_and_its_beats_are_not():
    text = "We can leave early, and take the slow road along the coast to the market. Is it far? "
    plan = NodPlanner().plan(20 * text, fps=30)
    angles = plan.angles
    found = found_in(angles.yaw, angles.pitch, time=np.arange(len(angles.yaw)) / 30)
    met = [g for g in plan.gestures if any(n.start < g.stroke < n.end for n in found)]
    assert len(met) >= 0.9 * len(plan.gestures) > 5
    assert len(found) <= 1.5 * len(met) and {nod.kind for nod in found} == {"nod"}
