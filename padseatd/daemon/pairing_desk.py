"""Opens a pairing window for one client at a time, and lists and forgets paired pads."""

import asyncio
import json
import socket
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import asdict, dataclass
from functools import partial

import structlog

from padseatd import errors
from padseatd.daemon.bluetooth import Bluetooth
from padseatd.daemon.controller import Context
from padseatd.protocol.wireless import LONGEST_WINDOW, PairedPad, PairingProgress
from padseatd.tasks import spawn
from padseatd.text import excerpt
from padseatd.wireless.bluez import BlueZ, Remote
from padseatd.wireless.inspection import Inspection
from padseatd.wireless.window import Window

log = structlog.get_logger()

TIDYING_PATIENCE = 10.0


@dataclass
class Opening:
    """A window lasts while its opener keeps the other end of `channel` open."""

    user: int
    channel: socket.socket
    task: asyncio.Task[None] | None = None
    closed: bool = False

    def report(self, progress: PairingProgress) -> None:
        log.info(f"pairing: {progress.reason}", stage=progress.stage)
        with suppress(OSError):  # The opener has gone, or does not read.
            self.channel.send(json.dumps(asdict(progress)).encode(), socket.MSG_NOSIGNAL)

    def close(self) -> None:
        """The work is cancelled only once, so that nothing cuts its tidying up short."""
        if self.task and not self.closed:
            self.closed = True
            asyncio.get_running_loop().remove_reader(self.channel)
            self.task.cancel()


class PairingDesk:
    def __init__(self, context: Context, bluetooth: Bluetooth, is_service: bool) -> None:
        self._ledger = context.dispatcher.ledger
        self._bluetooth = bluetooth
        self._is_service = is_service
        self._inspect = partial(
            Inspection, context.backend, lambda: context.configuration.classifier
        )
        self._opening: Opening | None = None
        self._one_at_a_time = asyncio.Lock()

    async def open(self, user: int, seconds: float, check: Callable[[], None]) -> socket.socket:
        """Return the opener's socket. `check` raises if the caller has gone while we waited."""
        if not 0 < seconds <= LONGEST_WINDOW:
            raise errors.InvalidArgument(f"a pairing window lasts up to {LONGEST_WINDOW:g} seconds")
        async with self._one_at_a_time, AsyncExitStack() as stack:
            await self._require_no_window()
            bluez = await stack.enter_async_context(self._bluetooth.open())
            bluez.require_adapters()
            if self._bluetooth.bus == "system" and not self._is_service:
                raise errors.Failed("only the installed service can pair: it needs its udev rules")
            check()
            ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            ours.setblocking(False)
            self._opening = opening = Opening(user, ours)
            spawn(self._run(opening, bluez, seconds, stack.pop_all()))
            return theirs

    def end_for(self, user: int) -> None:
        if self._opening and self._opening.user == user and not self._opening.closed:
            self._opening.report(PairingProgress("failed", "its user is no longer active"))
            self._opening.close()

    async def paired_pads(self) -> list[PairedPad]:
        async with self._bluetooth.open() as bluez:
            pads = _paired_pads(bluez)
        seats = self._ledger.seats_by_serial()
        return [
            PairedPad(own.name, own.address, own.connected, own.trusted, seats.get(own.address, 0))
            for own in pads
        ]

    async def forget(self, address: str) -> None:
        async with self._bluetooth.open() as bluez:
            remotes = [own for own in _paired_pads(bluez) if own.address == address.lower()]
            if not remotes:
                raise errors.UnknownDevice(f"no paired pad has the address {excerpt(address)}")
            for remote in remotes:
                await bluez.remove(remote)
                self._bluetooth.notes.allow_keys(remote.address)
                log.info(f"{remote.name} is no longer paired")

    async def _require_no_window(self) -> None:
        if (earlier := self._opening) and earlier.task and earlier.closed:
            await asyncio.wait([earlier.task], timeout=TIDYING_PATIENCE)
        if self._opening:
            raise errors.PairingBusy("another program is pairing a pad just now")

    async def _run(
        self, opening: Opening, bluez: BlueZ, seconds: float, connection: AsyncExitStack
    ) -> None:
        loop, notes = asyncio.get_running_loop(), self._bluetooth.notes
        opening.task = asyncio.current_task()
        loop.add_reader(opening.channel, opening.close)
        try:
            async with connection:
                outcome = await Window(bluez, notes, self._inspect, opening.report).run(seconds)
            opening.report(outcome)
        except errors.PadseatError as error:
            opening.report(PairingProgress("failed", str(error)))
        finally:
            loop.remove_reader(opening.channel)
            opening.channel.close()
            self._opening = None
            for task, address in notes.unfinished:
                if task == "remove":  # BlueZ failed us while a device was on trial.
                    spawn(self._bluetooth.finish(task, address))


def _paired_pads(bluez: BlueZ) -> list[Remote]:
    bluez.require_adapters()
    return [own for own in bluez.remotes if own.paired and own.claims_to_be_pad]
