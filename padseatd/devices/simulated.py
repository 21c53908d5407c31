"""A back end whose devices are sockets. Whoever holds the other end is the hardware."""

import errno
import os
import socket
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count

from padseatd.devices.backend import Battery, DeviceFile, Grab, Handle, Listener, Rumble
from padseatd.devices.node import Node, Range
from padseatd.input_event import EV_ABS, EV_KEY, RawEvent


@dataclass
class SimulatedDevice:
    node: Node
    socket: socket.socket
    values: dict[tuple[int, int], int] = field(default_factory=dict)
    """What a query of its state answers. The frames that pass do not change this."""
    charge: Battery | None = None
    grabbed_elsewhere: bool = False
    is_open: bool = False
    grabbed: bool = False
    shown_seat: int = 0
    effects: dict[int, Rumble] = field(default_factory=dict)
    playing: set[int] = field(default_factory=set)

    @property
    def fd(self) -> int:
        return self.socket.fileno()

    def ranges(self) -> dict[int, Range]:
        return self.node.description.axes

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
        return slot

    def play(self, slot: int, count: int) -> None:
        (self.playing.add if count else self.playing.discard)(slot)

    def erase(self, slot: int) -> None:
        self.playing.discard(slot)
        del self.effects[slot]

    def show_seat(self, seat: int) -> None:
        self.shown_seat = seat

    def battery(self) -> Battery | None:
        return self.charge

    def close(self) -> None:
        self.is_open = self.grabbed = False


class SimulatedBackend:
    def __init__(self) -> None:
        self.files: dict[str, DeviceFile] = {}
        self.devices: dict[str, SimulatedDevice] = {}
        self._numbers = count()
        self._listener: Listener

    def start(self, listener: Listener) -> list[str]:
        self._listener = listener
        return []

    def plug(self, node: Node) -> tuple[SimulatedDevice, socket.socket]:
        """Add a device, and return it with the socket to write its events to."""
        number = next(self._numbers)
        node = replace(node, key=f"simulated/{os.getpid()}/{number}", path=f"simulated{number}")
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        ours.setblocking(False)
        device = self.devices[node.key] = SimulatedDevice(node, ours)
        self._listener.node_added(node.key)
        return device, theirs

    def unplug(self, key: str) -> None:
        if device := self.devices.pop(key, None):
            self._listener.node_removed(key)
            device.socket.close()

    def changed(self, key: str) -> None:
        self._listener.parts_changed(key)

    def rescan(self) -> None:
        """Nothing here goes unnoticed."""

    def is_probing(self, parent: str) -> bool:
        return False

    def probe(self, key: str) -> Node:
        return self._device(key).node

    def open(self, node: Node) -> Handle:
        device = self._device(node.key)
        # A kernel device keeps no events from before it was opened.
        with suppress(BlockingIOError):
            while device.socket.recv(4096):
                pass
        device.is_open = True
        return device

    def stop(self) -> None:
        for device in self.devices.values():
            device.socket.close()

    def _device(self, key: str) -> SimulatedDevice:
        if device := self.devices.get(key):
            return device
        raise OSError(errno.ENODEV, os.strerror(errno.ENODEV))
