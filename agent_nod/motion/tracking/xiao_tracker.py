"""The front end of Xiao et al. (III-A): detection on every frame, then Farnebäck's flow."""

import math
from pathlib import Path

import numpy as np

from agent_nod.arrays import FloatArray, IntArray
from agent_nod.motion.tracking.detections import MAX_UNSEEN, Detections, FaceRun
from agent_nod.motion.tracking.faces import Box, Detector, crop
from agent_nod.motion.tracking.flow import FastFlow, farneback, four_motions
from agent_nod.motion.tracking.pose import HeadPose
from agent_nod.motion.tracking.video import read_frames


def detect_and_flow(path: Path, detector: Detector, parts: int, tolerance: float) -> Detections:
    """Track one seated person in each of `parts` side-by-side parts of the picture."""
    stamps, width = [], 0
    found: list[list[tuple[float, ...]]] = [[] for _ in range(parts)]
    for frame, (time, image) in enumerate(read_frames(path)):
        stamps.append(time)
        width = image.shape[1]
        for box in detector.detect(image, smallest=min(image.shape) // 10):
            found[int(parts * box.x / width)].append((frame, box.x, box.y, box.size))
    times = np.array(stamps)
    paths = [
        stretch
        for detections in filter(None, found)
        for stretch in _interpolate(reject_outliers(np.array(detections), tolerance), times)
    ]
    before = None
    poses: dict[int, HeadPose] = {}
    for frame, (_, image) in enumerate(read_frames(path)):
        for number, (face_run, boxes) in enumerate(paths):
            if 0 <= frame - face_run.first < len(boxes):
                box, motions = boxes[frame - face_run.first], [math.nan] * 4
                patch, angles = crop(image, box, FastFlow.SIDE), [math.nan] * 3
                if before is not None and frame > face_run.first:
                    motions = four_motions(farneback(crop(before, box), crop(image, box)))
                    poses[number].follow(patch, box, motions, stamps[frame] - stamps[frame - 1])
                if number in poses and not poses[number].has_slipped(box):
                    angles = poses[number].angles
                else:
                    poses[number] = HeadPose(box, patch, box)
                face_run.add(motions, box, angles)
        before = image
    return Detections(times, width, [face_run for face_run, _ in paths])


def modal_size(sizes: FloatArray) -> int:
    """The peak of the sizes' histogram, after a five-point moving average."""
    counts = np.bincount(np.round(sizes).astype(int), minlength=5)
    smooth = np.convolve(counts, np.ones(5), "same")
    return int(np.lexsort((counts, smooth))[-1])


def reject_outliers(detections: FloatArray, tolerance: float) -> FloatArray:
    """Keep the (frame, x, y, size) rows of usual size and place, with their size made the mode."""
    size = modal_size(detections[:, 3])
    kept = detections[np.abs(detections[:, 3] - size) <= max(tolerance * size, 3)]
    # The paper takes the mean, which would lie between two faces and reject both.
    centre = np.quantile(kept[:, 1:3], 0.5, axis=0, method="lower")
    kept = kept[(np.abs(kept[:, 1:3] - centre) <= (size, size / 2)).all(axis=1)]
    kept[:, 3] = size
    return kept[np.unique(kept[:, 0], return_index=True)[1]]


def _interpolate(detections: FloatArray, times: FloatArray) -> list[tuple[FaceRun, list[Box]]]:
    """Give each frame between nearby detections a box; return each stretch and its boxes."""
    frames: IntArray = detections[:, 0].astype(np.intp)
    breaks = np.flatnonzero(np.diff(times[frames]) > MAX_UNSEEN) + 1
    stretches = []
    for seen, rows in zip(np.split(frames, breaks), np.split(detections, breaks), strict=True):
        if len(seen) > 2:  # fewer are false alarms
            span = times[seen[0] : seen[-1] + 1]
            x, y, size = (np.interp(span, times[seen], column) for column in rows[:, 1:].T)
            face_run = FaceRun(int(seen[0]), detections=times[seen].tolist())
            stretches.append((face_run, list(map(Box, x, y, size))))
    return stretches
