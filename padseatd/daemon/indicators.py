"""A pad's LEDs and its battery. Both are in sysfs, so neither waits for a slow rumble effect."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import structlog

from padseatd.devices.hardware.backend import UNREPORTED, Battery, Handle
from padseatd.protocol.colours import Colour
from padseatd.system.helper_client import RETRY, HelperAway
from padseatd.tasks import Reconciler

log = structlog.get_logger()


class Leds(Reconciler):
    """Each request shows the seat again. `on_shown` is told afterwards."""

    def __init__(self, node: str, on_shown: Callable[[], None]) -> None:
        super().__init__(self._show)
        self._node = node
        self._on_shown = on_shown
        self._handle: Handle | None = None
        self._seat: int | None = None
        self._light: Colour | None = None

    def use(self, handle: Handle | None) -> None:
        self._handle, self._seat = handle, None

    def want(self, seat: int | None, light: Colour | None = None) -> None:
        """Zero shows that the pad waits for a seat, and None leaves the LEDs alone."""
        if (seat, light) != (self._seat, self._light):
            self._seat, self._light = seat, light
            self.request()

    async def _show(self) -> None:
        if self._handle and self._seat is not None:
            try:
                await asyncio.to_thread(self._handle.show_seat, self._seat, self._light)
            except HelperAway:
                self.request_in(RETRY)
            except OSError as error:
                log.debug(f"{self._node}: the LEDs cannot be set: {error}")
            self._on_shown()


class BatteryGauge(Reconciler):
    """Each request reads the battery, and tells `on_level` if its level is known."""

    def __init__(self, on_level: Callable[[Battery], None]) -> None:
        super().__init__(self._read)
        self.handle: Handle | None = None
        self.exists = False
        """Whether the pad has been seen to have a battery."""
        self._on_level = on_level

    async def _read(self) -> None:
        if self.handle:
            with suppress(OSError):  # The pad has gone.
                charge = await asyncio.to_thread(self.handle.battery)
                self.exists |= charge is not None
                if charge and charge != UNREPORTED:
                    self._on_level(charge)
