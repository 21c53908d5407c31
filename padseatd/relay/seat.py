"""Where a seat's frames go: its virtual pad and its streams."""

from collections import deque
from collections.abc import Callable
from os import write
from time import monotonic_ns

from padseatd.protocol import stream_record
from padseatd.protocol.input_event import as_words, microseconds_at, pack_frame
from padseatd.protocol.pad import Button
from padseatd.relay.decoder import ALL_AXES, Decoder, Sink
from padseatd.relay.encoders import REST, Encoder
from padseatd.relay.parts import AT_REST

MAX_BACKLOG = 256
"""Records that wait for a slow reader, beyond those in its socket."""

_NO_FRAME = as_words(pack_frame([]))
_pack_record = stream_record.RECORD.pack
_VERSION = stream_record.VERSION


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


class Seat:
    def __init__(self, number: int, muted: bool = False) -> None:
        self._number = number
        self._source: Decoder | None = None
        self._flags = 0
        self._first_sequence = 0
        """A record's sequence number is this and the source's count of frames."""
        self._held_over = 0
        """Buttons of the gesture that won the seat. The game does not see them."""
        self._streams: list[Stream] = []
        self._pad: Encoder | None = None
        self._live_pad: Encoder | None = None
        """The virtual pad, unless it is muted."""
        self._muted = muted
        self._parts: dict[str, tuple[list[Decoder], Sink]] = {}

    def connect(self, source: Decoder | None, hide_held: bool = False, muted: bool = False) -> None:
        earlier, self._source = self._source, source
        if muted:
            self._live_pad = None
        if source is not earlier:
            last = self._first_sequence + (earlier.frames if earlier else 0)
            self._first_sequence = last + 1 - (source.frames if source else 0)
            self._flags = stream_record.AVAILABLE if source else 0
            self._held_over = source.buttons if source and hide_held else 0
            now = as_words(pack_frame([], monotonic_ns() // 1000))
            self._publish(
                *((source.buttons, source.axes) if source else (0, REST)), ALL_AXES, now, 0
            )
        if muted != self._muted:
            self._muted = muted
            self.set_pad(self._pad)
        self._choose_sink()

    def connect_part(self, kind: str, sources: list[Decoder], sink: Sink) -> None:
        """A pad with two links has the part twice."""
        for source in sources:
            source.sink = sink
        if (sources, sink) != self._parts.get(kind):
            self._parts[kind] = (sources, sink)
            state = (sources[0].buttons, sources[0].axes) if sources else (0, AT_REST[kind])
            sink(*state, ALL_AXES, _NO_FRAME, 0)

    def set_pad(self, pad: Encoder | None) -> None:
        """Write the whole state, since a pad from before a restart may have anything held."""
        self._pad, self._live_pad = pad, None if self._muted else pad
        if pad:
            pad.overwrite(*((0, REST) if self._muted else self._state()))
        self._choose_sink()

    def press_start(self, down: bool) -> None:
        if self._live_pad:
            buttons, axes = self._state()
            self._live_pad.overwrite(buttons | Button.START.value if down else buttons, axes)

    def add_stream(self, stream: Stream) -> None:
        self._streams.append(stream)
        buttons, axes = self._state()
        sequence = self._first_sequence + (self._source.frames if self._source else 0)
        header = (_VERSION, self._flags, self._number, sequence, monotonic_ns() // 1000)
        stream.queue(_pack_record(*header, buttons, *axes))
        stream.flush()
        self._choose_sink()

    def remove_stream(self, stream: Stream) -> None:
        self._streams.remove(stream)
        self._choose_sink()

    def _state(self) -> tuple[int, list[int]]:
        source = self._source
        return (source.buttons & ~self._held_over, source.axes) if source else (0, REST)

    def _choose_sink(self) -> None:
        """An existing game's frames go from the decoder straight to the encoder."""
        if self._source:
            direct = None if self._streams or self._held_over else self._live_pad
            self._source.sink = direct.write if direct else self._publish

    def _publish(
        self, buttons: int, axes: list[int], moved: int, words: memoryview, at: int
    ) -> None:
        if self._held_over != 0:
            self._held_over &= buttons
            buttons &= ~self._held_over
            self._choose_sink()
        if (pad := self._live_pad) is not None:
            pad.write(buttons, axes, moved, words, at)
        if self._streams:
            sequence = self._first_sequence + (self._source.frames if self._source else 0)
            time = microseconds_at(words, at)
            data = _pack_record(_VERSION, self._flags, self._number, sequence, time, buttons, *axes)
            for stream in self._streams:
                if stream.backlog:
                    stream.queue(data)
                    continue
                try:
                    write(stream.fd, data)
                except OSError:  # Full, or closed; the loop hears of a close by itself.
                    stream.queue(data)
