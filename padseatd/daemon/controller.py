"""One thing that a person holds: its nodes, descriptor, bindings, grab, motor, LEDs and battery.

The roster sees it as one device. A keyboard, a mouse or anything else that is listed is one too.
"""

import asyncio
import errno
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import structlog
from evdev import ecodes

from padseatd.config.schema import Config
from padseatd.daemon.bindings import (
    Bindings,
    buttons_of,
    fitted,
    key_sets_of,
    keyboard_bindings,
    pad_bindings,
)
from padseatd.daemon.configuration import Configuration
from padseatd.daemon.dispatcher import Dispatcher
from padseatd.daemon.grab import Grab
from padseatd.daemon.indicators import BatteryGauge, Leds
from padseatd.daemon.part import Part
from padseatd.devices.hardware.backend import Backend, Battery, Handle
from padseatd.devices.hardware.dualsense_effects import DualSenseEffects, EffectsWriter
from padseatd.devices.hardware.motor import Motor
from padseatd.devices.hardware.slow_device import SlowDevice
from padseatd.devices.layouts import joy_cons
from padseatd.devices.layouts.layout import rules_for, without_unreported_axes
from padseatd.devices.layouts.rest import Rests
from padseatd.devices.layouts.spares import describe_spares
from padseatd.devices.node import Description, Node
from padseatd.devices.recognition import identity
from padseatd.devices.recognition.capabilities import capabilities_of
from padseatd.devices.recognition.classify import Classifier, Verdict
from padseatd.devices.recognition.pad_types import pad_type_of
from padseatd.protocol.input_event import EV_ABS, RawEvent
from padseatd.relay import messages
from padseatd.relay.decoder import Rule
from padseatd.relay.decoder_names import ESCAPE, RAIL, UPRIGHT
from padseatd.relay.link import RelayLink
from padseatd.roster import battery, gestures, presence
from padseatd.roster.model import WHOLE, Device, DeviceInfo
from padseatd.tasks import Reconciler, spawn
from padseatd.text import escape_controls

log = structlog.get_logger()

LOOK_PERIOD = 1.0
SERIAL_WAITS = (0.05, 0.1, 0.25, 0.6, 2.0)
"""The seconds between attempts to read a serial, which the driver xone fills in late."""


@dataclass
class Context:
    """What all controllers share."""

    backend: Backend
    relay: RelayLink
    dispatcher: Dispatcher
    configuration: Configuration
    on_read: Callable[["Controller", list[RawEvent]], None]
    """This is called when the relay begins to read the controller, with its state at that time."""

    @property
    def config(self) -> Config:
        return self.configuration.config

    @property
    def classifier(self) -> Classifier:
        return self.configuration.classifier


class Controller:
    def __init__(
        self, node: Node, context: Context, on_update: Callable[[Exception | None], None]
    ) -> None:
        self.node = node
        self.key = node.key
        self.paths = {node.path}
        """These are the paths of all its nodes: event, js, hidraw, motion and touchpad."""
        self.parts: dict[str, Part] = {}
        """Its motion sensor and touchpad, by kind."""
        self.effects_writer: EffectsWriter | None = None
        self.verdict = context.classifier.judge(node)
        self.bindings: Bindings | None = None
        """There are no bindings while the relay is not reading the controller."""
        self.rules: dict[str, list[Rule]] = {}
        self.failure = ""
        """This says why the controller could not be opened."""
        self.judged = False
        self.grab: Grab | None = None
        self.motor: Motor | None = None
        self.update = Reconciler(self._update)
        self.leds = Leds(node.path, self._leds_shown)
        self.battery = BatteryGauge(self._battery_read)
        self._context = context
        self._ledger = context.dispatcher.ledger
        self._on_update = on_update
        self._open: SlowDevice | None = None
        self._gone = self._stale = self._overflowed = self._serial_is_new = False
        self._roster_facts = self._read_roster_facts()
        self._rests = Rests()
        self._look = Reconciler(self._look_at_axes)
        if identity.may_get_serial(node):
            spawn(self._await_serial())

    @property
    def device(self) -> Device | None:
        return self._ledger.device_with_key(self.key)

    @property
    def is_keyboard(self) -> bool:
        return self.verdict.kind == "keyboard"

    @property
    def is_pad(self) -> bool:
        return self.verdict.kind in ("gamepad", "joystick")

    @property
    def is_managed(self) -> bool:
        return self.is_pad and bool(self.bindings)

    @property
    def is_seated(self) -> bool:
        device = self.device
        return device is not None and bool(self._ledger.owners_of(self._ledger.whole_of(device)))

    @property
    def serial_doubt(self) -> str:
        return identity.serial_doubt(self.node, self._context.classifier.tables)

    def has_quirk(self, name: str) -> bool:
        return bool(self._context.classifier.tables.quirk(self.node.description, name))

    def is_escape(self, buttons: int) -> bool:
        return buttons.bit_count() == len((self.bindings or {}).get(ESCAPE, ()))

    def add_part(self, kind: str, node: Node) -> None:
        if kind not in self.parts:
            self.parts[kind] = Part(
                kind, node, self.node, self._context.backend, self._context.relay
            )
            self.update.request()
            self._context.dispatcher.refresh()

    def add_hidraw(self, syspath: str) -> None:
        description = self.node.description
        if self.effects_writer is None and pad_type_of(self.node) == "dualsense":
            opener = partial(self._context.backend.open_hidraw, syspath)
            self.effects_writer = EffectsWriter(
                opener, description.bus == ecodes.BUS_BLUETOOTH, self.leds.request
            )
            self._context.dispatcher.refresh()

    def roster_changed(self) -> None:
        if (facts := self._read_roster_facts()) != self._roster_facts:
            self._roster_facts = facts
            self.update.request()
            # A pad that has joined has reported its axes, which it may not have when we opened it.
            if self.is_seated and self.verdict.layout and self.verdict.layout.evidence != "driver":
                self._rests.forget()
                self._look.request()

    def beat(self, read_battery: bool) -> None:
        """Catch up with what drivers do not announce."""
        if self.battery.exists and read_battery:
            self.battery.request()
        if self.has_quirk("forget_lights"):
            self.leds.request()

    def resynchronise(self, overflowed: bool = False) -> None:
        """Ask the kernel for the device's state, and have the relay go on from there."""
        self._stale = True
        self._overflowed |= overflowed
        self.update.request()

    def remove(self) -> None:
        self._gone = True
        if device := self.device:
            # Routes change before any event goes out, so the outputs are at rest by then.
            self._context.dispatcher.run(presence.depart, device.id)
        self._context.relay.call(messages.Forget(self.key))
        for part in self.parts.values():
            part.want(False)
        if self.effects_writer:
            self.effects_writer.show(DualSenseEffects())
        if closing := self._detach():
            spawn(closing.close())

    async def _update(self) -> None:
        failure = None
        try:
            state = None if self._gone else await self._fetch_state()
            if not self._gone:
                self._apply(state)
            if (self._gone or self.bindings is None) and (closing := self._detach()):
                await closing.close()
        except Exception as error:
            failure = error
        self._on_update(failure)

    async def _fetch_state(self) -> list[RawEvent] | None:
        """This is the slow half of an update. It changes nothing that other components look at."""
        stale, self._stale = self._stale, False
        verdict, bindings = self._wanted()
        if self._open:
            if not stale and bindings == self.bindings:
                return None
            # The query discards key events, so the relay must not read meanwhile.
            self._context.relay.call(messages.Pause(self.key))
            return await self._open.call(lambda handle: handle.state())
        # A mapping may fit only once the axes' ranges are known.
        if self.failure or (bindings is None and verdict.untouchable):
            return None
        try:
            description, handle, state = await asyncio.to_thread(self._open_node)
        except OSError as error:
            if error.errno in (errno.ENODEV, errno.ENOENT):
                raise
            self.failure = f"{self.node.path} cannot be opened: {error.strerror}"
            log.warning(f"{self.node.description.name}: {self.failure}")
            return None
        self.node = replace(self.node, description=description)
        self._attach(handle)
        self._note_rests({code: value for kind, code, value in state if kind == EV_ABS})
        return state

    def _apply(self, state: list[RawEvent] | None) -> None:
        """This half of an update changes things. It never waits, so nobody sees it half done."""
        context, description, earlier = self._context, self.node.description, self.bindings
        self.verdict, self.bindings = self._wanted()
        self.judged = True
        if self.bindings is None:
            context.relay.call(messages.Forget(self.key))
        elif state is not None and self._open:
            if not self._overflowed:  # After an overflow, a zero may be a release that we missed.
                state = without_unreported_axes(state, description)
            self._overflowed = False
            if self.bindings == earlier:
                context.relay.call(messages.Resume(self.key, state))
            else:
                self.rules = {
                    name: rules_for(own, description) for name, own in self.bindings.items()
                }
                context.relay.call(
                    messages.Watch(self.key, self.rules, state), self._open.handle.fd
                )
            context.on_read(self, state)
        self._tell_roster(rebound=self.bindings != earlier)

    def _wanted(self) -> tuple[Verdict, Bindings | None]:
        context, device, seated = self._context, self.device, self.is_seated
        verdict = context.classifier.judge(self.node)
        # Neither a reload nor a restart unseats anybody: what is seated keeps its sources.
        if seated and not verdict.layout and verdict.kind != "keyboard":
            kept = self.verdict if self.bindings else None
            verdict = kept or context.classifier.judge_seated(self.node)
        if self.failure:
            return verdict, None
        if verdict.layout:
            return verdict, pad_bindings(verdict.layout, self.node, self._rests, context.config)
        if verdict.kind == "keyboard" and self._ledger.wants_keyboards:
            keyboard = context.config.keyboard
            key_sets = device.info.key_sets if device and seated else keyboard.key_sets
            return verdict, keyboard_bindings(keyboard, key_sets)
        return verdict, {} if device and device.captured else None

    def _read_roster_facts(self) -> tuple[bool, ...]:
        """Return all that `_wanted` takes from the roster."""
        device, keyboards = self.device, self.is_keyboard and self._ledger.wants_keyboards
        return self.is_seated, bool(device and device.captured), keyboards

    def _tell_roster(self, rebound: bool) -> None:
        dispatcher, device, info = self._context.dispatcher, self.device, self._info()
        # Only an arrival can prove a lost seat its own, so a serial that comes late makes one.
        if device and self._serial_is_new and not self.is_seated:
            dispatcher.run(presence.depart, device.id)
            device = None
        self._serial_is_new = False
        if rebound:
            # This is asked for first, so that it merges with the arrival below.
            dispatcher.refresh()
        if device is None:
            dispatcher.run(presence.arrive, info)
        elif info != device.info:
            dispatcher.run(presence.redescribe, device.id, info)
        if rebound:
            log.debug(f"{self.node.path}: read as {info.layout or info.key_sets or 'nothing'}")
            if device:
                for source in device.sources:
                    dispatcher.run(gestures.interrupt, source)
            self.battery.request()
            if self.grab:
                self.grab.probe()

    def _info(self) -> DeviceInfo:
        node, verdict, description = self.node, self.verdict, self.node.description
        cause, note, bindings = verdict.cause, verdict.note, self.bindings or {}
        if self.bindings:
            cause, note = DeviceInfo.cause, ""
        elif self.failure:
            cause, note = "unopenable", self.failure
        elif self.is_keyboard:
            off = self._context.config.keyboard.mode == "off"
            note = "keyboard.mode is off" if off else "no game has asked for keyboards"
            cause = "closed"
        # Nodes are removed one by one, which is not worth an event each.
        listed = device.info.nodes if (device := self.device) else ()
        layout = verdict.layout and fitted(verdict.layout, node, self._rests, self._context.config)
        half = joy_cons.half_of(verdict.layout)
        pad_type = f"joy-con-{half}" if half else pad_type_of(node) if self.is_pad else ""
        return DeviceInfo(
            key=node.key,
            name=escape_controls(description.name.strip()),
            kind=verdict.kind,
            description=description.digest if description.name else "",
            serial=identity.serial_of(node, self._context.classifier.tables),
            port=identity.port_of(node),
            bus=description.bus,
            vendor=description.vendor,
            product=description.product,
            driver=escape_controls(node.driver),
            node=node.path,
            nodes=tuple(sorted(self.paths.union(listed))),
            layout=verdict.layout.name if verdict.layout else "",
            key_sets=key_sets_of(self.bindings),
            cause=cause,
            note=note,
            rule=escape_controls(layout.rule if layout else verdict.rule),
            guessed=bool(verdict.layout and verdict.layout.evidence == "guess"),
            pad_type="keyboard" if self.is_keyboard else pad_type,
            buttons=buttons_of(self.bindings),
            capabilities=capabilities_of(node, bindings.get(WHOLE, ()), self.parts),
            spares=tuple(describe_spares(bindings.get(WHOLE, ())).items()),
            spares_in_pair=tuple(describe_spares(bindings.get(UPRIGHT, ())).items()),
            half=half if RAIL in (self.bindings or ()) else "",
        )

    def _open_node(self) -> tuple[Description, Handle, list[RawEvent]]:
        """This blocks, so it runs in a thread."""
        node, handle = self.node, self._context.backend.open(self.node)
        try:
            description = replace(node.description, ranges=tuple(sorted(handle.ranges().items())))
            return description, handle, handle.state()
        except OSError:
            handle.close()
            raise

    def _attach(self, handle: Handle) -> None:
        def is_at_rest() -> bool:
            return bool(self._context.relay.call(messages.AskAtRest(self.key)))

        self._open = SlowDevice(handle)
        self.leds.use(handle)
        self.battery.handle = None if self.is_keyboard else handle
        self.grab = Grab(self._open, self.is_keyboard, is_at_rest, self._on_rival)
        if self.node.description.effects & {ecodes.FF_RUMBLE, ecodes.FF_PERIODIC}:
            self.motor = Motor(self._open.call, single=bool(joy_cons.half_of(self.verdict.layout)))

    def _detach(self) -> SlowDevice | None:
        if self.grab:
            self.grab.want(False)
        closing, self._open, self.grab, self.motor = self._open, None, None, None
        self.leds.use(None)
        self.battery.handle = None
        return closing

    def _on_rival(self, rival: bool) -> bool:
        if (device := self.device) and device.grabbed_elsewhere != rival:
            self._context.dispatcher.run(presence.set_grabbed_elsewhere, device.id, rival)
        return rival and self.is_seated

    async def _look_at_axes(self) -> None:
        with suppress(OSError):  # The device has gone.
            if self._open and self._note_rests(await self._open.call(lambda h: h.positions())):
                self.update.request()

    def _note_rests(self, positions: dict[int, int]) -> bool:
        """Note where the axes rest, and return whether the pad must now be read differently."""
        self._rests.look(positions, self.node.description)
        verdict, bindings = self._wanted()
        if verdict.layout and self._rests.is_unsure(verdict.layout):
            self._look.request_in(LOOK_PERIOD)
        return bindings != self.bindings

    async def _await_serial(self) -> None:
        with suppress(OSError):  # The device has gone.
            for wait in SERIAL_WAITS:
                await asyncio.sleep(wait)
                if uniq := (await asyncio.to_thread(self._context.backend.probe, self.key)).uniq:
                    self.node, self._serial_is_new = replace(self.node, uniq=uniq), True
                    self.update.request()
                    return

    def _leds_shown(self) -> None:
        if self.effects_writer:  # A game's colour outranks the seat's.
            self.effects_writer.show(self.effects_writer.wanted, again=True)

    def _battery_read(self, charge: Battery) -> None:
        if device := self.device:
            self._context.dispatcher.run(battery.set_battery, device.id, *charge)
