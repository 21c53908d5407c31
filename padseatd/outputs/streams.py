"""Who has which input stream open."""

import asyncio
import socket
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count

from padseatd import errors
from padseatd.protocol import stream_record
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
    version: int = stream_record.VERSION
    parts: tuple[str, ...] = ()
    extra_buttons: bool = False


class Streams:
    """`on_change` is told when a stream comes or goes that the routes have to know of."""

    def __init__(self, relay: RelayLink, on_change: Callable[[], None]) -> None:
        self.interceptor: str | None = None
        """The connection whose streams hear what is kept from games."""
        self._relay = relay
        self._on_change = on_change
        self._ids = count(1)
        self._readers: dict[int, Reader] = {}

    @property
    def intercepting(self) -> tuple[int, ...]:
        return tuple(n for n, own in self._readers.items() if own.connection == self.interceptor)

    def parts_wanted(self, seat: int) -> set[str]:
        return {part for own in self._readers.values() if own.seat == seat for part in own.parts}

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
            stream_id, intercepts = next(self._ids), reader.connection == self.interceptor
            message = OpenStream(
                stream_id,
                reader.seat,
                reader.version,
                reader.parts,
                intercepts,
                reader.extra_buttons,
            )
            self._relay.call(message, ours.fileno())
        self._readers[stream_id] = reader
        if reader.parts or intercepts:
            self._on_change()
        return theirs

    def end(self, which: Callable[[Reader], bool]) -> None:
        for stream_id, reader in list(self._readers.items()):
            if which(reader):
                self._relay.call(CloseStream(stream_id))
                self.closed(stream_id)

    def closed(self, stream_id: int) -> None:
        if (reader := self._readers.pop(stream_id, None)) and reader.parts:
            # Streams also end in the midst of a change of the roster.
            asyncio.get_running_loop().call_soon(self._on_change)

    def forget_connections(self) -> None:
        """A new bus gives the old names to other connections."""
        self._readers = {n: replace(own, connection="") for n, own in self._readers.items()}
