"""Checks of what the spare buttons mean for the programs on this PC."""

import os
from collections.abc import Iterator

from evdev.ecodes import BTN_TRIGGER_HAPPY1, KEY_RECORD

from padseatd.cli.doctor.daemon import DaemonView
from padseatd.cli.doctor.finding import Finding
from padseatd.cli.doctor.machine import Machine
from padseatd.devices.node import Description
from padseatd.install import manifest
from padseatd.install.program import shipped
from padseatd.outputs.targets.xbox_uinput import XBOX_IDS, XBOX_NAME

_FLATPAK_PROFILE = ".var/app/tv.kodi.Kodi/data/userdata"
_MAPS_IN_PROFILE = "addon_data/peripheral.joystick/resources/buttonmaps/xml/linux"
_FITS = 'buttoncount="43"'
"""Our map says this, and so does one that the user has made in Kodi's settings."""


def check(machine: Machine, daemon: DaemonView) -> Iterator[Finding]:
    virtual = {own.seat: own.node.description for own in machine.inputs if own.seat}
    short = {
        device.seat
        for device in daemon.devices
        if device.seat and device.seat in virtual and _lacks(virtual[device.seat], device.spares)
    }
    for seat in sorted(short):
        message = f"seat {seat}'s virtual pad lacks spare buttons, so pressing one reconnects it"
        if seat < max(virtual):
            message += ", which mixes the seats up in DirectInput and in RetroArch's sdl2 driver"
        yield Finding("spares", "note", message, "press one before you start the game")
    if any(own.name == XBOX_NAME and BTN_TRIGGER_HAPPY1 in own.keys for own in virtual.values()):
        yield from _check_kodi(machine)


def _lacks(virtual: Description, spares: list[str]) -> bool:
    """A virtual DualSense is never made again for spares."""
    if not spares or virtual.vendor != XBOX_IDS[1] or BTN_TRIGGER_HAPPY1 in virtual.keys:
        return False
    return spares != ["spare1=KEY_RECORD"] or KEY_RECORD not in virtual.keys


def _check_kodi(machine: Machine) -> Iterator[Finding]:
    in_usr, name = os.path.split(f"/{manifest.KODI_MAP_IN_USR}")
    homes = (entry[5] for entry in machine.entries("passwd") if entry[5:])
    profiles = {f"{home}/{_FLATPAK_PROFILE}" for home in homes}
    folders = [f"{path}/{_MAPS_IN_PROFILE}" for path in sorted(profiles) if machine.exists(path)]
    if machine.exists(in_usr):
        folders.append(in_usr)
    for folder in folders:
        if not any(_FITS in machine.text(path) for path in machine.path(folder).glob("*.xml")):
            message = "Kodi has no map for virtual pads with spare buttons, and will ignore them"
            remedy = f"copy {shipped('config') / name} into {folder}"
            yield Finding("spares", "warning", message, remedy)
