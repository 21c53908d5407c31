"""org.padseatd.Seats1.Seat"""

import socket

from padseatd import errors
from padseatd.bus.call import Call
from padseatd.bus.interface import Interface
from padseatd.bus.peers import MANAGE, READ_INPUT
from padseatd.devices.backend import Rumble
from padseatd.outputs.streams import Reader
from padseatd.protocol import names, state
from padseatd.roster import seating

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


@interface.method(action=READ_INPUT)
def subscribe_input(call: Call) -> None:
    call.subscriptions.add(Reader(call.caller, call.user, int(call.target)))


@interface.method(action=None)
def unsubscribe_input(call: Call) -> None:
    call.subscriptions.remove(call.caller, int(call.target))


@interface.method("s source", action=MANAGE)
async def assign(call: Call, source: str) -> None:
    await call.daemon.check_grabs([source.partition(":")[0]])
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


@interface.method(action=MANAGE)
def identify(call: Call) -> None:
    call.daemon.feedback.identify(int(call.target))
