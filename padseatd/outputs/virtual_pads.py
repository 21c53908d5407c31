"""Keeps the virtual pads that are wanted: those of seats 1 to N, in order, and of one kind.

Pads come and go one at a time, at the end of the row. Only a pad that is made again for its spare
buttons leaves a gap for a moment. Whatever cannot be made is left out, and never takes the others
with it.
"""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import structlog

from padseatd.devices.hardware.backend import Backend
from padseatd.outputs import store
from padseatd.outputs.kinds import Kinds, Made
from padseatd.outputs.numbering import Numbering, follows
from padseatd.outputs.pace import Pace, now
from padseatd.outputs.rumble import GameEffects, SeatRumble
from padseatd.outputs.target import Target
from padseatd.relay.encoders import ENCODERS, REST
from padseatd.relay.link import RelayLink
from padseatd.relay.messages import AttachPad, DetachPad
from padseatd.system import notify
from padseatd.system.helper_client import RETRY, HelperAway
from padseatd.tasks import Reconciler

log = structlog.get_logger()

LINGER = 3.0
"""A surplus pad stays this long, so that a dongle that enumerates twice unplugs nothing."""
RETRY_FAILED_PAD = 5.0
TRIES_FOR_ORDER = 3
ANNOUNCE_TIMEOUT = 10.0


@dataclass(frozen=True)
class Wanted:
    count: int = 0
    """Seats 1 to this have a pad."""
    with_motion: frozenset[int] = frozenset()
    """These seats have a use for motion sensors."""
    most: int = 0
    """The count may rise to this, so the seats up to here have their numbers reserved."""
    at_once: bool = False
    """Surplus pads do not linger."""
    spares: tuple[int, ...] = ()
    """For each seat, the highest spare button that its player's pad needs."""
    highest_spare: int = 0
    """Every virtual pad is to have this spare, as the pad that needs it may move to any seat."""

    def spare_of(self, seat: int) -> int:
        return self.spares[seat - 1] if seat <= len(self.spares) else 0


class VirtualPads:
    """`targets` has the targets of each kind. Simulated pads have no `numbering`."""

    def __init__(
        self,
        targets: dict[str, list[Target]],
        numbering: Numbering | None,
        relay: RelayLink,
        backend: Backend,
        rumbles: dict[int, SeatRumble],
        on_change: Callable[[], None],
    ) -> None:
        self.pads: list[Made] = []
        self.sensors: dict[int, Made] = {}
        """This maps a seat to the motion sensors beside its pad."""
        self.usable: bool | None = None if targets else False
        """Whether pads can be made, once that is known."""
        self.announced = asyncio.Event()
        """Set this whenever udev announces a node."""
        self.work = Reconciler(self._reconcile)
        self._store_check = Reconciler(self._check_store)
        self._kinds = Kinds(targets) if targets else None
        self._numbering = numbering
        self._relay = relay
        self._backend = backend
        self._rumbles = rumbles
        self._on_change = on_change
        self._kind = ""
        self._wanted: Wanted | None = None
        self._check_wanted = False
        self._remake_all = False
        self._asking_for_spares: set[int] = set()
        """These seats' players have pressed a spare that their virtual pads lack."""
        self._pace = Pace()
        self._linger_until = 0.0
        self._without_sensors: set[int] = set()
        """The seats whose sensors could not be made. They are tried again at the next check."""
        self._warnings: set[str] = set()

    @property
    def all(self) -> list[Made]:
        return [*self.pads, *self.sensors.values()]

    @property
    def last_seat(self) -> int:
        return self.pads[-1].seat if self.pads else 0

    @property
    def _watched(self) -> bool:
        return any(made.pad.is_open for made in self.pads)

    def parts_wanted(self, seat: int) -> set[str]:
        listened_to = (made for made in self.all if made.seat == seat and made.pad.is_open)
        return {part for made in listened_to for part in made.target.parts}

    def adopt(
        self, stored: dict[str, int], effects: dict[int, GameEffects], opened: list[str]
    ) -> None:
        """Take over the devices that systemd kept alive through a restart, whatever their kind."""
        with suppress(OSError):
            while self._kinds and (made := self._kinds.adopt(len(self.pads) + 1, stored)):
                self.pads.append(made)
                self.usable = True
                if made.seat in effects:
                    self._rumbles[made.seat].restore(effects[made.seat])
        for made in self.pads:
            if (target := made.target.sensors) and (name := f"{target.name}{made.seat}") in stored:
                pad = target.adopt(made.seat, stored.pop(name))
                self.sensors[made.seat] = replace(made, target=target, pad=pad, name=name)
        for made in self.all:
            made.pad.is_open |= made.name in opened
            self._attach(made)
        if self._numbering:
            self._numbering.adopt(stored)
        for name, fd in stored.items():
            notify.unstore(name)
            os.close(fd)

    def choose(self, kind: str) -> None:
        """Have pads of this kind from now on, and look again at what the system offers."""
        self._kind, self._check_wanted = kind, True
        self.work.request()

    def want(self, wanted: Wanted) -> None:
        if wanted != self._wanted:
            self._wanted = wanted
            self._linger_until = 0.0 if wanted.at_once else now() + LINGER
            self.work.request()

    def short_of_spares(self, wanted: Wanted) -> set[int]:
        """The seats whose pads need spares that their virtual pads lack."""
        return {made.seat for made in self.pads if made.lacks_spare(wanted.spare_of(made.seat))}

    def spare_pressed(self, seat: int) -> None:
        """Many spares are never pressed, so a running game loses a pad to them only at a press."""
        if self._wanted and seat in self.short_of_spares(self._wanted) - self._asking_for_spares:
            log.info(f"seat {seat}'s virtual pad is made again, with spare buttons", seat=seat)
            self._asking_for_spares.add(seat)
            self.work.request()

    def rest(self) -> None:
        """Do what the relay does as it ends, for when it has died instead."""
        for made in self.all:
            with suppress(OSError):
                ENCODERS[made.target.encoder](made.pad.fd).overwrite(0, REST)

    async def _reconcile(self) -> None:
        try:
            if self._check_wanted:
                await self._check()
            while self._wanted and await self._take_a_step(self._wanted):
                self._on_change()
            if self._wanted:
                await self._reserve(self._wanted)
        except HelperAway as error:
            log.debug(f"virtual pads have to wait: {error}")
            self.work.request_in(RETRY)
        finally:
            await self._number(lambda numbering: numbering.release_fillers())
        self._on_change()

    async def _check(self) -> None:
        if self._kinds is None:
            return
        self._without_sensors.clear()
        self._warnings.clear()
        try:
            if self.pads:
                self._remake_all |= await self._kinds.can_do_better(self.pads[-1])
            elif self._numbering:
                await asyncio.to_thread(self._numbering.check)
            self.usable = True
        except HelperAway:
            raise
        except OSError as error:
            self._give_up(f"/dev/uinput cannot be used ({error.strerror})", "run 'modprobe uinput'")
        self._check_wanted = False
        self._on_change()

    async def _take_a_step(self, wanted: Wanted) -> bool:
        """Make or remove one device, or wait for the time to do so. False means all is done."""
        lingering = self._linger_until > now()
        leaving = self._next_to_go(wanted, lingering)
        seat = min({*range(1, self.last_seat + 2)} - {made.seat for made in self.pads})
        grow = bool(self.usable and self._kind) and seat <= wanted.count
        if (leaving or grow) and self._numbering and (wait := self._pace.time_left(self._watched)):
            await asyncio.sleep(wait)
        elif leaving:
            await self._remove_pad(leaving, wanted)
        elif not (grow and await self._add_pad(seat, wanted)):
            if lingering and not grow:
                self.work.request_in(self._linger_until - now())
            return await self._adjust_sensors(wanted, lingering)
        return True

    def _next_to_go(self, wanted: Wanted, lingering: bool) -> Made | None:
        """A pad goes if it is surplus, or to be made again."""
        if (
            self._remake_all
            or any(self._kind not in ("", made.kind) for made in self.pads)
            or self._can_mend_spares(wanted, lingering)
            or (self.last_seat > wanted.count and not lingering)
        ):
            return self.pads[-1]
        asking = self._asking_for_spares & self.short_of_spares(wanted)
        if made := next((made for made in self.pads if made.seat in asking), None):
            return made if made.target.sorts_by_seat else self.pads[-1]
        return None

    def _can_mend_spares(self, wanted: Wanted, lingering: bool) -> bool:
        """Whether a pad has too few spares or too many, and can be made again unnoticed.

        The pads after it go as well, so no program may have any of them open.
        """
        for made in reversed(self.pads):
            if made.pad.is_open:
                return False
            unused = made.has_all_spares and wanted.highest_spare <= made.target.spare_count
            if made.lacks_spare(wanted.highest_spare) or (unused and not lingering):
                return True
        return False

    async def _adjust_sensors(self, wanted: Wanted, lingering: bool) -> bool:
        for made in self.pads:
            has_use = made.seat in wanted.with_motion
            if made.seat in self.sensors:
                # SDL finds a pad's sensors only as it opens the pad, so a game keeps those it has.
                if not (has_use or lingering or made.pad.is_open):
                    await self._destroy(self.sensors.pop(made.seat))
                    return True
            elif has_use and made.target.sensors and made.seat not in self._without_sensors:
                await self._add_sensors(made, made.target.sensors)
                return True
        return False

    async def _add_pad(self, seat: int, wanted: Wanted) -> bool:
        began = now()
        try:
            made = await self._create_in_order(seat, wanted)
        except HelperAway:
            raise
        except OSError as error:
            problem = f"no virtual pad can be made for seat {seat} ({error.strerror})"
            if self.pads:
                self._warn_once(f"{problem}; it is tried again every {RETRY_FAILED_PAD:g} s")
                self.work.request_in(RETRY_FAILED_PAD)
            else:
                self._give_up(problem, "see what 'padseatctl doctor' finds")
            return False
        self.pads.insert(seat - 1, made)
        self._introduce(made, "a virtual pad")
        await self._reserve(wanted)
        await self._until_announced(made)
        # Whether a program is running shows only once it has had time to open the first pad.
        self._pace.note_arrival(now() - began, seat == 1 or self._watched)
        return True

    async def _create_in_order(self, seat: int, wanted: Wanted) -> Made:
        """A device that goes just as the pad is made can leave it too low a number."""
        assert self._kinds
        if not self.pads:
            await self._number(lambda numbering: numbering.prepare_first_pad())
            return await self._kinds.create(self._kind, None, wanted.highest_spare)
        previous = self.pads[seat - 2] if seat > 1 else None
        nodes, tries_left = previous.pad.nodes if previous else [], TRIES_FOR_ORDER
        while True:
            await self._number(lambda numbering: numbering.prepare_pad(seat, nodes))
            made = await self._kinds.create(self._kind, previous, wanted.highest_spare)
            tries_left -= 1
            if follows(made.pad.nodes, nodes) or not tries_left:
                return made
            await asyncio.to_thread(made.pad.destroy)

    async def _add_sensors(self, owner: Made, target: Target) -> None:
        await self._number(lambda numbering: numbering.prepare_sensors(self.pads[-1].pad.nodes))
        seat = owner.seat
        try:
            pad = await asyncio.to_thread(target.create, seat)
        except HelperAway:
            raise
        except OSError as error:
            self._without_sensors.add(seat)
            log.warning(
                f"no motion sensors can be made for seat {seat} ({error.strerror}), so its pad "
                "has no gyro in games; 'padseatctl reload' tries again",
                seat=seat,
            )
            return
        self.sensors[seat] = replace(owner, target=target, pad=pad, name=f"{target.name}{seat}")
        self._introduce(self.sensors[seat], "virtual motion sensors")
        await self._until_announced(self.sensors[seat])

    async def _remove_pad(self, made: Made, wanted: Wanted) -> None:
        watched, seat = self._watched, made.seat
        if seat < self.last_seat:
            await self._number(lambda numbering: numbering.prepare_gap(made.pad.nodes))
        # The seat of a gap keeps its sensors, as SDL looks for them the moment the pad is back.
        highest_left = max((own.seat for own in self.pads if own is not made), default=0)
        for owner in [owner for owner in self.sensors if owner > highest_left]:
            await self._destroy(self.sensors.pop(owner))
        self.pads.remove(made)
        await self._destroy(made)
        self._rumbles[seat].forget_games()
        self._without_sensors.discard(seat)
        self._asking_for_spares.discard(seat)
        log.info(f"seat {seat} has no virtual pad any more", seat=seat)
        self._pace.note_departure(watched)
        self._remake_all &= bool(self.pads)
        await self._reserve(wanted)

    async def _reserve(self, wanted: Wanted) -> None:
        pads = {made.seat: made.pad.nodes for made in self.pads}
        await self._number(lambda numbering: numbering.reserve(wanted.most if pads else 0, pads))

    def _introduce(self, made: Made, what: str) -> None:
        notify.store(made.name, made.pad.fd)
        self._attach(made)
        self._on_change()
        self._store_check.request()
        names = ", ".join(sorted(map(os.path.basename, made.pad.nodes)))
        log.info(f"seat {made.seat} has {what}: {names}", seat=made.seat)

    def _attach(self, made: Made) -> None:
        made.pad.serve(self._rumbles[made.seat], self._opened_or_closed)
        self._relay.call(AttachPad(made.seat, made.target.encoder), made.pad.fd)

    async def _until_announced(self, made: Made) -> None:
        """udev works in parallel, and a running game numbers pads as they are announced."""
        with suppress(TimeoutError):
            async with asyncio.timeout(ANNOUNCE_TIMEOUT):
                while any(node not in self._backend.files for node in made.pad.nodes):
                    self.announced.clear()
                    await self.announced.wait()

    async def _destroy(self, made: Made) -> None:
        made.pad.stop()
        self._relay.call(DetachPad(made.seat, made.target.encoder))
        notify.unstore(made.name)
        await asyncio.to_thread(made.pad.destroy)

    def _opened_or_closed(self) -> None:
        if (wanted := self._wanted) and (
            self.sensors.keys() - wanted.with_motion or self._can_mend_spares(wanted, False)
        ):
            self.work.request()
        self._on_change()

    async def _number(self, step: Callable[[Numbering], None]) -> None:
        """A pad that is out of order is better than none, so a failure here stops nothing."""
        try:
            if self._numbering:
                await asyncio.to_thread(step, self._numbering)
        except HelperAway:
            raise
        except OSError as error:
            self._warn_once(
                f"no numbers can be reserved through /dev/uinput ({error.strerror}), so games may "
                "list the seats out of order; 'padseatctl doctor' says which"
            )

    async def _check_store(self) -> None:
        if not (self._numbering and "NOTIFY_SOCKET" in os.environ):
            return
        await self.work.done()
        devices = self.all
        expected = len(devices) + len(self._numbering.placeholders)
        kept = await store.count_kept("self")
        if self.work.busy or self.all != devices:
            self._store_check.request()
        elif kept is not None and kept < expected:
            self._warn_once(f"{store.NOT_KEPT}; {store.REMEDY}")

    def _give_up(self, problem: str, remedy: str) -> None:
        self.usable = False
        log.warning(
            f"{problem}, so there are no virtual pads and nothing is hidden; D-Bus clients work as "
            f"usual. To mend it, {remedy} and then run 'systemctl reload padseatd'"
        )

    def _warn_once(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings.add(message)
            log.warning(message)
