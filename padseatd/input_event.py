"""The kernel's `struct input_event`, with type and code fused into one lookup key."""

from struct import Struct

EV_SYN, EV_KEY, EV_ABS = 0, 1, 3

EVENT = Struct("llHHi")
"""Seconds, microseconds, type, code, value."""

KEYED_EVENT = Struct("llIi")
"""The same bytes, with type and code read as one number."""


def event_key(kind: int, code: int) -> int:
    key: int = KEYED_EVENT.unpack(EVENT.pack(0, 0, kind, code, 0))[2]
    return key


SYN_DROPPED = event_key(EV_SYN, 3)

RawEvent = tuple[int, int, int]
"""Type, code, value."""


def pack_frame(events: list[RawEvent], microseconds: int = 0) -> bytes:
    """The events and a closing SYN_REPORT."""
    time = divmod(microseconds, 1_000_000)
    return b"".join(EVENT.pack(*time, *event) for event in [*events, (EV_SYN, 0, 0)])
