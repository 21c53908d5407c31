"""Where a seat's frames go: its virtual pad and its streams."""

from os import write
from time import monotonic_ns

from padseatd.protocol import stream_record
from padseatd.protocol.input_event import as_words, microseconds_at, pack_frame
from padseatd.protocol.pad import ALL_BUTTONS, Button
from padseatd.relay.decoder import ALL_AXES, Decoder, Sink
from padseatd.relay.encoders import REST, Encoder
from padseatd.relay.gate import Gates
from padseatd.relay.messages import NO_ROUTE, OpenStream, Route
from padseatd.relay.parts import AT_REST
from padseatd.relay.stream import PAD, Records, State, Stream

_NO_FRAME = as_words(pack_frame([]))
_pack_record = stream_record.RECORD.pack
_VERSION = stream_record.VERSION


class Seat:
    def __init__(self, number: int, gates: Gates | None = None) -> None:
        self._number = number
        self._gates = Gates() if gates is None else gates
        self._route = NO_ROUTE
        self._inputs: dict[str, list[Decoder]] = {}
        """The pad and its parts, by kind. A pad with two links has each part twice."""
        self._source: Decoder | None = None
        """This is the pad that games see, or None while it is kept from them."""
        self._flags = 0
        self._owner = stream_record.OWNER.pack(0, b"")
        self._first_sequence = 0
        """A record's sequence number is this plus the source's count of frames."""
        self._streams: list[Stream] = []
        """These streams share the seat's records of version 1."""
        self._records: list[Records] = []
        self._pad: Encoder | None = None
        self._live_pad: Encoder | None = None
        """The virtual pad, unless it is muted."""
        self._virtual_parts: dict[str, tuple[list[Decoder], Sink]] = {}

    def connect(
        self,
        source: Decoder | None,
        route: Route = NO_ROUTE,
        parts: dict[str, list[Decoder]] | None = None,
        virtual_parts: dict[str, Sink] | None = None,
    ) -> None:
        earlier, self._route = self._route, route
        inputs = {PAD: [source], **(parts or {})} if source else {}
        is_new, seen = inputs.get(PAD) != self._inputs.get(PAD), self._state()
        self._inputs = inputs
        if is_new or route.players.get(self._number) != earlier.players.get(self._number):
            player = route.players.get(self._number, "").encode()
            self._owner = stream_record.OWNER.pack(route.revision, player)
        if earlier.intercepted and not route.intercepted:
            for decoder in (decoder for own in inputs.values() for decoder in own):
                self._gates[decoder].hide_held()
        if source:
            self._gates[source].reserve(route.reserved)
            if is_new and self._number in route.hiding_held:
                self._gates[source].hide_held(ALL_BUTTONS)
        if route.muted != earlier.muted:
            self._live_pad = None
        self._show(None if route.intercepted else source, seen)
        if route.muted != earlier.muted:
            self.set_pad(self._pad)
        self._show_parts(virtual_parts or {})
        self._rewire()

    def set_pad(self, pad: Encoder | None) -> None:
        """Write the whole state, since a pad from before a restart may have anything held.

        `connect` must follow.
        """
        self._pad, self._live_pad = pad, None if self._route.muted else pad
        if pad:
            pad.overwrite(*((0, REST) if self._route.muted else self._state()))

    def press_start(self, down: bool) -> None:
        if self._live_pad and not self._route.intercepted:
            buttons, axes = self._state()
            self._live_pad.overwrite(buttons | Button.START.value if down else buttons, axes)

    def add_stream(self, stream: Stream, request: OpenStream) -> None:
        if request.version == _VERSION and not request.intercepts:
            self._streams.append(stream)
            buttons, axes = self._state()
            header = (_VERSION, self._flags, self._number, self._sequence, monotonic_ns() // 1000)
            stream.queue(_pack_record(*header, buttons & ALL_BUTTONS, *axes))
            stream.flush()
        else:
            records = Records(
                stream, request.version, self._sequence, request.parts, request.extra_buttons
            )
            records.intercepts = request.intercepts
            self._records.append(records)
        self._rewire()

    def remove_stream(self, stream: Stream) -> None:
        self._streams = [own for own in self._streams if own is not stream]
        self._records = [own for own in self._records if own.stream is not stream]
        self._rewire()

    def set_intercepting(self, stream: Stream, intercepts: bool) -> None:
        """`connect` must follow. A stream that has once heard more keeps records of its own."""
        if intercepts and stream in self._streams:
            self._streams.remove(stream)
            self._records.append(Records(stream, _VERSION, self._sequence))
        for records in self._records:
            if records.stream is stream:
                records.intercepts = intercepts

    @property
    def _sequence(self) -> int:
        return self._first_sequence + (self._source.frames if self._source else 0)

    def _state(self) -> State:
        return self._gates[self._source].state if self._source else (0, REST)

    def _show(self, source: Decoder | None, seen: State) -> None:
        last, flags = self._sequence, stream_record.AVAILABLE if self._inputs else 0
        if (source, flags) != (self._source, self._flags) or self._state() != seen:
            self._source, self._flags = source, flags
            self._first_sequence = last + 1 - (source.frames if source else 0)
            now = as_words(pack_frame([], monotonic_ns() // 1000))
            self._publish(*self._state(), ALL_AXES, now, 0)

    def _show_parts(self, sinks: dict[str, Sink]) -> None:
        rests = self._route.muted or self._route.intercepted
        earlier = self._virtual_parts
        self._virtual_parts = {
            kind: ([] if rests else self._inputs.get(kind, []), sink)
            for kind, sink in sinks.items()
        }
        for kind, (sources, sink) in self._virtual_parts.items():
            if (sources, sink) != earlier.get(kind):
                state = self._gates[sources[0]].state if sources else (0, AT_REST[kind])
                sink(*state, ALL_AXES, _NO_FRAME, 0)

    def _rewire(self) -> None:
        """An existing game's frames go from the decoder straight to the encoder."""
        for records in self._records:
            states = {kind: self._state_for(records, kind) for kind in records.kinds}
            records.restate(self._number, self._flags, self._owner, states, monotonic_ns() // 1000)
        for kind, decoders in self._inputs.items():
            readers = [records for records in self._records if kind in records.kinds]
            others = [records.sink(kind) for records in readers if records.intercepts]
            games = self._shared_sinks(kind) + [r.sink(kind) for r in readers if not r.intercepts]
            for decoder in decoders:
                self._gates[decoder].connect([] if self._route.intercepted else games, others)

    def _shared_sinks(self, kind: str) -> list[Sink]:
        if kind != PAD:
            sources, sink = self._virtual_parts.get(kind, ([], None))
            return [sink] if sources and sink else []
        if self._streams:
            return [self._publish]
        return [self._live_pad.write] if self._live_pad else []

    def _state_for(self, records: Records, kind: str) -> State | None:
        if not (decoders := self._inputs.get(kind)):
            return None
        if records.intercepts:
            return decoders[0].buttons, decoders[0].axes
        return None if self._route.intercepted else self._gates[decoders[0]].state

    def _publish(
        self, buttons: int, axes: list[int], moved: int, words: memoryview, at: int
    ) -> None:
        if (pad := self._live_pad) is not None:
            pad.write(buttons, axes, moved, words, at)
        if self._streams:
            sequence = self._first_sequence + (self._source.frames if self._source else 0)
            time = microseconds_at(words, at)
            buttons &= ALL_BUTTONS
            data = _pack_record(_VERSION, self._flags, self._number, sequence, time, buttons, *axes)
            for stream in self._streams:
                if stream.backlog:
                    stream.queue(data)
                    continue
                try:
                    write(stream.fd, data)
                except OSError:  # The socket is full, or closed, which the loop learns by itself.
                    stream.queue(data)
