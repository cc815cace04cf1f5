"""The time of each row of a track's table, from its clock, its timecode or its frame number."""

import re

import numpy as np

from agent_nod.arrays import FloatArray, IntArray
from agent_nod.tables import Table
from agent_nod_bridge import InputError

CLOCKS = ("time", "timestamp", "timecode")
FRAMES = ("frame", *(f"frame_{word}" for word in ("no", "num", "number", "id", "idx", "index")))
SECONDS_PER = {
    **dict.fromkeys(["s", "sec", "secs", "seconds"], 1.0),
    **dict.fromkeys(["ms", "msec", "millis", "milliseconds"], 1e-3),
    **dict.fromkeys(["us", "\N{GREEK SMALL LETTER MU}s", "usec", "microseconds"], 1e-6),
    **dict.fromkeys(["ns", "nanoseconds"], 1e-9),
}
UNIX_TIMES = (5e8, 5e9)  # seconds since 1970, from 1985 to 2128
TIMECODE_RATES = (24, 25, 30, 48, 50, 60, 100, 120)
DAY = 24 * 3600
_TIMECODE = re.compile(r"(\d\d?):(\d\d):(\d\d)[:;](\d{1,3}(?:[.,]\d+)?)")


def read_times(
    table: Table, rows: IntArray, fps: float | None, first_frame: int, by_frame: bool
) -> FloatArray:
    """Return these rows' seconds. `fps` serves where the clock does not, or if `by_frame`."""
    clock = next(filter(table.__contains__, CLOCKS), None)
    counter = next(filter(table.__contains__, FRAMES), None)
    problem = f"{table.path} has no time column"
    if clock and any(table.text(clock)) and not (fps and by_frame and counter):
        time = _timecodes(table, rows, fps) if clock == "timecode" else _clock(table, clock, rows)
        moments = len(np.unique(time))
        frames = len(set(np.take(table.text(counter), rows))) if counter else min(len(rows), 2)
        if moments >= 0.9 * frames:
            return time
        problem = f"{table.path} gives many frames the same {clock}"
    if fps is None:
        raise InputError(f"{problem}; give its frame rate with --fps")
    if counter is None:
        return np.arange(len(rows)) / fps
    numbers = _complete(table, counter, rows)
    return (numbers - min(first_frame, numbers.min())) / fps


def _complete(table: Table, name: str, rows: IntArray) -> FloatArray:
    values = table.numbers(name)[rows]
    if np.isnan(values).any():
        raise table.error(rows[np.isnan(values).argmax()], f"{name} is missing")
    return values


def _clock(table: Table, name: str, rows: IntArray) -> FloatArray:
    """Unix times, whose size tells their unit, are counted from the table's first."""
    time, first = _complete(table, name, rows), np.nanmin(table.numbers(name))
    unit = table.unit(name, SECONDS_PER)
    for scale in [SECONDS_PER[unit]] if unit else SECONDS_PER.values():
        if UNIX_TIMES[0] < first * scale < UNIX_TIMES[1]:
            return np.asarray(((time - first) * scale).round(6))
    return time * SECONDS_PER[unit or "s"]


def _timecodes(table: Table, rows: IntArray, fps: float | None) -> FloatArray:
    """Read times of day as hours:minutes:seconds:frames, counted from the first."""
    cells, parts = table.text("timecode"), []
    for row in rows:
        if not (match := _TIMECODE.fullmatch(cells[row])):
            raise table.error(row, f"the timecode {cells[row]!r} is not like 10:15:00:29.500")
        parts.append([float(part.replace(",", ".")) for part in match.groups()])
    hours, minutes, seconds, frames = np.array(parts).T
    whole = np.unwrap(3600 * hours + 60 * minutes + seconds, period=DAY)
    rate = next((rate for rate in TIMECODE_RATES if rate > frames.max()), int(frames.max()) + 1)
    if np.ptp(whole) == 0:  # within one second, the frames never show their limit
        rate = max(rate, round(fps or 60))
    time = whole + frames / rate
    return np.asarray(time - time.min())
