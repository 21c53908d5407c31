"""Which gestures lead to which seats. Each is tried on the code that would decide it."""

from typing import NamedTuple

from padseatd.protocol.labels import printed
from padseatd.protocol.pad import button_names
from padseatd.roster import matching
from padseatd.roster.gestures import SEAT_BY_DIRECTION
from padseatd.roster.ledger import Ledger
from padseatd.roster.model import Player, Source


class Advice(NamedTuple):
    seat: int
    buttons: list[str]
    hold: float

    def in_words(self, pad_type: str = "") -> str:
        chord = printed(self.buttons, pad_type)
        return f"hold {chord} for {self.hold:g} s" if self.hold else f"press {chord}"


def for_source(ledger: Ledger, source: Source) -> dict[int, Advice]:
    """The easiest gesture for each seat that the source can get."""
    device, gestures = ledger.state.devices[source.device], ledger.settings.gestures
    if ledger.why_ineligible(device):
        return {}
    tries = [
        (matching.on_join(ledger, source), [name], 0.0)
        for name in button_names(gestures.join & device.info.buttons)[:1]
    ]
    for named, chord in _take_overs(ledger, seated=ledger.owner_of(source) is not None):
        if chord & device.info.buttons == chord:
            decision = matching.on_take_over(ledger, source, named)
            tries.append((decision, button_names(chord), gestures.take_over_hold))
    advice: dict[int, Advice] = {}
    for decision, buttons, hold in tries:
        if decision.action in ("join", "reclaim", "rejoin"):
            advice.setdefault(decision.seat, Advice(decision.seat, buttons, float(hold)))
    return advice


def for_any_pad(ledger: Ledger, seat: int) -> Advice | None:
    """The gesture that names a seat, which is the same on every pad that has a d-pad."""
    chord, hold = _chord_naming(ledger, seat), float(ledger.settings.gestures.take_over_hold)
    return Advice(seat, button_names(chord), hold) if chord else None


def swaps_for(ledger: Ledger, player: Player) -> list[Advice]:
    """The gestures that swap seats, if the other player makes theirs too."""
    # The answer must be the same while one of the two is holding already.
    at_rest = ledger.copy_for_trial()

    def can_ask(asker: Player, asked: Player) -> bool:
        device, chord = at_rest.device_of(asker), _chord_naming(ledger, asked.seat)
        if not (asker.source and device and chord) or at_rest.why_ineligible(device):
            return False
        is_heard = matching.on_take_over(at_rest, asker.source, asked.seat).cause == "taken"
        return is_heard and chord & device.info.buttons == chord

    return [
        advice
        for other in ledger.players
        if ledger.settings.gestures.change_seats
        and can_ask(player, other)
        and can_ask(other, player)
        and (advice := for_any_pad(ledger, other.seat))
    ]


def _take_overs(ledger: Ledger, seated: bool) -> list[tuple[int | None, int]]:
    """Each seat that can be named, or None for no direction, with its chord. The best is first."""
    if not (plain := ledger.settings.gestures.take_over):
        return []
    named: list[tuple[int | None, int]] = [
        (seat, chord)
        for seat in SEAT_BY_DIRECTION.values()
        if (chord := _chord_naming(ledger, seat))
    ]
    # When several seats are lost, people may answer at once, so each had better name theirs.
    if not seated and sum(player.loss is not None for player in ledger.state.players) > 1:
        return [*named, (None, plain)]
    return [(None, plain), *named]


def _chord_naming(ledger: Ledger, seat: int) -> int:
    """Return the buttons that name the seat, or zero if no gesture does."""
    plain = ledger.settings.gestures.take_over
    direction = next((bit for bit, named in SEAT_BY_DIRECTION.items() if named == seat), 0)
    return plain | direction if plain and direction and not plain & direction else 0
