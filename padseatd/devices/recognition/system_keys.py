"""Tells a handheld's built-in pad whose node also has keys that belong to the system."""

from evdev import ecodes as e

from padseatd.devices.layouts.layout import Layout
from padseatd.devices.node import Node
from padseatd.devices.tables import Tables

_SYSTEM_KEYS = frozenset(
    e.ecodes[f"KEY_{name}"]
    for name in (
        *("VOLUMEUP", "VOLUMEDOWN", "MUTE", "BRIGHTNESSUP", "BRIGHTNESSDOWN"),
        *("POWER", "POWER2", "SLEEP", "SUSPEND", "WAKEUP", "RESTART"),
    )
)


def has_system_keys(node: Node, layout: Layout | None, tables: Tables) -> bool:
    """On a pad that is surely external, such a key is a button like any other."""
    return bool(node.description.keys & _SYSTEM_KEYS) and not _is_external(node, layout, tables)


def _is_external(node: Node, layout: Layout | None, tables: Tables) -> bool:
    """Built-in pads claim USB and a known pad's ids too, but no USB driver stands behind that."""
    description = node.description
    if description.bus == e.BUS_BLUETOOTH or tables.quirk(description, "pads_with_volume_keys"):
        return True
    # A small board's USB ports are platform devices as well.
    if "/devices/platform/" in node.key and not node.phys.startswith("usb-"):
        return False
    is_guess = layout is not None and layout.evidence == "guess"
    return description.bus == e.BUS_USB and bool(node.driver) and not is_guess
