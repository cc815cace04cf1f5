"""From a video to each chosen face's velocities and angles, by either front end."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from msgspec import Struct

from agent_nod.arrays import FloatArray, runs
from agent_nod.files import printable, replacing
from agent_nod.motion.tracking.detections import Detections, Person, group_people
from agent_nod.motion.tracking.faces import load_detector
from agent_nod.motion.tracking.flow import MOTIONS
from agent_nod.motion.tracking.flow_tracker import MAX_FACES, follow_faces
from agent_nod.motion.tracking.video import read_frames
from agent_nod.motion.tracking.xiao_tracker import detect_and_flow
from agent_nod.motion.tracks.glitches import jumps
from agent_nod.motion.tracks.track import Track
from agent_nod.tables import write_csv
from agent_nod_bridge import InputError

COLUMNS = ("time", *MOTIONS, "face_x", "face_y", "face_width", "pitch", "yaw", "roll")
SCREEN_SHARE = 0.7  # the paper keeps recordings with a face in more of their seconds than this
JUMP_CUT = 0.04  # face widths in one frame, out of stillness


@dataclass(frozen=True)
class Tracking:
    """How to track. `faces` is the most prominent, one in each half of the picture, each there
    is, or one by its number from the left, counting from 0."""

    faces: Literal["main", "split", "each"] | int = "main"
    method: Literal["fast", "paper"] = "fast"
    detector: Path | None = None  # a YuNet model
    size_tolerance: float = 0.2

    def __post_init__(self) -> None:
        if self.method == "paper" and self.faces not in ("main", "split"):
            raise InputError("the paper's method follows one face, or one a side with --split")


class Quality(Struct):
    """The paper's quality screen (V-B), less its limits on the size in pixels."""

    seconds: float
    face_share: float  # of the seconds, those in which the detector saw the face
    face_pixels: int
    passes_screen: bool
    stretches: int  # between cuts and absences
    faces_in_view: int


@dataclass(frozen=True)
class FaceTrack:
    name: str  # the video's stem, plus ".left", ".right" or ".face0" if it gives several
    rows: FloatArray  # (frames, 11) as COLUMNS, NaN where the face is missing
    quality: Quality

    def columns(self, *names: str) -> FloatArray:
        return self.rows[:, [COLUMNS.index(name) for name in names]]

    def to_track(self, flow: bool = False) -> Track:
        """The head's angles or, with `flow`, the path that the paper's velocities add up to."""
        time = self.rows[:, 0]
        if flow:
            return Track.from_velocities(self.name, time, self.columns("vx", "vy"))
        return Track.from_positions(
            self.name, time, self.columns("yaw", "pitch", "roll"), "degrees"
        )

    def save(self, path: Path) -> None:
        with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            write_csv(file, COLUMNS, (row.tolist() for row in self.rows))


def track_video(path: Path, tracking: Tracking | None = None) -> list[FaceTrack]:
    """Track the chosen faces. Velocities are face widths a second since the frame before."""
    tracking = tracking or Tracking()
    cv2.setNumThreads(1)  # on crops this small, more threads only spin
    detector, faces = load_detector(tracking.detector), tracking.faces
    wanted = faces + 2 if isinstance(faces, int) else {"main": 1, "split": 2}.get(faces, MAX_FACES)
    if tracking.method == "paper":
        detections = detect_and_flow(path, detector, wanted, tracking.size_tolerance)
    else:
        detections = follow_faces(
            read_frames(path, rough=True), detector, wanted, tracking.size_tolerance
        )
    if not detections.face_runs:
        raise InputError(f"no face found in {path}")
    everyone = group_people(detections.face_runs, len(detections.times))
    return [
        _face_track(printable(path.stem) + suffix, person, detections.times, len(everyone))
        for suffix, person in _choose(path, detections, everyone, faces).items()
    ]


def _choose(
    path: Path, detections: Detections, everyone: list[Person], faces: str | int
) -> dict[str, Person]:
    """Return the chosen people by the suffix of their track's name."""
    if faces == "main":
        return {"": everyone[0]}
    if faces == "split":
        chosen = {}
        for side, is_left in ((".left", True), (".right", False)):
            there = [
                s for s in detections.face_runs if (s.place.x < detections.width / 2) == is_left
            ]
            if there:
                chosen[side] = group_people(there, len(detections.times))[0]
        return chosen
    # A passer-by or a false alarm must not change the others' numbers.
    lasting = [person for person in everyone if person.prominence > 0.1 * everyone[0].prominence]
    lasting.sort(key=lambda person: person.place.x)
    if not isinstance(faces, int):
        return {f".face{number}": person for number, person in enumerate(lasting)}
    if not 0 <= faces < len(lasting):
        raise InputError(f"{path} has no face {faces}; it has {len(lasting)}, counted from 0")
    return {"": lasting[faces]}


def _face_track(name: str, person: Person, times: FloatArray, faces_in_view: int) -> FaceTrack:
    rows = np.full((len(times), len(COLUMNS)), np.nan)
    rows[:, 0] = times.round(6)
    for face_run in sorted(person.face_runs, key=lambda each: each.first):
        rows[face_run.frames, 1:] = face_run.rows
        if face_run.first and person.present[face_run.first - 1]:
            rows[face_run.first, 8:] = np.nan  # a cut
    motions, boxes, angles = rows[:, 1:5], rows[:, 5:8], rows[:, 8:]
    elapsed = np.diff(times, prepend=np.nan)
    interval = float(np.nanmedian(elapsed))
    motions[jumps(np.hypot(motions[:, 0], motions[:, 1]), interval, JUMP_CUT)] = np.nan
    motions /= elapsed[:, None]
    motions[0] = motions[1] if person.present[0] else np.nan  # it has no frame before it
    motions.round(5, out=motions)
    boxes.round(1, out=boxes)
    for fit in runs(np.isfinite(angles[:, 0])):  # each starts its pitch from wherever the head was
        angles[fit, 0] -= np.median(angles[fit, 0])
    angles.round(3, out=angles)

    share = _share_of_seconds([t for s in person.face_runs for t in s.detections], times)
    quality = Quality(
        seconds=round(float(times[-1] - times[0] + interval), 2),
        face_share=round(share, 2),
        face_pixels=round(float(np.nanmedian(boxes[:, 2]))),
        passes_screen=share > SCREEN_SHARE,
        stretches=len(person.face_runs),
        faces_in_view=faces_in_view,
    )
    return FaceTrack(name, rows, quality)


def _share_of_seconds(detections: list[float], times: FloatArray) -> float:
    """The share of the video's seconds that have a detection, give or take a frame or two."""
    middles = times[0] + 0.5 + np.arange(max(1, int(times[-1] - times[0])))
    first, last = np.searchsorted(sorted(detections), [middles - 0.6, middles + 0.6])
    return float(np.mean(last > first))
