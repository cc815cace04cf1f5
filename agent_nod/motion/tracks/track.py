"""A head's path through time, whatever it was measured with."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from agent_nod.arrays import FloatArray, runs
from agent_nod.motion.tracks.glitches import jumps, shortest, stray_zeros, usual_step
from agent_nod_bridge import InputError

Unit = Literal["degrees", "face widths", "track units"]

MAX_GAP = 0.5  # seconds that are interpolated; a longer gap is missing data
MAX_HOURS = 24
MIN_FPS = 5
JUMP_SECONDS = 10.0
# For tracks with no angles, a guess: a face box 15 cm wide, turning about a point 10 cm back.
DEGREES_PER_FACE_WIDTH = math.degrees(15 / 10)


@dataclass(frozen=True)
class Track:
    """The frames in which the head was seen. Time passes without frames where it was not."""

    name: str
    time: FloatArray  # (n,) seconds, rising
    position: FloatArray  # (n, 2) right and down in the picture, from any origin; (n, 3) adds roll
    unit: Unit
    span: tuple[float, float]  # the recording's first and last time, seen or not

    @classmethod
    def from_positions(
        cls, name: str, time: FloatArray, position: FloatArray, unit: Unit
    ) -> "Track":
        """Make a track of positions or angles, NaN where missing, less their glitches."""
        from scipy.signal import lfilter  # here, as in `resample`

        seen = np.isfinite(position.sum(axis=1))
        period = 360 if unit == "degrees" else None
        seen[seen] = ~stray_zeros(position[seen], period)
        interval = _check_times(name, time, time[seen])
        steps = shortest(np.diff(position[seen], axis=0, prepend=position[seen][:1]), period)
        sudden = np.column_stack([jumps(axis, interval, 4 * usual_step(axis)) for axis in steps.T])
        # A jump is let in slowly. Dropped for good, many would add up to a false posture.
        kept = math.exp(-interval / JUMP_SECONDS)
        held_back = lfilter([1], [1, -kept], steps * sudden, axis=0)
        return cls(name, time[seen], steps.cumsum(axis=0) - held_back, unit, (time[0], time[-1]))

    @classmethod
    def from_velocities(cls, name: str, time: FloatArray, velocity: FloatArray) -> "Track":
        """Make a track of (n, 2) face widths a second since the frame before, NaN where missing."""
        seen = np.isfinite(velocity).all(axis=1)
        interval = _check_times(name, time, time[seen])
        filled = np.column_stack([np.interp(time, time[seen], axis) for axis in velocity[seen].T])
        path = np.cumsum(filled * np.diff(time, prepend=time[0] - interval)[:, None], axis=0)
        steps = np.diff(path[seen], axis=0, prepend=0)
        steps[np.diff(time[seen], prepend=time[0]) > MAX_GAP] = 0
        return cls(name, time[seen], steps.cumsum(axis=0), "face widths", (time[0], time[-1]))

    @property
    def interval(self) -> float:
        """The usual seconds between frames."""
        return float(np.median(np.diff(self.time)))

    @property
    def seconds_seen(self) -> float:
        elapsed = np.diff(self.time)
        return float(elapsed[elapsed <= MAX_GAP].sum() + self.interval)

    @property
    def degrees_per_unit(self) -> float | None:
        return {"degrees": 1.0, "face widths": DEGREES_PER_FACE_WIDTH}.get(self.unit)

    def resample(self, fps: float) -> tuple[FloatArray, FloatArray]:
        """Return (m,) even times and the positions then, which are NaN in long gaps."""
        # Imported here, since SciPy takes longer to load than a short clip takes to track.
        from scipy.interpolate import PchipInterpolator
        from scipy.ndimage import uniform_filter1d

        time = self.time[0] + np.arange(int((self.time[-1] - self.time[0]) * fps + 1e-6) + 1) / fps
        position = self.position
        if (frames := round(1 / (fps * self.interval))) > 1:  # or faster noise would fold down
            position = uniform_filter1d(position, frames, axis=0, mode="nearest")
        with np.errstate(over="ignore"):  # on steps that are almost zero
            even = PchipInterpolator(self.time, position)(time)
        for gap in runs(np.diff(self.time) > MAX_GAP):
            first, last = np.searchsorted(time, self.time[[gap.start, gap.stop]])
            even[first:last] = np.nan
        return time, even

    def angles(self, fps: float) -> tuple[FloatArray, FloatArray]:
        """As `resample`, but in the planner's order: pitch, yaw and roll, which may be all NaN."""
        time, even = self.resample(fps)
        roll = even[:, 2] if even.shape[1] > 2 else np.full(len(time), np.nan)
        return time, np.column_stack([even[:, 1], even[:, 0], roll])


def _check_times(name: str, time: FloatArray, seen: FloatArray) -> float:
    """Refuse times that cannot be seconds of video; return the usual interval."""
    if len(seen) < 2:
        raise InputError(f"{name} has no two frames in which the head was seen")
    interval = float(np.median(np.diff(seen)))
    if not 1 / 2000 < interval < 1.01 / MIN_FPS:
        raise InputError(
            f"{name} has a frame every {interval:g} s; time must be in seconds, or headed "
            f"like `time (ms)`, at {MIN_FPS} to 2000 frames a second"
        )
    if time[-1] - time[0] > MAX_HOURS * 3600:
        raise InputError(f"{name} spans more than {MAX_HOURS} hours; check its times, or split it")
    return interval
