"""org.padseatd.Seats1.Device"""

import socket
from typing import Any

from padseatd.bus.call import Call
from padseatd.bus.interface import Interface
from padseatd.bus.peers import MANAGE, READ_INPUT
from padseatd.devices.node import description_to_dict
from padseatd.devices.recognition import identity
from padseatd.protocol import names, state
from padseatd.roster import presence
from padseatd.text import escape_controls

interface = Interface(names.DEVICE, state.bus_types(state.Device))


@interface.method(action=MANAGE)
def enable(call: Call) -> None:
    call.run(presence.set_enabled, call.target, True)


@interface.method(action=MANAGE)
def disable(call: Call) -> None:
    call.run(presence.set_enabled, call.target, False)


@interface.method(returns="a{sv} description", action=READ_INPUT)
def describe(call: Call) -> dict[str, Any]:
    controller = call.controller(call.target)
    node = controller.node
    return {
        **description_to_dict(node.description),
        "serial": escape_controls(identity.canonical_serial(node.uniq or node.usb_serial)),
        "serial_doubt": controller.serial_doubt,
        "port": escape_controls(identity.port_of(node)),
    }


@interface.method(returns="h stream", action=READ_INPUT)
async def open_raw_input(call: Call) -> socket.socket:
    captures = call.daemon.raw_tap.captures
    return await captures.open(call.controller(call.target), call.user, call.caller)


@interface.method(action=MANAGE)
async def power_off(call: Call) -> None:
    device = call.daemon.ledger.require_device(call.target)
    await call.daemon.power_switch.switch_off(device, "request")
