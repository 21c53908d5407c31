"""The client for a frame loop."""

import asyncio
import socket
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from padseatd import errors
from padseatd.client.aio import Client, EventQueue
from padseatd.client.background import BackgroundLoop
from padseatd.client.state import Event, Snapshot
from padseatd.client.stream import PadState
from padseatd.pad import Button
from padseatd.record import RECORD
from padseatd.tasks import Chore, spawn

R = TypeVar("R")

MAX_EDGES = 65536
REOPEN_DELAY = 1.0


@dataclass(frozen=True)
class PadFrame:
    """One seat since the last poll. A quick tap is in both `pressed` and `released`."""

    state: PadState
    edges: tuple[tuple[Button, bool], ...] = ()
    """Each button that went down (True) or up, in order."""

    @property
    def pressed(self) -> Button:
        return Button(sum({button for button, down in self.edges if down}))

    @property
    def released(self) -> Button:
        return Button(sum({button for button, down in self.edges if not down}))


@dataclass(frozen=True)
class Frame:
    connected: bool
    snapshot: Snapshot
    events: list[Event]
    pads: dict[int, PadFrame]
    """For every seat of the snapshot, by number."""


class _Pad:
    def __init__(self, seat: int) -> None:
        self.state = PadState(seat)
        self.edges: list[tuple[Button, bool]] = []
        self.socket: socket.socket | None = None

    def drain(self) -> bool:
        """False once the stream has ended."""
        while self.socket:
            try:
                data = self.socket.recv(RECORD.size)
            except BlockingIOError:
                return True
            state = PadState.from_record(data) if data else PadState(self.state.seat, gap=True)
            changed = state.buttons ^ self.state.buttons
            self.edges += [(button, button in state.buttons) for button in changed]
            del self.edges[:-MAX_EDGES]
            self.state = state
            if not data:
                break
        return False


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
        self._pads: dict[int, _Pad] = {}
        self._events = EventQueue()
        self._snapshot = Snapshot()
        self._opener = Chore(self._open_streams)
        self._background = BackgroundLoop()
        try:
            self.submit(self._start()).result()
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
                pads[seat.seat] = PadFrame(pad.state, tuple(pad.edges))
                pad.edges.clear()
            return Frame(self.client.connected, self._snapshot, self._events.take_all(), pads)

    def submit(self, call: Coroutine[Any, Any, R]) -> Future[R]:
        """Start a call. Wait with `result()`, or look at `done()` in a later frame."""
        return self._background.submit(call)

    def close(self) -> None:
        self._background.close(self._stop)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def _start(self) -> None:
        events = self.client.events()
        await self.client.connect()
        self._snapshot = self.client.snapshot
        spawn(self._follow(events))
        self._opener.request()
        await self._opener.done()
        if self._refusal:
            raise self._refusal

    def _stop(self) -> None:
        self.client.close()
        for pad in list(self._pads.values()):
            self._end(pad)

    async def _follow(self, events: EventQueue) -> None:
        async for first in events:
            with self._lock:
                for event in [first, *events.take_all()]:
                    self._events.put(event)
                self._snapshot = self.client.snapshot
            self._opener.request()

    async def _open_streams(self) -> None:
        self._refusal: errors.PadseatError | None = None
        for seat in self.client.snapshot.seats if self.client.connected else ():
            with self._lock:
                pad = self._pad(seat.seat)
            if pad.socket is None:
                try:
                    channel = await self.client.open_input_socket(seat.seat)
                except errors.PadseatError as error:
                    # After a user switch, nothing tells us when our user is back.
                    self._refusal = error
                    self._opener.request_in(REOPEN_DELAY)
                    return
                channel.setblocking(False)
                pad.socket = channel
                asyncio.get_running_loop().add_reader(channel, self._read, pad)

    def _read(self, pad: _Pad) -> None:
        with self._lock:
            alive = pad.drain()
        if not alive:
            self._end(pad)
            self._opener.request()

    def _end(self, pad: _Pad) -> None:
        with self._lock:
            if pad.socket:
                asyncio.get_running_loop().remove_reader(pad.socket)
                pad.socket.close()
                pad.socket = None

    def _pad(self, seat: int) -> _Pad:
        if seat not in self._pads:
            self._pads[seat] = _Pad(seat)
        return self._pads[seat]
