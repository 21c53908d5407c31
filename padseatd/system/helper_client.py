"""The daemon's requests to the root helper. Every call blocks, and may raise OSError."""

import errno
import json
import socket
from typing import Any

TIMEOUT = 40.0
RETRY = 1.0


class HelperAway(OSError):
    """The request got no answer, which says nothing about what was asked for."""


class HelperClient:
    def __init__(self, path: str) -> None:
        self._path = path

    def open(self, path: str) -> int:
        return self._ask({"open": path})[0]

    def decide(self, hide: list[str], release: list[str]) -> None:
        self._ask({"hide": hide, "release": release})

    def restore_all(self) -> None:
        self._ask({"restore": True})

    def _ask(self, request: dict[str, Any]) -> list[int]:
        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as channel:
                channel.settimeout(TIMEOUT)
                channel.connect(self._path)
                channel.send(json.dumps(request).encode())
                message, fds, _, _ = socket.recv_fds(channel, 4096, 1)
            reply = json.loads(message)
        except (OSError, ValueError):
            raise HelperAway(errno.EAGAIN, "padseatd-hide.service does not answer") from None
        if reply["errno"]:
            raise OSError(reply["errno"], reply["message"])
        return fds
