import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_nod.training.evaluation.liveliness import liveliness
from agent_nod_bridge import Curve

from .test_scheduling import REPLY, SENTENCES

FPS = 50


def angles_of(plan):
    return Curve(plan).render(np.arange(round(FPS * plan.words[-1].end)) / FPS).T


def spoken(text, step, pause):
    """Words of one length, with a pause after each sentence."""
    words, time = [], 0.0
    for word in text.split():
        words.append({"text": word, "start": time, "end": time + step})
        time += step + pause * word.endswith(".")
    return words


@pytest.mark.parametrize("timing", [None, (0.25, 0.2), (0.4, 0.9)])
def test_a_long_reply_moves_as_much_as_people_do(planner, timing):
    plan = planner.plan(REPLY, words=timing and spoken(REPLY, *timing))
    found = liveliness(angles_of(plan), FPS)
    assert all(1.2 < spread < 5 for spread in found.spreads)
    assert 4 < found.median_speed < 16
    assert 2.2 < found.bursts < 5
    assert found.still < 0.08


def test_gestures_stand_clear_of_it(planner):
    plan = planner.plan("Yes. No, I can't. ".join(SENTENCES), rate=2)
    curve = Curve(plan)
    for gesture in plan.gestures:
        turn = np.subtract(curve.at(gesture.stroke), curve.at(gesture.start))
        assert turn[int(gesture.kind == "shake")] > 0.7 * gesture.amplitude


@pytest.mark.parametrize("seed", range(5))
def test_a_question_ends_with_the_chin_up_and_the_head_tilted(planner, seed):
    plan = planner.plan("Would you like me to book the table for you?", seed=seed, rate=0.01)
    pose = Curve(plan).at(plan.words[-1].end + 0.3)
    assert pose.pitch < -0.5
    assert abs(pose.roll) > 1.5


def test_a_pause_is_quiet_but_not_dead(planner):
    plan = planner.plan('It opens at nine. <break time="9s"/> It closes at five.')
    pause = angles_of(plan)[3 * FPS : 10 * FPS]
    assert 0.7 < FPS * np.linalg.norm(np.diff(pause, axis=0), axis=1).mean() < 4


@pytest.mark.parametrize("style", [None, "lively"])
def test_ambient_scales_it_and_leaves_the_gestures(planner, style):
    none, usual, double = (planner.plan(REPLY, ambient=a, style=style) for a in (0, 0.5, 1))
    assert none.gestures == usual.gestures == double.gestures
    assert not none.moves
    assert np.array(double.moves)[:, 2:] == pytest.approx(
        2 * np.array(usual.moves)[:, 2:], abs=0.01
    )


def test_the_presets_differ_at_a_glance(planner):
    calm, usual, lively = (
        liveliness(angles_of(planner.plan(REPLY, style=style)), FPS).median_speed
        for style in ("calm", None, "lively")
    )
    assert 1.5 * calm < usual < lively / 1.5


@given(
    st.lists(st.tuples(st.floats(0, 3), st.floats(0, 2), st.sampled_from(",.?  ")), min_size=1),
    st.integers(-(2**63), 2**63 - 1),
)
def test_however_words_are_timed_it_is_smooth_bounded_and_ends_at_rest(planner, steps, seed):
    words, time = [], 0.0
    for pause, length, mark in steps:
        words.append({"text": f"river{mark}".strip(), "start": time + pause})
        time = words[-1]["end"] = time + pause + length
    plan = planner.plan(words=words, seed=seed, fps=FPS, gain=3, ambient=3, rate=0.01)
    angles = np.array([plan.angles.pitch, plan.angles.yaw, plan.angles.roll])
    assert not angles[:, [0, -1]].any()
    assert abs(angles).max() < 40
    assert abs(np.diff(angles)).max() < 250 / FPS
