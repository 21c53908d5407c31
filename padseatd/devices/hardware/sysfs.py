"""Describes an input device from sysfs alone, so that a keyboard is never opened to be judged.

A returning player waits for this, so paths are plain strings, which cost less than pathlib's.
"""

import errno
import os
import re
import struct
from os.path import basename, dirname

from padseatd.devices.node import UNKNOWN_RANGE, Description, Node
from padseatd.devices.recognition.classify import has_pad_buttons

_WORD_BITS = struct.calcsize("l") * 8
_HID_NAME = re.compile(r"[0-9A-F]{4}:[0-9A-F]{4,}:[0-9A-F]{4,}\.[0-9A-F]{4,}")
_WIRELESS_XBOX_PROTOCOL = "81"
_WIRED_DRIVERS = ("xpad", "xone-wired")


def read_node(key: str) -> Node:
    """Raises OSError if the device has gone."""
    names = os.listdir(key)
    event = next((name for name in names if name.startswith("event")), None)
    if event is None:
        raise OSError(errno.ENODEV, os.strerror(errno.ENODEV))
    description = _description(key)
    parent = os.path.normpath(os.path.join(key, _link(f"{key}/device") or "device"))
    is_hid = is_hid_device(parent)
    interface = next(filter(_is_wired, [parent, dirname(parent), dirname(dirname(parent))]), "")
    on_adapter = _optional_text(f"{parent}/bInterfaceProtocol") == _WIRELESS_XBOX_PROTOCOL
    if is_hid and has_pad_buttons(description):
        on_adapter = _has_twin(key, [path for path in _children(dirname(key)) if path != key])
    uniq, phys = _text(f"{key}/uniq"), _text(f"{key}/phys")
    if is_hid:  # Some drivers do not copy these to their input devices.
        uniq = uniq or _fact(_optional_text(f"{parent}/uevent"), "HID_UNIQ")
        phys = phys or _fact(_text(f"{parent}/uevent"), "HID_PHYS")
    return Node(
        key=key,
        path=f"/dev/input/{event}",
        description=description,
        uniq=uniq,
        phys=phys,
        driver=driver_of(parent),
        parent=parent if is_hid else "",
        usb_serial=_optional_text(f"{dirname(interface)}/serial") if interface else "",
        on_adapter=on_adapter,
        beside_inputplumber=_is_uhid(parent) and not phys and _inputplumber_runs(key),
    )


def is_hid_device(path: str) -> bool:
    """By name, since a device that is being unplugged loses its subsystem before its nodes."""
    return _HID_NAME.fullmatch(basename(path)) is not None


def driver_of(device: str) -> str:
    return basename(_link(f"{device}/driver"))


def usb_device_of(path: str) -> str:
    """The USB device on one of whose interfaces the path is, or nothing."""
    match = re.match(r"(.*)/\d+-[\d.]+:\d+\.\d+/", path)
    return match[1] if match else ""


def _description(key: str) -> Description:
    ids = ("bustype", "vendor", "product", "version")
    bus, vendor, product, version = (int(_text(f"{key}/id/{name}"), 16) for name in ids)
    return Description(
        name=_text(f"{key}/name"),
        bus=bus,
        vendor=vendor,
        product=product,
        version=version,
        keys=_bits(f"{key}/capabilities/key"),
        ranges=tuple((code, UNKNOWN_RANGE) for code in sorted(_bits(f"{key}/capabilities/abs"))),
        relative=_bits(f"{key}/capabilities/rel"),
        properties=_bits(f"{key}/properties"),
        effects=_bits(f"{key}/capabilities/ff"),
    )


def _bits(path: str) -> frozenset[int]:
    words = [int(word, 16) for word in reversed(_text(path).split())]
    return frozenset(
        index * _WORD_BITS + bit
        for index, word in enumerate(words)
        for bit in range(word.bit_length())
        if word >> bit & 1
    )


def _is_uhid(device: str) -> bool:
    return dirname(device).endswith("/devices/virtual/misc/uhid")


def _inputplumber_runs(key: str) -> bool:
    """The daemon's sandbox shows no processes, so this goes by its service or its udev rules."""
    root = key.partition("/sys/devices/")[0]
    return os.path.isdir(f"{root}/sys/fs/cgroup/system.slice/inputplumber.service") or any(
        "-inputplumber-hide-" in rule for rule in _children(f"{root}/run/udev/rules.d")
    )


def _has_twin(key: str, siblings: list[str]) -> bool:
    keys = _text(f"{key}/capabilities/key")
    return any(_optional_text(f"{sibling}/capabilities/key") == keys for sibling in siblings)


def _is_wired(device: str) -> bool:
    return driver_of(device) in _WIRED_DRIVERS


def _fact(uevent: str, name: str) -> str:
    facts = (line.partition("=") for line in uevent.split("\n"))
    return next((value for key, _, value in facts if key == name), "")


def _children(folder: str) -> list[str]:
    try:
        return [f"{folder}/{name}" for name in os.listdir(folder)]
    except OSError:
        return []


def _link(path: str) -> str:
    try:
        return os.readlink(path)
    except OSError:
        return ""


def _text(path: str) -> str:
    fd = os.open(path, os.O_RDONLY)
    try:
        return os.read(fd, 4096).removesuffix(b"\n").decode(errors="backslashreplace")
    finally:
        os.close(fd)


def _optional_text(path: str) -> str:
    try:
        return _text(path)
    except OSError:
        return ""
