"""Turns the roster into the relay's routes, and the relay's button reports into gestures."""

import asyncio
import logging
from collections.abc import Callable

from padseatd.daemon.bindings import ESCAPE
from padseatd.daemon.discovery import Discovery
from padseatd.daemon.dispatcher import Dispatcher
from padseatd.relay.link import RelayLink
from padseatd.relay.messages import Gesture, GesturesLost, PressStart, Route, SourceKey
from padseatd.roster import gestures, presence
from padseatd.roster.events import DeviceLost, Event
from padseatd.roster.model import Source

log = logging.getLogger(__name__)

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
        sources = {
            player.seat: (
                ledger.state.devices[player.source.device].info.key,
                player.source.key_set,
            )
            for player in ledger.players
            if player.source and ledger.is_available(player)
        }
        interests: dict[SourceKey, int] = {}
        for device in ledger.state.devices.values():
            for source in () if stand_aside else device.sources:
                interests[device.info.key, source.key_set] = gestures.interest_of(ledger, source)
            if device.info.kind == "keyboard":
                interests[device.info.key, ESCAPE] = -1
        parts = self._open_parts({} if ledger.muted else sources)
        earlier, self.route = self.route, Route(sources, ledger.muted, interests, [], parts)
        if self.route != earlier:
            log.debug(f"the seats are driven by {sources}")
            by_gesture = [event.seat for event in events if event.by_gesture]
            self._relay.call(self.route._replace(by_gesture=by_gesture))
        for event in events if pause_on_loss else ():
            if isinstance(event.what, DeviceLost) and earlier and event.seat in earlier.sources:
                self._relay.call(PressStart(event.seat, True))
                release = PressStart(event.seat, False)
                asyncio.get_running_loop().call_later(PAUSE_PRESS, self._relay.call, release)

    def _open_parts(self, sources: dict[int, SourceKey]) -> tuple[tuple[int, str, str], ...]:
        seats, routed = {key: seat for seat, (key, _) in sources.items()}, []
        for key, controller in self._discovery.controllers.items():
            for kind, part in controller.parts.items():
                part.want(wanted := key in seats and kind in self._parts_wanted(seats[key]))
                if wanted:
                    routed.append((seats[key], kind, part.key))
        return tuple(routed)

    def on_report(self, report: Gesture | GesturesLost) -> None:
        controller, run = self._discovery.controllers.get(report.key), self._dispatcher.run
        if controller is None or (device := controller.device) is None:
            return
        source = Source(device.id, report.key_set)
        if isinstance(report, GesturesLost):
            run(gestures.interrupt, source)
        elif report.key_set != ESCAPE:
            if device.grabbed_elsewhere:  # It is heard, so it no longer is.
                run(presence.set_grabbed_elsewhere, device.id, False)
            run(gestures.press, source, report.before, report.buttons, report.moved)
        elif report.buttons.bit_count() == len((controller.bindings or {}).get(ESCAPE, ())):
            controller.escaped = True
            log.info(f"the escape chord has freed {device.info.name}")
            self._dispatcher.refresh()
