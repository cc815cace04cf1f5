"""Kinesis activity detection (Xiao et al., III-B): when is the head moving?"""

from itertools import pairwise

import numpy as np
from hmmlearn.base import BaseHMM
from scipy.ndimage import uniform_filter1d

from agent_nod.arrays import BoolArray, FloatArray, runs

MAX_ITERATIONS = 30
SHORTEST_MOTION = 1.0  # seconds
LONGEST_PAUSE = 0.2
CONTEXT = 0.4  # seconds of power that each frame is judged by: a swing stops at every turn
NOISE_FLOOR = 1e-3  # of the mean power, so that a track of exact zeros has a density too


class _StillOrMoving(BaseHMM):  # type: ignore[misc]
    """Two round Gaussians over (vx, vy), centred on rest; it observes the (n, 1) power vx² + vy².

    With free means and covariances the states become "up" and "down", or "nod" and "shake".
    """

    def __init__(self, power: FloatArray, moving: BoolArray) -> None:
        super().__init__(2, implementation="scaling")
        self.startprob_ = np.array([0.5, 0.5])
        self.learn(power, moving)
        self.transmat_ = np.array([[0.9, 0.1], [0.1, 0.9]])

    def learn(self, power: FloatArray, moving: BoolArray) -> None:
        states = np.array([~moving, moving], float)
        self.mean_power = states @ power[:, 0] / states.sum(axis=1).clip(min=1) + NOISE_FLOOR
        steps = states[:, :-1] @ states[:, 1:].T + 1  # so that no step is impossible
        self.transmat_ = steps / steps.sum(axis=1, keepdims=True)

    def _compute_likelihood(self, power: FloatArray) -> FloatArray:
        return np.asarray(np.exp(-np.minimum(power / self.mean_power, 200)) / self.mean_power)


def find_motion(velocity: FloatArray, fps: float, is_fluent: bool) -> list[slice]:
    """Return the stretches of motion in (n, 2) velocities, which are NaN where missing.

    A track with no two clear states is all motion if it `is_fluent`, and else all noise.
    """
    seen = np.isfinite(velocity[:, 0])
    moving = np.zeros(len(velocity), bool)
    if seen.sum() >= SHORTEST_MOTION * fps and velocity[seen].any():
        moving[seen], contrast = _decode(velocity[seen], round(CONTEXT * fps))
        if contrast < (6 if is_fluent else 3):
            moving = seen & is_fluent
    return smooth(moving, seen, fps)


def smooth(moving: BoolArray, seen: BoolArray, fps: float) -> list[slice]:
    """Bridge brief pauses between long motions, then drop the short motions."""
    long = [run for run in runs(moving) if run.stop - run.start >= SHORTEST_MOTION * fps]
    kept = np.zeros(len(moving), bool)
    for run in long:
        kept[run] = True
    for before, after in pairwise(long):
        if after.start - before.stop < LONGEST_PAUSE * fps:
            kept[before.stop : after.start] = True
    return runs(kept & seen)


def _decode(velocity: FloatArray, context: int) -> tuple[BoolArray, float]:
    """Return which frames move, and the ratio of the two states' power."""
    instant = (velocity**2).sum(axis=1)
    instant /= instant.mean()
    power = uniform_filter1d(instant, context)[:, None]
    moving = power[:, 0] > np.quantile(power, 0.8)
    model = _StillOrMoving(power, moving)
    for _ in range(MAX_ITERATIONS):
        before, moving = moving, model.predict_proba(power)[:, 1] > 0.5
        model.learn(power, moving)
        if np.mean(before != moving) < 1e-3:
            break
    if moving.all() or not moving.any():
        return moving, 1.0
    # The context spreads each motion into the stillness around it; take that back.
    still_power, moving_power = model.mean_power
    for run in runs(moving):
        quick = run.start + np.flatnonzero(instant[run] > np.sqrt(still_power * moving_power) / 2)
        moving[run] = False
        if len(quick):
            moving[quick[0] : quick[-1] + 1] = True
    return moving, float(moving_power / still_power)
