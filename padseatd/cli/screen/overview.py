"""Puts the daemon's seats and pads into the few words that a card has room for."""

import re
import unicodedata
from dataclasses import dataclass

from padseatd.cli.pads import is_pad, is_unmapped
from padseatd.cli.screen.page import Card, Chip, Presser
from padseatd.client import Advice, Device, Explanation, Seat, Snapshot
from padseatd.protocol.labels import printed

BUS_USB, BUS_BLUETOOTH = 3, 5
STEAMS_MIRROR = (0x28DE, 0x11FF)
LONGEST_HINT = 48
"""If a hint is longer than this, a card shows only its last step."""

_LINKS = {BUS_USB: "USB", BUS_BLUETOOTH: "Bluetooth"}
_WELL_KNOWN = {
    "Microsoft X-Box 360 pad": "Xbox 360 pad",
    "Wireless Controller": "DualShock 4",
    "DualSense Wireless Controller": "DualSense",
}
_NO_SEAT = {
    "unmapped": "Unknown: press any button",
    "exempt": "Left to games by the config",
    "disabled": "Disabled",
    "grabbed": "Another program has it",
    "captured": "Another program reads it",
    "unopenable": "It cannot be opened",
    "full": "Every seat is taken",
    "locked": "The game has locked the seats",
    "half": "Switch on the other Joy-Con",
}


def inert(text: str, longest: int = 80) -> str:
    """Remove from a device's or a program's text whatever would steer how it is laid out."""
    kept = (" " if unicodedata.category(letter)[0] in "CZ" else letter for letter in text)
    return " ".join("".join(kept).split())[:longest]


def name_of(device_name: str | None) -> str:
    name = inert(device_name or "").removeprefix("Sony Interactive Entertainment ")
    return _WELL_KNOWN.get(name, name) or "Unnamed pad"


def drawing_of(device: Device) -> str:
    """The type of pad to draw."""
    if device.kind in ("keyboard", "joystick") and device.cause != "unmapped":
        return device.kind
    return device.pad_type or "generic"


@dataclass(frozen=True)
class Overview:
    snapshot: Snapshot
    explanations: list[Explanation]

    @property
    def pads(self) -> list[Device]:
        pads = filter(is_pad, self.snapshot.devices)
        return [pad for pad in pads if (pad.vendor, pad.product) != STEAMS_MIRROR]

    @property
    def hears_a_pad(self) -> bool:
        """One that is left to games, such as a wheel, cannot work the screen."""
        return any(pad.managed or is_unmapped(pad) for pad in self.pads)

    @property
    def first_pad_type(self) -> str:
        """Before anybody has pressed anything, this is the best guess at what they hold."""
        pads = sorted((pad for pad in self.pads if pad.managed), key=lambda pad: pad.seat or 99)
        return drawing_of(pads[0]) if pads else "keyboard"

    @property
    def lock(self) -> str:
        """A sentence that says who has locked the seats, or nothing."""
        session = self.snapshot.session
        return (
            f"{inert(session.name, 32)} has locked the seats" if session and session.locked else ""
        )

    @property
    def cards(self) -> tuple[Card, ...]:
        return tuple(map(self.card_of, self.snapshot.seats))

    @property
    def chips(self) -> tuple[Chip, ...]:
        return tuple(
            Chip(
                drawing_of(pad),
                name_of(pad.name),
                self._why_no_seat(pad),
                pad.id if pad.managed else None,
                pad.id,
            )
            for pad in self.pads
            if not pad.seat
        )

    def device(self, presser: Presser | None) -> Device | None:
        seats = self.snapshot.seats
        device_id = next((seat.device for seat in seats if seat.seat == presser), presser)
        return next((own for own in self.snapshot.devices if own.id == device_id), None)

    def seat(self, presser: Presser | None) -> Seat | None:
        players = self.snapshot.players if presser else []
        return next((seat for seat in players if presser in (seat.seat, seat.device)), None)

    def pad_type_of(self, presser: Presser | None) -> str:
        return drawing_of(device) if (device := self.device(presser)) else "keyboard"

    def can_join(self, pad: Device) -> bool:
        entry = self._explanation(pad)
        return not pad.seat and entry is not None and entry.action in ("join", "reclaim")

    def card_of(self, seat: Seat) -> Card:
        if not seat.player:
            return Card(seat.seat, status=self._how_to_get(seat))
        device = self.device(seat.seat)
        if device is None:
            name = name_of(seat.device_name) if seat.link == "lost" else "No pad"
            return Card(seat.seat, seat.pad_type or "generic", name, _way_back(seat))
        return Card(
            seat.seat,
            drawing_of(device),
            name_of(device.name),
            self._trouble_of(seat, device),
            _LINKS.get(device.bus, ""),
            seat.battery,
            seat.charging,
            presser=seat.seat if seat.available else device.id if seat.dropped_out else None,
        )

    def _explanation(self, device: Device) -> Explanation | None:
        return next((entry for entry in self.explanations if entry.device == device.id), None)

    def _how_to_get(self, seat: Seat) -> str:
        waiting = ((pad, self._explanation(pad)) for pad in self.pads if not pad.seat)
        for pad, entry in waiting:
            if entry and entry.action == "join" and entry.seat == seat.seat:
                return f"Press {self._join_button(pad.pad_type)} to join"
        return "Free" if self.snapshot.joinable else "Closed"

    def _trouble_of(self, seat: Seat, device: Device) -> str:
        if device.cause:
            return _NO_SEAT.get(device.cause) or _sentence(device.note)
        if seat.dropped_out:
            return f"Sitting out: press {self._join_button(seat.pad_type)} to play"
        return ""

    def _why_no_seat(self, pad: Device) -> str:
        if pad.cause:
            return _NO_SEAT.get(pad.cause) or f"Left alone: {_first_clause(pad.note)}"
        entry = self._explanation(pad)
        if entry is None:
            return ""
        if entry.can_pair and entry.action == "join":
            return "Hold L and R, or SL and SR"
        seats = entry.candidates or [entry.seat or 0]
        if entry.cause != "half" and (ways := [way for way in entry.advice if way.seat in seats]):
            aim = "join" if entry.action == "join" else f"be player {ways[0].seat}"
            return f"{_do(ways[0], pad.pad_type)} to {aim}"
        return _NO_SEAT.get(entry.cause or "") or _sentence(entry.reason)

    def _join_button(self, pad_type: str | None) -> str:
        return printed(self.snapshot.gestures.join[:1], pad_type or "") or "a button"


def _way_back(seat: Seat) -> str:
    if seat.returns_by in (None, "assign"):
        return "Free it with Leave, then join"
    hint = seat.return_hint or ""
    return hint if len(hint) <= LONGEST_HINT else _sentence(hint.rpartition(", then ")[2])


def _do(way: Advice, pad_type: str | None) -> str:
    return f"{'Hold' if way.hold else 'Press'} {printed(way.buttons, pad_type or '')}"


def _first_clause(note: str | None) -> str:
    """The rest of a note is advice for somebody at a terminal."""
    return re.split("; |, unless", inert(note or "", 200))[0]


def _sentence(note: str | None) -> str:
    clause = _first_clause(note)
    return clause[:1].upper() + clause[1:]
