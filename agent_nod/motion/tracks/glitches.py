"""Faults of trackers that would pass for motion: stray zeros, and jumps within one frame."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from agent_nod.arrays import BoolArray, FloatArray, runs


def usual_step(steps: FloatArray, quantile: float = 0.5) -> float:
    """A quantile of the size of the steps that are not zero, or 0 if all are."""
    sizes = np.abs(steps[np.isfinite(steps) & (steps != 0)])
    return float(np.quantile(sizes, quantile)) if len(sizes) else 0.0


def shortest(steps: FloatArray, period: float | None) -> FloatArray:
    """Take each step the short way round, for values that wrap, as angles do at 360."""
    return steps - period * np.round(steps / period) if period else steps


def stray_zeros(position: FloatArray, period: float | None = None) -> BoolArray:
    """Mark the rows of (n, axes) positions with a zero that means "lost": one reached by a leap."""
    stray = np.zeros(len(position), bool)
    axes = shortest(position, period).T
    leap = 4 * max(usual_step(shortest(np.diff(axis[axis != 0]), period), 0.95) for axis in axes)
    for axis in axes:
        for run in runs(axis == 0):
            neighbours = [abs(axis[i]) for i in (run.start - 1, run.stop) if 0 <= i < len(axis)]
            # One axis may well rest at zero for long, but not while the other does too.
            suspect = run.stop - run.start <= 25 or not position[run].any()
            stray[run] |= suspect and min(neighbours, default=0) > leap
    return stray


def jumps(steps: FloatArray, interval: float, least: float) -> BoolArray:
    """Mark steps above `least` that no head makes: far larger than all but one of those nearby.

    `interval` is the seconds between frames. A head takes several frames to speed up and stop.
    """
    if interval > 1 / 20:  # at such a rate a quick nod is itself two steps
        return np.zeros(len(steps), bool)
    sizes = np.nan_to_num(np.abs(steps))
    reach = min(round(0.12 / interval), 10)
    nearby = np.sort(sliding_window_view(np.pad(sizes, reach), 2 * reach + 1))[:, -3]
    return np.asarray(sizes > np.maximum(4 * nearby, least))
