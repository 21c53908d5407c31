"""Draws the seats, the pads that have none, and instructions."""

from collections.abc import Mapping

from padseatd.cli.screen.drawing import theme
from padseatd.cli.screen.drawing.canvas import Area, Canvas, Style
from padseatd.cli.screen.drawing.icons import draw_battery, draw_icon
from padseatd.cli.screen.drawing.pads import draw_pad, pose_of, pose_showing
from padseatd.cli.screen.page import Card, Chip, Instruction, Presser
from padseatd.client import PadState

States = Mapping[Presser, PadState]

RADIUS = 28
PADDING = 24
CHIP_MARGINS = 152
"""A chip needs this much width besides its text."""
TALL = 360
"""A card that is higher than this has room for larger art and a line more of text."""

_SOFT = Style(colour=theme.SOFT_INK)


def draw_card(canvas: Canvas, area: Area, card: Card, states: States) -> None:
    colour, is_tall = theme.seat_colour(card.seat), area.height > TALL
    is_empty = card.pad_type is None
    pose = None if card.presser is None else pose_of(states.get(card.presser))
    if card.marked:
        canvas.panel(area, RADIUS, theme.RAISED, theme.INK, 6)
    elif is_empty:
        canvas.panel(area, RADIUS, theme.BACKGROUND, theme.RAISED, 3)
    elif pose and pose.pressed:
        canvas.panel(area, RADIUS, theme.RAISED, colour, 8)
    else:
        canvas.panel(area, RADIUS, theme.PANEL)

    badge, inset = (88, PADDING) if is_tall else (64, 18)
    middle = area.y + inset + badge / 2
    draw_badge(canvas, card.seat, area.x + inset + badge / 2, middle, badge, hollow=is_empty)
    _draw_link_and_battery(canvas, card, area.right - inset, middle, is_tall)

    text_height = 152 if is_tall else 76 if card.status else 44
    text = Area(area.x + 18, area.bottom - text_height - 12, area.width - 36, text_height)
    top = area.y + (inset + badge if is_tall else 14)
    side = 36 if is_tall else 112
    art = Area(area.x + side, top, area.width - 2 * side, text.y - top)
    if card.pad_type is None:
        draw_icon(
            canvas,
            "plus",
            *art.centre,
            96 if is_tall else 64,
            theme.INK if card.marked else theme.OUTLINE,
        )
    else:
        draw_pad(canvas, art, card.pad_type, pose, colour)
    _draw_words(canvas, card, text, is_tall)


def draw_badge(
    canvas: Canvas, seat: int, x: float, y: float, size: float, hollow: bool = False
) -> None:
    colour, area = theme.seat_colour(seat), Area(x - size / 2, y - size / 2, size, size)
    canvas.panel(area, size * 0.3, "none" if hollow else colour, colour if hollow else "", 3)
    number = Style(size * 0.68, colour if hollow else theme.BACKGROUND, bold=True)
    canvas.text(str(seat), number, x, y, "centre")


def draw_chip(canvas: Canvas, area: Area, chip: Chip, states: States) -> None:
    pose = None if chip.presser is None else pose_of(states.get(chip.presser))
    if chip.marked or (pose and pose.pressed):
        canvas.panel(area, 22, theme.RAISED, theme.INK, 5)
    else:
        canvas.panel(area, 22, theme.PANEL)
    draw_pad(canvas, Area(area.x + 16, area.y + 8, 104, area.height - 16), chip.pad_type, pose)
    x, y, room = area.x + 136, area.centre[1], area.width - CHIP_MARGINS
    canvas.text(chip.name, Style(bold=True), x, y - 19, room=room)
    canvas.text(chip.reason, _SOFT, x, y + 19, room=room)


def draw_instruction(canvas: Canvas, area: Area, instruction: Instruction) -> None:
    canvas.panel(area, RADIUS, theme.PANEL)
    if area.height > TALL:
        art = Area(area.x + 72, area.y + 40, area.width / 2 - 144, area.height - 80)
        text = Area(area.centre[0], area.y, area.width / 2 - 72, area.height - 120)
        heading, body = Style(34, theme.SOFT_INK), Style(56, bold=True)
    else:
        art = Area(area.x + 16, area.y, 220, area.height)
        text = Area(art.right + 16, area.y, area.right - art.right - 40, area.height - 90)
        heading, body = Style(34, bold=True), _SOFT
    draw_pad(canvas, art, instruction.pad_type, pose_showing(instruction.controls))
    top = area.centre[1] - (canvas.height_of(instruction.text, body, text) + 56) / 2
    canvas.text(instruction.heading, heading, text.x, top + 22, room=text.width)
    canvas.paragraph(instruction.text, body, text._replace(y=top + 56), "left", from_top=True)


def _draw_link_and_battery(
    canvas: Canvas, card: Card, right: float, y: float, is_tall: bool
) -> None:
    """A tall card has them in a row, and a low one has them in a column beside the pad."""
    if card.battery is not None:
        level = f"{card.battery}%"
        if is_tall:
            canvas.text(level, _SOFT, right, y, "right")
            right -= canvas.width_of(level, _SOFT) + 10
            draw_battery(canvas, card.battery, card.charging, right - 22, y)
            right -= 62
        else:
            draw_battery(canvas, card.battery, card.charging, right - 36, y + 30)
            canvas.text(level, _SOFT, right - 36, y + 64, "centre")
    if card.link:
        x, y = (right - 20, y) if is_tall else (right - 36, y - 12)
        draw_icon(canvas, card.link, x, y, 40, theme.SOFT_INK)


def _draw_words(canvas: Canvas, card: Card, area: Area, is_tall: bool) -> None:
    """A low card has room for the name or the status, and a tall one for both."""
    size, is_empty = 32 if is_tall else theme.SMALL, card.pad_type is None
    name = Style(size, theme.SOFT_INK if card.status else theme.INK, bold=True)
    status = Style(colour=theme.WARNING)
    if is_tall:
        area = area._replace(y=area.y + 14, height=area.height - 14)
    if is_empty:
        ink = Style(size, theme.INK if card.marked else theme.SOFT_INK, bold=card.marked)
        canvas.paragraph(card.status, ink, area, from_top=is_tall)
    elif not is_tall:
        canvas.paragraph(card.status or card.name, status if card.status else name, area)
    else:
        lines = area._replace(height=44 if card.status else 84)
        canvas.paragraph(card.name, name, lines, from_top=True)
        below = area._replace(y=area.y + canvas.height_of(card.name, name, lines) + 4, height=108)
        ink = status if card.status else _SOFT
        canvas.paragraph(card.status or card.link, ink, below, from_top=True)
