"""The layouts of data/pads.txt, which scripts/derive-pads makes from public lists.

The file stays one string, and a line is parsed only when a device has its ids.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from evdev import ecodes

from padseatd.devices import sdl_mapping
from padseatd.devices.layout import Layout
from padseatd.devices.mappings import usable_layouts
from padseatd.devices.node import Description
from padseatd.devices.sdl_mapping import Mapping
from padseatd.devices.tables import DATA

_OTHER_BUS = {ecodes.BUS_USB: ecodes.BUS_BLUETOOTH, ecodes.BUS_BLUETOOTH: ecodes.BUS_USB}
_XBOX_START = "start:b7"


def knows(description: Description) -> bool:
    return bool(_lines(description))


def layouts_for(description: Description) -> Iterator[Layout]:
    return usable_layouts(_lines(description), description)


def layouts_from_other_bus(description: Description) -> Iterator[Layout]:
    """A HID gamepad numbers its controls alike on both. Xbox pads are not HID on a cable."""
    if description.bus in _OTHER_BUS and ecodes.BTN_SOUTH in description.keys:
        twin = replace(description, bus=_OTHER_BUS[description.bus])
        lines = [line for line in _lines(twin) if _XBOX_START not in line[1].fields.split(",")]
        for layout in usable_layouts(lines, twin):
            yield replace(layout, evidence="guess", rule=f"{layout.rule}, which is on another bus")


def _lines(description: Description) -> list[tuple[str, Mapping]]:
    model, text = sdl_mapping.model_of(sdl_mapping.guid_of(description)).hex(), _text()
    lines, at = [], 0
    while (at := text.find(f"\n{model}", at) + 1) > 0:
        guid, crc, origin, wiring, name = text[at : text.index("\n", at)].split(" ", 4)
        fields = _fields(wiring)
        lines.append((origin, Mapping(bytes.fromhex(guid), int(crc, 16), name, fields)))
    return lines


def _fields(wiring: str) -> str:
    outputs, inputs = _row("controls"), _row(wiring)
    pairs = zip(outputs, inputs, strict=False)
    return ",".join(f"{output}:{source}" for output, source in pairs if source != ".")


def _row(name: str) -> list[str]:
    return str(re.findall(rf"\n{name} (.*)", _text())[0]).split()


@cache
def _text() -> str:
    return (DATA / "pads.txt").read_text("utf-8")
