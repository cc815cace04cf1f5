"""Optical flow over a face, reduced to the four motions of Xiao et al. (their Fig. 3)."""

from functools import lru_cache
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from agent_nod.arrays import Image

Flow = NDArray[np.float32]  # (side, side, 2): how far each pixel moved, right and down
MOTIONS = ("vx", "vy", "radial", "rotational")


def four_motions(flow: Flow) -> list[float]:
    """Return the mean flow rightward, downward, outward and clockwise, in face widths."""
    return cast(list[float], (_operators(len(flow)) @ flow.ravel()).tolist())


@lru_cache(maxsize=4)
def _operators(side: int) -> NDArray[np.float32]:
    y, x = np.mgrid[:side, :side] - (side - 1) / 2
    radius = np.maximum(np.hypot(x, y), 1e-9)
    x, y, one, zero = x / radius, y / radius, np.ones_like(x), np.zeros_like(x)
    fields = [np.dstack(field).ravel() for field in ((one, zero), (zero, one), (x, y), (-y, x))]
    return np.array(fields, np.float32) / np.float32(side**3)


def farneback(before: Image, after: Image) -> Flow:
    """The paper's flow, with the settings of OpenCV's tutorial."""
    flow = np.zeros((*before.shape, 2), np.float32)
    return cast(Flow, cv2.calcOpticalFlowFarneback(before, after, flow, 0.5, 3, 15, 3, 5, 1.2, 0))


def best_shift(patch: Image, surroundings: Image) -> tuple[float, float]:
    """How far right and down of the centre `patch` fits best, in its own widths."""
    fit = cv2.matchTemplate(surroundings, patch, cv2.TM_CCOEFF_NORMED)
    x, y = cv2.minMaxLoc(fit)[3]
    return (x - len(fit) // 2) / len(patch), (y - len(fit) // 2) / len(patch)


class FastFlow:
    """Dense inverse search (Kroeger et al. 2016) on a small crop."""

    SIDE = 64

    def __init__(self) -> None:
        self._search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._search.setFinestScale(1)
        self._grid = np.dstack(np.meshgrid(*[np.arange(self.SIDE, dtype=np.float32)] * 2))

    def between(self, before: Image, after: Image) -> Flow | None:
        """Return the flow, or None if no motion explains the change, as at a cut."""
        flow = cast(Flow, self._search.calc(before, after, None))  # type: ignore[call-overload]
        if cv2.norm(before, after, cv2.NORM_L1) < 4 * before.size:  # the usual case
            return flow
        x, y = cv2.split(self._grid + flow)
        undone = cv2.remap(after, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        likeness = cv2.matchTemplate(undone, before, cv2.TM_CCOEFF_NORMED).item()
        return flow if likeness > 0.8 else None
