"""Undoes Steam Input's filter, so that a game under `run` gets the pads that were asked for.

Steam makes a mirror of each pad, and tells SDL and Proton through the environment to ignore the
pads themselves. But a mirror is outside a seat's sandbox, is always an Xbox pad, and does not
follow the physical pads. So we turn the filter round: the pads are seen, and the mirrors are not.
"""

import re
from collections.abc import Iterable, Mapping

from evdev import ecodes

from padseatd.cli.pads import is_pad
from padseatd.client import Device
from padseatd.devices.layouts import known_pads
from padseatd.devices.node import Description
from padseatd.devices.tables import Tables

Ids = tuple[int, int]

IGNORED = "SDL_GAMECONTROLLER_IGNORE_DEVICES"
ONLY = "SDL_GAMECONTROLLER_IGNORE_DEVICES_EXCEPT"
MIRROR_SETTINGS = ("SDL_GAMECONTROLLER_ALLOW_STEAM_VIRTUAL_GAMEPAD", "SteamVirtualGamepadInfo")

_MIRROR = (0x28DE, 0x11FF)
_VIRTUAL_PADS = {(0x045E, 0x028E), (0x054C, 0x0CE6)}
_ENTRY = re.compile(r"0x([0-9a-f]{1,4})/0x([0-9a-f]{1,4})", re.IGNORECASE)


def without_steam_input(
    environment: Mapping[str, str], devices: Iterable[Device]
) -> dict[str, str]:
    """What the user has told SDL to ignore besides pads, such as a wheel, stays ignored."""
    ignored = _ids_in(environment.get(IGNORED, ""))
    only_mirrors = _ids_in(environment.get(ONLY, "")) == [_MIRROR]
    has_mirrors = only_mirrors or any(name in environment for name in MIRROR_SETTINGS)
    if not has_mirrors and _VIRTUAL_PADS.isdisjoint(ignored):
        return dict(environment)
    present = {(device.vendor, device.product) for device in devices if is_pad(device)}
    kept = [ids for ids in ignored if not _names_a_pad(ids, present)]
    dropped = {*MIRROR_SETTINGS, ONLY} if only_mirrors else {*MIRROR_SETTINGS}
    changed = {name: value for name, value in environment.items() if name not in dropped}
    changed[IGNORED] = ",".join("0x{:04x}/0x{:04x}".format(*ids) for ids in [*kept, _MIRROR])
    return changed


def _ids_in(text: str) -> list[Ids]:
    return [(int(vendor, 16), int(product, 16)) for vendor, product in _ENTRY.findall(text)]


def _names_a_pad(ids: Ids, present: set[Ids]) -> bool:
    """Pads that are not present count too, since they may be switched on in mid-game."""
    wired, wireless = (Description("", bus, *ids) for bus in (ecodes.BUS_USB, ecodes.BUS_BLUETOOTH))
    quirk = Tables().quirk
    if quirk(wired, "specialists"):
        return False
    is_known = known_pads.knows(wired) or known_pads.knows(wireless) or quirk(wired, "valve")
    return bool(is_known) or ids in _VIRTUAL_PADS or ids in present
