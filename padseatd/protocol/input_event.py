"""The kernel's `struct input_event`, with type and code fused into one lookup key."""

from struct import Struct

EV_SYN, EV_KEY, EV_ABS = 0, 1, 3

EVENT = Struct("llHHi")
"""An event holds seconds, microseconds, type, code and value."""

WORDS = EVENT.size // 4
"""Seen as 32-bit words, an event ends with its key and its value."""


def as_words(data: bytes | bytearray) -> memoryview:
    return memoryview(data).cast("i")


def event_key(kind: int, code: int) -> int:
    return as_words(EVENT.pack(0, 0, kind, code, 0))[-2]


def microseconds_at(words: memoryview, word: int) -> int:
    """Return the time of the event that this word belongs to."""
    seconds, microseconds, *_ = EVENT.unpack_from(words, word // WORDS * EVENT.size)
    return int(seconds * 1_000_000 + microseconds)


SYN_DROPPED = event_key(EV_SYN, 3)

RawEvent = tuple[int, int, int]
"""A raw event is a type, a code and a value."""

RAW_EVENT = Struct("<HHi")
"""`OpenRawInput` sends each `RawEvent` in this form."""


def pack_frame(events: list[RawEvent], microseconds: int = 0) -> bytes:
    """The events and a closing SYN_REPORT."""
    time = divmod(microseconds, 1_000_000)
    return b"".join(EVENT.pack(*time, *event) for event in [*events, (EV_SYN, 0, 0)])
