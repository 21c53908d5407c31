"""The layouts of data/pads.txt, which scripts/derive-pads makes from public lists.

The file stays one string, and a line is parsed only when a device has its ids.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from evdev import ecodes

from padseatd.devices.layouts import sdl_mapping
from padseatd.devices.layouts.convention import contradicts_codes
from padseatd.devices.layouts.layout import Layout
from padseatd.devices.layouts.mappings import usable_layouts
from padseatd.devices.layouts.sdl_mapping import Mapping
from padseatd.devices.node import Description
from padseatd.devices.tables import DATA, has_ids

_OTHER_BUS = {ecodes.BUS_USB: ecodes.BUS_BLUETOOTH, ecodes.BUS_BLUETOOTH: ecodes.BUS_USB}
_XBOX_START = "start:b7"
_PLACEHOLDER_IDS = ["000?:000?", "ffff:ffff", "dead:beef"]
"""Drivers of built-in controls and programs fill these in, so they say nothing of the pad."""


def knows(description: Description) -> bool:
    return bool(_lines(description))


def layouts_for(description: Description) -> Iterator[Layout]:
    for layout in usable_layouts(_lines(description), description):
        if _is_plausible(layout, description):
            yield layout


def layouts_from_other_bus(description: Description) -> Iterator[Layout]:
    """A HID gamepad numbers its controls alike on both. Xbox pads are not HID on a cable."""
    if description.bus in _OTHER_BUS and ecodes.BTN_SOUTH in description.keys:
        twin = replace(description, bus=_OTHER_BUS[description.bus])
        lines = [line for line in _lines(twin) if _XBOX_START not in line[1].fields.split(",")]
        for layout in usable_layouts(lines, twin):
            if _is_plausible(layout, description):
                rule = f"{layout.rule}, which is on another bus"
                yield replace(layout, evidence="guess", rule=rule)


def _is_plausible(layout: Layout, description: Description) -> bool:
    """A line that makes a stick of a pedal's axis is for another mode or maker with these ids."""
    sticks = {b.control[:2] for b in layout.bindings if b.is_for_stick}
    pedals = {(ecodes.EV_ABS, ecodes.ABS_GAS), (ecodes.EV_ABS, ecodes.ABS_BRAKE)}
    return sticks.isdisjoint(pedals) and not contradicts_codes(layout, description)


def _lines(description: Description) -> list[tuple[str, Mapping]]:
    """List the lines, nearest version first, since distant firmware may renumber the axes."""
    lines = []
    for row in _rows(sdl_mapping.model_of(sdl_mapping.guid_of(description)).hex()):
        guid, crc, origin, wiring, name = row.split(" ", 4)
        lines.append((origin, Mapping(bytes.fromhex(guid), int(crc, 16), name, _fields(wiring))))
    # Without a vendor, a GUID holds the name. Otherwise a line must have the name's checksum.
    if description.vendor and has_ids(description, _PLACEHOLDER_IDS):
        lines = [(origin, mapping) for origin, mapping in lines if mapping.crc]
    return sorted(lines, key=lambda line: abs(_version(line[1]) - description.version))


def _version(mapping: Mapping) -> int:
    return int.from_bytes(mapping.guid[12:14], "little")


def _fields(wiring: str) -> str:
    outputs, inputs = (next(_rows(f"{name} ")).split()[1:] for name in ("controls", wiring))
    pairs = zip(outputs, inputs, strict=False)
    return ",".join(f"{output}:{source}" for output, source in pairs if source != ".")


def _rows(start: str) -> Iterator[str]:
    text, at = _text(), 0
    while at := text.find(f"\n{start}", at) + 1:
        yield text[at : text.index("\n", at)]


@cache
def _text() -> str:
    return (DATA / "pads.txt").read_text("utf-8")
