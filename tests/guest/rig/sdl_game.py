"""A game on the system's SDL, as a program: sdl_game.py 2|3.

It opens every joystick that it is offered. For each line on stdin it prints what it sees as
JSON. These lines do something first: "sensors", "rumble PLAYER STRONG WEAK", "light PLAYER R G B"
and "trigger PLAYER HEX". With the further argument "probe" it is one of programs/probes, and
"joystick" after that adds the buttons that only the joystick API has, such as "button11".
"""

import ctypes
import json
import select
import sys
import time
from ctypes import c_char_p, c_int16, c_void_p

SDL3 = sys.argv[1] == "3"
sdl = ctypes.CDLL("libSDL3.so.0" if SDL3 else "libSDL2-2.0.so.0")
ADDED, REMOVED, GAMEPAD_SUBSYSTEM = 0x605, 0x606, 0x2000
BUTTONS = """south east west north select guide start left_stick right_stick left_shoulder
    right_shoulder dpad_up dpad_down dpad_left dpad_right""".split()  # noqa: SIM905


def function(sdl2_name, sdl3_name, returns=ctypes.c_int):
    found = getattr(sdl, "SDL_" + (sdl3_name if SDL3 else sdl2_name))
    found.restype = returns
    return found


open_joystick = function("JoystickOpen", "OpenJoystick", c_void_p)
open_gamepad = function("GameControllerOpen", "OpenGamepad", c_void_p)
id_of = function("JoystickInstanceID", "GetJoystickID")
path_of = function("JoystickPath", "GetJoystickPath", c_char_p)
player_of = function("JoystickGetPlayerIndex", "GetJoystickPlayerIndex")
button_of = function("GameControllerGetButton", "GetGamepadButton", ctypes.c_uint8)
joystick_button_of = function("JoystickGetButton", "GetJoystickButton", ctypes.c_uint8)
count_buttons = function("JoystickNumButtons", "GetNumJoystickButtons")
axis_of = function("GameControllerGetAxis", "GetGamepadAxis", c_int16)
rumble = function("JoystickRumble", "RumbleJoystick")
set_light = function("GameControllerSetLED", "SetGamepadLED")
send_effect = function("GameControllerSendEffect", "SendGamepadEffect")
enable_sensor = function("GameControllerSetSensorEnabled", "SetGamepadSensorEnabled")
read_sensor = function("GameControllerGetSensorData", "GetGamepadSensorData")
read_finger = function("GameControllerGetTouchpadFinger", "GetGamepadTouchpadFinger")
type_of = function("GameControllerGetType", "GetGamepadType")
PS5, SHARE, TOUCHPAD_CLICK = 6 if SDL3 else 7, 15, 20
AXES = ["left_x", "left_y", "right_x", "right_y", "left_trigger", "right_trigger"]

pads, hotplugs = {}, 0


def pump():
    global hotplugs
    event = (ctypes.c_int32 * 32)()
    while sdl.SDL_PollEvent(event) & 1:
        which = event[4 if SDL3 else 2]
        hotplugs += event[0] in (ADDED, REMOVED)
        if event[0] == ADDED and (joystick := c_void_p(open_joystick(which))):
            pads[id_of(joystick)] = (joystick, c_void_p(open_gamepad(which)))
        elif event[0] == REMOVED:
            pads.pop(which, None)


def describe(joystick, gamepad):
    seen = {"node": path_of(joystick).decode(), "player": player_of(joystick)}
    if gamepad:
        seen["buttons"] = sorted(n for index, n in enumerate(BUTTONS) if button_of(gamepad, index))
        seen["share"] = bool(button_of(gamepad, SHARE))
        seen["axes"] = [axis_of(gamepad, index) for index in range(6)]
        seen["type"] = "ps5" if type_of(gamepad) == PS5 else "other"
        seen["motion"], seen["touch"] = [], [button_of(gamepad, TOUCHPAD_CLICK)]
        for index in (0, 1):
            read_sensor(gamepad, index + 1, values := (ctypes.c_float * 3)(), 3)
            seen["motion"] += values
            finger = (ctypes.c_uint8(), ctypes.c_float(), ctypes.c_float())
            read_finger(gamepad, 0, index, *map(ctypes.byref, finger), None)
            seen["touch"] += [part.value for part in finger]
    return seen


def obey(command, player="0", *values):
    if command == "sensors":
        for _, gamepad in pads.values():
            enable_sensor(gamepad, 1, 1)
            enable_sensor(gamepad, 2, 1)
    elif command != "look":
        joystick, gamepad = list(pads.values())[int(player)]
        if command == "rumble":
            rumble(joystick, *map(int, values), 0xFFFF)
        elif command == "light":
            set_light(gamepad, *map(int, values))
        else:
            send_effect(gamepad, (b"\x04" + bytes(9) + bytes.fromhex(*values)).ljust(47, b"\0"), 47)


def probe():
    shown = None
    while not time.sleep(0.05):
        pump()
        held = []
        for joystick, gamepad in sorted(pads.values(), key=lambda pad: player_of(pad[0])):
            seen = describe(joystick, gamepad)
            if "joystick" in sys.argv:
                spares = range(11, count_buttons(joystick))
                seen["buttons"] += [f"button{n}" for n in spares if joystick_button_of(joystick, n)]
            pushed = [(n, v) for n, v in zip(AXES, seen["axes"], strict=True) if abs(v) > 20000]
            held.append(" ".join(["", *seen["buttons"], *(n + "+-"[v < 0] for n, v in pushed), ""]))
            rumble(joystick, 0xC000 if "north" in seen["buttons"] else 0, 0, 0xFFFF)
        if (line := f"PADS{'|'.join(held)} END") != shown:
            print(shown := line, flush=True)


sdl.SDL_Init(GAMEPAD_SUBSYSTEM)
if "probe" in sys.argv:
    probe()
while True:
    asked = select.select([sys.stdin], [], [], 0.05)[0]
    pump()
    if asked:
        words = sys.stdin.readline().split()
        if not words:
            break
        obey(*words)
        print(json.dumps({"hotplugs": hotplugs, "pads": [describe(*p) for p in pads.values()]}))
        sys.stdout.flush()
