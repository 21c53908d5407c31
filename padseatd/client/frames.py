"""The client for a frame loop."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from padseatd import errors
from padseatd.client.aio import Client, EventQueue
from padseatd.client.background import BackgroundLoop
from padseatd.client.edges import EdgeReader, PadFrame
from padseatd.client.state import Event, Snapshot
from padseatd.tasks import spawn

__all__ = ["Frame", "FrameClient", "PadFrame"]

R = TypeVar("R")

REOPEN_DELAY = 1.0


@dataclass(frozen=True)
class Frame:
    connected: bool
    snapshot: Snapshot
    """The state after `events`. While the daemon is away, the last one known."""
    events: list[Event]
    pads: dict[int, PadFrame]
    """For every seat of the snapshot, by number."""


class FrameClient:
    """Call `poll` once a frame. A thread does all the waiting, and reads input between frames.

        with FrameClient() as seats:
            session = seats.submit(seats.client.open_session("My game")).result()
            while playing:
                frame = seats.poll()

    The arguments are those of `Client`.
    """

    def __init__(self, bus: str | None = None, *, wait: bool = False) -> None:
        self.client = Client(bus, wait=wait)
        """Its coroutines, and those of its sessions, go through `submit`."""
        self._lock = threading.Lock()
        self._pads: dict[int, EdgeReader] = {}
        self._events = EventQueue()
        self._snapshot = Snapshot()
        self._connected = False
        self._streams_wanted = asyncio.Event()
        self._background = BackgroundLoop()
        try:
            self.submit(self._start(wait)).result()
        except BaseException:
            self.close()
            raise

    def poll(self) -> Frame:
        """Never blocks. Everything since the last poll is in the result."""
        with self._lock:
            pads = {}
            for seat in self._snapshot.seats:
                pad = self._pad(seat.seat)
                pad.drain()
                pads[seat.seat] = pad.take_frame()
            return Frame(self._connected, self._snapshot, self._events.take_all(), pads)

    def submit(self, call: Coroutine[Any, Any, R]) -> Future[R]:
        """Start a call. Wait with `result()`, or look at `done()` in a later frame.

        A refusal is raised by `result()`, and is seen nowhere else.
        """
        return self._background.submit(call)

    def close(self) -> None:
        """Calls that have not finished are cancelled."""
        self._background.close(self._stop)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def _start(self, wait: bool) -> None:
        self.client.on_event = self._follow
        await self.client.connect()
        self._follow(None)
        with suppress(*[errors.NotRunning] if wait else []):
            await self._open_streams()
        spawn(self._keep_streams_open())

    def _stop(self) -> None:
        self.client.close()
        self._follow(None)
        for pad in list(self._pads.values()):
            self._end(pad)

    def _follow(self, event: Event | None) -> None:
        with self._lock:
            if event:
                self._events.put(event)
            self._connected, self._snapshot = self.client.connected, self.client.snapshot
        self._streams_wanted.set()

    async def _keep_streams_open(self) -> None:
        delay = None
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(delay):
                    await self._streams_wanted.wait()
            self._streams_wanted.clear()
            try:
                await self._open_streams()
                delay = None
            except errors.PadseatError:
                delay = REOPEN_DELAY  # After a user switch, nothing tells us when our user is back.

    async def _open_streams(self) -> None:
        for seat in self.client.snapshot.seats if self.client.connected else ():
            with self._lock:
                pad = self._pad(seat.seat)
            if pad.socket is None:
                pad.socket = await self.client.open_input_socket(seat.seat)
                asyncio.get_running_loop().add_reader(pad.socket, self._read, pad)

    def _read(self, pad: EdgeReader) -> None:
        with self._lock:
            alive = pad.drain()
        if not alive:
            self._end(pad)
            self._streams_wanted.set()

    def _end(self, pad: EdgeReader) -> None:
        with self._lock:
            channel, pad.socket = pad.socket, None
            pad.rest()
        if channel:
            asyncio.get_running_loop().remove_reader(channel)
            channel.close()

    def _pad(self, seat: int) -> EdgeReader:
        if seat not in self._pads:
            self._pads[seat] = EdgeReader(seat)
        return self._pads[seat]
