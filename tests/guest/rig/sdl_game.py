"""A game on the system's SDL, as a program: sdl_game.py 2|3.

It opens every joystick that it is offered. For each line on stdin it prints what it sees as
JSON. The line "rumble PLAYER STRONG WEAK" starts a rumble first.
"""

import ctypes
import json
import select
import sys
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
axis_of = function("GameControllerGetAxis", "GetGamepadAxis", c_int16)
rumble = function("JoystickRumble", "RumbleJoystick")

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
        seen["axes"] = [axis_of(gamepad, index) for index in range(6)]
    return seen


sdl.SDL_Init(GAMEPAD_SUBSYSTEM)
while True:
    asked = select.select([sys.stdin], [], [], 0.05)[0]
    pump()
    if asked:
        words = sys.stdin.readline().split()
        if not words:
            break
        if words[0] == "rumble":
            rumble(list(pads.values())[int(words[1])][0], int(words[2]), int(words[3]), 0xFFFF)
        print(json.dumps({"hotplugs": hotplugs, "pads": [describe(*p) for p in pads.values()]}))
        sys.stdout.flush()
