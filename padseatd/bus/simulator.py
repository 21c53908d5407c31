"""org.padseatd.Seats1.Simulator. It exists only in a daemon with simulated devices."""

import asyncio
import select
import socket
from typing import Any

from padseatd import errors
from padseatd.bus.call import Call, checked_options
from padseatd.bus.interface import Interface
from padseatd.bus.peers import MANAGE
from padseatd.daemon.part import Part
from padseatd.devices.hardware.backend import Battery
from padseatd.devices.hardware.simulated import PARTS, SimulatedBackend, SimulatedDevice
from padseatd.devices.node import Node, description_from_dict, description_to_dict
from padseatd.outputs.targets.fake import FakePad
from padseatd.protocol import names
from padseatd.text import excerpt
from padseatd.transport import wire

interface = Interface(names.SIMULATOR)

MAX_DEVICES = 128
LONGEST_ADVANCE = 366 * 86400

_CONDITIONS = {"state": list, "battery": int, "charging": bool, "grabbed_elsewhere": bool}
_IDENTITY = {"serial": str, "phys": str, "driver": str}


@interface.method("a{sv} description, a{sv} options", "s device, h events", action=MANAGE)
async def plug(
    call: Call, description: dict[str, Any], options: dict[str, Any]
) -> tuple[str, socket.socket]:
    options = checked_options(options, _CONDITIONS | _IDENTITY | {"parts": list})
    parts = options.get("parts", [])
    if not all(isinstance(part, str) and part in PARTS for part in parts):
        raise errors.InvalidArgument(f"'parts' may hold only: {', '.join(PARTS)}")
    identity = (options.get(key, "") for key in _IDENTITY)
    try:
        node = Node("", "", description_from_dict(description), *identity)
        # A number that its type cannot hold would break every later snapshot.
        wire.encode_body("a{sv}", [description_to_dict(node.description)])
    except (TypeError, ValueError, OverflowError) as error:
        raise errors.InvalidArgument(f"the description is not valid: {error}") from None
    state, backend = _state_in(options), _backend(call)
    for key, earlier in list(backend.devices.items()):
        if _poll(earlier) & select.POLLHUP:
            backend.unplug(key)
    if len(backend.devices) >= MAX_DEVICES:
        raise errors.LimitExceeded(f"at most {MAX_DEVICES} simulated devices may be plugged in")
    device, events = backend.plug(node, parts)
    _apply(device, state, options)
    await call.settled()
    known = call.daemon.ledger.device_with_key(device.node.key)
    if known is None:
        backend.unplug(device.node.key)
        events.close()
        raise errors.UnsupportedDevice("the daemon ignores such a device")
    await call.controller(known.id).battery.done()
    return known.id, events


@interface.method("s device, s part", "h events", action=MANAGE)
async def open_part(call: Call, device: str, part: str) -> socket.socket:
    await sync(call)
    if wired := _backend(call).parts.get(f"{call.controller(device).key}/{part}"):
        return wired[1].dup()
    raise errors.UnsupportedDevice(f"{device} was not plugged in with the part {excerpt(part)}")


@interface.method("s device", action=MANAGE)
async def unplug(call: Call, device: str) -> None:
    await sync(call)
    _backend(call).unplug(_simulated(call, device).node.key)


@interface.method("s device, a{sv} conditions", action=MANAGE)
async def update(call: Call, device: str, conditions: dict[str, Any]) -> None:
    simulated = _simulated(call, device)
    conditions = checked_options(conditions, _CONDITIONS)
    _apply(simulated, _state_in(conditions), conditions)
    _backend(call).changed(simulated.node.key)
    await call.controller(device).battery.done()


@interface.method("s device", "a{sv} outputs", action=MANAGE)
async def inspect(call: Call, device: str) -> dict[str, Any]:
    controller = call.controller(device)
    await controller.leds.done()
    if controller.motor:
        await controller.motor.done()
    simulated = _simulated(call, device)
    effects, files = dict(simulated.effects), _backend(call).files.values()
    return {
        "open": simulated.is_open,
        "grabbed": simulated.grabbed,
        "shown_seat": simulated.shown_seat,
        "light": f"#{bytes(simulated.light).hex()}" if simulated.light else "",
        "playing": [effects[slot] for slot in simulated.playing if slot in effects],
        "played": list(simulated.played),
        "hidden": sorted(f.path for f in files if f.group == simulated.node.key and f.hidden),
    }


@interface.method("u seat", "a{sv} outputs", action=MANAGE)
def inspect_virtual_pad(call: Call, seat: int) -> dict[str, Any]:
    events = _fake_pad(call, seat).changes()
    return {"events": events, "kind": call.daemon.virtual_pads.pads[0].target.name}


@interface.method("u seat, q strong, q weak", action=MANAGE)
def rumble_virtual_pad(call: Call, seat: int, strong: int, weak: int) -> None:
    _fake_pad(call, seat)
    call.daemon.rumbles[seat].set_motors(strong, weak)


def _fake_pad(call: Call, seat: int) -> FakePad:
    pad = next((made.pad for made in call.daemon.virtual_pads.pads if made.seat == seat), None)
    if not isinstance(pad, FakePad):
        raise errors.InvalidSeat(f"seat {seat} has no virtual pad")
    return pad


@interface.method(action=MANAGE)
async def sync(call: Call) -> None:
    """Returns once all input that was written before has had its effect."""
    await call.settled()
    for part in _parts(call):
        await part.work.done()
    while any(map(_poll, _read_devices(call))):
        call.daemon.relay.catch_up()
        await asyncio.sleep(0)
    call.daemon.relay.catch_up()
    await call.settled()
    # A seat that has passed to another pad may be getting another virtual pad.
    call.daemon.dispatcher.flush()
    await call.daemon.virtual_pads.work.done()


@interface.method("d seconds", action=MANAGE)
async def advance(call: Call, seconds: float) -> None:
    if not 0 <= seconds <= LONGEST_ADVANCE:
        raise errors.InvalidArgument(f"the clock advances by 0 to {LONGEST_ADVANCE} seconds")
    await sync(call)
    call.daemon.check_use()
    call.daemon.dispatcher.skip(seconds)
    call.daemon.check_use()
    call.daemon.restart.save()
    await call.settled()


def _read_devices(call: Call) -> list[SimulatedDevice]:
    known = call.daemon.discovery.controllers
    backend = _backend(call)
    pads = [d for key, d in backend.devices.items() if key in known and known[key].bindings]
    return pads + [backend.parts[part.key][0] for part in _parts(call) if part.key in backend.parts]


def _parts(call: Call) -> list[Part]:
    """Return the motion sensors and touchpads that the relay is reading."""
    controllers = call.daemon.discovery.controllers.values()
    return [part for own in controllers for part in own.parts.values() if part.wanted]


def _poll(device: SimulatedDevice) -> int:
    """The result is not zero if there is unread input, or if the other end was closed."""
    poller = select.poll()
    poller.register(device.socket, select.POLLIN)
    return sum(ready for _, ready in poller.poll(0))


def _state_in(conditions: dict[str, Any]) -> dict[tuple[int, int], int]:
    state = conditions.get("state", [])
    try:
        wire.encode_body(names.TYPES["state"], [state])
    except ValueError:
        raise errors.InvalidArgument("'state' must be a list of type, code and value") from None
    return {(kind, code): value for kind, code, value in state}


def _apply(
    device: SimulatedDevice, state: dict[tuple[int, int], int], conditions: dict[str, Any]
) -> None:
    device.values |= state
    if "battery" in conditions:
        percent = max(0, min(100, conditions["battery"]))
        device.charge = Battery(percent, conditions.get("charging", False))
    device.grabbed_elsewhere = conditions.get("grabbed_elsewhere", device.grabbed_elsewhere)


def _simulated(call: Call, device: str) -> SimulatedDevice:
    return _backend(call).devices[call.controller(device).key]


def _backend(call: Call) -> SimulatedBackend:
    assert isinstance(call.daemon.hardware.backend, SimulatedBackend)
    return call.daemon.hardware.backend
