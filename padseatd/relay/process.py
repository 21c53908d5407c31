"""The relay's loop: it reads devices, and answers the daemon's requests in between."""

import gc
import marshal
import os
import select
import signal
import socket
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from io import FileIO

from padseatd.protocol.input_event import EVENT, RawEvent, as_words
from padseatd.relay import messages as m
from padseatd.relay.decoder import ALL_AXES, Decoder
from padseatd.relay.decoder_names import ESCAPE
from padseatd.relay.dualsense import REPORT_PERIOD_MS, DualSenseReports
from padseatd.relay.encoders import ENCODERS, REST, Encoder, MotionReports
from padseatd.relay.gate import Gates
from padseatd.relay.merged import Merged
from padseatd.relay.parts import AT_REST, DECODERS
from padseatd.relay.readiness import Readiness
from padseatd.relay.reports import Reports
from padseatd.relay.seat import Seat
from padseatd.relay.stream import Stream
from padseatd.system.process_name import set_process_name

READ_SIZE = EVENT.size * 1024


class Feed:
    """One open device."""

    __slots__ = ("buffer", "decoders", "fd", "key", "raw", "read_into", "sources", "words")

    def __init__(self, key: str, fd: int, sources: dict[str, Decoder]) -> None:
        self.key = key
        self.fd = fd
        self.sources = sources
        self.decoders = list(sources.values())
        self.buffer = bytearray(READ_SIZE)
        """This holds the latest read. Reading in place spares an allocation for each frame."""
        self.words = as_words(self.buffer)
        self.read_into = FileIO(fd, closefd=False).readinto
        self.raw = False

    @property
    def last_input(self) -> float:
        """Keys that no player has must leave no trace, not even the time of their press."""
        heard = [own.changed_at for name, own in self.sources.items() if name != ESCAPE]
        return max(heard, default=0.0)

    @property
    def is_seated(self) -> bool:
        return any(decoder.sink for decoder in self.decoders)

    def take_use(self) -> bool:
        """A Joy-Con is decoded in several ways at once, and each must begin afresh."""
        uses = [
            own.use.take(own.axes) for name, own in self.sources.items() if name not in DECODERS
        ]
        return any(uses)


class Relay:
    def __init__(self, calls: socket.socket, reports: socket.socket) -> None:
        self._calls = calls
        self._readiness = Readiness()
        self._reports = Reports(reports, self._want_room)
        self._feeds: dict[str, Feed] = {}
        self._reading: dict[int, Feed] = {}
        self._merged: dict[m.SourceKey, Merged] = {}
        self._seats: dict[int, Seat] = {}
        self._pads: dict[tuple[int, str], tuple[int, Encoder]] = {}
        """The virtual pads are listed by seat and by the name of their encoder."""
        self._dualsenses: dict[int, DualSenseReports] = {}
        """Each seat's DualSense must report even while nothing moves, which limits the wait."""
        self._route = m.NO_ROUTE
        self._gates = Gates()
        self._streams: dict[int, tuple[int, Seat, Stream]] = {}
        self._readiness.add(calls.fileno())
        self._readiness.add(reports.fileno(), 0)

    def run(self) -> None:
        """Forward until the daemon is gone, and leave the virtual pads at rest."""
        try:
            self._forward()
        except (EOFError, ConnectionError):
            for _, encoder in self._pads.values():
                with suppress(OSError):  # A fake pad has gone with the daemon.
                    encoder.overwrite(0, REST)
                    for kind, sink in encoder.parts.items():
                        sink(0, AT_REST[kind], ALL_AXES, memoryview(b""), 0)

    def _forward(self) -> None:
        wait, reading, dualsenses = self._readiness.wait, self._reading, self._dualsenses
        while True:
            others = False
            for fd, _ in wait(REPORT_PERIOD_MS) if dualsenses else wait():
                if fd in reading:
                    self._read(reading[fd])
                else:
                    others = True
            if others:
                self._serve(self._readiness.ready())
            if dualsenses:
                for dualsense in dualsenses.values():
                    dualsense.report_if_silent()

    def _read(self, feed: Feed) -> None:
        try:
            size = feed.read_into(feed.buffer)
        except OSError:
            size = 0
        if size is None:
            return
        if size == 0:
            self._lose(feed)
            return
        for decoder in feed.decoders:
            if not decoder.decode(feed.words, size >> 2):
                self._pause(feed)
                self._reports.send(m.EventsDropped(feed.key))
                break
        if feed.raw:
            data = bytes(feed.buffer[: size - size % EVENT.size])
            self._reports.offer(m.RawFrames(feed.key, data))

    def _serve(self, ready: dict[int, int]) -> None:
        for fd in ready:
            if feed := self._reading.get(fd):
                self._read(feed)
        for fd in ready.keys() & self._streams.keys():
            stream_id, _, stream = self._streams[fd]
            if ready[fd] & (select.EPOLLHUP | select.EPOLLERR):
                self._close_stream(stream_id)
                self._reports.send(m.StreamClosed(stream_id))
            else:
                stream.flush()
        if self._reports.fd in ready:
            self._reports.flush()
        # The daemon's request comes last, because it can close a descriptor and reuse its number.
        if self._calls.fileno() in ready:
            message, fds, _, _ = socket.recv_fds(self._calls, m.MAX_BYTES, 1)
            if not message:
                raise EOFError
            self._calls.send(marshal.dumps(self._answer(m.decode(message), fds)))

    def _answer(
        self, call: m.Request, fds: list[int]
    ) -> dict[str, float] | list[str] | bool | None:
        feeds = self._feeds
        match call:
            case m.AskLastInput():
                return {key: time for key, feed in feeds.items() if (time := feed.last_input)}
            case m.AskUse(keys):
                return [key for key in keys if key in feeds and feeds[key].take_use()]
            case m.AskAtRest(key):
                return key not in feeds or all(d.is_at_rest for d in feeds[key].decoders)
            case m.Watch():
                self._watch(call, fds[0])
            case m.Pause(key) if key in feeds:
                self._pause(feeds[key])
            case m.Resume(key, state) if key in feeds:
                self._resume(feeds[key], state)
            case m.Forget(key) if key in feeds:
                self._close(feeds.pop(key))
                self._wire()
            case m.SendRaw(key, wanted) if key in feeds:
                feeds[key].raw = wanted
            case m.Route():
                self._route = call
                for stream_id, owner, stream in self._streams.values():
                    owner.set_intercepting(stream, stream_id in call.interceptors)
                self._wire()
                self._route = call._replace(hiding_held=[])
            case m.AttachPad(seat, encoder):
                self._set_pad(seat, encoder, fds[0])
            case m.DetachPad(seat, encoder):
                self._set_pad(seat, encoder, None)
            case m.PressStart(seat, down):
                self._seat(seat).press_start(down)
            case m.OpenStream(stream_id, seat):
                stream = Stream(fds[0], self._want_room)
                self._streams[stream.fd] = (stream_id, self._seat(seat), stream)
                self._readiness.add(stream.fd, 0)
                self._seat(seat).add_stream(stream, call)
            case m.CloseStream(stream_id):
                self._close_stream(stream_id)
        return None

    def _watch(self, watch: m.Watch, fd: int) -> None:
        if earlier := self._feeds.get(watch.key):
            self._close(earlier)
        sources = {
            key_set: DECODERS.get(key_set, Decoder)(
                rules, partial(self._reports.gesture, watch.key, key_set)
            )
            for key_set, rules in watch.rules.items()
        }
        feed = self._feeds[watch.key] = Feed(watch.key, fd, sources)
        self._resume(feed, watch.state)
        self._wire()

    def _resume(self, feed: Feed, state: list[RawEvent]) -> None:
        if feed.fd >= 0 and feed.fd not in self._reading:
            for decoder in feed.decoders:
                decoder.load(state)
            self._reading[feed.fd] = feed
            self._readiness.add(feed.fd)
            self._readiness.set_urgent(feed.fd, feed.is_seated)

    def _set_pad(self, seat: int, name: str, fd: int | None) -> None:
        if earlier := self._pads.pop((seat, name), None):
            os.close(earlier[0])
        encoder = None
        if fd is not None:
            self._pads[seat, name] = (fd, encoder := ENCODERS[name](fd))
        if not isinstance(encoder or (earlier and earlier[1]), MotionReports):
            self._seat(seat).set_pad(encoder)
        if isinstance(encoder, DualSenseReports):
            self._dualsenses[seat] = encoder
        elif earlier and isinstance(earlier[1], DualSenseReports):
            del self._dualsenses[seat]
        self._wire()

    def _close_stream(self, stream_id: int) -> None:
        for fd, (own_id, seat, stream) in list(self._streams.items()):
            if own_id == stream_id:
                del self._streams[fd]
                seat.remove_stream(stream)
                self._readiness.remove(fd)
                os.close(fd)

    def _seat(self, number: int) -> Seat:
        if number not in self._seats:
            self._seats[number] = Seat(number, self._gates)
            self._seats[number].connect(None, self._route)
        return self._seats[number]

    def _wire(self) -> None:
        route = self._route
        for number, dualsense in self._dualsenses.items():
            dualsense.set_battery(route.batteries.get(number))
        for decoder in self._gates:
            decoder.sink = None
        live = {
            (key, key_set): decoder
            for key, feed in self._feeds.items()
            for key_set, decoder in feed.sources.items()
        }
        self._merged = dict(self._merge(live))
        live |= self._merged
        for source, decoder in live.items():
            decoder.sink, decoder.interest = None, route.interests.get(source, 0)
        for merged in self._merged.values():
            merged.listen()
        parts: dict[int, dict[str, list[Decoder]]] = {}
        for number, kind, key in route.parts:
            if (key, kind) in live:
                parts.setdefault(number, {}).setdefault(kind, []).append(live[key, kind])
        for number in route.sources.keys() | self._seats.keys():
            encoders = [encoder for (seat, _), (_, encoder) in self._pads.items() if seat == number]
            sinks = {kind: sink for encoder in encoders for kind, sink in encoder.parts.items()}
            driver = live.get(route.sources.get(number, ("", "")))
            self._seat(number).connect(driver, route, parts.get(number), sinks)
        for decoder in self._gates.keys() - live.values():
            del self._gates[decoder]
        for fd, feed in self._reading.items():
            self._readiness.set_urgent(fd, feed.is_seated)

    def _merge(self, live: dict[m.SourceKey, Decoder]) -> Iterator[tuple[m.SourceKey, Merged]]:
        """A pair needs both its halves, and a pad any of its links."""
        for source, keys, halves in self._route.merged:
            members, merged = [live[key] for key in keys if key in live], self._merged.get(source)
            if len(members) >= (len(keys) if halves else 1):
                if merged is None or merged.members != members:
                    merged = Merged(members, halves, partial(self._reports.gesture, *source))
                yield source, merged

    def _lose(self, feed: Feed) -> None:
        """The outputs come to rest here, before the daemon hears of the loss."""
        self._close(feed)
        self._wire()
        self._reports.send(m.Gone(feed.key))

    def _pause(self, feed: Feed) -> None:
        if self._reading.pop(feed.fd, None):
            self._readiness.remove(feed.fd)

    def _close(self, feed: Feed) -> None:
        self._pause(feed)
        if feed.fd >= 0:
            os.close(feed.fd)
        for decoder in feed.decoders:
            # The decoder may be in a reference cycle, and nothing collects those.
            decoder.sink = None
        feed.fd, feed.sources, feed.decoders = -1, {}, []

    def _want_room(self, fd: int, wanted: bool) -> None:
        self._readiness.modify(fd, select.EPOLLOUT if wanted else 0)


def raise_priority() -> None:
    """A game that fills every core must not delay its own input. Both may be refused."""
    try:
        os.sched_setscheduler(0, os.SCHED_RR | os.SCHED_RESET_ON_FORK, os.sched_param(1))
    except OSError:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, 0, -10)


def main(calls: int, reports: int) -> None:
    # The daemon decides when to stop, and ends us by closing `calls`.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    set_process_name("padseatd-relay")
    raise_priority()
    gc.disable()  # Nothing here leaves a cycle behind.
    Relay(socket.socket(fileno=calls), socket.socket(fileno=reports)).run()
