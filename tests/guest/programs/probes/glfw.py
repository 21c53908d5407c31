import ctypes
import time

BUTTONS = """south east west north left_shoulder right_shoulder select start guide left_stick
    right_stick dpad_up dpad_right dpad_down dpad_left""".split()  # noqa: SIM905
STICKS, TRIGGERS = ["left_x", "left_y", "right_x", "right_y"], ["left_trigger", "right_trigger"]


class State(ctypes.Structure):
    _fields_ = [("buttons", ctypes.c_ubyte * 15), ("axes", ctypes.c_float * 6)]


def held(slot):
    state = State()
    if not glfw.glfwGetGamepadState(slot, ctypes.byref(state)):
        return " gone"
    names = [name for name, down in zip(BUTTONS, state.buttons, strict=True) if down]
    for name, value in zip(STICKS + TRIGGERS, state.axes, strict=True):
        if value > 0.6 or (value < -0.6 and name in STICKS):
            names.append(name + "+-"[value < 0])
    return " " + " ".join(names)


glfw, shown = ctypes.CDLL("libglfw.so.3"), None
assert glfw.glfwInit()
while True:
    glfw.glfwPollEvents()
    count = max((slot + 1 for slot in range(16) if glfw.glfwJoystickIsGamepad(slot)), default=0)
    if (line := f"PADS{'|'.join(map(held, range(count)))} END") != shown:
        print(shown := line, flush=True)
    time.sleep(0.05)
