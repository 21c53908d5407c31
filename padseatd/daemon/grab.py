"""The kernel's exclusive grab on one open device."""

import time
from collections.abc import Callable
from contextlib import suppress

from padseatd.devices.hardware.backend import Handle
from padseatd.devices.hardware.slow_device import SlowDevice
from padseatd.tasks import Reconciler

SOONEST_RETRY, LATEST_RETRY = 0.03, 2.0
KEY_PATIENCE = 1.0
"""After this long a pad's unmapped key no longer counts: it may be a switch that stays on."""


class Grab:
    """Other readers keep whatever they saw last, so a device is grabbed only while at rest.

    `on_rival` is told whether another program holds the grab, and says whether to keep looking.
    """

    def __init__(
        self,
        device: SlowDevice,
        is_keyboard: bool,
        is_at_rest: Callable[[], bool],
        on_rival: Callable[[bool], bool],
    ) -> None:
        self.work = Reconciler(self._reconcile)
        self._device = device
        self._is_keyboard = is_keyboard
        self._is_at_rest = is_at_rest
        self._on_rival = on_rival
        self._wanted = self._held = self._probe_wanted = False
        self._wanted_since = 0.0

    def want(self, wanted: bool) -> None:
        if wanted != self._wanted:
            self._wanted, self._wanted_since = wanted, time.monotonic()
            self.work.request()

    def probe(self) -> None:
        """Find out whether another program holds the grab. Only taking it for a moment tells."""
        if not self._held and not self._is_keyboard:
            self._probe_wanted = True
            self.work.request()

    async def _reconcile(self) -> None:
        probing, self._probe_wanted = self._probe_wanted, False
        waited = time.monotonic() - self._wanted_since
        with suppress(OSError):  # The device has gone, which the relay reports.
            if self._held and not self._wanted:
                await self._device.call(lambda handle: handle.ungrab())
                self._held = False
            elif self._wanted and not self._held:
                self.work.request_in(min(LATEST_RETRY, SOONEST_RETRY + waited / 100))
                if self._is_at_rest():
                    no_keys = self._is_keyboard or waited < KEY_PATIENCE
                    outcome = await self._device.call(lambda handle: handle.grab(no_keys))
                    self._held = outcome == "taken"
                    if outcome != "key-down":
                        self._report(outcome == "held-elsewhere")
                        return
            if probing and not self._held:
                self._report(await self._device.call(_is_held_elsewhere))

    def _report(self, rival: bool) -> None:
        # The kernel does not say when a grab ends.
        if self._on_rival(rival):
            self._probe_wanted = True
            self.work.request_in(LATEST_RETRY)


def _is_held_elsewhere(handle: Handle) -> bool:
    if handle.grab(False) != "taken":
        return True
    handle.ungrab()
    return False
