"""What users give the commands: videos, tables of tracks, and folders of them."""

import io
import logging
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from agent_nod.files import encoding_of, files_in
from agent_nod.motion.jobs import Workers, is_heavy
from agent_nod.motion.tracks.tables import read_track_table
from agent_nod.motion.tracks.track import Track
from agent_nod.outputs import Outputs
from agent_nod.tables import WORKBOOK_SUFFIXES, NoHeaderError
from agent_nod_bridge import InputError

if TYPE_CHECKING:
    from agent_nod.motion.tracking.face_tracks import FaceTrack

log = logging.getLogger(__name__)

TABLE_SUFFIXES = frozenset([".csv", ".tsv", *WORKBOOK_SUFFIXES])
VIDEO_SUFFIXES = frozenset([
    ".3gp", ".avi", ".dv", ".flv", ".gif", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg",
    ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".vob", ".webm", ".wmv",
])  # fmt: skip
INPUT_SUFFIXES = TABLE_SUFFIXES | VIDEO_SUFFIXES


@dataclass(frozen=True)
class Reading:
    """How to read inputs."""

    face: int | None = None  # a table's face_id, or else the place from the left
    detector: Path | None = None  # a YuNet model
    fps: float | None = None  # for a table without times
    radians: bool = False  # for pitch, yaw and roll columns
    flow: bool = False  # take the paper's velocities, where there are angles too


def read_track(path: Path, reading: Reading | None = None) -> Track:
    """Read a table, or track the face in a video."""
    reading = reading or Reading()
    if is_table(path):
        return read_track_table(path, reading.face, reading.fps, reading.radians, reading.flow)
    return track_face(path, reading).to_track(reading.flow)


def track_face(path: Path, reading: Reading) -> "FaceTrack":
    from agent_nod.motion.tracking.face_tracks import Tracking, track_video  # tables need no OpenCV

    faces = Tracking.faces if reading.face is None else reading.face
    (face,) = track_video(path, Tracking(faces, detector=reading.detector))
    if reading.face is None and face.quality.faces_in_view > 1:
        log.warning("%s: took the most prominent of several faces; --face chooses", path.name)
    return face


def read_tracks(
    files: Sequence[Path], named: Sequence[Path], reading: Reading, workers: Workers
) -> tuple[dict[Path, Track], list[InputError]]:
    """Return what can be read, and the faults of the rest; if that is all, raise the first.

    A folder may also hold tables that are not tracks, which is no fault.
    """
    results = workers.map(partial(_try_track, reading=reading), files, "Reading", is_heavy(files))
    tracks, faults, strays = {}, [], []
    for file, result in zip(files, results, strict=True):
        if isinstance(result, Track):
            tracks[file] = result
        elif isinstance(result, NoHeaderError) and file not in named:
            strays.append(result)
        else:
            faults.append(result)
    if not tracks:
        raise [*faults, *strays][0]
    for stray in strays:
        log.warning("left out: %s", stray)
    return tracks, faults


def _try_track(path: Path, reading: Reading) -> Track | InputError:
    try:
        return read_track(path, reading)
    except InputError as error:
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
    files: Sequence[Path], named: Sequence[Path], also_read: Iterable[Path | None], force: bool
) -> Outputs:
    """A table may be edited and read again, but a new video under an old name is other input."""
    filmed = not all(map(is_table, files))
    return Outputs(files, named=() if filmed else named, also_read=also_read, force=force)


def is_table(path: Path) -> bool:
    if path.suffix.lower() in INPUT_SUFFIXES or not path.is_file():
        return path.suffix.lower() not in VIDEO_SUFFIXES
    with path.open("rb") as file:
        start = file.read(4096)
    try:
        return bool(encoding_of(io.BytesIO(start), path))
    except InputError:
        return False
