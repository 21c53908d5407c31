"""Keeps several seats' streams open, and reads them as one."""

import asyncio
import ctypes
import errno
import socket
import threading
from collections.abc import Callable
from contextlib import suppress

from padseatd import errors
from padseatd.client.aio import Client
from padseatd.client.stream import PadState, StreamOptions
from padseatd.protocol import stream_record

REOPEN_DELAY = 1.0

# socket.recv lets go of the GIL, and a busy game may take 5 ms to give it back. That is too slow
# for a moving stick, and the stream would overflow. A call through PyDLL keeps the GIL.
_recv = ctypes.PyDLL(None, use_errno=True).recv
_recv.argtypes = [ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]
_recv.restype = ctypes.c_ssize_t


class Inputs:
    """`take` gets each player's states in order, also when they move to another seat.

    It is called with `lock` held. Only `drain` may be called from outside the client's loop.
    """

    def __init__(self, client: Client, take: Callable[[PadState], object]) -> None:
        self.lock = threading.RLock()
        self.wanted: dict[int, StreamOptions] = {}
        self.changed = asyncio.Event()
        """Set this when a stream may be missing, so that it is opened."""
        self._client = client
        self._take = take
        self._sockets: dict[int, socket.socket] = {}
        self._latest: dict[int, PadState] = {}
        self._buffer = ctypes.create_string_buffer(stream_record.FULL_RECORD.size)

    async def open(self, seat: int, options: StreamOptions) -> None:
        """Open a stream for the seat, in place of the one that it has."""
        # With any option the records are of version 2, which name their player.
        full: StreamOptions = {"motion": False, **options}
        channel = await self._client.open_input_socket(seat, **full)
        self.close(seat, rest=False)
        with self.lock:
            self._sockets[seat] = channel
        asyncio.get_running_loop().add_reader(channel, self._readable, seat)

    async def open_missing(self) -> None:
        if not self._client.connected:
            return
        for seat in self._client.snapshot.seats:
            if seat.seat in self.wanted and seat.seat not in self._sockets:
                await self.open(seat.seat, self.wanted[seat.seat])

    async def keep_open(self) -> None:
        delay = None
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(delay):
                    await self.changed.wait()
            self.changed.clear()
            try:
                await self.open_missing()
                delay = None
            except errors.PadseatError:
                delay = REOPEN_DELAY  # After a user switch, nothing tells us when our user is back.

    def close(self, seat: int, rest: bool = True) -> None:
        with self.lock:
            if channel := self._sockets.pop(seat, None):
                asyncio.get_running_loop().remove_reader(channel)
                channel.close()
            if rest and (last := self._latest.pop(seat, None)):
                self._take(PadState(seat, gap=True, revision=0, player=last.player))

    def close_all(self) -> None:
        for seat in list(self._sockets):
            self.close(seat)

    def drain(self, seats: list[int] | None = None) -> list[int]:
        """Hand on all that waits, and return the seats whose streams have ended."""
        with self.lock:
            states: list[PadState] = []
            ended: set[int] = set()
            # Where a player turns up, their last states may still wait in another stream.
            while self._read(list(self._sockets) if seats is None else seats, states, ended):
                seats = None
            for state in sorted(states, key=lambda state: state.revision or 0):
                self._take(state)
            return list(ended)

    def _read(self, seats: list[int], states: list[PadState], ended: set[int]) -> bool:
        """Read what waits, and return whether any seat has another player now."""
        moved, buffer = False, self._buffer
        for seat in seats:
            fd = self._sockets[seat].fileno()
            while (size := _recv(fd, buffer, len(buffer), socket.MSG_DONTWAIT)) > 0:
                states.append(state := PadState.from_record(buffer.raw))
                moved |= state.player != self._latest.get(seat, state).player
                self._latest[seat] = state
            if size == 0 or ctypes.get_errno() not in (errno.EAGAIN, errno.EINTR):
                ended.add(seat)
        return moved

    def _readable(self, seat: int) -> None:
        for ended in self.drain([seat]):
            self.close(ended)
            self.changed.set()
