"""From a track to its motion events and their features (Xiao et al., III-C and III-D)."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import butter, sosfiltfilt

from agent_nod.arrays import FloatArray, runs
from agent_nod.motion.kinemes.activity import find_motion
from agent_nod.motion.kinemes.lpc import autocorrelation, fit_filters, to_lsf
from agent_nod.motion.tracks.track import Track, Unit

FPS = 30  # the paper's; every source is resampled to it
ORDER = 10
# Above 7 Hz a track shows its tracker and frame rate, not the head. That band is replaced by the
# same faint white noise for every source, as a share of the recording's variance.
_LOW_PASS = butter(4, 7, fs=FPS, output="sos")
WHITE_NOISE = 0.01
LEAST_SPEED = 1.5  # degrees a second, RMS; slower is a still face


@dataclass(frozen=True)
class Events:
    """One person's motion events in one recording."""

    name: str
    span: tuple[float, float]  # the recording's first and last time
    seen: FloatArray  # (stretches, 2) start and end of each part that is not missing
    times: FloatArray  # (n, 2) start and end
    features: FloatArray  # (n, 2 * order) line spectral frequencies: horizontal, then vertical
    speeds: FloatArray  # (n, 2) RMS velocity before normalisation, in the track's unit a second
    unit: Unit
    path: FloatArray | None = None  # (m, 2) positions at FPS from the first time seen, if kept

    def __len__(self) -> int:
        return len(self.times)

    @property
    def seconds_seen(self) -> float:
        return float(np.diff(self.seen).sum())

    def motion(self, event: int) -> FloatArray:
        """Return an event's (n, 2) positions, about their mean."""
        assert self.path is not None
        first, last = np.rint((self.times[event] - self.seen[0, 0]) * FPS).astype(int)
        return np.asarray(self.path[first : last + 1] - self.path[first : last + 1].mean(axis=0))


def find_events(track: Track, order: int = ORDER, keep_path: bool = False) -> Events:
    time, position = track.resample(FPS)
    velocity = np.diff(position[:, :2], axis=0) * FPS
    seen = runs(np.isfinite(velocity[:, 0]))
    raw_power = np.nansum(velocity**2)
    for run in seen:
        velocity[run] = sosfiltfilt(_LOW_PASS, velocity[run], axis=0, padtype=None)
    is_fluent = bool(np.nansum(velocity**2) > 0.75 * raw_power)
    least = LEAST_SPEED / (track.degrees_per_unit or np.inf)
    segments = find_motion(velocity, FPS, is_fluent)
    segments = [run for run in segments if 2 * np.mean(velocity[run] ** 2) > least**2]
    events = [window for segment in segments for window in windows(segment)]
    features, speeds = np.empty((0, 2 * order)), np.empty((0, 2))
    if events:
        aligned = velocity @ principal_axes(np.concatenate([velocity[s] for s in segments]))
        speeds = np.sqrt([np.mean(aligned[event] ** 2, axis=0) for event in events])
        variance = np.nanvar(aligned, axis=0) + 1e-30
        normal = (aligned - np.nanmean(aligned, axis=0)) / np.sqrt(variance)
        correlations = np.array([autocorrelation(normal[event], order) for event in events])
        # The noise is the same on both axes before scaling, so a still axis stays featureless.
        correlations[..., 0] += WHITE_NOISE * variance.mean() / variance
        features = to_lsf(fit_filters(correlations)).reshape(len(events), -1).astype(float)

    def seconds(parts: list[slice]) -> FloatArray:
        return np.array([(time[part.start], time[part.stop]) for part in parts]).reshape(-1, 2)

    path = position[seen[0].start :, :2].astype(np.float32) if keep_path and seen else None
    times = seconds(seen), seconds(events)
    return Events(track.name, track.span, *times, features, speeds, track.unit, path)


def principal_axes(velocity: FloatArray) -> FloatArray:
    """Return the (2, 2) rotation onto the principal axes of (n, 2) velocities.

    It turns by 45 degrees at most, so that the axis nearest vertical stays vertical. Where motion
    is much the same in all directions those axes are arbitrary, and it turns less or not at all.
    """
    (xx, xy), (_, yy) = np.cov(velocity.T)
    angle = (np.arctan2(2 * xy, xx - yy) / 2 + np.pi / 4) % (np.pi / 2) - np.pi / 4
    elongation = np.hypot(xx - yy, 2 * xy) / (xx + yy + 1e-30)
    angle *= np.clip(10 * elongation - 1, 0, 1)
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def windows(segment: slice) -> list[slice]:
    """Cut motion longer than 3 s into 2 s events, 1 s apart; the last runs to the end."""
    if segment.stop - segment.start <= 3 * FPS:
        return [segment]
    *starts, last = range(segment.start, segment.stop - 2 * FPS + 1, FPS)
    return [*(slice(start, start + 2 * FPS) for start in starts), slice(last, segment.stop)]
