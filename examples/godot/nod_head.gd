# Turns a Skeleton's neck and head as `agent-nod bridge vmc` says, and leaves its other bones alone.
# Make this node a child of the Skeleton. The character faces +Z, as one imported from glTF does.
extends Node

const ADDRESS = "/VMC/Ext/Bone/Pos"

export var port = 39539
export var neck_bone = "Neck"
export var head_bone = "Head"
export(float, 0, 1) var neck_share = 0.4

var _socket = PacketPeerUDP.new()
var _turn = Quat()

onready var _skeleton: Skeleton = get_parent()
onready var _neck = _skeleton.find_bone(neck_bone)
onready var _head = _skeleton.find_bone(head_bone)


func _ready():
	if _neck < 0 or _head < 0:
		push_error("The skeleton needs the bones %s and %s" % [neck_bone, head_bone])
		set_process(false)
	elif _socket.listen(port, "127.0.0.1") != OK:
		push_error("UDP port %d is in use" % port)
		set_process(false)


func _process(_delta):
	while _socket.get_available_packet_count() > 0:
		_read(_socket.get_packet())
	_turn_bone(_neck, Quat().slerp(_turn, neck_share))
	_turn_bone(_head, Quat().slerp(_turn, 1 - neck_share))


# The bridge sends one bone, in an OSC message that ends with its quaternion.
func _read(packet: PoolByteArray):
	if packet.size() < 64 or packet.get_string_from_ascii() != ADDRESS:
		return
	var floats = StreamPeerBuffer.new()
	floats.big_endian = true
	floats.data_array = packet.subarray(-16, -1)
	var x = floats.get_float()
	var y = floats.get_float()
	var z = floats.get_float()
	_turn = Quat(x, -y, -z, floats.get_float()).normalized()  # VMC has Unity's mirrored axes


# A bone's own axes may point anywhere, so express the turn in them.
func _turn_bone(bone: int, turn: Quat):
	var rest = Basis()
	var ancestor = bone
	while ancestor >= 0:
		rest = _skeleton.get_bone_rest(ancestor).basis * rest
		ancestor = _skeleton.get_bone_parent(ancestor)
	_skeleton.set_bone_pose(bone, Transform(rest.inverse() * Basis(turn) * rest))
