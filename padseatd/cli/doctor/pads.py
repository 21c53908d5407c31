"""Checks of the physical pads, and of what only looks like one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from padseatd.cli.doctor.daemon import DaemonView
from padseatd.cli.doctor.finding import Finding
from padseatd.cli.doctor.installation import RESTART
from padseatd.cli.doctor.machine import Input, Machine
from padseatd.cli.pads import PAD_KINDS, is_pad
from padseatd.devices.recognition import identity
from padseatd.devices.recognition.classify import Classifier, has_pad_buttons
from padseatd.devices.tables import Tables


@dataclass(frozen=True)
class Pad:
    label: str
    handle: str
    """A command's DEVICE argument names the pad by this."""
    paths: tuple[str, ...]
    """These nodes carry the pad's buttons."""
    parts: tuple[str, ...]
    """These are the nodes of the pad's motion sensor and touchpad."""
    managed: bool
    cause: str
    note: str
    serial_doubt: str


def find(machine: Machine, daemon: DaemonView, classifier: Classifier) -> list[Pad]:
    """List the pads as the daemon sees them or, if it is down, as it would judge them."""
    inputs = {device.node.path: device for device in machine.inputs if not device.is_ours}
    pads, tables = [], classifier.tables
    for device in filter(is_pad, daemon.devices):
        local = inputs.get(device.node)
        doubt = "" if device.trusted_serial else "it has no trusted serial"
        if doubt and local:
            doubt = (
                identity.serial_doubt(local.node, tables) or "another pad has had the same serial"
            )
        paths = tuple(local.paths if local else device.nodes)
        parts = tuple(node for node in device.nodes if node not in paths)
        label = f"{device.name} ({device.node})"
        facts = (device.managed, device.cause or "", device.note or "", doubt)
        pads.append(Pad(label, device.id, paths, parts, *facts))
    if not daemon.failure:
        return pads
    for local in inputs.values():
        node, verdict = local.node, classifier.judge(local.node)
        if verdict.kind in PAD_KINDS:
            family = (i.node for i in inputs.values() if node.parent == (i.node.parent or None))
            parts = tuple(n.path for n in family if not has_pad_buttons(n.description))
            cause = "" if verdict.layout else verdict.cause
            facts = (not cause, cause, verdict.note, identity.serial_doubt(node, tables))
            pads.append(Pad(local.label, node.path, tuple(local.paths), parts, *facts))
    return pads


def check(pads: list[Pad]) -> Iterator[Finding]:
    if not pads:
        yield Finding("pads", "note", "no pad is connected", "connect one, and run this again")
    for pad in pads:
        if pad.cause == "unmapped":
            message = f"{pad.label} has no usable mapping, so it cannot take a seat"
            yield Finding("unmapped", "warning", message, f"run 'padseatctl map {pad.handle}'")
        elif pad.cause == "unopenable":
            yield Finding("pads", "error", f"{pad.label}: {pad.note}", f"replug it, or {RESTART}")
        elif not pad.managed:
            remedy = "if it should take a seat, see [devices] in 'man padseatd.conf'"
            yield Finding("pads", "note", f"{pad.label} is left alone: {pad.note}", remedy)
        elif pad.cause == "disabled":
            remedy = f"run 'padseatctl enable {pad.handle}'"
            yield Finding("pads", "note", f"{pad.label}: {pad.note}", remedy)
        elif pad.cause == "grabbed":
            remedy = "replug it; or, if the other program needs it, exempt it under [devices]"
            yield Finding("pads", "warning", f"{pad.label}: {pad.note}", remedy)
        else:
            yield Finding("pads", "ok", f"{pad.label} can take a seat")
    for pad in pads:
        if pad.managed and pad.serial_doubt:
            message = f"{pad.label} cannot reclaim its seat by itself: {pad.serial_doubt}"
            remedy = "press Join when it returns, or give its USB port a [[pin]] in the config"
            yield Finding("serial", "note", message, remedy)


def check_hiding(machine: Machine, pads: list[Pad]) -> Iterator[Finding]:
    managed, leaks = [pad for pad in pads if pad.managed], False
    for pad in managed:
        if exposed := [p for p in (*pad.paths, *pad.parts) if machine.is_open_to_games(p)]:
            leaks = True
            message = f"games can open {', '.join(exposed)}, and so see {pad.label} beside its seat"
            remedy = f"{RESTART}; if that is not enough, look for a udev rule that sets its mode"
            yield Finding("hiding", "warning", message, remedy)
    if managed and not leaks:
        yield Finding("hiding", "ok", "every managed pad is hidden from games")


def check_libusb(machine: Machine, tables: Tables) -> Iterator[Finding]:
    for device in machine.usb_devices:
        if tables.quirk(device, "read_through_libusb"):
            message = f"SDL 3 games can read {device.name} ({device.ids}) by libusb, past the seats"
            remedy = (
                "if it acts twice or as the wrong player, run the game with SDL_HIDAPI_LIBUSB=0"
            )
            yield Finding("libusb", "note", message, remedy)


def check_left_hidden(machine: Machine, carried: list[Pad]) -> Iterator[Finding]:
    """`carried` are the pads that padseatd reads for games, and so has reason to hide."""
    inputs = (i for i in machine.inputs if not i.is_ours and i.node.withheld != "closed")
    others = (path for device in inputs for path in device.paths)
    in_use = {path for pad in carried for path in (*pad.paths, *pad.parts)}
    if paths := sorted(set(filter(machine.is_hidden, others)) - in_use):
        message = f"no seat carries their input, yet these are hidden: {', '.join(paths)}"
        remedy = f"{RESTART}, or open them with 'sudo systemctl stop padseatd padseatd-hide'"
        yield Finding("hiding", "error", message, remedy)


def check_decoys(machine: Machine, classifier: Classifier) -> Iterator[Finding]:
    pads = {i.node.parent for i in machine.inputs if classifier.judge(i.node).kind in PAD_KINDS}
    for device in machine.inputs:
        is_part = classifier.judge(device.node).kind == "motion" and device.node.parent in pads - {
            ""
        }
        if is_part or device.is_ours or machine.is_hidden(device.node.path):
            continue
        visible = device.is_joystick or (device.js and machine.is_open_to_games(device.js))
        if visible and classifier.judge(device.node).kind not in PAD_KINDS:
            message = f"{device.label} is no pad, but games may list it first, as a joystick"
            remedy = (
                "put this line in /etc/udev/rules.d/69-not-a-pad.rules, and replug it: "
                + _rule_against(device)
            )
            yield Finding("decoy", "warning", message, remedy)


def _rule_against(device: Input) -> str:
    description = device.node.description
    # Whatever udev or a shell might act on becomes a wildcard for one byte.
    name = re.sub(rb"[^\w .,:()+/-]", b"?", description.name.encode()).decode()
    return (
        f'SUBSYSTEM=="input", ATTRS{{id/vendor}}=="{description.vendor:04x}", '
        f'ATTRS{{name}}=="{name}", ENV{{ID_INPUT_JOYSTICK}}="", MODE="0660"'
    )
