"""Where a seat's frames go: its virtual pad and its streams."""

from collections import deque
from collections.abc import Callable
from io import FileIO
from os import write
from time import monotonic_ns

from padseatd import record
from padseatd.input_event import as_words, microseconds_at, pack_frame
from padseatd.pad import Axis, Button
from padseatd.relay.virtual_events import AxisFrame, button_events

MAX_BACKLOG = 256
"""Records that wait for a slow reader, beyond those in its socket."""

REST = [0] * len(Axis)
_ALL_BUTTONS = sum(Button)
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
        "number",
        "pad",
        "pad_buttons",
        "sequence",
        "streams",
        "write_live",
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
        self.write_live: Callable[[bytes | memoryview], object] | None = None
        """Writes to the virtual pad, unless there is none or it is muted."""
        self.pad_buttons = 0

    def publish(
        self, buttons: int, axes: list[int], frame: memoryview, words: memoryview, at: int
    ) -> None:
        if self.held_over != 0:
            self.held_over &= buttons
            buttons &= ~self.held_over
        if (write_pad := self.write_live) is not None:
            if buttons == self.pad_buttons:
                write_pad(frame)
            else:
                write_pad(button_events(buttons, buttons ^ self.pad_buttons) + frame)
                self.pad_buttons = buttons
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
        now = as_words(pack_frame([], monotonic_ns() // 1000))
        self.publish(buttons, axes, AxisFrame().fill(axes), now, 0)

    def add_stream(self, stream: Stream) -> None:
        self.streams.append(stream)
        header = (_VERSION, self.flags, self.number, self.sequence, monotonic_ns() // 1000)
        stream.queue(_pack_record(*header, self.buttons, *self.axes))
        stream.flush()

    def set_pad(self, fd: int, muted: bool) -> None:
        """Write the whole state, since a pad from before a restart may have anything held."""
        self.pad = fd
        self.write_live = None if muted or fd < 0 else FileIO(fd, "w", closefd=False).write
        if muted:
            self.overwrite_pad(0, REST)
        else:
            self.overwrite_pad(self.buttons, self.axes)

    def overwrite_pad(self, buttons: int, axes: list[int]) -> None:
        if self.pad >= 0:
            write(self.pad, button_events(buttons, _ALL_BUTTONS) + AxisFrame().fill(axes))
            self.pad_buttons = buttons
