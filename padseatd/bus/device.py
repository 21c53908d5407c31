"""org.padseatd.Seats1.Device"""

import socket
from typing import Any

from padseatd import errors
from padseatd.bus import names
from padseatd.bus.call import Call
from padseatd.bus.interface import Interface
from padseatd.bus.peers import MANAGE, READ_INPUT
from padseatd.devices import identity
from padseatd.devices.node import description_to_dict
from padseatd.roster import presence
from padseatd.service.attached import Attached
from padseatd.text import inert

interface = Interface(
    names.DEVICE,
    {
        "id": "s",
        "arrival": "u",
        "name": "s",
        "kind": "s",
        "node": "s",
        "nodes": "as",
        "bus": "u",
        "vendor": "u",
        "product": "u",
        "driver": "s",
        "layout": "s",
        "sources": "as",
        "managed": "b",
        "enabled": "b",
        "eligible": "b",
        "cause": "s",
        "note": "s",
        "trusted_serial": "b",
        "battery": "i",
        "seat": "u",
    },
)


@interface.method(action=MANAGE)
def enable(call: Call) -> None:
    call.daemon.hub.run(presence.set_enabled, call.target, True)


@interface.method(action=MANAGE)
def disable(call: Call) -> None:
    call.daemon.hub.run(presence.set_enabled, call.target, False)


@interface.method(returns="a{sv} description", action=READ_INPUT)
def describe(call: Call) -> dict[str, Any]:
    node = attached(call, call.target).node
    return {
        **description_to_dict(node.description),
        "serial": inert(identity.canonical_serial(node.uniq or node.usb_serial)),
        "serial_doubt": identity.serial_doubt(node),
        "port": inert(identity.port_of(node)),
    }


@interface.method(returns="h stream", action=READ_INPUT)
async def open_raw_input(call: Call) -> socket.socket:
    return await call.daemon.taps.capture(attached(call, call.target), call.user)


def attached(call: Call, device_id: str) -> Attached:
    call.daemon.hub.ledger.require_device(device_id)
    if device := call.daemon.inventory.by_id(device_id):
        return device
    raise errors.DeviceUnavailable(f"{device_id} does not answer")
