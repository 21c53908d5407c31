"""What each device and each troubled seat is waiting for, in words."""

from typing import Any

from padseatd.protocol.pad import button_names
from padseatd.roster import matching
from padseatd.roster.gestures import SEAT_BY_DIRECTION
from padseatd.roster.ledger import Ledger
from padseatd.roster.model import Device, Source


def explain(ledger: Ledger) -> list[dict[str, Any]]:
    """One entry for each source, each pad that is left alone, and each seat with a problem."""
    entries = []
    for device in ledger.state.devices.values():
        if device.info.kind in ("gamepad", "joystick", "keyboard"):
            entries += [_source(ledger, device, s) for s in device.sources or [Source(device.id)]]
    for player in ledger.players:
        if problem := ledger.problem_of(player):
            entries.append(
                {
                    "subject": f"seat {player.seat}",
                    "device": "",
                    "seat": player.seat,
                    "action": "wait",
                    "reason": problem,
                    "notes": [],
                    "remedies": [_way_in(ledger, player.seat, "DEVICE")],
                }
            )
    return entries


def _source(ledger: Ledger, device: Device, source: Source) -> dict[str, Any]:
    decision = matching.on_join(ledger, source)
    notes, remedies = [], []
    if decision.action in ("join", "refuse"):
        for player in ledger.players:
            if why := matching.why_no_claim(ledger, source, player):
                notes.append(f"no claim to seat {player.seat}: {why}")
                remedies.append(_way_in(ledger, player.seat, str(source)))
    return {
        "subject": f"{source} ({device.info.name})",
        "device": str(source),
        "seat": decision.seat,
        "action": decision.action,
        "reason": decision.reason,
        "notes": notes,
        "remedies": remedies,
    }


def _way_in(ledger: Ledger, seat: int, source: str) -> str:
    gestures, player = ledger.settings.gestures, ledger.player_at(seat)
    command = f"run 'padseatctl assign {seat} {source}'"
    direction = next((bit for bit, named in SEAT_BY_DIRECTION.items() if named == seat), 0)
    occupied = player is not None and player.source is not None
    if not direction or not gestures.take_over or (occupied and ledger.state.session):
        return f"to take seat {seat}, {command}"
    chord = " + ".join(button_names(gestures.take_over | direction))
    wait = f" once its pad has been silent for {ledger.settings.silent_after:g} s" * occupied
    return (
        f"to take seat {seat}, hold {chord} for {gestures.take_over_hold:g} s{wait}, or {command}"
    )
