"""Where a seat's frames go: its virtual pad and its streams."""

from collections import deque
from collections.abc import Callable
from os import write
from time import monotonic_ns

from padseatd import record
from padseatd.input_event import EV_ABS, EV_KEY, EVENT, WORDS, as_words, microseconds_at, pack_frame
from padseatd.pad import Axis, Button
from padseatd.relay.decoder import ALL_AXES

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
_pack_record = record.RECORD.pack
_VERSION = record.VERSION


def _axis_frame(moved: int) -> tuple[bytearray, memoryview, list[tuple[int, int, int]]]:
    """A frame of these axes, to be filled in: for each, its value's word, its index and a shift."""
    axes = [axis for axis in Axis if moved >> axis & 1]
    frame = bytearray(pack_frame([(EV_ABS, VIRTUAL_AXES[axis], 0) for axis in axes]))
    slots = [(n * WORDS - 1, int(axis), 7 * axis.is_trigger) for n, axis in enumerate(axes, 1)]
    return frame, as_words(frame), slots


_AXIS_FRAMES = [_axis_frame(moved) for moved in range(ALL_AXES + 1)]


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

    def publish(
        self, buttons: int, axes: list[int], moved: int, words: memoryview, at: int
    ) -> None:
        if self.held_over:
            self.held_over &= buttons
            buttons &= ~self.held_over
        if self.live_pad >= 0:
            changed = 0 if buttons == self.pad_buttons else buttons ^ self.pad_buttons
            self._write_pad(buttons, changed, axes, moved)
        self.buttons = buttons
        self.axes = axes
        self.sequence += 1
        if self.streams:
            time = microseconds_at(words, at)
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
        self.publish(buttons, axes, ALL_AXES, as_words(pack_frame([], monotonic_ns() // 1000)), 0)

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
            self._write_pad(buttons, _ALL_BUTTONS, axes, ALL_AXES)

    def _write_pad(self, buttons: int, changed: int, axes: list[int], moved: int) -> None:
        frame, words, slots = _AXIS_FRAMES[moved]
        for word, axis, shift in slots:
            words[word] = axes[axis] >> shift if shift else axes[axis]
        write(self.pad, self._button_events(buttons, changed) + frame if changed else frame)

    def _button_events(self, buttons: int, changed: int) -> bytes:
        self.pad_buttons = buttons
        events = [down if buttons & bit else up for bit, up, down in _KEY_EVENTS if changed & bit]
        for code, (minus, plus) in VIRTUAL_HATS.items():
            if changed & (minus | plus):
                value = bool(buttons & plus) - bool(buttons & minus)
                events.append(EVENT.pack(0, 0, EV_ABS, code, value))
        return b"".join(events)
