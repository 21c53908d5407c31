"""A back end whose devices are sockets. Whoever holds the other end is the hardware."""

import asyncio
import errno
import math
import os
import socket
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count

from padseatd.devices.hardware.backend import Battery, DeviceFile, Grab, Handle, Rumble
from padseatd.devices.node import Description, Node, Range
from padseatd.protocol.colours import Colour
from padseatd.protocol.input_event import EV_ABS, EV_KEY, RawEvent

_ACCELEROMETER, _GYRO = Range(-32768, 32768, 0, 0, 8192), Range(-2097152, 2097152, 0, 0, 1024)
_X, _Y = Range(0, 1919), Range(0, 1079)
PARTS = {
    "motion": Description(
        "Motion Sensors",
        ranges=tuple(enumerate([_ACCELEROMETER] * 3 + [_GYRO] * 3)),
        properties=frozenset([6]),
    ),
    "touchpad": Description(
        "Touchpad",
        keys=frozenset([272, 325]),
        ranges=((0, _X), (1, _Y), (47, Range(0, 1)), (53, _X), (54, _Y), (57, Range(0, 65535))),
    ),
    "hidraw": None,
}
"""The further nodes that a device can have. They are like a DualSense's."""


@dataclass
class SimulatedDevice:
    node: Node
    socket: socket.socket
    values: dict[tuple[int, int], int] = field(default_factory=dict)
    """A query of the device's state gives these values. The frames that pass do not change them."""
    charge: Battery | None = None
    grabbed_elsewhere: bool = False
    is_open: bool = False
    grabbed: bool = False
    shown_seat: int = 0
    light: Colour | None = None
    effects: dict[int, Rumble] = field(default_factory=dict)
    ends: dict[int, float] = field(default_factory=dict)
    """When each effect stops playing."""
    played: deque[Rumble] = field(default_factory=lambda: deque(maxlen=256))

    @property
    def playing(self) -> list[int]:
        return [slot for slot, end in sorted(self.ends.items()) if end > time.monotonic()]

    @property
    def fd(self) -> int:
        return self.socket.fileno()

    def ranges(self) -> dict[int, Range]:
        return self.node.description.axes

    def positions(self) -> dict[int, int]:
        return {code: self.values.get((EV_ABS, code), 0) for code in self.node.description.axes}

    def state(self) -> list[RawEvent]:
        description = self.node.description
        controls = [(EV_KEY, code) for code in description.keys]
        controls += [(EV_ABS, code) for code in description.axes]
        return [(*control, self.values.get(control, 0)) for control in controls]

    def grab(self, only_at_rest: bool) -> Grab:
        self.grabbed = not self.grabbed_elsewhere
        return "taken" if self.grabbed else "held-elsewhere"

    def ungrab(self) -> None:
        self.grabbed = False

    def upload(self, rumble: Rumble, slot: int) -> int:
        if slot < 0:
            slot = next(free for free in count() if free not in self.effects)
        self.effects[slot] = rumble
        if slot in self.playing:
            self.play(slot, 1)  # The kernel restarts an effect that changes.
        return slot

    def play(self, slot: int, count: int) -> None:
        _, _, length, delay = self.effects[slot]
        lasts = count * (length + delay) / 1000 if length or not count else math.inf
        self.ends[slot] = time.monotonic() + lasts
        self.played += [self.effects[slot]] if count else []

    def erase(self, slot: int) -> None:
        self.ends.pop(slot, None)
        del self.effects[slot]

    def show_seat(self, seat: int, light: Colour | None = None) -> None:
        self.shown_seat, self.light = seat, light

    def battery(self) -> Battery | None:
        return self.charge

    def close(self) -> None:
        self.is_open = self.grabbed = False


class SimulatedBackend:
    """Supplies simulated devices, and stands in for the helper that hides them."""

    def __init__(self) -> None:
        self.files: dict[str, DeviceFile] = {}
        self.devices: dict[str, SimulatedDevice] = {}
        self.parts: dict[str, tuple[SimulatedDevice, socket.socket]] = {}
        """Each simulated part comes with the socket to write its events to."""
        self._nodes: dict[str, Node] = {}
        self._numbers = count()

    def start(self, on_change: Callable[[str], None]) -> None:
        self.changed = on_change
        self._loop = asyncio.get_running_loop()

    def plug(self, node: Node, parts: list[str]) -> tuple[SimulatedDevice, socket.socket]:
        """Add a device, and return it with the socket to write its events to."""
        number = next(self._numbers)
        key, path = f"simulated/{os.getpid()}/{number}", f"simulated{number}"
        device, theirs = _wired(replace(node, key=key, path=path))
        self.devices[key] = device
        self._add(device.node, key)
        for name in parts:
            if description := PARTS[name]:
                part = Node(f"{key}/{name}", f"{path}-{name}", description)
                self.parts[part.key] = _wired(part)
                self._add(part, key)
            else:
                self.files[f"{key}/{name}"] = DeviceFile(
                    f"{key}/{name}", f"{path}-{name}", "", key, False
                )
        self.changed(key)
        return device, theirs

    def unplug(self, key: str) -> None:
        """As in the kernel, the pad goes before its parts."""
        if device := self.devices.pop(key, None):
            for file in [file for file in self.files.values() if file.group == key]:
                del self.files[file.syspath]
                self._nodes.pop(file.owner, None)
                if wired := self.parts.pop(file.owner, None):
                    wired[0].socket.close()
                    wired[1].close()
                self.changed(key)
            device.socket.close()

    def decide(self, hide: list[str], release: list[str]) -> None:
        verdicts = dict.fromkeys(hide, True) | dict.fromkeys(release, False)
        self._loop.call_soon_threadsafe(self._set_hidden, verdicts)

    def withdraw(self, syspaths: list[str]) -> None:
        """No program can have a simulated node open."""

    def restore_all(self) -> None:
        self.decide([], list(self.files))

    def rescan(self) -> None:
        """Nothing here goes unnoticed."""

    def is_probing(self, group: str) -> bool:
        return False

    def probe(self, key: str) -> Node:
        return self._nodes.get(key) or self._device(key).node

    def open(self, node: Node) -> Handle:
        device = self._device(node.key)
        # A kernel device keeps no events from before it was opened.
        with suppress(BlockingIOError):
            while device.socket.recv(4096):
                pass
        device.is_open = True
        return device

    def open_hidraw(self, syspath: str) -> int:
        return os.open(os.devnull, os.O_WRONLY)

    def stop(self) -> None:
        for device in self.devices.values():
            device.socket.close()

    def _add(self, node: Node, group: str) -> None:
        file = DeviceFile(f"{node.key}/event", node.path, node.key, group, False, node.key != group)
        self._nodes[node.key], self.files[file.syspath] = node, file

    def _set_hidden(self, verdicts: dict[str, bool]) -> None:
        for path in verdicts.keys() & self.files.keys():
            self.files[path] = self.files[path]._replace(hidden=verdicts[path])
            self.changed(self.files[path].group)

    def _device(self, key: str) -> SimulatedDevice:
        if device := self.devices.get(key):
            return device
        if key in self.parts:
            return self.parts[key][0]
        raise OSError(errno.ENODEV, os.strerror(errno.ENODEV))


def _wired(node: Node) -> tuple[SimulatedDevice, socket.socket]:
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    ours.setblocking(False)
    return SimulatedDevice(node, ours), theirs
