"""A connection to a bus: calls, replies and signals, with their sender."""

import asyncio
import os
import socket
import stat
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from io import FileIO
from typing import Any

from padseatd.transport import wire
from padseatd.transport.channel import Channel, close_all, dial
from padseatd.transport.wire import Field, Header
from padseatd.transport.wire import Typed as Typed

DRIVER = "org.freedesktop.DBus"
DRIVER_PATH = "/org/freedesktop/DBus"
PROPERTIES = f"{DRIVER}.Properties"

MAX_CALL_BYTES = 64 << 10
MAX_BODY_BYTES = 4 << 20
TIMEOUT = 25.0
REMEMBERED_REPLIES = 64

_NOT_SUPPORTED = f"{DRIVER}.Error.NotSupported"

PlainCall = tuple[str, str, str, str, Sequence[Any]]
"""A path, an interface, a member, a signature, and arguments that hold no descriptor."""


class BusError(Exception):
    """An error reply."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


@dataclass
class Incoming:
    """A method call or a signal."""

    sender: str
    path: str
    interface: str
    member: str
    signature: str
    data: bytes
    serial: int = 0
    wants_reply: bool = False
    too_large: bool = False
    """The message was too large, so its body was not read."""
    destination: str = ""
    """A broadcast has no destination."""

    @cached_property
    def body(self) -> list[Any]:
        """The body is decoded on first use, so that what is refused or ignored costs little."""
        return wire.decode_body(self.data, self.signature)


class Connection:
    def __init__(self, link: socket.socket, unique_name: str) -> None:
        self.unique_name = unique_name
        self.on_call: Callable[[Incoming], None] = self._refuse
        self.on_signal: Callable[[Incoming], None] = lambda signal: None
        self.on_send: Callable[[], None] = lambda: None
        """This is called for each reply and signal that is sent."""
        self.on_descriptor_refused: Callable[[Incoming], None] = lambda call: None
        """This is told of a call whose reply holds a descriptor that the bus will not carry."""
        self._handed: deque[tuple[int, Incoming]] = deque(maxlen=REMEMBERED_REPLIES)
        self.closed = asyncio.Event()
        self._serial = 0
        self._replies: dict[int, tuple[str, asyncio.Future[list[Any]]]] = {}
        self._channel = Channel(link, self._body_limit, self._deliver, self._closed)

    @classmethod
    async def open(cls, bus: str, timeout: float = TIMEOUT) -> "Connection":
        """`bus` is system, session or an address. Raises ConnectionError."""
        try:
            async with asyncio.timeout(timeout):
                connection = cls(await dial(bus), "")
                try:
                    (connection.unique_name,) = await connection.ask_driver("Hello")
                except BaseException:
                    connection.close()
                    raise
            return connection
        except (OSError, ValueError, BusError) as error:
            cause = getattr(error, "strerror", None) or str(error) or "it does not answer"
            which = f"the {bus} bus" if bus in ("system", "session") else f"the bus at '{bus}'"
            raise ConnectionError(f"{which} cannot be reached: {cause}") from None

    @property
    def queued_bytes(self) -> int:
        return self._channel.queued_bytes

    def close(self) -> None:
        self._channel.close()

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
        """Raises BusError, or an OSError. A descriptor at the end of a reply comes as an object."""
        fields = _address(destination, path, interface, member)
        serial = self._send(wire.CALL, fields, signature, arguments)
        if self.closed.is_set():
            raise ConnectionError("the bus connection has closed")
        reply = asyncio.get_running_loop().create_future()
        self._replies[serial] = (destination, reply)
        try:
            async with asyncio.timeout(timeout):
                return list(await reply)
        finally:
            del self._replies[serial]

    def send_together(self, destination: str, calls: Sequence[PlainCall]) -> None:
        """Send calls in one write, so that all arrive or none, and ignore their replies."""
        data = b""
        for path, interface, member, signature, arguments in calls:
            fields = _address(destination, path, interface, member)
            data += wire.encode(
                Header(wire.CALL, 0, self._next_serial(), fields), signature, arguments
            )
        self._channel.send(data, [], expendable=False)

    async def ask_driver(self, member: str, signature: str = "", *arguments: Any) -> list[Any]:
        return await self.call(DRIVER, DRIVER_PATH, DRIVER, member, signature, *arguments)

    def reply(self, call: Incoming, signature: str, values: Sequence[Any]) -> None:
        """Sockets among the values are handed over: we close them once they are sent."""
        if call.wants_reply:
            serial = self._send(wire.RETURN, _answering(call), signature, values)
            if "h" in signature:
                self._handed.append((serial, call))
        else:
            close_all([value.detach() for value in values if isinstance(value, socket.socket)])

    def fail(self, call: Incoming, name: str, text: str) -> None:
        if call.wants_reply:
            # The text may quote a file or a device, which can hold what a bus string cannot.
            text = text.replace("\0", "\\x00").encode(errors="backslashreplace").decode()
            self._send(wire.ERROR, {**_answering(call), Field.ERROR_NAME: name}, "s", [text])

    def emit(
        self, path: str, interface: str, member: str, signature: str, *values: Any, to: str = ""
    ) -> None:
        self._send(wire.SIGNAL, _address(to, path, interface, member), signature, values)

    def _refuse(self, call: Incoming) -> None:
        self.fail(call, f"{DRIVER}.Error.UnknownObject", "this connection has no objects")

    def _send(
        self, kind: int, fields: dict[int, Any], signature: str, values: Sequence[Any]
    ) -> int:
        serial = self._next_serial()
        sockets = [value for value in values if isinstance(value, socket.socket)]
        if sockets:
            fields[Field.UNIX_FDS] = len(sockets)
            values = [sockets.index(v) if isinstance(v, socket.socket) else v for v in values]
        flags = 0 if kind == wire.CALL else wire.NO_REPLY
        data = wire.encode(Header(kind, flags, serial, fields), signature, values)
        is_broadcast = kind == wire.SIGNAL and not fields[Field.DESTINATION]
        self._channel.send(data, [handed.detach() for handed in sockets], expendable=is_broadcast)
        if kind != wire.CALL:
            self.on_send()
        return serial

    def _next_serial(self) -> int:
        self._serial = self._serial % 0xFFFFFFFF + 1
        return self._serial

    def _closed(self) -> None:
        self.closed.set()
        for _, reply in self._replies.values():
            if not reply.done():
                reply.set_exception(ConnectionError("the bus connection has closed"))

    def _body_limit(self, kind: int) -> int:
        return MAX_CALL_BYTES if kind == wire.CALL else MAX_BODY_BYTES

    def _deliver(self, data: bytes, fds: list[int], too_large: bool) -> bool:
        try:
            header = wire.decode_header(data)
        except ValueError:  # The bus has checked it, but the library is stricter in places.
            return False
        field = header.fields.get
        incoming = Incoming(
            sender=field(Field.SENDER, ""),
            path=field(Field.PATH, ""),
            interface=field(Field.INTERFACE, ""),
            member=field(Field.MEMBER, ""),
            signature=field(Field.SIGNATURE, ""),
            data=data,
            serial=header.serial,
            wants_reply=not header.flags & wire.NO_REPLY,
            too_large=too_large,
            destination=field(Field.DESTINATION, ""),
        )
        unsupported = (incoming.sender, field(Field.ERROR_NAME)) == (DRIVER, _NOT_SUPPORTED)
        if unsupported and (call := dict(self._handed).get(field(Field.REPLY_SERIAL, 0))):
            self.on_descriptor_refused(call)
        if header.kind in (wire.RETURN, wire.ERROR):
            # Whoever awaits a reply must see it before the signals that follow it.
            return self._take_reply(header, incoming, fds)
        if header.kind == wire.CALL:
            self.on_call(incoming)
        elif header.kind == wire.SIGNAL and not too_large:
            self.on_signal(incoming)
        return False

    def _take_reply(self, header: Header, message: Incoming, fds: list[int]) -> bool:
        asked, reply = self._replies.get(header.fields.get(Field.REPLY_SERIAL, 0), ("", None))
        # The system bus lets only the callee reply. A private one may be less careful.
        genuine = message.sender in (asked, DRIVER) or not (asked == DRIVER or asked[:1] == ":")
        if reply is None or reply.done() or not genuine:
            return False
        if message.too_large:
            reply.set_exception(
                BusError(f"{DRIVER}.Error.LimitsExceeded", "the reply is too large")
            )
            return True
        try:
            body = message.body
            if message.signature.endswith("h") and len(fds) == 1:
                is_socket = stat.S_ISSOCK(os.fstat(fds[0]).st_mode)
                body[-1] = socket.socket(fileno=fds[0]) if is_socket else FileIO(fds[0])
                fds.clear()
        except (ValueError, OSError) as error:
            reply.set_exception(BusError(f"{DRIVER}.Error.InconsistentMessage", str(error)))
            return True
        if header.kind == wire.ERROR:
            name = header.fields[Field.ERROR_NAME]
            reply.set_exception(BusError(name, str(body[0]) if body else ""))
        else:
            reply.set_result(body)
        return True


def _address(destination: str, path: str, interface: str, member: str) -> dict[int, Any]:
    return {
        Field.DESTINATION: destination,
        Field.PATH: path,
        Field.INTERFACE: interface,
        Field.MEMBER: member,
    }


def _answering(call: Incoming) -> dict[int, Any]:
    return {Field.DESTINATION: call.sender, Field.REPLY_SERIAL: call.serial}
