"""A target for tests, whose pads exist only in the daemon's memory."""

import asyncio
import errno
import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from padseatd.outputs.rumble import SeatRumble
from padseatd.protocol.input_event import EV_SYN, EVENT, RawEvent


class FakePad:
    def __init__(self) -> None:
        self.is_open = False
        self.nodes: list[str] = []
        self._changes: deque[RawEvent] = deque(maxlen=1024)
        self._values: dict[tuple[int, int], int] = {}
        self._kernel, self._ours = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._kernel.setblocking(False)
        self.fd = self._ours.fileno()

    def changes(self) -> list[RawEvent]:
        """The latest events. As in the kernel, a value that does not change makes none."""
        with suppress(BlockingIOError):
            while data := self._kernel.recv(4096):
                for _, _, kind, code, value in EVENT.iter_unpack(data):
                    if kind != EV_SYN and value != self._values.get((kind, code), 0):
                        self._values[kind, code] = value
                        self._changes.append((kind, code, value))
        return list(self._changes)

    def serve(self, rumble: SeatRumble, on_open_or_close: Callable[[], None]) -> None:
        asyncio.get_running_loop().add_reader(self._kernel, self.changes)

    def beat(self) -> None:
        """Nothing here can get stuck."""

    def stop(self) -> None:
        asyncio.get_running_loop().remove_reader(self._kernel)

    def destroy(self) -> None:
        self._ours.close()
        self._kernel.close()


class FakeTarget:
    encoder = "xbox-events"
    parts = ()
    sensors = None

    def __init__(self, name: str) -> None:
        self.name = name

    def create(self, seat: int) -> FakePad:
        return FakePad()

    def adopt(self, seat: int, fd: int) -> FakePad:
        raise OSError(errno.ENODEV, "a fake pad ends with its daemon")
