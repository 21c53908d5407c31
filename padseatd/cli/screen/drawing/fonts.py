"""Lines of text, in the system's fonts. Each script in a line gets a font that has its letters."""

import itertools
import subprocess
import unicodedata
from contextlib import suppress
from functools import lru_cache

import pygame

FAMILIES = "Inter,Noto Sans,Roboto,DejaVu Sans,sans-serif"
PATIENCE = 5.0
_JOINED_SCRIPTS = {"ARABIC": "Arab", "HEBREW": "Hebr", "DEVANAGARI": "Deva", "THAI": "Thai"}
_RIGHT_TO_LEFT = ("Arab", "Hebr")


@lru_cache(512)
def render(text: str, pixels: int, bold: bool, colour: str) -> pygame.Surface:
    """The surface is twice as high as the type, and the capitals are in the middle of it."""
    pieces = [
        (font.render(run, True, colour), font.get_ascent())
        for run, font in _runs(text, pixels, bold)
        if font.size(run)[0]  # pygame refuses to draw what has no width, such as a lone accent.
    ]
    width = sum(piece.get_width() for piece, _ in pieces)
    surface, x = pygame.Surface((width, 2 * pixels), pygame.SRCALPHA), 0
    for piece, ascent in pieces:
        surface.blit(piece, (x, round(1.36 * pixels) - ascent), None, pygame.BLEND_RGBA_MAX)
        x += piece.get_width()
    return surface


@lru_cache(4096)
def width_of(text: str, pixels: int, bold: bool) -> int:
    return sum(font.size(run)[0] for run, font in _runs(text, pixels, bold))


def _runs(text: str, pixels: int, bold: bool) -> list[tuple[str, pygame.font.Font]]:
    runs = []
    for script, pairs in itertools.groupby(zip(text, _scripts(text), strict=True), lambda p: p[1]):
        run = "".join(letter for letter, _ in pairs)
        # Asking fontconfig takes a while, so the first letter speaks for its script.
        file = _file_for(run[0] if script else "a", bold)
        runs.append((run, _font(file, pixels, _JOINED_SCRIPTS.get(script))))
    return runs


def _scripts(text: str) -> list[str]:
    """Each letter's script, which is empty for Latin. A space inside one script belongs to it."""
    first_words = (unicodedata.name(letter, "").partition(" ")[0] for letter in text)
    scripts = [
        "" if letter < "\u0370" else word for letter, word in zip(text, first_words, strict=True)
    ]
    for at in range(1, len(text) - 1):
        if text[at] == " " and scripts[at - 1] == scripts[at + 1]:
            scripts[at] = scripts[at - 1]
    return scripts


@lru_cache(256)
def _file_for(letter: str, bold: bool) -> str | None:
    """Return the font's file, or None for pygame's own font where there is no fontconfig."""
    weight = "semibold" if bold else "medium"
    command = ["fc-match", "--format=%{file}", f"{FAMILIES}:{weight}:charset={ord(letter):x}"]
    with suppress(OSError, subprocess.SubprocessError):
        return subprocess.check_output(command, text=True, timeout=PATIENCE) or None
    return None


@lru_cache(64)
def _font(file: str | None, pixels: int, script: str | None) -> pygame.font.Font:
    try:
        font = pygame.font.Font(file, pixels)
    except (pygame.error, OSError):
        font = pygame.font.Font(None, pixels)
    # Distributions' pygame, unlike pygame-ce, may be unable to join letters or to reverse them.
    with suppress(AttributeError, pygame.error):
        if script:
            font.set_script(script)
        if script in _RIGHT_TO_LEFT:
            font.set_direction(pygame.DIRECTION_RTL)
    return font
