"""Turns the roster into the relay's routes, and the relay's button reports into gestures."""

import asyncio

import structlog

from padseatd.relay.link import RelayLink
from padseatd.relay.process import Route, SourceKey
from padseatd.roster import gestures, presence
from padseatd.roster.model import Event, Player, Source
from padseatd.service.hub import Hub
from padseatd.service.inventory import Inventory
from padseatd.service.plans import ESCAPE

log = structlog.get_logger()

PAUSE_PRESS = 0.1
"""Long enough for a game that polls at 20 Hz."""


class Routing:
    def __init__(self, hub: Hub, relay: RelayLink, inventory: Inventory) -> None:
        self.pause_on_loss = False
        self._hub = hub
        self._relay = relay
        self._inventory = inventory
        self._routes: dict[int, Route] = {}
        self._interests: dict[SourceKey, int] = {}
        relay.handlers["gesture"] = self._gesture

    def roster_changed(self, events: list[Event]) -> None:
        ledger = self._hub.ledger
        routes: dict[int, Route] = {
            seat: (self._driver_of(ledger.player_at(seat)), ledger.muted)
            for seat in range(1, ledger.seat_count + 1)
        }
        interests: dict[SourceKey, int] = {}
        for device in ledger.state.devices.values():
            for source in device.sources:
                interests[device.info.key, source.key_set] = gestures.interest_of(ledger, source)
            if device.info.kind == "keyboard":
                interests[device.info.key, ESCAPE] = -1
        earlier = self._routes
        if (routes, interests) != (earlier, self._interests):
            self._routes, self._interests = routes, interests
            by_gesture = [event.seat for event in events if event.details.get("gesture")]
            self._relay.route(routes, interests, by_gesture)
        for event in events:
            was_playing = earlier.get(event.seat, (None,))[0] is not None
            if self.pause_on_loss and event.name == "DeviceLost" and was_playing:
                self._relay.press_start(event.seat, True)
                loop = asyncio.get_running_loop()
                loop.call_later(PAUSE_PRESS, self._relay.press_start, event.seat, False)

    def _driver_of(self, player: Player | None) -> SourceKey | None:
        ledger = self._hub.ledger
        if player is None or player.source is None or not ledger.is_available(player):
            return None
        info = ledger.state.devices[player.source.device].info
        attached = self._inventory.devices.get(info.key)
        silenced = info.kind == "keyboard" and ledger.keyboards_silenced
        if silenced or (attached and attached.captures):
            return None
        return info.key, player.source.key_set

    def _gesture(self, key: str, key_set: str, before: int, buttons: int, moved: bool) -> None:
        attached = self._inventory.devices.get(key)
        device = self._hub.ledger.state.devices.get(attached.id) if attached else None
        if attached is None or device is None or attached.captures:
            return
        if key_set == ESCAPE:
            chord = (attached.plan or {}).get(ESCAPE, ())
            if buttons.bit_count() == len(chord) and not attached.escaped:
                attached.escaped = True
                log.info(f"the escape chord has freed {device.info.name}")
                self._hub.refresh()
            return
        if device.grabbed_elsewhere:  # It is heard, so it no longer is.
            self._hub.run(presence.set_grabbed_elsewhere, device.id, False)
        self._hub.run(gestures.press, Source(device.id, key_set), before, buttons, moved)
