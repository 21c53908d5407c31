"""Makes the kernel number new virtual pads in seat order.

SDL sorts pads by js number, then by event number; udev lists them by `inputN` as text. The
kernel hands out the lowest free js and event numbers, so a gap below an earlier seat has to be
plugged while a later seat's pad is made.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

from padseatd.outputs.uinput import PLACEHOLDER, Uinput

MAX_PLACEHOLDERS = 64

_STATIC_MINORS = {"js": 16, "event": 32}


def skip_digit_boundary(open_uinput: Callable[[], int], pads: int) -> None:
    """Use up input numbers until the next `pads` are of one length: input100 sorts before 99."""
    while True:
        probe = Uinput.create(open_uinput(), PLACEHOLDER)
        number = int(probe.syspath.name.removeprefix("input"))
        probe.destroy()
        # Twice as many, for the pad's own motion and touchpad nodes may come in between.
        if len(str(number + 1)) == len(str(number + 2 * pads)):
            return


@contextmanager
def gaps_filled_below(nodes: list[str], open_uinput: Callable[[], int]) -> Iterator[None]:
    placeholders: list[Uinput] = []
    try:
        while _has_gap_below(nodes) and len(placeholders) < MAX_PLACEHOLDERS:
            placeholders.append(Uinput.create(open_uinput(), PLACEHOLDER))
        yield
    finally:
        for placeholder in placeholders:
            placeholder.destroy()


def _has_gap_below(nodes: list[str]) -> bool:
    taken = set(os.listdir("/sys/class/input"))
    for node in map(os.path.basename, nodes):
        kind, number = re.split(r"(?=\d)", node, maxsplit=1)
        if next(n for n in count() if f"{kind}{n}" not in taken) < min(
            int(number), _STATIC_MINORS[kind]
        ):
            return True
    return False
