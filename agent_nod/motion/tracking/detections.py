"""What a front end saw: faces over unbroken stretches of frames, and whose they are."""

from array import array
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from agent_nod.arrays import FloatArray
from agent_nod.motion.tracking.faces import Box

MAX_UNSEEN = 3.0  # seconds without a detection that are bridged; more is missing data


@dataclass
class FaceRun:
    """One face from frame `first` on. Each frame adds 10 numbers to `values`: the four motions
    since the frame before, in face widths, the box's x, y and size in pixels, and three angles."""

    first: int
    values: "array[float]" = field(default_factory=lambda: array("f"))
    detections: list[float] = field(default_factory=list)  # when a detector saw it, in seconds

    def __len__(self) -> int:
        return len(self.values) // 10

    def add(self, motions: list[float], box: Box, angles: list[float]) -> None:
        self.values.extend([*motions, box.x, box.y, box.size, *angles])

    def truncate(self, frames: int) -> None:
        del self.values[10 * frames :]

    @property
    def frames(self) -> slice:
        return slice(self.first, self.first + len(self))

    @property
    def rows(self) -> NDArray[np.float32]:
        return np.frombuffer(self.values, np.float32).reshape(-1, 10)

    @property
    def place(self) -> Box:
        return Box(*np.median(self.rows[:, 4:7], axis=0).tolist())


@dataclass
class Detections:
    times: FloatArray  # (frames,) seconds
    width: int  # pixels
    face_runs: list[FaceRun]


class Person:
    """Runs taken for one person's. Faces are told apart by place, never recognised."""

    def __init__(self, face_run: FaceRun, frames: int) -> None:
        self.face_runs = [face_run]
        self.place = face_run.place
        self.present = np.zeros(frames, bool)
        self.present[face_run.frames] = True

    @property
    def prominence(self) -> float:
        return float(self.present.sum() * self.place.size)

    def absorb(self, other: "Person") -> bool:
        """Take the other's runs, unless the two were ever in view together."""
        if any(self.present[face_run.frames].any() for face_run in other.face_runs):
            return False
        self.face_runs += other.face_runs
        self.present |= other.present
        return True


def group_people(face_runs: list[FaceRun], frames: int) -> list[Person]:
    """Join runs into people, the most prominent first.

    Runs in one place are joined first. Then so are people who are never in view together,
    which follows one speaker across cuts.
    """
    people: list[Person] = []
    for face_run in sorted(face_runs, key=len, reverse=True):
        new = Person(face_run, frames)
        if not any(person.place.is_near(new.place, 1) and person.absorb(new) for person in people):
            people.append(new)
    joined: list[Person] = []
    for new in sorted(people, key=lambda person: -person.prominence):
        if not any(person.absorb(new) for person in joined):
            joined.append(new)
    return joined
