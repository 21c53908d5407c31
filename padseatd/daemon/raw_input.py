"""Pads' own events, for the mapping wizard and for recordings. Keyboards give none."""

import asyncio
import socket
from contextlib import suppress
from dataclasses import dataclass

from evdev import ecodes

from padseatd import errors
from padseatd.daemon.controller import Controller
from padseatd.daemon.dispatcher import Dispatcher
from padseatd.devices.node import Description
from padseatd.protocol.input_event import EV_ABS, EV_KEY, EV_SYN, EVENT, RAW_EVENT, RawEvent
from padseatd.roster import presence

MAX_CAPTURES = 4


@dataclass
class Capture:
    controller: Controller
    user: int
    interceptor: str
    """This names the reader, if it has promised to answer, so a hung one cannot keep the pad."""
    started: bool = False


class Captures:
    """A captured pad's input goes to its readers, and not to its seat. The roster knows that."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self._captures: dict[socket.socket, Capture] = {}

    async def open(self, controller: Controller, user: int, caller: str) -> socket.socket:
        """Return a socket that gets the pad's frames, the first of them its present state."""
        if not controller.is_pad:
            raise errors.UnsupportedDevice("only pads and sticks have raw input")
        if controller.device and controller.device.merged_into:
            raise errors.UnsupportedDevice("a pair of Joy-Cons has no raw input; split it first")
        if len(self._captures) >= MAX_CAPTURES:
            raise errors.LimitExceeded(f"at most {MAX_CAPTURES} raw streams may be open")
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        ours.setblocking(False)
        held = self._dispatcher.ledger.state.interception
        interceptor = caller if held and held.holder == caller and held.timeout else ""
        capture = self._captures[ours] = Capture(controller, user, interceptor)
        asyncio.get_running_loop().add_reader(ours, self._end, ours)
        self._tell_roster(controller)
        controller.resynchronise()
        await controller.update.done()
        if not capture.started:
            theirs.close()
            self._end(ours)
            raise errors.DeviceUnavailable(controller.failure or "the pad has gone")
        return theirs

    def pad_read(self, controller: Controller, state: list[RawEvent]) -> None:
        for reader, capture in self._captures.items():
            if capture.controller is controller and not capture.started:
                capture.started = True
                _send(reader, without_typing(state, controller.node.description))

    def frame(self, controller: Controller, events: list[RawEvent]) -> None:
        for reader, capture in self._captures.items():
            if capture.controller is controller and capture.started:
                _send(reader, events)

    def end_for(self, user: int) -> None:
        for reader in [r for r, capture in self._captures.items() if capture.user == user]:
            self._end(reader)

    def end_with_interception(self) -> None:
        held = self._dispatcher.ledger.state.interception
        for reader, capture in self._captures.items():
            if capture.interceptor not in ("", held and held.holder):
                # This is called from the fan-out, which must not run the roster's commands.
                asyncio.get_running_loop().call_soon(self._end, reader)

    def end_for_departed(self) -> None:
        for reader in [r for r, c in self._captures.items() if c.controller.device is None]:
            self._end(reader)

    def _end(self, reader: socket.socket) -> None:
        if capture := self._captures.pop(reader, None):
            asyncio.get_running_loop().remove_reader(reader)
            reader.close()
            self._tell_roster(capture.controller)

    def _tell_roster(self, controller: Controller) -> None:
        if device := controller.device:
            captured = any(capture.controller is controller for capture in self._captures.values())
            self._dispatcher.run(presence.set_captured, device.id, captured)
            self._dispatcher.refresh()  # An unmapped pad's capture makes no event.


def frames_in(data: bytes, description: Description) -> list[list[RawEvent]]:
    frames: list[list[RawEvent]] = [[]]
    for _, _, kind, code, value in EVENT.iter_unpack(data):
        if kind == EV_SYN:
            frames.append([])
        else:
            frames[-1].append((kind, code, value))
    return [events for frame in frames[:-1] if (events := without_typing(frame, description))]


def without_typing(events: list[RawEvent], description: Description) -> list[RawEvent]:
    """Some pads declare a keyboard in the same node. Its keys, and all scan codes, stay behind."""
    has_keyboard = ecodes.KEY_A in description.keys
    return [
        (kind, code, value)
        for kind, code, value in events
        if kind == EV_ABS or (kind == EV_KEY and not (has_keyboard and code <= ecodes.KEY_COMPOSE))
    ]


def _send(reader: socket.socket, events: list[RawEvent]) -> None:
    with suppress(OSError):
        reader.send(b"".join(RAW_EVENT.pack(*event) for event in events))
