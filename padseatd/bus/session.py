"""org.padseatd.Seats1.Session"""

from typing import Any, get_args, get_type_hints

from padseatd import errors
from padseatd.bus.call import Call, checked_options
from padseatd.bus.interface import Interface
from padseatd.bus.peers import MANAGE, USE_KEYBOARD
from padseatd.config.values import LONGEST_TIME
from padseatd.protocol import names, state
from padseatd.protocol.names import MAX_SEATS
from padseatd.roster import sessions
from padseatd.roster.model import SessionOptions
from padseatd.roster.settings import ReclaimPolicy
from padseatd.text import excerpt, suggestion

interface = Interface(names.SESSION, state.bus_types(state.SessionState))


@interface.method(returns="s run_id", action=MANAGE)
async def prepare(call: Call) -> str:
    await _check_grabs(call)
    return call.run(sessions.prepare, call.caller)


@interface.method(action=MANAGE)
async def activate(call: Call) -> None:
    await _check_grabs(call)
    call.run(sessions.activate, call.caller)


@interface.method("au seats", action=MANAGE)
def claim_seats(call: Call, seats: list[int]) -> None:
    call.run(sessions.claim, call.caller, seats)


@interface.method(returns="d seconds", action=None)
def heartbeat(call: Call) -> float:
    return call.run(sessions.heartbeat, call.caller)


# Letting go needs no authority, so that a game can still exit cleanly after a user switch.


@interface.method(action=None)
def release(call: Call) -> None:
    call.run(sessions.release, call.caller)


@interface.method(action=None)
def detach(call: Call) -> None:
    call.run(sessions.detach, call.caller)


@interface.method("b all_leave", action=None)
async def close(call: Call, all_leave: bool) -> None:
    if all_leave:
        await call.peers.authorise(call.peer, MANAGE)
        call.require_current()
    call.run(sessions.close, call.caller, all_leave)
    await call.settled()


@interface.method("a{sv} options", action=MANAGE)
async def set_options(call: Call, options: dict[str, Any]) -> None:
    call.run(sessions.set_options, call.caller, await authorised_options(call, options))
    await call.settled()


@interface.method("s mode", action=MANAGE)
def set_mode(call: Call, mode: str) -> None:
    call.run(sessions.set_mode, call.caller, mode)


@interface.method("s map", action=MANAGE)
def set_map(call: Call, name: str) -> None:
    call.run(sessions.set_map, call.caller, name)


@interface.method("u seat, s role", action=MANAGE)
def set_role(call: Call, seat: int, role: str) -> None:
    call.run(sessions.set_role, call.caller, seat, role)


async def authorised_options(call: Call, options: dict[str, Any]) -> dict[str, Any]:
    options = checked_options(options, get_type_hints(SessionOptions) | {"reclaim_policy": str})
    if not 0 <= options.get("expire_after", 0) <= LONGEST_TIME:
        raise errors.InvalidArgument(f"option 'expire_after' must be 0 to {LONGEST_TIME} seconds")
    if not 0 <= options.get("max_players", 0) <= MAX_SEATS:
        raise errors.InvalidArgument(f"option 'max_players' must be 0 to {MAX_SEATS}")
    if (policy := options.get("reclaim_policy")) and policy not in get_args(ReclaimPolicy):
        remedy = suggestion(policy, get_args(ReclaimPolicy))
        raise errors.InvalidArgument(f"{excerpt(policy)} is not a reclaim policy; {remedy}")
    if options.get("keyboard"):
        await call.peers.authorise(call.peer, USE_KEYBOARD)
        call.require_current()
    return options


async def _check_grabs(call: Call) -> None:
    players = call.daemon.ledger.players
    await call.daemon.discovery.check_grabs(
        [player.source.device for player in players if player.source]
    )
    call.require_current()
