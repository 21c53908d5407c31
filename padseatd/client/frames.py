"""The client for a frame loop."""

from collections.abc import Coroutine, Iterable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self, TypeVar, Unpack

from padseatd import errors
from padseatd.client.aio import Client, EventQueue
from padseatd.client.background import BackgroundLoop
from padseatd.client.edges import PadFrame, Tracks
from padseatd.client.inputs import Inputs
from padseatd.client.state import Event, Snapshot
from padseatd.client.stream import StreamOptions
from padseatd.protocol.names import MAX_SEATS
from padseatd.tasks import spawn

__all__ = ["Frame", "FrameClient", "PadFrame"]

R = TypeVar("R")


@dataclass(frozen=True)
class Frame:
    connected: bool
    snapshot: Snapshot
    """The state after `events`. While the daemon is away, no seat in it is available."""
    events: list[Event]
    pads: dict[int, PadFrame]
    """Every seat of the snapshot has an entry, with the input of the player shown there."""


class FrameClient:
    """Call `poll` once a frame. A thread does all the waiting, and reads input between frames.

        with FrameClient() as seats:
            session = seats.submit(seats.client.open_session("My game")).result()
            while playing:
                frame = seats.poll()

    `bus` and `wait` are those of `Client`. With `seats`, only these are read, and the others rest.
    """

    def __init__(
        self,
        bus: str | None = None,
        *,
        wait: bool = False,
        seats: Iterable[int] = range(1, MAX_SEATS + 1),
        **options: Unpack[StreamOptions],
    ) -> None:
        wanted = dict.fromkeys(seats, options)
        for seat in wanted.keys() - range(1, MAX_SEATS + 1):
            raise errors.InvalidSeat(f"there is no seat {seat!r}; seats are 1 to {MAX_SEATS}")
        self.client = Client(bus, wait=wait)
        """Pass this client's coroutines, and those of its sessions, to `submit`."""
        self.client.is_alive = self._was_polled
        self._tracks = Tracks()
        self._inputs = Inputs(self.client, self._tracks.take)
        self._inputs.wanted = wanted
        self._events = EventQueue()
        self._snapshot = Snapshot()
        self._connected = self._polled = False
        self._background = BackgroundLoop()
        try:
            self.submit(self._start(wait)).result()
        except BaseException:
            self.close()
            raise

    def poll(self) -> Frame:
        """Return everything that has happened since the last poll. This never blocks."""
        with self._inputs.lock:
            self._polled = True
            self._inputs.drain()
            pads = self._tracks.take_frames(self._snapshot, self._inputs.wanted)
            return Frame(self._connected, self._snapshot, self._events.take_all(), pads)

    def submit(self, call: Coroutine[Any, Any, R]) -> Future[R]:
        """Start a call. Wait with `result()`, or look at `done()` in a later frame.

        A refusal is raised by `result()`, and is seen nowhere else.
        """
        return self._background.submit(call)

    def close(self) -> None:
        """Detaches from the session. Calls that have not finished are cancelled."""
        self.__exit__(None, None, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        try:
            with suppress(errors.NotRunning):  # It was closed already.
                self.submit(self.client.release_session(error)).result()
        finally:
            self._background.close(self._stop)

    async def _start(self, wait: bool) -> None:
        self.client.on_event = self._follow
        await self.client.connect()
        self._follow(None)
        with suppress(*[errors.NotRunning] if wait else []):
            await self._inputs.open_missing()
        spawn(self._inputs.keep_open())

    def _stop(self) -> None:
        self.client.close()
        self._follow(None)
        self._inputs.close_all()

    def _follow(self, event: Event | None) -> None:
        with self._inputs.lock:
            if event:
                self._events.put(event)
            self._connected, self._snapshot = self.client.connected, self.client.snapshot
        self._inputs.changed.set()

    def _was_polled(self) -> bool:
        """Only a poll shows that the game is alive, since our thread goes on while it is frozen."""
        polled, self._polled = self._polled, False
        return polled
