"""What is known about one evdev node."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from evdev import ecodes

from padseatd.bounds import Integer, Text, Word


class Range(NamedTuple):
    minimum: Integer
    maximum: Integer
    fuzz: Integer = 0
    flat: Integer = 0
    resolution: Integer = 0

    @property
    def is_empty(self) -> bool:
        """Some pads declare an axis that cannot move."""
        return self.minimum == self.maximum


UNKNOWN_RANGE = Range(0, 0)
"""sysfs lists a node's axes, but only an open node tells their ranges."""

_LETTERS = frozenset(ecodes.ecodes[f"KEY_{letter}"] for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ")


@dataclass(frozen=True)
class Description:
    name: str
    bus: Word = 0
    vendor: Word = 0
    product: Word = 0
    version: Word = 0
    keys: frozenset[Word] = frozenset()
    ranges: tuple[tuple[Word, Range], ...] = ()
    relative: frozenset[Word] = frozenset()
    properties: frozenset[Word] = frozenset()
    effects: frozenset[Word] = frozenset()

    @cached_property
    def axes(self) -> dict[int, Range]:
        return dict(self.ranges)

    @cached_property
    def has_letters(self) -> bool:
        """Return whether the node declares all the letters that a keyboard needs for typing."""
        return self.keys >= _LETTERS

    @cached_property
    def ids(self) -> str:
        return f"{self.vendor:04x}:{self.product:04x}"

    @cached_property
    def digest(self) -> str:
        """The digest is equal for two pads of one model.

        It omits fuzz and flat, which tools tune.
        """
        facts = (
            (self.name, self.bus, self.vendor, self.product, self.version),
            [sorted(codes) for codes in (self.keys, self.relative, self.properties, self.effects)],
            sorted((code, axis.minimum, axis.maximum) for code, axis in self.ranges),
        )
        return hashlib.blake2s(repr(facts).encode(), digest_size=12).hexdigest()


Withheld = Literal["", "closed", "other-seat"]
"""Another program has closed the node to everybody, or it is on another logind seat."""


@dataclass(frozen=True)
class Node:
    key: Text
    """The sysfs path of the `inputN` device, whose number the kernel never reuses."""
    path: Text
    description: Description
    uniq: Text = ""
    phys: Text = ""
    driver: Text = ""
    parent: Text = ""
    """This is the sysfs path of the HID device that the node belongs to, if any."""
    usb_serial: Text = ""
    """This is set only if the node is all that there is of a wired USB device."""
    on_adapter: bool = False
    """It shares a receiver or an adapter with other pads."""
    withheld: Withheld = ""
    beside_inputplumber: bool = False
    """Software made this HID device and gave it no `phys`, while InputPlumber was running."""


_CODE_SETS = ("keys", "relative", "properties", "effects")
_IDS = ("bus", "vendor", "product", "version")


def description_to_dict(description: Description) -> dict[str, Any]:
    """Convert the description to the form in which it crosses the bus."""
    return {
        **{name: getattr(description, name) for name in ("name", *_IDS)},
        **{name: sorted(getattr(description, name)) for name in _CODE_SETS},
        "axes": [[code, *span] for code, span in description.ranges],
    }


def description_from_dict(data: dict[str, Any]) -> Description:
    fields: dict[str, Any] = {name: int(data.get(name, 0)) for name in _IDS}
    fields |= {name: frozenset(map(int, data.get(name, ()))) for name in _CODE_SETS}
    ranges = tuple((int(code), Range(*map(int, span))) for code, *span in data.get("axes", ()))
    return Description(str(data.get("name", "")), ranges=ranges, **fields)
