"""What version 0.1.0 stored opens whole, and gives the values that it gave then."""

import json
from pathlib import Path

import msgspec
import numpy as np
import pytest

from agent_nod import NodPlanner
from agent_nod.motion.inputs import read_track
from agent_nod.motion.kinemes.model import load_kinemes, to_json
from agent_nod.motion.nods import find_nods
from agent_nod.planning.style import DEFAULT_SPEAKING, load_style
from agent_nod.scoring.model import NodModel

RELEASED = Path(__file__).parents[1] / "fixtures" / "released"


def assert_holds(opened, stored):
    """Later versions may add fields, but lose or change none."""
    if isinstance(stored, dict):
        for name in stored.keys() - {"format"}:
            assert_holds(opened[name], stored[name])
    elif isinstance(stored, list):
        for pair in zip(opened, stored, strict=True):
            assert_holds(*pair)
    else:
        assert opened == stored


def stored(name):
    return json.loads((RELEASED / name).read_bytes())


def test_a_model():
    opened = msgspec.to_builtins(NodModel.load(RELEASED / "model"), enc_hook=np.ndarray.tolist)
    assert_holds(opened, stored("model/model.json"))
    planner = NodPlanner(RELEASED / "model", styles=[str(RELEASED / "style.json")])
    plan = planner.plan("We like the design and the banana with a screen today.", explain=True)
    assert [plan.words[gesture.word].text for gesture in plan.gestures] == ["banana"]
    scores = [0.183, 0.751, 0.162, 0.732, 0.138, 0.134, 0.928, 0.126, 0.108, 0.47, 0.147]
    # Its weights are as they were, but the shipped models that feed them are trained anew.
    assert np.abs(np.subtract([word.score for word in plan.words], scores)).mean() < 0.03


def test_a_style():
    style = load_style(RELEASED / "style.json")
    assert msgspec.to_builtins(style.nods) == stored("style.json")["nods"]
    assert style.source == stored("style.json")["source"]
    # Its kinemes are of a head that nods briskly and hardly turns.
    assert style.speaking.beat.pitch > 0.8 * DEFAULT_SPEAKING.beat.pitch
    assert style.speaking.posture.yaw < DEFAULT_SPEAKING.posture.yaw / 3
    plan = NodPlanner(styles=[RELEASED / "style.json"]).plan("It leaves at nine.", fps=20)
    assert any(plan.angles.roll)


def test_kinemes():
    kinemes = load_kinemes(RELEASED / "kinemes")
    assert_holds(json.loads(to_json(kinemes)), stored("kinemes/kinemes.json"))
    assert kinemes.descriptions == ["nod", "shake"]
    assert [kinemes.frequency(k) for k in (0, 1)] == pytest.approx([2.549, 1.963], abs=0.001)


def test_a_track():
    track = read_track(RELEASED / "tracks" / "clip.csv")
    np.testing.assert_allclose(track.time, np.arange(100) / 25)
    assert track.unit == "face widths"
    np.testing.assert_allclose(track.position.max(axis=0), [0.0000748, 0.047474], atol=1e-6)
    found = [(nod.kind, round(nod.start, 1), round(nod.end, 1)) for nod in find_nods(track)]
    assert found == [("nod", 1, 1.5), ("nod", 2.6, 3.1)]
