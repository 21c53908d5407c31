"""Makes a virtual pad of a kind, with the best of that kind's targets that works."""

import asyncio
from dataclasses import dataclass

import structlog

from padseatd.outputs.target import Target, VirtualPad
from padseatd.system.helper_client import HelperAway

log = structlog.get_logger()


@dataclass(frozen=True)
class Made:
    kind: str
    """The kind that was asked for. A simpler target may stand in for it."""
    target: Target
    seat: int
    pad: VirtualPad
    name: str
    """The pad has this name in systemd's store."""
    has_all_spares: bool = False
    """The pad was made by its target's `with_spares`."""

    def lacks_spare(self, number: int) -> bool:
        """Whether it would get this spare by being made again."""
        return not self.has_all_spares and _needs_all_spares(self.target, number)


class Kinds:
    """`targets` has each kind's targets, from the best to the simplest."""

    def __init__(self, targets: dict[str, list[Target]]) -> None:
        self._targets = targets
        self._unavailable: set[str] = set()
        """The names of the targets that lacked something when they were last checked."""

    def adopt(self, seat: int, stored: dict[str, int]) -> Made | None:
        """Take the seat's pad out of the descriptors that systemd kept. May raise OSError."""
        for kind, targets in self._targets.items():
            for target in targets:
                for all_spares in (False, True):
                    if (name := self._store_name(kind, target, seat, all_spares)) in stored:
                        pad = target.adopt(seat, stored[name])
                        del stored[name]
                        return Made(kind, target, seat, pad, name, all_spares)
        return None

    async def create(self, kind: str, previous: Made | None, highest_spare: int) -> Made:
        """Make the pad that follows `previous`, or raise the simplest target's OSError.

        Programs misorder a mixture, so a seat never gets a better target than the one before it.
        """
        seat, targets = previous.seat + 1 if previous else 1, self._targets[kind]
        *better, simplest = targets[targets.index(previous.target) if previous else 0 :]
        failures = []
        for target in better:
            try:
                made = await self._create(kind, target, seat, highest_spare)
                break
            except HelperAway:
                raise
            except OSError as error:
                await self._check(target)
                failures.append((target.name, error.strerror))
        else:
            made = await self._create(kind, simplest, seat, highest_spare)
        for name, cause in failures:
            log.warning(
                f"no virtual {name} pad can be made for seat {seat} ({cause}), so a simpler kind "
                "is used; 'padseatctl doctor' says what games lose by that",
                seat=seat,
            )
        return made

    async def can_do_better(self, made: Made) -> bool:
        """Whether something has come that a better target lacked, such as a kernel module."""
        targets, lacking = self._targets[made.kind], set(self._unavailable)
        better = targets[: targets.index(made.target)]
        for target in better:
            await self._check(target)
        return any(target.name in lacking - self._unavailable for target in better)

    async def _create(self, kind: str, target: Target, seat: int, highest_spare: int) -> Made:
        all_spares = _needs_all_spares(target, highest_spare)
        maker = target.with_spares if all_spares and target.with_spares else target
        pad = await asyncio.to_thread(maker.create, seat)
        name = self._store_name(kind, target, seat, all_spares)
        return Made(kind, target, seat, pad, name, all_spares)

    async def _check(self, target: Target) -> None:
        try:
            await asyncio.to_thread(target.check)
            self._unavailable.discard(target.name)
        except HelperAway:
            raise
        except OSError:
            self._unavailable.add(target.name)

    def _store_name(self, kind: str, target: Target, seat: int, all_spares: bool) -> str:
        """The name tells the next daemon which kind the pad was made for."""
        first_user = next(own for own, targets in self._targets.items() if target in targets)
        name = f"{target.name}{seat}-with-spares" if all_spares else f"{target.name}{seat}"
        return name if kind == first_user else f"{name}-for-{kind}"


def _needs_all_spares(target: Target, highest_spare: int) -> bool:
    return highest_spare > target.spare_count and target.with_spares is not None
