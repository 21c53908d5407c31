"""D-Bus's addresses and bytes: the one adapter around dbus-next.

Values cross this boundary as plain Python; `Typed` states a type where the value cannot. The
library's own wrappers check a value again at each level of nesting, so they are left out.
"""

import struct
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

from dbus_next import BusType, validators
from dbus_next._private.address import get_bus_address, parse_address
from dbus_next._private.marshaller import Marshaller
from dbus_next._private.unmarshaller import Unmarshaller
from dbus_next.errors import InvalidAddressError
from dbus_next.signature import SignatureTree

from padseatd.protocol.names import PLAIN_TYPES, TYPES
from padseatd.text import excerpt

CALL, RETURN, ERROR, SIGNAL = 1, 2, 3, 4
NO_REPLY = 1
FIXED_HEADER = 16

_FIELD_TYPES = " osssussgu"
_SHORT_TEXT = 64


class Field(IntEnum):
    PATH = 1
    INTERFACE = 2
    MEMBER = 3
    ERROR_NAME = 4
    REPLY_SERIAL = 5
    DESTINATION = 6
    SENDER = 7
    SIGNATURE = 8
    UNIX_FDS = 9


_VALID: dict[int, Callable[[Any], bool]] = {
    Field.PATH: validators.is_object_path_valid,
    Field.INTERFACE: validators.is_interface_name_valid,
    Field.MEMBER: validators.is_member_name_valid,
    Field.DESTINATION: validators.is_bus_name_valid,
}


class Typed(NamedTuple):
    signature: str
    value: Any


class Header(NamedTuple):
    kind: int
    flags: int
    serial: int
    fields: dict[int, Any]


def socket_paths(bus: str) -> list[str]:
    """Where to look for system, session or an address. Raises ValueError."""
    kinds = {"system": BusType.SYSTEM, "session": BusType.SESSION}
    try:
        places = parse_address(get_bus_address(kinds[bus]) if bus in kinds else bus)
    except InvalidAddressError as error:
        raise ValueError(str(error)) from None
    paths = [
        options["path"] if "path" in options else f"\0{options['abstract']}"
        for transport, options in places
        if transport == "unix" and options.keys() & {"path", "abstract"}
    ]
    if not paths:
        raise ValueError("only unix:path= and unix:abstract= addresses can carry streams")
    return paths


def encode_body(signature: str, values: Sequence[Any]) -> bytearray:
    """Raises ValueError for what does not fit its type, since the bus would hang up on it."""
    writer = _Writer()
    try:
        for kind, value in zip(_types(signature), values, strict=True):
            writer.write_single(kind, value)
    except (struct.error, AttributeError, LookupError, TypeError) as error:
        raise ValueError(f"the values do not fit '{signature}': {error}") from None
    return writer.buffer


def encode(header: Header, signature: str, values: Sequence[Any]) -> bytes:
    body, fields = encode_body(signature, values), bytearray()
    for code, value in (*header.fields.items(), (Field.SIGNATURE, signature)):
        if value:
            fields += bytes(-len(fields) % 8) + _field(code, value)
    sizes = (len(body), header.serial, len(fields))
    fixed = struct.pack("<cBBBIII", b"l", header.kind, header.flags, 1, *sizes)
    return b"".join((fixed, fields, bytes(-len(fields) % 8), body))


def measure(fixed: bytes | bytearray) -> tuple[int, int]:
    """The sizes of the rest of the header and of the body, from a message's first bytes."""
    body, _, fields = struct.unpack_from(f"{_order(fixed)}III", fixed, 4)
    return fields + -fields % 8, body


def decode_header(data: bytes) -> Header:
    """Raises ValueError."""
    serial, fields = _Reader(data, 8).read_all("ua{yv}")
    return Header(data[1], data[2], serial, fields)


def decode_body(data: bytes, signature: str) -> list[Any]:
    """Raises ValueError."""
    return _Reader(data, FIXED_HEADER + measure(data)[0]).read_all(signature)


def _order(data: bytes | bytearray) -> str:
    return "<" if data[0] == ord("l") else ">"


@lru_cache(256)  # The library's cache has no bound, and any client could fill it.
def _types(signature: str) -> Any:
    return SignatureTree(signature).types


@lru_cache(256)
def _field(code: int, value: str | int) -> bytes:
    if code in _VALID and not _VALID[code](value):
        raise ValueError(f"{excerpt(value)} is not a valid {Field(code).name.lower()}")
    writer = _Writer()
    writer.write_byte(code)
    writer.write_variant(Typed(_FIELD_TYPES[code], value))
    return bytes(writer.buffer)


def _entry(key: str, signature: str, value: Any) -> bytes:
    """One entry of an a{sv}. It starts on the widest alignment, so it is the same anywhere."""
    writer = _Writer()
    writer.write_string(key)
    writer.write_variant(Typed(signature, value))
    return bytes(writer.buffer)


# Most of a changed seat or device has not changed.
_remembered_entry = lru_cache(512)(_entry)


def _typed(value: Any, key: str = "") -> Typed:
    if isinstance(value, Typed):
        return value
    return Typed(TYPES.get(key) or PLAIN_TYPES[type(value)], value)


class _Writer(Marshaller):  # type: ignore[misc]
    def __init__(self) -> None:
        self.buffer = bytearray()

    def write_single(self, kind: Any, value: Any) -> Any:
        if kind.token == "o":
            validators.assert_object_path_valid(value)
        return _WRITERS[kind.token](self, value, kind)

    def write_string(self, value: str, _: Any = None) -> Any:
        if "\0" in value:
            raise ValueError("a string on the bus cannot hold a NUL")
        return super().write_string(value)

    def write_variant(self, value: Any, _: Any = None) -> Any:
        signature, value = _typed(value)
        return self.write_signature(signature) + self.write_single(_types(signature)[0], value)

    def write_struct(self, value: Sequence[Any], kind: Any) -> Any:
        if len(value) != len(kind.children):
            raise ValueError(f"a struct has {len(value)} values for {len(kind.children)} types")
        return super().write_struct(value, kind)

    def write_dict_entry(self, entry: list[Any], kind: Any) -> Any:
        if kind.signature != "{sv}":
            return super().write_dict_entry(entry, kind)
        key, value = entry
        signature, value = _typed(value, key)
        small = isinstance(value, int) or (isinstance(value, str) and len(value) <= _SHORT_TEXT)
        data = (_remembered_entry if small else _entry)(key, signature, value)
        data = bytes(-len(self.buffer) % 8) + data
        self.buffer += data
        return len(data)


class _Reader(Unmarshaller):  # type: ignore[misc]
    """Reads from a whole message, where the library would read from a stream."""

    def __init__(self, data: bytes, offset: int) -> None:
        self.buf, self.offset, self._order = data, offset, _order(data)

    def read_all(self, signature: str) -> list[Any]:
        try:
            return [self.read_argument(kind) for kind in _types(signature)]
        except (struct.error, LookupError, TypeError) as error:
            raise ValueError(str(error)) from None

    def read_argument(self, kind: Any) -> Any:
        return _READERS[kind.token](self, kind)

    def read(self, size: int) -> int:
        start, self.offset = self.offset, self.offset + size
        return start

    def align(self, size: int) -> None:
        self.offset += -self.offset % size

    def read_ctype(self, code: str, size: int) -> Any:
        start = self.offset + -self.offset % size
        self.offset = start + size
        return struct.unpack_from(self._order + code, self.buf, start)[0]

    def read_string(self, _: Any = None) -> str:
        size = self.read_ctype("I", 4)
        start, self.offset = self.offset, self.offset + size + 1
        return self.buf[start : start + size].decode()

    def read_variant(self, _: Any = None) -> Any:
        start = self.offset + 1
        self.offset = start + self.buf[start - 1] + 1
        kind = _types(self.buf[start : self.offset - 1].decode())[0]
        return _READERS[kind.token](self, kind)


# The library builds these tables anew for each message.
_WRITERS = {t: getattr(_Writer, f.__name__) for t, f in Marshaller("", []).writers.items()}
_READERS = {t: getattr(_Reader, f.__name__) for t, f in Unmarshaller(None).readers.items()}
