"""A clip as binary glTF 2.0, plain or as a VRM Animation."""

import struct
from typing import Any

import msgspec
import numpy as np

from agent_nod_bridge.export.clip import LIMBS, TRUNK, Bone, Clip
from agent_nod_bridge.protocol.plan import Angles, Plan

FLOAT = 5126  # glTF's code for 32-bit floats
VRM_ANIMATION = "VRMC_vrm_animation"


def to_glb(motion: Plan | Angles) -> bytes:
    """The bones from `Hips` to `Head`, as a skin's joints, so that editors make an armature."""
    skin = {"name": "Armature", "joints": list(range(len(TRUNK)))}
    return _write(Clip(motion), TRUNK, skins=[skin])


def to_vrma(motion: Plan | Angles) -> bytes:
    """VRM Animation 1.0, which requires limbs even though they are still."""
    bones = TRUNK + LIMBS
    human = {bone.name[0].lower() + bone.name[1:]: {"node": i} for i, bone in enumerate(bones)}
    extensions = {VRM_ANIMATION: {"specVersion": "1.0", "humanoid": {"humanBones": human}}}
    return _write(Clip(motion), bones, extensionsUsed=[VRM_ANIMATION], extensions=extensions)


def _write(clip: Clip, bones: list[Bone], **more: Any) -> bytes:
    names = [bone.name for bone in bones]
    nodes: list[dict[str, Any]] = [{"name": b.name, "translation": b.offset} for b in bones]
    for index, bone in enumerate(bones):
        if bone.parent:
            nodes[names.index(bone.parent)].setdefault("children", []).append(index)

    times = (np.arange(clip.frames) / clip.fps).astype("<f4")
    data = times.tobytes()
    floats = {"bufferView": 0, "componentType": FLOAT, "count": clip.frames}
    accessors = [floats | {"type": "SCALAR", "min": [0.0], "max": [float(times[-1])]}]
    samplers: list[dict[str, Any]] = []
    channels = []
    for name, turns in clip.turns.items():
        target = {"node": names.index(name), "path": "rotation"}
        channels.append({"sampler": len(samplers), "target": target})
        samplers.append({"input": 0, "output": len(accessors), "interpolation": "LINEAR"})
        accessors.append(floats | {"type": "VEC4", "byteOffset": len(data)})
        data += turns.T.astype("<f4").tobytes()

    document = {
        "asset": {"version": "2.0", "generator": "agent-nod"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": nodes,
        "animations": [{"name": "Nods", "samplers": samplers, "channels": channels}],
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data)}],
    }
    json = msgspec.json.encode(document | more)
    chunks = _chunk(b"JSON", json + b" " * (-len(json) % 4)) + _chunk(b"BIN\0", data)
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack("<I4s", len(data), kind) + data
