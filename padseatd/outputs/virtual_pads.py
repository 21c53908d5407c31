"""Keeps as many virtual pads as are wanted: those of seats 1 to N, in order."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress

import structlog

from padseatd.devices.backend import Backend
from padseatd.devices.classify import OWN_PHYS
from padseatd.outputs import numbering, uinput
from padseatd.outputs.rumble import SeatRumble
from padseatd.outputs.uinput import Uinput
from padseatd.outputs.virtual_pad import VirtualPad
from padseatd.relay.link import RelayLink
from padseatd.system import notify
from padseatd.tasks import Chore

log = structlog.get_logger()

LINGER = 3.0
"""A dongle that enumerates twice should not make every game see its pads go and come."""

ANNOUNCE_TIMEOUT = 10.0


class VirtualPads:
    def __init__(
        self,
        open_uinput: Callable[[], int] | None,
        relay: RelayLink,
        backend: Backend,
        rumbles: dict[int, SeatRumble],
    ) -> None:
        self.pads: list[VirtualPad] = []
        self.usable = False
        self.on_change: Callable[[], None] = lambda: None
        self.on_effects: Callable[[], None] = lambda: None
        self.announced = asyncio.Event()
        """To be set whenever udev announces a node."""
        self.chore = Chore(self._reconcile)
        self._open_uinput = open_uinput
        self._relay = relay
        self._backend = backend
        self._rumbles = rumbles
        self._wanted = 0
        self._shrink_at = 0.0

    def adopt(self, stored: dict[str, int]) -> None:
        """Take over the pads that systemd kept alive through a restart."""
        with suppress(OSError):
            while (name := f"pad{len(self.pads) + 1}") in stored:
                self._attach(Uinput(stored[name])).sweep()
                del stored[name]
        self._wanted = len(self.pads)
        for name, fd in stored.items():
            notify.unstore(name)
            os.close(fd)

    async def check(self) -> None:
        """Find out whether pads can be made."""
        if self._open_uinput:
            try:
                os.close(await asyncio.to_thread(self._open_uinput))
                self.usable = True
            except OSError as error:
                self._give_up(error)

    def want(self, count: int, linger: bool) -> None:
        loop = asyncio.get_running_loop()
        count = count if self.usable else 0
        if count != self._wanted or (not linger and self._shrink_at > loop.time()):
            self._wanted = count
            self._shrink_at = loop.time() + LINGER * linger
            self.chore.request()

    async def _reconcile(self) -> None:
        wait = self._shrink_at - asyncio.get_running_loop().time()
        if len(self.pads) > self._wanted and wait > 0:
            self.chore.request_in(wait)
            return
        while len(self.pads) > self._wanted:
            await self._destroy_last()
        if len(self.pads) < self._wanted and self._open_uinput:
            try:
                missing = self._wanted - len(self.pads)
                await asyncio.to_thread(numbering.skip_digit_boundary, self._open_uinput, missing)
                while len(self.pads) < self._wanted:
                    await self._create_next(self._open_uinput)
            except OSError as error:
                self._give_up(error)
        self.on_change()

    async def _create_next(self, open_uinput: Callable[[], int]) -> None:
        seat = len(self.pads) + 1

        def create() -> Uinput:
            return Uinput.create(open_uinput(), uinput.seat_pad(seat), f"{OWN_PHYS}seat{seat}")

        earlier = self.pads[-1].device if self.pads else None
        device = await asyncio.to_thread(numbering.create_after, earlier, open_uinput, create)
        notify.store(f"pad{seat}", device.fd)
        self._attach(device)
        log.info(f"seat {seat} has a virtual pad: {', '.join(sorted(device.nodes))}", seat=seat)
        # udev works in parallel, and a running game numbers pads as they are announced.
        with suppress(TimeoutError):
            async with asyncio.timeout(ANNOUNCE_TIMEOUT):
                while any(f"{device.syspath}/{n}" not in self._backend.files for n in device.nodes):
                    self.announced.clear()
                    await self.announced.wait()

    def _attach(self, device: Uinput) -> VirtualPad:
        seat = len(self.pads) + 1
        pad = VirtualPad(device, self._rumbles[seat], self.on_effects)
        self.pads.append(pad)
        self._relay.attach_pad(seat, device.fd)
        return pad

    async def _destroy_last(self) -> None:
        seat, pad = len(self.pads), self.pads.pop()
        pad.stop()
        self._relay.detach_pad(seat)
        notify.unstore(f"pad{seat}")
        await asyncio.to_thread(pad.device.destroy)
        log.info(f"seat {seat} has no virtual pad any more", seat=seat)

    def _give_up(self, error: OSError) -> None:
        self.usable = False
        log.warning(
            f"/dev/uinput cannot be used ({error.strerror}), so there are no virtual pads and "
            "nothing is hidden; D-Bus clients work as usual. To mend it, run 'modprobe uinput' "
            "and then 'systemctl reload padseatd'"
        )
