"""Small line drawings, each on a sheet of 48 by 48."""

from padseatd.cli.screen.drawing import svg, theme
from padseatd.cli.screen.drawing.canvas import Area, Canvas

_SHEET = Area(0, 0, 48, 48)
_RING = "M24,11 a13,13 0 0 1 0,26 a13,13 0 0 1 0,-26"
_LINES = {
    "order": "M7,16 H40 M32,8 L40,16 L32,24 M41,33 H8 M16,25 L8,33 L16,41",
    "Bluetooth": "M13,15 L34,33 L24,42 V6 L34,15 L13,33",
    "USB": "M18,5 V14 M30,5 V14 M12,14 H36 V22 Q36,33 24,33 Q12,33 12,22 Z M24,33 V43",
    "power": "M24,5 V23 M14,12 A17,17 0 1 0 34,12",
    "leave": "M21,7 H9 V41 H21 M19,24 H42 M34,16 L42,24 L34,32",
    "television": "M5,9 H43 V34 H5 Z M16,42 H32",
    "buttons": " ".join(
        f"M{x},{y - 6} a6,6 0 0 1 0,12 a6,6 0 0 1 0,-12"
        for x, y in ((24, 10), (10, 24), (38, 24), (24, 38))
    ),
    "lock": "M10,22 H38 V42 H10 Z M16,22 V15 A8,8 0 0 1 32,15 V22",
    "warning": "M24,6 L44,41 H4 Z M24,19 V28 M24,34.5 V35",
    "good": "M8,26 L19,37 L40,12",
    "plus": "M24,10 V38 M10,24 H38",
    "Cross": "M13,13 L35,35 M35,13 L13,35",
    "Circle": _RING,
    "xbox": "M4,36 L13,12 L22,36 M7,29 H19 M29,12 V36 H37 a6.5,6.5 0 0 0 0,-13 H29 H36"
    " a5.5,5.5 0 0 0 0,-11 Z",
    "playstation": "M12,5 L20,20 H4 Z M36,5 a7.5,7.5 0 0 1 0,15 a7.5,7.5 0 0 1 0,-15"
    " M5,29 L19,43 M19,29 L5,43 M29,29 H43 V43 H29 Z",
}
_FACE_PLACES = {"north": (24, 13), "west": (13, 24), "east": (35, 24), "south": (24, 35)}
LOW_BATTERY = 15


def draw_icon(canvas: Canvas, name: str, x: float, y: float, size: float, colour: str) -> None:
    """Draw the icon with its middle at x and y."""
    _draw(canvas, svg.line(_LINES[name], colour, 4), x, y, size)


def draw_battery(canvas: Canvas, level: int, charging: bool, x: float, y: float) -> None:
    colour = theme.GOOD if charging else theme.DANGER if level <= LOW_BATTERY else theme.SOFT_INK
    art = svg.box(2, 13, 39, 22, 5, "none", svg.stroke(colour, 3))
    art += svg.line("M45,21 V27", colour, 3)
    art += svg.box(6.5, 17.5, max(3, 0.3 * level), 13, 1.5, colour)
    if charging:
        bolt = "M26,7 L13,27 H21 L18,41 L31,21 H23 Z"
        art += svg.shape(bolt, theme.PANEL, svg.stroke(theme.PANEL, 5)) + svg.shape(bolt, theme.INK)
    _draw(canvas, art, x, y, 44)


def draw_face_position(canvas: Canvas, button: str, x: float, y: float, size: float) -> None:
    """Show which of the four face buttons is meant, for a pad whose letters are not known."""
    dots = (
        svg.circle(*place, 7, theme.BACKGROUND)
        if name == button
        else svg.circle(*place, 4.5, "none", svg.stroke(theme.FAINT_INK, 2))
        for name, place in _FACE_PLACES.items()
    )
    _draw(canvas, "".join(dots), x, y, size)


def _draw(canvas: Canvas, art: str, x: float, y: float, size: float) -> None:
    canvas.art(art, _SHEET, x - size / 2, y - size / 2, size / 48)
