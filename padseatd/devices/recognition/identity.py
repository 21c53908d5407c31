"""A device's serial and port, in the one form that they are compared in."""

import re
from fnmatch import fnmatchcase

from padseatd.devices.node import Node
from padseatd.devices.tables import Tables, last_match

BUS_BLUETOOTH = 5
SHORTEST_MODEL_NAME = 6
"""A name such as "C1" turns up in a real address by chance."""
CHIP_NUMBER = re.compile(r"[0-9a-f]{7,}")


def canonical_serial(text: str) -> str:
    serial = text.strip().casefold()
    if re.fullmatch(r"[0-9a-f]{2}(-[0-9a-f]{2}){5}", serial):
        return serial.replace("-", ":")
    return serial


def canonical_port(text: str) -> str:
    return re.sub(r"/input\d+$", "", text.strip().casefold())


def plain(text: str) -> str:
    """Names hold runs of spaces that nobody can see, and tools print ids in several ways."""
    text = " ".join(canonical_serial(text).split())
    if ids := re.fullmatch(r"(?:0x)?([0-9a-f]{1,4}):(?:0x)?([0-9a-f]{1,4})", text):
        return f"{ids[1]:0>4}:{ids[2]:0>4}"
    return text


def pattern_for(node: Node, patterns: tuple[str, ...]) -> str:
    """Return the first pattern that matches the node's vendor:product pair, serial or name."""
    description = node.description
    facts = [description.ids, description.name, node.uniq or node.usb_serial]
    for pattern in patterns:
        wanted = plain(pattern)
        if any(f == wanted or fnmatchcase(f, wanted) for f in map(plain, facts) if f):
            return pattern
    return ""


def port_of(node: Node) -> str:
    return canonical_port(node.phys) if node.phys.startswith("usb-") else ""


def serial_of(node: Node, tables: Tables | None = None) -> str:
    """The serial, if it can be believed to belong to this one pad."""
    return "" if serial_doubt(node, tables) else canonical_serial(node.uniq or node.usb_serial)


def serial_doubt(node: Node, tables: Tables | None = None) -> str:
    """Why the node's serial is no evidence, or nothing."""
    description, listed = node.description, (tables or Tables()).serial_rule
    serial, name = _letters(node.uniq or node.usb_serial), _letters(description.name)
    is_bluetooth = description.bus == BUS_BLUETOOTH
    if not serial:
        return "it has no serial"
    if node.on_adapter or (not is_bluetooth and listed(description, "receivers", "receiver_names")):
        return "its serial is that of a receiver or an adapter"
    if listed(description, "software_names"):
        return "its serial is made up by software"
    if is_placeholder(serial, tables):
        return "its serial is a placeholder"
    if listed(description, "hobby_boards") and not CHIP_NUMBER.fullmatch(serial):
        return "its serial is the same on every board with its firmware"
    if serial in name or (len(name) >= SHORTEST_MODEL_NAME and name in serial):
        return "its serial is its model name"
    return ""


def may_get_serial(node: Node) -> bool:
    """The driver xone asks a pad for its serial once the node is there, and announces no answer."""
    return node.driver.startswith("xone") and not node.uniq


def is_placeholder(serial: str, tables: Tables | None = None) -> bool:
    letters, patterns = _letters(serial), (tables or Tables()).serials["placeholders"]
    entry = last_match(patterns, lambda pattern: re.fullmatch(pattern, letters, re.IGNORECASE))
    return bool(entry) and not entry.startswith("!")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
