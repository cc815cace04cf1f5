"""Head angles as quaternions (x, y, z, w) in glTF's axes: x to its left, y up, z forward."""

import numpy as np
from numpy.typing import ArrayLike

from agent_nod_bridge.animation.curve import Array

NECK_SHARE = 0.4  # of every turn; the head bone makes the rest


def quaternions(angles: ArrayLike) -> Array:
    """Map (3, ...) degrees of pitch, yaw and roll to (4, ...). Yaw is outermost, then pitch."""
    pitch, yaw, roll = np.radians(angles) / 2
    (sx, sy, sz), (cx, cy, cz) = np.sin([pitch, yaw, -roll]), np.cos([pitch, yaw, roll])
    return np.array(
        [
            cy * sx * cz + sy * cx * sz,
            sy * cx * cz - cy * sx * sz,
            cy * cx * sz - sy * sx * cz,
            cy * cx * cz + sy * sx * sz,
        ]
    )


def part_of(turns: Array, share: float) -> Array:
    """Turn about the same axes by a share of the angles, so that shares add up exactly."""
    half = np.arctan2(np.linalg.norm(turns[:3], axis=0), turns[3])
    scale = share * np.sinc(share * half / np.pi) / np.sinc(half / np.pi)
    return np.array([*(scale * turns[:3]), np.cos(share * half)])
