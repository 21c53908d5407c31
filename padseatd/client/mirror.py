"""Keeps a copy of the daemon's state, through missed signals and through restarts."""

import asyncio
import struct
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from padseatd import errors
from padseatd.client.state import AWAY, DISCONNECTED, RESYNCED, Event, Snapshot
from padseatd.protocol import names
from padseatd.tasks import spawn
from padseatd.transport.connection import DRIVER, BusError, Connection, Incoming

RETRY = 0.25
QUIET_CHECK = 1.0
"""The revision is checked this long after a burst, whose last signals the bus may drop."""

_RULES = [
    f"type='signal',sender='{names.NAME}',interface='{names.MANAGER}'",
    f"type='signal',sender='{DRIVER}',member='NameOwnerChanged',arg0='{names.NAME}'",
]
_EVENTS = (names.MANAGER, names.EVENT_SIGNATURE)
_ABSENT = ("ServiceUnknown", "NameHasNoOwner", "NoReply", "Disconnected")


class Mirror:
    def __init__(self, bus: str, on_event: Callable[[Event], None]) -> None:
        self.snapshot = Snapshot()
        self.connected = False
        self.stale = True
        """A snapshot is wanted, or on its way."""
        self.own_name = ""
        """The snapshot knows us by this bus name.

        A new bus gives the old names to other connections.
        """
        self.on_return: Callable[[], Awaitable[None]] | None = None
        """Runs when the daemon is back, before the snapshot is fetched."""
        self._bus_name = bus
        self._on_event = on_event
        self._bus: Connection | None = None
        self._owner = ""
        self._held: list[Event] | None = None
        """Events are held here while a snapshot is on its way."""
        self._check_due = False
        self._check_timer: asyncio.TimerHandle | None = None
        self._wake = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []

    @property
    def unique_name(self) -> str:
        return self._bus.unique_name if self._bus else ""

    async def start(self, wait: bool) -> None:
        try:
            await self._connect()
            await self._fetch()
        except BaseException as error:
            if not (wait and isinstance(error, errors.NotRunning)):
                self.close()
                raise
        self._tasks = [spawn(self._stay_connected()), spawn(self._stay_current())]

    def close(self) -> None:
        self.connected, self._owner = False, ""
        for task in self._tasks:
            task.cancel()
        if self._check_timer:
            self._check_timer.cancel()
        if self._bus:
            self._bus.close()

    async def wait_closed(self) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks)

    async def call(self, path: str, interface: str, member: str, *arguments: Any) -> list[Any]:
        if self._bus is None or not self._owner:
            raise errors.NotRunning("padseatd is not running")
        if _has_nul(arguments):
            # The bus would throw us off, and a session would lose its host.
            raise errors.InvalidArgument("text may not hold a NUL character")
        try:
            return await self._bus.call(self._owner, path, interface, member, *arguments)
        except BusError as error:
            name = error.name.rpartition(".")[2]
            if name in _ABSENT:
                raise errors.NotRunning("padseatd is not running") from None
            if name == "UnknownMethod":
                raise errors.Failed(f"padseatd has no method {member}; upgrade it") from None
            name = {"AccessDenied": "NotAuthorized", "LimitsExceeded": "LimitExceeded"}.get(
                name, name
            )
            raise errors.BY_NAME.get(name, errors.Failed)(str(error)) from None
        except OSError as error:
            raise errors.NotRunning(str(error) or "padseatd does not answer") from None
        except (AttributeError, KeyError, TypeError, ValueError, struct.error) as error:
            text = f"an argument of {member} has the wrong type or range: {error}"
            raise errors.InvalidArgument(text) from error

    async def fetch_snapshot(self) -> Snapshot:
        (data,) = await self.call(names.ROOT, names.MANAGER, "GetSnapshot")
        return Snapshot().patched(data["revision"], data)

    async def check_revision(self) -> None:
        """Signals come before a later reply, so a higher revision means that some were missed."""
        ask = ("Get", "ss", names.MANAGER, "Revision")
        (revision,) = await self.call(names.ROOT, f"{DRIVER}.Properties", *ask)
        if revision > self.snapshot.revision:
            self._want_snapshot()

    async def _connect(self) -> None:
        try:
            self._bus = bus = await Connection.open(self._bus_name)
            bus.on_signal = self._on_signal
            for rule in _RULES:
                await bus.ask_driver("AddMatch", "s", rule)
            with suppress(BusError):
                (self._owner,) = await bus.ask_driver("GetNameOwner", "s", names.NAME)
        except (OSError, BusError) as error:
            if self._bus:
                self._bus.close()
            raise errors.NotRunning(str(error)) from None

    async def _stay_connected(self) -> None:
        while True:
            if self._bus:
                await self._bus.closed.wait()
            self._set_owner("")
            await asyncio.sleep(RETRY)
            with suppress(errors.NotRunning):
                await self._connect()
                self._want_snapshot()

    async def _stay_current(self) -> None:
        while True:
            try:
                if self._owner and self.stale:
                    if not self.connected and self.on_return:
                        await self.on_return()
                    await self._fetch()
                elif self._owner and self._check_due:
                    await self.check_revision()
                    self._check_due = False
                else:
                    self._wake.clear()
                    await self._wake.wait()
            except errors.PadseatError:
                await asyncio.sleep(RETRY)

    async def _fetch(self) -> None:
        owner, self._held = self._owner, []
        try:
            snapshot = await self.fetch_snapshot()
        finally:
            held, self._held = self._held, None
        if owner != self._owner:
            raise errors.NotRunning("padseatd has just stopped")
        if self.connected:
            self._check_when_quiet()
        self.snapshot, self.own_name = snapshot, self.unique_name
        self.connected, self.stale = True, False
        if self._tasks:
            self._emit_own(RESYNCED, "the state was fetched afresh")
        for event in held:
            self._take(event)

    def _want_snapshot(self) -> None:
        self.stale = True
        self._wake.set()

    def _check_when_quiet(self) -> None:
        def due() -> None:
            self._check_due = True
            self._wake.set()

        if self._check_timer:
            self._check_timer.cancel()
        self._check_timer = asyncio.get_running_loop().call_later(QUIET_CHECK, due)

    def _on_signal(self, signal: Incoming) -> None:
        # Anybody can send us a signal, so only the sender's unique name counts.
        if signal.sender == DRIVER and signal.member == "NameOwnerChanged":
            if signal.body[0] == names.NAME:
                self._set_owner(signal.body[2])
        elif (signal.sender, signal.interface, signal.signature) == (self._owner, *_EVENTS):
            revision, seat, player, details = signal.body
            self._take(Event(revision, signal.member, seat or None, player or None, details))

    def _take(self, event: Event) -> None:
        if self._held is not None:
            self._held.append(event)
        elif not self.connected:
            return
        elif "changes" not in event.details:
            self._on_event(event)
        elif event.revision == self.snapshot.revision + 1:
            self.snapshot = self.snapshot.patched(event.revision, event.details["changes"])
            self._on_event(event)
            self._check_when_quiet()
        elif event.revision > self.snapshot.revision:
            self._want_snapshot()

    def _set_owner(self, owner: str) -> None:
        self._owner = owner
        if self._held:
            self._held.clear()
        if self.connected:
            self.connected, self.snapshot = False, self.snapshot.without_daemon()
            self._emit_own(DISCONNECTED, AWAY)
        self._want_snapshot()

    def _emit_own(self, name: str, reason: str) -> None:
        self._on_event(Event(self.snapshot.revision, name, None, None, {"reason": reason}))


def _has_nul(value: object) -> bool:
    if isinstance(value, dict):
        return _has_nul(tuple(value.items()))
    if isinstance(value, list | tuple):
        return any(map(_has_nul, value))
    return isinstance(value, str) and "\0" in value
