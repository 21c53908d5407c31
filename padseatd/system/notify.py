"""systemd's notification socket and descriptor store. Outside systemd these do nothing."""

import array
import os
import socket
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

FIRST_PASSED_FD = 3


def send(message: str, fd: int | None = None) -> None:
    address = os.environ.get("NOTIFY_SOCKET")
    if not address:
        return
    rights = [] if fd is None else [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [fd]))]
    with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
        channel.sendmsg(
            [message.encode()], rights, 0, address.replace("@", "\0", address[0] == "@")
        )


def reloading() -> None:
    send(f"RELOADING=1\nMONOTONIC_USEC={time.monotonic_ns() // 1000}")


def watchdog_time() -> float:
    """Return the watchdog's time in seconds, or zero if there is no watchdog."""
    return int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6


def feed_watchdog(next_within: float = 0) -> None:
    """`next_within` stretches the watchdog's time, for this once."""
    if usual := watchdog_time():
        send(f"WATCHDOG_USEC={round(max(usual, next_within) * 1e6)}\nWATCHDOG=1")


def store(name: str, fd: int) -> None:
    send(f"FDSTORE=1\nFDPOLL=0\nFDNAME={name}", fd)


def unstore(name: str) -> None:
    send(f"FDSTOREREMOVE=1\nFDNAME={name}")


@cache
def stored() -> dict[str, int]:
    """The descriptors that systemd kept for us from the last run."""
    if os.environ.pop("LISTEN_PID", None) != str(os.getpid()):
        return {}
    names = os.environ.get("LISTEN_FDNAMES", "").split(":")[: int(os.environ["LISTEN_FDS"])]
    fds = {name: fd for fd, name in enumerate(names, FIRST_PASSED_FD)}
    for fd in fds.values():
        os.set_inheritable(fd, False)
    return fds


def directory(variable: str) -> Path | None:
    """The first directory that systemd names in RUNTIME_DIRECTORY or its kin."""
    first = os.environ.get(variable, "").partition(":")[0]
    return Path(first) if first else None
