"""Follows the daemon for the monitor: its events, its explanations and each seat's input."""

import asyncio
import socket
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from padseatd import errors
from padseatd.client import Client, Event, Explanation, PadState
from padseatd.protocol.stream_record import RECORD

FRAME = 1 / 30
MAX_EVENTS = 100
RETRY = 0.5
RETRY_REFUSED = 3.0
"""A refused stream is tried again this often, as nothing announces a change of active user."""


class Feed:
    def __init__(
        self, client: Client, on_change: Callable[[], None], on_input: Callable[[int], None]
    ) -> None:
        self.events: deque[tuple[str, Event]] = deque(maxlen=MAX_EVENTS)
        """Each event has its time of day, and the newest is first."""
        self.explanations: list[Explanation] = []
        self.pads: dict[int, PadState] = {}
        self.may_read_input = True
        self._client = client
        self._on_change = on_change
        self._on_input = on_input

    async def run(self) -> None:
        events, readers = self._client.events(), list[asyncio.Task[None]]()
        async with asyncio.TaskGroup() as group:
            while True:
                seats = len(self._client.snapshot.seats)
                while len(readers) < seats:
                    readers.append(group.create_task(self._follow(len(readers) + 1)))
                while len(readers) > seats:
                    readers.pop().cancel()
                self._on_change()
                try:
                    self.explanations = await self._client.explain()
                except errors.PadseatError:
                    self.explanations = []
                self._on_change()
                if (first := await anext(events, None)) is None:
                    break
                await asyncio.sleep(FRAME)  # A burst of events is drawn once.
                clock = time.strftime("%H:%M:%S")
                self.events.extendleft((clock, e) for e in [first, *events.take_all()] if e.reason)
            for reader in readers:
                reader.cancel()

    async def _follow(self, seat: int) -> None:
        while True:
            with suppress(errors.PadseatError, OSError):
                try:
                    await self._client.until(lambda _: True)
                    with await self._client.open_input_socket(seat) as channel:
                        self._set_may_read(True)
                        await self._read(seat, channel)
                except errors.NotAuthorized:
                    self._set_may_read(False)
            self._show(PadState(seat))
            await asyncio.sleep(RETRY if self.may_read_input else RETRY_REFUSED)

    async def _read(self, seat: int, channel: socket.socket) -> None:
        """A pad reports far more often than a terminal can draw, so take a frame's worth."""
        channel.setblocking(False)
        while data := await asyncio.get_running_loop().sock_recv(channel, RECORD.size):
            state = PadState.from_record(data)
            tapped = state.buttons
            with suppress(BlockingIOError):
                while data := channel.recv(RECORD.size):
                    state = PadState.from_record(data)
                    tapped |= state.buttons
            self._show(replace(state, buttons=tapped))
            await asyncio.sleep(FRAME)
            if tapped != state.buttons:
                self._show(state)

    def _show(self, state: PadState) -> None:
        self.pads[state.seat] = state
        self._on_input(state.seat)

    def _set_may_read(self, allowed: bool) -> None:
        if allowed != self.may_read_input:
            self.may_read_input = allowed
            self._on_change()
