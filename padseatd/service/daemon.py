"""Assembles the daemon, and starts, reloads and stops it. The bus is a layer above this."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NoReturn

import structlog

from padseatd import errors, files
from padseatd.config import load as config_file
from padseatd.devices import mappings, sdl_mapping
from padseatd.devices.backend import Backend
from padseatd.devices.classify import Classifier
from padseatd.devices.kernel import KernelBackend
from padseatd.input_event import RawEvent
from padseatd.outputs.rumble import CALL, SeatRumble
from padseatd.outputs.streams import Streams
from padseatd.outputs.virtual_pads import VirtualPads
from padseatd.recording.recorder import Recorder
from padseatd.relay.link import RelayLink
from padseatd.roster import roster
from padseatd.roster.model import Event
from padseatd.roster.settings import MAX_SEATS
from padseatd.service import saved_state
from padseatd.service.attached import Attached
from padseatd.service.concealment import Concealment
from padseatd.service.feedback import Feedback
from padseatd.service.hub import Clock, Hub, log_events
from padseatd.service.inventory import Inventory
from padseatd.service.routing import Routing
from padseatd.service.saved_state import SavedEffects, SavedState
from padseatd.service.taps import Taps
from padseatd.system import notify
from padseatd.system.helper import UINPUT
from padseatd.system.helper_client import HelperClient
from padseatd.tasks import Chore

log = structlog.get_logger()

HEARTBEAT = 5.0
BATTERY_BEATS = 2
"""Most drivers do not announce a change of level, so batteries are read on the heartbeat."""
EFFECT_SAVE_PERIOD = 0.5


@dataclass(frozen=True)
class Paths:
    config: Path
    state: Path
    """For saved mappings."""
    config_required: bool = False
    runtime: Path | None = None
    """For what must outlive a restart, but not a reboot."""
    helper: str | None = None

    @property
    def saved_state(self) -> Path | None:
        return self.runtime / "state.json" if self.runtime else None

    @property
    def saved_mappings(self) -> Path:
        return self.state / "mappings.txt"


class Daemon:
    """Given a back end, the daemon touches no real device and makes no virtual pad."""

    def __init__(
        self, paths: Paths, on_relay_death: Callable[[], NoReturn], backend: Backend | None = None
    ) -> None:
        self.paths = paths
        self.config = config_file.load(paths.config, required=paths.config_required)
        self.relay = relay = RelayLink(on_relay_death)
        self._builtin = mappings.builtin_mappings(paths.runtime)
        self._helper = helper = HelperClient(paths.helper)
        open_uinput = None if backend else partial(helper.open, UINPUT)
        self.backend = backend or KernelBackend(helper.open)

        saved = saved_state.load(paths.saved_state)
        self.bus_id = saved.bus_id
        self.rumbles = {seat: SeatRumble(seat) for seat in range(1, MAX_SEATS + 1)}
        self._saved_effects = saved.effects
        clock = Clock(saved.clock_paused_for)
        self.hub = hub = Hub(self.config.roster_settings, saved.roster, clock, relay)
        self.inventory = Inventory(
            self.backend, hub, relay, self._classifier(), self.config.keyboard
        )
        self.streams = Streams(relay)
        self.virtual_pads = VirtualPads(open_uinput, relay, self.backend, self.rumbles)
        self.feedback = Feedback(hub, self.inventory, self.rumbles)
        self.taps = Taps(hub, relay, self.inventory)
        self._routing = Routing(hub, relay, self.inventory)
        self._concealment = Concealment(helper, self.inventory)
        self._effect_saver = Chore(self._save_effects)
        self._reloading = asyncio.Lock()
        self._started = False

        # Input first. The state is saved before any client hears of it.
        hub.listeners += [self._routing.roster_changed, self._roster_changed, log_events]
        self.recorder = Recorder(hub, self.inventory, self.taps)
        self.inventory.on_change = self._devices_changed
        self.inventory.on_watch = self._device_watched
        self.virtual_pads.on_change = hub.refresh
        self.virtual_pads.on_effects = self._effect_saver.request

    async def start(self) -> None:
        for problem in self._builtin.problems:
            log.warning(problem)
        self.virtual_pads.adopt(notify.stored())
        for seat, saved in self._saved_effects.items():
            if 1 <= seat <= len(self.virtual_pads.pads):
                self.rumbles[seat].gain, self.rumbles[seat].effects = saved.gain, saved.rumbles()
        await self._apply_config()
        await self.inventory.start()
        self._started = True
        self.hub.refresh()
        await self._concealment.chore.done()
        if self.virtual_pads.usable and self._helper.path is None:
            log.info("running without the service's helper, so games see the physical pads too")

    async def beat_forever(self) -> None:
        """Each beat has been through the relay's loop, so the watchdog covers both processes."""
        beats = 0
        while True:
            self.hub.tick()
            notify.send("WATCHDOG=1")
            for pad in self.virtual_pads.pads:
                pad.sweep()
            for device in self.inventory.devices.values():
                if device.has_battery and beats % BATTERY_BEATS == 0:
                    device.battery.request()
            beats += 1
            await asyncio.sleep(notify.watchdog_interval() or HEARTBEAT)

    async def reload(self) -> None:
        """Raises FileError, and then the old config stays."""
        async with self._reloading:
            try:
                config = config_file.load(self.paths.config, required=self.paths.config_required)
            except files.FileError as error:
                for line in str(error).splitlines():
                    log.error(line)
                log.error("the config was not reloaded; the old one stays")
                raise
            self.config = config
            await self._apply_config()
            self.hub.run(roster.configure, config.roster_settings)
            await self._rejudge()
            log.info("the config was reloaded")

    async def save_mapping(self, line: str) -> None:
        path = self.paths.saved_mappings
        try:
            if not line.isprintable() or sdl_mapping.parse(line) is None:
                raise sdl_mapping.BadMapping("it is not one line for a Linux evdev device")
            async with self._reloading:
                await asyncio.to_thread(mappings.save_mapping, path, line.strip())
                await self._rejudge()
        except sdl_mapping.BadMapping as error:
            raise errors.InvalidArgument(f"the mapping is not valid: {error}") from None
        except files.FileError as error:
            raise errors.Failed(str(error)) from None
        log.info(f"a mapping was saved in {path}")

    async def check_grabs(self, devices: list[Attached]) -> None:
        """Learn which of the devices another program has grabbed."""
        for device in devices:
            device.probe_grab()
        await asyncio.gather(*(device.grab.done(timeout=1.0) for device in devices))

    def end_input_for(self, user: int) -> None:
        self.streams.end(lambda reader: reader.user == user)
        self.taps.end_for(user)
        self.recorder.end_for(user)

    def set_sleeping(self, sleeping: bool) -> None:
        if sleeping != self.hub.clock.paused:
            self.hub.tick()
            self.hub.clock.pause(sleeping)
            log.info("the system is going to sleep" if sleeping else "the system has woken")
            self.hub.tick()
            if not sleeping:
                self.backend.rescan()
            self.save()

    def save(self) -> None:
        if self.paths.saved_state is None:
            return
        effects = {
            seat: SavedEffects(
                gain=rumble.gain, effects={k: v for k, v in rumble.effects.items() if k != CALL}
            )
            for seat, rumble in self.rumbles.items()
            if rumble.effects
        }
        saved = SavedState(
            version=1,
            roster=self.hub.ledger.state,
            clock_paused_for=self.hub.clock.paused_for,
            bus_id=self.bus_id,
            effects=effects,
        )
        saved_state.save(self.paths.saved_state, saved)

    async def restore_pads(self, timeout: float) -> None:
        """Open every hidden pad, and hide no more."""
        self._concealment.end()
        await self._concealment.chore.done(timeout)

    def stop(self) -> None:
        """The virtual pads are left to systemd, which knows a stop from a restart."""
        self.save()
        self.backend.stop()
        self.relay.close()

    async def _apply_config(self) -> None:
        self._routing.pause_on_loss = self.config.pause_on_loss
        if self.config.virtual_pads != "off":
            await self.virtual_pads.check()
        self._concealment.enable(self._has_virtual_pads)
        await self._concealment.chore.done()

    async def _rejudge(self) -> None:
        self.inventory.configure(self._classifier(), self.config.keyboard)
        self.hub.refresh()
        await self.inventory.settled()

    def _classifier(self) -> Classifier:
        user = mappings.user_mappings(self.paths.config.parent, self.paths.saved_mappings)
        for problem in user.problems:
            log.warning(problem)
        devices = self.config.devices
        return Classifier(
            user, self._builtin, self.config.gestures.join, devices.exempt, devices.adopt
        )

    @property
    def _has_virtual_pads(self) -> bool:
        return self.config.virtual_pads != "off" and self.virtual_pads.usable

    def _roster_changed(self, events: list[Event]) -> None:
        if events:
            self.save()
        seats = self.hub.ledger.seat_count
        self.streams.end(lambda reader: reader.seat > seats)
        self.inventory.roster_changed(events)
        self.feedback.update(events, self.config, len(self.virtual_pads.pads))
        if self._started:
            self.virtual_pads.want(self._pads_wanted(), linger=self.config.virtual_pads == "auto")
            self._concealment.enable(self._has_virtual_pads)

    def _pads_wanted(self) -> int:
        ledger = self.hub.ledger
        has_pads = any(
            d.sources and d.info.kind != "keyboard" for d in ledger.state.devices.values()
        )
        return {
            "auto": ledger.seat_count if has_pads or ledger.players else 0,
            "always": ledger.seat_count,
            "on-join": max((player.seat for player in ledger.players), default=0),
            "off": 0,
        }[self.config.virtual_pads]

    def _devices_changed(self) -> None:
        self._concealment.chore.request()
        self.virtual_pads.announced.set()
        self.taps.end_for_departed()

    def _device_watched(self, device: Attached, state: list[RawEvent]) -> None:
        if self.taps.watchers or device.captures:
            self.taps.update_for(device)
        self.recorder.pad_watched(device, state)

    async def _save_effects(self) -> None:
        self.save()
        await asyncio.sleep(EFFECT_SAVE_PERIOD)
