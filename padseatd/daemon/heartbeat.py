"""The daemon's steady beat, which feeds the watchdogs, and its pause for system sleep."""

import asyncio
import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import structlog

from padseatd.daemon.controller import Context
from padseatd.daemon.discovery import Discovery
from padseatd.daemon.restart import RestartState
from padseatd.outputs.virtual_pads import VirtualPads
from padseatd.system import notify
from padseatd.system.lease import HEARTBEAT, Lease

log = structlog.get_logger()

BATTERY_BEATS = 2
"""Most drivers do not announce a change of level, so batteries are read on every second beat."""


@dataclass(frozen=True)
class Heartbeat:
    context: Context
    lease: Lease
    discovery: Discovery
    virtual_pads: VirtualPads
    restart: RestartState
    check_use: Callable[[], None]

    async def run(self) -> None:
        """Each beat has been through the relay's loop, so it vouches for both processes."""
        dispatcher = self.context.dispatcher
        for beat in count():
            dispatcher.tick()
            self.lease.beat(sleeping=dispatcher.clock.paused)
            for made in self.virtual_pads.pads:
                made.pad.beat()
            for controller in self.discovery.controllers.values():
                controller.beat(read_battery=beat % BATTERY_BEATS == 0)
            self.check_use()
            await asyncio.sleep(min(HEARTBEAT, notify.watchdog_time() / 2 or math.inf))

    def set_sleeping(self, sleeping: bool) -> None:
        dispatcher = self.context.dispatcher
        if sleeping != dispatcher.clock.paused:
            dispatcher.tick()
            dispatcher.clock.pause(sleeping)
            self.lease.beat(sleeping)
            log.info("the system is going to sleep" if sleeping else "the system has woken")
            dispatcher.tick()
            if not sleeping:
                self.context.backend.rescan()
            self.restart.save()
