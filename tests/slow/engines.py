"""Checks in Blender and Godot. `.ci/slow` runs them; plain `pytest` does not collect this file."""

import json
import os
import subprocess
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from agent_nod_bridge import Client, Curve

from ..bridge.adapters import rigs
from ..bridge.export.test_clips import EACH_AXIS, WRITERS, assert_follows

HERE = Path(__file__).parent
BLENDERS = {
    "Debian": f"env PATH={os.defpath} blender -b --python-exit-code 1 -P",  # with its own Python
    "bpy": "uv --quiet run --no-project --isolated --with bpy python",
}


@pytest.mark.parametrize(
    ("build", "suffix"), [("Debian", ".glb"), ("bpy", ".glb"), ("bpy", ".bvh")]
)
def test_blender_imports_an_armature_that_turns_as_planned(tmp_path, build, suffix):
    """Debian 12's Blender can open no BVH file, since its importer predates its Python."""
    (path := tmp_path / f"clip{suffix}").write_bytes(WRITERS[suffix](EACH_AXIS))
    line = [*BLENDERS[build].split(), HERE / "blender_import.py", "--", path]
    printed = subprocess.check_output(line, text=True, timeout=600)
    w, x, y, z = np.transpose(json.loads(printed.split("frames ")[1].splitlines()[0]))
    neck, head = map(Rotation.from_quat, np.stack([x, z, -y, w], axis=-1))  # Blender's z is up
    assert_follows(head, EACH_AXIS)
    np.testing.assert_allclose(neck.as_rotvec(), 0.4 * head.as_rotvec(), atol=1e-4)


def test_the_godot_example_follows_the_service(server, tmp_path):
    port = rigs.free_port()
    line = ["godot3-server", "--path", rigs.EXAMPLES / "godot", "-s", HERE / "godot_watch.gd"]
    env = os.environ | {"PORT": str(port), "HOME": str(tmp_path)}
    options = "--to", f"127.0.0.1:{port}", "--events", server.events_endpoint
    with (
        rigs.command("bridge", "vmc", *options),
        subprocess.Popen(line, env=env, stderr=subprocess.PIPE, text=True) as godot,
        Client(server.endpoint) as client,
    ):
        frames = (json.loads(row[6:]) for row in godot.stderr if row.startswith("frame "))
        try:
            idling = (frame for frame in islice(frames, 3600) if abs(frame[1][1]) > 1e-3)
            assert len(list(islice(idling, 60))) == 60
            curve = Curve(client.speak("Yes, it is a good idea. No, never.", gain=2, seed=0))
            seen = list(islice(frames, round(120 * curve.spoken_until)))[60:]
        finally:
            godot.kill()
    neck, head = map(Rotation.from_quat, np.swapaxes(seen, 0, 1))
    yaw, pitch, roll = head.as_euler("YXZ", degrees=True).T
    shown = np.c_[pitch, yaw, -roll]
    planned = curve.render(np.arange(0.5, curve.end, 0.001)).T
    assert np.ptp(shown, axis=0).min() > 1
    assert np.ptp(shown[:, 1]) == pytest.approx(np.ptp(planned[:, 1]), rel=0.1)
    # Every pose lies on the planned path, whatever the delay.
    assert np.percentile(np.linalg.norm(shown[:, None] - planned, axis=2).min(axis=1), 95) < 0.15
    np.testing.assert_allclose(neck.as_rotvec(), 0.4 * head.as_rotvec(), atol=2e-3)
