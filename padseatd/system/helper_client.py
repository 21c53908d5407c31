"""The daemon's side of the root helper. Every call blocks, and may raise OSError."""

import json
import os
import socket
from typing import Any

from padseatd.system.helper import open_allowed

TIMEOUT = 40.0


class HelperClient:
    """Without a socket path there is no helper: nothing is hidden, and we open what we may."""

    def __init__(self, path: str | None) -> None:
        self.path = path

    def open(self, path: str) -> int:
        if self.path is None:
            return open_allowed(path)
        with self._connect() as channel:
            return _ask(channel, {"open": path})[0]

    def take_lease(self) -> socket.socket:
        """Have newcomers hidden. The socket reads as closed when the helper has gone."""
        channel = self._connect()
        try:
            _ask(channel, {"lease": True})
        except OSError:
            channel.close()
            raise
        return channel

    def restore_all(self) -> None:
        with self._connect() as channel:
            _ask(channel, {"lease": False})

    def decide(self, hide: list[str], release: list[str]) -> None:
        with self._connect() as channel:
            _ask(channel, {"hide": hide, "release": release})

    def _connect(self) -> socket.socket:
        channel = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        channel.settimeout(TIMEOUT)
        if number := channel.connect_ex(self.path or ""):
            channel.close()
            raise ConnectionError(number, f"padseatd-hide.service: {os.strerror(number)}")
        return channel


def _ask(channel: socket.socket, request: dict[str, Any]) -> list[int]:
    channel.send(json.dumps(request).encode())
    message, fds, _, _ = socket.recv_fds(channel, 4096, 1)
    if not message:
        raise ConnectionResetError(104, "padseatd-hide.service has stopped")
    reply = json.loads(message)
    if reply["errno"]:
        raise OSError(reply["errno"], reply["message"])
    return fds
