"""The interface between the daemon and the hardware."""

from collections.abc import Callable
from typing import Literal, NamedTuple, Protocol

from padseatd.bounds import Word
from padseatd.devices.node import Node, Range, Withheld
from padseatd.protocol.colours import Colour
from padseatd.protocol.input_event import RawEvent

Grab = Literal["taken", "held-elsewhere", "key-down"]


class Rumble(NamedTuple):
    """Magnitudes are 0 to 65535. Times are in milliseconds; a length of zero has no end."""

    strong: Word
    weak: Word
    length: Word
    delay: Word = 0


class Battery(NamedTuple):
    percent: int
    charging: bool


UNREPORTED = Battery(-1, False)
"""This stands for a battery whose level is not known yet."""


class Handle(Protocol):
    """An open device. Every method may block, and may raise OSError."""

    @property
    def fd(self) -> int:
        """The descriptor is non-blocking, and yields input events with monotonic timestamps."""

    def ranges(self) -> dict[int, Range]: ...

    def positions(self) -> dict[int, int]:
        """The value of every axis. Unlike `state`, this disturbs nothing."""

    def state(self) -> list[RawEvent]:
        """The value of every key and axis. This discards the key events that `fd` holds."""

    def grab(self, only_at_rest: bool) -> Grab: ...

    def ungrab(self) -> None: ...

    def upload(self, rumble: Rumble, slot: int) -> int:
        """Store an effect in the slot, or in a new one for -1, and return the slot."""

    def play(self, slot: int, count: int) -> None: ...

    def erase(self, slot: int) -> None: ...

    def show_seat(self, seat: int, light: Colour | None = None) -> None:
        """Light the player LEDs. Zero is no seat. `light` replaces the seat's colour."""

    def battery(self) -> Battery | None: ...

    def close(self) -> None: ...


class DeviceFile(NamedTuple):
    """An event, js or hidraw node that udev has announced."""

    syspath: str
    path: str
    owner: str
    """This is the key of the node's input device. A hidraw node has none."""
    group: str
    """This is the path of the node's HID device or, if it has none, its owner."""
    hidden: bool
    is_part: bool = False
    """udev takes the node for a motion sensor or a touchpad."""
    withheld: Withheld = ""
    announcement: int = 0
    """The number of udev's latest event for it."""

    @property
    def is_event(self) -> bool:
        return self.syspath.rpartition("/")[2].startswith("event")


class Backend(Protocol):
    files: dict[str, DeviceFile]
    """The nodes are listed by sysfs path, oldest first."""

    def start(self, on_change: Callable[[str], None]) -> None:
        """Fill `files`. From then on, report each group whose nodes, LEDs or battery change."""

    def rescan(self) -> None:
        """Report whatever has come or gone unnoticed."""

    def is_probing(self, group: str) -> bool:
        """Whether the HID device's driver may still add nodes."""

    def probe(self, key: str) -> Node:
        """Describe a node without opening it. This may block, and may raise OSError."""

    def open(self, node: Node) -> Handle:
        """This may block, and may raise OSError."""

    def open_hidraw(self, syspath: str) -> int:
        """Open a DualSense's hidraw node for writing. This may block, and may raise OSError."""

    def stop(self) -> None: ...
