"""A reader's socket, and the records of a reader that does not share its seat's."""

import math
from collections import deque
from collections.abc import Callable
from functools import partial
from os import write
from struct import Struct

from padseatd.protocol import stream_record
from padseatd.protocol.input_event import EVENT, WORDS, microseconds_at
from padseatd.protocol.pad import ALL_BUTTONS, SPARE_EXTRAS, SPARES_SHIFT
from padseatd.relay.decoder import Sink
from padseatd.relay.parts import PER_DEGREE_A_SECOND, PER_G, TOUCH_HEIGHT, TOUCH_WIDTH

MAX_BACKLOG = 256
"""Records that wait for a slow reader, beyond those in its socket."""

PAD = "pad"
"""A stream reads the standard pad itself under this name, and its parts under their kinds."""

State = tuple[int, list[int]]
"""A state is the buttons' bits and the axes."""

_ACCELERATION, _ROTATION = 9.80665 / PER_G, math.radians(1) / PER_DEGREE_A_SECOND
_HEADER, _CONTROLS = Struct("<HHI"), Struct("<I4h2H")
_SEQUENCE, _TIME = 1, 2
"""These are places in a record, counted in 64-bit words."""
_CONTROLS_AT, _OWNER_AT, _MOTION_AT, _EXTRA_AT, _TOUCH_AT = 24, 40, 64, 96, 98
_pack_motion, _time_of = stream_record.MOTION.pack_into, Struct("ll").unpack_from


class Stream:
    """One reader's socket. `want_room` turns the wait for writability on and off."""

    __slots__ = ("backlog", "fd", "gap", "want_room")

    def __init__(self, fd: int, want_room: Callable[[int, bool], None]) -> None:
        self.fd = fd
        self.want_room = want_room
        self.backlog: deque[bytes] = deque(maxlen=MAX_BACKLOG)
        self.gap = False

    def queue(self, data: bytes) -> None:
        if not self.backlog:
            self.want_room(self.fd, True)
        self.gap |= len(self.backlog) == MAX_BACKLOG
        self.backlog.append(data)

    def flush(self, most: int = 16) -> None:
        """Send a few waiting records; sending all of them would hold up other seats."""
        for _ in range(min(most, len(self.backlog))):
            data = bytearray(self.backlog[0])
            if self.gap:
                data[stream_record.FLAGS_OFFSET] |= stream_record.GAP
            try:
                write(self.fd, data)
            except OSError:
                return
            self.backlog.popleft()
            self.gap = False
        if not self.backlog:
            self.want_room(self.fd, False)


class Records:
    """Keeps one stream's record ready, and sends it each time that a piece of it changes."""

    __slots__ = ("_data", "_put", "_sent", "_words", "intercepts", "kinds", "stream", "version")

    def __init__(
        self,
        stream: Stream,
        version: int,
        sequence: int,
        parts: tuple[str, ...] = (),
        extra_buttons: bool = False,
    ) -> None:
        self.stream = stream
        self.version = version
        self.kinds = (PAD, *parts)
        self._put = {
            PAD: _put_pad_and_extra_buttons if extra_buttons else _put_pad,
            "touchpad": _put_touch,
        }
        self.intercepts = False
        """The stream hears what is kept from games."""
        self._data = bytearray(stream_record.FULL_RECORD.size)
        self._words = memoryview(self._data).cast("Q")
        self._words[_SEQUENCE] = sequence
        size = stream_record.RECORD.size if version == stream_record.VERSION else None
        self._sent = memoryview(self._data)[:size]

    def sink(self, kind: str) -> Sink:
        return self._take_motion if kind == "motion" else partial(self._take, self._put[kind])

    def restate(
        self, seat: int, flags: int, owner: bytes, states: dict[str, State | None], time: int
    ) -> None:
        """Set every piece at once, so that no record is half one player's and half another's."""
        data, before = self._data, bytes(self._sent)
        _HEADER.pack_into(data, 0, self.version, flags, seat)
        data[_OWNER_AT:_MOTION_AT] = owner
        for kind in self.kinds:
            if kind != "motion":
                self._put[kind](data, *states[kind] or (0, [0] * 6))
            elif not states[kind] or before[_OWNER_AT:_MOTION_AT] != owner:
                data[_MOTION_AT:_EXTRA_AT] = bytes(stream_record.MOTION.size)
        if self._sent != before:
            self._send(time)

    def _take(
        self,
        put: Callable[[bytearray, int, list[int]], None],
        buttons: int,
        axes: list[int],
        moved: int,
        words: memoryview,
        at: int,
    ) -> None:
        put(self._data, buttons, axes)
        self._send(microseconds_at(words, at))

    def _take_motion(
        self, buttons: int, axes: list[int], moved: int, words: memoryview, at: int
    ) -> None:
        """Sensors never fall silent, so this spares the calls that the others make."""
        seconds, microseconds = _time_of(words, at // WORDS * EVENT.size)
        time = seconds * 1_000_000 + microseconds
        x, y, z, pitch, yaw, roll = axes
        # fmt: off
        _pack_motion(
            self._data, _MOTION_AT, time,
            x * _ACCELERATION, y * _ACCELERATION, z * _ACCELERATION,
            pitch * _ROTATION, yaw * _ROTATION, roll * _ROTATION,
        )
        # fmt: on
        self._send(time)

    def _send(self, time: int) -> None:
        words, stream = self._words, self.stream
        words[_SEQUENCE] += 1
        words[_TIME] = time
        if stream.backlog:
            stream.queue(bytes(self._sent))
            return
        try:
            write(stream.fd, self._sent)
        except OSError:  # The socket is full, or closed, which the loop learns by itself.
            stream.queue(bytes(self._sent))


def _put_pad(data: bytearray, buttons: int, axes: list[int]) -> None:
    _CONTROLS.pack_into(data, _CONTROLS_AT, buttons & ALL_BUTTONS, *axes)


def _put_pad_and_extra_buttons(data: bytearray, buttons: int, axes: list[int]) -> None:
    _CONTROLS.pack_into(data, _CONTROLS_AT, buttons & ALL_BUTTONS, *axes)
    stream_record.EXTRA_BUTTONS.pack_into(data, _EXTRA_AT, buttons >> SPARES_SHIFT & SPARE_EXTRAS)


def _put_touch(data: bytearray, buttons: int, axes: list[int]) -> None:
    fingers: list[float] = []
    for touch, x, y in (axes[:3], axes[3:]):
        place = (min(1, x / (TOUCH_WIDTH - 1)), min(1, y / (TOUCH_HEIGHT - 1)))
        fingers += (touch, *place) if touch > 0 else (0, 0, 0)
    stream_record.TOUCH.pack_into(data, _TOUCH_AT, bool(buttons), *fingers)
