"""The full-screen window, and its keyboard."""

import math
import os
import time
from collections.abc import Iterator
from ctypes.util import find_library

import pygame

from padseatd import errors
from padseatd.cli.screen.drawing.canvas import Canvas, Sprite
from padseatd.cli.screen.drawing.cards import States
from padseatd.cli.screen.drawing.layout import draw_page
from padseatd.cli.screen.page import Page
from padseatd.protocol.names import SCREEN_NAME

FOCUS_PATIENCE = 2.0
"""Desktops take the focus away for a moment while they put a window in place."""
SWAYS_DELAY = 0.3
"""sway waits up to 0.2 s for a game to answer, and merges the changes that come meanwhile."""

_UNSEEN_DRIVERS = ("offscreen", "dummy", "evdev")
_NEED_REPAINTING = (pygame.WINDOWEXPOSED, pygame.WINDOWSIZECHANGED)


class Window:
    def __init__(self) -> None:
        self._close_at = math.inf
        self._was_closed = False
        self._shown: list[Sprite] | None = None
        self._size = (0, 0)
        try:
            pygame.display.init()
            pygame.font.init()
            # Without a desktop SDL settles for a window that nobody can see.
            if pygame.display.get_driver() in _UNSEEN_DRIVERS and not os.getenv("SDL_VIDEODRIVER"):
                raise pygame.error("there is no X11 or Wayland display")
            if pygame.display.get_driver() == "x11":
                # Shared memory takes just the changed areas, and needs no OpenGL to be loaded.
                os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
            elif pygame.display.get_driver() == "wayland" and find_library("GLESv2"):
                # SDL would try desktop OpenGL first, and hangs where that is not installed.
                os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "opengles2")
            pygame.display.set_caption(SCREEN_NAME)
            pygame.display.set_allow_screensaver(True)
            _fill_the_display()
            pygame.mouse.set_visible(False)
            pygame.key.stop_text_input()  # It would call up an on-screen keyboard.
        except pygame.error as error:
            raise errors.Failed(f"the screen cannot open: {error}; run it on the desktop") from None

    @property
    def is_closed(self) -> bool:
        """Behind another window we would go on taking the pads' input unseen, so that counts."""
        return self._was_closed or time.monotonic() >= self._close_at

    @property
    def needs_drawing(self) -> bool:
        return self._shown is None

    def take_keys(self) -> Iterator[str]:
        """The names of the keys that were pressed since the last call."""
        for event in pygame.event.get():
            if event.type == pygame.KEYDOWN:
                yield pygame.key.name(event.key)
            elif event.type == pygame.QUIT:
                self._was_closed = True
            elif event.type == pygame.WINDOWFOCUSLOST:
                self._close_at = time.monotonic() + FOCUS_PATIENCE
            elif event.type == pygame.WINDOWFOCUSGAINED:
                self._close_at = math.inf
            elif event.type in _NEED_REPAINTING:
                self._shown = None

    def draw(self, page: Page, states: States) -> None:
        surface = pygame.display.get_surface()
        assert surface
        if surface.get_size() != self._size:
            self._size, self._shown = surface.get_size(), None
        canvas = Canvas(self._size)
        draw_page(canvas, page, states)
        if patches := canvas.paint(surface, self._shown):
            pygame.display.update(patches)
        self._shown = canvas.sprites

    def close(self) -> None:
        pygame.display.quit()


def _fill_the_display() -> None:
    _open_full_screen()
    # sway 1.10 goes on showing the game that we displaced, until nothing is full screen once.
    if os.getenv("SWAYSOCK") and pygame.display.is_fullscreen():
        size = pygame.display.get_window_size()
        pygame.display.toggle_fullscreen()
        pygame.display.flip()
        time.sleep(SWAYS_DELAY)
        _open_full_screen(size)
    # A compositor may also have ignored the wish of a window that had no picture yet.
    if not pygame.display.is_fullscreen():
        pygame.display.toggle_fullscreen()


def _open_full_screen(size: tuple[int, int] = (0, 0)) -> None:
    pygame.display.set_mode(size, pygame.FULLSCREEN)
    pygame.display.flip()
    pygame.event.pump()
