"""Closes device nodes to ordinary users, and opens them again. This runs as root.

udev-rules/72-padseatd.rules hides a newcomer before any program hears of it, for as long as the
`active` marker exists. The other markers are verdicts on single nodes, for that rule to obey on
later events. They are named after the kernel's `inputN` or HID id, which is never reused.
A marker may be empty, as it is when /run is full.

A node is hidden exactly if it belongs to our group, so restoring needs no memory to find them.
"""

import glob
import grp
import json
import os
import re
import stat
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from padseatd.system import notify

GROUP = "padseatd"
RUN = Path("/run/padseatd-hide")
ACTIVE, HIDDEN, RELEASED = RUN / "active", RUN / "hidden", RUN / "released"

_ACL = "system.posix_acl_access"
_NODE = re.compile(
    r"/sys/devices/.+/(input\d+)/((?:event|js)\d+)|/sys/devices/.+/([^/]+)/hidraw/(hidraw\d+)"
)


def activate() -> None:
    for directory in (HIDDEN, RELEASED):
        directory.mkdir(exist_ok=True)
    ACTIVE.touch()


def hide(syspaths: list[str]) -> None:
    group = grp.getgrnam(GROUP).gr_gid
    _forget_departed()
    if not ACTIVE.exists():
        return
    for syspath in syspaths:
        with node_of(syspath) as node:
            if node is None or _is_closed(node):
                continue
            status, marker = os.stat(node), _marker(syspath)
            former = None if status.st_gid == group else _access_of(node)
            if not (HIDDEN / marker).exists():
                (HIDDEN / marker).touch()
                with suppress(OSError):
                    (HIDDEN / marker).write_text(json.dumps({"former": former}))
            (RELEASED / marker).unlink(missing_ok=True)
            # The daemon reads event nodes. It has no use for the others.
            _set_access(node, 0, group, 0o660 if "event" in Path(syspath).name else 0o600, "")
            # udev must drop the uaccess tag, or logind would open the node at the next login.
            _announce(syspath, "change")


def withdraw(syspaths: list[str]) -> None:
    """Make running programs drop the nodes.

    They close one on `remove`, and cannot open it on `add`.
    """
    group = grp.getgrnam(GROUP).gr_gid
    for syspath in syspaths:
        with node_of(syspath) as node:
            if node and os.stat(node).st_gid == group:
                _announce(syspath, "remove")
                _announce(syspath, "add")


def release(syspaths: list[str]) -> None:
    """Only an `add` event makes udev apply its rules afresh, and tells running games."""
    group = grp.getgrnam(GROUP).gr_gid
    _forget_departed()
    formers = {}
    for syspath in syspaths:
        with node_of(syspath) as node:
            if node is None:
                continue
            marker = _marker(syspath)
            if ACTIVE.exists():
                (RELEASED / marker).touch()
            if former := _read(HIDDEN / marker).get("former"):
                formers[syspath] = former
            if _is_closed(node):
                os.chown(node, 0, 0)
            elif os.stat(node).st_gid == group:
                _set_access(node, *(former or _usual_access(syspath)))
            (HIDDEN / marker).unlink(missing_ok=True)
            _announce(syspath, "add")
    if formers:
        _settle()
    # What an administrator had set by hand outranks the rules, but logind owns the ACL of a
    # uaccess node: its user may have changed meanwhile.
    for syspath, (owner, former_group, mode, acl) in formers.items():
        with node_of(syspath) as node:
            if node and not _is_closed(node):
                _set_access(node, owner, former_group, mode, None if _is_uaccess(node) else acl)


def restore_all() -> None:
    was_active = ACTIVE.exists()
    ACTIVE.unlink(missing_ok=True)
    if was_active:
        _settle()  # An event that is under way may have seen the marker.
    group, hidden = grp.getgrnam(GROUP).gr_gid, []
    for path in glob.glob("/dev/input/[ej]*") + glob.glob("/dev/hidraw*"):
        with suppress(OSError):
            status = os.stat(path)
            if status.st_gid == group:
                hidden.append(os.path.realpath(f"/sys/dev/char/{_number(status)}"))
    release(hidden)
    for marker in [*HIDDEN.glob("*"), *RELEASED.glob("*")]:
        marker.unlink()
    if hidden:
        _settle()


@contextmanager
def node_of(syspath: str) -> Iterator[str | None]:
    """A path that keeps naming this very node, even if its number passes to another device."""
    name = Path(syspath).name
    path = f"/dev/{name}" if name.startswith("hidraw") else f"/dev/input/{name}"
    try:
        fd = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    except FileNotFoundError:
        yield None
        return
    try:
        status = os.fstat(fd)
        ours = os.path.realpath(f"/sys/dev/char/{_number(status)}") == syspath
        is_node = _NODE.fullmatch(syspath) and stat.S_ISCHR(status.st_mode)
        yield f"/proc/self/fd/{fd}" if ours and is_node else None
    finally:
        os.close(fd)


def _marker(syspath: str) -> str:
    match = _NODE.fullmatch(syspath)
    assert match
    return "-".join(filter(None, match.groups()))


def _number(status: os.stat_result) -> str:
    return f"{os.major(status.st_rdev)}:{os.minor(status.st_rdev)}"


def _is_closed(node: str) -> bool:
    """InputPlumber and Handheld Daemon hide a node by taking all access away. That must stay."""
    return stat.S_IMODE(os.stat(node).st_mode) == 0


def _access_of(node: str) -> tuple[int, int, int, str]:
    status, acl = os.stat(node), ""
    with suppress(OSError):
        acl = os.getxattr(node, _ACL).hex()
    return status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode), acl


def _usual_access(syspath: str) -> tuple[int, int, int, str]:
    """Work out what udev's rules would give, since udev fails to while /run is full."""
    name = Path(syspath).name
    if name.startswith("hidraw"):
        return 0, 0, 0o600, ""
    return 0, grp.getgrnam("input").gr_gid, 0o664 if name.startswith("js") else 0o660, ""


def _set_access(node: str, owner: int, group: int, mode: int, acl: str | None) -> None:
    """`acl` is the attribute in hex. Empty removes it, and None leaves it."""
    if acl:
        os.setxattr(node, _ACL, bytes.fromhex(acl))
    elif acl is not None:
        with suppress(OSError):
            os.removexattr(node, _ACL)
    os.chown(node, owner, group)
    if acl is None and _access_of(node)[3]:
        mode = mode & ~0o070 | os.stat(node).st_mode & 0o070  # These bits are the ACL's mask.
    os.chmod(node, mode)


def _is_uaccess(node: str) -> bool:
    with suppress(OSError):
        entry = Path(f"/run/udev/data/c{_number(os.stat(node))}")
        return b"Q:uaccess" in entry.read_bytes().split(b"\n")
    return False


def _announce(syspath: str, action: str) -> None:
    with suppress(OSError):  # The device may just have gone.
        Path(syspath, "uevent").write_text(action)


def _settle() -> None:
    notify.feed_watchdog()
    with suppress(OSError):
        subprocess.run(["udevadm", "settle", "--timeout=8"], check=False)


def _read(marker: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(marker.read_text()))
    except (OSError, ValueError):
        return {}


def _forget_departed() -> None:
    for marker in [*HIDDEN.glob("*"), *RELEASED.glob("*")]:
        parent = marker.name.rpartition("-")[0]
        if not any(
            Path(at, parent).exists() for at in ("/sys/class/input", "/sys/bus/hid/devices")
        ):
            marker.unlink()
