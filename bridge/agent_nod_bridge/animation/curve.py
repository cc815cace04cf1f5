"""The one renderer: every angle that leaves this project is computed here.

All motion is a sum of moves. A move turns the head by so many degrees between two times, starting
and ending at rest, so a nod is one move down and one back up.
"""

import math
from bisect import bisect_left
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent_nod_bridge.protocol.plan import Angles, Gesture, Move, Plan

SHRINK = 0.7  # each peak of a gesture, as a share of the one before
# Angles are summed as whole thousandths of a degree, which gives the same result in any order.
UNITS = 1000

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
        moves = [move for gesture in plan.gestures for move in gesture_moves(gesture)] + plan.moves
        self.end = max([self.end, self.spoken_until, *[move[1] for move in moves]])
        if moves:
            first = bisect_left(self._moves, min(moves))
            self._sum_until(min(first, self._summed))
            self._moves[first:] = sorted(self._moves[first:] + moves)
            self._longest = max(self._longest, *[move[1] - move[0] for move in moves])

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
        first = bisect_left(self._moves, (times[0] - self._longest,))
        moves = np.array(self._moves[first : bisect_left(self._moves, (times[-1],))]).reshape(-1, 5)
        starts, ends, turns = moves[:, 0], moves[:, 1], np.rint(UNITS * moves[:, 2:].T)
        # One entry for each time at which each move is under way.
        begun, done = times.searchsorted(starts), times.searchsorted(ends)
        move = np.arange(len(moves)).repeat(done - begun)
        frame = np.arange(len(move)) - ((done - begun).cumsum() - done)[move]
        parts = np.rint(
            turns[:, move] * ease((times[frame] - starts[move]) / (ends - starts)[move])
        )
        count, angles = len(times), np.empty((3, len(times)))
        for axis in range(3):
            finished = np.bincount(done, turns[axis], count + 1)[:count].cumsum()
            angles[axis] = finished + np.bincount(frame, parts[axis], count)
        angles += self._sum_until(first)[:, None]
        return angles / UNITS + 0.0  # which turns -0.0 to 0.0

    def _sum_until(self, count: int) -> Array:
        """The total turn of the first moves. Time mostly runs on, so this starts from the last."""
        if count != self._summed:
            between = np.array(self._moves[min(count, self._summed) : max(count, self._summed)])
            self._sum += np.sign(count - self._summed) * np.rint(UNITS * between[:, 2:]).sum(axis=0)
            self._summed = count
        return self._sum
