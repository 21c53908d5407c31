"""The relay's loop. The daemon calls the public methods of `Relay` by name, through `link`."""

import gc
import marshal
import os
import select
import signal
import socket
from collections import deque
from contextlib import suppress
from functools import partial
from io import FileIO

from padseatd.input_event import EVENT, RawEvent, as_words, microseconds_at
from padseatd.pad import Button
from padseatd.record import AVAILABLE
from padseatd.relay.decoder import Decoder, Rule
from padseatd.relay.outlets import REST, Seat, Stream
from padseatd.relay.readiness import Readiness
from padseatd.system.process_name import set_process_name

MAX_MESSAGE = 1 << 17
MAX_WAITING_REPORTS = 4096
READ_SIZE = EVENT.size * 1024

SourceKey = tuple[str, str]
"""A device's key, and a key set."""

Route = tuple[SourceKey | None, bool]
"""The source that drives a seat, if any, and whether its virtual pad is muted."""


class Feed:
    """One open device."""

    __slots__ = ("buffer", "decoders", "fd", "key", "read_into", "sources", "tapped", "words")

    def __init__(self, key: str, fd: int, sources: dict[str, Decoder]) -> None:
        self.key = key
        self.fd = fd
        self.sources = sources
        self.decoders = list(sources.values())
        self.buffer = bytearray(READ_SIZE)
        """The latest read. Reading in place spares an allocation for each frame."""
        self.words = as_words(self.buffer)
        self.read_into = FileIO(fd, closefd=False).readinto
        self.tapped = False

    @property
    def is_seated(self) -> bool:
        return any(decoder.sink for decoder in self.decoders)


class Relay:
    def __init__(self, calls: socket.socket, reports: socket.socket) -> None:
        self._calls = calls
        self._reports = reports
        self._waiting_reports: deque[bytes] = deque()
        self._readiness = Readiness()
        self._feeds: dict[str, Feed] = {}
        self._reading: dict[int, Feed] = {}
        self._seats: dict[int, Seat] = {}
        self._wired: dict[int, Decoder | None] = {}
        self._routes: dict[int, Route] = {}
        self._interests: dict[SourceKey, int] = {}
        self._streams: dict[int, tuple[int, Seat, Stream]] = {}
        reports.setblocking(False)
        self._readiness.add(calls.fileno())
        self._readiness.add(reports.fileno(), 0)

    def run(self) -> None:
        """Forward until the daemon is gone, and leave the virtual pads at rest."""
        try:
            self._forward()
        except (EOFError, ConnectionError):
            for seat in self._seats.values():
                seat.overwrite_pad(0, REST)

    def _forward(self) -> None:
        wait, reading = self._readiness.wait, self._reading
        while True:
            others = False
            for fd, _ in wait():
                if fd in reading:
                    self._read(reading[fd])
                else:
                    others = True
            if others:
                self._serve(self._readiness.ready())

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
                self._report("dropped", feed.key)
                break
        if feed.tapped:
            data = bytes(feed.buffer[: size - size % EVENT.size])
            self._report("raw", feed.key, data, expendable=True)

    def _serve(self, ready: dict[int, int]) -> None:
        for fd in ready:
            if feed := self._reading.get(fd):
                self._read(feed)
        for fd in ready.keys() & self._streams.keys():
            stream_id, _, stream = self._streams[fd]
            if ready[fd] & (select.EPOLLHUP | select.EPOLLERR):
                self.close_stream(stream_id)
                self._report("stream_closed", stream_id)
            else:
                stream.flush()
        if self._reports.fileno() in ready:
            self._flush_reports()
        # Last, because a call can close a descriptor and reuse its number.
        if self._calls.fileno() in ready:
            message, fds, _, _ = socket.recv_fds(self._calls, MAX_MESSAGE, 1)
            if not message:
                raise EOFError
            name, arguments = marshal.loads(message)
            self._calls.send(marshal.dumps(getattr(self, name)(*arguments, *fds)))

    def watch(self, key: str, rules: dict[str, list[Rule]], state: list[RawEvent], fd: int) -> None:
        """Read a device, with rules for each of its sources."""
        sources = {
            key_set: Decoder(own, partial(self._report, "gesture", key, key_set, expendable=True))
            for key_set, own in rules.items()
        }
        self._feeds[key] = Feed(key, fd, sources)
        self.resume(key, state)
        self._wire()

    def pause(self, key: str) -> None:
        if feed := self._feeds.get(key):
            self._pause(feed)

    def resume(self, key: str, state: list[RawEvent]) -> None:
        """Go on reading, from the device's true state."""
        feed = self._feeds.get(key)
        if feed and feed.fd >= 0 and feed.fd not in self._reading:
            for decoder in feed.decoders:
                decoder.load(state)
            self._reading[feed.fd] = feed
            self._readiness.add(feed.fd)
            self._readiness.set_urgent(feed.fd, feed.is_seated)

    def forget(self, key: str) -> None:
        if feed := self._feeds.pop(key, None):
            self._close(feed)
            self._wire()

    def tap(self, key: str, tapped: bool) -> None:
        if feed := self._feeds.get(key):
            feed.tapped = tapped

    def last_input(self) -> dict[str, float]:
        """When each device last spoke, on the monotonic clock."""
        times = {key: microseconds_at(feed.words, 0) for key, feed in self._feeds.items()}
        return {key: time / 1e6 for key, time in times.items() if time}

    def route(
        self, routes: dict[int, Route], interests: dict[SourceKey, int], by_gesture: list[int]
    ) -> None:
        """Replace all routes in one step. Seats in `by_gesture` hide what is held just now."""
        self._routes, self._interests = routes, interests
        self._wire(by_gesture)

    def attach_pad(self, number: int, fd: int) -> None:
        _, muted = self._routes.get(number, (None, False))
        self._seat(number).set_pad(fd, muted)

    def detach_pad(self, number: int) -> None:
        seat = self._seat(number)
        os.close(seat.pad)
        seat.set_pad(-1, muted=False)

    def press_start(self, number: int, down: bool) -> None:
        """Press or release Start on the virtual pad alone."""
        seat = self._seat(number)
        if seat.write_live:
            seat.overwrite_pad(seat.buttons | Button.START.value * down, seat.axes)

    def open_stream(self, stream_id: int, number: int, fd: int) -> None:
        seat, stream = self._seat(number), Stream(fd, self._want_room)
        self._streams[fd] = (stream_id, seat, stream)
        self._readiness.add(fd, 0)
        seat.add_stream(stream)

    def close_stream(self, stream_id: int) -> None:
        for fd, (own_id, seat, stream) in list(self._streams.items()):
            if own_id == stream_id:
                del self._streams[fd]
                seat.streams.remove(stream)
                self._readiness.remove(fd)
                os.close(fd)

    def _seat(self, number: int) -> Seat:
        if number not in self._seats:
            self._seats[number] = Seat(number)
        return self._seats[number]

    def _wire(self, by_gesture: list[int] | None = None) -> None:
        live = {
            (key, key_set): decoder
            for key, feed in self._feeds.items()
            for key_set, decoder in feed.sources.items()
        }
        for source_key, source in live.items():
            source.sink, source.interest = None, self._interests.get(source_key, 0)
        for number in self._routes.keys() | self._seats.keys():
            routed, muted = self._routes.get(number, (None, False))
            seat, decoder = self._seat(number), live.get(routed) if routed else None
            if seat.pad >= 0 and muted != (seat.write_live is None):
                seat.set_pad(seat.pad, muted)
            if decoder:
                decoder.sink = seat.publish
            if decoder is self._wired.get(number):
                continue
            self._wired[number] = decoder
            seat.flags = AVAILABLE if decoder else 0
            seat.held_over = decoder.buttons if decoder and number in (by_gesture or ()) else 0
            seat.publish_now(*((decoder.buttons, decoder.axes) if decoder else (0, REST)))
        for fd, feed in self._reading.items():
            self._readiness.set_urgent(fd, feed.is_seated)

    def _lose(self, feed: Feed) -> None:
        """The outputs come to rest here, before the daemon hears of the loss."""
        self._close(feed)
        self._wire()
        self._report("gone", feed.key)

    def _pause(self, feed: Feed) -> None:
        if self._reading.pop(feed.fd, None):
            self._readiness.remove(feed.fd)

    def _close(self, feed: Feed) -> None:
        self._pause(feed)
        if feed.fd >= 0:
            os.close(feed.fd)
        feed.fd, feed.sources, feed.decoders = -1, {}, []

    def _want_room(self, fd: int, wanted: bool) -> None:
        self._readiness.modify(fd, select.EPOLLOUT if wanted else 0)

    def _report(self, *report: object, expendable: bool = False) -> None:
        waiting = self._waiting_reports
        if expendable and len(waiting) >= MAX_WAITING_REPORTS:
            return
        message = marshal.dumps(report)  # type: ignore[arg-type]
        if not waiting:
            with suppress(BlockingIOError):
                self._reports.send(message)
                return
            self._want_room(self._reports.fileno(), True)
        waiting.append(message)

    def _flush_reports(self) -> None:
        waiting = self._waiting_reports
        with suppress(BlockingIOError):
            for _ in range(min(16, len(waiting))):
                self._reports.send(waiting[0])
                waiting.popleft()
        if not waiting:
            self._want_room(self._reports.fileno(), False)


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
