"""What each device and each troubled seat is waiting for: in words, and as advice to follow."""

from contextlib import suppress
from typing import Any, NamedTuple

from padseatd.errors import PadseatError
from padseatd.protocol.pad import button_names
from padseatd.roster import matching, seating
from padseatd.roster.gestures import SEAT_BY_DIRECTION
from padseatd.roster.ledger import Ledger
from padseatd.roster.model import Device, Player, Source


class Advice(NamedTuple):
    seat: int
    buttons: list[str]
    hold: float

    def __str__(self) -> str:
        chord = " + ".join(self.buttons)
        return f"hold {chord} for {self.hold:g} s" if self.hold else f"press {chord}"


def explain(ledger: Ledger) -> list[dict[str, Any]]:
    """One entry for each source, each pad that is left alone, and each seat with a problem."""
    entries = []
    for device in ledger.state.devices.values():
        if device.info.kind in ("gamepad", "joystick", "keyboard") and not device.merged_into:
            entries += [_source(ledger, device, s) for s in device.sources or [Source(device.id)]]
    return entries + [_seat(ledger, p) for p in ledger.players if ledger.problem_of(p)]


def _source(ledger: Ledger, device: Device, source: Source) -> dict[str, Any]:
    decision, advice = matching.on_join(ledger, source), _advice_for(ledger, device, source)
    notes, remedies = [], []
    for player in ledger.players if decision.action in ("join", "refuse") else ():
        if why := matching.why_no_claim(ledger, source, player):
            notes.append(f"no claim to seat {player.seat}: {why}")
            ways = [str(advice[player.seat])] if player.seat in advice else []
            with suppress(PadseatError):
                seating.require_assignable(ledger, source, player.seat)
                ways.append(f"run 'padseatctl assign {player.seat} {source}'")
            remedies += [f"to take seat {player.seat}, {', or '.join(ways)}"] if ways else []
    if (owner := ledger.owner_of(source)) and owner.seat > 1 and 1 in advice:
        remedies.append(f"to take seat 1, {advice[1]}")
    return {
        "subject": f"{source} ({device.info.name})",
        "device": str(source),
        "seat": decision.seat,
        "action": decision.action,
        "reason": decision.reason,
        "notes": notes,
        "remedies": remedies,
        "advice": [way._asdict() for way in advice.values()],
        "swaps": [way._asdict() for way in _swaps_for(ledger, owner)] if owner else [],
        "can_pair": device.info.half in ("left", "right"),
        "cause": decision.cause,
        "candidates": list(decision.candidates),
    }


def _advice_for(ledger: Ledger, device: Device, source: Source) -> dict[int, Advice]:
    """Try each gesture that the device can make on the code that would decide it."""
    if ledger.why_ineligible(device):
        return {}
    gestures = ledger.settings.gestures
    tries = [
        (matching.on_join(ledger, source), [name], 0.0)
        for name in button_names(gestures.join & device.info.buttons)[:1]
    ]
    # Naming a lost seat is surer, since another may be lost meanwhile.
    chords = list(_take_overs(ledger).items())
    for named, chord in chords if ledger.owner_of(source) else chords[1:] + chords[:1]:
        if chord & device.info.buttons == chord:
            decision = matching.on_take_over(ledger, source, named)
            tries.append((decision, button_names(chord), gestures.take_over_hold))
    advice: dict[int, Advice] = {}
    for decision, buttons, hold in tries:
        if decision.action in ("join", "reclaim", "rejoin"):
            advice.setdefault(decision.seat, Advice(decision.seat, buttons, float(hold)))
    return advice


def _swaps_for(ledger: Ledger, player: Player) -> list[Advice]:
    gestures = ledger.settings.gestures

    def chord(asker: Player, asked: Player) -> int:
        """Zero unless only the other's agreement is missing."""
        device, buttons = ledger.device_of(asker), _take_overs(ledger).get(asked.seat, 0)
        if not (asker.source and device) or ledger.why_ineligible(device):
            return 0
        is_heard = matching.on_take_over(ledger, asker.source, asked.seat).cause == "taken"
        return buttons if is_heard and buttons & device.info.buttons == buttons else 0

    return [
        Advice(other.seat, button_names(buttons), float(gestures.take_over_hold))
        for other in ledger.players
        if gestures.change_seats and (buttons := chord(player, other)) and chord(other, player)
    ]


def _seat(ledger: Ledger, player: Player) -> dict[str, Any]:
    seat, gestures = player.seat, ledger.settings.gestures
    chord = None if player.source else _take_overs(ledger).get(seat)
    advice = [Advice(seat, button_names(chord), float(gestures.take_over_hold))] if chord else []
    any_pad = gestures.change_seats and not ledger.state.session
    ways = [f"{way} on {'any pad' if any_pad else 'a pad without a seat'}" for way in advice]
    ways.append(f"run 'padseatctl assign {seat} DEVICE'")
    return {
        "subject": f"seat {seat}",
        "device": "",
        "seat": seat,
        "action": "wait",
        "reason": ledger.problem_of(player),
        "notes": [],
        "remedies": [f"to take seat {seat}, {', or '.join(ways)}"],
        "advice": [way._asdict() for way in advice],
    }


def _take_overs(ledger: Ledger) -> dict[int | None, int]:
    """The chord that names each seat, and first the one that names none."""
    chord = ledger.settings.gestures.take_over
    chords: dict[int | None, int] = {None: chord}
    chords |= {seat: chord | bit for bit, seat in SEAT_BY_DIRECTION.items() if not chord & bit}
    return chords if chord else {}
