"""Keeps as many virtual pads as are wanted: those of seats 1 to N, in order, and of one kind."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import structlog

from padseatd.devices.hardware.backend import Backend
from padseatd.outputs.numbering import Numbering
from padseatd.outputs.rumble import GameEffects, SeatRumble
from padseatd.outputs.target import Target, VirtualPad
from padseatd.relay.encoders import ENCODERS, REST
from padseatd.relay.link import RelayLink
from padseatd.relay.messages import AttachPad, DetachPad
from padseatd.system import notify
from padseatd.system.helper_client import RETRY, HelperAway
from padseatd.tasks import Reconciler

log = structlog.get_logger()

LINGER = 3.0
"""A dongle that enumerates twice should not make every game see its pads go and come."""

ANNOUNCE_TIMEOUT = 10.0

PACE = 1.0
"""A running Wine mixes up pads that come while it is still setting up the last one."""


@dataclass(frozen=True)
class Made:
    target: Target
    seat: int
    pad: VirtualPad

    @property
    def name(self) -> str:
        return f"{self.target.name}{self.seat}"


class VirtualPads:
    """`kinds` has the targets for each kind: the first that works is used."""

    def __init__(
        self,
        kinds: dict[str, list[Target]],
        numbering: Numbering | None,
        relay: RelayLink,
        backend: Backend,
        rumbles: dict[int, SeatRumble],
        on_change: Callable[[], None],
    ) -> None:
        self.pads: list[Made] = []
        self.sensors: list[Made] = []
        self.usable: bool | None = None if kinds else False
        """Whether pads can be made, once that is known."""
        self.announced = asyncio.Event()
        """To be set whenever udev announces a node."""
        self.work = Reconciler(self._reconcile)
        self._kinds = kinds
        self._numbering = numbering
        self._relay = relay
        self._backend = backend
        self._rumbles = rumbles
        self._on_change = on_change
        self._kind = ""
        self._wanted = self._seats = 0
        self._shrink_at: float | None = 0.0
        self._check_wanted = self._replace = False

    @property
    def all(self) -> list[Made]:
        return self.pads + self.sensors

    def parts_wanted(self, seat: int) -> set[str]:
        listened_to = (made for made in self.all if made.seat == seat and made.pad.is_open)
        return {part for made in listened_to for part in made.target.parts}

    def adopt(
        self, stored: dict[str, int], effects: dict[int, GameEffects], opened: list[str]
    ) -> None:
        """Take over the pads that systemd kept alive through a restart, whatever their kind."""
        targets = [target for own in self._kinds.values() for target in own]
        target = next((own for own in targets if f"{own.name}1" in stored), None)
        for row, own in ((self.pads, target), (self.sensors, target.sensors if target else None)):
            with suppress(OSError):
                while own and (name := f"{own.name}{len(row) + 1}") in stored:
                    made = Made(own, len(row) + 1, own.adopt(len(row) + 1, stored[name]))
                    del stored[name]
                    made.pad.is_open, self.usable = name in opened, True
                    if row is self.pads and made.seat in effects:
                        self._rumbles[made.seat].restore(effects[made.seat])
                    self._attach(row, made)
        self._wanted = len(self.pads)
        for name, fd in stored.items():
            notify.unstore(name)
            os.close(fd)

    def choose(self, kind: str, replace: bool) -> None:
        """Make pads of this kind from now on, and with `replace` remake those of another."""
        self._kind, self._check_wanted = kind, True
        self._replace |= replace
        self.work.request()

    def want(self, count: int, seats: int, at_once: bool = False) -> None:
        """Unless `at_once`, pads stay for a moment, and for as long as a program has them open."""
        self._seats = seats
        if count != self._wanted or at_once != (self._shrink_at is None):
            self._wanted = count
            self._shrink_at = None if at_once else asyncio.get_running_loop().time() + LINGER
            self.work.request()

    def rest(self) -> None:
        """Do what the relay does as it ends, for when it has died instead."""
        for made in self.all:
            with suppress(OSError):
                ENCODERS[made.target.encoder](made.pad.fd).overwrite(0, REST)

    async def _reconcile(self) -> None:
        replace, self._replace = self._replace, False
        if replace and self.pads and self.pads[0].target.name != self._kinds[self._kind][0].name:
            await self._shrink_to(0)
        if self._shrink_at is None:
            await self._shrink_to(self._wanted)
        elif len(self.pads) > self._wanted:
            if (wait := self._shrink_at - asyncio.get_running_loop().time()) > 0:
                self.work.request_in(wait)
            # A running Wine never finds pads that are made again.
            elif not any(made.pad.is_open for made in self.pads[self._wanted :]):
                await self._shrink_to(self._wanted)
        try:
            if self._kinds and self._check_wanted:
                await self._number(Numbering.check)
                self._check_wanted, self.usable = False, True
                self._on_change()
            if self.usable and self._kind:
                await self._grow(paced=bool(self._numbering) and not replace)
        except HelperAway as error:
            log.debug(f"virtual pads have to wait: {error}")
            self.work.request_in(RETRY)
        except OSError as error:
            self._check_wanted = self.usable = False
            log.warning(
                f"/dev/uinput cannot be used ({error.strerror}), so there are no virtual pads and "
                "nothing is hidden; D-Bus clients work as usual. To mend it, run 'modprobe uinput' "
                "and then 'systemctl reload padseatd'"
            )
        self._on_change()

    async def _grow(self, paced: bool) -> None:
        try:
            if self._wanted and not self.pads:
                await self._number(lambda numbering: numbering.make_room(2 * self._seats))
                await self._create_first()
                if paced:  # Whether a program is running shows only when it opens this pad.
                    await self._wait_for_programs()
            while self.pads and len(self.pads) < self._wanted:
                await self._create_next(self.pads, self.pads[0].target)
                if paced and self.pads[0].pad.is_open:
                    await self._wait_for_programs()
            # GLFW lists sensors among the pads, so they come after them all.
            sensors = self.pads[0].target.sensors if self.pads else None
            if sensors and len(self.sensors) < len(self.pads):
                await self._number(lambda numbering: numbering.go_after(self.pads[-1].pad.nodes))
                await self._number(lambda numbering: numbering.skip(self._seats - len(self.pads)))
            while sensors and len(self.sensors) < len(self.pads):
                await self._create_next(self.sensors, sensors)
        finally:
            await self._number(Numbering.release)

    async def _wait_for_programs(self) -> None:
        if len(self.pads) < self._wanted:
            await asyncio.sleep(PACE)

    async def _create_first(self) -> None:
        *preferred, last = self._kinds[self._kind]
        for target in preferred:
            try:
                return await self._create_next(self.pads, target)
            except HelperAway:
                raise
            except OSError as error:
                log.warning(
                    f"no virtual {target.name} pad can be made ({error.strerror}), "
                    "so a simpler kind is used; 'padseatctl doctor' says what games lose by that"
                )
        return await self._create_next(self.pads, last)

    async def _create_next(self, row: list[Made], target: Target) -> None:
        seat = len(row) + 1
        if row:
            await self._number(lambda numbering: numbering.go_after(row[-1].pad.nodes))
        made = Made(target, seat, await asyncio.to_thread(target.create, seat))
        notify.store(made.name, made.pad.fd)
        self._attach(row, made)
        self._on_change()
        nodes = made.pad.nodes
        what = "a virtual pad" if row is self.pads else "virtual motion sensors"
        names = ", ".join(sorted(map(os.path.basename, nodes)))
        log.info(f"seat {seat} has {what}: {names}", seat=seat)
        # udev works in parallel, and a running game numbers pads as they are announced.
        with suppress(TimeoutError):
            async with asyncio.timeout(ANNOUNCE_TIMEOUT):
                while any(node not in self._backend.files for node in nodes):
                    self.announced.clear()
                    await self.announced.wait()

    def _attach(self, row: list[Made], made: Made) -> None:
        row.append(made)
        made.pad.serve(self._rumbles[made.seat], self._opened_or_closed)
        self._relay.call(AttachPad(made.seat, made.target.encoder), made.pad.fd)

    def _opened_or_closed(self) -> None:
        if len(self.pads) > self._wanted:
            self.work.request()
        self._on_change()

    async def _shrink_to(self, count: int) -> None:
        for row in (self.sensors, self.pads):
            while len(row) > count:
                made = row.pop()
                made.pad.stop()
                self._relay.call(DetachPad(made.seat, made.target.encoder))
                notify.unstore(made.name)
                if row is self.pads:
                    self._rumbles[made.seat].forget_games()
                    log.info(f"seat {made.seat} has no virtual pad any more", seat=made.seat)
                await asyncio.to_thread(made.pad.destroy)

    async def _number(self, step: Callable[[Numbering], None]) -> None:
        if self._numbering:
            await asyncio.to_thread(step, self._numbering)
