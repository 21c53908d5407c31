"""What several commands need to know about the daemon's devices."""

from padseatd.client import Device

PAD_KINDS = ("gamepad", "joystick")


def is_pad(device: Device) -> bool:
    return device.kind in PAD_KINDS


def is_unmapped(device: Device) -> bool:
    return device.cause == "unmapped"


def any_of(buttons: list[str]) -> str:
    """Name the buttons as alternatives, such as "South or Start"."""
    return " or ".join(name.replace("_", " ").capitalize() for name in buttons)


def power_off_warning(seat: int | None) -> str:
    pad = f"Player {seat}'s pad" if seat else "A pad"
    return f"{pad} will switch off soon. Press a button to keep it on"
