"""Keeps on file what the next daemon needs, so that a restart changes nothing for the players."""

import asyncio
from pathlib import Path

from padseatd.daemon import head_start
from padseatd.daemon.discovery import Discovery
from padseatd.daemon.dispatcher import Dispatcher
from padseatd.daemon.overrides import Overrides
from padseatd.formats import saved_state
from padseatd.outputs.rumble import SeatRumble
from padseatd.outputs.virtual_pads import VirtualPads
from padseatd.relay.messages import Route
from padseatd.tasks import Reconciler

NAME = "state.json"
EFFECT_SAVE_PERIOD = 0.5


def load(runtime: Path | None) -> saved_state.SavedState:
    return saved_state.load(runtime / NAME if runtime else None)


class RestartState:
    def __init__(
        self,
        runtime: Path | None,
        bus_id: str,
        dispatcher: Dispatcher,
        discovery: Discovery,
        virtual_pads: VirtualPads,
        rumbles: dict[int, SeatRumble],
        overrides: Overrides,
    ) -> None:
        self.bus_id = bus_id
        """The names of the connections in the state mean something on this bus only."""
        self._runtime = runtime
        self._dispatcher = dispatcher
        self._discovery = discovery
        self._virtual_pads = virtual_pads
        self._rumbles = rumbles
        self._overrides = overrides
        self._effect_saver = Reconciler(self._save_effects)
        self._noted: head_start.Seats = {}

    def save(self) -> None:
        if self._runtime:
            effects = {seat: rumble.saved() for seat, rumble in self._rumbles.items()}
            state = saved_state.SavedState(
                roster=self._dispatcher.ledger.state,
                clock_paused_for=self._dispatcher.clock.paused_for,
                bus_id=self.bus_id,
                effects={n: own for n, own in effects.items() if own.effects or any(own.dualsense)},
                opened=[made.name for made in self._virtual_pads.all if made.pad.is_open],
                overrides=self._overrides.kinds,
            )
            saved_state.save(self._runtime / NAME, state)

    def effects_changed(self, stopped: bool) -> None:
        """A game may change its rumble on every frame, so only the end of one is saved at once."""
        if stopped:
            self.save()
        else:
            self._effect_saver.request()

    def note_head_start(self, route: Route | None) -> None:
        """Keyboards are left out, because the screen may be locked by the time of a restart."""
        seats, pads = {}, self._virtual_pads.pads
        if route and not (route.muted or route.intercepted):
            for seat, (key, key_set) in route.sources.items():
                pad = self._discovery.controllers.get(key)
                if pad and pad.is_managed and key_set in pad.rules and seat <= len(pads):
                    made, rules = pads[seat - 1], pad.rules[key_set]
                    seats[seat] = (key, pad.node.path, rules, made.name, made.target.encoder)
        if seats != self._noted and self._runtime:
            self._noted = seats
            head_start.save(self._runtime, seats)

    async def _save_effects(self) -> None:
        self.save()
        await asyncio.sleep(EFFECT_SAVE_PERIOD)
