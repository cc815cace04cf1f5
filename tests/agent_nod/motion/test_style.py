from importlib.resources import files

import msgspec
import numpy as np
import pytest

from agent_nod.motion.inputs import read_track
from agent_nod.motion.style import learn_style
from agent_nod.motion.tracks.track import DEGREES_PER_FACE_WIDTH, Track
from agent_nod.planning.style import DEFAULT_NODS, Style, load_style
from agent_nod_bridge import InputError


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


def test_a_filmed_face_that_nods_twice_as_often_large_or_slowly(tmp_path, make, face):
    def learnt(every=4.8, amplitude=4, frequency=2):
        dips = make.nodding(np.arange(900) / 15, np.arange(1, 58, every), amplitude, frequency)
        images = (make.turned(face[40:200, 80:240], y) for y in dips)
        style = learn_style([read_track(make.save_video(tmp_path / "me.mp4", images, fps=15))])
        return np.array(msgspec.structs.astuple(style.nods))

    assert learnt(2.4, 8, 1) / learnt() == pytest.approx([2, 2, 0.5, 1], rel=0.2)


@pytest.mark.parametrize("preset", ["calm", "lively"])
def test_a_styles_own_curve_gives_the_style_back(cli, tmp_path, preset):
    text = (
        "We can leave the house early and take the slow road along the coast to the market. " * 40
    )
    curve = cli("plan", text, "--style", preset, "--format", "curve", "--ambient", 0).stdout
    (tmp_path / "curve.csv").write_text(curve)
    given = load_style(files("agent_nod_models") / "styles" / f"{preset}.json").nods
    back = learn_style([read_track(tmp_path / "curve.csv")]).nods
    assert msgspec.structs.astuple(back) == pytest.approx(msgspec.structs.astuple(given), rel=0.2)


def test_each_preset_says_whether_it_was_learnt_or_set():
    presets = list((files("agent_nod_models") / "styles").iterdir())
    assert {load_style(path).source.split()[0] for path in presets} == {"Learnt", "Set,"}
