"""org.padseatd.Seats1.Manager"""

import secrets
import socket
from contextlib import suppress
from typing import Any

from padseatd import errors, files
from padseatd.bus import names
from padseatd.bus.call import Call
from padseatd.bus.interface import Interface
from padseatd.bus.peers import CONFIGURE, MANAGE, READ_INPUT
from padseatd.bus.session import authorised_options
from padseatd.roster import explain as explanations
from padseatd.roster import seating, sessions
from padseatd.roster.view import View

EVENTS = (
    *("PlayerJoined", "PlayerLeft", "PlayerDroppedOut", "PlayerRejoined", "JoinRefused"),
    *("DeviceLost", "DeviceRegained", "DeviceAssigned", "DeviceUnassigned", "DevicesChanged"),
    *("SeatsSwapped", "SeatChanged", "LeadChanged", "BatteryLow", "SettingsChanged"),
    *("SessionOpened", "SessionClosed", "SessionChanged", "PhaseChanged"),
    *("HostLost", "HostChanged", "MemberAttached", "MemberDetached"),
)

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
    },
)
for event in EVENTS:
    interface.signal(event, "t revision, u seat, s player, a{sv} details")


@interface.method(returns="a{sv} snapshot", action=None)
def get_snapshot(call: Call) -> View:
    return call.daemon.hub.roster.snapshot()


@interface.method(returns="aa{sv} devices", action=None)
async def list_devices(call: Call) -> Any:
    # Looking for other programs' grabs disturbs a device for an instant, so not everybody may.
    with suppress(errors.NotAuthorized):
        await call.peers.authorise(call.peer, MANAGE)
        await call.daemon.check_grabs(list(call.daemon.inventory.devices.values()))
    return call.daemon.hub.roster.snapshot()["devices"]


@interface.method(returns="aa{sv} entries", action=None)
def explain(call: Call) -> list[dict[str, Any]]:
    return explanations.explain(call.daemon.hub.ledger)


@interface.method("u first, u second", action=MANAGE)
def swap(call: Call, first: int, second: int) -> None:
    call.daemon.hub.run(seating.swap, first, second)


@interface.method("b force", action=MANAGE)
def reset(call: Call, force: bool) -> None:
    call.daemon.hub.run(sessions.reset, force)


@interface.method("s name, a{sv} options", "o session, s token", action=MANAGE)
async def open_session(call: Call, name: str, options: dict[str, Any]) -> tuple[str, str]:
    options, token = await authorised_options(call, options), secrets.token_hex(16)
    session = call.daemon.hub.run(
        sessions.open_session, call.caller, call.user, name, token, options
    )
    if options.get("keyboard"):
        await call.daemon.inventory.settled()
    return names.session_path(session), token


@interface.method("s token", "o session", action=MANAGE)
def attach_session(call: Call, token: str) -> str:
    return names.session_path(call.daemon.hub.run(sessions.attach, call.caller, token))


@interface.method("s token", "o session", action=MANAGE)
def resume_session(call: Call, token: str) -> str:
    return names.session_path(call.daemon.hub.run(sessions.resume, call.caller, token))


@interface.method(returns="h recording", action=READ_INPUT)
async def open_recording(call: Call) -> socket.socket:
    return await call.daemon.recorder.start(call.user)


@interface.method("s line", action=CONFIGURE)
async def save_mapping(call: Call, line: str) -> None:
    await call.daemon.save_mapping(line)


@interface.method(action=CONFIGURE)
async def reload(call: Call) -> None:
    try:
        await call.daemon.reload()
    except files.FileError as error:
        raise errors.InvalidArgument(str(error)) from None
