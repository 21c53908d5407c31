"""A virtual pad that is a HID device, which a real driver of the kernel binds to."""

import asyncio
import errno
import os
import select
import struct
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from glob import glob
from pathlib import Path
from typing import NamedTuple, Self

from padseatd.outputs.rumble import SeatRumble

BIND_TIMEOUT = 10.0

_DESTROY, _OPEN, _CLOSE, _OUTPUT, _GET, _GET_REPLY, _CREATE, _SET, _SET_REPLY = (
    1, 4, 5, 6, 9, 10, 11, 13, 14,
)  # fmt: skip
_EVENT_SIZE, _OUTPUT_SIZE_AT = 4380, 4100
_QUEUE_LENGTH = 31


class HidModel(NamedTuple):
    name: str
    bus: int
    vendor: int
    product: int
    version: int
    descriptor: bytes
    made_last: str = "hidraw/*"
    """The driver has finished once this path exists in sysfs."""


def address_of(seat: int) -> str:
    """The address is locally administered, so no real pad has it.

    SDL matches a pad and its sensors by it.
    """
    return f"02:70:73:00:00:{seat:02x}"


class HidPad:
    has_motors = False

    def __init__(self, fd: int, seat: int, phys: str) -> None:
        self.fd = fd
        self.seat = seat
        self.is_open = False
        self.rumble: SeatRumble | None = None
        self._phys = phys
        self._on_open_or_close: Callable[[], None] = lambda: None

    @property
    def syspath(self) -> str:
        for path in sorted(glob("/sys/devices/virtual/misc/uhid/0*"), reverse=True):
            with suppress(OSError):
                if f"HID_PHYS={self._phys}\n".encode() in Path(path, "uevent").read_bytes():
                    return path
        return "/nonexistent"

    @cached_property
    def nodes(self) -> list[str]:
        """Searching sysfs is slow, and these are asked for while a returning player waits."""
        inputs = f"{self.syspath}/input/input*"
        return glob(f"{inputs}/event*") + glob(f"{inputs}/js*")

    def feature(self, number: int) -> bytes:
        """The feature report, or nothing if there is no such one."""
        return b""

    def output(self, report: bytes, rumble: SeatRumble) -> None:
        """A game or the driver has sent the report."""

    def create(self, model: HidModel) -> Self:
        """Answer the driver until it has bound. A failure closes the descriptor."""
        texts = (text.encode() for text in (model.name, self._phys, address_of(self.seat)))
        header = struct.pack(
            "<I128s64s64sHH4I", _CREATE, *texts, len(model.descriptor), *model[1:5], 0
        )
        deadline = time.monotonic() + BIND_TIMEOUT
        try:
            os.write(self.fd, header + model.descriptor)
            while not glob(f"{self.syspath}/{model.made_last}"):
                if time.monotonic() > deadline:
                    raise OSError(errno.ETIMEDOUT, f"its driver did not bind to '{model.name}'")
                select.select([self.fd], [], [], 0.01)
                self._read()
            self._read()
        except OSError:
            self.destroy()
            raise
        return self

    def serve(self, rumble: SeatRumble, on_open_or_close: Callable[[], None]) -> None:
        self.rumble, self._on_open_or_close = rumble, on_open_or_close
        asyncio.get_running_loop().add_reader(self.fd, self._read)

    def beat(self) -> None:
        """The kernel times its own requests out."""

    def stop(self) -> None:
        asyncio.get_running_loop().remove_reader(self.fd)

    def destroy(self) -> None:
        with suppress(OSError):  # Closing is not enough while systemd has a copy.
            os.write(self.fd, struct.pack("<I", _DESTROY))
        os.close(self.fd)

    def _read(self) -> None:
        try:
            for _ in range(_QUEUE_LENGTH):
                self._handle(os.read(self.fd, _EVENT_SIZE).ljust(_EVENT_SIZE, b"\0"))
        except BlockingIOError:
            return
        # The queue was full, so the kernel may have dropped the newest events. Assume what does
        # least harm: the game has stopped its rumble, and it has the pad open.
        if self.rumble and self.has_motors:
            self.rumble.set_motors(0, 0)
        self.is_open = True
        self._on_open_or_close()

    def _handle(self, event: bytes) -> None:
        kind, request, number = struct.unpack_from("<IIB", event)
        if kind in (_OPEN, _CLOSE):
            self.is_open = kind == _OPEN
            self._on_open_or_close()
        elif kind == _OUTPUT and self.rumble:
            (size,) = struct.unpack_from("<H", event, _OUTPUT_SIZE_AT)
            self.output(event[4 : 4 + size], self.rumble)
        elif kind == _GET:
            data = self.feature(number)
            failure = 0 if data else errno.EIO
            os.write(self.fd, struct.pack("<IIHH", _GET_REPLY, request, failure, len(data)) + data)
        elif kind == _SET:
            os.write(self.fd, struct.pack("<IIH", _SET_REPLY, request, errno.EIO))
