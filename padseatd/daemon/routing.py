"""Turns the roster into the relay's routes, and the relay's button reports into gestures."""

import asyncio
from collections.abc import Callable
from typing import Any

import structlog

from padseatd.daemon.discovery import Discovery
from padseatd.daemon.dispatcher import Dispatcher
from padseatd.daemon.plan import Plan
from padseatd.outputs.streams import Streams
from padseatd.outputs.virtual_pads import VirtualPads
from padseatd.protocol import names
from padseatd.protocol.pad import ALL_SPARES, Button
from padseatd.relay.decoder_names import ESCAPE, LINKS, RAIL, UPRIGHT
from padseatd.relay.link import RelayLink
from padseatd.relay.messages import Gesture, GesturesLost, PressStart, Route, SourceKey
from padseatd.roster import gestures, pairing, presence
from padseatd.roster.events import DeviceLost, Event
from padseatd.roster.model import UNKNOWN_BATTERY, WHOLE, Device, Player, Source

log = structlog.get_logger()

PAUSE_PRESS = 0.1
"""Long enough for a game that polls at 20 Hz."""


class Routing:
    def __init__(
        self,
        dispatcher: Dispatcher,
        relay: RelayLink,
        discovery: Discovery,
        virtual_pads: VirtualPads,
        streams: Streams,
        on_escape: Callable[[str], None],
    ) -> None:
        self.tell_interceptor: Callable[[str, Player | None, dict[str, Any]], None]
        self.tell_interceptor = lambda signal, player, details: None
        """This sends one of `names.INPUT_SIGNALS`. The bus server sets it."""
        self._on_escape = on_escape
        self._virtual_pads = virtual_pads
        self._streams = streams
        self._dispatcher = dispatcher
        self._relay = relay
        self._discovery = discovery
        self.route: Route | None = None

    def update(self, events: list[Event], pause_on_loss: bool, plan: Plan) -> None:
        ledger = self._dispatcher.ledger
        short_of_spares = self._virtual_pads.short_of_spares(plan.pads)
        interests: dict[SourceKey, int] = {}
        merged, drivers = [], {}
        interception = ledger.state.interception
        reserved = int(Button.GUIDE) if interception and interception.guide else 0
        for device in ledger.state.devices.values():
            key, hardware = device.info.key, ledger.hardware_of(device)
            for source in device.sources:
                drivers[source] = (key, source.key_set)
                if not (device.merged_into and device.info.half):
                    interests[key, source.key_set] = gestures.interest_of(ledger, source) | reserved
                    if short_of_spares and self._seat_of(device, source.key_set) in short_of_spares:
                        interests[key, source.key_set] |= ALL_SPARES
            if device.info.half in ("left", "right"):
                interests[key, RAIL] = pairing.interest_of(ledger, device)
            if len(hardware) > 1:
                name = drivers[Source(device.id)] = (key, WHOLE if device.is_pair else LINKS)
                key_set = UPRIGHT if device.is_pair else WHOLE
                members = tuple((own.info.key, key_set) for own in hardware)
                merged.append((name, members, device.is_pair))
        if plan.direct:
            interests.clear()
        for device in ledger.state.devices.values():
            if device.info.kind == "keyboard":
                interests[device.info.key, ESCAPE] = -1
        playing = {p.seat: p.source for p in ledger.players if p.source and ledger.is_available(p)}
        sources = {seat: drivers[source] for seat, source in playing.items()}
        self._streams.interceptor = interception.holder if interception else None
        parts = self._open_parts(playing)
        earlier = self.route
        self.route = Route(
            sources,
            ledger.muted,
            interests,
            [],
            parts,
            tuple(merged),
            players={player.seat: player.id for player in ledger.players},
            reserved=reserved,
            intercepted=bool(interception and interception.all_input),
            interceptors=self._streams.intercepting,
            batteries={
                player.seat: (ledger.battery_of(pad), ledger.is_charging(pad))
                for player in ledger.players
                if (pad := ledger.device_of(player)) and ledger.battery_of(pad) != UNKNOWN_BATTERY
            },
        )
        if self.route != earlier:
            log.debug(f"the seats are driven by {sources}")
            hiding = _seats_hiding_held(events, earlier)
            self._relay.call(
                self.route._replace(hiding_held=hiding, revision=ledger.state.revision)
            )
        if not pause_on_loss:
            return
        for event in events:
            if (
                isinstance(event.what, DeviceLost)
                and not event.what.cause
                and earlier
                and event.seat in earlier.sources
            ):
                self._relay.call(PressStart(event.seat, True))
                release = PressStart(event.seat, False)
                asyncio.get_running_loop().call_later(PAUSE_PRESS, self._relay.call, release)

    def spare_pressed(self, key: str, key_set: str) -> None:
        if device := self._dispatcher.ledger.device_with_key(key):
            self._virtual_pads.spare_pressed(self._seat_of(device, key_set))

    def _seat_of(self, device: Device, key_set: str) -> int:
        """The seat that this link or half belongs to, or zero."""
        player = self._owner_of(device, key_set)
        return player.seat if player else 0

    def _owner_of(self, device: Device, key_set: str) -> Player | None:
        ledger = self._dispatcher.ledger
        return ledger.owner_of(Source(ledger.whole_of(device).id, key_set))

    def _open_parts(self, playing: dict[int, Source]) -> tuple[tuple[int, str, str], ...]:
        """Open the parts that an output has a use for, and return their routes."""
        ledger, routed = self._dispatcher.ledger, []
        seats = {source.device: seat for seat, source in playing.items()}
        for controller in self._discovery.controllers.values():
            if not controller.is_pad or (device := controller.device) is None:
                continue
            whole = ledger.whole_of(device)
            seat = seats.get(whole.id, 0)
            wanted = self._streams.parts_wanted(seat)
            if not ledger.muted:
                wanted |= self._virtual_pads.parts_wanted(seat)
            if whole.is_pair and device.info.half == "left":  # A pair has the right half's sensors.
                wanted = set()
            for kind, part in controller.parts.items():
                part.want(kind in wanted, upright=whole.is_pair)
                if kind in wanted:
                    routed.append((seat, kind, part.key))
        return tuple(routed)

    def _notice_guide(self, device: Device, report: Gesture) -> None:
        ledger = self._dispatcher.ledger
        if self.route and report.buttons & ~report.before & self.route.reserved:
            player = self._owner_of(device, report.key_set)
            if player and ledger.is_available(player):
                self.tell_interceptor(names.GUIDE_PRESSED, player, {"reason": "Guide was pressed"})

    def _notice_unseated(self, device: Device, report: Gesture) -> None:
        """Keyboards are left out, since their keys may leave the daemon only through a seat."""
        ledger = self._dispatcher.ledger
        held, whole = ledger.state.interception, ledger.whole_of(device)
        if not (held and held.unseated_pads) or report.buttons == report.before:
            return
        source = Source(whole.id, report.key_set)
        owner, hold = ledger.owner_of(source), ledger.holds.get(source)
        # The roster keeps a hold for each source whose presses it has heard.
        if hold and device.info.kind != "keyboard" and (owner is None or owner.dropped_out):
            details = {
                "reason": "a pad that drives no seat was pressed or let go",
                "device": whole.id,
                "buttons": report.buttons,
                "pressed": report.buttons & ~report.before & ~hold.join_pressed,
            }
            self.tell_interceptor(names.BUTTONS_CHANGED, owner, details)

    def _doubt_grabs(self, heard: Device) -> None:
        """A device that is heard is not grabbed by another program.

        Of a pair, only one half may have sent input.
        """
        if heard.grabbed_elsewhere:
            self._dispatcher.run(presence.set_grabbed_elsewhere, heard.id, False)
        elif self._dispatcher.ledger.is_grabbed_elsewhere(heard):
            for half in self._discovery.all_of(heard.id):
                if half.grab:
                    half.grab.probe()

    def on_report(self, report: Gesture | GesturesLost) -> None:
        run = self._dispatcher.run
        if (device := self._dispatcher.ledger.device_with_key(report.key)) is None:
            return
        source = Source(device.id, report.key_set)
        if isinstance(report, GesturesLost):
            run(gestures.interrupt, source)
        elif report.key_set == RAIL:
            run(pairing.press, device.id, report.before, report.buttons)
        elif report.key_set != ESCAPE:
            self._doubt_grabs(device)
            self._notice_guide(device, report)
            at = self._dispatcher.clock.awake_at(report.microseconds / 1e6)
            run(gestures.press, source, report.before, report.buttons, report.moved, at)
            self._notice_unseated(device, report)
        elif (keyboard := self._discovery.by_id(device.id)) and keyboard.is_escape(report.buttons):
            log.info(f"the escape chord has freed {device.info.name}")
            self._on_escape(keyboard.key)


def _seats_hiding_held(events: list[Event], earlier: Route | None) -> list[int]:
    """What is held as a seat gets its pad was meant to wake the pad or to take the seat.

    A pad that only gains a link is in mid-game, and its buttons go on counting.
    """
    by_gesture = [seat for event in events for seat in event.seats_by_gesture]
    had_a_pad = earlier.sources if earlier else {}
    return by_gesture + [e.seat for e in events if e.brings_a_pad and e.seat not in had_a_pad]
