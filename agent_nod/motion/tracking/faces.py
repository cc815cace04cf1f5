"""Finding faces in one image, with OpenCV's Haar cascade or a user's YuNet model."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol, cast

import cv2
import numpy as np

from agent_nod.arrays import Image
from agent_nod_bridge import InputError

TILTS = (0, -25, 25, -50, 50)  # degrees; a detector copes with about 15 either way
_TURNS_TO_STORED = {(True, False): 1, (False, False): 2, (False, True): 3}  # by stride signs


class Box(NamedTuple):
    """A square around a face: its centre and side in pixels, and the tilt it was found at."""

    x: float
    y: float
    size: float
    tilt: float = 0

    def is_near(self, other: "Box", widths: float) -> bool:
        reach = widths * max(self.size, other.size)
        return abs(self.x - other.x) < reach and abs(self.y - other.y) < reach

    def in_whole_pixels(self) -> "Box":
        """The square that `crop` cuts out."""
        size = round(self.size)
        x, y = (round(middle - size / 2) + size / 2 for middle in (self.x, self.y))
        return Box(x, y, size)


class Detector(Protocol):
    close_up: int  # the face size, in pixels, at which a known face is looked for again

    def detect(self, image: Image, smallest: int = 0, doubtful: bool = False) -> list[Box]:
        """Find upright faces. `doubtful` accepts weak evidence, for a face we expect."""


class Haar:
    close_up = 26

    def __init__(self) -> None:
        # Read here, not by OpenCV, which cannot open a Windows path that is not ASCII.
        xml = Path(cv2.__file__).with_name("data") / "haarcascade_frontalface_alt2.xml"
        flags = cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY
        storage = cv2.FileStorage(xml.read_text(encoding="utf-8"), flags)
        self._cascade = cv2.CascadeClassifier()
        self._cascade.read(storage.getFirstTopLevelNode())

    def detect(self, image: Image, smallest: int = 0, doubtful: bool = False) -> list[Box]:
        step, votes = (1.1, 2) if doubtful else (1.2, 3)
        found = self._cascade.detectMultiScale(image, step, votes, minSize=(smallest, smallest))
        return [Box(x + w / 2, y + h / 2, w) for x, y, w, h in np.array(found, float).tolist()]


class YuNet:
    close_up = 64
    HAAR_SIZE = 1.12  # Haar's side over the geometric mean of YuNet's, so that units agree

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise InputError(f"the detector {path} is missing")
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)  # we name the fault
        try:
            weights = np.fromfile(path, np.uint8)
            self._net = cv2.FaceDetectorYN.create("onnx", weights, weights[:0], (64, 64))
            self.detect(np.zeros((64, 64), np.uint8))
        except cv2.error:
            raise InputError(f"{path} is not a YuNet model in ONNX format") from None

    def detect(self, image: Image, smallest: int = 0, doubtful: bool = False) -> list[Box]:
        self._net.setInputSize((image.shape[1], image.shape[0]))
        self._net.setScoreThreshold(0.6 if doubtful else 0.8)
        _, found = self._net.detect(cv2.cvtColor(image, cv2.COLOR_GRAY2BGR))
        rows = [] if found is None else found[:, :4].tolist()
        boxes = [Box(x + w / 2, y + h / 2, self.HAAR_SIZE * (w * h) ** 0.5) for x, y, w, h in rows]
        return [box for box in boxes if box.size >= smallest]


def load_detector(yunet: Path | None = None) -> Detector:
    return _haar_of(threading.get_ident()) if yunet is None else YuNet(yunet)


@lru_cache(maxsize=64)
def _haar_of(thread: int) -> Haar:
    """Loading costs as much as tracking ten frames, but threads cannot share a cascade."""
    return Haar()


def search(detector: Detector, image: Image, side: int, tilts: Sequence[float] = (0,)) -> list[Box]:
    """Find the faces in `image` shrunk to about `side` pixels square, largest first."""
    scale = min(1.0, side / image.size**0.5)
    small = cast(Image, cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    faces: list[Box] = []
    for tilt in tilts:
        for box in _detect_tilted(detector, small, tilt):
            face = Box(box.x / scale, box.y / scale, box.size / scale, tilt)
            if not any(face.is_near(other, 0.5) for other in faces):
                faces.append(face)
    return sorted(faces, key=lambda face: -face.size)


def find_again(detector: Detector, image: Image, expected: Box) -> Box | None:
    """Look for a face close to where, and as large as, it is expected."""
    side, scale = round(1.8 * detector.close_up), expected.size / detector.close_up
    patch = crop(image, expected._replace(size=side * scale), side)
    for tilt in sorted(TILTS, key=lambda tilt: abs(tilt - expected.tilt)):
        for box in _detect_tilted(detector, patch, tilt, round(0.7 * detector.close_up), True):
            x, y = expected.x + (box.x - side / 2) * scale, expected.y + (box.y - side / 2) * scale
            face = Box(x, y, box.size * scale, tilt)
            if face.is_near(expected, 0.4):
                return face
    return None


def crop(image: Image, box: Box, side: int | None = None) -> Image:
    """Cut out `box`, scaled to `side` pixels if given. The image's edge repeats beyond it."""
    size = round(box.size)
    left, top = round(box.x - size / 2), round(box.y - size / 2)
    if left >= 0 and top >= 0 and left + size <= image.shape[1] and top + size <= image.shape[0]:
        patch = image[top : top + size, left : left + size]
    else:
        rows = image.take(np.arange(top, top + size), axis=0, mode="clip")
        patch = rows.take(np.arange(left, left + size), axis=1, mode="clip")
    return patch if side is None else _scale(patch, side)


def _scale(patch: Image, side: int) -> Image:
    # A sideways video's frames are turned views, which OpenCV would copy pixel by pixel.
    turns = _TURNS_TO_STORED.get((patch.strides[0] > 0, patch.strides[1] > 0), 0)
    # Averaging areas is several times faster at a whole ratio, so reach one first.
    larger = side * (4 if len(patch) > 3 * side else 2)
    scaled = cv2.resize(np.rot90(patch, turns) if turns else patch, (larger, larger))
    scaled = cv2.resize(scaled, (side, side), interpolation=cv2.INTER_AREA)
    return np.ascontiguousarray(np.rot90(scaled, -turns) if turns else scaled, np.uint8)


def _detect_tilted(
    detector: Detector, image: Image, tilt: float, smallest: int = 0, doubtful: bool = False
) -> list[Box]:
    if not tilt:
        return detector.detect(image, smallest, doubtful)
    height, width = image.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), tilt, 1)
    turned = cv2.warpAffine(image, turn, (width, height), borderMode=cv2.BORDER_REPLICATE)
    back = cv2.invertAffineTransform(turn)
    boxes = detector.detect(cast(Image, turned), smallest, doubtful)
    centres = [np.dot(back, [box.x, box.y, 1]).tolist() for box in boxes]
    return [Box(x, y, box.size) for (x, y), box in zip(centres, boxes, strict=True)]
