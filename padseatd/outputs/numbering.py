"""Makes the kernel number the virtual pads in seat order, however late each one is made.

SDL sorts pads by js number, then by event number. GLFW sorts their paths as text, and udev their
`inputN`. The kernel gives a new device the lowest free js and event numbers. So each seat that has
no pad yet has a *placeholder*, which reserves its numbers. While a device is being made, *fillers*
take the free numbers below those that it should get.
"""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice

from padseatd.outputs.uinput import PLACEHOLDER, Uinput
from padseatd.protocol.names import MAX_SEATS
from padseatd.system import notify

INPUT_CLASS = "/sys/class/input"
MAX_FILLERS = 64
SEATS_WITH_RESERVED_JS = 4
"""Some programs look at the first few js nodes only, so we do not take more than we must."""

_STATIC_MINORS = {"js": 16, "event": 32}
_FIRST_DYNAMIC_MINOR = 256
"""From here on, all kinds of node draw on one pool of numbers."""
_NODE = re.compile(r"(js|event|mouse)(\d+)")
_WITHOUT_JS = replace(PLACEHOLDER, ranges=())

Numbers = dict[str, int]
"""A number for "event", and usually one for "js"."""


class Numbering:
    """Every method but `adopt` may block, and may raise OSError.

    Only our udev rule keeps placeholders from games. Without it, `reserves` must be false.
    """

    def __init__(self, open_node: Callable[[str], int], reserves: bool = True) -> None:
        self.placeholders: dict[int, Uinput] = {}
        """This maps a seat that has no pad yet to its placeholder."""
        self._open_node = open_node
        self._reserves = reserves
        self._fillers: list[Uinput] = []

    def check(self) -> None:
        os.close(self._open_node("/dev/uinput"))

    def adopt(self, stored: dict[str, int]) -> None:
        """Take the placeholders out of the descriptors that systemd kept through a restart."""
        for seat in range(1, MAX_SEATS + 1):
            if (name := _store_name(seat)) in stored:
                with suppress(OSError):
                    self.placeholders[seat] = Uinput(stored[name])
                    del stored[name]

    def prepare_first_pad(self) -> None:
        """Have the next numbers sort as text as they do by value: event10 comes before event9."""
        while True:
            probe = self._create(takes_js=False)
            probe.destroy()
            number = int(probe.syspath.name.removeprefix("input"))
            # Placeholders and a physical pad's parts use input numbers too.
            if len(str(number + 1)) == len(str(number + 3 * MAX_SEATS)):
                break
        self._fill_up_to({"event": 10})
        while len(self._fillers) < MAX_FILLERS:
            names = [str(number) for number in _free("event", MAX_SEATS)]
            if names == sorted(names):
                break
            self._fillers.append(self._create(takes_js=False))

    def prepare_pad(self, seat: int, previous_pad: list[str]) -> None:
        """Have the next device get the seat's numbers, or at least ones after the previous pad."""
        self._fill_up_to(_numbers_of(previous_pad))
        if seat in self.placeholders:
            self._fill_up_to(_numbers_of(self.placeholders[seat].nodes))
            self._drop_placeholder(seat)
            self._fill_up_to(_numbers_of(previous_pad))  # In case the placeholder was below that.

    def prepare_sensors(self, last_pad: list[str]) -> None:
        """GLFW lists motion sensors among the pads, so they go after every seat."""
        for nodes in (last_pad, *(device.nodes for device in self.placeholders.values())):
            self._fill_up_to(_numbers_of(nodes, kinds=["event"]))

    def prepare_gap(self, pad: list[str]) -> None:
        """Have the next device get this pad's own numbers, once the pad has gone."""
        self._fill_up_to(_numbers_of(pad))

    def reserve(self, most: int, pads: dict[int, list[str]]) -> None:
        """Have a placeholder for each seat up to `most` that has no pad, and for no others."""
        seats = [seat for seat in range(1, most + 1) if seat not in pads]
        for seat in self.placeholders.keys() - seats:
            self._drop_placeholder(seat)
        if not self._reserves:
            return
        for seat in seats:
            before = self.placeholders.get(seat - 1)
            previous = before.nodes if before else pads.get(seat - 1, [])
            # A real device may have taken a number in the moment that it was free.
            if seat in self.placeholders and not follows(self.placeholders[seat].nodes, previous):
                self._drop_placeholder(seat)
            if seat not in self.placeholders:
                takes_js = seat <= SEATS_WITH_RESERVED_JS or seat < max(pads)
                self._fill_up_to(_numbers_of(previous, ["js", "event"] if takes_js else ["event"]))
                self.placeholders[seat] = self._create(takes_js)
                notify.store(_store_name(seat), self.placeholders[seat].fd)

    def release_fillers(self) -> None:
        while self._fillers:
            self._fillers.pop().destroy()

    def _fill_up_to(self, numbers: Numbers) -> None:
        for kind, number in numbers.items():
            while _free(kind, 1)[0] < number and len(self._fillers) < MAX_FILLERS:
                self._fillers.append(self._create(takes_js=kind == "js"))

    def _drop_placeholder(self, seat: int) -> None:
        notify.unstore(_store_name(seat))
        self.placeholders.pop(seat).destroy()

    def _create(self, takes_js: bool) -> Uinput:
        description = PLACEHOLDER if takes_js else _WITHOUT_JS
        return Uinput.create(self._open_node("/dev/uinput"), description)


def follows(nodes: list[str], previous: list[str]) -> bool:
    """Whether a device's numbers are above those of the previous one."""
    earlier = _numbers_of(previous)
    return all(number > earlier.get(kind, -1) for kind, number in _numbers_of(nodes).items())


def _store_name(seat: int) -> str:
    return f"placeholder{seat}"


def _numbers_of(nodes: list[str], kinds: Iterable[str] = ("js", "event")) -> Numbers:
    """Return the numbers of the first input device, since a DualSense's sensors and touchpad
    follow it.

    The js number comes first, because a filler that takes one also takes an event number.
    """
    devices = {os.path.dirname(node) for node in nodes}
    first = min(devices, key=lambda path: (len(path), path), default="")
    numbers = dict(_parse(os.path.basename(n) for n in nodes if os.path.dirname(n) == first))
    return {kind: numbers[kind] for kind in kinds if kind in numbers}


def _parse(names: Iterable[str]) -> list[tuple[str, int]]:
    return [(found[1], int(found[2])) for name in names if (found := _NODE.fullmatch(name))]


def _free(kind: str, wanted: int) -> list[int]:
    """The numbers that the kernel will give to the next nodes of this kind."""
    existing = _parse(os.listdir(INPUT_CLASS))
    taken = {number for own, number in existing if own == kind or number >= _FIRST_DYNAMIC_MINOR}
    numbers = (n for n in count() if not _STATIC_MINORS[kind] <= n < _FIRST_DYNAMIC_MINOR)
    return list(islice((n for n in numbers if n not in taken), wanted))
