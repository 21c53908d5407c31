"""What installing asks of the machine's own programs."""

import os
import pwd
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from padseatd.files import FileError
from padseatd.install.changes import Changes
from padseatd.install.manifest import SYSUSERS, UNITS, USER_UNIT

_USER = "padseatd"
_OWNER_QUERIES = (("dpkg-query", "--search"), ("rpm", "--query", "--file"), ("pacman", "-Qo"))


def has_systemd() -> bool:
    return Path("/run/systemd/system").exists()


def is_serving() -> bool:
    return _run("systemctl", "is-active", UNITS[0], check=False).strip() == "active"


def is_writable(path: Path) -> bool:
    return os.access(next(folder for folder in path.parents if folder.exists()), os.W_OK)


def package_of(paths: Iterable[Path]) -> str | None:
    """What a package manager says of the first of these files that it owns."""
    if present := [str(path) for path in paths if os.path.lexists(path)]:
        for query in _OWNER_QUERIES:
            with suppress(FileError):
                for line in _run(*query, *present, check=False).splitlines():
                    if "is not owned" not in line:
                        return line
    return None


def polkit_version() -> int | None:
    with suppress(FileError, ValueError, IndexError):
        return int(_run("pkaction", "--version").split()[-1].removeprefix("0."))
    return None


def check_loads(python: Path) -> None:
    """Restarting into a broken program would cost a running game its input."""
    _run(str(python), "-I", "-m", "padseatd", "--version")


def add_user(changes: Changes) -> None:
    try:
        pwd.getpwnam(_USER)
    except KeyError:
        changes.on_failure(_remove_user)
    _run("systemd-sysusers", f"/{SYSUSERS}")


def start() -> None:
    reload()
    try:
        # The helper restarts too, or old code would go on running as root. The pads stay hidden.
        _run("systemctl", "restart", *UNITS[:2])
    except FileError as error:
        raise FileError(f"{error}\n'journalctl -u padseatd' has the cause") from None
    _on_desktops("restart")


def stop() -> None:
    """Stopping the last unit restores the pads, and needs our udev rule to be there still."""
    _on_desktops("stop")
    for unit in UNITS:
        _run("systemctl", "stop", unit, check=False)


def reload() -> None:
    _run("systemctl", "daemon-reload")
    _run("systemctl", "reset-failed", *UNITS, check=False)
    _run("udevadm", "control", "--reload")
    bus = ("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus")
    _run("busctl", "call", *bus, "ReloadConfig")


def restart_polkit() -> None:
    _run("systemctl", "try-restart", "polkit.service", check=False)


def _remove_user() -> None:
    with suppress(OSError):
        Path("/var/lib/padseatd").rmdir()
    with suppress(FileError):
        _run("userdel", _USER)
        _run("groupdel", _USER)


def _on_desktops(verb: str) -> None:
    """Restarts or stops the messages of each user who is in a graphical session now."""
    for folder in Path("/run/user").glob("[0-9]*"):
        systemctl = ("systemctl", "--user", f"--machine={folder.name}@")
        with suppress(FileError):
            _run(*systemctl, "is-active", "graphical-session.target")
            _run(*systemctl, "daemon-reload")
            _run(*systemctl, verb, USER_UNIT)


def _run(*command: str, check: bool = True) -> str:
    environment = os.environ | {"LC_ALL": "C"}
    try:
        result = subprocess.run(command, capture_output=True, text=True, env=environment)
    except OSError as error:
        raise FileError(f"'{command[0]}' cannot be run: {error.strerror}") from None
    if check and result.returncode:
        raise FileError(f"'{' '.join(command)}' failed: {result.stderr.strip()}")
    return result.stdout
