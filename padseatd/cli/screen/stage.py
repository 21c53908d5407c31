"""What every job works with: the daemon's state, the presses, and the page that is shown."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from padseatd.cli.screen.overview import Overview, inert
from padseatd.cli.screen.page import Page, Prompt, Tone
from padseatd.cli.screen.presses import Press
from padseatd.client import Client, Explanation, PadKind
from padseatd.protocol.labels import labels_of

R = TypeVar("R")

NOTICE_TIME = 6.0
CHIP_TURN = 4.0
MOST_WAITING_PRESSES = 32
_WHILE_AWAY = "No pad is heard meanwhile. If it does not come back, this screen closes by itself."
_KEYS = {"south": "Enter", "start": "Enter", "east": "Esc"}


class Stage:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.explanations: list[Explanation] = []
        self.pad_kind = PadKind(None, None)
        self.needs_drawing = asyncio.Event()
        self._page = Page("")
        self._notice: tuple[str, Tone] | None = None
        self._notice_timer: asyncio.TimerHandle | None = None
        self._presses: deque[Press] = deque(maxlen=MOST_WAITING_PRESSES)
        self._woken = asyncio.Event()
        self._last_pad_type = ""

    @property
    def overview(self) -> Overview:
        return Overview(self.client.snapshot, self.explanations)

    @property
    def page(self) -> Page:
        if not self.client.connected:
            return Page(self._page.title, headline="Waiting for padseatd…", message=_WHILE_AWAY)
        if self._notice:
            return replace(self._page, message=self._notice[0], tone=self._notice[1])
        return self._page

    @property
    def pad_type_in_use(self) -> str:
        return self._last_pad_type or self.overview.first_pad_type

    def show(self, page: Page) -> None:
        self._page = replace(page, chip_turn=int(time.monotonic() / CHIP_TURN))
        self.needs_drawing.set()

    def tell(self, text: str, tone: Tone = "good") -> None:
        """Show this in place of the page's message, for a while or until `forget_notice`."""
        self.forget_notice()
        self._notice = (inert(text[:1].upper() + text[1:], 200), tone)
        self._notice_timer = asyncio.get_running_loop().call_later(NOTICE_TIME, self.forget_notice)

    def prompt(self, button: str, action: str) -> Prompt:
        """Name the button as the pad that was last used prints it."""
        if self.pad_type_in_use == "keyboard":
            return Prompt(button, _KEYS[button], action)
        unprinted = "Start" if button == "start" else ""
        return Prompt(button, labels_of(self.pad_type_in_use).get(button, unprinted), action)

    def take(self, press: Press) -> None:
        self._last_pad_type = self.overview.pad_type_of(press.presser)
        self._presses.append(press)
        self.wake()

    def wake(self) -> None:
        """Have the job look again, because something that it shows may have changed."""
        self._woken.set()
        self.needs_drawing.set()

    async def next_press(self, patience: float | None = None) -> Press | None:
        """Return None instead if anything else changes first, or after `patience` seconds."""
        if len(self._page.chips) > 2 and patience is None:
            patience = CHIP_TURN - time.monotonic() % CHIP_TURN
        if not self._presses:
            with suppress(TimeoutError):
                async with asyncio.timeout(patience):
                    await self._woken.wait()
        self._woken.clear()
        return self._presses.popleft() if self._presses else None

    async def wait_for(self, work: Awaitable[R], headline: str) -> R:
        """Show that slow work is going on. Presses that impatience makes meanwhile are dropped."""
        self.show(replace(self._page, tiles=(), prompts=(), message="", headline=headline))
        try:
            return await work
        finally:
            self.drop_presses()

    def drop_presses(self) -> None:
        self._presses.clear()

    def forget_notice(self) -> None:
        if self._notice_timer:
            self._notice_timer.cancel()
        self._notice = None
        self.needs_drawing.set()
