"""A seat's input."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Self

from padseatd import errors, record
from padseatd.pad import NO_BUTTONS, Button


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

    @classmethod
    def from_record(cls, data: bytes) -> Self:
        version, flags, seat, sequence, time, buttons, *axes = record.RECORD.unpack_from(data)
        if version != record.VERSION:
            raise errors.Failed(f"the stream has records of version {version}; upgrade padseatd")
        available, gap = bool(flags & record.AVAILABLE), bool(flags & record.GAP)
        return cls(seat, available, gap, sequence, time, Button(buttons), *axes)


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
        channel.setblocking(False)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> PadState:
        if self._socket is None and not self._closed:
            try:
                self._socket = await self._reopen()
                self._socket.setblocking(False)
            except errors.PadseatError:
                self._closed = True
        if self._socket is None or self._closed:
            self.close()
            raise StopAsyncIteration
        channel = self._socket
        if data := await asyncio.get_running_loop().sock_recv(channel, record.RECORD.size):
            return PadState.from_record(data)
        channel.close()
        self._socket = None
        return PadState(self.seat, gap=True)

    def close(self) -> None:
        self._closed = True
        if self._socket:
            # A reader that is waiting wakes up, and closes the socket itself.
            self._socket.shutdown(socket.SHUT_RDWR)
            self._socket = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
