"""Finding nods and shakes in a track.

The energy in a few bands, beside the track's usual, says how likely a gesture is at each moment.
The turning points nearby say where it starts and ends, and how large it is. Little is asked of
its shape, since real nods ride on other motion.
"""

from typing import Literal
from warnings import catch_warnings

import numpy as np
from msgspec import Struct
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d, uniform_filter1d
from scipy.signal import butter, find_peaks, sosfiltfilt
from scipy.special import expit

from agent_nod.arrays import BoolArray, FloatArray, runs
from agent_nod.motion.tracks.glitches import usual_step
from agent_nod.motion.tracks.track import Track

FPS = 50
BAND, JITTER = (1.5, 5.0), (7.5, 11.0)  # hertz: a gesture's, and a tracker's own
# The log-odds of a gesture are a weighted sum of the logarithms of RMS levels over the usual one.
TERMS = (  # weight, hertz, seconds, and whether it is along the gesture's axis or across it
    (1.5, (2.0, 3.5), 1.5, True),
    (1.2, (2.0, 4.0), 0.5, True),
    (-0.4, (3.5, 6.0), 1.5, True),
    (-0.6, (0.3, 1.2), 1.5, True),
    (-0.4, (0.3, 2.0), 1.5, False),
    (-0.7, BAND, 0.5, False),
)
BIAS = {"nod": -0.5, "shake": -1.3}  # shakes are rarer
OVER_USUAL, OVER_JITTER = 1.9, 4.0  # unless the band stays above both, the odds fall steeply
PLAIN_TRAVEL = 100  # usual levels; swings that add up to this are a gesture, however slow
THRESHOLD = 0.3  # the least confidence, at a sensitivity of 1
USUAL_DEGREES = 0.015, 0.5  # bounds on the usual level, so that a lively head can nod too
LEAST_DEGREES = 1.0
APART = 0.3  # seconds between gestures; nearer, the weaker is part of the stronger
LONGEST = 10  # seconds that a gesture reaches to either side of its deepest point

Kind = Literal["nod", "shake"]
KINDS: tuple[Kind, ...] = ("shake", "nod")  # along the horizontal axis, and the vertical


class Nod(Struct, frozen=True):
    """A nod or a shake. Times are seconds."""

    kind: Kind
    start: float
    end: float
    amplitude: float  # from rest to the largest peak, in the track's unit
    frequency: float  # cycles a second
    repeats: int  # cycles
    confidence: float  # 0 to 1


def find_nods(track: Track, sensitivity: float = 1.0) -> list[Nod]:
    """Return the nods and shakes in time order. A `sensitivity` above 1 admits fainter ones."""
    time, position = track.resample(FPS)
    seen = np.isfinite(position[:, 0])
    if seen.sum() < FPS / 2:
        return []
    steps = np.nan_to_num(np.diff(position[:, :2], axis=0, prepend=position[:1, :2]))
    axes = steps.cumsum(axis=0).T  # at rest through gaps
    found = []
    for along, kind in enumerate(KINDS):
        own, other = axes[along], axes[1 - along]
        level, across = _level(own, BAND, 0.5), _level(other, BAND, 0.5)
        jitter = float(np.median(_level(own, JITTER, 0.5)[seen]))
        step = usual_step(np.diff(track.position[:, along]), 0) or 1.0  # a pixel, if it has them
        usual = _usual_level(track, level[seen], across[seen], jitter, step)
        least = max(2.5 * usual, 1.1 * step, LEAST_DEGREES / (track.degrees_per_unit or np.inf))
        odds, turns = _log_odds(own, other, usual, jitter), _turning_points(own, least)
        for deepest in turns[(level > across)[turns[:, 0].astype(int)]]:
            swing = _swing_around(deepest, turns, own)
            # Up and back is a jerk, and aside and back a glance.
            if len(swing) > 1 or (len(swing) and kind == "nod" and deepest[1] > 0):
                travel = np.median(abs(swing[:, 1])) * min(len(swing), 8) / usual
                best = max(BIAS[kind] + odds[int(deepest[0])], 3 * np.log(travel / PLAIN_TRAVEL))
                found.append((round(float(expit(best)), 3), along, swing))
    taken, nods = np.zeros(len(time), bool), []
    for confidence, along, swing in sorted(found, key=lambda each: -each[0]):
        if confidence >= least_confidence(sensitivity) and len(swing := _claim(swing, taken)):
            nods.append(_measure(KINDS[along], swing, axes[along], time, confidence))
    return sorted(nods, key=lambda nod: nod.start)


def least_confidence(sensitivity: float) -> float:
    """From 0.98 at a sensitivity of 0.2, to nearly 0 at 5."""
    return THRESHOLD / (THRESHOLD + (1 - THRESHOLD) * sensitivity**3)


def _log_odds(own: FloatArray, other: FloatArray, usual: float, jitter: float) -> FloatArray:
    lasting = minimum_filter1d(_level(own, BAND, 0.5), round(0.3 * FPS))
    clear = max(OVER_USUAL * usual, OVER_JITTER * jitter)
    odds = 6 * np.log(np.clip(lasting / clear, 0.01, 1))
    for weight, hertz, seconds, is_own in TERMS:
        level = _level(own if is_own else other, hertz, seconds)
        odds += weight * np.log(np.hypot(level / usual, 0.5))
    return np.asarray(maximum_filter1d(odds, round(0.2 * FPS)))


def _level(position: FloatArray, hertz: tuple[float, float], seconds: float) -> FloatArray:
    """The RMS within a band, over the surrounding seconds."""
    band = butter(2, hertz, "bandpass", fs=FPS, output="sos")
    power = sosfiltfilt(band, np.pad(position, 2 * FPS, mode="edge")) ** 2
    return np.asarray(
        np.sqrt(abs(uniform_filter1d(power, round(seconds * FPS))))[2 * FPS : -2 * FPS]
    )


def _usual_level(
    track: Track, level: FloatArray, across: FloatArray, jitter: float, step: float
) -> float:
    """The median level. Where gestures fill the track it is theirs, so the other axis caps
    it. Whole pixels, or a made-up track, can hide all slight motion."""
    usual = min(float(np.median(level)), 2.5 * max(float(np.median(across)), jitter))
    if scale := track.degrees_per_unit:
        return max(float(np.clip(usual * scale, *USUAL_DEGREES) / scale), min(usual, 2 * jitter))
    return max(usual, 0.15 * step, 0.005 * float(level.max()))


def _turning_points(position: FloatArray, least: float) -> FloatArray:
    """Return a row for each: its sample, its signed depth, its width at half that depth, and the
    samples at which it starts and ends."""
    smooth, rows = gaussian_filter1d(position, 0.03 * FPS, mode="nearest"), []
    for sign in (1, -1):
        with catch_warnings(action="ignore", category=RuntimeWarning):  # of each long, flat peak
            at, peak = find_peaks(
                sign * smooth, prominence=least, width=(0, 0.65 * FPS), wlen=2 * FPS
            )
        edges = 2 * peak["left_ips"] - at, 2 * peak["right_ips"] - at
        rows.append(np.column_stack([at, sign * peak["prominences"], peak["widths"], *edges]))
    turns = np.vstack(rows)
    return np.asarray(turns[turns[:, 0].argsort()])


def _swing_around(deepest: FloatArray, turns: FloatArray, position: FloatArray) -> FloatArray:
    """The turning points that go with one in pace and size; none if it is a mere ripple."""
    at, reach = int(deepest[0]), round(0.4 * FPS)
    turns = turns[slice(*turns[:, 0].searchsorted([at - LONGEST * FPS, at + LONGEST * FPS]))]
    depths, travel = abs(turns[:, 1]), np.ptp(position[max(at - reach, 0) : at + reach])
    if abs(deepest[1]) < max(travel / 4, 0.7 * depths[abs(turns[:, 0] - at) < reach].max()):
        return turns[:0]
    turns = turns[(depths > 0.45 * abs(deepest[1])) & (turns[:, 2] < 2.2 * deepest[2])]
    gaps, widths = np.diff(turns[:, 0]), np.minimum(turns[1:, 2], turns[:-1, 2])
    swing = np.cumsum(np.append(0, gaps > 2 * np.minimum(widths, deepest[2])))
    return np.asarray(turns[swing == swing[turns[:, 0].searchsorted(deepest[0])]])


def _measure(
    kind: Kind, turns: FloatArray, position: FloatArray, time: FloatArray, confidence: float
) -> Nod:
    """Measure the size on the unsmoothed track, since smoothing makes quick nods smaller."""
    at, _, widths, starts, ends = turns.T
    start, end = max(round(starts[0]), 0), min(round(ends[-1]), len(time) - 1)
    amplitude = np.abs(position[at.astype(int)] - position[start]).max()
    half_cycle = np.diff(at).mean() if len(at) > 1 else widths[0]
    return Nod(
        kind,
        start=round(float(time[start]), 3),
        end=round(float(time[end]), 3),
        amplitude=float(f"{amplitude:.4g}"),
        frequency=round(float(FPS / 2 / half_cycle), 2),
        repeats=(len(at) + 1) // 2,
        confidence=confidence,
    )


def _claim(swing: FloatArray, taken: BoolArray) -> FloatArray:
    """Take the time of a swing. Of one that meets a stronger, two free cycles or more count."""
    edges = swing[:, 3:].clip(min=0).astype(int)
    free = runs(np.array([not taken[start : end + 1].any() for start, end in edges]))
    part = max(free, key=lambda run: run.stop - run.start, default=slice(0, 0))
    if part.stop - part.start < min(len(swing), 4):
        return swing[:0]
    taken[
        max(edges[part][0, 0] - round(APART * FPS), 0) : edges[part][-1, 1] + round(APART * FPS)
    ] = True
    return swing[part]
