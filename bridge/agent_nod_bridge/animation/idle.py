"""The head between utterances. Players make this themselves, so idling costs the service nothing.

There is one recording of a head that holds still, shifts and fidgets. It is looped at two speeds at
once, so the sum never repeats, and each state plays it at its own pace and size.
"""

from functools import cache
from random import Random, random
from typing import NamedTuple

import numpy as np

from agent_nod_bridge.animation.curve import Array, Curve, ease
from agent_nod_bridge.protocol.plan import Angles, Move, Plan, Size, StateName

FPS, SECONDS = 10, 60
UNITS = 32  # to the recording's standard deviation, so that a sample fits in a byte
SLOWER = 0.6180339887  # the second loop's speed
JOIN_SECONDS = 2.0
# Postures, drift and fidgets: a size, then the shortest and longest move and the longest hold.
LAYERS = (1.0, 0.4, 0.7, 3.5), (0.45, 0.7, 1.5, 0.0), (0.3, 0.3, 0.55, 0.2)


class Look(NamedTuple):
    pace: float
    size: Size  # standard deviations, in degrees
    posture: Size


LOOKS: dict[StateName, Look] = {
    "idle": Look(0.75, (1.2, 2.2, 1.1), (0.0, 0.0, 0.0)),
    "listening": Look(1.7, (1.4, 1.5, 1.4), (0.5, 0.0, 3.0)),  # facing the partner, a little tilted
    "thinking": Look(1.0, (1.4, 1.7, 1.5), (-3.5, 5.0, -2.5)),  # looking up and away
}


class IdleMotion:
    """One head's. With no `seed`, no two are alike."""

    def __init__(self, seed: int | None = None) -> None:
        place = random() if seed is None else seed % 1_000_003 * SLOWER % 1
        self._phases = SECONDS * place, SECONDS * (97 * place % 1)
        self._side = 1 if 1009 * place % 1 < 0.5 else -1

    def render(self, state: StateName, size: Size, times: Array) -> Array:
        """Map (n,) times to (3, n) pitch, yaw and roll."""
        look, samples = LOOKS[state], recording()
        places = FPS * (np.outer((1, SLOWER), look.pace * times) + np.c_[self._phases,])
        frames = np.floor(places).astype(int)
        before, after = samples.take([frames, frames + 1], axis=1, mode="wrap").swapaxes(0, 1)
        motion = (before + (after - before) * (places - frames)).sum(axis=1) / UNITS / 2**0.5
        scale = np.multiply(size, (1, self._side, self._side))
        angles: Array = (scale * (look.posture + look.size * motion.T)).T
        return angles

    def loop(self, state: StateName, size: Size, fps: float) -> Angles:
        """Half a minute whose end runs on into its start."""
        times = np.arange(round(fps * SECONDS / 2)) / fps
        own, onward = (self.render(state, size, times + t) for t in (0, len(times) / fps))
        angles = onward + (own - onward) * ease(np.minimum(times / JOIN_SECONDS, 1))
        return Angles(0.0, fps, *angles.round(3).tolist())


@cache
def recording() -> Array:
    """Return (3, frames) whole numbers. The browser module holds a copy."""
    draw = Random(3).random
    moves: list[Move] = []
    for size, shortest, longest, hold in LAYERS:
        time, at = 0.0, np.zeros(3)
        while time < SECONDS:
            end = time + shortest + (longest - shortest) * draw()
            following = end + hold * (0.3 + 0.7 * draw()) - 0.05
            to = np.array([size * (2 * draw() - 1) for _ in at]).round(3)
            if following + longest >= SECONDS:  # back to the start, to close the loop
                to, following = np.zeros(3), SECONDS
            pitch, yaw, roll = to - at
            moves.append((time, end, pitch, yaw, roll))
            time, at = following, to
    angles = Curve(Plan([], [], moves=moves)).render(np.arange(FPS * SECONDS) / FPS)
    angles -= angles.mean(axis=1, keepdims=True)
    samples: Array = np.rint(UNITS * angles / angles.std(axis=1, keepdims=True))
    return samples
