"""A connection to a bus: the one adapter around dbus-next.

The library authenticates, marshals and unmarshals. Reading, writing and dispatch are ours,
because its own die on a full socket, leak descriptors, hide the caller and know no limits.
Values cross this boundary as plain Python; `Typed` states a type where the value cannot.
"""

import array
import asyncio
import io
import os
import socket
import struct
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dbus_next import BusType, Message, MessageFlag, MessageType, Variant
from dbus_next._private.address import get_bus_address, parse_address
from dbus_next._private.unmarshaller import Unmarshaller
from dbus_next.aio import MessageBus
from dbus_next.errors import AuthError, InvalidAddressError
from dbus_next.signature import SignatureTree

from padseatd.bus.names import TYPES

DRIVER = "org.freedesktop.DBus"
DRIVER_PATH = "/org/freedesktop/DBus"
PROPERTIES = f"{DRIVER}.Properties"

MAX_CALL_BYTES = 64 << 10
MAX_BODY_BYTES = 4 << 20
MAX_QUEUED_BYTES = 4 << 20
MESSAGES_AT_ONCE = 8
TIMEOUT = 25.0

_FIXED_HEADER = 16
_MAX_SIGNATURES = 1024
_SIMPLE_TYPES = {bool: "b", int: "u", float: "d", str: "s", dict: "a{sv}", list: "as"}


class BusError(Exception):
    """An error reply."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


class Typed(NamedTuple):
    signature: str
    value: Any


@dataclass
class Incoming:
    """A method call or a signal."""

    sender: str
    path: str
    interface: str
    member: str
    signature: str
    body: list[Any]
    serial: int = 0
    wants_reply: bool = False
    too_large: bool = False
    """Its body was not read."""


@dataclass
class _Outgoing:
    data: memoryview
    expendable: bool
    fds: list[int] = field(default_factory=list)


class Connection:
    def __init__(self, channel: socket.socket, unique_name: str) -> None:
        self.unique_name = unique_name
        self.on_call: Callable[[Incoming], None] = self._refuse
        self.on_signal: Callable[[Incoming], None] = lambda signal: None
        self.closed = asyncio.Event()
        self.queued_bytes = 0
        self._socket = channel
        self._loop = asyncio.get_running_loop()
        self._serial = 1
        self._replies: dict[int, tuple[str, asyncio.Future[list[Any]]]] = {}
        self._queue: deque[_Outgoing] = deque()
        self._inbox = bytearray()
        self._inbox_fds: list[int] = []
        self._missing = _FIXED_HEADER
        self._skip = 0
        self._too_large = False
        self._loop.add_reader(channel, self._read)

    @classmethod
    async def open(cls, bus: str, timeout: float = TIMEOUT) -> "Connection":
        """`bus` is system, session or an address. Raises ConnectionError."""
        library = None
        try:
            kinds = {"system": BusType.SYSTEM, "session": BusType.SESSION}
            address = get_bus_address(kinds[bus]) if bus in kinds else bus
            if any(transport != "unix" for transport, _ in parse_address(address)):
                raise InvalidAddressError("only unix: addresses can carry streams")
            library = MessageBus(address, negotiate_unix_fd=True)
            async with asyncio.timeout(timeout):
                await library._authenticate()
                library._stream.close()
                connection = cls(library._sock, "")
                try:
                    (connection.unique_name,) = await connection.ask_driver("Hello")
                except BaseException:
                    connection.close()
                    raise
            return connection
        except (OSError, EOFError, AuthError, BusError, InvalidAddressError) as error:
            if library:
                library._stream.close()
                library._sock.close()
            cause = getattr(error, "strerror", None) or str(error) or "it does not answer"
            which = f"the {bus} bus" if bus in ("system", "session") else f"the bus at '{bus}'"
            raise ConnectionError(f"{which} cannot be reached: {cause}") from None

    def close(self) -> None:
        if self.closed.is_set():
            return
        self.closed.set()
        self._loop.remove_reader(self._socket)
        self._loop.remove_writer(self._socket)
        self._socket.close()
        _close_all([*self._inbox_fds, *(fd for message in self._queue for fd in message.fds)])
        self._queue.clear()
        for _, reply in self._replies.values():
            if not reply.done():
                reply.set_exception(ConnectionError("the bus connection has closed"))

    async def call(
        self,
        destination: str,
        path: str,
        interface: str,
        member: str,
        signature: str = "",
        *arguments: Any,
        timeout: float = TIMEOUT,
    ) -> list[Any]:
        """Raises BusError, or an OSError. A descriptor at the end of a reply comes as a socket."""
        if self.closed.is_set():
            raise ConnectionError("the bus connection has closed")
        body = _encode_all(signature, arguments)
        serial = self._send(
            Message(destination, path, interface, member, signature=signature, body=body)
        )
        reply = self._loop.create_future()
        self._replies[serial] = (destination, reply)
        try:
            if self.closed.is_set():
                raise ConnectionError("the bus connection has closed")
            async with asyncio.timeout(timeout):
                return list(await reply)
        finally:
            del self._replies[serial]

    async def ask_driver(self, member: str, signature: str = "", *arguments: Any) -> list[Any]:
        return await self.call(DRIVER, DRIVER_PATH, DRIVER, member, signature, *arguments)

    def reply(self, call: Incoming, signature: str, values: Sequence[Any]) -> None:
        """Sockets among the values are handed over: we close them once they are sent."""
        fds = [value.detach() for value in values if isinstance(value, socket.socket)]
        if not call.wants_reply:
            _close_all(fds)
            return
        indices = iter(range(len(fds)))
        values = [next(indices) if isinstance(v, socket.socket) else v for v in values]
        message = Message(
            call.sender,
            message_type=MessageType.METHOD_RETURN,
            reply_serial=call.serial,
            signature=signature,
            body=_encode_all(signature, values),
            unix_fds=fds,
        )
        self._send(message)

    def fail(self, call: Incoming, name: str, text: str) -> None:
        if call.wants_reply:
            message = Message(
                call.sender,
                message_type=MessageType.ERROR,
                error_name=name,
                reply_serial=call.serial,
                signature="s",
                body=[text],
            )
            self._send(message)

    def emit(
        self, path: str, interface: str, member: str, signature: str, *values: Any, to: str = ""
    ) -> None:
        message = Message(
            to or None,
            *(path, interface, member, MessageType.SIGNAL, MessageFlag.NO_REPLY_EXPECTED),
            signature=signature,
            body=_encode_all(signature, values),
        )
        self._send(message, expendable=not to)

    def _refuse(self, call: Incoming) -> None:
        self.fail(call, f"{DRIVER}.Error.UnknownObject", "this connection has no objects")

    def _send(self, message: Message, expendable: bool = False) -> int:
        message.serial = self._serial = self._serial % 0xFFFFFFFF + 1
        if self.closed.is_set():
            _close_all(message.unix_fds)
            return self._serial
        data = memoryview(message._marshall(negotiate_unix_fd=True))
        self._queue.append(_Outgoing(data, expendable, list(message.unix_fds)))
        self.queued_bytes += len(data)
        if len(self._queue) == 1:
            self._write()
            if self._queue:
                self._loop.add_writer(self._socket, self._drain)
        elif self.queued_bytes > MAX_QUEUED_BYTES:
            self._shed()
        return self._serial

    def _drain(self) -> None:
        self._write()
        if not self._queue and not self.closed.is_set():
            self._loop.remove_writer(self._socket)

    def _write(self) -> None:
        while self._queue:
            head = self._queue[0]
            rights = (socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", head.fds))
            try:
                sent = self._socket.sendmsg([head.data], [rights] if head.fds else [])
            except BlockingIOError:
                return
            except OSError:
                self.close()
                return
            _close_all(head.fds)
            head.fds, head.data, head.expendable = [], head.data[sent:], False
            self.queued_bytes -= sent
            if not head.data:
                self._queue.popleft()

    def _shed(self) -> None:
        """Drop the oldest broadcasts. The newest stay, so that clients see the gap in revisions."""
        kept: deque[_Outgoing] = deque()
        for message in self._queue:
            if message.expendable and self.queued_bytes > MAX_QUEUED_BYTES // 2:
                self.queued_bytes -= len(message.data)
            else:
                kept.append(message)
        self._queue = kept
        if self.queued_bytes > MAX_QUEUED_BYTES * 3 // 4:
            self.close()

    def _read(self) -> None:
        """Never read past a message's end, so that descriptors stay with their message."""
        for _ in range(2 * MESSAGES_AT_ONCE):
            wanted = self._missing or min(self._skip, 1 << 18)
            try:
                data, fds, _, _ = socket.recv_fds(self._socket, wanted, 253)
            except BlockingIOError:
                return
            except OSError:
                data, fds = b"", []
            self._inbox_fds += fds
            if not data:
                self.close()
                return
            if self._missing:
                self._inbox += data
                self._missing -= len(data)
            else:
                self._skip -= len(data)
            if len(self._inbox) == _FIXED_HEADER and not self._missing:
                self._measure()
            elif not self._missing and not self._skip:
                self._deliver()
                # Whoever awaits a reply must see it before the signals that follow it.
                if self.closed.is_set() or any(r.done() for _, r in self._replies.values()):
                    return

    def _measure(self) -> None:
        order = "<" if self._inbox[0] == ord("l") else ">"
        body, _, fields = struct.unpack_from(f"{order}III", self._inbox, 4)
        is_call = self._inbox[1] == MessageType.METHOD_CALL.value
        serving = self.on_call != self._refuse
        self._too_large = body > (MAX_CALL_BYTES if is_call or serving else MAX_BODY_BYTES)
        self._missing = -(-fields // 8) * 8 + (0 if self._too_large else body)
        if self._too_large:
            self._skip = body
            self._inbox[4:8] = bytes(4)

    def _deliver(self) -> None:
        data, fds = self._inbox, self._inbox_fds
        self._inbox, self._inbox_fds, self._missing = bytearray(), [], _FIXED_HEADER
        if len(SignatureTree._cache) > _MAX_SIGNATURES:
            SignatureTree._cache.clear()  # Any client could otherwise grow it without end.
        try:
            message = Unmarshaller(io.BytesIO(data)).unmarshall()
            body = [_plain(value) for value in message.body]
        except Exception:  # The bus has checked it, but the library is stricter in places.
            _close_all(fds)
            return
        if message.message_type in (MessageType.METHOD_RETURN, MessageType.ERROR):
            self._take_reply(message, body, fds)
            return
        _close_all(fds)
        incoming = Incoming(
            *(message.sender or "", message.path, message.interface or "", message.member),
            *(message.signature, body, message.serial),
            wants_reply=not message.flags & MessageFlag.NO_REPLY_EXPECTED,
            too_large=self._too_large,
        )
        if message.message_type == MessageType.METHOD_CALL:
            self.on_call(incoming)
        elif not self._too_large:
            self.on_signal(incoming)

    def _take_reply(self, message: Message, body: list[Any], fds: list[int]) -> None:
        asked, reply = self._replies.get(message.reply_serial, ("", None))
        # The system bus lets only the callee reply. A private one may be less careful.
        genuine = message.sender in (asked, DRIVER) or not (asked == DRIVER or asked[:1] == ":")
        if reply and genuine and not reply.done():
            if message.message_type == MessageType.ERROR:
                reply.set_exception(BusError(message.error_name, str(body[0]) if body else ""))
            else:
                if message.signature.endswith("h") and len(fds) == 1:
                    body[-1] = socket.socket(fileno=fds.pop())
                reply.set_result(body)
        _close_all(fds)


def _close_all(fds: list[int]) -> None:
    for fd in fds:
        with suppress(OSError):
            os.close(fd)


def _plain(value: Any) -> Any:
    if isinstance(value, Variant):
        return _plain(value.value)
    if isinstance(value, dict):
        return {key: _plain(entry) for key, entry in value.items()}
    return [_plain(entry) for entry in value] if isinstance(value, list) else value


def _encode_all(signature: str, values: Sequence[Any]) -> list[Any]:
    kinds = SignatureTree._get(signature).types
    return [_encode(kind, value) for kind, value in zip(kinds, values, strict=True)]


def _encode(kind: Any, value: Any, key: str = "") -> Any:
    if kind.token == "v":
        if not isinstance(value, Typed):
            value = Typed(TYPES.get(key) or _SIMPLE_TYPES[type(value)], value)
        # The constructor would check the whole value again at each level of nesting.
        variant = Variant.__new__(Variant)
        variant.signature, variant.type = (
            value.signature,
            SignatureTree._get(value.signature).types[0],
        )
        variant.value = _encode(variant.type, value.value)
        return variant
    if kind.token == "(":
        return [_encode(*pair) for pair in zip(kind.children, value, strict=True)]
    if kind.token != "a":
        return value
    (element,) = kind.children
    if element.token == "{":
        return {name: _encode(element.children[1], entry, name) for name, entry in value.items()}
    return [_encode(element, entry) for entry in value]
