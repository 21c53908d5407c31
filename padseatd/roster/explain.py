"""What each device and each troubled seat is waiting for: in words, and as advice to follow."""

from contextlib import suppress
from typing import Any

from padseatd.errors import PadseatError
from padseatd.roster import advice, matching, seating
from padseatd.roster.ledger import Ledger
from padseatd.roster.model import Device, Player, Source
from padseatd.roster.way_back import way_back


def explain(ledger: Ledger) -> list[dict[str, Any]]:
    """One entry for each source, each pad that is left alone, and each seat with a problem."""
    entries = []
    for device in ledger.state.devices.values():
        if device.info.kind in ("gamepad", "joystick", "keyboard") and not device.merged_into:
            entries += [_source(ledger, device, s) for s in device.sources or [Source(device.id)]]
    return entries + [_seat(ledger, p) for p in ledger.players if ledger.problem_of(p)]


def _source(ledger: Ledger, device: Device, source: Source) -> dict[str, Any]:
    decision, gestures = matching.on_join(ledger, source), advice.for_source(ledger, source)
    in_words = {seat: way.in_words(device.info.pad_type) for seat, way in gestures.items()}
    notes, remedies = [], []
    lacks_a_claim = decision.action in ("join", "refuse")
    for player in ledger.players:
        if lacks_a_claim and (why := matching.why_no_claim(ledger, source, player)):
            notes.append(f"no claim to seat {player.seat}: {why}")
            ways = [in_words[player.seat]] if player.seat in in_words else []
            with suppress(PadseatError):
                seating.require_assignable(ledger, source, player.seat)
                ways.append(f"run 'padseatctl assign {player.seat} {source}'")
            if ways:
                remedies.append(f"to take seat {player.seat}, {', or '.join(ways)}")
    if (owner := ledger.owner_of(source)) and owner.seat > 1 and 1 in in_words:
        remedies.append(f"to take seat 1, {in_words[1]}")
    return {
        "subject": f"{source} ({device.info.name})",
        "device": str(source),
        "seat": decision.seat,
        "action": decision.action,
        "reason": decision.reason,
        "notes": notes,
        "remedies": remedies,
        "advice": [way._asdict() for way in gestures.values()],
        "swaps": [way._asdict() for way in advice.swaps_for(ledger, owner)] if owner else [],
        "can_pair": device.info.half in ("left", "right"),
        "cause": decision.cause,
        "candidates": list(decision.candidates),
    }


def _seat(ledger: Ledger, player: Player) -> dict[str, Any]:
    seat = player.seat
    gesture = None if player.source else advice.for_any_pad(ledger, seat)
    any_pad = ledger.settings.gestures.change_seats and not ledger.state.session
    pads = "any pad" if any_pad else "a pad without a seat"
    ways = [f"{gesture.in_words()} on {pads}"] if gesture else []
    ways.append(f"run 'padseatctl assign {seat} DEVICE'")
    remedies = [f"to give seat {seat} to another pad, {', or '.join(ways)}"]
    if player.loss and (way := way_back(ledger, seat, player.loss)).by != "assign":
        remedies.insert(0, way.hint)
    return {
        "subject": f"seat {seat}",
        "device": "",
        "seat": seat,
        "action": "wait",
        "reason": ledger.problem_of(player),
        "notes": [],
        "remedies": remedies,
        "advice": [gesture._asdict()] if gesture else [],
    }
