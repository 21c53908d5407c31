"""The socket to a bus: whole messages in and out, within bounds.

dbus-next's own dies on a full socket, leaks descriptors, spins if the bus hangs up during
authentication, and knows no limits.
"""

import array
import asyncio
import os
import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from padseatd.transport import wire

MAX_HEADER_BYTES = 8 << 10
MAX_QUEUED_BYTES = 4 << 20
BACKED_UP = 256 << 10
"""With this much unsent we stop reading, so that a flood of calls cannot fill the queue."""
MESSAGES_AT_ONCE = 8

_HANDSHAKE = b"\0AUTH EXTERNAL\r\nDATA\r\nNEGOTIATE_UNIX_FD\r\nBEGIN\r\n"
_MOST_FDS = 253


async def dial(bus: str) -> socket.socket:
    """Return an authenticated socket. Raises OSError or ValueError."""
    *others, last = wire.socket_paths(bus)
    for path in others:
        with suppress(OSError):
            return await _dial(path)
    return await _dial(last)


async def _dial(path: str) -> socket.socket:
    link = socket.socket(socket.AF_UNIX)
    try:
        link.setblocking(False)  # A stalled bus with a full backlog must not hold up the loop.
        link.connect(path)
        link.sendall(_HANDSHAKE)
        heard = b""
        while not heard.endswith(b"AGREE_UNIX_FD\r\n"):
            data = await asyncio.get_running_loop().sock_recv(link, 256)
            heard += data
            if not data or b"REJECTED" in heard or b"ERROR" in heard or len(heard) > 1024:
                raise ConnectionError("it does not accept us")
    except BaseException:
        link.close()
        raise
    return link


@dataclass(slots=True)
class _Outgoing:
    data: bytes | memoryview
    expendable: bool
    fds: list[int]


class Channel:
    """`deliver` takes a message, its descriptors, and whether its body was too large to read.

    It returns true if the loop should have a turn before the next message.
    """

    def __init__(
        self,
        link: socket.socket,
        body_limit: Callable[[int], int],
        deliver: Callable[[bytes, list[int], bool], bool],
        on_close: Callable[[], None],
    ) -> None:
        self.queued_bytes = 0
        self._socket = link
        self._body_limit = body_limit
        self._deliver = deliver
        self._on_close = on_close
        self._loop = asyncio.get_running_loop()
        self._open = self._reading = True
        self._queue: deque[_Outgoing] = deque()
        self._inbox = bytearray()
        self._inbox_fds: list[int] = []
        self._missing = wire.FIXED_HEADER
        self._skip = 0
        self._too_large = False
        self._loop.add_reader(link, self._read)

    def close(self) -> None:
        if not self._open:
            return
        self._open = self._reading = False
        self._loop.remove_reader(self._socket)
        self._loop.remove_writer(self._socket)
        self._socket.close()
        close_all([*self._inbox_fds, *(fd for message in self._queue for fd in message.fds)])
        self._queue.clear()
        self.queued_bytes = 0
        self._on_close()

    def send(self, data: bytes, fds: list[int], expendable: bool) -> None:
        """Queue a message. The channel owns its descriptors from here on."""
        if not self._open:
            close_all(fds)
            return
        self._queue.append(_Outgoing(data, expendable, fds))
        self.queued_bytes += len(data)
        if len(self._queue) == 1:
            self._write()
            if self._queue:
                self._loop.add_writer(self._socket, self._drain)
        elif self.queued_bytes > MAX_QUEUED_BYTES:
            self._shed()
        if self._reading and self.queued_bytes > BACKED_UP:
            self._reading = False
            self._loop.remove_reader(self._socket)

    def _drain(self) -> None:
        self._write()
        if self._open and not self._queue:
            self._loop.remove_writer(self._socket)
        if self._open and not self._reading and self.queued_bytes <= BACKED_UP // 2:
            self._reading = True
            self._loop.add_reader(self._socket, self._read)

    def _write(self) -> None:
        while self._queue:
            head = self._queue[0]
            rights = []
            if head.fds:
                rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", head.fds))]
            try:
                sent = self._socket.sendmsg([head.data], rights, socket.MSG_NOSIGNAL)
            except BlockingIOError:
                return
            except OSError:
                self.close()
                return
            close_all(head.fds)
            self.queued_bytes -= sent
            if sent == len(head.data):
                self._queue.popleft()
            else:
                self._queue[0] = _Outgoing(memoryview(head.data)[sent:], False, [])

    def _shed(self) -> None:
        """Drop the oldest broadcasts. The newest stay, so that clients see the gap in revisions."""
        kept: deque[_Outgoing] = deque()
        for message in self._queue:
            if message.expendable and self.queued_bytes > MAX_QUEUED_BYTES // 2:
                self.queued_bytes -= len(message.data)
            else:
                kept.append(message)
        self._queue = kept
        if self.queued_bytes > MAX_QUEUED_BYTES * 3 // 4:
            self.close()

    def _read(self) -> None:
        """Never read past a message's end, so that descriptors stay with their message."""
        for _ in range(2 * MESSAGES_AT_ONCE):
            wanted = self._missing or min(self._skip, 1 << 16)
            try:
                data, fds, _, _ = socket.recv_fds(self._socket, wanted, _MOST_FDS)
            except BlockingIOError:
                return
            except OSError:
                data, fds = b"", []
            for fd in fds:
                os.set_inheritable(fd, False)
            self._inbox_fds += fds
            if not data:
                self.close()
                return
            if not self._missing:
                self._skip -= len(data)
            else:
                self._inbox += data
                self._missing -= len(data)
                if len(self._inbox) == wire.FIXED_HEADER:
                    self._measure()
            if not (self._missing or self._skip) and (self._finish() or not self._reading):
                return

    def _measure(self) -> None:
        header, body = wire.measure(self._inbox)
        self._too_large = body > self._body_limit(self._inbox[1])
        if header > MAX_HEADER_BYTES:  # The sender's name is in the header, so it gets no answer.
            self._inbox.clear()
            self._skip = header + body
        elif self._too_large:
            self._missing, self._skip = header, body
        else:
            self._missing = header + body

    def _finish(self) -> bool:
        data, fds = bytes(self._inbox), self._inbox_fds
        self._inbox, self._inbox_fds, self._missing = bytearray(), [], wire.FIXED_HEADER
        try:
            return bool(data) and self._deliver(data, fds, self._too_large)
        finally:
            close_all(fds)


def close_all(fds: list[int]) -> None:
    for fd in fds:
        with suppress(OSError):
            os.close(fd)
