"""Drives one physical pad's rumble, without ever making its caller wait."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from padseatd.devices.hardware.backend import Handle, Rumble
from padseatd.tasks import Reconciler

Order = tuple[Rumble | None, int | None]
"""The effect, or None to erase it; and how often to play it, or None to leave it as it is."""


class Motor:
    """While a slow pad is busy, newer orders for an effect replace older ones."""

    def __init__(
        self, run: Callable[[Callable[[Handle], None]], Awaitable[None]], single: bool = False
    ) -> None:
        """`single` is for a Joy-Con, whose one motor hears only one of the two magnitudes."""
        self._single = single
        self._run = run
        self._orders: dict[str, Order] = {}
        self._loaded: dict[str, tuple[int, Rumble]] = {}
        self._chore = Reconciler(self._send)

    def play(self, name: str, rumble: Rumble, count: int) -> None:
        """A count of zero stops the effect."""
        self._order(name, (rumble, count))

    def update(self, name: str, rumble: Rumble) -> None:
        self._order(name, (rumble, self._orders.get(name, (None, None))[1]))

    def erase(self, name: str) -> None:
        self._order(name, (None, 0))  # An update that replaces this order keeps the stop.

    async def done(self) -> None:
        await self._chore.done()

    def _order(self, name: str, order: Order) -> None:
        self._orders[name] = order
        self._chore.request()

    async def _send(self) -> None:
        orders, self._orders = self._orders, {}

        def carry_out(handle: Handle) -> None:
            for name, order in orders.items():
                with suppress(OSError):  # The pad has gone, or has no room for the effect.
                    self._carry_out(handle, name, *order)

        with suppress(OSError):
            await self._run(carry_out)

    def _carry_out(
        self, handle: Handle, name: str, rumble: Rumble | None, count: int | None
    ) -> None:
        slot, loaded = self._loaded.get(name, (-1, None))
        if rumble is None:
            if self._loaded.pop(name, None):
                handle.erase(slot)
            return
        if loaded is None and not count:
            return
        if self._single:
            rumble = rumble._replace(strong=max(rumble[:2]), weak=max(rumble[:2]))
        # The kernel forgets to stop the motors for an effect that it has just been told to change.
        if rumble != loaded and count != 0:
            slot = handle.upload(rumble, slot)
            self._loaded[name] = (slot, rumble)
        if count is not None:
            handle.play(slot, count)
