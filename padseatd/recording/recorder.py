"""Writes a recording to a client's socket, as things happen."""

import asyncio
import hashlib
import json
import secrets
import socket
from collections.abc import Callable
from typing import Any

from padseatd import errors
from padseatd.devices.identity import canonical_serial
from padseatd.input_event import EV_KEY, RawEvent
from padseatd.recording import format as fmt
from padseatd.roster import gestures
from padseatd.roster.model import WHOLE, Event, Source
from padseatd.service.attached import Attached
from padseatd.service.hub import Hub
from padseatd.service.inventory import Inventory
from padseatd.service.taps import Taps, without_typing

MAX_RECORDINGS = 2
MAX_BACKLOG = 4 << 20
"""A reader that falls this far behind is cut off."""

_SECRETS = {"serial", "uniq", "usb_serial", "shared_serials", "token"}
_PAD_BUTTONS = frozenset([*range(0x100, 0x160), *range(0x220, 0x228), *range(0x2C0, 0x2E8)])
_NAMES = {command: name for name, command in fmt.COMMANDS.items()}


class Recording(asyncio.Protocol):
    def __init__(self, user: int, on_end: Callable[["Recording"], None]) -> None:
        self.user = user
        self.transport: asyncio.WriteTransport
        self._on_end = on_end
        self._salt = secrets.token_bytes(16)

    def write(self, entry: fmt.Entry) -> None:
        if self.transport.get_write_buffer_size() > MAX_BACKLOG:
            self.transport.abort()
        elif not self.transport.is_closing():
            data = self._masked(entry.model_dump(mode="json"))
            line = json.dumps({"type": data["type"], **data}, separators=(",", ":"))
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
            digest = hashlib.blake2s(text.encode(), key=self._salt, digest_size=6)
            return f"masked-{digest.hexdigest()}"
        return value


class Recorder:
    def __init__(self, hub: Hub, inventory: Inventory, taps: Taps) -> None:
        self._hub = hub
        self._inventory = inventory
        self._taps = taps
        self._recordings: list[Recording] = []
        hub.on_command = self._command
        hub.listeners.append(self._events)

    async def start(self, user: int) -> socket.socket:
        ours, theirs = socket.socketpair()
        recording = Recording(user, self._ended)
        loop = asyncio.get_running_loop()
        recording.transport, _ = await loop.connect_accepted_socket(lambda: recording, ours)
        if len(self._recordings) >= MAX_RECORDINGS:
            theirs.close()
            raise errors.LimitExceeded(f"at most {MAX_RECORDINGS} recordings may run at once")
        self._hub.tick()  # The header says when each pad was last heard.
        ledger, now = self._hub.ledger, self._hub.clock.now()
        recording.write(
            fmt.Header(time=now, version=1, settings=ledger.settings, roster=ledger.state)
        )
        self._recordings.append(recording)
        self._taps.watchers = [self._frame]
        for device in list(self._inventory.devices.values()):
            if device.plan is not None and not device.is_keyboard:
                await self._inventory.recover(device.node.key)
        return theirs

    def end_for(self, user: int) -> None:
        for recording in self._recordings:
            if recording.user == user:
                recording.transport.abort()

    def pad_watched(self, device: Attached, state: list[RawEvent]) -> None:
        if self._recordings and device.plan and not device.is_keyboard:
            self._write(
                fmt.Pad(
                    time=self._hub.clock.now(),
                    node=device.node,
                    bindings=list(device.plan[WHOLE]),
                    state=_of_the_pad(state, device),
                )
            )

    def _ended(self, recording: Recording) -> None:
        if recording in self._recordings:
            self._recordings.remove(recording)
        if not self._recordings:
            self._taps.watchers = []
            self._taps.update()

    def _frame(self, device: Attached, events: list[RawEvent]) -> None:
        if events := _of_the_pad(events, device):
            self._write(fmt.Input(time=self._hub.clock.now(), key=device.node.key, events=events))

    def _command(self, command: Callable[..., Any], values: tuple[Any, ...]) -> None:
        """Gestures are left out: a pad's follow from its input, and a keyboard's are keys."""
        if not self._recordings:
            return
        if command is gestures.press and self._is_keyboard_join(values[0], values[2]):
            command, values = fmt.join, tuple(values[0])
        if name := _NAMES.get(command):
            model = fmt.arguments_of(name)
            arguments = model(**dict(zip(model.model_fields, values, strict=True)))
            dump = arguments.model_dump(mode="json")
            self._write(fmt.Call(time=self._hub.clock.now(), name=name, arguments=dump))

    def _is_keyboard_join(self, source: Source, buttons: int) -> bool:
        device, hold = self._inventory.by_id(source.device), self._hub.ledger.holds.get(source)
        return bool(device and device.is_keyboard and hold and hold.join_pressed & ~buttons)

    def _events(self, events: list[Event]) -> None:
        for event in events if self._recordings else ():
            self._write(fmt.Outcome(time=self._hub.clock.now(), name=event.name, seat=event.seat))

    def _write(self, entry: fmt.Entry) -> None:
        for recording in self._recordings:
            recording.write(entry)


def _of_the_pad(events: list[RawEvent], device: Attached) -> list[RawEvent]:
    """A code that is no button's, such as KEY_BACK, passes only if the layout uses it."""
    bindings = (device.plan or {}).get(WHOLE, ())
    return [
        (kind, code, value)
        for kind, code, value in without_typing(events, device.node.description)
        if kind != EV_KEY
        or code in _PAD_BUTTONS
        or any(binding.control[:2] == (kind, code) for binding in bindings)
    ]
