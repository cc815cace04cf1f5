"""The one renderer: every angle that leaves this project is computed here.

All motion is a sum of moves. A move turns the head by so many degrees between two times, starting
and ending at rest, so a nod is one move down and one back up.
"""

import math
from bisect import bisect_left
from itertools import chain, pairwise
from operator import sub
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent_nod_bridge.protocol.plan import Angles, Gesture, Move, Plan

SHRINK = 0.7  # each peak of a gesture, as a share of the one before
# Angles are summed as whole thousandths of a degree, which gives the same result in any order.
UNITS = 1000
_AXES = np.arange(3)[:, None]

Array = NDArray[np.float64]


class Pose(NamedTuple):
    pitch: float = 0.0
    yaw: float = 0.0
    roll: float = 0.0


def ease(progress: Array) -> Array:
    """Rise from 0 to 1 as `progress` does, starting and ending at rest."""
    return 0.5 - 0.5 * np.cos(np.pi * progress)


def gesture_moves(gesture: Gesture) -> list[Move]:
    """A nod dips and comes back each cycle; a shake swings through the middle to either side."""
    nodding = gesture.kind == "nod"
    if nodding:
        peaks = [peak for cycle in range(gesture.repeats) for peak in (SHRINK**cycle, 0.0)]
    else:
        peaks = [*((-SHRINK) ** swing for swing in range(2 * gesture.repeats)), 0.0]
    leg = (gesture.end - gesture.stroke) / (len(peaks) - 1)
    turns = [
        (gesture.stroke + i * leg, round(gesture.amplitude * p, 3)) for i, p in enumerate(peaks)
    ]
    return [
        (start, end, (to - at) * nodding, (to - at) * (not nodding), 0.0)
        for (start, at), (end, to) in pairwise([(gesture.start, 0.0), *turns])
    ]


class Curve:
    """The head's pose at any time in an utterance, which may still be growing."""

    def __init__(self, plan: Plan | None = None) -> None:
        self._moves: list[Move] = []  # by their starts
        self._longest = 0.0
        self.spoken_until = 0.0  # when the words and their gestures are over
        self.end = 0.0  # when the last move is over too
        self._summed, self._sum = 0, np.zeros(3)  # so many of the first moves, and their total
        if plan:
            self.extend(plan)

    def extend(self, plan: Plan) -> None:
        ends = [part.end for parts in (plan.words, plan.gestures) for part in parts]
        self.spoken_until = max([self.spoken_until, *ends, *(plan.heard or ())])
        self.end = max(self.end, self.spoken_until)
        if moves := [*plan.moves, *chain.from_iterable(map(gesture_moves, plan.gestures))]:
            starts, finishes, *_ = zip(*moves, strict=True)
            self.end = max(self.end, *finishes)
            first = bisect_left(self._moves, (min(starts),))
            self._sum_until(min(first, self._summed))
            self._moves[first:] = sorted(self._moves[first:] + moves)
            self._longest = max(self._longest, *map(sub, finishes, starts))

    def forget_past(self) -> None:
        """Drop the moves that were over before the times last rendered, which must not recur."""
        del self._moves[: self._summed]
        self._summed = 0

    def at(self, time: float) -> Pose:
        return Pose(*self.render(np.array([max(time, 0.0)]))[:, 0].tolist())

    def frame_count(self, fps: float) -> int:
        """How many frames it takes, from time 0, to end at rest."""
        return math.ceil(self.end * fps) + 1 if self.end else 0

    def sample(self, fps: float, frames: range | None = None) -> Angles:
        """Sample `frames`, by default all of them, to a thousandth of a degree."""
        frames = range(self.frame_count(fps)) if frames is None else frames
        times = np.arange(frames.start, frames.stop) / fps
        return Angles(
            frames.start / fps, fps, *(self.render(times).tolist() if frames else [[], [], []])
        )

    def render(self, times: Array) -> Array:
        """Map (n,) rising times to (3, n) pitch, yaw and roll."""
        first = bisect_left(self._moves, (float(times[0]) - self._longest,))
        near = self._moves[first : bisect_left(self._moves, (float(times[-1]),))]
        # The last column is for moves that end later than all of the times.
        count = len(times) + 1
        moves = np.fromiter(chain.from_iterable(near), float, 5 * len(near)).reshape(-1, 5).T
        turns = np.rint(UNITS * moves[2:])
        begun, done = times.searchsorted(moves[:2])
        rows = count * _AXES
        angles = np.bincount((rows + done).ravel(), turns.ravel(), 3 * count).reshape(3, -1)
        angles = angles.cumsum(axis=1) + self._sum_until(first)[:, None]
        # One entry for each time at which each move is under way.
        lengths = done - begun
        starts, ends = moves[:2].repeat(lengths, axis=1)
        frames = np.arange(len(starts)) + (done - lengths.cumsum()).repeat(lengths)
        parts = turns.repeat(lengths, axis=1) * ease((times[frames] - starts) / (ends - starts))
        angles += np.bincount((rows + frames).ravel(), np.rint(parts).ravel(), 3 * count).reshape(
            3, -1
        )
        degrees: Array = angles[:, :-1] / UNITS
        return degrees

    def _sum_until(self, count: int) -> Array:
        """The total turn of the first moves. Time mostly runs on, so this starts from the last."""
        if count != self._summed:
            between = np.array(self._moves[min(count, self._summed) : max(count, self._summed)])
            self._sum += np.sign(count - self._summed) * np.rint(UNITS * between[:, 2:]).sum(axis=0)
            self._summed = count
        return self._sum
