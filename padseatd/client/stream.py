"""A seat's input."""

import asyncio
import math
import socket
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypedDict

from padseatd import errors
from padseatd.protocol import stream_record
from padseatd.protocol.pad import AXIS_MAX, NO_BUTTONS, NO_EXTRA_BUTTONS, Button, ExtraButton
from padseatd.tasks import spawn

DEAD_ZONE = 0.2


class StreamOptions(TypedDict, total=False):
    motion: bool
    touch: bool
    extra_buttons: bool


class Motion(NamedTuple):
    """The axes point to the right, up, and toward the player."""

    microseconds: int
    acceleration: tuple[float, float, float]
    """The acceleration is in m/s², and includes gravity."""
    rotation: tuple[float, float, float]
    """The rotation is in rad/s."""


class Finger(NamedTuple):
    touch: int
    """This number stays the same for as long as the finger is down."""
    x: float
    y: float
    """Both are 0 to 1, from the top left."""


@dataclass(frozen=True, slots=True)
class PadState:
    """The whole pad at one instant. Sticks are -32768 to 32767; triggers are 0 to 32767."""

    seat: int
    available: bool = False
    gap: bool = False
    """States before this one were missed."""
    sequence: int = 0
    microseconds: int = 0
    """The kernel's time of the input, on CLOCK_MONOTONIC."""
    buttons: Button = NO_BUTTONS
    left_x: int = 0
    left_y: int = 0
    right_x: int = 0
    right_y: int = 0
    left_trigger: int = 0
    right_trigger: int = 0
    revision: int | None = None
    """The seat has had this player and pad since this revision.

    Only records of version 2 have this field and the following ones.
    """
    player: str | None = None
    motion: Motion | None = None
    extra_buttons: ExtraButton = NO_EXTRA_BUTTONS
    fingers: tuple[Finger, ...] = ()

    @property
    def triggers(self) -> tuple[float, float]:
        """Return the left and the right trigger, each from 0 to 1."""
        return self.left_trigger / AXIS_MAX, self.right_trigger / AXIS_MAX

    @property
    def left_stick(self) -> tuple[float, float]:
        """A vector no longer than 1, and zero inside a round dead zone. Up is negative."""
        return _stick(self.left_x, self.left_y)

    @property
    def right_stick(self) -> tuple[float, float]:
        return _stick(self.right_x, self.right_y)

    @classmethod
    def from_record(cls, data: bytes) -> Self:
        version, flags, seat, sequence, time, buttons, *axes = stream_record.RECORD.unpack_from(
            data
        )
        if version not in (stream_record.VERSION, stream_record.FULL_VERSION):
            raise errors.Failed(f"the stream has records of version {version}; upgrade padseatd")
        available, gap = bool(flags & stream_record.AVAILABLE), bool(flags & stream_record.GAP)
        more = () if version == stream_record.VERSION else _more_of(data)
        return cls(seat, available, gap, sequence, time, Button(buttons), *axes, *more)


def _more_of(data: bytes) -> tuple[Any, ...]:
    revision, player, time, *values = stream_record.FULL_RECORD.unpack_from(data)[12:]
    motion = Motion(time, tuple(values[:3]), tuple(values[3:6])) if time else None
    fingers = tuple(Finger(*own) for own in (values[7:10], values[10:]) if own[0])
    player = player.rstrip(b"\0").decode(errors="replace") or None
    return revision, player, motion, ExtraButton(values[6]), fingers


class InputStream:
    """Yields every state of a seat, the present one first.

    If the daemon restarts, there is one state at rest with `gap` set, and then the stream goes
    on. It ends when it is closed, or when the daemon will not let us have it any more.
    """

    def __init__(
        self, seat: int, channel: socket.socket, reopen: Callable[[], Awaitable[socket.socket]]
    ) -> None:
        self.seat = seat
        self._socket: socket.socket | None = channel
        self._reopen = reopen
        self._closed = False
        self._wake = asyncio.Event()
        self._reopening: asyncio.Task[None] | None = None
        self._loop = asyncio.get_running_loop()
        channel.setblocking(False)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> PadState:
        """Cancelling the wait, as a timeout does, loses no state."""
        while not self._closed:
            self._wake.clear()
            if self._socket is None:
                self._reopening = self._reopening or spawn(self._open_again())
            else:
                try:
                    data = self._socket.recv(stream_record.FULL_RECORD.size)
                except BlockingIOError:
                    self._loop.add_reader(self._socket, self._readable)
                else:
                    if data:
                        return PadState.from_record(data)
                    self._drop_socket()
                    return PadState(self.seat, gap=True)
            await self._wake.wait()
        raise StopAsyncIteration

    def close(self) -> None:
        self._closed = True
        self._drop_socket()
        if self._reopening:
            self._reopening.cancel()
        self._wake.set()

    async def wait_closed(self) -> None:
        if self._reopening:
            await asyncio.wait([self._reopening])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def _open_again(self) -> None:
        try:
            self._socket = await self._reopen()
            self._socket.setblocking(False)
        except errors.PadseatError:
            self._closed = True
        finally:
            self._reopening = None
            self._wake.set()

    def _readable(self) -> None:
        if self._socket:
            self._loop.remove_reader(self._socket)
        self._wake.set()

    def _drop_socket(self) -> None:
        if self._socket:
            self._loop.remove_reader(self._socket)
            self._socket.close()
            self._socket = None


def _stick(x: int, y: int) -> tuple[float, float]:
    length = math.hypot(x, y)
    if length <= DEAD_ZONE * AXIS_MAX:
        return 0.0, 0.0
    push = min(1.0, (length / AXIS_MAX - DEAD_ZONE) / (1 - DEAD_ZONE))
    return x / length * push, y / length * push
