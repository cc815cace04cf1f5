"""Strokes: the one-way movements that nods and shakes are made of."""

from typing import NamedTuple

import numpy as np

from agent_nod.motion.arrays import FloatArray, runs

EDGE_SPEED = 0.2  # of a stroke's top speed; slower than this it has not begun, or has ended


class Stroke(NamedTuple):
    start: int  # samples
    end: int
    travel: float  # signed
    top_speed: float  # a sample

    @property
    def length(self) -> int:
        return self.end - self.start


def find_strokes(smooth: FloatArray, least: float, stumble: int) -> list[Stroke]:
    """Cut (n,) smooth positions into strokes that travel `least` or more.

    Two in the same direction with up to `stumble` samples between them are one.
    """
    steps = np.diff(smooth)
    speed = np.abs(steps)
    turns = np.flatnonzero(np.diff(np.sign(steps), prepend=np.nan, append=np.nan))
    worthwhile = np.abs(np.diff(smooth[turns])) > least / 2
    strokes: list[Stroke] = []
    for first, last in zip(turns[:-1][worthwhile], turns[1:][worthwhile], strict=True):
        one_way = speed[first:last]
        for quick in runs(one_way >= EDGE_SPEED * one_way.max()):
            start, end = int(first + quick.start), int(first + quick.stop)
            stroke = Stroke(start, end, smooth[end] - smooth[start], one_way[quick].max())
            if strokes and start - strokes[-1].end <= stumble and _alike(strokes[-1], stroke):
                start = strokes.pop().start
                stroke = Stroke(start, end, smooth[end] - smooth[start], speed[start:end].max())
            strokes.append(stroke)
    return [stroke for stroke in strokes if abs(stroke.travel) >= least]


def _alike(one: Stroke, other: Stroke) -> bool:
    """A drift that leads into a quick stroke is no part of it."""
    return one.travel * other.travel > 0 and 0.5 < one.top_speed / other.top_speed < 2
