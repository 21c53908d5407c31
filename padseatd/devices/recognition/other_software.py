"""Tells the devices that belong to another logind seat, or that other software has made or taken.

Handheld Daemon and InputPlumber close a handheld's built-in controls, and present them again as a
virtual pad. That pad has a real model's name and ids, so it is told by what a real one never has.
"""

import re
import stat
from collections.abc import Mapping

from padseatd.devices.node import Node, Withheld

_OUR_SEAT = "seat0"
_SEAT_OF_HIDDEN_NODES = "seat-padseatd"

_HANDHELD_DAEMON_PHYS = ("phys-hhd-", "UhidDevice/")
_HANDHELD_DAEMON_ADDRESS = re.compile(r"35:53:..:d6:e7:74")
"""Handheld Daemon's DualSense has this address.

No hardware does, since an odd first byte makes it a group address.
"""

_INPUTPLUMBER_XBOX_PADS = {
    ("045e:028e", "Microsoft X-Box 360 pad"),
    ("045e:0b00", "Microsoft X-Box One Elite 2 pad"),
    ("045e:0b12", "Microsoft Xbox Series S|X Controller"),
}
_INPUTPLUMBER_XBOX_VERSION = 1


def how_withheld(udev_properties: Mapping[str, str], mode: int) -> Withheld:
    """`mode` is that of the event node."""
    if stat.S_IMODE(mode) == 0:
        return "closed"
    seat = udev_properties.get("PADSEATD_LOGIND_SEAT") or udev_properties.get("ID_SEAT")
    return "other-seat" if seat and seat not in (_OUR_SEAT, _SEAT_OF_HIDDEN_NODES) else ""


def handheld_rule(node: Node) -> str:
    """What shows that the pad is a handheld's built-in controls, or nothing."""
    description = node.description
    if node.phys.startswith(_HANDHELD_DAEMON_PHYS):
        return "its phys is Handheld Daemon's"
    if _HANDHELD_DAEMON_ADDRESS.fullmatch(node.uniq):
        return "its address is Handheld Daemon's"
    if node.beside_inputplumber:
        return "InputPlumber is running, and the pad is on no port or Bluetooth adapter"
    is_anonymous_uinput = "/devices/virtual/input/" in node.key and not node.phys
    if (
        is_anonymous_uinput
        and description.version == _INPUTPLUMBER_XBOX_VERSION
        and (description.ids, description.name) in _INPUTPLUMBER_XBOX_PADS
    ):
        return "it is a uinput pad with InputPlumber's name, ids and version"
    return ""
