"""Follows the daemon for as long as the user's session bus lasts."""

import asyncio
import signal
import sys
from argparse import Namespace
from collections import deque
from contextlib import suppress

from padseatd import errors
from padseatd.cli.notify.awake import keep_awake
from padseatd.cli.notify.board import Board
from padseatd.cli.notify.opener import Opener, is_screen_open
from padseatd.cli.notify.popup import OWN_NAME, Popup
from padseatd.cli.notify.words import Occasion, Present
from padseatd.client import Client, Event
from padseatd.text import escape_controls
from padseatd.transport.connection import BusError, Connection

PAUSE = 0.25
"""Events that come together are told together."""
MAX_WAITING = 256

_DO_NOT_QUEUE, _PRIMARY_OWNER = 4, 1


class Notifier:
    def __init__(self, client: Client, popup: Popup, daemons_bus: str | None) -> None:
        self._client = client
        self._popup = popup
        self._before = client.snapshot
        self._occasions: deque[Occasion] = deque(maxlen=MAX_WAITING)
        self._changed = asyncio.Event()
        self._complaint = ""
        self._opener = Opener(client, daemons_bus, self._take)
        client.on_event = self._take

    async def run(self) -> None:
        board, loop = Board(), asyncio.get_running_loop()
        try:
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(board.next_change):
                        await self._changed.wait()
                    await asyncio.sleep(PAUSE)
                present = await self._present()
                self._changed.clear()
                board.update(list(self._occasions), present, loop.time())
                self._occasions.clear()
                await self._show(board.texts)
        finally:
            await self._show([])

    def _take(self, event: Event) -> None:
        self._opener.take(event)
        # The controllers screen shows all that happens while it is open.
        if not is_screen_open(self._client):
            self._occasions.append(Occasion(event, self._before))
        self._before = self._client.snapshot
        self._changed.set()

    async def _present(self) -> Present | None:
        with suppress(errors.PadseatError):
            while (snapshot := self._client.snapshot).on_screen and not is_screen_open(
                self._client
            ):
                explanations = await self._client.explain()
                if snapshot is self._client.snapshot:
                    return Present(snapshot, explanations)
        return None

    async def _show(self, lines: list[str]) -> None:
        try:
            await self._popup.show(lines)
        except (BusError, OSError) as error:
            complaint = f"padseatctl: a message was not shown: {escape_controls(str(error))}"
            if lines and complaint != self._complaint:
                self._complaint = complaint
                print(f"{complaint}; 'padseatctl doctor' may know why", file=sys.stderr)


def notify(arguments: Namespace) -> int:
    asyncio.run(_serve(arguments.bus))
    return 0


async def _serve(daemons_bus: str | None) -> None:
    desktop = await Connection.open("session")
    async with Client(daemons_bus, wait=True) as client:
        notifier = Notifier(client, Popup(desktop), daemons_bus)
        (granted,) = await desktop.ask_driver("RequestName", "su", OWN_NAME, _DO_NOT_QUEUE)
        if granted != _PRIMARY_OWNER:
            raise errors.Failed("messages are shown already, by another 'padseatctl notify'")
        work = asyncio.create_task(notifier.run())
        awake = asyncio.create_task(keep_awake(client.bus))
        work.add_done_callback(lambda _: awake.cancel())
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, work.cancel)
        logout = asyncio.create_task(desktop.closed.wait())
        logout.add_done_callback(lambda _: work.cancel())
        with suppress(asyncio.CancelledError):
            await work
