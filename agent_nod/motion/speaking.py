"""When a person speaks, from a sound track or a table's `speaking` column."""

from pathlib import Path

import numpy as np

from agent_nod.arrays import BoolArray, FloatArray, runs
from agent_nod.audio.detector import SpeechDetector, Stretch
from agent_nod.audio.frames import AudioAnalyser
from agent_nod.motion.inputs import Reading, is_table
from agent_nod.motion.tracks.clocks import CLOCKS, FRAMES, read_times
from agent_nod.motion.tracks.rows import LABELS, rows_of_face
from agent_nod.motion.tracks.tables import without_unit
from agent_nod.tables import NoHeaderError, parse_number, read_table

RATE = 16_000
LONGEST_PAUSE = 1.0  # seconds, within a turn
_WORDS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


def read_turns(path: Path, reading: Reading) -> FloatArray | None:
    """Return the (n, 2) starts and ends of speech, or None if the file does not tell."""
    spans = _flagged(path, reading) if is_table(path) else _heard(path)
    if spans is None or not len(spans):
        return spans
    ends_turn = np.append(spans[1:, 0] - spans[:-1, 1] >= LONGEST_PAUSE, True)
    return np.column_stack([spans[np.roll(ends_turn, 1), 0], spans[ends_turn, 1]])


def within(spans: FloatArray, times: FloatArray) -> BoolArray:
    """Whether each time lies in one of (n, 2) spans."""
    return np.asarray(
        np.sort(spans[:, 0]).searchsorted(times, "right") > np.sort(spans[:, 1]).searchsorted(times)
    )


def _heard(path: Path) -> FloatArray | None:
    from agent_nod.motion.tracking.video import read_sound  # tables need no PyAV

    sound, analyser, detector = read_sound(path, RATE), AudioAnalyser(RATE), SpeechDetector()
    events = []
    for start in range(0, len(sound), 10 * RATE):
        events += detector.feed(analyser.feed(sound[start : start + 10 * RATE].tobytes()))
    events += [*detector.feed(analyser.finish()), *detector.finish()]
    spans = [event[:2] for event in events if isinstance(event, Stretch)]
    return np.array(spans) if spans else None  # the microphone may have been off


def _flagged(path: Path, reading: Reading) -> FloatArray | None:
    try:
        table = read_table(
            path, ["speaking"], keep=[*CLOCKS, *FRAMES, *LABELS], rename=without_unit
        )
    except NoHeaderError:
        return None
    if not len(table):
        return None
    rows, cells = (
        rows_of_face(table, reading.face if any(map(table.__contains__, LABELS)) else None),
        table.text("speaking"),
    )
    flags = np.zeros(len(rows), bool)
    for place, row in enumerate(rows):
        try:
            flags[place] = parse_number(_WORDS.get(cells[row].casefold(), cells[row])) >= 0.5
        except ValueError:
            raise table.error(row, f"speaking is {cells[row]!r}; give 1 or 0") from None
    time = read_times(table, rows, reading.fps, first_frame=0, by_frame=False)
    time, flags = np.sort(time), flags[time.argsort()]
    return np.array([(time[run.start], time[run.stop - 1]) for run in runs(flags)]).reshape(-1, 2)
