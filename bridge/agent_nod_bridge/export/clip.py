"""What every animation file holds: a skeleton, and the turns of its neck and head."""

from typing import NamedTuple

import numpy as np

from agent_nod_bridge.animation.curve import Array, Curve
from agent_nod_bridge.animation.rotation import NECK_SHARE, part_of, quaternions
from agent_nod_bridge.protocol.errors import InputError
from agent_nod_bridge.protocol.plan import Angles, Plan

FPS = 60.0  # for a plan that has no `angles`


class Bone(NamedTuple):
    name: str
    parent: str | None
    offset: tuple[float, float, float]  # from its parent, in metres; at rest no bone is turned


TRUNK = [
    Bone("Hips", None, (0.0, 0.95, 0.0)),
    Bone("Spine", "Hips", (0.0, 0.1, 0.0)),
    Bone("Chest", "Spine", (0.0, 0.18, 0.0)),
    Bone("Neck", "Chest", (0.0, 0.22, 0.0)),
    Bone("Head", "Neck", (0.0, 0.1, 0.0)),
]
LIMBS = [  # in a T-pose
    bone
    for side, x in (("Left", 1), ("Right", -1))
    for bone in (
        Bone(f"{side}UpperArm", "Chest", (0.17 * x, 0.17, 0.0)),
        Bone(f"{side}LowerArm", f"{side}UpperArm", (0.28 * x, 0.0, 0.0)),
        Bone(f"{side}Hand", f"{side}LowerArm", (0.25 * x, 0.0, 0.0)),
        Bone(f"{side}UpperLeg", "Hips", (0.09 * x, -0.05, 0.0)),
        Bone(f"{side}LowerLeg", f"{side}UpperLeg", (0.0, -0.42, 0.0)),
        Bone(f"{side}Foot", f"{side}LowerLeg", (0.0, -0.4, 0.0)),
    )
]


class Clip:
    """`turns` maps a bone's name to its (4, frames) local rotations. Frame 0 is at time 0."""

    def __init__(self, motion: Plan | Angles) -> None:
        if isinstance(motion, Plan):
            motion = motion.angles or Curve(motion).sample(FPS)
        axes = motion.pitch, motion.yaw, motion.roll
        if len(set(map(len, axes))) > 1 or not np.isfinite(axes).all() or not motion.fps > 0:
            raise InputError(
                "a clip needs a finite pitch, yaw and roll in each frame, and an `fps`"
            )
        angles: Array = np.array(axes, float) if motion.pitch else np.zeros((3, 1))
        if angles.shape[1] == 1:  # players divide by a clip's length
            angles = angles.repeat(2, axis=1)
        whole = quaternions(angles)
        self.fps, self.frames = motion.fps, angles.shape[1]
        self.turns = {"Neck": part_of(whole, NECK_SHARE), "Head": part_of(whole, 1 - NECK_SHARE)}
