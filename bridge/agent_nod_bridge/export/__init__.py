"""Animation files. Each function takes a `Plan`, or any `Angles`, and returns a file's bytes."""

from agent_nod_bridge.export.bvh import to_bvh
from agent_nod_bridge.export.gltf import to_glb, to_vrma

__all__ = ["to_bvh", "to_glb", "to_vrma"]
