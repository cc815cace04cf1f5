import json
import math
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from agent_nod.cli.plan import plan
from agent_nod_bridge import Angles, InputError, Plan
from agent_nod_bridge.animation.rotation import part_of, quaternions
from agent_nod_bridge.export import to_bvh, to_glb, to_vrma

from ..adapters import rigs

HERE = Path(__file__).parent
WRITERS = {".glb": to_glb, ".vrma": to_vrma, ".bvh": to_bvh}
LEFT, UP, FORWARD = np.eye(3)  # of a glTF or VRM 1.0 character
EACH_AXIS = Angles(0, 10, [0, 20, 0, 0, 25], [0, 0, 20, 0, -40], [0, 0, 0, 20, 15])


def play(path, fps, *avatar):
    """Return the neck's and the head's rotations in the world, from a file that is valid."""
    rigs.require((HERE / "node_modules").is_dir(), "npm's three-vrm")
    line = ["node", HERE / "play.js", path, str(fps), *avatar]
    played = json.loads(subprocess.check_output(line, timeout=rigs.PATIENCE))
    assert played["complaints"] == []
    return map(Rotation.from_quat, np.swapaxes(played["frames"], 0, 1))


def assert_follows(head, angles):
    yaw, pitch, roll = head.as_euler("YXZ", degrees=True).T
    expected = [angles.pitch, angles.yaw, angles.roll]
    np.testing.assert_allclose([pitch, yaw, -roll], expected, atol=0.002)


@pytest.mark.parametrize("suffix", WRITERS)
def test_each_axis_turns_the_right_way_and_the_neck_shares_it(tmp_path, request, suffix):
    avatar = [request.getfixturevalue("data") / "avatar/skeleton.vrm"] if suffix == ".vrma" else []
    (path := tmp_path / f"clip{suffix}").write_bytes(WRITERS[suffix](EACH_AXIS))
    neck, head = play(path, 10, *avatar)
    far = math.sin(math.radians(20))
    assert head[1].apply(FORWARD) @ UP == pytest.approx(-far, abs=1e-4)
    assert head[2].apply(FORWARD) @ LEFT == pytest.approx(far, abs=1e-4)
    assert head[3].apply(UP) @ LEFT == pytest.approx(far, abs=1e-4)
    assert_follows(head, EACH_AXIS)
    np.testing.assert_allclose(neck.as_rotvec(), 0.4 * head.as_rotvec(), atol=1e-4)


@pytest.mark.parametrize("suffix", WRITERS)
def test_the_command_writes_the_plans_angles(planner, tmp_path, suffix):
    text, path = "Yes, it is a good idea. No, never.", tmp_path / f"clip{suffix}"
    plan(text, out=path, fps=24, gain=2)
    _, head = play(path, 24)
    assert_follows(head, planner.plan(text, fps=24, gain=2).angles)


def test_a_plan_needs_no_angles_and_may_be_empty(planner, tmp_path):
    assert to_glb(planner.plan("Yes.")) == to_glb(planner.plan("Yes.", fps=60))
    (path := tmp_path / "still.glb").write_bytes(to_glb(Plan([], [])))
    _, head = play(path, 60)
    assert head.magnitude().tolist() == [0, 0]


@pytest.mark.parametrize(
    "angles",
    [Angles(0, 30, [1], [], []), Angles(0, 0, [], [], []), Angles(0, 1, *[[math.nan]] * 3)],
)
def test_bad_angles_are_refused(angles):
    with pytest.raises(InputError, match="a clip needs"):
        to_bvh(angles)


@given(st.tuples(*[st.floats(-80, 80)] * 3), st.floats(0, 1))
def test_the_shares_of_a_turn_add_up(angles, share):
    whole = quaternions(angles)
    first, second = (Rotation.from_quat(part_of(whole, each)) for each in (share, 1 - share))
    assert (first * second).as_quat() == pytest.approx(whole, abs=1e-9)
