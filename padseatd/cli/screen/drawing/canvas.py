"""Collects one frame as a list of sprites, and paints only what differs from the last frame."""

import io
from functools import lru_cache
from typing import Literal, NamedTuple

import pygame

from padseatd.cli.screen.drawing import fonts, svg, theme

WIDTH, HEIGHT = 1920, 1080
LINE_SPACING = 1.25
MOST_PATCHES = 16
"""With more changes than this, painting one area around them all is quicker."""

Align = Literal["left", "centre", "right"]
_SHARE_BEFORE = {"left": 0.0, "centre": 0.5, "right": 1.0}


class Area(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def columns(self, count: int, gap: float, widest: float = WIDTH) -> list["Area"]:
        """Equal columns, which are centred if they do not need the whole width."""
        width = min(widest, (self.width - gap * (count - 1)) / max(count, 1))
        left = self.x + (self.width - count * width - gap * (count - 1)) / 2
        return [Area(left + n * (width + gap), self.y, width, self.height) for n in range(count)]


class Style(NamedTuple):
    size: float = theme.SMALL
    colour: str = theme.INK
    bold: bool = False


class Sprite(NamedTuple):
    surface: pygame.Surface
    x: int
    y: int

    @property
    def rect(self) -> pygame.Rect:
        return self.surface.get_rect(topleft=(self.x, self.y))


class Canvas:
    """Sprites come from caches, so an unchanged one is the very same surface in the next frame."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.sprites: list[Sprite] = []
        self._scale = min(size[0] / WIDTH, size[1] / HEIGHT)
        self._left = (size[0] - WIDTH * self._scale) / 2
        self._top = (size[1] - HEIGHT * self._scale) / 2

    def art(self, elements: str, view: Area, x: float, y: float, zoom: float = 1) -> None:
        """Draw the area `view` of some SVG elements, with their origin at x and y."""
        surface = _rasterise(elements, view, zoom * self._scale)
        self._add(surface, x + view.x * zoom, y + view.y * zoom)

    def panel(self, area: Area, radius: float, fill: str, outline: str = "", line: int = 4) -> None:
        inset = line / 2 if outline else 0
        size = (area.width - 2 * inset, area.height - 2 * inset)
        edge = svg.stroke(outline, line) if outline else ""
        elements = svg.box(inset, inset, *size, radius - inset, fill, edge)
        self.art(elements, Area(0, 0, area.width, area.height), area.x, area.y)

    def width_of(self, text: str, style: Style) -> float:
        return fonts.width_of(text, self._pixels(style), style.bold) / self._scale

    def text(
        self,
        text: str,
        style: Style,
        x: float,
        y: float,
        align: Align = "left",
        room: float = WIDTH,
    ) -> None:
        """Draw one line, whose middle is at y. What does not fit in `room` is cut off."""
        if text := _cut(text, self._pixels(style), style.bold, room * self._scale):
            surface = fonts.render(text, self._pixels(style), style.bold, style.colour)
            width, height = (side / self._scale for side in surface.get_size())
            self._add(surface, x - width * _SHARE_BEFORE[align], y - height / 2)

    def paragraph(
        self, text: str, style: Style, area: Area, align: Align = "centre", from_top: bool = False
    ) -> None:
        """Draw as many lines as the area has room for, by default in the middle of its height."""
        step, lines = style.size * LINE_SPACING, self._lines(text, style, area)
        x = area.x + area.width * _SHARE_BEFORE[align]
        top = area.y if from_top else area.centre[1] - len(lines) * step / 2
        for number, line in enumerate(lines):
            self.text(line, style, x, top + (number + 0.5) * step, align, area.width)

    def height_of(self, text: str, style: Style, area: Area) -> float:
        """The height that `paragraph` needs."""
        return len(self._lines(text, style, area)) * style.size * LINE_SPACING

    def paint(self, target: pygame.Surface, earlier: list[Sprite] | None) -> list[pygame.Rect]:
        """Bring a surface that shows `earlier` up to date, and return the areas that changed."""
        if earlier is None:
            patches = [target.get_rect()]
        else:
            patches = [sprite.rect for sprite in set(earlier) ^ set(self.sprites)]
        if len(patches) > MOST_PATCHES:
            patches = [patches[0].unionall(patches)]
        for patch in patches:
            target.set_clip(patch)
            target.fill(theme.BACKGROUND)
            for sprite in self.sprites:
                target.blit(sprite.surface, (sprite.x, sprite.y))
        target.set_clip(None)
        return patches

    def _lines(self, text: str, style: Style, area: Area) -> tuple[str, ...]:
        most = max(1, int(area.height / (style.size * LINE_SPACING)))
        return _wrap(text, self._pixels(style), style.bold, area.width * self._scale, most)

    def _pixels(self, style: Style) -> int:
        return max(1, round(style.size * self._scale))

    def _add(self, surface: pygame.Surface, x: float, y: float) -> None:
        place = round(self._left + x * self._scale), round(self._top + y * self._scale)
        self.sprites.append(Sprite(surface, *place))


@lru_cache(256)
def _rasterise(elements: str, view: Area, scale: float) -> pygame.Surface:
    size = f'width="{int(view.width * scale) + 1}" height="{int(view.height * scale) + 1}"'
    document = f"<svg {size}>{svg.moved(-view.x * scale, -view.y * scale, elements, scale)}</svg>"
    return pygame.image.load(io.BytesIO(document.encode()), "art.svg").convert_alpha()


@lru_cache(512)
def _cut(text: str, pixels: int, bold: bool, room: float) -> str:
    if fonts.width_of(text, pixels, bold) <= room:
        return text
    shorter = (f"{text[:length].rstrip()}…" for length in range(len(text) - 1, 0, -1))
    return next((own for own in shorter if fonts.width_of(own, pixels, bold) <= room), "")


@lru_cache(512)
def _wrap(text: str, pixels: int, bold: bool, room: float, most: int) -> tuple[str, ...]:
    """Break the text into lines. The last line gets all that is left over."""
    lines: list[str] = []
    for word in text.split():
        longer = f"{lines[-1]} {word}" if lines else ""
        if longer and (len(lines) == most or fonts.width_of(longer, pixels, bold) <= room):
            lines[-1] = longer
        else:
            lines.append(word)
    return tuple(lines)
