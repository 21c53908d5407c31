"""The outline of each type of pad, and where its controls are, on a sheet of 200 by 140."""

from typing import NamedTuple

Point = tuple[float, float]


class PadShape(NamedTuple):
    outline: str
    """An SVG path."""
    places: dict[str, Point]
    """The middle of each control. "faces" and "dpad" stand for four buttons each.

    "pair" is the pairing button, which is on the edge and so is drawn only when it is lit.
    """
    trim: str = ""
    """This SVG path is drawn in a second colour, as for a touchpad."""


def _symmetric(left_half: str) -> str:
    """Make a path of the points of cubic curves that run from the top middle to the bottom one."""
    points = [tuple(map(float, point.split(","))) for point in left_half.split()]
    points += [(200 - x, y) for x, y in reversed(points[:-1])]
    start, *rest = (f"{x},{y}" for x, y in points)
    return f"M{start} C{' '.join(rest)} Z"


def _shoulders(x: float, y: float) -> dict[str, Point]:
    return {
        "left_shoulder": (x, y),
        "right_shoulder": (200 - x, y),
        "left_trigger": (x + 2, y - 7),
        "right_trigger": (198 - x, y - 7),
    }


def _menu_buttons(x: float, y: float) -> dict[str, Point]:
    return {"select": (x, y), "start": (200 - x, y)}


_OFFSET_STICKS: dict[str, Point] = {
    "left_stick": (52, 52),
    "dpad": (76, 80),
    "right_stick": (124, 80),
    "faces": (148, 52),
    "pair": (84, 22),
}
_LEVEL_STICKS: dict[str, Point] = {
    "dpad": (42, 54),
    "left_stick": (73, 82),
    "right_stick": (127, 82),
    "faces": (158, 54),
}
_XBOX = _symmetric(
    "100,26 88,26 78,26 68,23 58,19 42,22 34,31 22,46 8,92 8,114 8,128 18,134 27,131"
    " 38,127 48,108 60,103 68,100 84,101 100,101"
)
_DUALSHOCK = _symmetric(
    "100,27 86,27 72,27 62,27 58,22 34,21 26,29 14,42 6,92 7,114 8,133 32,137 39,120"
    " 43,110 46,99 51,91 55,91 58,101 73,101 83,101 86,95 90,94 93,94 96,94 100,94"
)
_SIDEWAYS = "M22,42 H178 Q186,42 186,50 V72 C186,98 170,112 148,112 H52 C30,112 14,98 14,72 V50 Q14,42 22,42 Z"  # noqa: E501
_RAIL: dict[str, Point] = {
    "left_shoulder": (58, 40),
    "right_shoulder": (142, 40),
    "pair": (100, 39),
}

SHAPES = {
    "xbox360": PadShape(
        _XBOX, _OFFSET_STICKS | _shoulders(54, 20) | _menu_buttons(82, 50) | {"guide": (100, 48)}
    ),
    "xboxone": PadShape(
        _XBOX, _OFFSET_STICKS | _shoulders(54, 20) | _menu_buttons(87, 54) | {"guide": (100, 38)}
    ),
    "dualsense": PadShape(
        _symmetric(
            "100,25 85,25 72,25 62,26 50,23 36,25 26,31 13,52 5,94 8,119 10,132 22,135 29,128"
            " 36,118 42,103 52,99 62,97 84,99 100,99"
        ),
        _LEVEL_STICKS | _shoulders(44, 22) | _menu_buttons(61, 35) | {"guide": (100, 80)},
        _symmetric(
            "100,25 90,25 78,25 68,26 68,34 70,44 72,53 73,58 76,60 81,60 88,60 94,60 100,60"
        ),
    ),
    "dualshock4": PadShape(
        _DUALSHOCK,
        _LEVEL_STICKS | _shoulders(43, 21) | _menu_buttons(63, 36) | {"guide": (100, 80)},
        "M71,27 H129 V55 Q129,59 125,59 H75 Q71,59 71,55 Z",
    ),
    "dualshock3": PadShape(
        _DUALSHOCK,
        _LEVEL_STICKS | _shoulders(43, 21) | _menu_buttons(84, 52) | {"guide": (100, 66)},
    ),
    "switch-pro": PadShape(
        _symmetric(
            "100,23 86,23 70,23 58,24 42,25 31,30 26,42 19,60 11,96 11,114 11,132 31,136 39,123"
            " 45,113 48,102 60,102 72,102 86,102 100,102"
        ),
        _OFFSET_STICKS | _shoulders(52, 22) | _menu_buttons(80, 38) | {"guide": (111, 54)},
    ),
    "joy-con-pair": PadShape(
        "M94,18 V134 H70 C50,134 38,120 38,102 V50 C38,32 50,18 70,18 Z"
        " M106,18 V134 H130 C150,134 162,120 162,102 V50 C162,32 150,18 130,18 Z",
        _shoulders(68, 17)
        | _menu_buttons(85, 28)
        | {"left_stick": (66, 52), "dpad": (66, 92), "faces": (134, 54)}
        | {"right_stick": (134, 94), "guide": (120, 119)},
    ),
    "joy-con-left": PadShape(
        _SIDEWAYS,
        _RAIL
        | {"left_stick": (56, 77), "faces": (116, 77), "start": (28, 54), "select": (156, 64)},
    ),
    "joy-con-right": PadShape(
        _SIDEWAYS,
        _RAIL
        | {"left_stick": (84, 77), "faces": (142, 77), "start": (172, 54), "select": (44, 64)},
    ),
    "generic": PadShape(
        _symmetric(
            "100,26 82,26 62,26 46,26 26,26 14,40 12,60 10,78 10,94 12,108 15,128 38,130 46,114"
            " 50,106 54,102 64,102 76,102 88,102 100,102"
        ),
        _LEVEL_STICKS
        | _shoulders(48, 23)
        | _menu_buttons(82, 48)
        | {"guide": (100, 48), "pair": (84, 23)},
    ),
    "joystick": PadShape(
        "M22,28 H178 Q190,28 190,40 V112 Q190,124 178,124 H22 Q10,124 10,112 V40 Q10,28 22,28 Z",
        _shoulders(48, 25)
        | _menu_buttons(86, 42)
        | {"left_stick": (46, 80), "dpad": (92, 88), "faces": (148, 78)},
    ),
    "keyboard": PadShape(
        "M14,40 H186 Q194,40 194,48 V108 Q194,116 186,116 H14 Q6,116 6,108 V48 Q6,40 14,40 Z",
        {"dpad": (134, 88), "faces": (170, 70)},
        " ".join(f"M{x},{y} h12 v12 h-12 Z" for x in range(16, 112, 16) for y in (48, 64, 80))
        + " M32,96 h60 v12 h-60 Z",
    ),
}


def shape_of(pad_type: str) -> PadShape:
    return SHAPES.get(pad_type, SHAPES["generic"])
