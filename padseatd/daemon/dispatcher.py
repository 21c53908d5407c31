"""Runs the roster on the event loop, and tells the other components what came of it."""

import asyncio
import math
import os
import time
from collections.abc import Callable
from typing import Any

import structlog

from padseatd.relay.link import RelayLink
from padseatd.relay.messages import AskLastInput
from padseatd.roster import presence
from padseatd.roster.events import Event
from padseatd.roster.model import State, Time
from padseatd.roster.roster import Command, P, R, Roster, set_clock_skipped
from padseatd.roster.settings import Settings

log = structlog.get_logger()


class Clock:
    """The monotonic clock stops in sleep. Ours also stops for the way there and back.

    A simulation may skip it forward, so that a test need not wait.
    """

    def __init__(self, paused_for: float = 0.0, skipped: float = 0.0) -> None:
        self.paused_for = paused_for
        self._paused_at: float | None = None
        self._skips = [(-math.inf, skipped)]
        """From each of these monotonic times on, the clock is ahead by so many seconds."""

    def now(self) -> Time:
        awake = (self._paused_at or time.monotonic()) - self.paused_for + self.skipped
        return Time(awake, time.clock_gettime(time.CLOCK_BOOTTIME) + self.skipped)

    def awake_at(self, monotonic: float) -> float:
        """Convert a time that the kernel put on an event. A later skip makes the event older."""
        skipped = next(ahead for since, ahead in reversed(self._skips) if since <= monotonic)
        return monotonic - self.paused_for + skipped

    @property
    def skipped(self) -> float:
        return self._skips[-1][1]

    def skip(self, seconds: float) -> None:
        self._skips.append((time.monotonic(), self.skipped + seconds))

    @property
    def paused(self) -> bool:
        return self._paused_at is not None

    def pause(self, paused: bool) -> None:
        if paused and self._paused_at is None:
            self._paused_at = time.monotonic()
        elif not paused and self._paused_at is not None:
            self.paused_for += time.monotonic() - self._paused_at
            self._paused_at = None


class Dispatcher:
    def __init__(
        self,
        settings: Settings,
        state: State,
        clock: Clock,
        relay: RelayLink,
        listener: Callable[[list[Event]], None],
    ) -> None:
        """`listener` is called after each change. It must not run commands itself."""
        self.clock = clock
        self.roster = Roster(settings, clock.now(), lambda: os.urandom(8).hex(), state)
        self.ledger = self.roster.ledger
        self._listener = listener
        self.on_command: Callable[[Callable[..., Any], tuple[Any, ...]], None] = lambda *_: None
        self._relay = relay
        self._timer: asyncio.TimerHandle | None = None
        self._refresh: asyncio.Handle | None = None

    def run(self, command: Command[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        self._hear()
        self.on_command(command, args)
        try:
            return self.roster.run(self.clock.now(), command, *args, **kwargs)
        finally:
            self._publish()

    def tick(self) -> None:
        """Let time pass. A release that is still on its way must be seen before a hold ends."""
        began = self.clock.now().awake
        is_caught_up = self._relay.catch_up()
        self._hear()
        self.roster.advance(self.clock.now(), began if is_caught_up else -math.inf)
        self._publish()

    def skip(self, seconds: float) -> None:
        """Let this much time pass at once. It stops at each deadline, which may set a new one."""
        self.tick()
        while seconds > 0 and not self.clock.paused:
            deadline = self.roster.next_deadline() or math.inf
            step = min(seconds, max(0.0, deadline - self.clock.now().awake))
            self.clock.skip(step)
            seconds -= step
            self.run(set_clock_skipped, self.clock.skipped)
            self.tick()

    def refresh(self) -> None:
        """Have the listener look again soon, because something outside the roster has changed.

        Requests merge with each other, and with any change of the roster that comes first.
        """
        if self._refresh is None:
            self._refresh = asyncio.get_running_loop().call_soon(self.flush)

    def flush(self) -> None:
        """Carry out a refresh that is waiting, for a caller that needs its effect now."""
        if self._refresh:
            self._publish(refresh=True)

    def stop(self) -> None:
        for waiting in (self._refresh, self._timer):
            if waiting:
                waiting.cancel()

    def _hear(self) -> None:
        last_input = self._relay.call(AskLastInput())
        heard = {
            device.id: self.clock.awake_at(last_input[device.info.key])
            for device in self.ledger.state.devices.values()
            if device.info.key in last_input
        }
        presence.hear(self.ledger, heard)

    def _publish(self, refresh: bool = False) -> None:
        if self._timer:
            self._timer.cancel()
        deadline = self.roster.next_deadline()
        if deadline is not None and not self.clock.paused:
            delay = deadline - self.clock.now().awake
            self._timer = asyncio.get_running_loop().call_later(delay + 0.001, self.tick)
        events = self.roster.take_events()
        if events or refresh:
            if self._refresh:
                self._refresh.cancel()
                self._refresh = None
            self._listener(events)


def log_events(events: list[Event]) -> None:
    for event in events:
        details = event.details
        seat = f"seat {event.seat}: " if event.seat else ""
        name = details.get("device_name", "")
        about = f" [{name}]" if name and name not in event.reason else ""
        fields: dict[str, Any] = {
            key: details[key] for key in ("device", "evidence", "cause") if key in details
        }
        if event.player:
            fields["player"] = event.player
        bound = log.bind(transition=event.name, seat=event.seat, revision=event.revision, **fields)
        bound.info(f"{seat}{event.name}: {event.reason}{about}")
