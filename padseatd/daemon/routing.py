"""Turns the roster into the relay's routes, and the relay's button reports into gestures."""

import asyncio
import logging
from collections.abc import Callable

from padseatd.daemon.bindings import ESCAPE
from padseatd.daemon.discovery import Discovery
from padseatd.daemon.dispatcher import Dispatcher
from padseatd.relay.link import RelayLink
from padseatd.relay.messages import Gesture, GesturesLost, PressStart, Route, SourceKey
from padseatd.roster import gestures, pairing, presence
from padseatd.roster.events import DeviceLost, Event
from padseatd.roster.model import RAIL, UPRIGHT, WHOLE, Source

log = logging.getLogger(__name__)

LINKS = "links"
"""In place of a key set: all links of a pad together."""

PAUSE_PRESS = 0.1
"""Long enough for a game that polls at 20 Hz."""


class Routing:
    def __init__(
        self,
        dispatcher: Dispatcher,
        relay: RelayLink,
        discovery: Discovery,
        parts_wanted: Callable[[int], set[str]],
    ) -> None:
        self._parts_wanted = parts_wanted
        self._dispatcher = dispatcher
        self._relay = relay
        self._discovery = discovery
        self.route: Route | None = None

    def update(self, events: list[Event], pause_on_loss: bool, stand_aside: bool) -> None:
        """While we stand aside, a game has the pads' buttons to itself: there are no gestures."""
        ledger = self._dispatcher.ledger
        interests: dict[SourceKey, int] = {}
        merged, drivers = [], {}
        for device in ledger.state.devices.values():
            key, hardware = device.info.key, ledger.hardware_of(device)
            for source in device.sources:
                drivers[source] = (key, source.key_set)
                if not (device.part_of and device.info.half):
                    interests[key, source.key_set] = gestures.interest_of(ledger, source)
            if device.info.half in ("left", "right"):
                interests[key, RAIL] = pairing.interest_of(ledger, device)
            if len(hardware) > 1:
                name = drivers[Source(device.id)] = (key, WHOLE if device.is_pair else LINKS)
                key_set = UPRIGHT if device.is_pair else WHOLE
                members = tuple((own.info.key, key_set) for own in hardware)
                merged.append((name, members, device.is_pair))
        if stand_aside:
            interests.clear()
        for device in ledger.state.devices.values():
            if device.info.kind == "keyboard":
                interests[device.info.key, ESCAPE] = -1
        playing = {p.seat: p.source for p in ledger.players if p.source and ledger.is_available(p)}
        sources = {seat: drivers[source] for seat, source in playing.items()}
        parts = self._open_parts({} if ledger.muted else playing)
        earlier = self.route
        self.route = Route(sources, ledger.muted, interests, [], parts, tuple(merged))
        if self.route != earlier:
            log.debug(f"the seats are driven by {sources}")
            by_gesture = [seat for event in events for seat in event.seats_by_gesture]
            self._relay.call(self.route._replace(by_gesture=by_gesture))
        for event in events if pause_on_loss else ():
            if isinstance(event.what, DeviceLost) and earlier and event.seat in earlier.sources:
                self._relay.call(PressStart(event.seat, True))
                release = PressStart(event.seat, False)
                asyncio.get_running_loop().call_later(PAUSE_PRESS, self._relay.call, release)

    def _open_parts(self, playing: dict[int, Source]) -> tuple[tuple[int, str, str], ...]:
        """Of a pair, the right half's."""
        ledger, routed = self._dispatcher.ledger, []
        seats = {source.device: seat for seat, source in playing.items()}
        for controller in self._discovery.controllers.values():
            if not controller.parts or (device := controller.device) is None:
                continue
            whole = ledger.whole_of(device)
            seat = None if whole.is_pair and device.info.half == "left" else seats.get(whole.id)
            for kind, part in controller.parts.items():
                wanted = seat is not None and kind in self._parts_wanted(seat)
                part.want(wanted, upright=whole.is_pair)
                if seat and wanted:
                    routed.append((seat, kind, part.key))
        return tuple(routed)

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
            if device.grabbed_elsewhere:  # It is heard, so it no longer is.
                run(presence.set_grabbed_elsewhere, device.id, False)
            run(gestures.press, source, report.before, report.buttons, report.moved)
        elif (keyboard := self._discovery.by_id(device.id)) and keyboard.is_escape(report.buttons):
            keyboard.escaped = True
            log.info(f"the escape chord has freed {device.info.name}")
            self._dispatcher.refresh()
