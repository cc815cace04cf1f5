"""Sweeps: the one-way movements that nods and shakes are made of."""

from typing import NamedTuple

import numpy as np

from agent_nod.arrays import FloatArray, runs

EDGE_SPEED = 0.2  # of a sweep's top speed; slower than this it has not begun, or has ended


class Sweep(NamedTuple):
    start: int  # samples
    end: int
    travel: float  # signed
    top_speed: float  # a sample

    @property
    def length(self) -> int:
        return self.end - self.start


def find_sweeps(smooth: FloatArray, least: float, stumble: int) -> list[Sweep]:
    """Cut (n,) smooth positions into sweeps that travel `least` or more.

    Two in the same direction with up to `stumble` samples between them are one.
    """
    steps = np.diff(smooth)
    speed = np.abs(steps)
    turns = np.flatnonzero(np.diff(np.sign(steps), prepend=np.nan, append=np.nan))
    worthwhile = np.abs(np.diff(smooth[turns])) > least / 2
    sweeps: list[Sweep] = []
    for first, last in zip(turns[:-1][worthwhile], turns[1:][worthwhile], strict=True):
        one_way = speed[first:last]
        for quick in runs(one_way >= EDGE_SPEED * one_way.max()):
            start, end = int(first + quick.start), int(first + quick.stop)
            sweep = Sweep(start, end, smooth[end] - smooth[start], one_way[quick].max())
            if sweeps and start - sweeps[-1].end <= stumble and _alike(sweeps[-1], sweep):
                start = sweeps.pop().start
                sweep = Sweep(start, end, smooth[end] - smooth[start], speed[start:end].max())
            sweeps.append(sweep)
    return [sweep for sweep in sweeps if abs(sweep.travel) >= least]


def _alike(one: Sweep, other: Sweep) -> bool:
    """A drift that leads into a quick sweep is no part of it."""
    return one.travel * other.travel > 0 and 0.5 < one.top_speed / other.top_speed < 2
