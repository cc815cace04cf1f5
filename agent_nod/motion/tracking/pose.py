"""Pitch, yaw and roll, by fitting a rigid head to each frame.

A grid of points on an average face is moved until the grey levels under it match the face as it
looked a moment ago. The nose is nearer than the cheeks, so a turn moves the points unequally, and
a sway of the body or camera moves them alike. Axes point right, down and away from the camera.
"""

import math

import cv2
import numpy as np

from agent_nod.arrays import FloatArray, Image
from agent_nod.motion.tracking.faces import Box

RECENT = 0.3  # seconds over which the face's recent look is averaged
FIRST = 3.0  # seconds of its first look, which never changes and so keeps the angles from drifting
FIRST_SHARE = 0.25  # of what each frame is matched to
UNREST = 1.0  # seconds over which each point's change is averaged; eyelids and lips count for less
SETTLED = 0.008  # radians or patch widths; a smaller step ends a frame's fit
LONGEST_STEP = 0.2
LEAST_LIKENESS = 0.55  # correlation with the first look, below which the fit has slipped


def _depth(x: FloatArray, y: FloatArray) -> FloatArray:
    """An ellipsoid with a nose and eye sockets, in widths of a detector's box from its centre."""

    def bump(across: FloatArray, down: FloatArray) -> FloatArray:
        return np.exp(-(across**2 + down**2) / 2)

    skull = 0.39 * np.sqrt(np.clip(1 - (x / 0.4) ** 2 - (y / 0.8) ** 2, 0, 1))
    nose = 0.13 * bump(x / 0.06, (y - 0.11) / np.where(y < 0.11, 0.12, 0.06))
    sockets = 0.04 * bump((np.abs(x) - 0.16) / 0.08, (y + 0.11) / 0.06)
    return np.asarray(0.25 - skull - nose + sockets)


# From the forehead to the upper lip, since the jaw has a motion of its own.
_X, _Y = np.meshgrid(np.linspace(-0.36, 0.36, 33), np.linspace(-0.4, 0.22, 28))
_POINTS = np.array([_X, _Y, _depth(_X, _Y)], np.float32).reshape(3, -1)
_ON_FACE = ((_X / 0.36) ** 2 + (np.minimum(_Y, 0) / 0.62) ** 2 < 1).astype(np.float32).ravel()
_MIRRORED = np.arange(_X.size).reshape(_X.shape)[:, ::-1].ravel()
_SIDEWAYS = [1, 2, 4]  # of the six motions, those that spoil a face's symmetry


class HeadPose:
    """One face's pose. Each `patch` is a square crop of the picture, and `window` its place."""

    def __init__(self, face: Box, patch: Image, window: Box) -> None:
        """Start at a detection. Symmetry gives yaw and roll; nothing gives pitch, which is 0."""
        self._rotation = cv2.Rodrigues(np.array([0, 0, math.radians(face.tilt)]))[0]
        self._place = face
        layers, window, step = _layers(patch), window.in_whole_pixels(), np.zeros(6)
        for _ in range(30):
            grey, slopes = self._sample(layers, window)
            error = grey[_MIRRORED] - grey
            weights = _ON_FACE / (4 * np.median(error**2) + error**2 + 1e-3)
            step[_SIDEWAYS] = _solve((slopes - slopes[:, _MIRRORED])[_SIDEWAYS], error, weights)
            self._move(step, window)
        self._recent = self._sample(layers, window)[0].copy()
        self._first = self._recent.copy()
        self._unrest = np.full_like(self._recent, 0.05 * self._recent.var())
        self._age = 0.0

    @property
    def angles(self) -> list[float]:
        """Degrees of pitch (chin down), yaw and roll (both toward the picture's right)."""
        (_, _, xz), (yx, yy, yz), (_, _, zz) = self._rotation.tolist()
        turns = math.atan2(-yz, math.hypot(yx, yy)), math.atan2(-xz, zz), math.atan2(yx, yy)
        return [math.degrees(turn) for turn in turns]

    def follow(self, patch: Image, window: Box, shift: list[float], elapsed: float) -> None:
        """Fit the next frame, in which the face has moved by about `shift` window widths."""
        x, y, width, _ = self._place
        self._place = Box(x + shift[0] * window.size, y + shift[1] * window.size, width)
        layers, window = _layers(patch), window.in_whole_pixels()
        expected = self._recent + FIRST_SHARE * (self._first - self._recent)
        variance = self._unrest + (0.3 * cv2.mean(self._unrest)[0] + 1e-3)
        for attempt in range(6):
            grey, slopes = self._sample(layers, window)
            error = expected - grey
            # A point that will not match, as under a hand, counts for less once the rest do.
            weights = _ON_FACE / (variance + (1 if attempt else 0.1) * error * error)
            step = _solve(slopes, error, weights)
            if self._move(step, window) < SETTLED:
                break
        self._remember(grey + step @ slopes, elapsed)

    def has_slipped(self, face: Box) -> bool:
        """Whether the fit is no longer on this face, which a detector has just seen."""
        likeness = cv2.matchTemplate(self._recent[None], self._first[None], cv2.TM_CCOEFF_NORMED)
        return not (
            self._place.is_near(face, 0.25)
            and 0.7 < self._place.size / face.size < 1.4
            and self._rotation[2, 2] > 0.5
            and likeness.item() > LEAST_LIKENESS
        )

    def _sample(self, layers: FloatArray, window: Box) -> tuple[FloatArray, FloatArray]:
        """Return the (n,) grey levels under the points, and their (6, n) slopes: by turns about
        the three axes, by growth, and by shifts right and down."""
        side, zoom = len(layers), len(layers) / window.size
        x, y, z = (self._place.size * zoom * self._rotation).astype(np.float32) @ _POINTS
        left = float(self._place.x - window.x) * zoom + (side - 1) / 2
        top = float(self._place.y - window.y) * zoom + (side - 1) / 2
        sampled = cv2.remap(layers, (x + left)[None], (y + top)[None], cv2.INTER_LINEAR)
        grey, right, down = np.ascontiguousarray(sampled[0].T)
        turns = -down * z, right * z, down * x - right * y
        return grey, np.array([*turns, right * x + down * y, right * side, down * side])

    def _move(self, step: FloatArray, window: Box) -> float:
        """Take a step in the six motions, or part of it if it is large; return its size."""
        size = max(map(abs, step.tolist()))
        *turns, growth, right, down = (step * (LONGEST_STEP / max(size, LONGEST_STEP))).tolist()
        self._rotation = cv2.Rodrigues(np.array(turns))[0] @ self._rotation
        x, y, width, _ = self._place
        width = min(width * (1 + growth), 2 * window.size)
        self._place = Box(x + right * window.size, y + down * window.size, width)
        return float(size)

    def _remember(self, grey: FloatArray, elapsed: float) -> None:
        self._age += elapsed
        change = grey - self._recent
        unrest = cv2.blur((change * change).reshape(_X.shape), (3, 3)).ravel()
        self._unrest += elapsed / (min(self._age, UNREST) + 3 * elapsed) * (unrest - self._unrest)
        self._recent += min(1, elapsed / RECENT) * change
        if self._age < FIRST:
            self._first += elapsed / (self._age + elapsed) * (grey - self._first)


def _layers(patch: Image) -> FloatArray:
    """Return (side, side, 3): grey levels less the lighting, and their slopes right and down."""
    grey = cv2.subtract(patch, cv2.blur(patch, (len(patch) // 5 * 2 + 1,) * 2), dtype=cv2.CV_32F)
    slopes = (cv2.Sobel(grey, -1, *order, ksize=1, scale=0.5) for order in ((1, 0), (0, 1)))
    return np.asarray(cv2.merge([grey, *slopes]), np.float32)


def _solve(slopes: FloatArray, error: FloatArray, weights: FloatArray) -> FloatArray:
    """One step of weighted least squares. It is zero where the picture is blank."""
    weighted = slopes * weights
    _, step = cv2.solve(weighted @ slopes.T, weighted @ error[:, None], flags=cv2.DECOMP_CHOLESKY)
    return np.asarray(step, np.float32).ravel()
