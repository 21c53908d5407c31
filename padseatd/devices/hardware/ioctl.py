"""The ioctl calls that reading an evdev node needs.

python-evdev's wrappers hold the GIL while the kernel blocks, cannot choose a clock or adopt a
descriptor, and fail on a name that is not UTF-8. So we take its constants and structures, and
make the calls through `fcntl`.
"""

import errno
import os
import struct
import time
from fcntl import ioctl

from padseatd.protocol.input_event import EV_KEY, RawEvent
from padseatd.system.ioctl_numbers import READ, WRITE, request

_ABSINFO, _KEY_BYTES = struct.Struct("6i"), 96


def open_node(key: str, path: str, mode: int) -> int:
    """Open the node so that it does not block, and gives monotonic timestamps."""
    fd = os.open(path, mode | os.O_NONBLOCK)
    try:
        # Event numbers are reused. If the device is still here, what we opened is its own node.
        if not os.path.exists(f"{key}/{os.path.basename(path)}"):
            raise OSError(errno.ENODEV, os.strerror(errno.ENODEV))
        ioctl(fd, request(WRITE, "E", 0xA0, 4), struct.pack("i", time.CLOCK_MONOTONIC))
    except OSError:
        os.close(fd)
        raise
    return fd


def state_of(fd: int, controls: list[tuple[int, int]]) -> list[RawEvent]:
    down = keys_down(fd)
    return [(t, c, down >> c & 1 if t == EV_KEY else axis_of(fd, c)[0]) for t, c in controls]


def keys_down(fd: int) -> int:
    bits = ioctl(fd, request(READ, "E", 0x18, _KEY_BYTES), bytes(_KEY_BYTES))
    return int.from_bytes(bits, "little")


def axis_of(fd: int, code: int) -> tuple[int, ...]:
    """Return the axis's value, followed by the fields of its `Range`."""
    get_axis = request(READ, "E", 0x40 + code, _ABSINFO.size)
    return _ABSINFO.unpack(ioctl(fd, get_axis, bytes(_ABSINFO.size)))
