"""org.padseatd.Seats1.Seat"""

import re
import socket
from typing import Any

from padseatd import errors
from padseatd.bus.call import Call, checked_options
from padseatd.bus.interface import Interface
from padseatd.bus.peers import MANAGE, READ_INPUT
from padseatd.devices.hardware.backend import Rumble
from padseatd.outputs.streams import Reader
from padseatd.protocol import names, state, stream_record
from padseatd.roster import seating
from padseatd.text import excerpt

LONGEST_RUMBLE = 30_000

interface = Interface(names.SEAT, state.bus_types(state.Seat))
interface.signal(
    "Input",
    "u flags, u seat, t sequence, t microseconds, u buttons, n left_x, n left_y, n right_x,"
    "n right_y, q left_trigger, q right_trigger",
)


@interface.method(returns="h stream", action=READ_INPUT)
def open_input(call: Call) -> socket.socket:
    return call.daemon.streams.open(Reader(call.caller, call.user, int(call.target)))


@interface.method("a{sv} options", "h stream", action=READ_INPUT)
def open_stream(call: Call, options: dict[str, Any]) -> socket.socket:
    options = checked_options(options, dict.fromkeys(stream_record.OPTIONS, bool))
    parts = tuple(
        part for option, part in stream_record.PART_OPTIONS.items() if options.get(option)
    )
    version, extra_buttons = stream_record.FULL_VERSION, options.get("extra_buttons", False)
    reader = Reader(call.caller, call.user, int(call.target), version, parts, extra_buttons)
    return call.daemon.streams.open(reader)


@interface.method(action=READ_INPUT)
def subscribe_input(call: Call) -> None:
    call.subscriptions.add(Reader(call.caller, call.user, int(call.target)))


@interface.method(action=None)
def unsubscribe_input(call: Call) -> None:
    call.subscriptions.remove(call.caller, int(call.target))


@interface.method("s source", action=MANAGE)
async def assign(call: Call, source: str) -> None:
    await call.daemon.discovery.check_grabs([source.partition(":")[0]])
    call.require_current()
    call.run(seating.assign, int(call.target), source)


@interface.method(action=MANAGE)
def unassign(call: Call) -> None:
    call.run(seating.unassign, int(call.target))


@interface.method(action=MANAGE)
def leave(call: Call) -> None:
    call.run(seating.leave, int(call.target))


@interface.method(action=MANAGE)
def drop_out(call: Call) -> None:
    call.run(seating.drop_out, int(call.target))


@interface.method(action=MANAGE)
def rejoin(call: Call) -> None:
    call.run(seating.rejoin, int(call.target))


@interface.method("s selection", action=MANAGE)
def set_selection(call: Call, selection: str) -> None:
    call.run(seating.select, int(call.target), selection)


@interface.method("q strong, q weak, u milliseconds", action=MANAGE)
def rumble(call: Call, strong: int, weak: int, milliseconds: int) -> None:
    if milliseconds > LONGEST_RUMBLE:
        raise errors.LimitExceeded(f"a rumble lasts at most {LONGEST_RUMBLE} ms")
    call.daemon.rumbles[int(call.target)].play_for(call.caller, Rumble(strong, weak, milliseconds))


@interface.method("s colour", action=MANAGE)
def set_light(call: Call, colour: str) -> None:
    if not re.fullmatch("(#[0-9a-fA-F]{6})?", colour):
        raise errors.InvalidArgument(f"{excerpt(colour)} is not a colour, such as '#ff8000'")
    red, green, blue = bytes.fromhex(colour[1:]) or bytes(3)
    light = (red, green, blue) if colour else None
    call.daemon.feedback.lights.set(int(call.target), call.caller, light)
    call.daemon.dispatcher.refresh()


@interface.method(action=MANAGE)
def identify(call: Call) -> None:
    call.daemon.feedback.identify(int(call.target))


@interface.method(action=MANAGE)
async def power_off(call: Call) -> None:
    ledger = call.daemon.ledger
    player = ledger.require_player(int(call.target))
    if (device := ledger.device_of(player)) is None:
        raise errors.DeviceUnavailable(f"seat {player.seat}: {ledger.problem_of(player)}")
    await call.daemon.power_switch.switch_off(device, "request")
