"""Every file that is installed beside the Python code: for `padseatctl install` and for packages.

Paths are relative to the root. `manuals` are the texts of the man pages and completions, by their
path under a `share` folder.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from padseatd.install import program
from padseatd.install.changes import File, Link, Tree

UNITS = ("padseatd.service", "padseatd-hide.service", "padseatd-restore.service")
USER_UNIT = "padseatd-notify.service"
RULES = ("72-padseatd-keys.rules", "72-padseatd.rules", "99-zz-padseatd.rules")
POLICY = "org.padseatd.seats1.policy"
SCREEN = "org.padseatd.Controllers"

SYSUSERS = "etc/sysusers.d/padseatd.conf"
PACKAGED_UNIT = f"usr/lib/systemd/system/{UNITS[0]}"
POLICY_IN_USR = f"usr/share/polkit-1/actions/{POLICY}"
POLICY_IN_ETC = f"etc/polkit-1/actions/{POLICY}"
POLICIES = (POLICY_IN_ETC, f"usr/local/share/polkit-1/actions/{POLICY}", POLICY_IN_USR)
"""A release may have put the polkit policy in any of these places."""
KODI_MAP = (
    "share/kodi/addons/peripheral.joystick/resources/buttonmaps/xml/linux/padseatd-spares.xml"
)
KODI_MAP_IN_USR = f"usr/{KODI_MAP}"
"""Kodi reads maps from nowhere else but a user's own profile."""
KEEP_LIST = "etc/atomic-update.conf.d/padseatd.conf"
"""At an update, SteamOS drops from /etc whatever no such file names."""
PROFILE = "etc/profile.d/padseatd.sh"
COMMAND_DIR = "usr/local/bin"


class Place(NamedTuple):
    local: str
    packaged: str
    """A package has the file at this path under its prefix."""


def _either(path: str, packaged: str = "lib") -> Place:
    return Place(f"etc/{path}", f"{packaged}/{path}")


def _shared(path: str) -> Place:
    return Place(f"usr/local/share/{path}", f"share/{path}")


SHIPPED = {
    **{f"systemd/{unit}": _either(f"systemd/system/{unit}") for unit in UNITS},
    f"systemd/{USER_UNIT}": _either(f"systemd/user/{USER_UNIT}"),
    "systemd/padseatd.sysusers": Place(SYSUSERS, "lib/sysusers.d/padseatd.conf"),
    **{f"udev-rules/{rule}": _either(f"udev/rules.d/{rule}") for rule in RULES},
    "config/org.padseatd.Seats1.conf": _either("dbus-1/system.d/org.padseatd.Seats1.conf", "share"),
    f"config/{POLICY}": Place(POLICY_IN_USR, f"share/polkit-1/actions/{POLICY}"),
    "config/padseatd-spares.xml": Place(KODI_MAP_IN_USR, KODI_MAP),
    "config/config.example.toml": _either("padseatd/config.example.toml", "share/doc"),
    f"config/{SCREEN}.desktop": _shared(f"applications/{SCREEN}.desktop"),
    f"config/{SCREEN}.svg": _shared(f"icons/hicolor/scalable/apps/{SCREEN}.svg"),
    # Steam and Kodi cannot show an SVG.
    f"config/{SCREEN}.png": _shared(f"icons/hicolor/256x256/apps/{SCREEN}.png"),
}
ENABLING: Tree = {
    f"etc/systemd/{manager}/{target}.wants/{unit}": Link(f"/etc/systemd/{manager}/{unit}")
    for manager, target, unit in [
        ("system", "multi-user.target", UNITS[0]),
        ("user", "graphical-session.target", USER_UNIT),
    ]
}


def packaged(prefix: Path, python: Path, manuals: dict[str, str]) -> Tree:
    tree: Tree = {place.packaged: _shipped(name, python) for name, place in SHIPPED.items()}
    tree |= _under("share", manuals)
    tree |= program.launchers(python)
    return {str(prefix.relative_to("/") / path): entry for path, entry in tree.items()}


def local(python: Path, manuals: dict[str, str]) -> Tree:
    tree: Tree = {place.local: _shipped(name, python) for name, place in SHIPPED.items()}
    return tree | _under("usr/local/share", manuals)


def local_paths(manuals: dict[str, str]) -> list[str]:
    """All that a local installation may hold, except the ways to its commands."""
    return list(dict.fromkeys([*local(Path(), manuals), *ENABLING, *POLICIES, KEEP_LIST]))


def command_links(folder: Path) -> Tree:
    return {f"{COMMAND_DIR}/{name}": Link(str(folder / name)) for name in program.COMMANDS}


def command_profile(folder: Path) -> Tree:
    """Put the commands on the PATH, for a system where the links cannot be made."""
    return {PROFILE: File(f'export PATH="$PATH:{folder}"\n'.encode())}


def keep_list(paths: Iterable[str]) -> Tree:
    kept = [path for path in [*paths, KEEP_LIST, "etc/padseatd/**"] if path.startswith("etc/")]
    return {KEEP_LIST: File("".join(f"/{path}\n" for path in kept).encode())}


def _under(folder: str, texts: dict[str, str]) -> Tree:
    return {f"{folder}/{path}": File(t.encode()) if t else None for path, t in texts.items()}


def _shipped(source: str, python: Path) -> File:
    folder, name = source.split("/")
    text = (program.shipped(folder) / name).read_bytes()
    return File(text.replace(b"@PYTHON@", bytes(python)))
