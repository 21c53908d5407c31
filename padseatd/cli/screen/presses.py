"""Hears every pad, with a seat or without, and turns its input into presses."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from contextlib import closing, suppress
from typing import Any, NamedTuple

from padseatd import errors
from padseatd.cli.pads import is_unmapped
from padseatd.cli.screen.page import Presser
from padseatd.cli.screen.raw_pad import RawPad
from padseatd.client import Button, Client, Event, PadState
from padseatd.protocol.pad import button_names
from padseatd.tasks import spawn

UNKNOWN_BUTTON = "unknown"
"""This name stands for any button of a pad that has no mapping."""
MOST_UNKNOWN_PADS = 3
"""The daemon gives four raw streams, and setting up a pad needs one more."""
PUSHED, LET_GO = 0.6, 0.3
"""A stick must come most of the way back before it counts again, so a tremor is one press."""


class Press(NamedTuple):
    button: str
    """The button is named as in the config. A push of the left stick counts as the d-pad."""
    presser: Presser | None = None
    """A press on the desktop's keyboard has no presser."""
    by_stick: bool = False


class PadListener:
    def __init__(
        self, client: Client, on_press: Callable[[Press], None], on_motion: Callable[[], None]
    ) -> None:
        self.states: dict[Presser, PadState] = {}
        self._client = client
        self._on_press = on_press
        self._on_motion = on_motion
        self._readers: dict[Presser, asyncio.Task[None]] = {}

    def follow_snapshot(self) -> None:
        """Read each seat and each unknown pad that there now is, and no others."""
        snapshot = self._client.snapshot
        unknown = [pad.id for pad in snapshot.devices if is_unmapped(pad)][:MOST_UNKNOWN_PADS]
        wanted: list[Presser] = [*(seat.seat for seat in snapshot.seats), *unknown]
        for presser, reader in list(self._readers.items()):
            if reader.done() or presser not in wanted:
                self._readers.pop(presser).cancel()
        for presser in wanted:
            if presser not in self._readers:
                self._readers[presser] = spawn(self._read(presser))
        # The daemon does not tell of the release that gives a pad its seat.
        for seat in snapshot.seats:
            if seat.available and seat.device:
                self.states.pop(seat.device, None)

    def buttons_changed(self, event: Event) -> None:
        device = event.details["device"]
        self.states[device] = PadState(0, buttons=Button(event.details["buttons"]))
        for button in button_names(event.details["pressed"]):
            self._on_press(Press(button, device))
        self._on_motion()

    async def close(self) -> None:
        for reader in self._readers.values():
            reader.cancel()
        await asyncio.gather(*self._readers.values(), return_exceptions=True)

    async def _read(self, presser: Presser) -> None:
        """After a failure, the next `follow_snapshot` tries again."""
        work: Coroutine[Any, Any, None]
        work = self._read_seat(presser) if isinstance(presser, int) else self._read_raw(presser)
        with suppress(errors.PadseatError):
            await work

    async def _read_seat(self, seat: int) -> None:
        earlier, direction = PadState(seat), ""
        with await self._client.open_input(seat, motion=False) as stream:
            async for state in stream:
                self.states[seat] = state
                direction, former = _direction_of(state, direction), direction
                # What is already down when a pad comes to this seat is no press.
                if earlier.available and state.revision == earlier.revision and not state.gap:
                    for button in button_names(state.buttons & ~earlier.buttons):
                        self._on_press(Press(button, seat))
                    if direction and not former:
                        self._on_press(Press(direction, seat, by_stick=True))
                if _visible_part(state) != _visible_part(earlier):
                    self._on_motion()
                earlier = state

    async def _read_raw(self, device: str) -> None:
        with closing(await RawPad.open(self._client, device)) as pad:
            while True:
                await pad.hear_frame()
                # SDL's names for buttons start with a b. An axis may move by itself.
                if (pad.listener.take("south", time.monotonic()) or "").startswith("b"):
                    self._on_press(Press(UNKNOWN_BUTTON, device))


def _visible_part(state: PadState) -> tuple[object, ...]:
    """A pad at rest may report its sticks' jitter hundreds of times a second."""
    return state.buttons, state.left_stick, state.right_stick, state.triggers


def _direction_of(state: PadState, former: str) -> str:
    x, y = state.left_stick
    if max(abs(x), abs(y)) < (LET_GO if former else PUSHED):
        return ""
    if abs(x) > abs(y):
        return "dpad_right" if x > 0 else "dpad_left"
    return "dpad_down" if y > 0 else "dpad_up"
