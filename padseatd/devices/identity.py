"""A device's serial and port, in the one form that they are compared in."""

import re

from padseatd.devices.node import Node
from padseatd.devices.tables import has_ids, is_named, table

BUS_BLUETOOTH = 5
SHORTEST_MODEL_NAME = 6
"""A name such as "C1" turns up in a real address by chance."""


def canonical_serial(text: str) -> str:
    serial = text.strip().casefold()
    if re.fullmatch(r"[0-9a-f]{2}(-[0-9a-f]{2}){5}", serial):
        return serial.replace("-", ":")
    return serial


def canonical_port(text: str) -> str:
    return re.sub(r"/input\d+$", "", text.strip().casefold())


def port_of(node: Node) -> str:
    return canonical_port(node.phys) if node.phys.startswith("usb-") else ""


def serial_of(node: Node) -> str:
    """The serial, if it can be believed to belong to this one pad."""
    return "" if serial_doubt(node) else canonical_serial(node.uniq or node.usb_serial)


def serial_doubt(node: Node) -> str:
    """Why the node's serial is no evidence, or nothing."""
    rules, description = table("serials"), node.description
    serial, name = _letters(node.uniq or node.usb_serial), _letters(description.name)
    on_receiver = description.bus != BUS_BLUETOOTH and (
        has_ids(description, rules["receivers"]) or is_named(description, rules["receiver_names"])
    )
    if not serial:
        return "it has no serial"
    if node.on_adapter or on_receiver:
        return "its serial is that of a receiver or an adapter"
    if is_placeholder(serial):
        return "its serial is a placeholder"
    if serial in name or (len(name) >= SHORTEST_MODEL_NAME and name in serial):
        return "its serial is its model name"
    return ""


def is_placeholder(serial: str) -> bool:
    letters = _letters(serial)
    return any(re.fullmatch(pattern, letters) for pattern in table("serials")["placeholders"])


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
