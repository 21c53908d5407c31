"""Keeps on file what the next daemon needs, so that a restart changes nothing for the players."""

import asyncio
import os
from pathlib import Path

import structlog

from padseatd import files
from padseatd.daemon import head_start
from padseatd.daemon.discovery import Discovery
from padseatd.daemon.dispatcher import Dispatcher
from padseatd.daemon.feedback import Feedback
from padseatd.daemon.overrides import Overrides
from padseatd.formats import saved_state
from padseatd.outputs.rumble import SeatRumble
from padseatd.outputs.virtual_pads import VirtualPads
from padseatd.relay.messages import NO_ROUTE, AttachPad, Route, Watch
from padseatd.tasks import Reconciler

log = structlog.get_logger()

NAME = "state.json"
RETRY = 1.0
EFFECT_SAVE_PERIOD = 0.5


def load(runtime: Path | None) -> saved_state.SavedState:
    if runtime and runtime.is_dir() and not os.access(runtime, os.W_OK):
        # Seats from a state that was not kept up to date could go to the wrong pads.
        log.warning(f"{runtime} is read-only, so the saved state may be old; starting afresh")
        return saved_state.SavedState()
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
        feedback: Feedback,
    ) -> None:
        self.bus_id = bus_id
        """The names of the connections in the state mean something on this bus only."""
        self._runtime = runtime
        self._dispatcher = dispatcher
        self._discovery = discovery
        self._virtual_pads = virtual_pads
        self._rumbles = rumbles
        self._overrides = overrides
        self._feedback = feedback
        self._effect_saver = Reconciler(self._save_effects)
        self._note = head_start.Note(NO_ROUTE, {}, {})
        self._unwritten: set[str] = set()
        self._retry = Reconciler(self._write_again)

    def save(self) -> None:
        self._write(NAME)

    def effects_changed(self, stopped: bool) -> None:
        """A game may change its rumble on every frame, so only the end of one is saved at once."""
        if stopped:
            self.save()
        else:
            self._effect_saver.request()

    def note_head_start(self, route: Route | None) -> None:
        note = self._note_of(route or NO_ROUTE)
        if note != self._note:
            self._note = note
            self._write(head_start.NAME)

    def _state(self) -> saved_state.SavedState:
        effects = {seat: rumble.saved() for seat, rumble in self._rumbles.items()}
        return saved_state.SavedState(
            roster=self._dispatcher.ledger.state,
            clock_paused_for=self._dispatcher.clock.paused_for,
            bus_id=self.bus_id,
            effects={n: own for n, own in effects.items() if own.effects or any(own.dualsense)},
            opened=[made.name for made in self._virtual_pads.all if made.pad.is_open],
            overrides=self._overrides.kinds,
            escaped=sorted(self._feedback.escaped),
        )

    def _note_of(self, route: Route) -> head_start.Note:
        """Keyboards are left out, because the screen may be locked by the time of a restart."""
        ledger, sources, pads, virtual_pads = self._dispatcher.ledger, {}, {}, {}
        for made in self._virtual_pads.pads:
            player = ledger.player_at(made.seat)
            if not (player and player.source and made.seat in route.sources):
                continue
            for pad in self._discovery.all_of(player.source.device):
                if pad.is_managed:
                    sources[made.seat] = route.sources[made.seat]
                    controls = {(rule[0], rule[1], 0) for own in pad.rules.values() for rule in own}
                    pads[pad.node.path] = Watch(pad.key, pad.rules, sorted(controls))
                    virtual_pads[made.name] = AttachPad(made.seat, made.target.encoder)
        resumed = NO_ROUTE._replace(
            sources=sources,
            merged=route.merged,
            muted=route.muted,
            reserved=route.reserved,
            intercepted=route.intercepted,
        )
        return head_start.Note(resumed, pads, virtual_pads)

    def _write(self, name: str) -> None:
        """A file that cannot be written is tried again, since an old one would undo a change."""
        if self._runtime is None:
            return
        try:
            if name == NAME:
                saved_state.save(self._runtime / NAME, self._state())
            else:
                head_start.save(self._runtime, self._note)
            self._unwritten.discard(name)
        except files.FileError as error:
            if not self._unwritten:
                log.warning(f"{error}; a restart would lose the seats")
            self._unwritten.add(name)
            self._retry.request_in(RETRY)

    async def _write_again(self) -> None:
        for name in list(self._unwritten):
            self._write(name)

    async def _save_effects(self) -> None:
        self.save()
        await asyncio.sleep(EFFECT_SAVE_PERIOD)
