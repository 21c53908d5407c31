"""The whole screen but its window: it holds the pads' input, and runs the jobs."""

import asyncio
from contextlib import suppress

from padseatd import errors
from padseatd.cli.pads import power_off_warning
from padseatd.cli.screen.jobs import home
from padseatd.cli.screen.presses import PadListener, Press
from padseatd.cli.screen.stage import Stage
from padseatd.client import Client, Event
from padseatd.protocol import names

TIMEOUT = 8.0
"""If we hang, games have their input back after this many seconds."""
OPENING_TIMEOUT = 45.0
"""Opening the window blocks, and may take long on a slow machine."""
DAEMON_PATIENCE = 30.0
"""Without the daemon no pad can close the screen, so after this long it closes by itself."""

_KEYS = {
    **{arrow: f"dpad_{arrow}" for arrow in ("up", "down", "left", "right")},
    **dict.fromkeys(("return", "enter", "space"), "south"),
    **dict.fromkeys(("escape", "backspace"), "east"),
    "tab": "dpad_right",
    **{str(seat): str(seat) for seat in range(1, names.MAX_SEATS + 1)},
}


class Controllers:
    def __init__(self, client: Client) -> None:
        self.stage = Stage(client)
        self.pads = PadListener(client, self.stage.take, self.stage.needs_drawing.set)
        self._client = client
        self._has_input = False
        self._changed = asyncio.Event()
        self._lost_input = asyncio.Event()
        client.on_event = self._take

    async def open(self) -> None:
        """Raises InterceptionBusy if another program has all the input."""
        await self._hold_input(OPENING_TIMEOUT)
        await self._refresh()

    async def run(self) -> None:
        """Return when the screen is to close."""
        works = (home.run(self.stage), self._follow(), self._renew(), self._lost_input.wait())
        tasks = [asyncio.create_task(work) for work in works]
        try:
            await next(asyncio.as_completed(tasks))
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await self.pads.close()

    def press_key(self, key: str) -> None:
        """A keyboard that has a seat is heard through that, and must not count twice."""
        overview = self.stage.overview
        seats = (seat.seat for seat in self._client.snapshot.seats if seat.available)
        is_seated = any(overview.pad_type_of(seat) == "keyboard" for seat in seats)
        if key in _KEYS and (not is_seated or key == "escape" or key.isdigit()):
            self.stage.take(Press(_KEYS[key]))

    def _take(self, event: Event) -> None:
        if event.event == names.BUTTONS_CHANGED:
            self.pads.buttons_changed(event)
            return
        if event.event == "PowerOffSoon":  # The desktop shows no messages while we are open.
            self.stage.tell(power_off_warning(event.seat), "warning")
        held = self._client.snapshot.interception
        had_input, self._has_input = self._has_input, bool(held and held.name == names.SCREEN_NAME)
        # Somebody has taken the input back for the game, so we must get out of its way.
        if event.event == "InterceptionChanged" and had_input and not self._has_input:
            self._lost_input.set()
        self._changed.set()
        self.stage.wake()

    async def _hold_input(self, timeout: float) -> None:
        try:
            await self._client.intercept(
                names.SCREEN_NAME, all_input=True, unseated_pads=True, timeout=timeout
            )
        except errors.InterceptionBusy:
            # Beside a launcher that has only reserved Guide we still hear the seats, as games do.
            if (held := (await self._client.sync()).interception) and held.all_input:
                raise

    async def _renew(self) -> None:
        """It waits first, so that the slow first picture still has the time for opening."""
        while True:
            await asyncio.sleep(TIMEOUT / 8)
            if self._lost_input.is_set():
                return
            if not self._client.connected:
                await self._wait_for_daemon()
            with suppress(errors.NotRunning):
                await self._hold_input(TIMEOUT)
            # No event tells of a new kind of pad, or that a raw stream can be opened again.
            self._changed.set()

    async def _wait_for_daemon(self) -> None:
        try:
            await asyncio.wait_for(self._client.until(lambda _: True), DAEMON_PATIENCE)
        except TimeoutError:
            raise errors.NotRunning("padseatd has stopped") from None

    async def _follow(self) -> None:
        while await self._changed.wait():
            self._changed.clear()
            with suppress(errors.NotRunning):
                await self._refresh()

    async def _refresh(self) -> None:
        self.pads.follow_snapshot()
        answers = (await self._client.explain(), await self._client.pad_kind())
        if answers != (self.stage.explanations, self.stage.pad_kind):
            self.stage.explanations, self.stage.pad_kind = answers
            self.stage.wake()
