"""Where a seat's frames go: its virtual pad and its streams."""

from collections import deque
from collections.abc import Callable
from os import write
from struct import Struct
from time import monotonic_ns

from padseatd import record
from padseatd.input_event import EV_ABS, EV_KEY, EVENT, event_key
from padseatd.pad import Axis, Button

MAX_BACKLOG = 256
"""Records that wait for a slow reader, beyond those in its socket."""

VIRTUAL_KEYS = {
    Button.SOUTH: 304,
    Button.EAST: 305,
    Button.WEST: 307,  # The Xbox driver's order, which is not the kernel's convention.
    Button.NORTH: 308,
    Button.LEFT_SHOULDER: 310,
    Button.RIGHT_SHOULDER: 311,
    Button.SELECT: 314,
    Button.START: 315,
    Button.GUIDE: 316,
    Button.LEFT_STICK: 317,
    Button.RIGHT_STICK: 318,
}
VIRTUAL_AXES = (0, 1, 3, 4, 2, 5)
"""The kernel's code for each `Axis`."""
VIRTUAL_HATS = {
    16: (int(Button.DPAD_LEFT), int(Button.DPAD_RIGHT)),
    17: (int(Button.DPAD_UP), int(Button.DPAD_DOWN)),
}

REST = [0] * len(Axis)
_ALL_BUTTONS = sum(Button)
_KEY_EVENTS = [
    (int(bit), EVENT.pack(0, 0, EV_KEY, code, 0), EVENT.pack(0, 0, EV_KEY, code, 1))
    for bit, code in VIRTUAL_KEYS.items()
]
_LX, _LY, _RX, _RY, _LT, _RT = (event_key(EV_ABS, code) for code in VIRTUAL_AXES)
# Every frame has all six axes. The kernel drops unchanged ones faster than Python could.
_pack_axes = Struct(f"{EVENT.size - 8}xIi" * len(Axis) + f"{EVENT.size}x").pack
_pack_record = record.RECORD.pack
_VERSION = record.VERSION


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
            data[record.FLAGS_OFFSET] |= record.GAP * self.gap
            try:
                write(self.fd, data)
            except OSError:
                return
            self.backlog.popleft()
            self.gap = False
        if not self.backlog:
            self.want_room(self.fd, False)


class Seat:
    __slots__ = (
        "axes",
        "buttons",
        "flags",
        "held_over",
        "live_pad",
        "number",
        "pad",
        "pad_buttons",
        "sequence",
        "streams",
    )

    def __init__(self, number: int) -> None:
        self.number = number
        self.flags = 0
        self.sequence = 0
        self.buttons = 0
        self.axes = REST
        self.held_over = 0
        """Buttons of the gesture that won the seat. The game does not see them."""
        self.streams: list[Stream] = []
        self.pad = -1
        self.live_pad = -1
        """The same descriptor, unless the pad is muted."""
        self.pad_buttons = 0

    def publish(self, buttons: int, axes: list[int], seconds: int, microseconds: int) -> None:
        if self.held_over:
            self.held_over &= buttons
            buttons &= ~self.held_over
        lx, ly, rx, ry, lt, rt = axes
        if self.live_pad >= 0:
            frame = _pack_axes(_LX, lx, _LY, ly, _RX, rx, _RY, ry, _LT, lt >> 7, _RT, rt >> 7)
            if buttons != self.pad_buttons:
                frame = self._button_events(buttons, buttons ^ self.pad_buttons) + frame
            write(self.live_pad, frame)
        self.buttons = buttons
        self.axes = axes
        self.sequence += 1
        if self.streams:
            time = seconds * 1_000_000 + microseconds
            data = _pack_record(
                _VERSION, self.flags, self.number, self.sequence, time, buttons, *axes
            )
            for stream in self.streams:
                if stream.backlog:
                    stream.queue(data)
                    continue
                try:
                    write(stream.fd, data)
                except OSError:  # Full, or closed; the loop hears of a close by itself.
                    stream.queue(data)

    def publish_now(self, buttons: int, axes: list[int]) -> None:
        self.publish(buttons, axes, 0, monotonic_ns() // 1000)

    def add_stream(self, stream: Stream) -> None:
        self.streams.append(stream)
        header = (_VERSION, self.flags, self.number, self.sequence, monotonic_ns() // 1000)
        stream.queue(_pack_record(*header, self.buttons, *self.axes))
        stream.flush()

    def set_pad(self, fd: int, muted: bool) -> None:
        """Write the whole state, since a pad from before a restart may have anything held."""
        self.pad, self.live_pad = fd, -1 if muted else fd
        if muted:
            self.overwrite_pad(0, REST)
        else:
            self.overwrite_pad(self.buttons, self.axes)

    def overwrite_pad(self, buttons: int, axes: list[int]) -> None:
        if self.pad >= 0:
            lx, ly, rx, ry, lt, rt = axes
            frame = _pack_axes(_LX, lx, _LY, ly, _RX, rx, _RY, ry, _LT, lt >> 7, _RT, rt >> 7)
            write(self.pad, self._button_events(buttons, _ALL_BUTTONS) + frame)

    def _button_events(self, buttons: int, changed: int) -> bytes:
        self.pad_buttons = buttons
        events = [down if buttons & bit else up for bit, up, down in _KEY_EVENTS if changed & bit]
        for code, (minus, plus) in VIRTUAL_HATS.items():
            if changed & (minus | plus):
                value = bool(buttons & plus) - bool(buttons & minus)
                events.append(EVENT.pack(0, 0, EV_ABS, code, value))
        return b"".join(events)
