"""Makes the kernel number new virtual pads in seat order.

SDL sorts pads by js number, then by event number. GLFW sorts their paths as text, and udev their
`inputN`. The kernel hands out the lowest free js and event numbers, so unwanted ones are held by
placeholders while the pads are made.
"""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from itertools import count, islice

from padseatd.outputs.uinput import PLACEHOLDER, Uinput

MAX_PLACEHOLDERS = 64

_STATIC_MINORS = {"js": 16, "event": 32}
_FIRST_DYNAMIC_MINOR = 256
_WITHOUT_JS = replace(PLACEHOLDER, ranges=())


class Numbering:
    """Every method may block, and may raise OSError."""

    def __init__(self, open_node: Callable[[str], int]) -> None:
        self._open_node = open_node
        self._placeholders: list[Uinput] = []

    def check(self) -> None:
        os.close(self._open_node("/dev/uinput"))

    def make_room(self, devices: int) -> None:
        """Have the next so many sort as text as they do by number: event10 comes before event9."""
        while True:
            self._hold(takes_js=False)
            number = int(self._placeholders[-1].syspath.name.removeprefix("input"))
            self._placeholders.pop().destroy()
            # Placeholders and a physical pad's parts use input numbers too.
            if len(str(number + 1)) == len(str(number + 3 * devices)):
                break
        while (names := list(map(str, _free("event", devices)))) != sorted(names):
            if not self._hold(takes_js=False):
                return

    def go_after(self, nodes: list[str]) -> None:
        for node in map(os.path.basename, nodes):
            kind, number = re.split(r"(?=\d)", node, maxsplit=1)
            while _free(kind, 1)[0] < min(int(number), _STATIC_MINORS[kind]):
                if not self._hold(takes_js=kind == "js"):
                    return

    def skip(self, pads: int) -> None:
        """Leave numbers for pads that may be made later."""
        for _ in range(pads):
            self._hold(takes_js=True)

    def release(self) -> None:
        while self._placeholders:
            self._placeholders.pop().destroy()

    def _hold(self, takes_js: bool) -> bool:
        description = PLACEHOLDER if takes_js else _WITHOUT_JS
        self._placeholders.append(Uinput.create(self._open_node("/dev/uinput"), description))
        return len(self._placeholders) < MAX_PLACEHOLDERS


def _free(kind: str, wanted: int) -> list[int]:
    taken = set(os.listdir("/sys/class/input"))
    numbers = (n for n in count() if not _STATIC_MINORS[kind] <= n < _FIRST_DYNAMIC_MINOR)
    return list(islice((n for n in numbers if f"{kind}{n}" not in taken), wanted))
