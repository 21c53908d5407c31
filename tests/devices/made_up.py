"""Nodes that are made up to fit a mapping."""

import re
import struct

from padseatd.devices.layouts import sdl_mapping
from padseatd.devices.node import Description, Node
from tests.devices.catalogue import BYTE, HAT


def node_for(mapping):
    """A device with just the controls that the mapping names."""
    counts = {kind: [-1] for kind in "abh"}
    for kind, number in re.findall(r":[+-]?([abh])(\d+)", mapping.fields):
        counts[kind].append(int(number))
    keys = [*range(304, 320), *range(704, 767), *range(1, 288)][: max(counts["b"]) + 1]
    axes = [(code, BYTE) for code in [*range(16), *range(24, 63)][: max(counts["a"]) + 1]]
    axes += [(16 + code, HAT) for code in range(2 * max(counts["h"]) + 2)]
    bus, _, vendor, _, product, _, version, _ = struct.unpack("<8H", mapping.guid)
    name, ids = "Acme", (vendor, product, version)
    if sdl_mapping.model_of(mapping.guid) == mapping.guid:
        name, ids = mapping.guid[4:].rstrip(b"\0").decode(), (0, 0, 0)
    return Node("key", "path", Description(name, bus, *ids, frozenset(keys), tuple(axes)))
