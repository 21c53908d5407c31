"""Calls into a device that no signal can interrupt. It uses the standard library alone.

A Joy-Con on a poor link holds up a write to its LEDs for a minute, and a uinput pad whose program
has hung holds up a rumble effect for half of one. A process in such a call cannot end, and systemd
would not start the next daemon until it had. So under the service, the helper forks a process
that runs `serve` and makes these calls for the daemon. Nothing waits for that process to end.
"""

import errno
import json
import os
import re
import socket
from contextlib import suppress
from fcntl import ioctl
from typing import Any

from padseatd.system.ioctl_numbers import WRITE, request

MAX_MESSAGE = 1 << 17

_LED = re.compile(
    r"/sys/devices/.+/([0-9A-F]{4}:[0-9A-F]{4}:[0-9A-F]{4}\.[0-9A-F]+/leds/[^/]+|leds/xpad\d+)"
    r"/(brightness|multi_intensity)"
)
_ERASE, _REVOKE = request(WRITE, "E", 0x81, 4), request(WRITE, "E", 0x91, 4)


class Errands:
    """Makes the calls in this process. Each may block, and may raise OSError."""

    def set_leds(self, device: str, writes: list[tuple[str, str]]) -> None:
        """Write values to LED attributes, for as long as the sysfs path `device` exists."""
        for path, value in writes:
            if not _LED.fullmatch(real := os.path.realpath(path)):
                raise PermissionError(errno.EACCES, "only a pad's LEDs may be set")
            with open(os.open(real, os.O_WRONLY), "wb", buffering=0) as attribute:
                os.stat(device)  # An Xbox ring's name passes to the next pad.
                attribute.write(value.encode())

    def upload(self, fd: int, effect: bytes) -> bytes:
        """Return the effect as the kernel has filled it in."""
        return ioctl(fd, request(WRITE, "E", 0x80, len(effect)), effect)

    def erase(self, fd: int, slot: int) -> None:
        ioctl(fd, _ERASE, slot)

    def close(self) -> None:
        """This process holds nothing for the calls."""


def serve(peer: socket.socket) -> None:
    """Answer the daemon until it closes the connection. `HelperErrands` is the other end."""
    device = -1
    with suppress(OSError):
        while True:
            message, fds, _, _ = socket.recv_fds(peer, MAX_MESSAGE, 1)
            if not message:
                break
            if fds:
                if device >= 0:
                    os.close(device)
                device = fds[0]
            try:
                reply = {"errno": 0, "effect": _carry_out(json.loads(message), device).hex()}
            except (OSError, ValueError, TypeError, KeyError) as error:
                reply = failure_of(error)
            peer.send(json.dumps(reply).encode())
    # Whoever closes a device last waits until its effects are erased. Revoking it does that here,
    # while we still hold it, and ends the dead daemon's grab first.
    if device >= 0:
        with suppress(OSError):
            ioctl(device, _REVOKE, 0)


def failure_of(error: Exception) -> dict[str, Any]:
    """Return the reply to a request that has raised this error."""
    if isinstance(error, OSError):
        return {"errno": error.errno or errno.EIO, "message": error.strerror or str(error)}
    return {"errno": errno.EINVAL, "message": "the helper does not understand the request"}


def _carry_out(errand: dict[str, Any], device: int) -> bytes:
    if "upload" in errand:
        return Errands().upload(device, bytes.fromhex(errand["upload"]))
    if "erase" in errand:
        Errands().erase(device, int(errand["erase"]))
    else:
        Errands().set_leds(errand["device"], errand["leds"])
    return b""
