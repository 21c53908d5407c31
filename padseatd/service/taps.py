"""Raw input of pads, for the mapping wizard and for recordings. Keyboards have no tap."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress

from evdev import ecodes

from padseatd import errors
from padseatd.devices.node import Description
from padseatd.input_event import EV_ABS, EV_KEY, EV_SYN, EVENT, RAW_EVENT, RawEvent
from padseatd.relay.link import RelayLink
from padseatd.service.attached import Attached
from padseatd.service.hub import Hub
from padseatd.service.inventory import Inventory

MAX_CAPTURES = 4

FrameListener = Callable[[Attached, list[RawEvent]], None]


class Taps:
    def __init__(self, hub: Hub, relay: RelayLink, inventory: Inventory) -> None:
        self.watchers: list[FrameListener] = []
        """These hear every pad."""
        self._hub = hub
        self._relay = relay
        self._inventory = inventory
        self._captures: dict[socket.socket, tuple[Attached, int]] = {}
        relay.handlers["raw"] = self._raw

    def update(self) -> None:
        for device in self._inventory.devices.values():
            self.update_for(device)

    def update_for(self, device: Attached) -> None:
        if device.plan is not None and not device.is_keyboard:
            self._relay.tap(device.node.key, bool(self.watchers or device.captures))

    async def capture(self, device: Attached, user: int) -> socket.socket:
        """Return a socket that gets the device's frames, the first of them its present state."""
        if device.verdict.kind not in ("gamepad", "joystick"):
            raise errors.UnsupportedDevice("only pads and sticks have raw input")
        if len(self._captures) >= MAX_CAPTURES:
            raise errors.LimitExceeded(f"at most {MAX_CAPTURES} raw streams may be open")
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        ours.setblocking(False)
        self._captures[ours] = (device, user)
        asyncio.get_running_loop().add_reader(ours, self._end, ours)
        device.captures += 1
        self._hub.ledger.holds.clear()
        self._hub.refresh()
        self._inventory.review(device)
        await self._inventory.settled()
        try:
            state = await self._inventory.resynchronise(device)
            self.update_for(device)
            ours.send(_packet(without_typing(state, device.node.description)))
        except OSError as error:
            theirs.close()
            self._end(ours)
            raise errors.DeviceUnavailable(device.failure or f"{error.strerror}") from None
        return theirs

    def end_for(self, user: int) -> None:
        for reader, (_, owner) in list(self._captures.items()):
            if owner == user:
                self._end(reader)

    def end_for_departed(self) -> None:
        for reader, (device, _) in list(self._captures.items()):
            if device.node.key not in self._inventory.devices:
                self._end(reader)

    def _end(self, reader: socket.socket) -> None:
        if capture := self._captures.pop(reader, None):
            asyncio.get_running_loop().remove_reader(reader)
            reader.close()
            device, _ = capture
            device.captures -= 1
            self.update_for(device)
            self._inventory.review(device)

    def _raw(self, key: str, data: bytes) -> None:
        device = self._inventory.devices.get(key)
        frame: list[RawEvent] = []
        for _, _, kind, code, value in EVENT.iter_unpack(data):
            if kind != EV_SYN:
                frame.append((kind, code, value))
            elif device and (events := without_typing(frame, device.node.description)):
                frame = []
                for watcher in self.watchers if not device.captures else ():
                    watcher(device, events)
                for reader, (captured, _) in self._captures.items():
                    if captured is device:
                        with suppress(OSError):
                            reader.send(_packet(events))


def without_typing(events: list[RawEvent], description: Description) -> list[RawEvent]:
    """Some pads have a keyboard in the same node. Its keys, and all scan codes, stay behind."""
    has_keyboard = ecodes.KEY_A in description.keys
    return [
        (kind, code, value)
        for kind, code, value in events
        if kind == EV_ABS or (kind == EV_KEY and not (has_keyboard and code <= ecodes.KEY_COMPOSE))
    ]


def _packet(events: list[RawEvent]) -> bytes:
    return b"".join(RAW_EVENT.pack(*event) for event in events)
