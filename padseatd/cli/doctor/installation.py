"""Checks of the service and of the files that it needs."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from padseatd.cli.doctor.daemon import DaemonView
from padseatd.cli.doctor.finding import Finding
from padseatd.cli.doctor.machine import Machine
from padseatd.install import manifest, program
from padseatd.system import helper

RESTART = "run 'sudo systemctl restart padseatd'"

_PREFIXES = ("/etc", "/run", "/usr/local/lib", "/usr/lib", "/lib")
_UNIT_DIRS = tuple(f"{prefix}/systemd/system" for prefix in _PREFIXES)
_RULE_DIRS = tuple(f"{prefix}/udev/rules.d" for prefix in _PREFIXES)
_BUS_DIRS = ("/etc/dbus-1/system.d", "/usr/share/dbus-1/system.d")
_POLKIT_SERVICE = "/usr/share/dbus-1/system-services/org.freedesktop.PolicyKit1.service"
_SELINUX_RULE = "(allow system_dbusd_t unconfined_service_t (unix_stream_socket (read write)))"


def check(machine: Machine, daemon: DaemonView, wants_virtual_pads: bool) -> Iterator[Finding]:
    if daemon.drops_streams:
        yield _dropped_stream(machine)
    if not daemon.failure and not daemon.is_service:
        message = f"padseatd answers on {daemon.bus}, so the installed service is not checked"
        yield Finding("service", "note", message, "to check it, add '--bus system'")
        return
    yield from _service(machine, daemon)
    yield _uinput(machine, daemon, wants_virtual_pads)
    yield _udev_rules(machine)
    yield _bus_policy(machine)
    yield from _polkit(machine, daemon)


def _reinstall(machine: Machine) -> str:
    if machine.exists(manifest.PACKAGED_UNIT):
        return "reinstall the package padseatd, and remove any copy of its files from /etc"
    return "run 'sudo padseatctl install'"


def _dropped_stream(machine: Machine) -> Finding:
    message = "padseatd fell off the bus when it sent an input stream"
    if machine.text("/sys/fs/selinux/enforce").strip() != "1":
        return Finding("bus", "error", message, "'journalctl -u padseatd' has the cause")
    message += ", as it does when an old SELinux policy forbids the bus to carry its sockets"
    remedy = (
        "update selinux-policy (Fedora's allows it since April 2025), or run: "
        f"echo '{_SELINUX_RULE}' >padseatd.cil && sudo semodule -i padseatd.cil"
    )
    return Finding("selinux", "error", message, remedy)


def _find(machine: Machine, directories: tuple[str, ...], name: str) -> str | None:
    """Return the file that takes precedence, which may be one that masks the others."""
    paths = (f"{directory}/{name}" for directory in directories)
    return next((path for path in paths if os.path.lexists(machine.path(path))), None)


def _service(machine: Machine, daemon: DaemonView) -> Iterator[Finding]:
    units = {name: _find(machine, _UNIT_DIRS, name) for name in manifest.UNITS}
    missing = [name for name, path in units.items() if not path]
    masked = [
        name
        for name, path in units.items()
        if path and os.path.realpath(machine.path(path)) == os.devnull
    ]
    if daemon.failure:
        remedy = f"{RESTART}; if that fails, 'journalctl -u padseatd' has the cause"
        if daemon.bus != "system":
            remedy = "start it on that bus, or add '--bus system'"
        yield Finding(
            "service", "error", daemon.failure, _reinstall(machine) if missing else remedy
        )
    else:
        yield Finding("service", "ok", "padseatd is running")
    if missing:
        yield Finding(
            "service", "error", f"not installed: {', '.join(missing)}", _reinstall(machine)
        )
    elif masked:
        remedy = f"run 'sudo systemctl unmask {' '.join(masked)}'"
        yield Finding("service", "error", f"masked: {', '.join(masked)}", remedy)
    elif not _find(machine, _UNIT_DIRS, f"multi-user.target.wants/{manifest.UNITS[0]}"):
        remedy = "run 'sudo systemctl enable padseatd'"
        yield Finding("service", "warning", "padseatd does not start at boot", remedy)
    if daemon.is_service and not missing:
        yield _helper(machine)


def _helper(machine: Machine) -> Finding:
    name, remedy = "padseatd-hide.service", "run 'sudo systemctl restart padseatd-hide'"
    running = [p for p in machine.processes if (p.name, p.user) == ("padseatd-hide", 0)]
    sees_roots = any(process.user == 0 for process in machine.processes)
    if not machine.exists(str(helper.SOCKET)) or (sees_roots and not running):
        message = f"{name} is not running, so no pad can be hidden or made"
        return Finding("service", "error", message, remedy)
    if any(process.is_stopped for process in running):
        return Finding("service", "error", f"{name} is stopped, and answers nothing", remedy)
    with suppress(OSError):
        if machine.path(str(helper.DEADLINE)).stat().st_mtime < time.monotonic():
            message = f"padseatd has failed too often, so {name} keeps the physical pads open"
            remedy = "it mends itself within a minute; 'journalctl -u padseatd' has the cause"
            return Finding("service", "error", message, remedy)
    return Finding("service", "ok", f"{name} is running, and opens the pads if padseatd fails")


def _uinput(machine: Machine, daemon: DaemonView, wanted: bool) -> Finding:
    if not wanted:
        return Finding("uinput", "ok", "virtual_pads is off, so uinput is not needed")
    remedy = f"run 'sudo modprobe uinput', then {RESTART}"
    if not machine.exists("/dev/uinput"):
        return Finding("uinput", "error", "/dev/uinput is missing, so games get no seats", remedy)
    # The node exists before the module does, and the daemon's first open loads it.
    if daemon.is_service and not machine.exists("/sys/class/misc/uinput"):
        return Finding("uinput", "error", "the uinput module did not load", remedy)
    return Finding("uinput", "ok", "/dev/uinput is there; only the service needs access to it")


def _udev_rules(machine: Machine) -> Finding:
    for name in manifest.RULES:
        path = _find(machine, _RULE_DIRS, name)
        text = machine.text(path) if path else ""
        if not text:
            message = f"{name} is missing or masked, so a game can open a pad before it is hidden"
            return Finding("udev", "error", message, _reinstall(machine))
        if text != (program.shipped("udev-rules") / name).read_text():
            message = f"{path} is not the one that this version ships"
            return Finding("udev", "warning", message, _reinstall(machine))
    return Finding("udev", "ok", "the udev rules are installed")


def _bus_policy(machine: Machine) -> Finding:
    if _find(machine, _BUS_DIRS, "org.padseatd.Seats1.conf"):
        return Finding("bus", "ok", "the bus policy is installed")
    message = "the bus policy is missing, so padseatd may not take its name on the system bus"
    return Finding("bus", "error", message, _reinstall(machine))


def _polkit(machine: Machine, daemon: DaemonView) -> Iterator[Finding]:
    only_root = "so only root can change seats or read input"
    if not any(map(machine.exists, manifest.POLICIES)):
        yield Finding(
            "polkit", "error", f"the polkit policy is missing, {only_root}", _reinstall(machine)
        )
    elif not machine.exists(_POLKIT_SERVICE):
        remedy = f"install your system's polkit package, then {_reinstall(machine)}"
        yield Finding("polkit", "warning", f"polkit is not installed, {only_root}", remedy)
    elif "could not be asked" in daemon.refusal:
        remedy = f"{_reinstall(machine)}, then 'sudo systemctl restart polkit'"
        yield Finding("polkit", "error", daemon.refusal, remedy)
    else:
        yield Finding("polkit", "ok", "the polkit policy is installed")
        if daemon.refusal:
            message = "you are not the active local user, so you may look but not change seats"
            yield Finding("polkit", "note", message, "log in at the PC itself, or use sudo")
