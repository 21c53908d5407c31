"""Builds the daemon's components and connects them. The bus is a layer above this."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NoReturn

import structlog

from padseatd.daemon import restart
from padseatd.daemon.activity import Activity
from padseatd.daemon.bluetooth import Bluetooth
from padseatd.daemon.configuration import Configuration, Paths
from padseatd.daemon.controller import Context
from padseatd.daemon.discovery import Discovery
from padseatd.daemon.dispatcher import Clock, Dispatcher, log_events
from padseatd.daemon.feedback import Feedback
from padseatd.daemon.heartbeat import Heartbeat
from padseatd.daemon.hiding import Hider, Hiding
from padseatd.daemon.holdings import Holdings
from padseatd.daemon.idle_pads import IdlePads
from padseatd.daemon.overrides import Overrides
from padseatd.daemon.pairing_desk import PairingDesk
from padseatd.daemon.power_switch import PowerSwitch
from padseatd.daemon.presenter import Presenter
from padseatd.daemon.raw_tap import RawTap
from padseatd.daemon.routing import Routing
from padseatd.daemon.stored_kind import StoredKind
from padseatd.devices.hardware.backend import Backend
from padseatd.outputs.numbering import Numbering
from padseatd.outputs.rumble import SeatRumble
from padseatd.outputs.streams import Streams
from padseatd.outputs.target import Target
from padseatd.outputs.virtual_pads import VirtualPads
from padseatd.protocol.names import MAX_SEATS
from padseatd.relay import messages
from padseatd.relay.link import RelayLink
from padseatd.roster import roster
from padseatd.roster.events import Event
from padseatd.system import notify
from padseatd.system.lease import Lease

log = structlog.get_logger()


@dataclass(frozen=True)
class Hardware:
    """The kernel's devices, or a simulation of them."""

    backend: Backend
    kinds: dict[str, list[Target]] = field(default_factory=dict)
    hider: Hider | None = None
    numbering: Numbering | None = None


class Daemon:
    """A lambda below connects a component to one that is built after it."""

    def __init__(self, paths: Paths, hardware: Hardware, relay: RelayLink) -> None:
        self.paths, self.hardware, self.relay = paths, hardware, relay
        self.publish: Callable[[list[Event]], None] = lambda events: None
        """Sends events to the clients. The bus server sets this while it is connected."""
        saved, backend = restart.load(paths.runtime), hardware.backend

        self.configuration = Configuration(
            paths, self._config_changed, lambda: self.discovery.rejudge()
        )
        settings = self.configuration.config.roster_settings
        clock = Clock(saved.clock_paused_for, saved.roster.clock_skipped)
        self.dispatcher = dispatcher = Dispatcher(
            settings, saved.roster, clock, relay, self._fan_out
        )
        self.ledger = dispatcher.ledger
        context = Context(
            backend, relay, dispatcher, self.configuration, lambda *a: self.raw_tap.pad_read(*a)
        )
        self.discovery: Discovery = Discovery(context, self._devices_changed)
        self.raw_tap: RawTap = RawTap(dispatcher, relay, self.discovery)
        self.streams = Streams(relay, dispatcher.refresh)
        self.rumbles = {
            seat: SeatRumble(seat, lambda stopped: self.restart.effects_changed(stopped))
            for seat in range(1, MAX_SEATS + 1)
        }
        self.virtual_pads = pads = VirtualPads(
            hardware.kinds, hardware.numbering, relay, backend, self.rumbles, self._pads_changed
        )
        self.overrides = Overrides(
            saved.overrides, StoredKind(paths.state), self._overrides_changed
        )
        lease = Lease(paths.helper, lambda: self.presenter.trust_changed())
        hiding = Hiding(hardware.hider, backend, self.discovery)
        self.presenter: Presenter = Presenter(context, pads, hiding, lease, self.overrides)
        self.routing = Routing(dispatcher, relay, self.discovery, pads, self.streams, self._escaped)
        self.feedback = Feedback(self.ledger, self.discovery, self.rumbles, saved.escaped)
        self.activity = Activity(context)
        self._bluetooth = Bluetooth(paths)
        self.power_switch = PowerSwitch(context, self.discovery, self._bluetooth)
        self._idle_pads = IdlePads(context, self.activity, self.power_switch)
        self.pairing_desk = PairingDesk(context, self._bluetooth, is_service=bool(paths.helper))
        self.holdings = Holdings(
            dispatcher, self.streams, self.feedback, self.overrides, self.raw_tap, self.pairing_desk
        )
        self.restart: restart.RestartState = restart.RestartState(
            paths.runtime,
            saved.bus_id,
            dispatcher,
            self.discovery,
            pads,
            self.rumbles,
            self.overrides,
            self.feedback,
        )
        self.heartbeat = Heartbeat(
            context, lease, self.discovery, pads, self.restart, self.check_use
        )

        dispatcher.on_command = self.raw_tap.recorder.command
        relay.listen(self._on_report, self._relay_died)
        asyncio.get_running_loop().add_reader(relay.reports, relay.take_reports)
        pads.adopt(dict(notify.stored()), saved.effects, saved.opened)

    async def start(self, bus: str) -> None:
        self.dispatcher.refresh()
        await self.discovery.start()
        self.presenter.start()
        self._bluetooth.start(bus)
        self.power_switch.start()
        if self.hardware.kinds and not self.hardware.hider:
            log.info("running without the service's helper, so games see the physical pads too")

    def stop(self) -> None:
        """The virtual pads are left to systemd, which knows a stop from a restart."""
        self.restart.save()
        self.dispatcher.stop()
        self.hardware.backend.stop()
        asyncio.get_running_loop().remove_reader(self.relay.reports)
        self.relay.close()

    def check_use(self) -> None:
        """Learn which pads were used since the last time, and act on those that were not."""
        self.activity.beat()
        self._idle_pads.beat(direct=self.presenter.plan.direct)

    def _fan_out(self, events: list[Event]) -> None:
        """Input comes first, and the state is saved before any client hears of it."""
        config, plan = self.configuration.config, self.presenter.plan
        self.routing.update(events, config.pause_on_loss, plan)
        self.feedback.update(events, config, plan, self.virtual_pads.last_seat)
        self.restart.note_head_start(self.routing.route)
        if events:
            self.restart.save()
        self.streams.end(lambda reader: reader.seat > self.ledger.seat_count)
        self.raw_tap.captures.end_with_interception()
        self.discovery.roster_changed()
        self.presenter.update(plan)
        log_events(events)
        self.raw_tap.recorder.events(events)
        self.publish(events)

    def _on_report(self, report: messages.Report) -> None:
        match report:
            case messages.Gesture() | messages.GesturesLost():
                self.routing.on_report(report)
            case messages.SparePressed(key, key_set):
                self.routing.spare_pressed(key, key_set)
            case messages.Gone(key):
                self.discovery.gone(key)
            case messages.EventsDropped(key):
                self.discovery.events_dropped(key)
            case messages.StreamClosed(stream):
                self.streams.closed(stream)
            case messages.RawFrames():
                self.raw_tap.on_report(report)

    async def _config_changed(self) -> None:
        self.dispatcher.run(roster.configure, self.configuration.config.roster_settings)
        self.presenter.choose_kind()
        await self.discovery.rejudge()
        await self.presenter.settled()

    def _devices_changed(self) -> None:
        self.presenter.devices_changed()
        self.raw_tap.captures.end_for_departed()

    def _pads_changed(self) -> None:
        self.presenter.virtual_pads_changed()
        self.restart.save()  # The kernel tells only once that a pad was opened or closed.

    def _overrides_changed(self, kind_changed: bool) -> None:
        self.restart.save()
        self.presenter.overrides_changed(kind_changed)

    def _escaped(self, keyboard: str) -> None:
        self.feedback.escaped.add(keyboard)
        self.restart.save()
        self.dispatcher.refresh()

    def _relay_died(self) -> NoReturn:
        """The state is saved already, and nothing more can be done without the relay."""
        self.virtual_pads.rest()
        log.error("the relay process has died")
        os._exit(1)
