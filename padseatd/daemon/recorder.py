"""Writes a recording to a client's socket, as things happen."""

import asyncio
import hashlib
import json
import os
import socket
from collections.abc import Callable
from typing import Any

from padseatd import errors
from padseatd.daemon.controller import Controller
from padseatd.daemon.discovery import Discovery
from padseatd.daemon.dispatcher import Dispatcher
from padseatd.daemon.raw_input import without_typing
from padseatd.devices.recognition.identity import canonical_serial
from padseatd.formats import recording
from padseatd.protocol.input_event import EV_KEY, RawEvent
from padseatd.roster import gestures
from padseatd.roster.events import Event
from padseatd.roster.model import WHOLE, Source

MAX_RECORDINGS = 2
MAX_BACKLOG = 4 << 20
"""A reader that falls this far behind is cut off."""

_SECRETS = {"serial", "uniq", "usb_serial", "shared_serials", "token"}
_PAD_BUTTONS = frozenset([*range(0x100, 0x160), *range(0x220, 0x228), *range(0x2C0, 0x2E8)])


class Writer(asyncio.Protocol):
    def __init__(self, user: int, on_end: Callable[["Writer"], None]) -> None:
        self.user = user
        self.transport: asyncio.WriteTransport
        self._on_end = on_end
        self._salt = os.urandom(16)

    def write(self, entry: recording.Entry) -> None:
        if self.transport.get_write_buffer_size() > MAX_BACKLOG:
            self.transport.abort()
        elif not self.transport.is_closing():
            line = json.dumps(self._masked(recording.to_json(entry)), separators=(",", ":"))
            self.transport.write(line.encode() + b"\n")

    def connection_lost(self, exc: Exception | None) -> None:
        self._on_end(self)

    def _masked(self, value: Any, key: str = "") -> Any:
        """Equal serials stay equal within one recording, and mean nothing outside it."""
        if isinstance(value, dict):
            return {name: self._masked(entry, name) for name, entry in value.items()}
        if isinstance(value, list):
            return [self._masked(entry, key) for entry in value]
        # Over Bluetooth, `phys` is the adapter's address.
        if value and (key in _SECRETS or (key == "phys" and not value.startswith("usb-"))):
            text = value if key == "token" else canonical_serial(value)
            return "+".join(map(self._digest, text.split("+")))  # A pair has both its serials.
        return value

    def _digest(self, text: str) -> str:
        return f"masked-{hashlib.blake2s(text.encode(), key=self._salt, digest_size=6).hexdigest()}"


class Recorder:
    def __init__(self, dispatcher: Dispatcher, discovery: Discovery) -> None:
        self._dispatcher = dispatcher
        self._discovery = discovery
        self._now = dispatcher.clock.now
        self._writers: set[Writer] = set()

    @property
    def is_recording(self) -> bool:
        return bool(self._writers)

    async def start(self, user: int) -> socket.socket:
        ours, theirs = socket.socketpair()
        writer, loop = Writer(user, self._writers.discard), asyncio.get_running_loop()
        writer.transport, _ = await loop.connect_accepted_socket(lambda: writer, ours)
        if len(self._writers) >= MAX_RECORDINGS:
            theirs.close()
            raise errors.LimitExceeded(f"at most {MAX_RECORDINGS} recordings may run at once")
        self._dispatcher.tick()  # The header says when each pad was last heard.
        ledger = self._dispatcher.ledger
        writer.write(recording.Header(self._now(), ledger.settings, ledger.state))
        self._writers.add(writer)
        for controller in self._discovery.controllers.values():
            if controller.is_managed:
                controller.resynchronise()
        await self._discovery.settled()
        return theirs

    def end_for(self, user: int) -> None:
        for writer in self._writers:
            if writer.user == user:
                writer.transport.abort()

    def pad_read(self, pad: Controller, state: list[RawEvent]) -> None:
        if self._writers and pad.bindings:
            state = _of_the_pad(without_typing(state, pad.node.description), pad)
            self._write(recording.Pad(self._now(), pad.node, pad.bindings[WHOLE], state))

    def frame(self, pad: Controller, events: list[RawEvent]) -> None:
        if self._writers and pad.bindings and (events := _of_the_pad(events, pad)):
            self._write(recording.Input(self._now(), pad.key, events))

    def command(self, command: Callable[..., Any], values: tuple[Any, ...]) -> None:
        """Gestures that follow from one pad's input are left out, and so are a keyboard's keys."""
        if self._writers:
            if command is gestures.press:
                source, *frame = values
                if self._is_keyboard_join(source, values[2]):
                    command, values = recording.join, tuple(source)
                elif self._dispatcher.ledger.state.devices[source.device].is_pair:
                    command, values = recording.press_pair, (source.device, *frame)
            if call := recording.call_of(self._now(), command, values):
                self._write(call)

    def events(self, events: list[Event]) -> None:
        if not self._writers:
            return
        for event in events:
            self._write(recording.Outcome(self._now(), event.name, event.seat))

    def _is_keyboard_join(self, source: Source, buttons: int) -> bool:
        device = self._discovery.by_id(source.device)
        hold = self._dispatcher.ledger.holds.get(source)
        return bool(device and device.is_keyboard and hold and hold.join_pressed & ~buttons)

    def _write(self, entry: recording.Entry) -> None:
        for writer in self._writers:
            writer.write(entry)


def _of_the_pad(events: list[RawEvent], pad: Controller) -> list[RawEvent]:
    """A code that is no button's, such as KEY_BACK, passes only if the layout uses it."""
    bindings = (pad.bindings or {}).get(WHOLE, ())
    return [
        (kind, code, value)
        for kind, code, value in events
        if kind != EV_KEY
        or code in _PAD_BUTTONS
        or any(binding.control[:2] == (kind, code) for binding in bindings)
    ]
