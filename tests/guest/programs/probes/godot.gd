extends SceneTree

const BUTTONS = [
	"south", "east", "west", "north", "left_shoulder", "right_shoulder", "left_trigger+",
	"right_trigger+", "left_stick", "right_stick", "select", "start", "dpad_up", "dpad_down",
	"dpad_left", "dpad_right", "guide",
]
const AXES = ["left_x", "left_y", "right_x", "right_y"]

var shown = ""
var rumbling = {}


func _initialize():
	VisualServer.render_loop_enabled = false
	Engine.target_fps = 15


func _idle(_delta):
	var pads = PoolStringArray()
	for pad in Input.get_connected_joypads():
		pads.append(held(pad))
	var line = "PADS%s END" % pads.join("|")
	if line != shown:
		shown = line
		printerr(line)


func held(pad):
	var names = " "
	for button in BUTTONS.size():
		if Input.is_joy_button_pressed(pad, button):
			names += " " + BUTTONS[button]
	for axis in AXES.size():
		var value = Input.get_joy_axis(pad, axis)
		if abs(value) > 0.6:
			names += " " + AXES[axis] + ("+" if value > 0 else "-")
	if rumbling.get(pad, false) != ("north" in names):
		rumbling[pad] = "north" in names
		if rumbling[pad]:
			Input.start_joy_vibration(pad, 0, 0.75, 20)
		else:
			Input.stop_joy_vibration(pad)
	return names
