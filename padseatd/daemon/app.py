"""Builds the daemon's parts and connects them. The bus is a layer above this."""

import asyncio
import math
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

import structlog

from padseatd import errors, files
from padseatd.config import load as config_file
from padseatd.daemon import head_start, pad_nodes
from padseatd.daemon.controller import Context, Controller
from padseatd.daemon.discovery import Discovery
from padseatd.daemon.dispatcher import Clock, Dispatcher, log_events
from padseatd.daemon.feedback import Feedback
from padseatd.daemon.hiding import Hider, Hiding
from padseatd.daemon.raw_input import Captures, frames_in
from padseatd.daemon.recorder import Recorder
from padseatd.daemon.routing import Routing
from padseatd.devices.hardware.backend import Backend
from padseatd.devices.layouts import mappings, sdl_mapping
from padseatd.devices.recognition import quirk_files
from padseatd.devices.recognition.classify import Classifier
from padseatd.formats import saved_state
from padseatd.outputs.numbering import Numbering
from padseatd.outputs.rumble import SeatRumble
from padseatd.outputs.streams import Streams
from padseatd.outputs.target import Target
from padseatd.outputs.virtual_pads import VirtualPads
from padseatd.protocol.input_event import RawEvent
from padseatd.protocol.names import MAX_SEATS
from padseatd.relay import messages
from padseatd.relay.link import RelayLink
from padseatd.roster import interception, roster, sessions
from padseatd.roster.events import Event
from padseatd.system import notify
from padseatd.system.lease import HEARTBEAT, Lease
from padseatd.tasks import Reconciler

log = structlog.get_logger()

BATTERY_BEATS = 2
"""Most drivers do not announce a change of level, so batteries are read on the heartbeat."""
EFFECT_SAVE_PERIOD = 0.5
OUTPUT_PATIENCE = 8.0
DIRECT = "direct"
"""In place of a kind of virtual pad: games get the physical ones."""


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


@dataclass(frozen=True)
class Hardware:
    """The kernel's, or a simulation."""

    backend: Backend
    kinds: dict[str, list[Target]] = field(default_factory=dict)
    hider: Hider | None = None
    numbering: Numbering | None = None


class Daemon:
    def __init__(self, paths: Paths, hardware: Hardware, relay: RelayLink) -> None:
        self.paths, self.hardware, self.relay = paths, hardware, relay
        self.config = config_file.load(paths.config, required=paths.config_required)
        self.publish: Callable[[list[Event]], None] = lambda events: None
        """The bus's, while there is one."""
        saved = saved_state.load(paths.saved_state)
        self.bus_id = saved.bus_id
        self.overrides = dict(saved.overrides)
        """The kind of pads that each of these bus connections wants. The last one counts."""
        self._kept_pads: dict[str, int] = {}
        """The seat whose virtual pad each of these wants, whether or not it is in use."""
        self._node_teller = Reconciler(self._tell_nodes)
        self._effect_saver = Reconciler(self._save_effects)
        self._reloading = asyncio.Lock()
        self._running = False
        self._noted: head_start.Seats = {}

        clock, backend = Clock(saved.clock_paused_for), hardware.backend
        self.dispatcher = dispatcher = Dispatcher(
            self.config.roster_settings, saved.roster, clock, relay, self._roster_changed
        )
        self.ledger = dispatcher.ledger
        self._context = Context(
            backend, relay, dispatcher, self._classifier(), self.config, self._pad_read
        )
        self.discovery = Discovery(self._context, self._devices_changed)
        self.rumbles = {n: SeatRumble(n, self._effects_changed) for n in range(1, MAX_SEATS + 1)}
        self.streams = Streams(relay, dispatcher.refresh)
        self.virtual_pads = VirtualPads(
            hardware.kinds, hardware.numbering, relay, backend, self.rumbles, self._outputs_changed
        )
        self.feedback = Feedback(self.ledger, self.discovery, self.rumbles)
        self.captures = Captures(dispatcher)
        self.recorder = Recorder(dispatcher, self.discovery)
        self.routing = Routing(dispatcher, relay, self.discovery, self.virtual_pads, self.streams)
        self._hiding = Hiding(hardware.hider, backend, self.discovery)
        self._lease = Lease(paths.helper, self._trust_changed)
        dispatcher.on_command = self.recorder.command
        relay.listen(self._on_report, self._relay_died)
        asyncio.get_running_loop().add_reader(relay.reports, relay.take_reports)
        self.virtual_pads.adopt(dict(notify.stored()), saved.effects, saved.opened)

    def _roster_changed(self, events: list[Event]) -> None:
        """Input comes first, and the state is saved before any client hears of it."""
        config, direct = self.config, self._kind == DIRECT
        self.routing.update(events, config.pause_on_loss, stand_aside=direct)
        may_grab, leds = (
            bool(self._lease.trusted) and not direct,
            config.feedback.leds and not direct,
        )
        self.feedback.update(events, config, len(self.virtual_pads.pads), may_grab, leds)
        self._note_head_start()
        if events:
            self.save()
        seats = self.ledger.seat_count
        self.streams.end(lambda reader: reader.seat > seats)
        for controller in self.discovery.controllers.values():
            controller.roster_changed()
        if self._running:
            self._want_outputs()
        log_events(events)
        self.recorder.events(events)
        self.publish(events)

    def _on_report(self, report: messages.Report) -> None:
        controllers = self.discovery.controllers
        match report:
            case messages.Gesture() | messages.GesturesLost():
                self.routing.on_report(report)
            case messages.Gone(key):
                self.discovery.gone(key)
            case messages.EventsDropped(key) if key in controllers:
                controllers[key].resynchronise(overflowed=True)
            case messages.EventsDropped(key):
                for part in (p for c in controllers.values() for p in c.parts.values()):
                    if part.key == key:
                        part.refresh()
            case messages.StreamClosed(stream):
                self.streams.closed(stream)
            case messages.RawFrames(key, data) if key in controllers:
                for frame in frames_in(data, controllers[key].node.description):
                    self.captures.frame(controllers[key], frame)
                    self.recorder.frame(controllers[key], frame)
                if not self._wants_raw(controllers[key]):
                    self.relay.call(messages.SendRaw(key, False))

    def _pad_read(self, controller: Controller, state: list[RawEvent]) -> None:
        if self._wants_raw(controller):
            self.relay.call(messages.SendRaw(controller.key, True))
            self.captures.pad_read(controller, state)
            self.recorder.pad_read(controller, state)

    def _wants_raw(self, controller: Controller) -> bool:
        captured = (device := controller.device) is not None and device.captured
        return controller.is_pad and (captured or self.recorder.is_recording)

    def _devices_changed(self) -> None:
        self._hiding.work.request()
        self.virtual_pads.announced.set()
        self.captures.end_for_departed()
        self._node_teller.request()

    def _outputs_changed(self) -> None:
        self.dispatcher.refresh()
        self.save()  # The kernel tells only once that a pad was opened or closed.
        self._node_teller.request()

    async def _tell_nodes(self) -> None:
        await self.virtual_pads.work.done()  # All that are being made give one event.
        nodes = pad_nodes.nodes_of(self.virtual_pads, self.hardware.backend.files)
        if self._running and nodes != self.ledger.state.virtual_pads:
            self.dispatcher.run(roster.set_virtual_pads, nodes)

    def _trust_changed(self) -> None:
        self._hiding.start_afresh()
        self.dispatcher.refresh()

    def _effects_changed(self, stopped: bool) -> None:
        (self.save if stopped else self._effect_saver.request)()

    def _relay_died(self) -> NoReturn:
        """The state is saved already, and nothing more can be done without the relay."""
        self.virtual_pads.rest()
        log.error("the relay process has died")
        os._exit(1)

    async def start(self) -> None:
        self.dispatcher.refresh()
        await self.discovery.start()
        self._running = True
        self._node_teller.request()
        self._choose_outputs(replace=False)  # A running game keeps the pads that it has.
        if self.hardware.kinds and not self.hardware.hider:
            log.info("running without the service's helper, so games see the physical pads too")

    async def outputs_settled(self, timeout: float = OUTPUT_PATIENCE) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await self.virtual_pads.work.done()
                await self._hiding.work.done()
                await self._node_teller.done()

    async def beat_forever(self) -> None:
        """Each beat has been through the relay's loop, so it vouches for both processes."""
        beats = 0
        while True:
            self.dispatcher.tick()
            self._lease.beat(sleeping=self.dispatcher.clock.paused)
            for made in self.virtual_pads.pads:
                made.pad.beat()
            for controller in self.discovery.controllers.values():
                controller.beat(read_battery=beats % BATTERY_BEATS == 0)
            beats += 1
            await asyncio.sleep(min(HEARTBEAT, notify.watchdog_time() / 2 or math.inf))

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
            self.dispatcher.run(roster.configure, config.roster_settings)
            self._choose_outputs(replace=True)
            await self._rejudge()
            await self.outputs_settled()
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

    def override(self, caller: str, kind: str | None, seat: int = 0) -> None:
        """Give games this kind of pad for as long as the caller stays. None withdraws that."""
        earlier, kept = self._kind, self._kept_pads.pop(caller, 0)
        self._kept_pads |= {caller: seat} if seat else {}
        if self.overrides.get(caller) != kind:
            self.overrides.pop(caller, None)
            self.overrides |= {caller: kind} if kind else {}
            self.save()
        if kind or self._kind != earlier:
            log.info(f"games get {'the physical' if self._kind == DIRECT else self._kind} pads")
            self._choose_outputs(replace=True)
        elif seat != kept:
            self.dispatcher.refresh()

    @property
    def holders(self) -> list[str]:
        """The bus connections that something has to end with."""
        session, held = self.ledger.state.session, self.ledger.state.interception
        names = [*session.members, session.host] if session else []
        names += [*self.overrides, *self._kept_pads, *self.feedback.lights.callers]
        return [name for name in dict.fromkeys([*names, held.holder if held else ""]) if name]

    def caller_vanished(self, caller: str) -> None:
        if (held := self.ledger.state.interception) and held.holder == caller:
            self.dispatcher.run(interception.end, "it has left the bus")
            # Or, after a restart of the bus, it would keep streams that hear no more than a game's.
            self.streams.end(lambda reader: reader.connection == caller)
        self.feedback.caller_vanished(caller)
        if self.feedback.lights.prune(vanished=caller):
            self.dispatcher.refresh()
        self.override(caller, None)
        if self.ledger.state.session:
            self.dispatcher.run(sessions.vanish, caller)

    @property
    def _kind(self) -> str:
        return next(reversed(self.overrides.values()), self.config.virtual_pad_kind)

    async def check_grabs(self, device_ids: list[str]) -> None:
        """Learn which of the devices another program has grabbed."""
        grabs = [c.grab for c in map(self.discovery.by_id, device_ids) if c and c.grab]
        for grab in grabs:
            grab.probe()
        await asyncio.gather(*(grab.work.done(timeout=1.0) for grab in grabs))
        self.relay.catch_up()

    def end_input_for(self, user: int) -> None:
        if (held := self.ledger.state.interception) and held.user == user:
            self.dispatcher.run(interception.end, "its user is no longer active")
        self.streams.end(lambda reader: reader.user == user)
        self.captures.end_for(user)
        self.recorder.end_for(user)

    def set_sleeping(self, sleeping: bool) -> None:
        if sleeping != self.dispatcher.clock.paused:
            self.dispatcher.tick()
            self.dispatcher.clock.pause(sleeping)
            self._lease.beat(sleeping)
            log.info("the system is going to sleep" if sleeping else "the system has woken")
            self.dispatcher.tick()
            if not sleeping:
                self.hardware.backend.rescan()
            self.save()

    def save(self) -> None:
        if path := self.paths.saved_state:
            effects = {seat: rumble.saved() for seat, rumble in self.rumbles.items()}
            state = saved_state.SavedState(
                self.ledger.state,
                self.dispatcher.clock.paused_for,
                self.bus_id,
                {seat: own for seat, own in effects.items() if own.effects or any(own.dualsense)},
                [made.name for made in self.virtual_pads.all if made.pad.is_open],
                self.overrides,
            )
            saved_state.save(path, state)

    async def restore_pads(self, timeout: float) -> None:
        """Open every hidden pad, and hide no more."""
        self._running = False
        self._hiding.want(False)
        await self._hiding.work.done(timeout)

    def stop(self) -> None:
        """The virtual pads are left to systemd, which knows a stop from a restart."""
        self.save()
        self.hardware.backend.stop()
        asyncio.get_running_loop().remove_reader(self.relay.reports)
        self.relay.close()

    def _note_head_start(self) -> None:
        """Keyboards are left out: the screen may be locked by then."""
        route, seats = self.routing.route, {}
        for seat, (key, key_set) in (
            route.sources.items() if route and not (route.muted or route.intercepted) else ()
        ):
            pad = self.discovery.controllers.get(key)
            if (
                pad
                and pad.is_managed
                and key_set in pad.rules
                and seat <= len(self.virtual_pads.pads)
            ):
                made = self.virtual_pads.pads[seat - 1]
                seats[seat] = (
                    key,
                    pad.node.path,
                    pad.rules[key_set],
                    made.name,
                    made.target.encoder,
                )
        if seats != self._noted and self.paths.runtime:
            self._noted = seats
            head_start.save(self.paths.runtime, seats)

    def _choose_outputs(self, replace: bool) -> None:
        if self.config.virtual_pads != "off" and self._kind != DIRECT:
            self.virtual_pads.choose(self._kind, replace)
        self.dispatcher.refresh()

    def _want_outputs(self) -> None:
        ledger, mode, usable = self.ledger, self.config.virtual_pads, self.virtual_pads.usable
        if mode == "off" or self._kind == DIRECT or usable is False or self._lease.trusted is False:
            self.virtual_pads.want(0, ledger.seat_count, at_once=True)
            self._hiding.want(False)
        elif usable:
            infos = [device.info for device in ledger.state.devices.values()]
            in_use = ledger.players or any(i.key_sets and i.kind != "keyboard" for i in infos)
            count = ledger.seat_count if in_use or self._kept_pads or mode == "always" else 0
            if mode == "on-join":
                count = max((player.seat for player in ledger.players), default=0)
            count = min(max([count, *self._kept_pads.values()]), ledger.seat_count)
            self.virtual_pads.want(count, ledger.seat_count)
            self._hiding.want(True)

    async def _rejudge(self) -> None:
        self._context.classifier, self._context.config = self._classifier(), self.config
        self.discovery.rejudge()
        await self.discovery.settled()

    def _classifier(self) -> Classifier:
        user = mappings.user_mappings(self.paths.config.parent, self.paths.saved_mappings)
        tables, problems = quirk_files.read_tables(self.paths.config.parent)
        for problem in user.problems + problems:
            log.warning(problem)
        devices = self.config.devices
        return Classifier(user, self.config.gestures.join, devices.exempt, devices.adopt, tables)

    async def _save_effects(self) -> None:
        self.save()
        await asyncio.sleep(EFFECT_SAVE_PERIOD)
