"""Describes an input device from sysfs alone, so that a keyboard is never opened to be judged."""

import errno
import os
import struct
from pathlib import Path

from padseatd.devices.classify import has_pad_buttons
from padseatd.devices.node import UNKNOWN_RANGE, Description, Node

_WORD_BITS = struct.calcsize("l") * 8
_WIRELESS_XBOX_PROTOCOL = "81"
_WIRED_DRIVERS = ("xpad", "xone-wired")


def read_node(key: str) -> Node:
    """Raises OSError if the device has gone."""
    directory = Path(key)
    names = os.listdir(key)
    event = next((name for name in names if name.startswith("event")), None)
    if event is None:
        raise OSError(errno.ENODEV, os.strerror(errno.ENODEV))
    description = _description(directory)
    parent = (directory / "device").resolve()
    is_hid = _link_name(parent / "subsystem") == "hid"
    interface = next((p for p in [parent, *parent.parents][:3] if _is_wired(p)), None)
    is_hid_pad = is_hid and has_pad_buttons(description)
    has_twin = is_hid_pad and _has_twin(directory)
    companions = [f"/dev/input/{name}" for name in names if name.startswith("js")]
    return Node(
        key=key,
        path=f"/dev/input/{event}",
        description=description,
        uniq=_text(directory / "uniq"),
        phys=_text(directory / "phys") or (_hid_phys(parent) if is_hid else ""),
        driver=_link_name(parent / "driver"),
        parent=str(parent) if is_hid else "",
        usb_serial=_optional_text(interface.parent / "serial") if interface else "",
        on_adapter=has_twin
        or _optional_text(parent / "bInterfaceProtocol") == _WIRELESS_XBOX_PROTOCOL,
        companions=(*companions, *(_parts_under(parent) if is_hid_pad and not has_twin else ())),
    )


def _parts_under(parent: Path) -> list[str]:
    """Motion sensors and touchpads have input properties, which keyboards and pads lack."""
    parts = [f"/dev/{node.name}" for node in parent.glob("hidraw/*")]
    for node in parent.glob("input/input*/[ej]*[0-9]"):
        if _optional_text(node.parent / "properties") not in ("", "0"):
            parts.append(f"/dev/input/{node.name}")
    return parts


def _description(directory: Path) -> Description:
    def bits(name: str) -> frozenset[int]:
        mask = 0
        for word in _text(directory / name).split():
            mask = mask << _WORD_BITS | int(word, 16)
        return frozenset(code for code, bit in enumerate(reversed(f"{mask:b}")) if bit == "1")

    ids = ("bustype", "vendor", "product", "version")
    bus, vendor, product, version = (int(_text(directory / "id" / name), 16) for name in ids)
    return Description(
        name=_text(directory / "name"),
        bus=bus,
        vendor=vendor,
        product=product,
        version=version,
        keys=bits("capabilities/key"),
        ranges=tuple((code, UNKNOWN_RANGE) for code in sorted(bits("capabilities/abs"))),
        relative=bits("capabilities/rel"),
        properties=bits("properties"),
        effects=bits("capabilities/ff"),
    )


def _has_twin(directory: Path) -> bool:
    keys = _text(directory / "capabilities/key")
    siblings = [sibling for sibling in directory.parent.iterdir() if sibling != directory]
    return any(_optional_text(sibling / "capabilities/key") == keys for sibling in siblings)


def _is_wired(directory: Path) -> bool:
    return _link_name(directory / "driver") in _WIRED_DRIVERS


def _hid_phys(parent: Path) -> str:
    lines = _text(parent / "uevent").split("\n")
    return next((line[len("HID_PHYS=") :] for line in lines if line.startswith("HID_PHYS=")), "")


def _link_name(link: Path) -> str:
    try:
        return os.path.basename(os.readlink(link))
    except OSError:
        return ""


def _text(path: Path) -> str:
    fd = os.open(path, os.O_RDONLY)
    try:
        return os.read(fd, 4096).removesuffix(b"\n").decode(errors="backslashreplace")
    finally:
        os.close(fd)


def _optional_text(path: Path) -> str:
    try:
        return _text(path)
    except OSError:
        return ""
