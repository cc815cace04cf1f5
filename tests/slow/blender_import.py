"""Run by Blender: import a clip, and print how far each frame turns the neck and the head."""

import json
import sys

import bpy

path = sys.argv[-1]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.context.scene.render.fps = 10
if path.endswith(".bvh"):
    bpy.ops.import_anim.bvh(filepath=path)
else:
    bpy.ops.import_scene.gltf(filepath=path)
(armature,) = [each for each in bpy.data.objects if each.type == "ARMATURE"]
frames = []
first, last = map(round, armature.animation_data.action.frame_range)
for frame in range(first, last + 1):
    bpy.context.scene.frame_set(frame)
    world = armature.matrix_world
    bones = [armature.pose.bones[name] for name in ("Neck", "Head")]
    turns = [world @ bone.matrix @ (world @ bone.bone.matrix_local).inverted() for bone in bones]
    frames.append([list(turn.to_quaternion()) for turn in turns])
print("frames", json.dumps(frames))
