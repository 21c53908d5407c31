"""The daemon's requests to the root helper. Every call blocks, and may raise OSError."""

import errno
import json
import socket
from typing import Any

from padseatd.system.errands import Errands

TIMEOUT = 40.0
RETRY = 1.0


class HelperAway(OSError):
    """The request got no answer, which says nothing about what was asked for."""

    def __init__(self) -> None:
        super().__init__(errno.EAGAIN, "padseatd-hide.service does not answer")


class HelperClient:
    def __init__(self, path: str) -> None:
        self._path = path

    def open(self, path: str) -> int:
        return self._ask({"open": path})[0]

    def decide(self, hide: list[str], release: list[str]) -> None:
        self._ask({"hide": hide, "release": release})

    def withdraw(self, syspaths: list[str]) -> None:
        self._ask({"withdraw": syspaths})

    def restore_all(self) -> None:
        self._ask({"restore": True})

    def errands(self) -> Errands:
        return HelperErrands(self._path)

    def _ask(self, request: dict[str, Any]) -> list[int]:
        with _connect(self._path) as channel:
            return _exchange(channel, request)[1]


class HelperErrands(Errands):
    """Has a process of the helper's make the calls. It lives from the first call until `close`."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._channel: socket.socket | None = None

    def set_leds(self, device: str, writes: list[tuple[str, str]]) -> None:
        self._run({"device": device, "leds": writes})

    def upload(self, fd: int, effect: bytes) -> bytes:
        return bytes.fromhex(self._run({"upload": effect.hex()}, fd)["effect"])

    def erase(self, fd: int, slot: int) -> None:
        self._run({"erase": slot}, fd)

    def close(self) -> None:
        if self._channel:
            self._channel.close()
            self._channel = None

    def _run(self, errand: dict[str, Any], *fds: int) -> dict[str, Any]:
        if self._channel is None:
            channel = _connect(self._path)
            try:
                _exchange(channel, {"errands": True})
            except OSError:
                channel.close()
                raise
            channel.settimeout(None)  # The device takes as long as it takes.
            self._channel = channel
        try:
            return _exchange(self._channel, errand, *fds)[0]
        except HelperAway:
            self.close()
            raise


def _connect(path: str) -> socket.socket:
    channel = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    channel.settimeout(TIMEOUT)
    try:
        channel.connect(path)
    except OSError:
        channel.close()
        raise HelperAway from None
    return channel


def _exchange(
    channel: socket.socket, request: dict[str, Any], *fds: int
) -> tuple[dict[str, Any], list[int]]:
    try:
        socket.send_fds(channel, [json.dumps(request).encode()], fds)
        message, received, _, _ = socket.recv_fds(channel, 4096, 1)
        reply = json.loads(message)
    except (OSError, ValueError):
        raise HelperAway from None
    if reply["errno"]:
        raise OSError(reply["errno"], reply["message"])
    return reply, received
