"""Puts the service's files in place, and takes them away. Both can be repeated."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from padseatd import files
from padseatd.files import FileError
from padseatd.install import program

UNITS = ("padseatd.service", "padseatd-hide.service", "padseatd-restore.service")
USER_UNIT = "padseatd-notify.service"
POLKIT_POLICY = "org.padseatd.seats1.policy"
POLKIT_DIRS = ("usr/local/share/polkit-1/actions", "usr/share/polkit-1/actions")
POLKIT_READS_USR_LOCAL = 126

FILES = {
    **{f"systemd/{unit}": f"etc/systemd/system/{unit}" for unit in UNITS},
    f"systemd/{USER_UNIT}": f"etc/systemd/user/{USER_UNIT}",
    "systemd/padseatd.sysusers": "etc/sysusers.d/padseatd.conf",
    "udev-rules/72-padseatd.rules": "etc/udev/rules.d/72-padseatd.rules",
    "udev-rules/99-zz-padseatd.rules": "etc/udev/rules.d/99-zz-padseatd.rules",
    "config/org.padseatd.Seats1.conf": "etc/dbus-1/system.d/org.padseatd.Seats1.conf",
    "config/config.example.toml": "etc/padseatd/config.example.toml",
}
_COMMAND_DIR = Path("/usr/local/bin")


def install(root: Path | None, extras: dict[str, str], say: Callable[[str], None]) -> None:
    """`extras` are further files' texts, by path. With `root`, only write files under it."""
    os.umask(0o022)
    if root is None:
        _require_root("install")
    python = Path(sys.executable) if root else program.serving_python()
    texts = {target: _shipped_text(source, python) for source, target in FILES.items()}
    for target, text in (texts | extras).items():
        files.write_atomically((root or Path("/")) / target, text.encode(), 0o644, durable=True)
    _install_polkit_policy(root, say)
    if root:
        say(f"The files are under {root}. The units run {python}.")
        return
    for name in program.COMMANDS:
        link, command = _COMMAND_DIR / name, python.parent / name
        if command.exists() and command.parent not in (_COMMAND_DIR, Path("/usr/bin")):
            _COMMAND_DIR.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(command)
    _run("systemd-sysusers", f"/{FILES['systemd/padseatd.sysusers']}")
    _reload_everything()
    _run("systemctl", "reset-failed", *UNITS, check=False)
    _run("systemctl", "enable", UNITS[0])
    _run("systemctl", "--global", "enable", USER_UNIT)
    try:
        # The helper too, or old code would go on running as root. The pads stay hidden meanwhile.
        _run("systemctl", "restart", *UNITS[:2])
    except FileError as error:
        raise FileError(f"{error}\n'journalctl -u padseatd' has the cause") from None
    _on_desktops("restart")
    say("padseatd is running. Press South or Start on a pad, then try 'padseatctl status'.")


def uninstall(
    root: Path | None, extras: list[str], purge: bool, say: Callable[[str], None]
) -> None:
    """The user's config and mappings always stay."""
    if root is None:
        _require_root("uninstall")
        _run("systemctl", "disable", UNITS[0], check=False)
        _run("systemctl", "--global", "disable", USER_UNIT, check=False)
        _on_desktops("stop")
        # Stopping the last unit restores the pads, and needs our udev rule to be there still.
        for unit in UNITS:
            _run("systemctl", "stop", unit, check=False)
    policies = [f"{directory}/{POLKIT_POLICY}" for directory in POLKIT_DIRS]
    for target in [*FILES.values(), *policies, *extras]:
        if (path := (root or Path("/")) / target).exists():
            path.unlink()
    with suppress(OSError):
        ((root or Path("/")) / "etc/padseatd").rmdir()
    if root:
        return
    _reload_everything()
    _run("systemctl", "reset-failed", *UNITS, check=False)
    if purge:
        for link in (_COMMAND_DIR / name for name in program.COMMANDS):
            if link.is_symlink():
                link.unlink()
        shutil.rmtree(program.HOME, ignore_errors=True)
    say("The service is removed, and the pads are as they were. Your config and mappings stay.")
    if program.HOME.exists():
        say(f"So does the program in {program.HOME}; 'padseatctl uninstall --purge' removes it.")


def _shipped_text(source: str, python: Path) -> str:
    folder, name = source.split("/")
    text = (program.shipped(folder) / name).read_text()
    return text.replace("@PYTHON@", str(python))


def _install_polkit_policy(root: Path | None, say: Callable[[str], None]) -> None:
    version = None if root else _polkit_version()
    # A package owns /usr/share, and every polkit reads it.
    old = root is not None or (version is not None and version < POLKIT_READS_USR_LOCAL)
    path = (root or Path("/")) / POLKIT_DIRS[old] / POLKIT_POLICY
    is_new_directory = not path.parent.exists()
    try:
        files.write_atomically(
            path, (program.shipped("config") / POLKIT_POLICY).read_bytes(), 0o644
        )
    except FileError as error:
        if root or not old:
            raise
        say(f"{error}. polkit {version} reads actions from there only, so until it is upgraded to")
        say(f"{POLKIT_READS_USR_LOCAL}, only root can change seats or read input over D-Bus.")
    if root is None and version is None:
        say("polkit is not installed, so only root can change seats or read input over D-Bus.")
    elif root is None and is_new_directory:
        _run("systemctl", "try-restart", "polkit.service", check=False)


def _polkit_version() -> int | None:
    with suppress(FileError, ValueError, IndexError):
        return int(_run("pkaction", "--version").split()[-1].removeprefix("0."))
    return None


def _reload_everything() -> None:
    _run("systemctl", "daemon-reload")
    _run("udevadm", "control", "--reload")
    bus = ("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus")
    _run("busctl", "call", *bus, "ReloadConfig")


def _on_desktops(verb: str) -> None:
    """Restarts or stops the messages of each user who is in a graphical session now."""
    for folder in Path("/run/user").glob("[0-9]*"):
        systemctl = ("systemctl", "--user", f"--machine={folder.name}@")
        with suppress(FileError):
            _run(*systemctl, "is-active", "graphical-session.target")
            _run(*systemctl, "daemon-reload")
            _run(*systemctl, verb, USER_UNIT)


def _require_root(command: str) -> None:
    if os.geteuid() != 0:
        raise FileError(f"only root can {command} the service; run 'sudo {sys.argv[0]} {command}'")
    if not Path("/run/systemd/system").exists():
        raise FileError("systemd is not running here; to handle the files alone, use --root DIR")


def _run(*command: str, check: bool = True) -> str:
    try:
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    except OSError as error:
        raise FileError(f"'{command[0]}' cannot be run: {error.strerror}") from None
    if check and result.returncode:
        raise FileError(f"'{' '.join(command)}' failed: {result.stderr.strip()}")
    return result.stdout
