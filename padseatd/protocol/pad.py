"""The standard pad that every source is normalised to."""

from enum import IntEnum, IntFlag

AXIS_MIN = -32768
AXIS_MAX = 32767


class Button(IntFlag):
    """Buttons by position. The values are the bits of a stream record."""

    SOUTH = 1 << 0
    EAST = 1 << 1
    WEST = 1 << 2
    NORTH = 1 << 3
    LEFT_SHOULDER = 1 << 4
    RIGHT_SHOULDER = 1 << 5
    SELECT = 1 << 6
    START = 1 << 7
    GUIDE = 1 << 8
    LEFT_STICK = 1 << 9
    RIGHT_STICK = 1 << 10
    DPAD_UP = 1 << 11
    DPAD_DOWN = 1 << 12
    DPAD_LEFT = 1 << 13
    DPAD_RIGHT = 1 << 14


class ExtraButton(IntFlag):
    """Buttons that only some pads have. The values are the bits of a version 2 record."""

    CAPTURE = 1 << 0
    RIGHT_PADDLE_1 = 1 << 1
    LEFT_PADDLE_1 = 1 << 2
    RIGHT_PADDLE_2 = 1 << 3
    LEFT_PADDLE_2 = 1 << 4
    TOUCHPAD = 1 << 16


NO_EXTRA_BUTTONS = ExtraButton(0)
NO_BUTTONS = Button(0)
ALL_BUTTONS = sum(Button)
DPAD = Button.DPAD_UP | Button.DPAD_RIGHT | Button.DPAD_DOWN | Button.DPAD_LEFT

SPARE_COUNT = 32
SPARES_SHIFT = len(Button)
"""Inside the daemon, the spare buttons are the bits that follow those of `Button`.

They carry whatever the standard pad has no place for. The first five are the extra buttons.
"""
ALL_SPARES = (1 << SPARE_COUNT) - 1 << SPARES_SHIFT
SPARE_EXTRAS = sum(ExtraButton) - ExtraButton.TOUCHPAD.value
"""The bits of `ExtraButton` that are spares. The click comes from the touchpad's own node."""


class Axis(IntEnum):
    """Sticks run from -32768 (left, up) to 32767, and triggers from 0 to 32767."""

    LEFT_X = 0
    LEFT_Y = 1
    RIGHT_X = 2
    RIGHT_Y = 3
    LEFT_TRIGGER = 4
    RIGHT_TRIGGER = 5

    @property
    def is_trigger(self) -> bool:
        return self >= Axis.LEFT_TRIGGER


_HATS = {0b0001: 1, 0b1001: 2, 0b1000: 3, 0b1010: 4, 0b0010: 5, 0b0110: 6, 0b0100: 7, 0b0101: 8}


def hat_of(buttons: int) -> int:
    """The d-pad as a HID hat: 0 at rest, 1 for up, and on clockwise. Opposites cancel."""
    dpad = buttons >> 11 & 0b1111
    for opposites in (0b0011, 0b1100):
        if dpad & opposites == opposites:
            dpad ^= opposites
    return _HATS.get(dpad, 0)


def button_names(buttons: int) -> list[str]:
    return [name.lower() for name, bit in Button.__members__.items() if buttons & bit]
