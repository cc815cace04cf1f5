"""A clip as a Biovision hierarchy: y up, facing z, in centimetres."""

import io
from textwrap import indent

import numpy as np

from agent_nod_bridge.animation.curve import Array
from agent_nod_bridge.export.clip import TRUNK, Clip
from agent_nod_bridge.protocol.plan import Angles, Plan

CENTIMETRES = 100
CROWN = 0.0, 0.17, 0.0  # from the head bone, in metres
ROTATIONS = "Zrotation Xrotation Yrotation"


def to_bvh(motion: Plan | Angles) -> bytes:
    clip = Clip(motion)
    root, *joints = TRUNK
    tree = _block("End Site", CROWN, "")
    for bone in reversed(joints):
        tree = _block(f"JOINT {bone.name}", bone.offset, f"CHANNELS 3 {ROTATIONS}\n{tree}")
    # Some readers add the root's position to its offset and some replace it, so the offset is 0.
    channels = f"CHANNELS 6 Xposition Yposition Zposition {ROTATIONS}"
    tree = _block(f"ROOT {root.name}", (0.0, 0.0, 0.0), f"{channels}\n{tree}")

    still = np.zeros((3, clip.frames))
    columns = [still + CENTIMETRES * np.c_[root.offset,]]
    columns += [_zxy(clip.turns[b.name]) if b.name in clip.turns else still for b in TRUNK]
    header = f"HIERARCHY\n{tree}MOTION\nFrames: {clip.frames}\nFrame Time: {1 / clip.fps:.10f}"
    file = io.BytesIO()
    np.savetxt(file, np.vstack(columns).T.round(4) + 0.0, "%g", header=header, comments="")
    return file.getvalue()


def _block(title: str, offset: tuple[float, float, float], rest: str) -> str:
    place = " ".join(f"{CENTIMETRES * metres:g}" for metres in offset)
    return f"{title}\n{{\n" + indent(f"OFFSET {place}\n{rest}", "\t") + "}\n"


def _zxy(turns: Array) -> Array:
    """Map (4, n) quaternions to (3, n) degrees about z, then the turned x, then the turned y."""
    x, y, z, w = turns
    about_z = np.arctan2(2 * (w * z - x * y), 1 - 2 * (x * x + z * z))
    about_x = np.arcsin(np.clip(2 * (w * x + y * z), -1, 1))
    about_y = np.arctan2(2 * (w * y - x * z), 1 - 2 * (x * x + y * y))
    degrees: Array = np.degrees([about_z, about_x, about_y])
    return degrees
