"""Pieces of a sysfs tree, laid out as the kernel lays them out."""

import struct

_WORD = struct.calcsize("l") * 8


def write(directory, **attributes):
    directory.mkdir(parents=True, exist_ok=True)
    for name, value in attributes.items():
        data = value if isinstance(value, bytes) else str(value).encode()
        (directory / name).write_bytes(data + b"\n")
    return directory


def bound(directory, driver, subsystem="usb", **attributes):
    write(directory, **attributes)
    (directory / "driver").symlink_to(f"../bus/{subsystem}/drivers/{driver}")
    (directory / "subsystem").symlink_to(f"../bus/{subsystem}")
    return directory


def input_device(parent, description, number=7, **attributes):
    d, directory = description, parent / f"input/input{number}"
    texts = {"name": d.name, "uniq": "", "phys": "", "properties": _mask(d.properties)}
    write(directory, **texts | attributes)
    write(directory / f"event{number}")
    ids = {"bustype": d.bus, "vendor": d.vendor, "product": d.product, "version": d.version}
    write(directory / "id", **{name: f"{value:04x}" for name, value in ids.items()})
    masks = {"key": d.keys, "abs": d.axes, "rel": d.relative, "ff": d.effects}
    write(directory / "capabilities", **{name: _mask(codes) for name, codes in masks.items()})
    if (parent / "driver").is_symlink():
        (directory / "device").symlink_to(parent)
    return directory


def _mask(codes):
    mask = sum(1 << code for code in codes)
    shifts = reversed(range(0, max(1, mask.bit_length()), _WORD))
    return " ".join(f"{mask >> shift & (1 << _WORD) - 1:x}" for shift in shifts)


def pad_under(parent, leds=()):
    directory = write(parent / "input/input7")
    (directory / "device").symlink_to(parent)
    for led in leds:
        write(parent / "leds" / led, brightness=0)
    return directory
