"""Which seat a source has a claim to, and why. These functions only look.

Arrival, Join and `explain` all ask here, so an explanation is the decision itself.
"""

from dataclasses import dataclass
from typing import Literal

from padseatd.roster.ledger import Ledger
from padseatd.roster.model import Device, DeviceInfo, Player, Source
from padseatd.roster.settings import Pin

Action = Literal["join", "reclaim", "rejoin", "swap", "refuse", "nothing"]
Evidence = Literal["", "serial", "pin", "intent", "take-over", "assigned", "paired"]


@dataclass(frozen=True)
class Decision:
    action: Action
    reason: str
    seat: int = 0
    evidence: Evidence = ""
    cause: str = ""
    """A refusal gives its cause: ambiguous, full, locked, keyboard, taken, session or half."""
    candidates: tuple[int, ...] = ()


LOCKED_OUT = Decision("refuse", "the game has locked the seats", cause="locked")
KEYBOARD_MISFIT = Decision("refuse", "a keyboard may hold seat 1 only", cause="keyboard")
GAME_FULL = Decision("refuse", "the game takes no more players", cause="full")
NO_PROOF = Decision("nothing", "nothing proves that it has a seat")


def on_arrival(ledger: Ledger, source: Source) -> Decision:
    """What happens with no press: a reclaim on proof."""
    device = ledger.state.devices[source.device]
    proof = _by_pin(ledger, device) or _by_serial(ledger, device, source, pressed=False)
    return proof if proof and proof.action == "reclaim" else NO_PROOF


def on_staying(ledger: Ledger, source: Source) -> Decision:
    """What `auto_join` does with a pad that has stayed for a moment."""
    device = ledger.state.devices[source.device]
    if device.info.kind == "keyboard" or ledger.why_ineligible(device) or ledger.owner_of(source):
        return NO_PROOF
    might_be_seated = (
        _lone_seat(ledger, device)
        or _lost_pair_of(ledger, device)
        or any(_might_own(ledger, device.info, player) for player in ledger.players)
    )
    if not might_be_seated and (new := _new_player(ledger, device)).action == "join":
        return Decision("join", f"auto_join is on, and {new.reason}", new.seat)
    return NO_PROOF


def on_join(ledger: Ledger, source: Source, sideways: bool = False) -> Decision:
    """`sideways` is a Joy-Con's SL and SR, which say that it is to play by itself."""
    device = ledger.state.devices[source.device]
    if ineligible := ledger.why_ineligible(device):
        return Decision("nothing", ineligible.note)
    if owner := ledger.owner_of(source):
        if owner.dropped_out:
            return Decision("rejoin", "Join on the source that the player still owns", owner.seat)
        return Decision("nothing", f"it holds seat {owner.seat}", owner.seat)
    if seat := _lost_pair_of(ledger, device):
        if sideways:
            return Decision("reclaim", "SL and SR on half of the lost pair", seat, "take-over")
        reason = f"it is half of seat {seat}'s pair; switch on the other, or press SL and SR"
        return Decision("refuse", reason, cause="half", candidates=(seat,))
    return (
        _by_pin(ledger, device)
        or _by_serial(ledger, device, source, pressed=True)
        or _by_intent(ledger, device, source)
        or _lone_seat(ledger, device)
        or _new_player(ledger, device)
    )


def on_take_over(ledger: Ledger, source: Source, named: int | None) -> Decision:
    """The take-over gesture, for the seat that the d-pad names or else the lowest lost one."""
    device, session = ledger.state.devices[source.device], ledger.state.session
    if owner := ledger.owner_of(source):
        connected = [p for p in ledger.players if ledger.link_of(p) == "connected"]
        is_alone = session is None and connected == [owner]
        if ledger.settings.gestures.change_seats:
            named = named or (1 if is_alone else owner.seat)
        elif not is_alone:
            named = owner.seat
        if named == owner.seat:
            return Decision("nothing", f"it holds seat {owner.seat}")
    seat = named or next(
        (p.seat for p in ledger.players if p.loss and _fits(ledger, device, p.seat)), None
    )
    if seat is None:
        return Decision("nothing", "no seat is lost")
    if seat > ledger.seat_count:
        return Decision("refuse", f"there is no seat {seat}", cause="taken")
    if not _fits(ledger, device, seat):
        return KEYBOARD_MISFIT
    if owner and ledger.locked:
        return LOCKED_OUT
    target = ledger.player_at(seat)
    if target and target.source:
        return _on_seat_in_use(ledger, source, target.seat, target.source)
    if owner and session:
        reason = "while a game has a session open, seated players can only swap"
        return Decision("refuse", reason, cause="session")
    if target:
        return Decision("reclaim", "the take-over gesture was held", seat, "take-over")
    asked = Decision("join", f"the take-over gesture named empty seat {seat}", seat)
    return _against_newcomers(ledger) or asked


def _against_newcomers(ledger: Ledger) -> Decision | None:
    if not ledger.admits_players:
        return LOCKED_OUT
    return GAME_FULL if ledger.is_full else None


def _on_seat_in_use(ledger: Ledger, source: Source, seat: int, theirs: Source) -> Decision:
    owner, hold = ledger.owner_of(source), ledger.holds.get(theirs)
    pad = ledger.state.devices[theirs.device]
    if owner and hold and hold.names == owner.seat and ledger.settings.gestures.change_seats:
        if not _fits(ledger, pad, owner.seat):
            return KEYBOARD_MISFIT
        if hold.ripe:
            return Decision("swap", f"seats {owner.seat} and {seat} named each other", seat)
        if hold.take_over_at is not None:
            return Decision("nothing", f"seat {seat} is about to agree to a swap")
    # The gesture itself breaks the silence of a keyboard's other half.
    silence = ledger.now.awake - ledger.last_heard(pad) if theirs.device != source.device else 0
    if ledger.state.session is None and silence >= ledger.settings.silent_after:
        reason = (
            f"the take-over gesture was held, and the seat's pad was silent for {silence:.0f} s"
        )
        return Decision("reclaim", reason, seat, "take-over")
    return Decision("refuse", f"seat {seat} is in use", cause="taken", candidates=(seat,))


def why_no_claim(ledger: Ledger, source: Source, player: Player) -> str:
    """Why the source does not get this player's seat, if a person could expect it to."""
    device = ledger.state.devices[source.device]
    mine, theirs = device.info, _info_of(ledger, player)
    if theirs is None:
        return ""
    same_serial = bool(mine.serial) and mine.serial == theirs.serial
    if player.loss is None:
        lingers = "its serial is that of the seat's pad, whose old link may be lingering"
        return f"{lingers} (reclaim.follow_serial would move the seat)" if same_serial else ""
    if ledger.rules.policy == "manual":
        return "reclaim.policy is manual"
    hint = " (reclaim.follow_serial would let its serial count)" if same_serial else ""
    if not _same_model(device, source, player):
        return f"its description differs from that of the lost {theirs.name}{hint}"
    if device.arrival <= player.loss.last_arrival:
        return f"it was already present when the seat was lost{hint}"
    if mine.serial != theirs.serial:
        return "its serial differs from that of the lost pad"
    if not _pinned_alike(ledger, mine, theirs):
        return "config pins it and the lost pad differently"
    if ledger.rules.policy == "serial-only" and not ledger.trusted_serial(mine):
        return "it has no trusted serial, and reclaim.policy is serial-only"
    return "other seats match as well"


def pin_of(ledger: Ledger, info: DeviceInfo) -> Pin | None:
    if info.kind == "keyboard":
        return None
    serial = ledger.trusted_serial(info)
    pins = ledger.settings.pins
    by_serial = [pin for pin in pins if serial and pin.serial == serial]
    by_port = [pin for pin in pins if info.port and pin.port == info.port]
    return next(iter(by_serial + by_port), None)


def _by_pin(ledger: Ledger, device: Device) -> Decision | None:
    pin = pin_of(ledger, device.info)
    player = ledger.player_at(pin.seat) if pin else None
    if pin is None or player is None or player.loss is None:
        return None
    # The pads of one receiver or twin adapter share a port, which then names none of them.
    sharing = [
        other
        for other in [
            *(d.info for d in ledger.state.devices.values() if d.info.key_sets and d is not device),
            *(p.loss.info for p in ledger.players if p.loss and p is not player),
        ]
        if pin_of(ledger, other) == pin
    ]
    lost_pin = pin_of(ledger, player.loss.info)
    if sharing or lost_pin is None or lost_pin.seat != pin.seat:
        return None
    return Decision("reclaim", f"config pins it to seat {pin.seat}", pin.seat, "pin")


def _by_serial(ledger: Ledger, device: Device, source: Source, pressed: bool) -> Decision | None:
    settings = ledger.rules
    serial = ledger.trusted_serial(device.info)
    # Config can ask for serials to be followed under any policy.
    if not serial or (settings.policy == "manual" and not settings.follow_serial):
        return None
    owners = [
        (player, info)
        for player in ledger.players
        if (info := _info_of(ledger, player))
        and info.serial == serial
        and _key_set_of(player) == source.key_set
    ]
    lost = [p.seat for p, _ in owners if _could_be_returning(device, source, p)]
    if len(lost) > 1:
        return _ambiguous(lost)
    if len(owners) != 1:
        return None
    player, info = owners[0]
    if lost:
        return Decision("reclaim", "same serial and description", player.seat, "serial")
    # Only the newer link may displace one that is still present.
    if (
        settings.follow_serial
        and (info.vendor, info.kind) == (device.info.vendor, device.info.kind)
        and (player.loss is not None or not pressed)
    ):
        reason = "same serial and vendor, and reclaim.follow_serial is on"
        return Decision("reclaim", reason, player.seat, "serial")
    return None


def _by_intent(ledger: Ledger, device: Device, source: Source) -> Decision | None:
    if ledger.rules.policy != "conservative":
        return None
    seats = [
        player.seat
        for player in ledger.players
        if player.loss
        and _could_be_returning(device, source, player)
        and not _serials_rule_out_intent(ledger, device.info, player.loss.info)
        and _pinned_alike(ledger, device.info, player.loss.info)
    ]
    if len(seats) > 1:
        return _ambiguous(seats)
    if not seats:
        return None
    reason = "Join on the same model as the one lost pad; this is intent, not proof"
    return Decision("reclaim", reason, seats[0], "intent")


def _lone_seat(ledger: Ledger, device: Device) -> Decision | None:
    players = ledger.players
    if (
        ledger.settings.lone_seat_yields
        and ledger.state.session is None
        and len(players) == 1
        and players[0].loss
        and _pinned_alike(ledger, device.info, players[0].loss.info)
        and device.info.kind != "keyboard"
    ):
        reason = "the only player was lost, and reclaim.lone_seat_yields is on"
        return Decision("reclaim", reason, players[0].seat, "intent")
    return None


def _lost_pair_of(ledger: Ledger, half: Device) -> int:
    """The seat that waits for this Joy-Con and its mate, or zero."""
    pairs = {p.seat: p.loss.info for p in ledger.players if p.loss and p.loss.info.half == "both"}
    serial = ledger.trusted_serial(half.info) if half.info.half else ""
    return next((n for n, pair in pairs.items() if serial and serial in pair.serial.split("+")), 0)


def _new_player(ledger: Ledger, device: Device) -> Decision:
    if refusal := _against_newcomers(ledger):
        return refusal
    pin = pin_of(ledger, device.info)
    if pin and ledger.player_at(pin.seat) is None:
        return Decision("join", f"config pins it to seat {pin.seat}", pin.seat)
    if not ledger.open_seats:
        return Decision("refuse", "no seat is free", cause="full")
    seat = ledger.open_seats[0]
    if not _fits(ledger, device, seat):
        reason = "a keyboard may hold seat 1 only, which is not free"
        return Decision("refuse", reason, cause="keyboard")
    return Decision("join", f"seat {seat} is the lowest free seat", seat)


def _ambiguous(seats: list[int]) -> Decision:
    reason = f"it could be the lost pad of seat {' or '.join(map(str, seats))}"
    return Decision("refuse", reason, cause="ambiguous", candidates=tuple(seats))


def _fits(ledger: Ledger, device: Device, seat: int) -> bool:
    return device.info.kind != "keyboard" or ledger.keyboard_fits(seat)


def _serials_rule_out_intent(ledger: Ledger, one: DeviceInfo, other: DeviceInfo) -> bool:
    changed = one.serial and other.serial and one.serial != other.serial
    return bool(changed or ledger.trusted_serial(one) or ledger.trusted_serial(other))


def _pinned_alike(ledger: Ledger, one: DeviceInfo, other: DeviceInfo) -> bool:
    """Pins outrank intent: pads that config sends to different seats are different pads."""
    mine, theirs = pin_of(ledger, one), pin_of(ledger, other)
    return (mine and mine.seat) == (theirs and theirs.seat)


def _info_of(ledger: Ledger, player: Player) -> DeviceInfo | None:
    known = ledger.device_of(player) or player.loss
    return known.info if known else None


def _key_set_of(player: Player) -> str | None:
    binding = player.source or player.loss
    return binding.key_set if binding else None


def _same_model(device: Device, source: Source, player: Player) -> bool:
    return (
        player.loss is not None
        and bool(device.info.description)
        and player.loss.info.description == device.info.description
        and player.loss.key_set == source.key_set
    )


def _could_be_returning(device: Device, source: Source, player: Player) -> bool:
    return (
        player.loss is not None
        and device.arrival > player.loss.last_arrival
        and _same_model(device, source, player)
    )


def _might_own(ledger: Ledger, info: DeviceInfo, player: Player) -> bool:
    theirs = _info_of(ledger, player)
    if theirs is None:
        return False
    mine, other = ledger.trusted_serial(info), ledger.trusted_serial(theirs)
    if mine and other:
        return mine == other
    same_product = (info.vendor, info.product) == (theirs.vendor, theirs.product)
    return player.loss is not None and (same_product or info.description == theirs.description)
