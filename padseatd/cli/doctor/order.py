"""The order in which a program that starts now lists the pads. Each family has its own."""

from collections.abc import Iterator
from math import inf

from padseatd.cli.doctor.daemon import DaemonView
from padseatd.cli.doctor.finding import Finding
from padseatd.cli.doctor.installation import RESTART
from padseatd.cli.doctor.machine import Input, Machine, number_of
from padseatd.devices.layouts.sdl_mapping import guid_of
from padseatd.devices.recognition.classify import OWN_PHYS
from padseatd.outputs import store

SDL, UDEV, GLFW, WINE, CHROMIUM = "sdl", "udev", "glfw", "wine", "chromium"
FAMILIES = {
    SDL: "SDL games",
    UDEV: "RetroArch and Godot games",
    GLFW: "GLFW games",
    WINE: "Wine and Proton games",
    CHROMIUM: "Chromium and Electron games",
}

_NEVER_IN_ORDER = "but Godot 3 in a sandbox lists them backwards, and libmanette in any order"
_REMAKE = "run 'sudo systemctl stop padseatd', then start it again"
_PADS_FIRST = 'start the game after switching the pads on, or set virtual_pads = "always"'
_SONY = 0x054C


def orders(machine: Machine) -> dict[str, list[Input]]:
    visible = [i for i in machine.inputs if machine.is_open_to_games(i.node.path)]
    pads = [i for i in visible if i.is_joystick]
    sdl = sorted(pads, key=lambda i: (number_of(i.js) if i.js else inf, number_of(i.node.path)))
    udev = sorted(pads, key=lambda i: i.node.key)
    # Chromium takes whatever is before "input" in a path for the pad, and keeps the last of each.
    by_parent = {i.node.key.rpartition("/input/")[0]: i for i in udev if i.js}
    return {
        SDL: sdl,
        UDEV: udev,
        GLFW: sorted((i for i in visible if i.node.description.axes), key=lambda i: i.node.path),
        WINE: sorted(sdl, key=lambda i: guid_of(i.node.description, with_crc=True)),
        CHROMIUM: list(by_parent.values()),
    }


def check(
    machine: Machine, listed: dict[str, list[Input]], expects_seats: bool, kind: str
) -> Iterator[Finding]:
    virtual = [device for device in machine.inputs if device.seat]
    if not virtual:
        if expects_seats:
            remedy = f"{RESTART}; 'journalctl -u padseatd' has the cause"
            yield Finding("order", "error", "the seats have no virtual pads", remedy)
        return
    if closed := [device.node.path for device in virtual if device not in listed[SDL]]:
        message = f"games cannot open the seats' virtual pads: {', '.join(closed)}"
        remedy = "look for a udev rule that takes the uaccess tag or ID_INPUT_JOYSTICK from them"
        yield Finding("order", "warning", message, remedy)
        return
    remedy = _REMAKE
    is_uinput = not all(device.node.parent for device in virtual)
    if is_uinput and kind == "classic":
        remedy = "remove virtual_pad_kind from the config, and run 'padseatctl reload'"
    elif is_uinput:
        message = "the virtual pads are of the simpler uinput kind, which has no motion sensors"
        remedy = "run 'sudo modprobe -a uhid hid-microsoft', then 'padseatctl reload' between games"
        yield Finding("order", "warning", message, remedy)
    in_order = []
    for family, order in listed.items():
        seats = [device.seat for device in order if device.seat]
        if seats == list(range(1, len(virtual) + 1)):
            in_order.append(FAMILIES[family].removesuffix(" games"))
        else:
            message = f"{FAMILIES[family]} list the seats as {', '.join(map(str, seats)) or 'none'}"
            yield Finding("order", "warning", message, remedy)
    if in_order:
        but = f" ({_NEVER_IN_ORDER})" if len(virtual) > 1 else ""
        yield Finding("order", "ok", f"the seats are in order for {'; '.join(in_order)}{but}")
    if still := [d.seat for d in listed[CHROMIUM] if d.seat and d.js and number_of(d.js) > 3]:
        message = f"{FAMILIES[CHROMIUM]} rumble js0 to js3 only, so not from seat {still[0]} on"
        remedy = 'set virtual_pads = "always", and switch the pads on after the PC'
        yield Finding("order", "note", message, remedy)
    yield from _strangers(machine, listed)


def check_virtual_pads(machine: Machine, daemon: DaemonView, mode: str) -> Iterator[Finding]:
    """Find what goes wrong with pads that are made late, or that systemd does not keep."""
    seats = {device.seat for device in machine.inputs if device.seat}
    if seats and (missing := {d.seat for d in daemon.devices if d.seat} - seats):
        message = f"seat {min(missing)} has no virtual pad, so games do not hear its player"
        yield Finding("order", "error", message, "'journalctl -u padseatd' has the cause")
    # systemd also keeps sensors and placeholders, which must not make up for a missing pad.
    made = {own.node.parent or own.node.key for own in machine.inputs if own.is_ours}
    if daemon.kept_by_systemd is not None and daemon.kept_by_systemd < len(made):
        yield Finding("service", "warning", store.NOT_KEPT, store.REMEDY)
    sensors = [
        int(seat)
        for device in machine.inputs
        if (seat := device.node.phys.removeprefix(f"{OWN_PHYS}motion")).isdecimal()
        if device.is_ours
    ]
    if mode != "always" and sensors and min(sensors) < max(seats, default=0):
        message = (
            "a GLFW game that was running as the pads came gives each motion sensor a joystick "
            f"slot, so it has the seats from {min(sensors) + 1} on in later slots"
        )
        yield Finding("order", "note", message, _PADS_FIRST)
    vendors = {device.node.description.vendor for device in machine.inputs if device.seat}
    if mode != "always" and _SONY in vendors:
        message = "a running SDL3 game can miss a second DualSense, if udev is slow to open it"
        yield Finding("order", "note", message, _PADS_FIRST)


def _strangers(machine: Machine, listed: dict[str, list[Input]]) -> Iterator[Finding]:
    for device in (device for device in listed[SDL] if not device.seat):
        later = {
            family: seat
            for family, order in listed.items()
            if device in order
            and (seat := next((d.seat for d in order[order.index(device) :] if d.seat), None))
        }
        if later:
            who = "; ".join(FAMILIES[family] for family in later)
            message = f"{who} list {device.label} before seat {min(later.values())}"
            remedy = "choose the pads in the game, or start it with 'padseatctl run --direct'"
            yield Finding("order", "note", message, remedy)
        elif any(map(machine.is_open_to_games, device.hidraw)):
            message = f"SDL may read {device.label} through hidraw, and then lists it first"
            yield Finding("order", "note", message, "start the game with SDL_JOYSTICK_HIDAPI=0")
