"""org.padseatd.Seats1.Manager"""

import secrets
import socket
from contextlib import suppress
from dataclasses import asdict
from typing import Any, get_args

from padseatd import errors, files
from padseatd.bus.call import Call, checked_options
from padseatd.bus.interface import Interface
from padseatd.bus.peers import CONFIGURE, MANAGE, READ_INPUT
from padseatd.bus.session import authorised_options
from padseatd.daemon.plan import DIRECT
from padseatd.daemon.stored_kind import checked_kind
from padseatd.protocol import names
from padseatd.roster import events, interception, seating, sessions
from padseatd.roster import explain as explanations
from padseatd.roster.view import View

OVERRIDE_PATIENCE = 20.0
"""A change of pads is awaited for this long, which is less than callers wait for a reply."""

interface = Interface(
    names.MANAGER,
    {
        "version": "s",
        "revision": "t",
        "seat_count": "u",
        "lead": "u",
        "joinable": "b",
        "session": "o",
        "gestures": "a{sv}",
        "interception": "a{sv}",
        "playing": "b",
    },
)
for event in [*(kind.__name__ for kind in get_args(events.What)), *names.INPUT_SIGNALS]:
    interface.signal(event, "t revision, u seat, s player, a{sv} details")


@interface.method(returns="a{sv} snapshot", action=None)
def get_snapshot(call: Call) -> View:
    return call.snapshot()


@interface.method(returns="aa{sv} devices", action=None)
async def list_devices(call: Call) -> Any:
    # Looking for other programs' grabs disturbs a device for an instant, so not everybody may.
    with suppress(errors.NotAuthorized):
        await call.peers.authorise(call.peer, MANAGE)
        await call.daemon.discovery.check_grabs(list(call.daemon.ledger.state.devices))
    return call.snapshot()["devices"]


@interface.method(returns="aa{sv} entries", action=None)
def explain(call: Call) -> list[dict[str, Any]]:
    return explanations.explain(call.daemon.ledger)


@interface.method("u first, u second", action=MANAGE)
def swap(call: Call, first: int, second: int) -> None:
    call.run(seating.swap, first, second)


@interface.method("as players", action=MANAGE)
def reorder(call: Call, players: list[str]) -> None:
    call.run(seating.reorder, seating.seats_of(call.daemon.ledger, players))


@interface.method("b force", action=MANAGE)
def reset(call: Call, force: bool) -> None:
    call.run(sessions.reset, force)


@interface.method("s name, a{sv} options", "o session, s token", action=MANAGE)
async def open_session(call: Call, name: str, options: dict[str, Any]) -> tuple[str, str]:
    options, token = await authorised_options(call, options), secrets.token_hex(16)
    session = call.run(sessions.open_session, call.caller, call.user, name, token, options)
    if options.get("keyboard"):
        await call.settled()
    return names.session_path(session), token


@interface.method("s token", "o session", action=MANAGE)
def attach_session(call: Call, token: str) -> str:
    return names.session_path(call.run(sessions.attach, call.caller, token))


@interface.method("s token", "o session", action=MANAGE)
def resume_session(call: Call, token: str) -> str:
    return names.session_path(call.run(sessions.resume, call.caller, token))


@interface.method("s name, a{sv} options", action=READ_INPUT)
def intercept(call: Call, name: str, options: dict[str, Any]) -> None:
    switches = ("guide", "all_input", "unseated_pads")
    options = checked_options(options, {**dict.fromkeys(switches, bool), "timeout": float})
    guide, all_input, unseated_pads = (options.get(switch, False) for switch in switches)
    wanted = (guide, all_input, unseated_pads, options.get("timeout", 0.0))
    call.run(interception.intercept, call.caller, call.user, name, *wanted)


@interface.method(returns="h recording", action=READ_INPUT)
async def open_recording(call: Call) -> socket.socket:
    return await call.daemon.raw_tap.recorder.start(call.user)


@interface.method("a{sv} options", action=MANAGE)
async def override_pads(call: Call, options: dict[str, Any]) -> None:
    options = checked_options(options, {"kind": str, "direct": bool, "seat": int})
    kind = options.get("kind")
    if kind is not None:
        checked_kind(kind)
    if "seat" in options:
        call.daemon.ledger.require_seat(options["seat"])
    if (kind or "seat" in options) and options.get("direct"):
        raise errors.InvalidArgument("with 'direct' there are no virtual pads, of any kind")
    call.daemon.overrides.set(
        call.caller, DIRECT if options.get("direct") else kind, options.get("seat", 0)
    )
    await call.daemon.presenter.settled(OVERRIDE_PATIENCE)


@interface.method(returns="a{sv} kind", action=None)
def get_pad_kind(call: Call) -> dict[str, str]:
    config = call.daemon.configuration.config
    by_config = config.virtual_pad_kind or config.virtual_pads == "off"
    fixed_by = "program" if call.daemon.overrides.wishes.kind else "config" if by_config else ""
    return {"kind": call.daemon.presenter.plan.kind or "", "fixed_by": fixed_by}


@interface.method("s kind", action=CONFIGURE)
async def set_pad_kind(call: Call, kind: str) -> None:
    call.daemon.ledger.require_unlocked("changing the kind of pad")
    await call.daemon.overrides.store_kind(checked_kind(kind))
    await call.daemon.presenter.settled(OVERRIDE_PATIENCE)


@interface.method(action=MANAGE)
async def power_off_all(call: Call) -> None:
    await call.daemon.power_switch.switch_all_off()


@interface.method("d seconds", "h window", action=MANAGE)
async def open_pairing(call: Call, seconds: float) -> socket.socket:
    return await call.daemon.pairing_desk.open(call.user, seconds, call.require_current)


@interface.method(returns="aa{sv} pads", action=MANAGE)
async def list_paired_pads(call: Call) -> list[dict[str, Any]]:
    return [asdict(pad) for pad in await call.daemon.pairing_desk.paired_pads()]


@interface.method("s address", action=MANAGE)
async def forget_pad(call: Call, address: str) -> None:
    await call.daemon.pairing_desk.forget(address)


@interface.method("s line", action=CONFIGURE)
async def save_mapping(call: Call, line: str) -> None:
    await call.daemon.configuration.save_mapping(line)


@interface.method(action=CONFIGURE)
async def reload(call: Call) -> None:
    try:
        await call.daemon.configuration.reload()
    except files.FileError as error:
        raise errors.InvalidArgument(str(error)) from None
