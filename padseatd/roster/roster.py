"""Runs commands in time, and draws their consequences."""

import math
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from padseatd.bounds import Seconds
from padseatd.protocol.names import MAX_SEATS
from padseatd.roster import events, gestures, interception, lead, presence, seating, sessions
from padseatd.roster.events import Event
from padseatd.roster.ledger import Ledger, Sleep
from padseatd.roster.model import WHOLE, Device, PadNodes, State, Time
from padseatd.roster.settings import Settings
from padseatd.roster.view import View, view_of

P = ParamSpec("P")
R = TypeVar("R")
Command = Callable[Concatenate[Ledger, P], R]

SHORTEST_SLEEP = 1.0


class Roster:
    def __init__(
        self, settings: Settings, now: Time, new_id: Callable[[], str], state: State | None = None
    ) -> None:
        self.ledger = Ledger(settings, state or State(), now, new_id, view_of)

    def run(self, now: Time, command: Command[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        """Let what is due by `now` happen, then run the command. A refusal is raised."""
        self.advance(now, input_known_until=-math.inf)
        try:
            return command(self.ledger, *args, **kwargs)
        finally:
            self._settle()

    def advance(self, now: Time, input_known_until: float = math.inf) -> None:
        """Let time pass. A hold ends only when all input up to its end is known to be in.

        Otherwise a tap whose release is still on its way to a late daemon would count as a hold.
        """
        ledger = self.ledger
        before, ledger.now = ledger.now, now
        if (now.total - before.total) - (now.awake - before.awake) > SHORTEST_SLEEP:
            earlier = ledger.last_sleep
            same_sleep = earlier is not None and now.awake - earlier.ended < SHORTEST_SLEEP
            began = earlier.began if earlier and same_sleep else before.total
            ledger.last_sleep = Sleep(began, before.awake)
            ledger.forget_all_holds()
        self._settle()
        gestures.complete_holds(ledger, min(now.awake, input_known_until))
        presence.auto_join(ledger)
        self._settle()

    def take_events(self) -> list[Event]:
        taken, self.ledger.events = self.ledger.events, []
        return taken

    def snapshot(self) -> View:
        return {"revision": self.ledger.state.revision, **self.ledger.published}

    def next_deadline(self) -> float | None:
        """When, on the awake clock, `advance` next has something to do."""
        ledger = self.ledger
        state, now = ledger.state, ledger.now
        times = [
            state.lead_deadline,
            sessions.heartbeat_deadline(ledger),
            interception.deadline(ledger),
        ]
        times += [device.auto_join_at for device in state.devices.values()]
        times.append(state.session.host_deadline if state.session else None)
        for player in state.players:
            if (expiry := ledger.expiry_of(player)) is not None:
                times.append(now.awake + expiry - now.total)
        ahead = [at for at in times if at is not None and at > now.awake]
        return min([*ahead, *gestures.deadlines(ledger)], default=None)  # A hold may be overdue.

    def _settle(self) -> None:
        ledger = self.ledger
        # The end of a session can expire seats, and an expiry can end a session.
        sessions.settle(ledger)
        for player in ledger.players:
            expiry = ledger.expiry_of(player)
            if expiry is not None and expiry <= ledger.now.total:
                seating.remove(ledger, player, "expired", "its pad did not return in time")
            elif player.loss and player.loss.info.kind == "keyboard" and not ledger.wants_keyboards:
                seating.remove(ledger, player, "closed", "the keyboards were closed")
        sessions.settle(ledger)
        lead.settle(ledger)
        interception.end_if_overdue(ledger)


def configure(ledger: Ledger, settings: Settings) -> None:
    ledger.settings = settings
    ledger.forget_all_holds()
    if ledger.has_unpublished_changes:
        ledger.emit(events.SettingsChanged(), None, "the config was reloaded")


def set_virtual_pads(ledger: Ledger, nodes: dict[int, PadNodes]) -> None:
    ledger.state.virtual_pads = nodes
    if ledger.has_unpublished_changes:
        ledger.emit(events.DevicesChanged(), None, "the virtual pads changed")


def set_clock_skipped(ledger: Ledger, seconds: Seconds) -> None:
    """Clients count a seat's time down on the system's clock, so they must hear of a skip."""
    ledger.state.clock_skipped = seconds
    if ledger.has_unpublished_changes:
        ledger.emit(events.SeatChanged(), None, "the clock was advanced")


def check_state(state: State) -> str:
    """What makes a state from outside (a saved one, a recording) impossible, or nothing."""
    players = state.players
    sources = [player.source for player in players if player.source]
    wholes = {device.id: device for device in state.devices.values() if not device.merged_into}
    offered = {source for device in wholes.values() for source in device.sources}
    merged = [device for device in state.devices.values() if device.merged_into]
    keys = {device.info.key for device in state.devices.values()}
    checks = {
        "a counter is out of range": min(state.revision, state.arrivals) >= 0,
        "a player has no id": all(player.id for player in players),
        "two devices share a node": len(keys) == len(state.devices),
        "a seat is out of range": all(1 <= player.seat <= MAX_SEATS for player in players),
        "two players share a seat": len({player.seat for player in players}) == len(players),
        "two players share an id": len({player.id for player in players}) == len(players),
        "a source has two players": len(set(sources)) == len(sources),
        "a player's device is missing": offered.issuperset(sources),
        "a device is part of nothing": all(device.merged_into in wholes for device in merged),
        "a device is part of one of another kind": all(
            _can_stand_for(wholes.get(device.merged_into, device), device) for device in merged
        ),
        "a pair lacks a half": all(
            sorted(own.info.half for own in merged if own.merged_into == pair.id)
            == ["left", "right"]
            for pair in state.devices.values()
            if pair.is_pair
        ),
        "a seat is both bound and lost": not any(p.source and p.loss for p in players),
        "a device's id is wrong": all(
            key == device.id == f"d{device.arrival}" and 0 < device.arrival <= state.arrivals
            for key, device in state.devices.items()
        ),
        "the session has neither host nor deadline": state.session is None
        or bool(state.session.host) != (state.session.host_deadline is not None),
        "the session's id is not a word": state.session is None
        or (state.session.id.isascii() and state.session.id.isalnum()),
    }
    return next((flaw for flaw, holds in checks.items() if not holds), "")


def _can_stand_for(whole: Device, device: Device) -> bool:
    """Only a pair stands for Joy-Cons, and only a pad for its other links."""
    one, other = whole.info, device.info
    return (
        "keyboard" not in (one.kind, other.kind)
        and one.key_sets == other.key_sets == (WHOLE,)
        and (one.half, other.half) in (("", ""), ("both", "left"), ("both", "right"))
    )
