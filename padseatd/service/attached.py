"""One present device: its descriptor, and everything slow that is done with it.

A call into a device can block for many seconds, so each runs in a thread, one at a time for a
device. Nothing waits for another device.
"""

import asyncio
import errno
import os
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from evdev import ecodes

from padseatd.devices.backend import Handle, Rumble
from padseatd.devices.classify import Verdict
from padseatd.devices.node import Node
from padseatd.outputs.motor import Motor
from padseatd.roster import presence
from padseatd.service.hub import Hub
from padseatd.service.plans import Plan
from padseatd.tasks import Chore

R = TypeVar("R")

KEY_DOWN_RETRY = 0.03
PAD_GRAB_PATIENCE = 1.0
"""A pad is grabbed after this long even with a button down. A keyboard never is."""
FOREIGN_GRAB_RETRY = 2.0


class Attached:
    def __init__(self, node: Node, verdict: Verdict, hub: Hub) -> None:
        self.node = node
        self.verdict = verdict
        self.id = ""
        """The roster's id for it. A pad's motion and touchpad nodes get none."""
        self.handle: Handle | None = None
        self.failure = ""
        """Why it could not be opened."""
        self.plan: Plan | None = None
        """None while the relay is not reading it."""
        self.captures = 0
        """How many raw readers have it. They get its input instead of the roster and the seat."""
        self.escaped = False
        """The escape chord has ended a keyboard's grab."""
        self.motor: Motor | None = None
        self.has_battery = False
        self.battery = Chore(self._read_battery)
        self.grab = Chore(self._settle_grab)
        self.leds = Chore(self._settle_leds)
        self._hub = hub
        self._lane = asyncio.Lock()
        self._grab_wanted = self._grabbed = self._probe_wanted = False
        self._grab_wanted_since = 0.0
        self._seat_wanted: int | None = None

    @property
    def is_keyboard(self) -> bool:
        return self.verdict.kind == "keyboard"

    def take(self, handle: Handle) -> None:
        self.handle = handle
        self._grab_wanted = self._grabbed = self.escaped = False
        self._seat_wanted = None
        if self.node.description.effects & {ecodes.FF_RUMBLE, ecodes.FF_PERIODIC}:
            self.motor = Motor(self.call)

    async def call(self, work: Callable[[Handle], R]) -> R:
        handle = self.handle
        async with self._lane:
            if handle is None or handle is not self.handle:
                raise OSError(errno.ENODEV, os.strerror(errno.ENODEV))
            return await asyncio.to_thread(work, handle)

    async def close(self) -> None:
        """Closing ends the grab and the rumble."""
        handle, self.handle, self.motor = self.handle, None, None
        if handle:
            async with self._lane:
                await asyncio.to_thread(handle.close)

    def want_grab(self, wanted: bool) -> None:
        if wanted != self._grab_wanted:
            self._grab_wanted = wanted
            self._grab_wanted_since = asyncio.get_running_loop().time()
            self.grab.request()

    def probe_grab(self) -> None:
        """Find out whether another program holds the grab. Only taking it for a moment tells."""
        if self.handle and not self._grabbed and not self.is_keyboard:
            self._probe_wanted = True
            self.grab.request()

    def want_seat_shown(self, seat: int | None) -> None:
        if seat != self._seat_wanted:
            self._seat_wanted = seat
            self.leds.request()

    def cue(self, pulses: int, rumble: Rumble) -> None:
        if self.motor:
            self.motor.play("cue", rumble, pulses)

    async def _settle_grab(self) -> None:
        loop = asyncio.get_running_loop()
        probing, self._probe_wanted = self._probe_wanted, False
        with suppress(OSError):  # It has gone, which the relay reports.
            if self._grabbed and not self._grab_wanted:
                await self.call(lambda handle: handle.ungrab())
                self._grabbed = False
            elif self._grab_wanted and not self._grabbed:
                # Other readers would never see the release of a key that is down at the grab.
                patient = loop.time() - self._grab_wanted_since < PAD_GRAB_PATIENCE
                outcome = await self.call(lambda handle: handle.grab(patient or self.is_keyboard))
                self._grabbed = outcome == "taken"
                if outcome == "key-down":
                    self.grab.request_in(KEY_DOWN_RETRY)
                else:
                    self._report_foreign_grab(outcome == "held-elsewhere")
            elif probing and not self._grabbed:
                self._report_foreign_grab(await self.call(_is_grabbed_elsewhere))

    def _report_foreign_grab(self, foreign: bool) -> None:
        device = self._hub.ledger.state.devices.get(self.id)
        if device and device.grabbed_elsewhere != foreign:
            self._hub.run(presence.set_grabbed_elsewhere, self.id, foreign)
        # The kernel does not say when a grab ends, and a player is waiting for it.
        if device and foreign and self._hub.ledger.owners_of(device):
            self._probe_wanted = True
            self.grab.request_in(FOREIGN_GRAB_RETRY)

    # LEDs and the battery are in sysfs, and need not queue behind a slow effect upload.

    async def _settle_leds(self) -> None:
        if self.handle and self._seat_wanted is not None:
            with suppress(OSError):
                await asyncio.to_thread(self.handle.show_seat, self._seat_wanted)

    async def _read_battery(self) -> None:
        if self.handle and not self.is_keyboard:
            with suppress(OSError, ValueError):  # It has not reported a level yet.
                battery = await asyncio.to_thread(self.handle.battery)
                self.has_battery |= battery is not None
                if battery and self.id in self._hub.ledger.state.devices:
                    self._hub.run(presence.set_battery, self.id, *battery)


def _is_grabbed_elsewhere(handle: Handle) -> bool:
    if handle.grab(False) != "taken":
        return True
    handle.ungrab()
    return False
