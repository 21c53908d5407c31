"""An open evdev node."""

import ctypes
import errno
import os
import struct
import time
from collections.abc import Callable
from fcntl import ioctl
from pathlib import Path

from evdev import ecodes, ff

from padseatd.devices import indicators
from padseatd.devices.backend import Battery, Grab, Rumble
from padseatd.devices.ioctl import READ, WRITE, request
from padseatd.devices.node import Node, Range
from padseatd.protocol.input_event import EV_ABS, EV_KEY, EVENT, RawEvent

_ABSINFO = struct.Struct("6i")
_KEY_BYTES = 96
_GET_KEYS = request(READ, "E", 0x18, _KEY_BYTES)
_UPLOAD = request(WRITE, "E", 0x80, ctypes.sizeof(ff.Effect))
_ERASE = request(WRITE, "E", 0x81, 4)
_GRAB = request(WRITE, "E", 0x90, 4)
_SET_CLOCK = request(WRITE, "E", 0xA0, 4)


class EvdevHandle:
    def __init__(self, node: Node, open_for_writing: Callable[[str], int]) -> None:
        self._node = node
        self._open_for_writing = open_for_writing
        mode = os.O_RDWR if node.description.effects else os.O_RDONLY
        self.fd = os.open(node.path, mode | os.O_NONBLOCK)
        try:
            self._require_present()  # Event numbers are reused.
            ioctl(self.fd, _SET_CLOCK, struct.pack("i", time.CLOCK_MONOTONIC))
        except OSError:
            self.close()
            raise

    def ranges(self) -> dict[int, Range]:
        return {code: Range(*self._axis(code)[1:]) for code in self._node.description.axes}

    def state(self) -> list[RawEvent]:
        description = self._node.description
        down = _keys_down(self.fd)
        keys = [(EV_KEY, code, down >> code & 1) for code in description.keys]
        return keys + [(EV_ABS, code, self._axis(code)[0]) for code in description.axes]

    def grab(self, only_at_rest: bool) -> Grab:
        if not only_at_rest:
            return self._grab()
        # Asking through our own descriptor would discard key events that are still unread.
        with open(self._node.path, "rb", buffering=0) as observer:
            return "key-down" if _keys_down(observer.fileno()) else self._grab()

    def ungrab(self) -> None:
        ioctl(self.fd, _GRAB, 0)

    def upload(self, rumble: Rumble, slot: int) -> int:
        effect = ff.Effect(type=ecodes.FF_RUMBLE, id=slot)
        effect.ff_replay = ff.Replay(rumble.length, rumble.delay)
        effect.u.ff_rumble_effect = ff.Rumble(rumble.strong, rumble.weak)
        ioctl(self.fd, _UPLOAD, effect)
        return int(effect.id)

    def play(self, slot: int, count: int) -> None:
        os.write(self.fd, EVENT.pack(0, 0, ecodes.EV_FF, slot, count))

    def erase(self, slot: int) -> None:
        ioctl(self.fd, _ERASE, slot)

    def show_seat(self, seat: int) -> None:
        for path, value in indicators.led_writes(Path(self._node.key), seat):
            with open(self._open_for_writing(str(path)), "wb", buffering=0) as attribute:
                self._require_present()  # An Xbox ring's name passes to the next pad.
                attribute.write(value.encode())

    def battery(self) -> Battery | None:
        return indicators.read_battery(Path(self._node.key))

    def close(self) -> None:
        os.close(self.fd)

    def _require_present(self) -> None:
        """If the device is still here, what was just opened by name is its own."""
        if not Path(self._node.key, Path(self._node.path).name).exists():
            raise OSError(errno.ENODEV, os.strerror(errno.ENODEV))

    def _grab(self) -> Grab:
        try:
            ioctl(self.fd, _GRAB, 1)
        except OSError as error:
            if error.errno == errno.EBUSY:
                return "held-elsewhere"
            raise
        return "taken"

    def _axis(self, code: int) -> tuple[int, ...]:
        get_axis = request(READ, "E", 0x40 + code, _ABSINFO.size)
        return _ABSINFO.unpack(ioctl(self.fd, get_axis, bytes(_ABSINFO.size)))


def _keys_down(fd: int) -> int:
    return int.from_bytes(ioctl(fd, _GET_KEYS, bytes(_KEY_BYTES)), "little")
