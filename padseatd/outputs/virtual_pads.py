"""Keeps as many virtual pads as are wanted: those of seats 1 to N, in order."""

import asyncio
import logging
import os
from collections.abc import Callable
from contextlib import suppress

from padseatd.devices.backend import Backend
from padseatd.outputs.rumble import GameEffects, SeatRumble
from padseatd.outputs.target import Target, VirtualPad
from padseatd.relay.encoders import ENCODERS, REST
from padseatd.relay.link import RelayLink
from padseatd.relay.messages import AttachPad, DetachPad
from padseatd.system import notify
from padseatd.system.helper_client import RETRY, HelperAway
from padseatd.tasks import Reconciler

log = logging.getLogger(__name__)

LINGER = 3.0
"""A dongle that enumerates twice should not make every game see its pads go and come."""

ANNOUNCE_TIMEOUT = 10.0


class VirtualPads:
    def __init__(
        self,
        target: Target | None,
        relay: RelayLink,
        backend: Backend,
        rumbles: dict[int, SeatRumble],
        on_change: Callable[[], None],
    ) -> None:
        self.pads: list[VirtualPad] = []
        self.usable: bool | None = None if target else False
        """Whether pads can be made, once that is known."""
        self.announced = asyncio.Event()
        """To be set whenever udev announces a node."""
        self.work = Reconciler(self._reconcile)
        self._target = target
        self._relay = relay
        self._backend = backend
        self._rumbles = rumbles
        self._on_change = on_change
        self._wanted = 0
        self._shrink_at = 0.0
        self._check_wanted = False

    def adopt(self, stored: dict[str, int], effects: dict[int, GameEffects]) -> None:
        """Take over the pads that systemd kept alive through a restart."""
        with suppress(OSError):
            while self._target and (name := f"pad{len(self.pads) + 1}") in stored:
                pad, seat = self._target.adopt(stored[name]), len(self.pads) + 1
                if seat in effects:
                    self._rumbles[seat].restore(effects[seat])
                self._attach(self._target, pad)
                self.usable = True
                del stored[name]
        self._wanted = len(self.pads)
        for name, fd in stored.items():
            notify.unstore(name)
            os.close(fd)

    def check(self) -> None:
        """Find out afresh whether pads can be made."""
        self._check_wanted = True
        self.work.request()

    def want(self, count: int, linger: bool) -> None:
        now = asyncio.get_running_loop().time()
        if count != self._wanted or (not linger and self._shrink_at > now):
            self._wanted = count
            self._shrink_at = now + LINGER if linger else now
            self.work.request()

    def rest(self) -> None:
        """Do what the relay does as it ends, for when it has died instead."""
        for pad in self.pads:
            assert self._target
            with suppress(OSError):
                ENCODERS[self._target.encoder](pad.fd).overwrite(0, REST)

    async def _reconcile(self) -> None:
        wait = self._shrink_at - asyncio.get_running_loop().time()
        if len(self.pads) > self._wanted and wait > 0:
            self.work.request_in(wait)
        while len(self.pads) > self._wanted and wait <= 0:
            await self._destroy_last()
        try:
            if self._target and self._check_wanted:
                await asyncio.to_thread(self._target.check)
                self._check_wanted, self.usable = False, True
                self._on_change()
            while self._target and self.usable and len(self.pads) < self._wanted:
                await self._create_next(self._target)
        except HelperAway as error:
            log.debug(f"virtual pads have to wait: {error}")
            self.work.request_in(RETRY)
            return
        except OSError as error:
            self._check_wanted = self.usable = False
            log.warning(
                f"/dev/uinput cannot be used ({error.strerror}), so there are no virtual pads and "
                "nothing is hidden; D-Bus clients work as usual. To mend it, run 'modprobe uinput' "
                "and then 'systemctl reload padseatd'"
            )
        self._on_change()

    async def _create_next(self, target: Target) -> None:
        seat, earlier = len(self.pads) + 1, self.pads[-1] if self.pads else None
        pad = await asyncio.to_thread(target.create, seat, self._wanted, earlier)
        notify.store(f"pad{seat}", pad.fd)
        self._attach(target, pad)
        names = ", ".join(sorted(map(os.path.basename, pad.nodes)))
        log.info(f"seat {seat} has a virtual pad: {names}", extra={"fields": {"seat": seat}})
        # udev works in parallel, and a running game numbers pads as they are announced.
        with suppress(TimeoutError):
            async with asyncio.timeout(ANNOUNCE_TIMEOUT):
                while any(node not in self._backend.files for node in pad.nodes):
                    self.announced.clear()
                    await self.announced.wait()

    def _attach(self, target: Target, pad: VirtualPad) -> None:
        self.pads.append(pad)
        seat = len(self.pads)
        pad.serve(self._rumbles[seat])
        self._relay.call(AttachPad(seat, target.encoder), pad.fd)

    async def _destroy_last(self) -> None:
        seat, pad = len(self.pads), self.pads.pop()
        pad.stop()
        self._rumbles[seat].forget_games()
        self._relay.call(DetachPad(seat))
        notify.unstore(f"pad{seat}")
        await asyncio.to_thread(pad.destroy)
        log.info(f"seat {seat} has no virtual pad any more", extra={"fields": {"seat": seat}})
