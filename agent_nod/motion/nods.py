"""Finding nods and shakes in a track.

A swing is a sweep and a prompt return, so a turn or a change of posture has none. It counts if
it stands out of the track's own quick motion and keeps to one axis. Swings in a row are one
gesture.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from msgspec import Struct
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, uniform_filter1d
from scipy.signal import butter, sosfiltfilt

from agent_nod.arrays import FloatArray, runs
from agent_nod.motion.sweeps import Sweep, find_sweeps
from agent_nod.motion.tracks.glitches import usual_step
from agent_nod.motion.tracks.track import Track

FPS = 50
BAND = (1.5, 5.0)  # hertz: above posture and turns, below a tracker's jitter
SMOOTHING = 0.04  # seconds

# As multiples of the track's background level in the band:
SALIENCE = 2.15  # a gesture's strongest swing
BEYOND_NOISE = 3.3  # jitter alone hardly ever reaches this
FOLLOW_THROUGH = 1.5  # its other swings
LEAST_SWEEP = 4.0

NOISE_GESTURES = 0.8  # a minute: more than jitter makes between SALIENCE and BEYOND_NOISE
SLOW_SWING = 12  # a swing below the band has the level of its travel over this
LEAST_DEGREES = 0.6
LEAST_SPEED = 3.3  # a gesture's top speed, over the track's usual speed
LEAST_SPEED_IF_SLOW = 5.5  # a few slow sweeps are more often the head swaying
SLOW_SWEEP = 0.38  # seconds
DOMINANCE = 1.25  # its level in the band, over the other axis's
LEAST_RETURN = 0.35  # the smaller sweep of a swing, as a share of the larger
LEAST_PACE = 0.3  # a sweep's top speed, as a share of its neighbours'
LONGEST_SWEEP = 1.0  # seconds
LONGEST_PAUSE = 0.16  # between quick sweeps

Kind = Literal["nod", "shake"]
KINDS: tuple[Kind, ...] = ("shake", "nod")  # along the horizontal axis, and the vertical
_FILTERS = [butter(2, band, "bandpass", fs=FPS, output="sos") for band in (BAND, (7.5, 11))]


class Nod(Struct, frozen=True):
    """A nod or a shake. Times are seconds."""

    kind: Kind
    start: float
    end: float
    amplitude: float  # from rest to the largest peak, in the track's unit
    frequency: float  # cycles a second
    repeats: int  # cycles


@dataclass(frozen=True)
class _Axis:
    """One direction of an unbroken stretch of track; arrays are (n,) at FPS."""

    position: FloatArray
    smooth: FloatArray
    speed: FloatArray  # of `smooth`, a sample
    level: FloatArray  # RMS within BAND over half a second
    jitter: FloatArray  # the same above BAND, where there is only noise


@dataclass(frozen=True)
class _Thresholds:
    """What a gesture must reach on one axis of one track, in the track's unit."""

    sweep: float  # each sweep's travel
    swing: float  # each swing's strength
    strongest_swing: float
    beyond_noise: float
    top_speed: float
    slow_top_speed: float
    extent: float


def find_nods(track: Track, sensitivity: float = 1.0) -> list[Nod]:
    """Return the nods and shakes in time order. A `sensitivity` above 1 admits fainter ones."""
    time, position = track.resample(FPS)
    spans = [span for span in runs(np.isfinite(position[:, 0])) if span.stop - span.start > FPS / 3]
    if not spans:
        return []
    stretches = [[_analyse(axis) for axis in position[span, :2].T] for span in spans]
    least = LEAST_DEGREES / (track.degrees_per_unit or np.inf)
    found = []
    for along, kind in enumerate(KINDS):
        axes, others = [both[along] for both in stretches], [both[1 - along] for both in stretches]
        bar = _thresholds(axes, others, _grain(track.position[:, along]), least, sensitivity)
        clear: list[Nod] = []
        faint: list[Nod] = []
        for span, axis, other in zip(spans, axes, others, strict=True):
            sweeps = find_sweeps(axis.smooth, bar.sweep, stumble=round(0.08 * FPS))
            for chain in _chains(sweeps, axis, bar):
                strength = max(_strength(out, back, axis) for out, back in pairwise(chain))
                if strength >= bar.strongest_swing and _is_gesture(kind, chain, axis, other, bar):
                    gesture = _measure(kind, chain, axis.position, time[span])
                    (clear if strength >= bar.beyond_noise else faint).append(gesture)
        # Faint gestures are believed only where there are more than jitter would explain.
        by_chance = 2 + NOISE_GESTURES * track.seconds_seen / 60
        found += clear + (faint if len(faint) > by_chance else [])
    return sorted(found, key=lambda nod: nod.start)


def _analyse(position: FloatArray) -> _Axis:
    padded = np.pad(position - position[0], FPS, mode="edge")
    bands = np.array([sosfiltfilt(bandpass, padded) for bandpass in _FILTERS])
    level, jitter = np.sqrt(np.abs(uniform_filter1d(bands**2, FPS // 2)))[:, FPS:-FPS]
    smooth = gaussian_filter1d(position, SMOOTHING * FPS, mode="nearest")
    return _Axis(position, smooth, np.abs(np.gradient(smooth)), level, jitter)


def _grain(position: FloatArray) -> float:
    """The step of a track that moves in whole steps, such as pixels; else 0."""
    steps = np.diff(position)
    grain = usual_step(steps, 0.25)
    if not grain:
        return 0.0
    multiples = np.abs(steps[steps != 0]) / grain
    return grain if np.mean(np.abs(multiples - multiples.round()) < 0.02) > 0.8 else 0.0


def _thresholds(
    axes: list[_Axis], others: list[_Axis], grain: float, least: float, sensitivity: float
) -> _Thresholds:
    def whole(stretches: list[_Axis], signal: str) -> FloatArray:
        return np.concatenate([getattr(stretch, signal) for stretch in stretches])

    # The background is the median, unless gestures fill so much of the track that its quietest
    # moments, or the other axis, show it to be far lower.
    level = whole(axes, "level")
    quiet, median = np.quantile(level, [0.1, 0.5])
    jitter = float(np.median(whole(axes, "jitter")))
    elsewhere = max(float(np.median(whole(others, "level"))), jitter)
    ceiling = max(min(4 * quiet, 2 * elsewhere), 0.6 * grain)  # whole pixels hide slight motion
    background = max(min(median, ceiling), 0.2 * grain, 0.002 * level.max())
    lower, middle = np.quantile(whole(axes, "speed"), [0.25, 0.5])
    speed = min(middle, 2 * lower)
    return _Thresholds(
        sweep=max(LEAST_SWEEP * background, least) / sensitivity,
        swing=FOLLOW_THROUGH * background / sensitivity,
        strongest_swing=SALIENCE * background / sensitivity,
        beyond_noise=BEYOND_NOISE * min(background, 2 * jitter) / sensitivity,
        top_speed=LEAST_SPEED
        * min(speed, 2 * float(np.median(whole(others, "speed"))))
        / sensitivity,
        slow_top_speed=LEAST_SPEED_IF_SLOW * speed / sensitivity,
        extent=1.5 * grain,
    )


def _strength(out: Sweep, back: Sweep, axis: _Axis) -> float:
    """A swing's level in the band, or 0 if the sweeps make no swing."""
    smaller, larger = sorted([abs(out.travel), abs(back.travel)])
    if (
        out.travel * back.travel > 0
        or smaller < LEAST_RETURN * larger
        or back.start - out.end > max(LONGEST_PAUSE * FPS, (out.length + back.length) / 6)
        or max(out.length, back.length) > LONGEST_SWEEP * FPS
    ):
        return 0.0
    return float(max(axis.level[out.start : back.end].max(), smaller / SLOW_SWING))


def _chains(sweeps: list[Sweep], axis: _Axis, bar: _Thresholds) -> Iterator[list[Sweep]]:
    """Yield runs of sweeps in which each makes a swing with the next, at a like pace."""
    swings = [_strength(out, back, axis) > bar.swing for out, back in pairwise(sweeps)]
    for run in runs(np.array(swings, bool)):
        chain = sweeps[run.start : run.stop + 1]
        speeds = np.array([sweep.top_speed for sweep in chain])
        brisk = speeds >= LEAST_PACE * maximum_filter1d(speeds, 7)
        yield from (chain[part] for part in runs(brisk) if part.stop - part.start > 1)


def _is_gesture(
    kind: Kind, chain: list[Sweep], axis: _Axis, other: _Axis, bar: _Thresholds
) -> bool:
    # Up and back is a jerk, and aside and back a glance.
    if len(chain) == 2 and (kind == "shake" or chain[0].travel < 0):
        return False
    span = slice(chain[0].start, chain[-1].end + 1)
    path, path_across = axis.speed[span].sum(), other.speed[span].sum()
    leads_in_band = axis.level[span].mean() >= DOMINANCE * other.level[span].mean()
    may_be_sway = len(chain) < 8 and span.stop - span.start > SLOW_SWEEP * FPS * len(chain)
    return bool(
        axis.speed[span].max() >= (bar.slow_top_speed if may_be_sway else bar.top_speed)
        and np.ptp(axis.position[span]) > bar.extent
        and path >= (1 if leads_in_band else 3) * path_across
    )


def _measure(kind: Kind, chain: list[Sweep], position: FloatArray, time: FloatArray) -> Nod:
    """Measure on the unsmoothed track, since smoothing makes quick nods smaller and slower."""
    start, end = chain[0].start, chain[-1].end
    rest = np.linspace(position[start], position[end], end - start + 1)
    offset = position[start : end + 1] - rest
    turns = [(out.end + back.start) / 2 - start for out, back in pairwise(chain)]
    amplitude = max(np.abs(offset[max(int(turn) - 1, 0) : int(turn) + 3]).max() for turn in turns)
    if len(turns) > 1:
        period = 2 * (turns[-1] - turns[0]) / (len(turns) - 1)
    else:  # a smooth dip covers half of its depth times its length
        period = float(np.clip(2 * abs(offset.sum()) / amplitude, FPS / 8, 1.3 * len(offset)))
    return Nod(
        kind,
        start=round(float(time[start]), 3),
        end=round(float(time[end]), 3),
        amplitude=float(f"{amplitude:.4g}"),
        frequency=round(FPS / period, 2),
        repeats=len(chain) // 2,
    )
