import subprocess
import time

import pytest

from ..bridge.adapters import rigs

EXAMPLE = rigs.EXAMPLES / "node"


def test_it_plays_the_planned_angles_in_real_time(server, planner):
    rigs.require((EXAMPLE / "node_modules").is_dir(), "npm's zeromq")
    text = "Yes, a café! No, never."
    line = ["node", EXAMPLE / "nod.js", text, server.endpoint, server.events_endpoint]
    began = time.monotonic()
    result = subprocess.run(line, capture_output=True, encoding="utf-8", timeout=rigs.PATIENCE)
    elapsed = time.monotonic() - began
    assert (result.returncode, result.stderr) == (0, "")
    rows = [map(float, line.split()[:3]) for line in result.stdout.splitlines()[1:]]
    times, pitch, yaw = map(list, zip(*rows, strict=True))
    angles = planner.session("node").speak(text, fps=30).angles
    assert (pitch, yaw) == (angles.pitch, angles.yaw)
    assert min(max(pitch), max(yaw)) > 1
    assert times == pytest.approx([frame / 30 for frame in range(len(times))], abs=1e-3)
    assert elapsed > times[-1]
