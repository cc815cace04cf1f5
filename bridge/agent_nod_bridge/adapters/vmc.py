"""One agent's head bone over the Virtual Motion Capture protocol, which VRM tools receive."""

import logging
import math
from socket import gethostbyname
from threading import Event
from time import perf_counter

from pythonosc.udp_client import SimpleUDPClient

from agent_nod_bridge.animation.curve import Pose
from agent_nod_bridge.animation.player import Player
from agent_nod_bridge.animation.rotation import quaternions
from agent_nod_bridge.clients.addresses import parse_address
from agent_nod_bridge.clients.subscriber import Subscriber
from agent_nod_bridge.protocol.errors import InputError
from agent_nod_bridge.protocol.utterance import MotionOptions, validate

log = logging.getLogger(__name__)

DEFAULT_PORT = 39539
FPS = 60

Vector = tuple[float, float, float]


def run(events: Subscriber, to: str, offset: Vector, stop: Event, *, ambient: float = 1.0) -> None:
    """Send the pose that `events` ask for to `HOST:PORT` every frame, until `stop` is set.

    `offset` is the head bone's position from the neck, in metres. Receivers apply it, so zeros
    would sink the head into the neck.
    """
    if not all(abs(metres) <= 10 for metres in offset):
        raise InputError("the head's offset is in metres, each from -10 to 10")
    validate({"ambient": ambient}, MotionOptions)
    player, sender = Player(ambient=ambient), _Sender(to, offset)
    log.info("sending the head bone to %s", to)
    with sender.client:
        began = due = perf_counter()
        while not stop.is_set():
            if event := events.receive(due - perf_counter()):
                player.feed(event, perf_counter())
            if (now := perf_counter()) >= due:
                sender.send(player.pose(now), now - began)
                due += math.floor((now - due) * FPS + 1) / FPS  # a late frame is not made up for
        sender.send(Pose(), perf_counter() - began)  # or the head would stay in mid-nod


def unity_quaternion(pose: Pose) -> tuple[float, float, float, float]:
    """Return (x, y, z, w) in Unity's axes, which mirror glTF's: x is to the right."""
    x, y, z, w = quaternions(pose).tolist()
    return x, -y, -z, w


class _Sender:
    def __init__(self, to: str, offset: Vector) -> None:
        host, port = parse_address(to, DEFAULT_PORT)
        try:
            # Look a name up once, and as IPv4, which is all that most receivers listen on.
            self.client = SimpleUDPClient(host if ":" in host else gethostbyname(host), port)
        except OSError as error:
            raise InputError(f"cannot send to {to}: {error.strerror}") from None
        self._offset = [float(metres) for metres in offset]  # OSC would tag an int as one
        self._failing = False

    def send(self, pose: Pose, seconds: float) -> None:
        bone = ["Head", *self._offset, *unity_quaternion(pose)]
        try:
            self.client.send_message("/VMC/Ext/OK", 1)
            self.client.send_message("/VMC/Ext/T", seconds)
            self.client.send_message("/VMC/Ext/Bone/Pos", bone)
        except OSError as error:  # the network may come back
            if not self._failing:
                log.warning("dropping frames: %s", error)
            self._failing = True
        else:
            self._failing = False
