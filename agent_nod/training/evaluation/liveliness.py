"""How alive a head looks, and how easily its motion is told from a person's."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.signal import butter, periodogram, sosfiltfilt
from sklearn.ensemble import ExtraTreesClassifier

from agent_nod.arrays import FloatArray

FPS = 25  # what every track is brought to before it is compared
CUTOFF = 6.0  # hertz; above it a tracker has only jitter
WINDOW, STEP = 3 * FPS, FPS // 2
BANDS = (0.3, 1.0), (1.0, 2.0), (2.0, 4.0)
FOLDS = 3
LEAST_SECONDS = 18  # so that each fold has a few windows


class Liveliness(NamedTuple):
    spreads: list[float]  # the standard deviations of pitch, yaw and roll
    median_speed: float  # degrees a second
    bursts: float  # the 90th percentile of speed, over its median
    still: float  # the share of the time under a degree a second


def liveliness(angles: FloatArray, fps: float) -> Liveliness:
    """Describe (n, 3) angles in degrees."""
    smooth = _smoothed(angles, fps)
    speeds = fps * np.linalg.norm(np.diff(smooth, axis=0), axis=1)
    median, high = np.percentile(speeds, [50, 90]).tolist()
    bursts = high / median if median else 0.0
    return Liveliness(smooth.std(axis=0).tolist(), median, bursts, float((speeds < 1).mean()))


def told_apart(one: FloatArray, other: FloatArray, *, sized: bool) -> float:
    """How often a classifier says rightly which of two tracks at FPS 3 s are from. Chance is 0.5.

    It is tested on a third of each track, having learnt from the rest. Unless `sized`, each
    window is first scaled to one speed, so that only the motion's character can tell.
    """
    folds = [
        [_features(part, sized) for part in np.array_split(_smoothed(track, FPS), FOLDS)]
        for track in (one, other)
    ]
    right = []
    for tested in range(FOLDS):
        learnt = [np.vstack(parts[:tested] + parts[tested + 1 :]) for parts in folds]
        labels = np.repeat([0, 1], [len(rows) for rows in learnt])
        # Equal numbers of each, or the longer track would win every doubtful case.
        kept = np.concatenate(
            [
                np.resize(np.flatnonzero(labels == each), np.bincount(labels).max())
                for each in (0, 1)
            ]
        )
        trees = ExtraTreesClassifier(100, random_state=0).fit(np.vstack(learnt)[kept], labels[kept])
        right += [(trees.predict(parts[tested]) == each).mean() for each, parts in enumerate(folds)]
    return float(np.mean(right))


def compare(ours: FloatArray, people: list[FloatArray], *, sized: bool) -> tuple[float, float]:
    """Return the mean of `told_apart` for ours and each person, and for each two people."""
    pairs = [(ours[: len(person)], person) for person in people], list(combinations(people, 2))
    from_us, from_others = (
        float(np.mean([told_apart(*pair, sized=sized) for pair in each] or np.nan))
        for each in pairs
    )
    return from_us, from_others


def _smoothed(angles: FloatArray, fps: float) -> FloatArray:
    smooth: FloatArray = sosfiltfilt(butter(4, CUTOFF, fs=fps, output="sos"), angles, axis=0)
    return smooth


def _features(angles: FloatArray, sized: bool) -> FloatArray:
    """Map (n, 3) angles to a row for each window: ranges, speeds, spectra and couplings."""
    windows = np.lib.stride_tricks.sliding_window_view(angles, WINDOW, axis=0)[::STEP]
    velocity = np.diff(windows)
    speed = np.linalg.norm(velocity, axis=1)
    if not sized:
        scale = speed.mean(axis=1)[:, None, None] + 1e-9
        windows, velocity, speed = windows / scale, velocity / scale, speed / scale[:, 0]
    hertz, power = periodogram(velocity, FPS, "hann")
    standard = velocity / (velocity.std(axis=2, keepdims=True) + 1e-9)
    return np.hstack(
        [
            windows.std(axis=2),
            np.percentile(speed, [10, 50, 90], axis=1).T,
            *[power[..., (low <= hertz) & (hertz < high)].sum(axis=2) for low, high in BANDS],
            (standard**3).mean(axis=2),
            abs((standard * np.roll(standard, 1, axis=1)).mean(axis=2)),
        ]
    )
