"""The fast front end: find a face rarely, check it once a second, and follow it by its flow."""

import math
from array import array
from collections.abc import Iterable

import numpy as np

from agent_nod.arrays import Image
from agent_nod.motion.tracking.detections import MAX_UNSEEN, Detections, FaceRun
from agent_nod.motion.tracking.faces import TILTS, Box, Detector, crop, find_again, search
from agent_nod.motion.tracking.flow import FastFlow, best_shift, four_motions
from agent_nod.motion.tracking.pose import HeadPose

CHECK_EVERY = 1.0  # seconds between looks at a face that is being followed
RETRY_EVERY = 0.25  # after a look that failed
SEARCH_EVERY = 10.0  # between searches of the whole picture for a new face
MAX_FACES = 16
# Searches in rising cost, as (pixels a side, tilts): usual faces, tilted ones, small ones.
SEARCHES = ((200, TILTS[:1]), (240, TILTS), (720, TILTS[:1]))


class Follower:
    """Follows one face until a cut, or until the detector stops seeing it."""

    def __init__(self, box: Box, frame: int, time: float, image: Image, tolerance: float) -> None:
        self.box = box
        self.face_run = FaceRun(frame, detections=[time])
        self._tolerance = tolerance
        self._next_check = time + RETRY_EVERY
        self._confirmed_frames = 1
        self._misses = 0
        self._window, self._patch = box, crop(image, box, FastFlow.SIDE)
        self._pose, self._time = HeadPose(box, self._patch, box), time
        self.face_run.add([math.nan] * 4, box, self._pose.angles)

    def step(self, time: float, image: Image, detector: Detector, fast_flow: FastFlow) -> bool:
        """Take in the next frame; return whether the face is still there."""
        motions = self._move(image, fast_flow)
        if motions is None:
            return False
        x, y, size, tilt = self.box
        self.box = Box(x + motions[0] * size, y + motions[1] * size, size, tilt)
        self._pose.follow(self._patch, self._window, motions, time - self._time)
        self._time, moved, angles = time, self.box, self._pose.angles
        if time >= self._next_check and self._check(time, image, detector):
            self._confirmed_frames = len(self.face_run) + 1
            if self._pose.has_slipped(self.box):
                self._pose = HeadPose(self.box, crop(image, self.box, FastFlow.SIDE), self.box)
                angles = [math.nan] * 3
        self.face_run.add(motions, moved, angles)
        # A window that stays put lets each crop serve two frames.
        if self.box.size != self._window.size or not self.box.is_near(self._window, 0.04):
            self._window, self._patch = self.box, crop(image, self.box, FastFlow.SIDE)
        return time - self.face_run.detections[-1] <= MAX_UNSEEN

    def finish(self) -> list[FaceRun]:
        """Return the run, less any end in which the face was gone; none if it was false."""
        if self._misses > 1:
            self.face_run.truncate(self._confirmed_frames)
        return [self.face_run] if len(self.face_run.detections) > 1 else []

    def _move(self, image: Image, fast_flow: FastFlow) -> list[float] | None:
        """Return the four motions since the last frame, or None at a cut."""
        before, self._patch = self._patch, crop(image, self._window, FastFlow.SIDE)
        if (flow := fast_flow.between(before, self._patch)) is not None:
            return four_motions(flow)
        # The head may only have moved further than flow can follow.
        x, y, size, _ = self._window
        right, down = best_shift(before, crop(image, Box(x, y, 1.5 * size), 3 * FastFlow.SIDE // 2))
        self._window = Box(x + right * size, y + down * size, size)
        self._patch = crop(image, self._window, FastFlow.SIDE)
        if (flow := fast_flow.between(before, self._patch)) is None:
            return None
        vx, vy, *others = four_motions(flow)
        return [vx + right, vy + down, *others]

    def _check(self, time: float, image: Image, detector: Detector) -> bool:
        found = find_again(detector, image, self.box)
        if found is None or abs(found.size / self.box.size - 1) > self._tolerance:
            self._misses += 1
            self._next_check = time + RETRY_EVERY
            return False
        size = 0.8 * self.box.size + 0.2 * found.size  # one detection's size is noisy
        self.box = found._replace(size=size)
        self.face_run.detections.append(time)
        self._misses, self._next_check = 0, time + CHECK_EVERY
        return True


class FaceSearch:
    """Decides when to search the whole picture, and how hard."""

    def __init__(self, detector: Detector, wanted: int) -> None:
        self._detector, self._wanted = detector, wanted
        self.alert(0.0)

    def alert(self, time: float) -> None:
        """Search at once, and then often for a while."""
        self._since = self._next = self._next_thorough = time

    def new_faces(self, time: float, image: Image, known: list[Box]) -> list[Box]:
        if time < self._next:
            return []
        faces = list(known)
        for side, tilts in SEARCHES if time >= self._next_thorough else SEARCHES[:1]:
            for candidate in search(self._detector, image, side, tilts):
                if len(faces) < MAX_FACES and not any(candidate.is_near(f, 0.6) for f in faces):
                    face = find_again(self._detector, image, candidate)
                    faces += [face] if face else []
            if len(faces) >= self._wanted:
                break
        # The longer a face has been missing, the less often it is worth looking.
        waited = time - self._since
        if time >= self._next_thorough:
            self._next_thorough = time + min(1 + waited, SEARCH_EVERY)
        enough = len(faces) >= self._wanted
        self._next = time + (SEARCH_EVERY if enough else min(0.2 + waited / 4, CHECK_EVERY))
        return faces[len(known) :]


def follow_faces(
    frames: Iterable[tuple[float, Image]], detector: Detector, wanted: int, tolerance: float
) -> Detections:
    """Follow every face found, searching harder while there are fewer than `wanted`.

    A detection whose size is off by more than `tolerance` is rejected as an outlier.
    """
    face_search, fast_flow = FaceSearch(detector, wanted), FastFlow()
    times, width = array("d"), 0
    followers: list[Follower] = []
    face_runs: list[FaceRun] = []
    for frame, (time, image) in enumerate(frames):
        times.append(time)
        width = image.shape[1]
        for follower in followers.copy():
            if not follower.step(time, image, detector, fast_flow):
                followers.remove(follower)
                finished = follower.finish()
                face_runs += finished
                if finished or not followers:
                    face_search.alert(time)
        for box in face_search.new_faces(time, image, [follower.box for follower in followers]):
            followers.append(Follower(box, frame, time, image, tolerance))
    face_runs += [face_run for follower in followers for face_run in follower.finish()]
    return Detections(np.array(times), width, face_runs)
