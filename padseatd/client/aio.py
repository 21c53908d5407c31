"""The asyncio client."""

import asyncio
import os
import re
import socket
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, Self, Unpack
from weakref import WeakSet

from padseatd import errors
from padseatd.client import pairing
from padseatd.client.mirror import RETRY, Mirror
from padseatd.client.session import Session, SessionOptions
from padseatd.client.state import (
    RESYNCED,
    Device,
    Event,
    Explanation,
    PadKind,
    Snapshot,
    from_bus,
    seat_number,
)
from padseatd.client.stream import InputStream, StreamOptions
from padseatd.protocol import names
from padseatd.protocol.wireless import WINDOW_SECONDS, PairedPad, PairingProgress
from padseatd.text import excerpt

MAX_WAITING_EVENTS = 4096
RELEASE_PATIENCE = 2.0


class EventQueue:
    """Holds the events since it was made. A reader that falls far behind gets `Resynced`."""

    def __init__(self) -> None:
        self._events: deque[Event] = deque()
        self._ready = asyncio.Event()
        self._ended = False

    def put(self, event: Event) -> None:
        if len(self._events) >= MAX_WAITING_EVENTS:
            self._events.clear()
            event = Event(event.revision, RESYNCED, None, None, {"reason": "events were not read"})
        self._events.append(event)
        self._ready.set()

    def end(self) -> None:
        self._ended = True
        self._ready.set()

    def take_all(self) -> list[Event]:
        return [self._events.popleft() for _ in range(len(self._events))]

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Event:
        while not self._events:
            if self._ended:
                raise StopAsyncIteration
            self._ready.clear()
            await self._ready.wait()
        return self._events.popleft()


class Client:
    """A connection to padseatd that outlasts restarts of the daemon and of the bus.

        async with Client() as client:
            async for event in client.events():
                print(event.event, client.snapshot.players)

    `bus` is "system", "session" or an address; the default is $PADSEATD_BUS, or else the system
    bus. With `wait`, a daemon that is not running yet is no error. Calls raise the classes of
    `padseatd.errors`.
    """

    def __init__(self, bus: str | None = None, *, wait: bool = False) -> None:
        self.bus = bus or os.environ.get("PADSEATD_BUS") or "system"
        self._mirror = Mirror(self.bus, self._deliver)
        self.on_event: Callable[[Event], None] | None = None
        """This is called at once with each event, while `snapshot` is the state that it left."""
        self.is_alive: Callable[[], bool] = lambda: True
        """This is asked before each heartbeat of a session with `liveness`."""
        self.session: Session | None = None
        """This is the session that we last opened, attached to or resumed."""
        self._interception: tuple[str, dict[str, bool | float]] | None = None
        self._lights: dict[str | None, str] = {}
        """This maps a player's id to the colour that we have given their light."""
        self._mirror.on_return = self._take_our_place
        self._wait = wait
        self._queues: WeakSet[EventQueue] = WeakSet()
        self._streams: WeakSet[InputStream] = WeakSet()
        self._closed = False

    async def connect(self) -> Self:
        await self._mirror.start(self._wait)
        return self

    def close(self) -> None:
        self._closed = True
        self._mirror.close()
        if self.session:
            self.session.stop()
        for queue in self._queues:
            queue.end()
        for stream in self._streams:
            stream.close()

    async def __aenter__(self) -> Self:
        return await self.connect()

    async def __aexit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        try:
            await self.release_session(error)
        finally:
            self.close()
        await self.wait_closed()

    async def release_session(self, error: BaseException | None = None) -> None:
        """Leave the session to the next game, unless we crash and may want to resume it."""
        if self.session and not isinstance(error, Exception):
            with suppress(TimeoutError):
                await asyncio.wait_for(self.session.let_go(), RELEASE_PATIENCE)

    async def wait_closed(self) -> None:
        """After `close`, wait until the client's tasks have ended."""
        await self._mirror.wait_closed()
        if self.session:
            await self.session.wait_stopped()
        for stream in list(self._streams):
            await stream.wait_closed()

    @property
    def connected(self) -> bool:
        return self._mirror.connected

    @property
    def snapshot(self) -> Snapshot:
        """The mirror of the daemon's state. After a call it includes that call's effect."""
        return self._mirror.snapshot

    def events(self) -> EventQueue:
        """The events from now on, until the client is closed."""
        queue = EventQueue()
        if self._closed:
            queue.end()
        self._queues.add(queue)
        return queue

    async def until(self, condition: Callable[[Snapshot], object]) -> Snapshot:
        """Wait until the state meets the condition."""
        events = self.events()
        while not (self.connected and condition(self.snapshot)):
            if await anext(events, None) is None:
                raise errors.NotRunning("the client was closed")
        return self.snapshot

    async def sync(self) -> Snapshot:
        """Wait until the mirror has all that the daemon did before this call."""
        await self._mirror.check_revision()
        return await self.until(lambda _: not self._mirror.stale)

    async def fetch_snapshot(self) -> Snapshot:
        """Ask the daemon, not the mirror."""
        return await self._mirror.fetch_snapshot()

    async def list_devices(self) -> list[Device]:
        """Return `snapshot.devices`, after a fresh look for other programs' grabs."""
        (devices,) = await self._manager("ListDevices")
        return [from_bus(Device, device) for device in devices]

    async def explain(self) -> list[Explanation]:
        (entries,) = await self._manager("Explain")
        return [from_bus(Explanation, entry) for entry in entries]

    async def open_input(self, seat: int, **options: Unpack[StreamOptions]) -> InputStream:
        """Open the seat's input.

        With any option, even a false one, the records are of version 2.
        """
        opener = partial(self.open_input_socket, seat, **options)
        stream = InputStream(seat, await opener(), partial(self._reopen, opener))
        self._streams.add(stream)
        return stream

    async def open_input_socket(self, seat: int, **options: Unpack[StreamOptions]) -> socket.socket:
        """The bare stream, for `PadState.from_record`. It ends when the daemon does."""
        request = ("OpenStream", "a{sv}", options) if options else ("OpenInput",)
        return _socket(await self._seat(seat, *request))

    async def intercept(
        self,
        name: str,
        guide: bool = False,
        all_input: bool = False,
        unseated_pads: bool = False,
        timeout: float = 0.0,
    ) -> None:
        """Keep Guide, or all input, from games until we close. With neither, give it all back.

        Our own streams hear everything, and a reserved Guide gives the event `GuidePressed`.
        With `unseated_pads`, pads that drive no seat give the event `ButtonsChanged`. With a
        `timeout`, games get their input back unless this is called again within that many seconds.
        """
        wanted = {"guide": guide, "all_input": all_input, "unseated_pads": unseated_pads}
        request = (name, {key: v for key, v in {**wanted, "timeout": timeout}.items() if v})
        await self._manager("Intercept", "sa{sv}", *request)
        self._interception = request

    async def assign(self, seat: int, source: str) -> None:
        await self._seat(seat, "Assign", "s", source)

    async def unassign(self, seat: int) -> None:
        await self._seat(seat, "Unassign")

    async def swap(self, first: int, second: int) -> None:
        await self._manager("Swap", "uu", seat_number(first), seat_number(second))

    async def reorder(self, players: Iterable[str]) -> None:
        """Seat the players with these ids from seat 1 on, and all others after them."""
        await self._manager("Reorder", "as", list(players))

    async def leave(self, seat: int) -> None:
        await self._seat(seat, "Leave")

    async def drop_out(self, seat: int) -> None:
        await self._seat(seat, "DropOut")

    async def rejoin(self, seat: int) -> None:
        await self._seat(seat, "Rejoin")

    async def set_selection(self, seat: int, selection: str) -> None:
        await self._seat(seat, "SetSelection", "s", selection)

    async def reset(self, force: bool = False) -> None:
        await self._manager("Reset", "b", force)

    async def rumble(self, seat: int, strong: float, weak: float, seconds: float) -> None:
        """Each motor's strength is 0 to 1, for at most 30 s. It stops if this client closes."""
        motors = (round(min(1.0, max(0.0, motor)) * 0xFFFF) for motor in (strong, weak))
        milliseconds = round(min(3600.0, max(0.0, seconds)) * 1000)
        await self._seat(seat, "Rumble", "qqu", *motors, milliseconds)

    async def set_light(self, seat: int, colour: str) -> None:
        """Set the seat's light to a colour such as "#ff8000", or with "" to its own again.

        The colour ends with this client or its session.
        """
        await self._seat(seat, "SetLight", "s", colour)
        present = {own.player for own in self.snapshot.players}
        self._lights = {player: own for player, own in self._lights.items() if player in present}
        self._lights |= {own.player: colour for own in self.snapshot.players if own.seat == seat}

    async def identify(self, seat: int) -> None:
        await self._seat(seat, "Identify")

    async def power_off(self, seat: int) -> None:
        """Switch the seat's Bluetooth pad off, which takes a few seconds. The seat is kept."""
        await self._seat(seat, "PowerOff")

    async def power_off_device(self, device: str) -> None:
        """Switch a pad off as `power_off` does, whether or not it has a seat."""
        await self._device(device, "PowerOff")

    async def power_off_all(self) -> None:
        """Switch every Bluetooth pad off, seated or not. One that fails does not spare the rest."""
        await self._manager("PowerOffAll")

    async def pair(
        self,
        seconds: float = WINDOW_SECONDS,
        on_progress: Callable[[PairingProgress], None] | None = None,
    ) -> PairingProgress:
        """Pair one Bluetooth pad that is in pairing mode. Cancelling the call closes the window.

        The result's stage is `paired` or `timed-out`. `on_progress` gets the stages before that.
        """
        return await pairing.follow(await self.open_pairing(seconds), on_progress)

    async def open_pairing(self, seconds: float = WINDOW_SECONDS) -> socket.socket:
        """The bare window: each packet is a stage in JSON, and closing it ends the pairing."""
        return _socket(await self._manager("OpenPairing", "d", seconds))

    async def paired_pads(self) -> list[PairedPad]:
        (pads,) = await self._manager("ListPairedPads")
        return [from_bus(PairedPad, pad) for pad in pads]

    async def forget_pad(self, address: str) -> None:
        await self._manager("ForgetPad", "s", address)

    async def set_enabled(self, device: str, enabled: bool) -> None:
        await self._device(device, "Enable" if enabled else "Disable")

    async def describe(self, device: str) -> dict[str, Any]:
        """The device's capabilities, serial and port."""
        (description,) = await self._device(device, "Describe")
        return dict(description)

    async def open_raw_input(self, device: str) -> socket.socket:
        return _socket(await self._device(device, "OpenRawInput"))

    async def open_recording(self) -> socket.socket:
        return _socket(await self._manager("OpenRecording"))

    async def override_pads(
        self, kind: str | None = None, direct: bool = False, seat: int | None = None
    ) -> None:
        """Give games another kind of pad, or the physical ones, until this client closes.

        `seat` has its virtual pad for that long, even with no pad plugged in.
        """
        options: dict[str, Any] = {"direct": direct}
        if kind:
            options["kind"] = kind
        if seat is not None:
            options["seat"] = seat_number(seat)
        await self._manager("OverridePads", "a{sv}", options)

    async def pad_kind(self) -> PadKind:
        (kind,) = await self._manager("GetPadKind")
        return from_bus(PadKind, kind)

    async def set_pad_kind(self, kind: str) -> None:
        """Store the kind of virtual pad for good. It counts unless the config names one."""
        await self._manager("SetPadKind", "s", kind)

    async def save_mapping(self, line: str) -> None:
        await self._manager("SaveMapping", "s", line)

    async def reload(self) -> None:
        await self._manager("Reload")

    async def open_session(self, name: str, **options: Unpack[SessionOptions]) -> Session:
        return self._hold(*await self._manager("OpenSession", "sa{sv}", name, options))

    async def attach_session(self, token: str) -> Session:
        (path,) = await self._manager("AttachSession", "s", token)
        return self._hold(path, token)

    async def resume_session(self, token: str) -> Session:
        (path,) = await self._manager("ResumeSession", "s", token)
        return self._hold(path, token)

    async def call(self, path: str, interface: str, member: str, *arguments: Any) -> list[Any]:
        """Call any method of the daemon. Arguments, if there are any, follow their signature."""
        return await self._mirror.call(path, interface, member, *arguments)

    def _hold(self, path: str, token: str) -> Session:
        if self.session:
            self.session.stop()
        self.session = Session(self._mirror, path, token, lambda: self.is_alive())
        return self.session

    async def _take_our_place(self) -> None:
        """Ask again for what we had when the daemon or the bus went."""
        if self.session:
            await self.session.rejoin()
        held = self.snapshot.interception
        if self._interception and held and held.holder == self._mirror.own_name:
            with suppress(errors.InterceptionBusy, errors.NotAuthorized):
                await self._manager("Intercept", "sa{sv}", *self._interception)
        if not self._lights:
            return
        for seat in (await self.fetch_snapshot()).players:
            if colour := self._lights.get(seat.player):
                with suppress(errors.SeatEmpty, errors.NotAuthorized):
                    await self._seat(seat.seat, "SetLight", "s", colour)

    async def _reopen(self, opener: Callable[[], Awaitable[socket.socket]]) -> socket.socket:
        while True:
            await self.until(lambda _: True)
            try:
                return await opener()
            except errors.NotRunning:
                await asyncio.sleep(RETRY)

    async def _manager(self, member: str, *arguments: Any) -> list[Any]:
        return await self.call(names.ROOT, names.MANAGER, member, *arguments)

    async def _seat(self, seat: int, member: str, *arguments: Any) -> list[Any]:
        return await self.call(names.seat_path(seat_number(seat)), names.SEAT, member, *arguments)

    async def _device(self, device: str, member: str) -> list[Any]:
        if not re.fullmatch(r"[A-Za-z0-9_]{1,64}", device):
            raise errors.UnknownDevice(f"there is no device {excerpt(device)}")
        return await self.call(names.device_path(device), names.DEVICE, member)

    def _deliver(self, event: Event) -> None:
        if self.session and event.event == "SessionClosed":
            self._lights.clear()
        for queue in self._queues:
            queue.put(event)
        if self.on_event:
            self.on_event(event)


def _socket(reply: list[Any]) -> socket.socket:
    if not isinstance(reply[-1], socket.socket):
        raise errors.LimitExceeded("the descriptor did not arrive; too many files are open")
    return reply[-1]
