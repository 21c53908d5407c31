"""Lays out a page. Everything keeps clear of the edges, which a television may cut off."""

import math

from padseatd.cli.screen.drawing import theme
from padseatd.cli.screen.drawing.canvas import HEIGHT, WIDTH, Area, Canvas, Style
from padseatd.cli.screen.drawing.cards import (
    CHIP_MARGINS,
    States,
    draw_badge,
    draw_card,
    draw_chip,
    draw_instruction,
)
from padseatd.cli.screen.drawing.icons import draw_face_position, draw_icon
from padseatd.cli.screen.drawing.pads import pose_of
from padseatd.cli.screen.page import Page, Prompt, Tile

LEFT, RIGHT = 96, WIDTH - 96
GAP, NARROW_GAP = 20, 12
MOST_EQUAL_TILES = 6
HEADER_Y, FOOTER_Y = 88, 1000
BODY = Area(LEFT, 148, RIGHT - LEFT, 636)
MENU = Area(LEFT, 808, RIGHT - LEFT, 140)
CHIP_HEIGHT = 96
TALLEST_CARD = 560

_TONES = {"plain": theme.SOFT_INK, "good": theme.GOOD, "warning": theme.WARNING}


def draw_page(canvas: Canvas, page: Page, states: States) -> None:
    title = Style(60, bold=True)
    canvas.text(page.title, title, LEFT, HEADER_Y)
    room = RIGHT - LEFT - canvas.width_of(page.title, title) - 60
    canvas.text(page.subtitle, Style(32, theme.SOFT_INK), RIGHT, HEADER_Y + 8, "right", room)

    body = _draw_chips(canvas, page, states)
    for area, card in zip(_grid(body, len(page.cards), 4, widest=480), page.cards, strict=True):
        draw_card(canvas, area, card, states)
    for area, instruction in zip(
        _grid(body, len(page.instructions), 3), page.instructions, strict=True
    ):
        draw_instruction(canvas, area, instruction)

    _draw_tiles(canvas, page)
    _draw_headline(canvas, page)
    _draw_footer(canvas, page)


def _grid(body: Area, count: int, most_in_a_row: int, widest: float = WIDTH) -> list[Area]:
    if not count:
        return []
    rows = math.ceil(count / most_in_a_row)
    height = min(TALLEST_CARD, (body.height - GAP * (rows - 1)) / rows)
    top = body.centre[1] - (rows * (height + GAP) - GAP) / 2
    lines = [body._replace(y=top + row * (height + GAP), height=height) for row in range(rows)]
    in_a_row = math.ceil(count / rows)
    return [cell for line in lines for cell in line.columns(in_a_row, GAP, widest)][:count]


def _row_for(tiles: tuple[Tile, ...]) -> list[Area]:
    if len(tiles) <= MOST_EQUAL_TILES:
        return MENU.columns(len(tiles), GAP, widest=417)
    # In a crowded row the players' tiles, whose labels are short, give way to the others.
    shares = [1.0 if tile.seat else 1.6 for tile in tiles]
    unit = (MENU.width + NARROW_GAP) / sum(shares)
    return [
        MENU._replace(x=MENU.x + unit * sum(shares[:number]), width=unit * share - NARROW_GAP)
        for number, share in enumerate(shares)
    ]


def _draw_chips(canvas: Canvas, page: Page, states: States) -> Area:
    """Draw the chips, and return the area of the body that is left above them."""
    if not page.chips:
        return BODY
    strip = Area(LEFT, BODY.bottom - CHIP_HEIGHT, BODY.width, CHIP_HEIGHT)
    chips, texts = page.chips, [text for chip in page.chips for text in (chip.name, chip.reason)]
    widest = max(canvas.width_of(text, Style(bold=True)) for text in texts) + CHIP_MARGINS
    room = 3 if len(chips) == 3 and 3 * widest + 2 * GAP <= strip.width else 2
    if (turns := math.ceil(len(chips) / room)) > 1:
        pressed = [
            chip for chip in chips if chip.presser and pose_of(states.get(chip.presser)).pressed
        ]
        urgent = pressed or [chip for chip in chips if chip.marked]
        turn = chips.index(urgent[0]) // room if urgent else page.chip_turn % turns
        chips = chips[turn * room :][:room]
        count = Style(colour=theme.SOFT_INK)
        canvas.text(f"{turn + 1}/{turns}", count, RIGHT - 36, strip.centre[1], "centre")
        strip = strip._replace(width=strip.width - 88)
    for area, chip in zip(strip.columns(len(chips), GAP, widest + 16), chips, strict=True):
        draw_chip(canvas, area, chip, states)
    return BODY._replace(height=BODY.height - CHIP_HEIGHT - GAP)


def _draw_tiles(canvas: Canvas, page: Page) -> None:
    row, label = list(zip(_row_for(page.tiles), page.tiles, strict=True)), Style(30, bold=True)
    if any(canvas.width_of(tile.label, label) > area.width - 24 for area, tile in row):
        label = Style()
    for number, (area, tile) in enumerate(row):
        _draw_tile(canvas, area, tile, label, number == page.focus)


def _draw_tile(canvas: Canvas, area: Area, tile: Tile, label: Style, has_focus: bool) -> None:
    if has_focus:
        fill, ink = (
            (theme.RAISED, theme.SOFT_INK) if tile.obstacle else (theme.INK, theme.BACKGROUND)
        )
        grown = Area(area.x - 5, area.y - 5, area.width + 10, area.height + 10)
        canvas.panel(grown, 26, fill, theme.INK, 5)
    else:
        ink = theme.FAINT_INK if tile.obstacle else theme.INK
        canvas.panel(area, 22, theme.PANEL)
    x, y = area.centre
    if tile.seat:
        draw_badge(canvas, tile.seat, x, y - 22, 54)
    else:
        draw_icon(canvas, tile.icon, x, y - 22, 54, ink)
    canvas.text(tile.label, label._replace(colour=ink), x, y + 36, "centre", area.width - 8)
    if tile.obstacle or tile.current:
        mark = "lock" if tile.obstacle else "good"
        draw_icon(canvas, mark, area.right - 30, area.y + 30, 30, ink)


def _draw_headline(canvas: Canvas, page: Page) -> None:
    x, y = MENU.centre if page.cards or page.instructions else (WIDTH / 2, HEIGHT / 2)
    if page.progress is not None:
        track = Area(x - 420, y + 34, 840, 14)
        canvas.panel(track, 7, theme.RAISED)
        canvas.panel(track._replace(width=14 + 826 * page.progress), 7, theme.ACCENT)
        y -= 24
    canvas.text(page.headline, Style(42, bold=True), x, y, "centre", MENU.width)


def _draw_footer(canvas: Canvas, page: Page) -> None:
    left, right = float(LEFT), float(RIGHT)
    for prompt in reversed(page.prompts):
        right = _draw_prompt(canvas, prompt, right) - 40
    colour = _TONES[page.tone]
    if page.message and page.tone != "plain":
        draw_icon(canvas, page.tone, left + 20, FOOTER_Y, 40, colour)
        left += 56
    area = Area(left, FOOTER_Y - 38, right - left, 76)
    canvas.paragraph(page.message, Style(30, colour), area, "left")


def _draw_prompt(canvas: Canvas, prompt: Prompt, right: float) -> float:
    """Draw the prompt, and return where its left edge is."""
    action, letters = Style(30, bold=True), Style(colour=theme.BACKGROUND, bold=True)
    canvas.text(prompt.action, action, right, FOOTER_Y, "right")
    right -= canvas.width_of(prompt.action, action) + 14
    is_symbol = prompt.printed in ("Cross", "Circle")
    is_word = len(prompt.printed) > 1 and not is_symbol
    width = canvas.width_of(prompt.printed, letters) + 32 if is_word else 48
    canvas.panel(Area(right - width, FOOTER_Y - 24, width, 48), 24, theme.INK)
    x = right - width / 2
    if is_symbol:
        draw_icon(canvas, prompt.printed, x, FOOTER_Y, 42, theme.BACKGROUND)
    elif prompt.printed:
        canvas.text(prompt.printed, letters, x, FOOTER_Y, "centre")
    else:
        draw_face_position(canvas, prompt.button, x, FOOTER_Y, 46)
    return right - width
