"""Commands of a game session. `caller` is a bus connection's unique name."""

from dataclasses import replace
from hmac import compare_digest
from typing import Any

from padseatd import errors
from padseatd.bounds import UserId
from padseatd.roster import events, interception, seating
from padseatd.roster.ledger import Ledger, require_text
from padseatd.roster.model import Session, SessionOptions
from padseatd.text import escape_controls

MAX_MEMBERS = 32
SHORTEST_PATIENCE = 0.5

SomeOptions = dict[str, Any]
"""This holds some of the fields of `SessionOptions`, by name."""


def open_session(
    ledger: Ledger, caller: str, user: UserId, name: str, token: str, options: SomeOptions
) -> str:
    """Open a session and return its id."""
    require_text("session name", name)
    if busy := ledger.state.session:
        raise errors.SessionBusy(f"'{escape_controls(busy.name)}' has a session open")
    defaults = SessionOptions(drop_out_on_leave=ledger.settings.drop_out_on_leave)
    session = Session(ledger.new_id(), name, token, user, caller, replace(defaults, **options))
    ledger.state.session, ledger.host_heard_at = session, ledger.now.awake
    ledger.emit(
        events.SessionOpened(session.id), None, f"'{escape_controls(name)}' opened a session"
    )
    return session.id


def attach(ledger: Ledger, caller: str, token: str) -> str:
    session = _require_token(ledger, token)
    if caller != session.host and caller not in session.members:
        if len(session.members) >= MAX_MEMBERS:
            raise errors.LimitExceeded(f"a session has at most {MAX_MEMBERS} members")
        session.members.append(caller)
        ledger.emit(events.MemberAttached(caller), None, f"{caller} attached")
    return session.id


def detach(ledger: Ledger, caller: str) -> None:
    """A member leaves. A host hands over at once, as if its grace time had passed."""
    session = _require_session(ledger)
    if caller == session.host:
        _migrate(ledger, session, "the host detached")
    elif caller in session.members:
        _remove_member(ledger, session, caller, "detached")
    else:
        raise errors.NotMember("the caller is not attached to the session")


def resume(ledger: Ledger, caller: str, token: str) -> str:
    session = _require_token(ledger, token)
    if session.host and session.host != caller:
        raise errors.SessionBusy("the session has a host; attach as a member instead")
    if not session.host:
        _make_host(ledger, session, caller, "the host resumed")
    return session.id


def vanish(ledger: Ledger, caller: str) -> None:
    """A bus connection is gone."""
    session = ledger.state.session
    if session and caller == session.host:
        _lose_host(ledger, session, ledger.settings.host_grace, "vanished")
    elif session and caller in session.members:
        _remove_member(ledger, session, caller, "vanished")


def heartbeat(ledger: Ledger, caller: str) -> float:
    """Return the seconds within which the next one is due."""
    _require_host(ledger, caller)
    ledger.host_heard_at = ledger.now.awake
    return _patience(ledger)


def heartbeat_deadline(ledger: Ledger) -> float | None:
    session, heard_at = ledger.state.session, ledger.host_heard_at
    if session and session.host and session.options.liveness and heard_at is not None:
        return heard_at + _patience(ledger)
    return None


def claim(ledger: Ledger, caller: str, seats: list[int]) -> None:
    """Replace the caller's claims. The players of these seats go when the caller does."""
    session = _require_session(ledger)
    if caller != session.host and caller not in session.members:
        raise errors.NotMember("the caller is not attached to the session")
    for seat in seats:
        ledger.require_seat(seat)
        if session.claims.get(seat, caller) != caller:
            raise errors.SeatClaimed(f"another process of the session has claimed seat {seat}")
    _take_claims(session, caller)
    session.claims |= dict.fromkeys(seats, caller)
    _changed(ledger, f"{caller} claimed {len(set(seats))} of the seats")


def prepare(ledger: Ledger, caller: str) -> str:
    """Validate and lock, and return the new run's id."""
    session = _require_phase(ledger, caller, "setup")
    if faults := _faults(ledger, session):
        raise errors.SeatsNotReady(faults)
    session.phase, session.run_id = "prepared", ledger.new_id()
    ledger.emit(events.PhaseChanged(session.phase), None, "the seats are valid and locked")
    return session.run_id


def activate(ledger: Ledger, caller: str) -> None:
    session = _require_phase(ledger, caller, "prepared")
    if faults := _faults(ledger, session):
        _unlock(ledger, session, f"activation failed: {faults}")
        raise errors.SeatsNotReady(faults)
    session.phase = "running"
    ledger.emit(events.PhaseChanged(session.phase), None, "the game is running")


def release(ledger: Ledger, caller: str) -> None:
    session = _require_host(ledger, caller)
    if ledger.locked:
        _unlock(ledger, session, "the host released the seats")


def close(ledger: Ledger, caller: str, all_leave: bool) -> None:
    _require_host(ledger, caller)
    ledger.require_unlocked("closing the session; release first")
    end(ledger, "closed", "the host closed it")
    if all_leave:
        _empty_seats(ledger, "session", "the session was closed, and asked that all leave")


def reset(ledger: Ledger, force: bool) -> None:
    """Free every seat. With `force`, end the session first, locked or not."""
    if force:
        end(ledger, "reset", "a reset was forced")
        interception.end(ledger, "a reset was forced")
    ledger.require_unlocked("a reset; force it to end the game's session")
    _empty_seats(ledger, "reset", "the seats were reset")


def log_out(ledger: Ledger, user: UserId) -> None:
    if ledger.state.session and ledger.state.session.user == user:
        end(ledger, "logout", "its user logged out")


def set_options(ledger: Ledger, caller: str, options: SomeOptions) -> None:
    session = _require_host(ledger, caller)
    if session.options.keyboard and options.get("keyboard") is False:
        ledger.require_unlocked("closing the keyboards")
    session.options, ledger.host_heard_at = replace(session.options, **options), ledger.now.awake
    _changed(ledger, "the session's options were set")


def set_mode(ledger: Ledger, caller: str, mode: str) -> None:
    session = _require_host(ledger, caller)
    require_text("mode", mode, may_be_empty=True)
    session.mode = mode
    _changed(ledger, "the mode was set")


def set_map(ledger: Ledger, caller: str, name: str) -> None:
    session = _require_host(ledger, caller)
    require_text("map", name, may_be_empty=True)
    session.map = name
    _changed(ledger, "the map was set")


def set_role(ledger: Ledger, caller: str, seat: int, role: str) -> None:
    _require_host(ledger, caller)
    player = ledger.require_player(seat)
    require_text("role", role, may_be_empty=True)
    if player.role != role:
        player.role = role
        ledger.emit(events.SeatChanged(), player, "the role was set")


def end(ledger: Ledger, cause: str, reason: str) -> None:
    if session := ledger.state.session:
        ledger.state.session = None
        for player in ledger.state.players:
            player.role = ""
            if player.selected_in_session:
                player.selection, player.selected_in_session = "", False
        reason = f"the session of '{escape_controls(session.name)}' ended: {reason}"
        ledger.emit(events.SessionClosed(cause, session.id), None, reason)


def settle(ledger: Ledger) -> None:
    """End or hand over a session whose time or whose last player has gone."""
    session = ledger.state.session
    if session is None:
        return
    if ledger.state.players:
        session.had_player = True
    elif session.had_player and not session.options.keep_when_empty:
        end(ledger, "empty", "its last player left")
        return
    else:
        session.had_player = False
    if (due := heartbeat_deadline(ledger)) is not None and due <= ledger.now.awake:
        # The silence so far counts toward the grace time.
        grace = max(0.0, ledger.settings.host_grace - _patience(ledger))
        _lose_host(ledger, session, grace, "fell silent")
    if session.host_deadline is not None and session.host_deadline <= ledger.now.awake:
        _migrate(ledger, session, "the host did not resume in time")


def _patience(ledger: Ledger) -> float:
    return max(SHORTEST_PATIENCE, ledger.settings.host_grace / 2)


def _lose_host(ledger: Ledger, session: Session, grace: float, how: str) -> None:
    session.claims |= dict.fromkeys(_take_claims(session, session.host), "")
    session.host, session.host_deadline = "", ledger.now.awake + grace
    ledger.emit(events.HostLost(), None, f"the host {how}, and has {grace:g} s to resume")


def _migrate(ledger: Ledger, session: Session, reason: str) -> None:
    if not session.members:
        end(ledger, "abandoned", f"{reason}, and no member is attached")
        return
    session.options = replace(session.options, mute_virtual_pads=False, liveness=False)
    claimed = _take_claims(session, session.host)
    _make_host(ledger, session, session.members[0], f"{reason}; the oldest member takes over")
    _send_away(ledger, claimed)


def _make_host(ledger: Ledger, session: Session, caller: str, reason: str) -> None:
    session.claims |= dict.fromkeys(_take_claims(session, ""), caller)
    session.host, session.host_deadline, ledger.host_heard_at = caller, None, ledger.now.awake
    session.members = [member for member in session.members if member != caller]
    ledger.emit(events.HostChanged(caller), None, reason)


def _remove_member(ledger: Ledger, session: Session, member: str, cause: str) -> None:
    session.members.remove(member)
    claimed = _take_claims(session, member)
    ledger.emit(events.MemberDetached(member, cause), None, f"{member} {cause}")
    _send_away(ledger, claimed)


def _take_claims(session: Session, claimant: str) -> list[int]:
    seats = [seat for seat, own in session.claims.items() if own == claimant]
    session.claims = {seat: own for seat, own in session.claims.items() if own != claimant}
    return seats


def _send_away(ledger: Ledger, seats: list[int]) -> None:
    for player in ledger.players:
        if player.seat in seats:
            seating.go_with_claimant(ledger, player)


def _unlock(ledger: Ledger, session: Session, reason: str) -> None:
    session.phase, session.run_id = "setup", ""
    ledger.emit(events.PhaseChanged(session.phase), None, reason)


def _empty_seats(ledger: Ledger, cause: str, reason: str) -> None:
    for player in ledger.players:
        seating.remove(ledger, player, cause, reason)


def _changed(ledger: Ledger, reason: str) -> None:
    if ledger.has_unpublished_changes:
        ledger.emit(events.SessionChanged(), None, reason)


def _faults(ledger: Ledger, session: Session) -> str:
    """What keeps the seats from playing. A dropped-out player sits the run out."""
    playing = [player for player in ledger.players if not player.dropped_out]
    faults = [] if playing else ["nobody is playing"]
    if 0 < (most := session.options.max_players) < len(playing):
        faults.append(f"{len(playing)} are playing, and the game takes {most}")
    for player in playing:
        if problem := ledger.problem_of(player):
            faults.append(f"seat {player.seat}: {problem}")
        elif session.options.require_selection and not player.selection:
            faults.append(f"seat {player.seat}: it has no selection")
    return "; ".join(faults)


def _require_session(ledger: Ledger) -> Session:
    if session := ledger.state.session:
        return session
    raise errors.NoSession("no session is open")


def _require_token(ledger: Ledger, token: str) -> Session:
    session = _require_session(ledger)
    if not compare_digest(token.encode(), session.token.encode()):
        raise errors.BadToken("the token is not that of the open session")
    return session


def _require_host(ledger: Ledger, caller: str) -> Session:
    session = _require_session(ledger)
    if caller != session.host:
        raise errors.NotHost("only the session's host may do this")
    return session


def _require_phase(ledger: Ledger, caller: str, phase: str) -> Session:
    session = _require_host(ledger, caller)
    if session.phase != phase:
        raise errors.WrongPhase(f"the session is in phase '{session.phase}', not '{phase}'")
    return session
