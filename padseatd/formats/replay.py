"""Runs a recording through the real decoder and the real roster, with no hardware."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import IO

from padseatd.devices.layouts.layout import TARGETS, rules_for
from padseatd.errors import PadseatError
from padseatd.formats import recording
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


@dataclass
class Replayed:
    events: list[tuple[float, Event]] = field(default_factory=list)
    """With the seconds since the recording began."""
    recorded: list[tuple[str, int]] = field(default_factory=list)
    """The name and seat of each event that the recorded daemon published."""
    snapshot: View = field(default_factory=dict)

    @property
    def agrees(self) -> bool:
        return [(event.name, event.seat) for _, event in self.events] == self.recorded


def replay(file: IO[bytes]) -> Replayed:
    """Raises BadRecording, which names the line."""
    player = None
    for number, entry in recording.read(file):
        try:
            if player:
                player.play(entry)
            elif isinstance(entry, recording.Header):
                player = _Player(entry)
            else:
                raise BadRecording("the header is missing")
        except BadRecording as error:
            raise BadRecording(f"line {number}: {error}") from None
    if player is None:
        raise BadRecording("it is empty")
    player.result.snapshot = player.roster.snapshot()
    return player.result


class _Player:
    def __init__(self, header: recording.Header) -> None:
        if flaw := check_state(header.roster):
            raise BadRecording(flaw)
        ids = count(1)
        self.start = self.now = header.time
        settings = header.settings
        self.roster = Roster(settings, self.now, lambda: f"replayed{next(ids)}", header.roster)
        self.result = Replayed()
        self._decoders: dict[str, Decoder] = {}
        self._rules: dict[str, list[Rule]] = {}
        self._heard: dict[str, float] = {}

    def play(self, entry: recording.Entry) -> None:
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
            self.result.recorded.append((entry.name, entry.seat))
            self._catch_up()
        elapsed = self.now.total - self.start.total
        self.result.events += [(elapsed, event) for event in self.roster.take_events()]

    def _hear(self) -> None:
        """Like the daemon, the roster learns of input only when it has something else to do."""
        presence.hear(self.roster.ledger, self._heard)

    def _catch_up(self) -> None:
        ledger = self.roster.ledger
        if len(self.result.events) + len(ledger.events) < len(self.result.recorded):
            due = [at for at in gestures.deadlines(ledger) if at <= self.now.awake + LATENESS]
            if due:
                self.roster.advance(Time(min(due), self.now.total + min(due) - self.now.awake))

    def _watch(self, pad: recording.Pad) -> None:
        key, description = pad.node.key, pad.node.description
        for control, target, *_ in pad.bindings:
            if target not in TARGETS or not control.exists_on(description):
                raise BadRecording(f"the pad has no control for {excerpt(target)}")

        def press(before: int, buttons: int, moved: bool) -> None:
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
        with suppress(PadseatError):  # It was refused then, too.
            self.roster.run(self.now, command, *arguments)

    def _id_of(self, key: str) -> str:
        device = self.roster.ledger.device_with_key(key)
        return device.id if device else ""
