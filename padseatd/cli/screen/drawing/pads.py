"""Draws a pad. A pressed control grows as well as changing colour."""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from padseatd.cli.screen.drawing import svg, theme
from padseatd.cli.screen.drawing.canvas import Area, Canvas
from padseatd.cli.screen.drawing.pad_shapes import Point, shape_of
from padseatd.client import PadState
from padseatd.protocol.pad import button_names

SHEET = Area(0, 0, 200, 140)
STICK_TRAVEL = 6
TRIGGER_PULLED = 0.25

_AROUND_A_CONTROL = Area(-22, -22, 44, 44)
_WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_FACES = {"north": "up", "south": "down", "west": "left", "east": "right"}


class Paint(NamedTuple):
    body: str
    shade: str
    controls: str


ON = Paint("#e8ecf6", "#b9c1d8", "#262d44")
OFF = Paint("#434c6a", "#363e59", "#262d44")


class Pose(NamedTuple):
    """What a pad's controls are doing."""

    pressed: Collection[str] = ()
    left_stick: Point = (0, 0)
    right_stick: Point = (0, 0)


def pose_of(state: PadState | None) -> Pose:
    if state is None:
        return Pose()
    pulls = zip(("left_trigger", "right_trigger"), state.triggers, strict=True)
    pulled = [name for name, pull in pulls if pull > TRIGGER_PULLED]
    return Pose([*button_names(state.buttons), *pulled], state.left_stick, state.right_stick)


def pose_showing(controls: Collection[str]) -> Pose:
    """A stick's axis, such as "left_x" or "-left_x", shows as a push that way."""

    def push(axis: str) -> float:
        return (axis in controls) - (f"-{axis}" in controls)

    return Pose(controls, (push("left_x"), push("left_y")), (push("right_x"), push("right_y")))


def draw_pad(
    canvas: Canvas, area: Area, pad_type: str, pose: Pose | None, colour: str = theme.ACCENT
) -> None:
    """Fit the pad into the area. Without a pose it is drawn as switched off."""
    zoom = min(area.width / SHEET.width, area.height / SHEET.height)
    left, top = area.centre[0] - 100 * zoom, area.centre[1] - 70 * zoom
    paint, pose = (ON, pose) if pose else (OFF, Pose())
    canvas.art(_at_rest(pad_type, paint), SHEET, left, top, zoom)
    for name, (x, y) in _places(pad_type).items():
        is_lit = name in pose.pressed
        if name.endswith("_stick"):
            push = pose.left_stick if name == "left_stick" else pose.right_stick
            x, y = x + push[0] * STICK_TRAVEL, y + push[1] * STICK_TRAVEL
            art = _stick(colour if is_lit or any(push) else paint.controls, paint, is_lit)
        elif is_lit:
            art = svg.moved(0, 0, _control(name, colour, svg.stroke(paint.controls, 1.2)), 1.3)
            art = svg.circle(0, 0, 11, colour, 'opacity="0.35"') + art
        else:
            continue
        canvas.art(art, _AROUND_A_CONTROL, left + x * zoom, top + y * zoom, zoom)


@cache
def _places(pad_type: str) -> dict[str, Point]:
    places = dict(shape_of(pad_type).places)
    groups = {"faces": (_FACES, 11.5), "dpad": ({f"dpad_{way}": way for way in _WAYS}, 8.5)}
    for group, (ways, spread) in groups.items():
        if middle := places.pop(group, None):
            for name, way in ways.items():
                x, y = _WAYS[way]
                places[name] = (middle[0] + x * spread, middle[1] + y * spread)
    return places


@cache
def _at_rest(pad_type: str, paint: Paint) -> str:
    shape, behind, in_front = shape_of(pad_type), "", ""
    for name, place in _places(pad_type).items():
        if name.endswith("_trigger"):
            behind = svg.moved(*place, _control(name, OFF.body)) + behind
        elif name.endswith("_shoulder"):
            behind += svg.moved(
                *place, _control(name, theme.FAINT_INK if paint is ON else OFF.shade)
            )
        elif name.endswith("_stick"):
            in_front += svg.circle(*place, 14, paint.shade)
        elif name != "pair":
            in_front += svg.moved(*place, _control(name, paint.controls))
    body = svg.moved(0, 4, svg.shape(shape.outline, paint.shade))
    body += svg.shape(shape.outline, paint.body)
    return behind + body + svg.shape(shape.trim, paint.shade) + in_front


def _stick(fill: str, paint: Paint, is_pressed: bool) -> str:
    cap = svg.circle(0, 0, 13.5 if is_pressed else 10.5, fill, svg.stroke(paint.controls, 1.5))
    return cap + svg.circle(0, 0, 7, "none", svg.stroke(OFF.body, 1.2))


def _control(name: str, fill: str, edge: str = "") -> str:
    """The control's shape, around the origin."""
    if name.endswith("_shoulder"):
        return svg.box(-14, -4.5, 28, 9, 4.5, fill, edge)
    if name == "pair":
        return svg.box(-6, -3.5, 12, 7, 3.5, fill, edge)
    if name.endswith("_trigger"):
        return svg.box(-9, -5, 18, 10, 4, fill, edge)
    if name.startswith("dpad_"):
        turn = {"dpad_up": 0, "dpad_right": 90, "dpad_down": 180, "dpad_left": 270}[name]
        arm = "M-2.5,-5.5 H2.5 Q4.5,-5.5 4.5,-3.5 V2.5 L0,7 L-4.5,2.5 V-3.5 Q-4.5,-5.5 -2.5,-5.5 Z"
        return f'<g transform="rotate({turn})">{svg.shape(arm, fill, edge)}</g>'
    radius = {"select": 3.6, "start": 3.6, "guide": 6}.get(name, 5.8)
    return svg.circle(0, 0, radius, fill, edge)
