"""Commands that seat, move and free players."""

from padseatd import errors
from padseatd.roster import events
from padseatd.roster.ledger import Ledger, require_text
from padseatd.roster.matching import LOCKED_OUT, Decision, Evidence
from padseatd.roster.model import Player, Session, Source
from padseatd.text import excerpt


def carry_out(ledger: Ledger, source: Source, decision: Decision, *, pressed: bool) -> None:
    """Act on what `matching` decided. `pressed` says that a person's gesture asked for it."""
    player = ledger.player_at(decision.seat)
    if decision.action == "refuse":
        refusal = (decision.cause, list(decision.candidates), *_about(ledger, source))
        ledger.announce(events.JoinRefused(*refusal), None, decision.reason)
    elif decision.action == "join":
        _admit(ledger, decision.seat, source, decision.reason, pressed)
    elif player and decision.action in ("reclaim", "rejoin"):
        if decision.action == "reclaim":
            _bind(ledger, player, source, decision.reason, decision.evidence, pressed)
        if pressed:
            _set_dropped_out(ledger, player, False, decision.reason, gesture=True)


def remove(ledger: Ledger, player: Player, cause: str, reason: str) -> None:
    if player.source:
        ledger.holds.pop(player.source, None)
    ledger.state.players.remove(player)
    ledger.emit(events.PlayerLeft(cause), player, reason)


def assign(ledger: Ledger, seat: int, source_id: str) -> None:
    device_id, _, key_set = source_id.partition(":")
    source, player = Source(device_id, key_set), ledger.require_seat(seat)
    if player and player.source == source:
        return
    require_assignable(ledger, source, seat)
    if player is None:
        _admit(ledger, seat, source, "assigned by request", pressed=False)
    else:
        _bind(ledger, player, source, "assigned by request", "assigned", pressed=False)


def unassign(ledger: Ledger, seat: int) -> None:
    player = ledger.require_player(seat)
    _require_rebindable(ledger, player)
    if player.source or player.loss:
        if player.source:
            ledger.holds.pop(player.source, None)
        player.source = player.loss = None
        ledger.emit(events.DeviceUnassigned(), player, "unassigned by request")


def swap(ledger: Ledger, first: int, second: int, gesture: bool = False) -> None:
    moves = [(ledger.require_seat(first), second), (ledger.require_seat(second), first)]
    ledger.require_unlocked("a swap")
    moving = [(player, seat) for player, seat in moves if player and player.seat != seat]
    for player, seat in moving:
        known = ledger.device_of(player) or player.loss
        if known and known.info.kind == "keyboard":
            _require_keyboard_fits(ledger, seat)
    for player, seat in moving:
        player.seat = seat
        if gesture and player.source:
            del ledger.holds[player.source]
    if moving:
        # A selection that waited in an empty seat goes on waiting.
        if session := ledger.state.session:
            other = {first: second, second: first}
            session.selections = {other.get(n, n): own for n, own in session.selections.items()}
        reason = f"seats {first} and {second} were swapped by {'gesture' if gesture else 'request'}"
        ledger.emit(events.SeatsSwapped([first, second], gesture or None), moving[0][0], reason)


def seats_of(ledger: Ledger, player_ids: list[str]) -> list[int]:
    unnamed = {player.id: player.seat for player in ledger.players}
    seats = []
    for player_id in player_ids:
        if player_id not in unnamed:
            raise errors.InvalidArgument(f"{excerpt(player_id)} is no player, or is named twice")
        seats.append(unnamed.pop(player_id))
    return seats


def reorder(ledger: Ledger, seats: list[int]) -> None:
    """Move these seats' players to seat 1 and on, and the others after them in their own order.

    No command names a player by id, because a replay gives its players other ids.
    """
    ledger.require_unlocked("changing the order")
    every_seat = dict.fromkeys([*seats, *(player.seat for player in ledger.players)])
    order = [ledger.require_player(seat) for seat in every_seat]
    # All is checked first, so that a refusal leaves no half of the order behind.
    for seat, player in enumerate(order, 1):
        known = ledger.device_of(player) or player.loss
        if known and known.info.kind == "keyboard" and player.seat != seat:
            _require_keyboard_fits(ledger, seat)
    for seat, player in enumerate(order, 1):
        swap(ledger, player.seat, seat)


def leave(ledger: Ledger, seat: int) -> None:
    player = ledger.require_player(seat)
    ledger.require_unlocked("leaving")
    remove(ledger, player, "request", "left by request")


def leave_by_gesture(ledger: Ledger, player: Player) -> None:
    session = ledger.state.session
    if session is None and len(ledger.state.players) == 1:
        return
    if (session.options if session else ledger.settings).drop_out_on_leave:
        _set_dropped_out(ledger, player, True, "the leave gesture was held", gesture=True)
    elif not ledger.locked:
        remove(ledger, player, "gesture", "the leave gesture was held")
    elif player.source:
        refusal = events.LeaveRefused("locked", player.source.device)
        ledger.announce(refusal, player, LOCKED_OUT.reason)


def go_with_claimant(ledger: Ledger, player: Player) -> None:
    session, reason = ledger.state.session, "the process that claimed the seat has gone"
    if ledger.locked or (session and session.options.drop_out_on_leave):
        _set_dropped_out(ledger, player, True, reason)
    else:
        remove(ledger, player, "member", reason)


def drop_out(ledger: Ledger, seat: int) -> None:
    _set_dropped_out(ledger, ledger.require_player(seat), True, "dropped out by request")


def rejoin(ledger: Ledger, seat: int) -> None:
    _set_dropped_out(ledger, ledger.require_player(seat), False, "rejoined by request")


def select(ledger: Ledger, seat: int, selection: str) -> None:
    """Set the player's selection, or under a session that of the seat's next one."""
    session = ledger.state.session
    if session and ledger.require_seat(seat) is None:
        _select_ahead(ledger, session, seat, selection)
        return
    player = ledger.require_player(seat)
    require_text("selection", selection, may_be_empty=True)
    if selection != player.selection:
        # A player who joined a running game has still to choose.
        if player.selection or not ledger.admits_players:
            ledger.require_unlocked("changing a selection")
        player.selection, player.selected_in_session = selection, session is not None
        ledger.emit(events.SeatChanged(), player, "the selection was set")


def _select_ahead(ledger: Ledger, session: Session, seat: int, selection: str) -> None:
    require_text("selection", selection, may_be_empty=True)
    if selection != session.selections.get(seat, ""):
        if not ledger.admits_players:
            ledger.require_unlocked("changing a selection")
        session.selections[seat] = selection
        ledger.emit(events.SeatChanged(), Player("", seat), "the next player's selection was set")


def _admit(ledger: Ledger, seat: int, source: Source, reason: str, pressed: bool) -> None:
    player = Player(ledger.new_id(), seat, source)
    if session := ledger.state.session:
        player.selection = session.selections.pop(seat, "")
        player.selected_in_session = True
    ledger.state.players.append(player)
    ledger.holds.pop(source, None)
    ledger.emit(events.PlayerJoined(pressed, *_about(ledger, source)), player, reason)


def _bind(
    ledger: Ledger, player: Player, source: Source, reason: str, evidence: Evidence, pressed: bool
) -> None:
    regained = player.loss is not None or evidence == "serial"
    for affected in (source, player.source):
        if affected:
            ledger.holds.pop(affected, None)
    player.source, player.loss = source, None
    kind = events.DeviceRegained if regained else events.DeviceAssigned
    ledger.emit(kind(evidence, pressed, *_about(ledger, source)), player, reason)


def _set_dropped_out(
    ledger: Ledger, player: Player, dropped_out: bool, reason: str, gesture: bool = False
) -> None:
    if player.dropped_out != dropped_out:
        player.dropped_out = dropped_out
        if player.source:
            ledger.holds.pop(player.source, None)
        kind = events.PlayerDroppedOut if dropped_out else events.PlayerRejoined
        ledger.emit(kind(gesture), player, reason)


def _about(ledger: Ledger, source: Source) -> tuple[str, str]:
    return source.device, ledger.state.devices[source.device].info.name


def _require_rebindable(ledger: Ledger, player: Player) -> None:
    if not ledger.problem_of(player):
        ledger.require_unlocked("changing a working seat's device")


def _require_keyboard_fits(ledger: Ledger, seat: int) -> None:
    if not ledger.keyboard_fits(seat):
        mode = ledger.settings.keyboard_mode
        raise errors.KeyboardNotAllowed(f"keyboard.mode '{mode}' allows no keyboard in seat {seat}")


def require_assignable(ledger: Ledger, source: Source, seat: int) -> None:
    device = ledger.require_device(source.device)
    name, info = f"{device.id} ({device.info.name})", device.info
    if info.kind == "keyboard":
        _require_keyboard_fits(ledger, seat)
        if not info.key_sets:
            raise errors.DeviceUnavailable(f"{name} is closed: {info.note}")
    if (device.merged_into or not info.key_sets) and (ineligible := ledger.why_ineligible(device)):
        raise errors.UnsupportedDevice(f"{name} cannot take a seat: {ineligible.note}")
    if source not in device.sources:
        offered = " or ".join(map(str, device.sources))
        raise errors.UnknownDevice(f"there is no source {excerpt(source)}; use {offered}")
    if owner := ledger.owner_of(source):
        raise errors.DeviceOwned(f"{name} holds seat {owner.seat}; unassign that seat first")
    if not device.enabled:
        raise errors.DeviceUnavailable(f"{name} is disabled; enable it first")
    if ledger.is_grabbed_elsewhere(device):
        raise errors.DeviceGrabbed(f"another program has grabbed {name}")
    if player := ledger.player_at(seat):
        _require_rebindable(ledger, player)
    elif not ledger.admits_players:
        ledger.require_unlocked("a new player")
    elif ledger.is_full:
        raise errors.SeatsFull("the game takes no more players")
