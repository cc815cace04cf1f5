"""The rows of a track's table that show one face in one take. Two are never mixed."""

from itertools import pairwise

import numpy as np

from agent_nod.arrays import BoolArray, FloatArray, IntArray, runs
from agent_nod.motion.tracks.clocks import FRAMES
from agent_nod.motion.tracks.track import MAX_GAP
from agent_nod.tables import MISSING, Table, is_number, parse_number
from agent_nod_bridge import InputError

FACE_IDS = ("face_id", "FaceID")
PEOPLE = ("person", "person_id", "participant", "participant_id", "subject", "subject_id")
TAKES = ("input", "take", "recording", "video", "file")
PLACE = "FaceRectX"  # py-feat numbers no faces, but says where each is
LABELS = (*FACE_IDS, *PEOPLE, *TAKES, PLACE)
# Second rows for more of the frames than this, or for so many in a row, are not false detections.
STRAY_SHARE, STRAY_RUN = 0.2, 25


def rows_of_face(table: Table, face: int | None) -> IntArray:
    """Return the rows of the chosen face, or of the only one."""
    for name in filter(table.__contains__, (*FACE_IDS, *PEOPLE)):
        numbers = _numbers(table.text(name))
        if len(set(numbers.values())) < 2 and (face is None or name in PEOPLE):
            continue
        if face not in numbers.values():
            shown = [str(n) if is_number(cell) else f"{n} ({cell})" for cell, n in numbers.items()]
            raise InputError(
                f"{table.path} has {name} {', '.join(shown[:20])}; choose one with --face"
            )
        return np.flatnonzero([numbers.get(cell) == face for cell in table.text(name)])
    return _rows_by_place(table, face) if PLACE in table else np.arange(len(table))


def rows_in_time(
    table: Table, rows: IntArray, time: FloatArray, values: FloatArray
) -> tuple[FloatArray, IntArray]:
    """Given these rows' times and all rows' values, return rising times and their rows."""
    if len(time) > 9 and 0.9 < time[-1] / (time[:-1].sum() or np.inf) < 1.3:  # a row of totals
        rows, time = rows[:-1], time[:-1]
    _refuse_takes(table, rows, time)
    lost = np.isnan(values[rows].sum(axis=1))
    order = np.lexsort((lost, time))
    rows, time, lost = rows[order], time[order], lost[order]
    moments, first, moment = np.unique(time, return_index=True, return_inverse=True)
    rival = ~lost & (values[rows] != values[rows[first]][moment]).any(axis=1)
    shared = np.bincount(moment, rival) > 0
    if _is_second_face(shared):
        raise table.error(
            rows[rival.argmax()],
            f"time {time[rival.argmax()]:g} comes again, as many do; give one person and "
            "recording a file, or a face_id column, with unrounded times",
        )
    sure = ~shared & ~lost[first]
    if not (shared.any() and sure.any()):
        return moments, rows[first]
    # Of a frame's detections, the true one lies nearest the path through the other frames.
    path = [np.interp(time, moments[sure], axis) for axis in values[rows[first[sure]]].T]
    distance = np.abs(values[rows] - np.column_stack(path)).sum(axis=1)
    return moments, rows[np.lexsort((distance, time))[first]]


def _numbers(cells: list[str]) -> dict[str, int]:
    """The number by which --face chooses each label: its own, or its place among the names."""
    labels = sorted(label for label in set(cells) if label.casefold() not in MISSING)
    if all(map(is_number, labels)):
        return {label: int(parse_number(label)) for label in labels}
    return {label: number for number, label in enumerate(labels)}


def _rows_by_place(table: Table, face: int | None) -> IntArray:
    """Number the faces from the left, as in a video."""
    counter = next(filter(table.__contains__, FRAMES), None)
    if counter is None:
        return np.arange(len(table))
    frame, place = table.numbers(counter), table.numbers(PLACE)
    starts = np.flatnonzero(np.diff(frame, prepend=np.nan) != 0)
    counts = np.diff(starts, append=len(frame))
    faces = 1
    while _is_second_face(counts > faces):
        faces += 1
    if face is None and faces == 1:
        return np.arange(len(table))
    if face is None or face >= faces:
        listed = ", ".join(map(str, range(faces)))
        raise InputError(f"{table.path} has face {listed}, from the left; choose one with --face")
    together = starts[counts == counts[counts >= faces].min()]  # with the fewest false detections
    usual = np.nanmedian(np.sort(place[together[:, None] + np.arange(faces)]), axis=0)
    nearest = np.abs(place[:, None] - usual).argmin(axis=1)
    return np.flatnonzero((nearest == face) | np.isnan(place))


def _is_second_face(crowded: BoolArray) -> bool:
    longest = max((run.stop - run.start for run in runs(crowded)), default=0)
    return bool(crowded.mean() > STRAY_SHARE or longest >= STRAY_RUN)


def _refuse_takes(table: Table, rows: IntArray, time: FloatArray) -> None:
    advice = "give each take, and each person, a file of its own"
    for name in filter(table.__contains__, TAKES):
        labels, take = np.unique(np.take(table.text(name), rows), return_inverse=True)
        if pair := _overlapping(time, take):
            first, second = labels[list(pair)].tolist()
            raise InputError(f"{table.path} has {name} {first!r} and {second!r} at once; {advice}")
    restarts = np.diff(time, prepend=time[0]) < -MAX_GAP
    shuffled = restarts.mean() > 0.1  # sorted by some other column
    if not shuffled and (pair := _overlapping(time, restarts.cumsum())):
        at = np.flatnonzero(restarts)[max(pair) - 1]
        raise table.error(
            rows[at], f"time goes back from {time[at - 1]:g} to {time[at]:g} s; {advice}"
        )


def _overlapping(time: FloatArray, group: IntArray) -> tuple[int, int] | None:
    """Return two groups of rows, numbered from 0, that cover some of the same time."""
    starts, ends = np.full(group.max() + 1, np.inf), np.full(group.max() + 1, -np.inf)
    np.minimum.at(starts, group, time)
    np.maximum.at(ends, group, time)
    lasting = [each for each in np.argsort(starts).tolist() if ends[each] > starts[each]]
    return next(((a, b) for a, b in pairwise(lasting) if starts[b] < ends[a]), None)
