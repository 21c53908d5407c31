"""What several commands need to know about the daemon's devices."""

from padseatd.client import Device

PAD_KINDS = ("gamepad", "joystick")
NO_MAPPING = "no usable mapping"
"""In the note of a pad that a mapping would make playable. An exempt pad has no layout either."""


def is_pad(device: Device) -> bool:
    return device.kind in PAD_KINDS


def is_unmapped(device: Device) -> bool:
    return not device.managed and NO_MAPPING in (device.note or "")
