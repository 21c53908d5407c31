"""An open evdev node."""

import ctypes
import errno
import os
from collections.abc import Callable
from fcntl import ioctl
from pathlib import Path

from evdev import ecodes, ff

from padseatd.devices.hardware.backend import Battery, Grab, Rumble
from padseatd.devices.hardware.battery import read_battery
from padseatd.devices.hardware.ioctl import (
    WRITE,
    axis_of,
    keys_down,
    open_node,
    request,
    require_present,
    state_of,
)
from padseatd.devices.hardware.leds import led_writes
from padseatd.devices.node import Node, Range
from padseatd.protocol.colours import Colour
from padseatd.protocol.input_event import EV_ABS, EV_KEY, EVENT, RawEvent

_UPLOAD = request(WRITE, "E", 0x80, ctypes.sizeof(ff.Effect))
_ERASE = request(WRITE, "E", 0x81, 4)
_GRAB = request(WRITE, "E", 0x90, 4)


class EvdevHandle:
    def __init__(self, node: Node, open_for_writing: Callable[[str], int]) -> None:
        self._node = node
        self._open_for_writing = open_for_writing
        mode = os.O_RDWR if node.description.effects else os.O_RDONLY
        self.fd = open_node(node.key, node.path, mode)

    def ranges(self) -> dict[int, Range]:
        return {code: Range(*axis_of(self.fd, code)[1:]) for code in self._node.description.axes}

    def positions(self) -> dict[int, int]:
        return {code: axis_of(self.fd, code)[0] for code in self._node.description.axes}

    def state(self) -> list[RawEvent]:
        description = self._node.description
        keys = [(EV_KEY, code) for code in description.keys]
        return state_of(self.fd, keys + [(EV_ABS, code) for code in description.axes])

    def grab(self, only_at_rest: bool) -> Grab:
        if not only_at_rest:
            return self._grab()
        # Asking through our own descriptor would discard key events that are still unread.
        with open(self._node.path, "rb", buffering=0) as observer:
            return "key-down" if keys_down(observer.fileno()) else self._grab()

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

    def show_seat(self, seat: int, light: Colour | None = None) -> None:
        for path, value in led_writes(Path(self._node.key), seat, light):
            with open(self._open_for_writing(str(path)), "wb", buffering=0) as attribute:
                # An Xbox ring's name passes to the next pad.
                require_present(self._node.key, self._node.path)
                attribute.write(value.encode())

    def battery(self) -> Battery | None:
        return read_battery(Path(self._node.key))

    def close(self) -> None:
        os.close(self.fd)

    def _grab(self) -> Grab:
        try:
            ioctl(self.fd, _GRAB, 1)
        except OSError as error:
            if error.errno == errno.EBUSY:
                return "held-elsewhere"
            raise
        return "taken"
