"""Two Joy-Cons become one pad: a new device, which both are merged into."""

from dataclasses import replace

from padseatd.bounds import Word
from padseatd.protocol.pad import ALL_BUTTONS, Button
from padseatd.roster import links, matching, seating
from padseatd.roster.ledger import Ledger
from padseatd.roster.matching import Decision
from padseatd.roster.model import Device, DeviceInfo, Source

# `press` is told of a half's pairing buttons as if they were these of the standard pad.
SHOULDER = Button.GUIDE
SL_AND_SR = Button.LEFT_SHOULDER | Button.RIGHT_SHOULDER


def interest_of(ledger: Ledger, half: Device) -> int:
    """Return the pairing buttons to watch, except those that a seated player presses in a game."""
    if half.merged_into:
        return int(SL_AND_SR)
    return int(SHOULDER if ledger.owners_of(half) else SHOULDER | SL_AND_SR)


def press(ledger: Ledger, device_id: str, before: Word, buttons: Word) -> None:
    """Take one frame of a half's pairing buttons."""
    half = ledger.require_device(device_id)
    if not half.info.half or ledger.why_ineligible(ledger.whole_of(half)):
        return
    if buttons & SHOULDER:
        ledger.shoulders_held.add(half.id)
    else:
        ledger.shoulders_held.discard(half.id)
    if buttons & SL_AND_SR == SL_AND_SR != before & SL_AND_SR:
        _go_sideways(ledger, half)
    elif buttons & ~before & SHOULDER and not half.merged_into:
        mates = [mate for mate in _free_mates(ledger, half) if mate.id in ledger.shoulders_held]
        if len(mates) == 1:
            _pair(ledger, half, mates[0], pressed=True)


def pair_unasked(ledger: Ledger, half: Device) -> bool:
    """Pair a Joy-Con with the other half in its charging grip, or of a pair whose seat is lost."""
    lost = {player.loss.info.serial for player in ledger.players if player.loss} - {""}
    for mate in _free_mates(ledger, half):
        in_grip = bool(half.info.port) and half.info.port == mate.info.port
        seated = ledger.owners_of(half) or ledger.owners_of(mate)
        if in_grip or (not seated and _info_of_pair(ledger, half, mate).serial in lost):
            return _pair(ledger, half, mate, pressed=False)
    return False


def _free_mates(ledger: Ledger, half: Device) -> list[Device]:
    return [
        mate
        for mate in ledger.state.devices.values()
        if {half.info.half, mate.info.half} == {"left", "right"}
        and not (ledger.why_ineligible(half) or ledger.why_ineligible(mate))
    ]


def _pair(ledger: Ledger, half: Device, mate: Device, pressed: bool) -> bool:
    owners = sorted(ledger.owners_of(half) + ledger.owners_of(mate), key=lambda p: p.seat)
    if owners and ledger.locked:
        if pressed:
            seating.carry_out(ledger, Source(half.id), matching.LOCKED_OUT, pressed=True)
        return False
    for owner in owners[1:]:
        seating.remove(ledger, owner, "paired", f"its Joy-Con joined that of seat {owners[0].seat}")
    pair = ledger.add_device(_info_of_pair(ledger, half, mate))
    for own in (half, mate):
        own.merged_into = pair.id
        ledger.forget_holds(own)
    source = Source(pair.id)
    if owners:
        decision = Decision("reclaim", "its Joy-Con was paired", owners[0].seat, "paired")
    else:
        decision = matching.on_arrival(ledger, source)
        if pressed and decision.action == "nothing":
            decision = matching.on_join(ledger, source)
    if decision.action not in ("join", "reclaim"):
        ledger.device_changed(pair, "was made")
    seating.carry_out(ledger, source, decision, pressed=pressed)
    return True


def follow_halves(ledger: Ledger, pair: Device) -> None:
    """What a half can do may change after pairing, as when its motion sensor is found."""
    info = _info_of_pair(ledger, *ledger.hardware_of(pair))
    pair.info = replace(pair.info, capabilities=info.capabilities, spares=info.spares)


def _go_sideways(ledger: Ledger, half: Device) -> None:
    source, pair = Source(half.id), ledger.whole_of(half)
    ledger.holds.pop(source, None)
    if pair is half:
        decision = matching.on_join(ledger, source, sideways=True)
    elif not (owners := ledger.owners_of(pair)):
        links.separate(ledger, pair, half)
        ledger.device_changed(half, "has left its pair")
        decision = matching.on_join(ledger, source, sideways=True)
    elif ledger.locked:
        source, decision = Source(pair.id), matching.LOCKED_OUT
    else:
        links.separate(ledger, pair, half)
        decision = Decision("reclaim", "SL and SR split the pair", owners[0].seat, "paired")
    seating.carry_out(ledger, source, decision, pressed=True)


def _info_of_pair(ledger: Ledger, *halves: Device) -> DeviceInfo:
    left, right = sorted((half.info for half in halves), key=lambda info: info.half)
    serials = [ledger.trusted_serial(info) for info in (left, right)]
    return replace(
        right,
        key=f"{left.key}+{right.key}",
        name="Joy-Con pair",
        description=f"{left.description}+{right.description}",
        serial="+".join(serials) if all(serials) else "",
        nodes=(),
        layout="nintendo-joy-con-pair",
        pad_type="joy-con-pair",
        buttons=ALL_BUTTONS,
        capabilities=(
            "left_stick",
            "right_stick",
            *(c for c in right.capabilities if c != "left_stick"),
            "extra_buttons",
        ),
        half="both",
        spares=tuple(sorted(left.spares_in_pair + right.spares_in_pair)),
        spares_in_pair=(),
    )
