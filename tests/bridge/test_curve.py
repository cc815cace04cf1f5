from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_nod_bridge import Curve, Gesture, Plan


@given(st.sampled_from(["nod", "shake"]), st.integers(1, 4), st.floats(0.1, 0.5), st.floats(1, 25))
def test_a_gesture_is_smooth_rests_at_its_ends_and_peaks_first(kind, repeats, lead, amplitude):
    gesture = Gesture(
        kind, "agree", 0, 1, 1 + lead, 1 + lead + 0.4 * repeats, amplitude, repeats, 1
    )
    curve = Curve(Plan([], [gesture]))
    angles = curve.sample(500)
    moving, still = (angles.pitch, angles.yaw) if kind == "nod" else (angles.yaw, angles.pitch)
    assert not any([*still, *moving[:501], moving[-1]])
    assert sum(curve.at(gesture.stroke)) == pytest.approx(amplitude, abs=0.001)
    assert max(map(abs, moving)) <= amplitude + 0.001
    speeds = [b - a for a, b in pairwise(moving)]
    assert max(abs(b - a) for a, b in pairwise(speeds)) < 0.005 * amplitude + 0.002
    rising = [speed > 0 for speed in speeds if speed]
    peaks = [a and not b for a, b in pairwise(rising)]
    assert sum(peaks) == repeats


@given(st.lists(st.floats(0, 12), min_size=1, max_size=20))
def test_poses_may_be_asked_for_in_any_order(times):
    nods = [Gesture("nod", "agree", 0, at, at + 0.2, at + 0.9, 7, 2, 1) for at in range(10)]
    curve = Curve(Plan([], nods))
    assert [curve.at(time) for time in times] == [Curve(Plan([], nods)).at(t) for t in times]
