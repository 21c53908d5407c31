"""Checks a known pad's line against the codes of the node that it is to be used on.

A line counts buttons. Under another driver or kernel the same ids have more or fewer of them, and
the line then lands several places off. Where the codes have a meaning, they give that away.
"""

from evdev import ecodes as e

from padseatd.devices.layouts.layout import Layout
from padseatd.devices.node import Description

_LEFT, _RIGHT = ("left_shoulder", "left_trigger"), ("right_shoulder", "right_trigger")
_DPAD_PLACES: dict[int, tuple[str, ...]] = {
    e.BTN_DPAD_UP: ("dpad_up",),
    e.BTN_DPAD_DOWN: ("dpad_down",),
    e.BTN_DPAD_LEFT: ("dpad_left",),
    e.BTN_DPAD_RIGHT: ("dpad_right",),
}
_PLACES = {
    **_DPAD_PLACES,
    e.BTN_SOUTH: ("south",),
    e.BTN_EAST: ("east",),
    # Drivers disagree on whether these two go by letter or by position.
    **dict.fromkeys([e.BTN_WEST, e.BTN_NORTH], ("west", "north")),
    **dict.fromkeys([e.BTN_TL, e.BTN_TL2], _LEFT),
    **dict.fromkeys([e.BTN_TR, e.BTN_TR2], _RIGHT),
    e.BTN_SELECT: ("select",),
    e.BTN_START: ("start",),
    e.BTN_MODE: ("guide",),
    e.BTN_THUMBL: ("left_stick",),
    e.BTN_THUMBR: ("right_stick",),
}


def contradicts_codes(layout: Layout, description: Description) -> bool:
    """One button out of place is a choice of the line's author, such as Guide for Select."""
    places = _DPAD_PLACES if _is_numbered(description) else _PLACES
    keys = {(b.control.code, b.target) for b in layout.bindings if b.control.type == e.EV_KEY}
    return sum(code in places and target not in places[code] for code, target in keys) > 1


def _is_numbered(description: Description) -> bool:
    """Return whether the pad's codes are mere numbers. Such a pad has every code up to its last."""
    keys = description.keys
    is_pair_of_buttons = max(keys & _PLACES.keys(), default=0) <= e.BTN_EAST
    return e.BTN_C in keys or e.BTN_JOYSTICK in keys or is_pair_of_buttons
