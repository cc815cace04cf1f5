import math
import socket
import statistics
import sys
import time
from contextlib import suppress
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pythonosc.osc_message import OscMessage
from scipy.spatial.transform import Rotation

from agent_nod_bridge import Client, Pose
from agent_nod_bridge.adapters.vmc import unity_quaternion

from . import rigs

RIGHT, UP, FORWARD = (1, 0, 0), (0, 1, 0), (0, 0, 1)  # in Unity


@pytest.fixture
def receiver():
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(rigs.PATIENCE)
        yield receiver


@pytest.fixture
def bridge(server, receiver):
    to = f"127.0.0.1:{receiver.getsockname()[1]}"
    options = "--to", to, "--agent", "ada", "--events", server.events_endpoint
    with rigs.command("bridge", "vmc", *options) as process:
        frames(receiver, 0.5)  # time for it to subscribe
        yield process


def frame(receiver):
    """Return a frame's (time, position, degrees of pitch)."""
    ok, clock, bone = (OscMessage(receiver.recv(1024)) for _ in range(3))
    assert (ok.address, ok.params, clock.address) == ("/VMC/Ext/OK", [1], "/VMC/Ext/T")
    assert (bone.address, bone.params[0]) == ("/VMC/Ext/Bone/Pos", "Head")
    return clock.params[0], bone.params[1:4], math.degrees(2 * math.asin(bone.params[4]))


def frames(receiver, seconds):
    received = [frame(receiver)]
    while received[-1][0] < received[0][0] + seconds:
        received.append(frame(receiver))
    return received


def test_signs_in_unity():
    def turned(direction, **angles):
        return Rotation.from_quat(unity_quaternion(Pose(**angles))).apply(direction)

    assert turned(FORWARD, pitch=10) @ UP < 0
    assert turned(FORWARD, yaw=10) @ RIGHT < 0
    assert turned(UP, roll=10) @ RIGHT < 0


@given(st.builds(Pose, *[st.floats(-60, 60)] * 3))
def test_the_quaternion_matches_scipy(pose):
    expected = Rotation.from_euler("YXZ", [-pose.yaw, pose.pitch, pose.roll], degrees=True)
    assert unity_quaternion(pose) == pytest.approx(expected.as_quat())


def test_the_head_bone_follows_the_plan_at_60_hz(server, bridge, receiver):
    with Client(server.endpoint, agent="ada") as client:
        sent = time.perf_counter()
        nod = client.speak(words=[{"text": "Yes.", "start": 0.5, "end": 0.9}], ambient=0).gestures[
            0
        ]
        client.speak("Yes.", agent="someone else", gain=3)
    received = []
    while time.perf_counter() < sent + nod.end + 0.5:
        received.append((*frame(receiver), time.perf_counter() - sent))
    clocks, positions, pitches, arrivals = zip(*received, strict=True)
    assert statistics.median(b - a for a, b in pairwise(clocks)) == pytest.approx(1 / 60, rel=0.1)
    assert positions[0] == pytest.approx([0, 0.08, 0.01])
    assert max(pitches) == pytest.approx(nod.amplitude, rel=0.1)
    assert arrivals[pitches.index(max(pitches))] == pytest.approx(nod.stroke, abs=0.15)
    assert pitches[-1] == 0


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_stopping_in_mid_nod_leaves_the_head_at_rest(server, bridge, receiver):
    with Client(server.endpoint, agent="ada") as client:
        client.speak("Yes, yes, of course.")
    while frame(receiver)[2] < 0.5:
        pass
    rigs.terminate(bridge)
    receiver.setblocking(False)
    pitches = []
    with suppress(BlockingIOError):
        while True:
            pitches.append(frame(receiver)[2])
    assert pitches[-1] == 0


def test_the_offset_is_settable_and_the_head_idles_with_no_service(receiver):
    to, events = f"localhost:{receiver.getsockname()[1]}", f"tcp://127.0.0.1:{rigs.free_port()}"
    with rigs.command("bridge", "vmc", "--to", to, "--events", events, "--offset", 0, 1, -0.5):
        _, positions, pitches = zip(*(frame(receiver) for _ in range(60)), strict=True)
    assert positions[0] == [0, 1, -0.5]
    assert 0.01 < max(pitches) - min(pitches) < 5


def test_with_no_ambient_motion_the_head_waits_at_rest(receiver):
    to, events = f"127.0.0.1:{receiver.getsockname()[1]}", f"tcp://127.0.0.1:{rigs.free_port()}"
    with rigs.command("bridge", "vmc", "--to", to, "--events", events, "--ambient", 0):
        assert {frame(receiver)[2] for _ in range(20)} == {0}
