"""Who has which input stream open."""

import socket
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from padseatd import errors
from padseatd.relay.link import RelayLink
from padseatd.relay.messages import CloseStream, OpenStream

MAX_PER_CONNECTION = 32
MAX_PER_USER = 128
MAX_IN_ALL = 512
SOCKET_BUFFER = 48 << 10
"""The kernel doubles this, and charges a record about 800 bytes: room for some 128."""


@dataclass(frozen=True)
class Reader:
    connection: str
    user: int
    seat: int


class Streams:
    def __init__(self, relay: RelayLink) -> None:
        self._relay = relay
        self._ids = count(1)
        self._readers: dict[int, Reader] = {}

    def open(self, reader: Reader) -> socket.socket:
        """Return the reader's end."""
        self._relay.catch_up()
        others = self._readers.values()
        for scope, limit, used in (
            (
                "a connection",
                MAX_PER_CONNECTION,
                sum(r.connection == reader.connection for r in others),
            ),
            ("a user", MAX_PER_USER, sum(r.user == reader.user for r in others)),
            ("the daemon", MAX_IN_ALL, len(others)),
        ):
            if used >= limit:
                raise errors.LimitExceeded(f"{scope} may have {limit} streams open; close some")
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with ours:
            ours.setblocking(False)
            ours.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SOCKET_BUFFER)
            ours.shutdown(socket.SHUT_RD)  # Nothing can be sent to us, descriptors included.
            stream_id = next(self._ids)
            self._relay.call(OpenStream(stream_id, reader.seat), ours.fileno())
        self._readers[stream_id] = reader
        return theirs

    def end(self, which: Callable[[Reader], bool]) -> None:
        for stream_id, reader in list(self._readers.items()):
            if which(reader):
                del self._readers[stream_id]
                self._relay.call(CloseStream(stream_id))

    def closed(self, stream_id: int) -> None:
        self._readers.pop(stream_id, None)
