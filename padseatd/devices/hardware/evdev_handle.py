"""An open evdev node."""

import errno
import os
from collections.abc import Callable
from contextlib import closing
from fcntl import ioctl
from pathlib import Path

from evdev import ecodes, ff

from padseatd.devices.hardware.backend import Battery, Grab, Rumble
from padseatd.devices.hardware.battery import read_battery
from padseatd.devices.hardware.ioctl import axis_of, keys_down, open_node, state_of
from padseatd.devices.hardware.leds import led_writes
from padseatd.devices.node import Node, Range
from padseatd.protocol.colours import Colour
from padseatd.protocol.input_event import EV_ABS, EV_KEY, EVENT, RawEvent
from padseatd.system.errands import Errands
from padseatd.system.ioctl_numbers import WRITE, request

_GRAB = request(WRITE, "E", 0x90, 4)
_UINPUT_DEVICES = "/sys/devices/virtual/input/"


class EvdevHandle:
    def __init__(self, node: Node, new_errands: Callable[[], Errands] = Errands) -> None:
        self._node = node
        self._new_errands = new_errands
        # A driver stores an effect at once. A uinput pad's program may take its time.
        self._effects = new_errands() if node.key.startswith(_UINPUT_DEVICES) else Errands()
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
        return int(ff.Effect.from_buffer_copy(self._effects.upload(self.fd, bytes(effect))).id)

    def play(self, slot: int, count: int) -> None:
        os.write(self.fd, EVENT.pack(0, 0, ecodes.EV_FF, slot, count))

    def erase(self, slot: int) -> None:
        self._effects.erase(self.fd, slot)

    def show_seat(self, seat: int, light: Colour | None = None) -> None:
        if writes := led_writes(Path(self._node.key), seat, light):
            with closing(self._new_errands()) as errands:
                errands.set_leds(self._node.key, [(str(path), value) for path, value in writes])

    def battery(self) -> Battery | None:
        return read_battery(Path(self._node.key))

    def close(self) -> None:
        os.close(self.fd)
        self._effects.close()

    def _grab(self) -> Grab:
        try:
            ioctl(self.fd, _GRAB, 1)
        except OSError as error:
            if error.errno == errno.EBUSY:
                return "held-elsewhere"
            raise
        return "taken"
