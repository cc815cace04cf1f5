"""What users give the commands: videos, OpenFace's CSV, tables of angles, places or speeds."""

import logging
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from agent_nod.files import encoding_of, files_in, printable
from agent_nod.motion.arrays import FloatArray, IntArray
from agent_nod.motion.jobs import Workers
from agent_nod.motion.track import Track, Unit
from agent_nod.outputs import Outputs
from agent_nod.tables import WORKBOOK_SUFFIXES, NoHeaderError, Table, read_table
from agent_nod_bridge import InputError

log = logging.getLogger(__name__)

TABLE_SUFFIXES = frozenset([".csv", ".tsv", *WORKBOOK_SUFFIXES])
VIDEO_SUFFIXES = frozenset([
    ".3gp", ".avi", ".dv", ".flv", ".gif", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg",
    ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".vob", ".webm", ".wmv",
])  # fmt: skip
INPUT_SUFFIXES = TABLE_SUFFIXES | VIDEO_SUFFIXES
OPENFACE = ("pose_Ry", "pose_Rx")
ANGLES, VELOCITIES, POSITIONS = ("yaw", "pitch"), ("vx", "vy"), ("x", "y")
AXES = (OPENFACE, ANGLES, VELOCITIES, POSITIONS)  # (horizontal, vertical), the best first
CLOCKS = ("time", "timestamp")
MIN_CONFIDENCE = 0.5  # OpenFace's; below it the pose is a guess
_FAILED = re.compile(r"0([.,]0*)?|false", re.IGNORECASE)


@dataclass(frozen=True)
class Reading:
    """How to read inputs."""

    face: int | None = None  # OpenFace's face_id, or in a video the place from the left
    detector: Path | None = None  # a YuNet model
    fps: float | None = None  # for a table without times
    radians: bool = False  # for pitch and yaw columns


def read_track(path: Path, reading: Reading | None = None) -> Track:
    """Read a table, or track the face in a video."""
    reading = reading or Reading()
    if _is_table(path):
        return _read_table(path, reading)
    from agent_nod.motion.tracking import Tracking, track_video  # tables need no OpenCV

    faces = Tracking.faces if reading.face is None else reading.face
    (face,) = track_video(path, Tracking(faces, detector=reading.detector))
    if reading.face is None and face.quality.faces_in_view > 1:
        log.warning("%s: took the most prominent of several faces; --face chooses", path.name)
    return face.to_track()


def read_tracks(
    files: Sequence[Path], named: Sequence[Path], reading: Reading, workers: Workers
) -> list[Track]:
    """Read them all. A folder may also hold tables that are not tracks; those are left out."""
    results = list(workers.map(partial(_read_if_track, reading=reading), files, "Reading"))
    tracks = [result for result in results if isinstance(result, Track)]
    for file, result in zip(files, results, strict=True):
        if isinstance(result, NoHeaderError):
            if file in named or not tracks:
                raise result
            log.warning("left out: %s", result)
    return tracks


def _read_if_track(path: Path, reading: Reading) -> Track | NoHeaderError:
    try:
        return read_track(path, reading)
    except NoHeaderError as error:
        return error


def list_inputs(paths: Iterable[Path], suffixes: Collection[str] = INPUT_SUFFIXES) -> list[Path]:
    """Replace each folder by its files of these kinds. Outputs go by stem, so none may repeat."""
    by_stem: dict[str, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} is missing")
        files = files_in(path, suffixes) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path} holds no file that this command reads")
        for file in files:
            if (other := by_stem.setdefault(file.stem.casefold(), file)) is not file:
                raise InputError(f"{other} and {file} have the same stem; rename one")
    return list(by_stem.values())


def outputs_from(
    files: Sequence[Path], named: Sequence[Path], detector: Path | None, force: bool
) -> Outputs:
    """A table may be edited and read again, but a new video under an old name is other input."""
    filmed = not all(map(_is_table, files))
    return Outputs(files, named=() if filmed else named, also_read=[detector], force=force)


def _is_table(path: Path) -> bool:
    if path.suffix.lower() in INPUT_SUFFIXES or not path.is_file():
        return path.suffix.lower() not in VIDEO_SUFFIXES
    with path.open("rb") as file:
        start = file.read(4096)
    try:
        return bool(encoding_of(start, path))
    except InputError:
        return False


def _read_table(path: Path, reading: Reading) -> Track:
    timed = [("timestamp", *OPENFACE), *(("time", *axes) for axes in AXES[1:])]
    extras = [*CLOCKS, "face_id", "success", "confidence", *(n for axes in AXES for n in axes)]
    table = read_table(path, *(AXES if reading.fps else timed), keep=extras)
    axes = next(axes for axes in AXES if all(name in table for name in axes))
    values = np.column_stack([table.numbers(name) for name in axes])
    if "success" in table:
        values[[bool(_FAILED.fullmatch(cell)) for cell in table.text("success")]] = np.nan
    if axes == OPENFACE and "confidence" in table:
        values[table.numbers("confidence") < MIN_CONFIDENCE] = np.nan
    time, rows = _timeline(table, _rows_of_face(table, reading.face), reading.fps)
    values = values[rows]
    if (np.abs(values) > 1e12).any():
        raise InputError(f"{path} has values beyond 1e12, which no head reaches")
    if axes == VELOCITIES:
        return Track.from_velocities(printable(path.stem), time, values)
    unit: Unit = "track units" if axes == POSITIONS else "degrees"
    if axes == OPENFACE:
        values = np.degrees(values) * (-1, 1)  # its yaw grows to the person's own right
    elif axes == ANGLES and reading.radians:
        values = np.degrees(values)
    elif axes == ANGLES and 0 < np.nanmax(np.abs(values), initial=0) < np.pi / 2:
        log.warning("%s: no angle passes 1.6 degrees; if they are radians, add --radians", path)
    return Track.from_positions(printable(path.stem), time, values, unit)


def _rows_of_face(table: Table, face: int | None) -> IntArray:
    if not len(table):
        raise InputError(f"{table.path} has no rows under its header")
    if "face_id" not in table:
        return np.arange(len(table))
    ids = table.numbers("face_id")
    known = np.unique(ids[np.isfinite(ids)]).tolist()
    if face is None and len(known) < 2:
        return np.arange(len(table))
    if face not in known:
        listed = ", ".join(f"{number:g}" for number in known[:20])
        raise InputError(f"{table.path} has face_id {listed}; choose one with --face")
    return np.flatnonzero(ids == face)


def _timeline(table: Table, rows: IntArray, fps: float | None) -> tuple[FloatArray, IntArray]:
    """Return rising times and the row of each."""
    clock = next((name for name in CLOCKS if name in table), None)
    if clock is None and fps:
        return np.arange(len(rows)) / fps, rows
    time = table.numbers(clock or "time")[rows]
    if np.isnan(time).any():
        raise table.error(rows[np.isnan(time).argmax()], f"{clock} is missing")
    rising, first = np.unique(time, return_index=True)
    if len(rising) < 0.9 * len(time):
        repeat = np.setdiff1d(np.arange(len(time)), first)[0]
        raise table.error(
            rows[repeat],
            f"{clock} {time[repeat]:g} comes again, as many do; "
            "give one person and recording a file, with unrounded times",
        )
    return rising, rows[first]
