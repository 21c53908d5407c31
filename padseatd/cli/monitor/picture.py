"""A pad's state, drawn in four lines of text."""

from rich.text import Text

from padseatd.client import Button, PadState
from padseatd.protocol.pad import AXIS_MAX

WIDE = 36
"""The columns that the larger picture needs. The smaller one needs 18."""

IDLE = "#6b7489"
LIVE = "bold #7dcfff"
PRESSED = "bold reverse #7dcfff"  # Reverse shows without colour too.

_LEVELS = "▁▂▃▄▅▆▇█"
_DPAD = {"▲": Button.DPAD_UP, "◀": Button.DPAD_LEFT, "▶": Button.DPAD_RIGHT, "▼": Button.DPAD_DOWN}
_FACE = {"N": Button.NORTH, "W": Button.WEST, "E": Button.EAST, "S": Button.SOUTH}


def picture(pad: PadState, wide: bool) -> list[Text]:
    width, gap = (7, "   ") if wide else (3, "  ")
    parts = (
        _stick(pad.left_x, pad.left_y, Button.LEFT_STICK in pad.buttons, width),
        _diamond(pad, _DPAD, wide),
        _diamond(pad, _FACE, wide),
        _stick(pad.right_x, pad.right_y, Button.RIGHT_STICK in pad.buttons, width),
    )
    return [_top(pad, wide), *(Text(gap).join(row) for row in zip(*parts, strict=True))]


def _top(pad: PadState, wide: bool) -> Text:
    labels = ("LB", "sel", "◉", "start", "RB") if wide else ("LB", "-", "◉", "+", "RB")
    buttons = (Button.LEFT_SHOULDER, Button.SELECT, Button.GUIDE, Button.START)
    lb, select, guide, start, rb = (
        _button(pad, label, button)
        for label, button in zip(labels, (*buttons, Button.RIGHT_SHOULDER), strict=True)
    )
    left, right = _trigger(pad.left_trigger, wide), _trigger(pad.right_trigger, wide)
    gap = "   " if wide else "  "
    return Text.assemble(left, " ", lb, gap, select, " ", guide, " ", start, gap, rb, " ", right)


def _button(pad: PadState, label: str, button: Button) -> Text:
    return Text.assemble((label, PRESSED if button in pad.buttons else IDLE))


def _trigger(value: int, wide: bool) -> Text:
    if wide:
        filled = round(value / AXIS_MAX * 5)
        return Text.assemble(("━" * filled, LIVE), ("─" * (5 - filled), IDLE))
    level = round(value / AXIS_MAX * (len(_LEVELS) - 1))
    return Text.assemble((_LEVELS[level], LIVE if level else IDLE))


def _stick(x: int, y: int, clicked: bool, width: int) -> list[Text]:
    middle = width // 2
    place = (1 + round(y / AXIS_MAX), middle + round(x / AXIS_MAX * middle))
    knob = PRESSED if clicked else IDLE if place == (1, middle) else LIVE
    return [
        Text.assemble(
            *(
                ("●", knob) if (row, column) == place else (" " if column % middle else "·", IDLE)
                for column in range(width)
            )
        )
        for row in range(3)
    ]


def _diamond(pad: PadState, buttons: dict[str, Button], wide: bool) -> list[Text]:
    top, left, right, bottom = (_button(pad, *entry) for entry in buttons.items())
    side, between = ("  ", "   ") if wide else (" ", " ")
    rows = ((side, top, side), (left, between, right), (side, bottom, side))
    return [Text.assemble(*row) for row in rows]
