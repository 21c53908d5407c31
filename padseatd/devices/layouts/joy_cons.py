"""How a Joy-Con is read as half of an upright pad. Its layout is the sideways one."""

from evdev import ecodes as e

from padseatd.devices.layouts.layout import Binding, Control, Layout
from padseatd.devices.layouts.spares import FIRST_UNNAMED, with_spares
from padseatd.devices.node import Description
from padseatd.relay.decoder_names import RAIL, UPRIGHT
from padseatd.roster.model import Half

_SIDES: dict[str, Half] = {"nintendo-joy-con-left": "left", "nintendo-joy-con-right": "right"}
_UPRIGHT = {
    "left": {
        **{e.BTN_DPAD_UP: "dpad_up", e.BTN_DPAD_DOWN: "dpad_down"},
        **{e.BTN_DPAD_LEFT: "dpad_left", e.BTN_DPAD_RIGHT: "dpad_right"},
        **{e.BTN_TL: "left_shoulder", e.BTN_TL2: "left_trigger", e.BTN_SELECT: "select"},
        **{e.BTN_THUMBL: "left_stick", e.ABS_X: "left_x", e.ABS_Y: "left_y"},
    },
    "right": {
        **{e.BTN_SOUTH: "south", e.BTN_EAST: "east", e.BTN_WEST: "west", e.BTN_NORTH: "north"},
        **{e.BTN_TR: "right_shoulder", e.BTN_TR2: "right_trigger"},
        **{e.BTN_START: "start", e.BTN_MODE: "guide"},
        **{e.BTN_THUMBR: "right_stick", e.ABS_RX: "right_x", e.ABS_RY: "right_y"},
    },
}
# SL and SR borrow the codes of the other half's shoulder buttons.
_LEFT_CODES, _RIGHT_CODES = (e.BTN_TL, e.BTN_TL2), (e.BTN_TR, e.BTN_TR2)
_RAIL_TARGETS = ("guide", "guide", "left_shoulder", "right_shoulder")
_RAIL = {
    "left": dict(zip(_LEFT_CODES + _RIGHT_CODES, _RAIL_TARGETS, strict=True)),
    "right": dict(zip(_RIGHT_CODES + _LEFT_CODES, _RAIL_TARGETS, strict=True)),
}


def half_of(layout: Layout | None) -> Half:
    return _SIDES.get(layout.name, "") if layout else ""


def upright_layout(half: Half, description: Description) -> Layout:
    """A pair adds its halves up, so the right one's spares follow the left one's.

    The left one has six: SL, SR, and its four arrows while opposite ones are held.
    """
    capture = Binding(Control(e.EV_KEY, e.BTN_Z), "misc1")
    extras = (capture,) if capture.control.exists_on(description) else ()
    layout = Layout(UPRIGHT, pair_bindings(half)[UPRIGHT], extras, evidence="driver")
    return with_spares(layout, description, first=FIRST_UNNAMED + (6 if half == "right" else 0))


def pair_bindings(half: Half) -> dict[str, tuple[Binding, ...]]:
    return {
        key_set: tuple(
            Binding(Control(e.EV_KEY if code >= e.BTN_MISC else e.EV_ABS, code), target)
            for code, target in controls[half].items()
        )
        for key_set, controls in ((UPRIGHT, _UPRIGHT), (RAIL, _RAIL))
    }
