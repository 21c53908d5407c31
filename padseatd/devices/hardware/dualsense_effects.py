"""A game's trigger effects and light bar colour, on their way to a real DualSense.

Nothing else of its output reports is passed on. The player LEDs show the seat, and stay ours.
"""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, NamedTuple

from pydantic import Field

from padseatd.relay.dualsense import OUTPUT, sealed
from padseatd.tasks import Reconciler

_RIGHT, _LEFT, _LIGHT = 0x04, 0x08, 0x04
_TRIGGER_OFF = "05" + "00" * 10

_Trigger = Annotated[str, Field(pattern="^([0-9a-f]{22})?$")]
_Colour = Annotated[str, Field(pattern="^([0-9a-f]{6})?$")]


class DualSenseEffects(NamedTuple):
    """Holds each effect in hex. One that no game has set is empty."""

    right_trigger: _Trigger = ""
    left_trigger: _Trigger = ""
    colour: _Colour = ""

    def updated(self, block: bytes) -> "DualSenseEffects":
        """Return the effects as changed by an output report's 47 common bytes."""
        return DualSenseEffects(
            block[10:21].hex() if block[0] & _RIGHT else self.right_trigger,
            block[21:32].hex() if block[0] & _LEFT else self.left_trigger,
            block[44:47].hex() if block[1] & _LIGHT else self.colour,
        )


class EffectsWriter:
    """Writes to one DualSense's hidraw node. `on_dark` is told when the light is ours again."""

    def __init__(
        self, open_hidraw: Callable[[], int], bluetooth: bool, on_dark: Callable[[], None]
    ) -> None:
        self.wanted = self._shown = DualSenseEffects()
        self._open_hidraw = open_hidraw
        self._bluetooth = bluetooth
        self._on_dark = on_dark
        self._fd: int | None = None
        self._sequence = 0
        self._work = Reconciler(self._write)

    def show(self, effects: DualSenseEffects, again: bool = False) -> None:
        if effects != self.wanted or (again and any(effects)):
            self.wanted = effects
            self._work.request()

    async def _write(self) -> None:
        earlier, self._shown = self._shown, self.wanted
        with suppress(OSError):  # The pad has gone.
            if self._fd is None:
                self._fd = await asyncio.to_thread(self._open_hidraw)
            await asyncio.to_thread(os.write, self._fd, self._report(self._shown))
        if self._fd is not None and not any(self._shown):
            os.close(self._fd)
            self._fd = None
        if earlier.colour and not self._shown.colour:
            self._on_dark()

    def _report(self, effects: DualSenseEffects) -> bytes:
        block = bytearray(47)
        block[0] = _RIGHT | _LEFT
        block[10:32] = b"".join(bytes.fromhex(own or _TRIGGER_OFF) for own in effects[:2])
        if effects.colour:
            block[1], block[44:47] = _LIGHT, bytes.fromhex(effects.colour)
        if not self._bluetooth:
            return b"\x02" + block
        self._sequence = (self._sequence + 1) % 16
        return sealed(OUTPUT, (bytes([0x31, self._sequence << 4, 0x10]) + block).ljust(74, b"\0"))
