"""Checks a known pad's line against the codes of the node that it is to be used on.

A line counts buttons. Under another driver or kernel the same ids have more or fewer of them, and
the line then lands several places off. Where the codes have a meaning, they give that away.
"""

from evdev import ecodes as e

from padseatd.devices.layouts.layout import Layout
from padseatd.devices.node import Description

_FACE = ("south", "east", "west", "north")
_LEFT, _RIGHT = ("left_shoulder", "left_trigger"), ("right_shoulder", "right_trigger")
_PLACES = {
    # Drivers disagree on whether face buttons go by letter or by position.
    **dict.fromkeys([e.BTN_SOUTH, e.BTN_EAST, e.BTN_WEST, e.BTN_NORTH], _FACE),
    **dict.fromkeys([e.BTN_TL, e.BTN_TL2], _LEFT),
    **dict.fromkeys([e.BTN_TR, e.BTN_TR2], _RIGHT),
    e.BTN_SELECT: ("select",),
    e.BTN_START: ("start",),
    e.BTN_MODE: ("guide",),
    e.BTN_THUMBL: ("left_stick",),
    e.BTN_THUMBR: ("right_stick",),
    e.BTN_DPAD_UP: ("dpad_up",),
    e.BTN_DPAD_DOWN: ("dpad_down",),
    e.BTN_DPAD_LEFT: ("dpad_left",),
    e.BTN_DPAD_RIGHT: ("dpad_right",),
}


def contradicts_codes(layout: Layout, description: Description) -> bool:
    """One button out of place is a choice of the line's author, such as Guide for Select."""
    strays = {
        binding.control.code
        for binding in layout.bindings
        if binding.control.type == e.EV_KEY
        and binding.target not in _PLACES.get(binding.control.code, (binding.target,))
    }
    return _follows_convention(description) and len(strays) > 1


def _follows_convention(description: Description) -> bool:
    """A pad whose codes are only numbers has every code up to its last, and so BTN_C too."""
    keys = description.keys
    is_numbered = e.BTN_C in keys or e.BTN_JOYSTICK in keys
    return e.BTN_SOUTH in keys and not is_numbered
