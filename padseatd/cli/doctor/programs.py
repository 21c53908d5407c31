"""Checks of the other programs that have a hand on the pads."""

from collections.abc import Iterator
from typing import NamedTuple

from padseatd.cli.doctor.finding import Finding, Level
from padseatd.cli.doctor.machine import Machine, Process
from padseatd.cli.doctor.pads import Pad
from padseatd.devices.tables import Tables

_OWN = ("padseatd", "padseatd-relay")
_SYSTEM = ("systemd", "systemd-logind", "systemd-udevd", "(udev-worker)", "elogind")
_XBOX = "045e:028e"
_ADOPT = "to give that pad a seat, add it to 'adopt' under [devices] in the config"


class Rival(NamedTuple):
    """A program that somebody runs on purpose. The advice is how to live with it."""

    title: str
    level: Level
    effect: str
    remedy: str


_RIVALS = {
    "inputplumber": Rival("InputPlumber", "note", "the pad that it makes is left alone", _ADOPT),
    "hhd": Rival("Handheld Daemon", "note", "the pad that it makes is left alone", _ADOPT),
    "wolf": Rival("Wolf", "note", "its guests' pads are left alone", "there is nothing to do"),
    "joycond": Rival(
        "joycond",
        "note",
        "it pairs Joy-Cons as padseatd does",
        "to leave that to it, exempt 057e:2006 and 057e:2007 under [devices] in the config",
    ),
    # The kernel cuts the name of input-remapper-service to 15 letters.
    "input-remapper-": Rival(
        "input-remapper",
        "note",
        "it cannot remap a pad that has a seat",
        "add the whole name of each pad that it remaps to 'exempt' under [devices] in the config",
    ),
}
"""Each rival is listed under the name of its process."""


def check_holders(machine: Machine, pads: list[Pad], hiding: bool) -> Iterator[Finding]:
    service_user = machine.id_of("passwd", "padseatd")
    others = [p for p in machine.processes if not _belongs(p, service_user)]
    found = False
    for pad in pads:
        for process in others:
            held = (process.devices or frozenset()).intersection(pad.paths + pad.parts)
            is_rival = process.name.lower() in _RIVALS
            if not held or (is_rival and not pad.managed):
                continue
            found = True
            who = f"{process.name} (pid {process.pid})"
            message = f"{who} holds {pad.label} through {', '.join(sorted(held))}"
            # A desktop holds a pad's touchpad as a matter of course.
            harmful = hiding and pad.managed and not held.isdisjoint(pad.paths)
            level: Level = "warning" if harmful else "note"
            remedy = f"restart {process.name}, or replug the pad; hiding cannot close an open node"
            if is_rival:
                remedy = "to leave the pad to it, exempt the pad under [devices] in the config"
            elif not harmful:
                remedy = f"if the pad acts twice, or not at all, close {process.name}"
            yield Finding("holders", level, message, remedy)
    # /proc may be mounted so that other users' processes are not even listed.
    if machine.user != 0:
        message = "other users' programs were not checked for holding a pad"
        yield Finding("holders", "note", message, "run 'sudo padseatctl doctor'")
    elif closed := [process for process in others if process.devices is None]:
        message = f"processes that could not be checked: {len(closed)}"
        yield Finding("holders", "note", message, "run this outside any container or sandbox")
    elif not found:
        yield Finding("holders", "ok", "no other program is in the way of a physical pad")


def check_rivals(machine: Machine, tables: Tables) -> Iterator[Finding]:
    running = {process.name.lower(): process for process in reversed(machine.processes)}
    findings = [
        Finding("rivals", level, f"{title} is running (pid {running[name].pid}); {effect}", remedy)
        for name, (title, level, effect, remedy) in _RIVALS.items()
        if name in running
    ]
    if "hhd" in running and any(i.seat and i.node.description.ids == _XBOX for i in machine.inputs):
        message = f"Handheld Daemon takes the first {_XBOX} pad that it finds, which can be seat 1"
        remedy = 'set virtual_pad_kind = "dualsense" in the config'
        findings.append(Finding("rivals", "warning", message, remedy))
    mirrors = [i for i in machine.inputs if tables.quirk(i.node.description, "mirrors")]
    remedy = "if a game has its players in the wrong order, turn Steam Input off for that game"
    if mirrors:
        message = f"Steam Input is on, and orders its own copies of the pads ({len(mirrors)} now)"
        findings.append(Finding("rivals", "note", message, remedy))
    elif "steam" in running:
        message = "Steam is running, and Steam Input may reorder the pads for its games"
        findings.append(Finding("rivals", "note", message, remedy))
    yield from findings or [Finding("rivals", "ok", "no other pad manager is running")]


def _belongs(process: Process, service_user: int | None) -> bool:
    is_system = process.user == 0 and (process.pid == 1 or process.name in _SYSTEM)
    return is_system or process.user == service_user or process.name in _OWN
