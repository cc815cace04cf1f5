from importlib.resources import files

import msgspec
import numpy as np
import pytest
import soundfile
from msgspec.structs import astuple
from scipy.ndimage import gaussian_filter1d
from scipy.signal import butter, sosfiltfilt
from typer.testing import CliRunner

from agent_nod import NodPlanner
from agent_nod.cli import app
from agent_nod.motion.agent import spoken_angles
from agent_nod.motion.inputs import Reading
from agent_nod.motion.speaking import read_turns
from agent_nod.motion.style import learn_style
from agent_nod.motion.tracks.track import DEGREES_PER_FACE_WIDTH, Track
from agent_nod.planning.style import DEFAULT_LISTENING, DEFAULT_NODS, Style, load_style
from agent_nod_bridge import InputError
from agent_nod_bridge.animation.idle import IdleMotion


def nodder(make, seconds=60, every=5.0, unit="degrees", scale=1.0, **shape):
    time = np.arange(seconds * 30) / 30
    pitch = make.nodding(time, np.arange(1, seconds - 1, every), **shape)
    return Track.from_positions("me", time, scale * np.column_stack([0 * time, pitch]), unit)


def test_a_minute_with_ten_nods_is_used_as_it_is(make, caplog):
    style = learn_style([nodder(make, every=6, amplitude=9, frequency=1.5, repeats=2)])
    assert msgspec.structs.astuple(style.nods) == pytest.approx((10, 9, 1.5, 2), rel=0.03)
    assert "default" not in style.source + caplog.text
    assert msgspec.json.decode(style.to_json(), type=Style) == style


def test_less_leans_on_the_default_and_says_so(make, caplog):
    style = learn_style([nodder(make, seconds=15, every=3, amplitude=15)])
    assert style.nods.amplitude == pytest.approx((15 + DEFAULT_NODS.amplitude) / 2, rel=0.03)
    assert style.nods.per_minute == pytest.approx(
        0.25 * 20 + 0.75 * DEFAULT_NODS.per_minute, rel=0.03
    )
    assert "leans on the default" in style.source and "leans on the default" in caplog.text


def test_several_recordings_add_up(make):
    assert "default" not in learn_style([nodder(make, seconds=30)] * 2).source


@pytest.mark.parametrize(("seconds", "cause"), [(2, "too little"), (60, "no nod or other")])
def test_nothing_usable_is_refused(seconds, cause):
    noise = np.random.default_rng(0).normal(0, 0.1, (30 * seconds, 2))
    with pytest.raises(InputError, match=cause):
        learn_style([Track.from_positions("", np.arange(len(noise)) / 30, noise, "degrees")])


def test_positions_need_a_face_width_to_give_degrees(make):
    track = nodder(make, unit="track units", scale=200 / DEGREES_PER_FACE_WIDTH, amplitude=9)
    assert learn_style([track], face_width=200).nods.amplitude == pytest.approx(9, rel=0.03)
    unscaled = learn_style([track])
    assert (
        unscaled.nods.amplitude == DEFAULT_NODS.amplitude and "unit is unknown" in unscaled.source
    )


def restless(seconds, sizes, seed=0):
    """Pitch, yaw and roll at 25 Hz, with these standard deviations at 0.3 to 4 Hz."""
    walk = gaussian_filter1d(np.random.default_rng(seed).normal(size=(25 * seconds, 3)), 6, axis=0)
    return walk / in_band(walk) * sizes


def in_band(angles):
    band = butter(4, (0.3, 4), "bandpass", fs=25, output="sos")
    return sosfiltfilt(band, angles, axis=0).std(axis=0)


def agent_in(path):
    text = ("We can leave early, and take the slow road to the market. " * 5 + "Shall we? ") * 6
    return in_band(spoken_angles(NodPlanner(styles=[path]), text, 25, [7]))


def motion_style(*arguments):
    return CliRunner().invoke(
        app, ["motion", "style", *map(str, arguments)], catch_exceptions=False
    )


@pytest.mark.parametrize("sizes", [(3.5, 6, 0.6), (0.3, 0.8, 2.5)])
def test_the_agent_moves_as_much_as_the_person_on_each_axis(tmp_path, sizes):
    angles = restless(20, sizes)[:, [1, 0, 2]]
    style = learn_style([Track.from_positions("", np.arange(500) / 25, angles, "degrees")])
    (tmp_path / "me.json").write_text(style.to_json())
    assert np.abs(np.log(agent_in(tmp_path / "me.json") / sizes)).max() < np.log(1.5)
    assert style.nods.per_minute >= 3


def test_speaking_and_listening_are_learnt_apart(tmp_path, make):
    time = np.arange(2000) / 25
    speaks, fading = time < 40, np.clip(time - 39, 0, 1)[:, None]
    angles = (1 - fading) * restless(80, (2, 3, 2)) + fading * restless(80, (0.3, 1.5, 0.3), 1)
    track = make.save_csv(tmp_path / "me.csv", "time,pitch,yaw,roll,speaking", time, angles, speaks)
    motion_style(track, "--out", tmp_path / "me.json")
    assert agent_in(tmp_path / "me.json") == pytest.approx((2, 3, 2), rel=0.25)
    size = np.divide(list(load_style(tmp_path / "me.json").listening), list(DEFAULT_LISTENING))
    listening = IdleMotion(5).render("listening", size, time).T
    assert in_band(listening) == pytest.approx((0.3, 1.5, 0.3), rel=0.3)


def test_speech_is_heard_in_a_sound_track(tmp_path, data):
    voice, rate = soundfile.read(data / "speech" / "address-1.flac", 8 * 16_000)
    soundfile.write(tmp_path / "me.wav", np.concatenate([np.zeros(6 * rate), voice]), rate)
    turns = read_turns(tmp_path / "me.wav", Reading())
    assert 5.9 < turns[0, 0] < 7 and np.diff(turns).sum() > 0.7 * len(voice) / rate
    assert np.diff(read_turns(data / "video" / "talking-1.mp4", Reading())).sum() > 6
    assert read_turns(data / "speech" / "address-1.mp4", Reading()) is None


def test_a_styles_own_curve_gives_its_nods_back():
    text = "We can leave the house early and take the slow road along the coast to the market. "
    angles = spoken_angles(NodPlanner(), 40 * text, 30, [0], style="lively", ambient=0)[:, [1, 0]]
    back = learn_style([Track.from_positions("", np.arange(len(angles)) / 30, angles, "degrees")])
    given = load_style(files("agent_nod_models") / "styles" / "lively.json")
    assert astuple(back.nods) == pytest.approx(astuple(given.nods), rel=0.2)


def test_evaluate_sets_the_agent_beside_people(tmp_path, make):
    for seed in (0, 1):
        angles = restless(20, (2, 3, 1), seed)
        make.save_csv(tmp_path / f"p{seed}.csv", "time,pitch,yaw,roll", np.arange(500) / 25, angles)
    lines = CliRunner().invoke(app, ["evaluate", "--tracks", str(tmp_path)]).stdout.splitlines()
    assert [line[:9].strip() for line in lines[1:4]] == ["p0", "p1", "the agent"]
    agent, others = (int(cell[:-1]) for cell in lines[6].split()[-2:])
    assert agent > 85 and others < 75


def test_each_preset_says_whether_it_was_learnt_or_set():
    presets = list((files("agent_nod_models") / "styles").iterdir())
    assert {load_style(path).source.split()[0] for path in presets} == {"Learnt", "Set,"}
