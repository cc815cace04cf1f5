# Run by Godot: play the example, and print the neck's and the head's turn in each frame.
extends SceneTree

var skeleton: Skeleton
var rests = [Basis(Vector3(1, 2, 3).normalized(), 1), Basis(Vector3.RIGHT, -2)]  # as in real rigs


func _initialize():
	var scene = load("res://main.tscn").instance()
	skeleton = scene.get_node("Skeleton")
	skeleton.get_node("NodHead").port = int(OS.get_environment("PORT"))
	for bone in 2:
		skeleton.set_bone_rest(bone, Transform(rests[bone]))
	root.add_child(scene)
	Engine.target_fps = 120


func _idle(_delta):
	var turns = []
	for bone in 2:
		var rest = rests[0] * rests[1] if bone else rests[0]
		var turn = (skeleton.get_bone_global_pose(bone).basis * rest.inverse()).get_rotation_quat()
		turns.append([turn.x, turn.y, turn.z, turn.w])
	printerr("frame ", to_json(turns))
