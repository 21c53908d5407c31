"""Runs a recording through the real decoder and the real roster, with no hardware."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import IO

from padseatd.devices.layouts.layout import TARGETS, rules_for
from padseatd.errors import PadseatError
from padseatd.formats import recording
from padseatd.formats.comparison import Comparison, Mark
from padseatd.formats.recording import BadRecording
from padseatd.protocol.input_event import pack_frame
from padseatd.relay.decoder import Decoder, Rule
from padseatd.roster import gestures, presence
from padseatd.roster.events import Event
from padseatd.roster.model import Source, Time
from padseatd.roster.roster import Roster, check_state
from padseatd.roster.view import View
from padseatd.text import excerpt

LATENESS = 0.25
"""A frame is written down a moment after the daemon acted on it, so its hold ends late here."""


class Replay:
    """Yields each event with the seconds since the recording began, and keeps none of them.

    Iterating raises BadRecording, which names the line. The attributes are complete at the end.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self.comparison = Comparison()
        self.snapshot: View = {}
        self._file = file

    def __iter__(self) -> Iterator[tuple[float, Event]]:
        player = None
        for line, entry in recording.read(self._file):
            try:
                if player is None:
                    player = _Player(entry)
                    continue
                events = player.play(entry)
            except BadRecording as error:
                raise BadRecording(f"line {line}: {error}") from None
            seconds = entry.time.total - player.start.total
            if isinstance(entry, recording.Outcome):
                self.comparison.add_recorded(Mark(entry.name, entry.seat, line, seconds))
            for event in events:
                self.comparison.add_replayed(Mark(event.name, event.seat, line, seconds))
                yield seconds, event
        if player is None:
            raise BadRecording("it is empty")
        self.comparison.settle()
        self.snapshot = player.roster.snapshot()


@dataclass(frozen=True)
class Replayed:
    events: list[tuple[float, Event]]
    snapshot: View
    agrees: bool
    """The events are those that the recorded daemon published."""


def replay(file: IO[bytes]) -> Replayed:
    """Replay all of a short recording at once, as a test wants it."""
    events = list(run := Replay(file))
    return Replayed(events, run.snapshot, not run.comparison.count)


class _Player:
    def __init__(self, header: recording.Entry) -> None:
        if not isinstance(header, recording.Header):
            raise BadRecording("the header is missing")
        if flaw := check_state(header.roster):
            raise BadRecording(flaw)
        ids = count(1)
        self.start = self.now = header.time
        settings = header.settings
        self.roster = Roster(settings, self.now, lambda: f"replayed{next(ids)}", header.roster)
        self._behind = 0
        """How many more events the recorded daemon has published than we have."""
        self._decoders: dict[str, Decoder] = {}
        self._rules: dict[str, list[Rule]] = {}
        self._heard: dict[str, float] = {}

    def play(self, entry: recording.Entry) -> list[Event]:
        self.now = entry.time
        if isinstance(entry, recording.Call | recording.Outcome):
            self._hear()
        self.roster.advance(self.now)
        if isinstance(entry, recording.Header):
            raise BadRecording("a second header follows the first; replay one recording at a time")
        if isinstance(entry, recording.Pad):
            self._watch(entry)
        elif isinstance(entry, recording.Input):
            self._input(entry)
        elif isinstance(entry, recording.Call):
            self._call(entry)
        else:
            self._behind += 1
            self._catch_up()
        events = self.roster.take_events()
        self._behind -= len(events)
        return events

    def _hear(self) -> None:
        """Like the daemon, the roster learns of input only when it has something else to do."""
        presence.hear(self.roster.ledger, self._heard)

    def _catch_up(self) -> None:
        ledger = self.roster.ledger
        if len(ledger.events) < self._behind:
            due = [at for at in gestures.deadlines(ledger) if at <= self.now.awake + LATENESS]
            if due:
                end = min(due)
                self.roster.advance(Time(end, self.now.total + end - self.now.awake))

    def _watch(self, pad: recording.Pad) -> None:
        key, description = pad.node.key, pad.node.description
        for control, target, *_ in pad.bindings:
            if target not in TARGETS or not control.exists_on(description):
                raise BadRecording(f"the pad has no control for {excerpt(target)}")

        def press(before: int, buttons: int, moved: bool, _microseconds: int) -> None:
            if device := self._id_of(key):
                self._hear()
                self.roster.run(self.now, gestures.press, Source(device), before, buttons, moved)

        # After dropped events the decoder stays, and so sees a release that fell in the gap.
        rules = rules_for(pad.bindings, description)
        if rules != self._rules.get(key):
            self._rules[key], self._decoders[key] = rules, Decoder(rules, press)
        self._decoders[key].load(pad.state)
        self._decoders[key].interest = -1

    def _input(self, entry: recording.Input) -> None:
        if device := self._id_of(entry.key):
            self._heard[device] = self.now.awake
        if decoder := self._decoders.get(entry.key):
            decoder.consume(pack_frame(entry.events))

    def _call(self, call: recording.Call) -> None:
        command, arguments = recording.command_of(call)
        with suppress(PadseatError):  # The command was refused when it was recorded, too.
            self.roster.run(self.now, command, *arguments)

    def _id_of(self, key: str) -> str:
        device = self.roster.ledger.device_with_key(key)
        return device.id if device else ""
