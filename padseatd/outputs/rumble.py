"""A seat's rumble effects. They belong to the seat, and follow it from pad to pad."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from typing import Annotated

from pydantic import Field

from padseatd.bounds import Seconds, Text, Word
from padseatd.devices.hardware.backend import Rumble
from padseatd.devices.hardware.dualsense_effects import DualSenseEffects, EffectsWriter
from padseatd.devices.hardware.motor import Motor

FULL_GAIN = 0xFFFF
CALL = -1
"""The id of the effect that the bus call plays. Games' ids start at zero."""
ENDLESS = 1e11
"""An effect that never ends has this as its end, on the monotonic clock."""

EffectId = Annotated[int, Field(ge=0, le=0x7FFF)]


@dataclass(frozen=True)
class GameEffects:
    """What games have asked of a seat's virtual pad. They do not ask again after our restart."""

    gain: Word
    effects: dict[EffectId, Rumble]
    ends: dict[EffectId, Seconds] = field(default_factory=dict)
    player: Text = ""
    dualsense: Annotated[DualSenseEffects, Field(alias="extras")] = field(
        default_factory=DualSenseEffects
    )


class SeatRumble:
    """`on_change` is told whether a restart must not undo the change, as when a rumble ends."""

    def __init__(self, seat: int, on_change: Callable[[bool], None]) -> None:
        self.caller = ""
        self._seat = seat
        self._on_change = on_change
        self._effects: dict[int, Rumble] = {}
        self._gain = FULL_GAIN
        self._ends: dict[int, float] = {}
        self._felt: set[int] = set()
        self._player = ""
        self._motors: list[Motor] = []
        self.dualsense = DualSenseEffects()
        self._writer: EffectsWriter | None = None

    def saved(self) -> GameEffects:
        effects = {effect: rumble for effect, rumble in self._effects.items() if effect != CALL}
        ends = {effect: end for effect, end in self._ends.items() if effect != CALL}
        return GameEffects(self._gain, effects, ends, self._player, self.dualsense)

    def restore(self, saved: GameEffects) -> None:
        self._gain, self._effects, self._player = saved.gain, dict(saved.effects), saved.player
        self._ends = {effect: end for effect, end in saved.ends.items() if effect in saved.effects}
        self._felt, self.dualsense = set(self._ends), saved.dualsense

    def follow(self, player: str, motors: list[Motor], writer: EffectsWriter | None) -> None:
        """What is playing goes on for the same player on a new pad, and stops for another."""
        self._writer = writer
        if player != self._player:
            self._player = player
            self._ends.clear()
        elif motors == self._motors:
            return
        for motor, effect in product(self._motors, self._effects):
            motor.erase(self._name(effect))
        self._motors = motors
        for motor, (effect, end) in product(motors, self._ends.items()):
            if (left := end - time.monotonic()) > 0:
                length = 0 if end >= ENDLESS else min(0xFFFF, math.ceil(left * 1000))
                rest = self._scaled(effect)._replace(length=length, delay=0)
                motor.play(self._name(effect), rest, 1)

    def upload(self, effect: int, rumble: Rumble) -> None:
        self._effects[effect] = rumble
        if self._ends.get(effect, 0) > time.monotonic():
            self._ends[effect] = _end_of(rumble, 1)  # The kernel restarts an effect that changes.
        for motor in self._motors:
            motor.update(self._name(effect), self._scaled(effect))
        self._changed(effect)

    def play(self, effect: int, count: int) -> None:
        if effect in self._effects:
            self._ends[effect] = _end_of(self._effects[effect], count) if count > 0 else 0
            for motor in self._motors:
                motor.play(self._name(effect), self._scaled(effect), max(0, count))
            self._changed(effect)

    def erase(self, effect: int) -> None:
        self._ends.pop(effect, None)
        if self._effects.pop(effect, None):
            for motor in self._motors:
                motor.erase(self._name(effect))
        self._changed(effect)

    def set_gain(self, gain: int) -> None:
        self._gain = gain
        for effect in self._effects.keys() - {CALL}:
            self.upload(effect, self._effects[effect])

    def set_motors(self, strong: int, weak: int) -> None:
        """Set both motors, for a pad whose driver does the timing and reports only strengths."""
        motors = Rumble(strong, weak, 0)
        if motors != (self._effects[0] if self._ends.get(0) else (0, 0, 0, 0)):
            self.upload(0, motors)
            self.play(0, 1 if strong or weak else 0)

    def take_dualsense_effects(self, effects: bytes) -> None:
        if (dualsense := self.dualsense.updated(effects)) != self.dualsense:
            earlier, self.dualsense = self.dualsense, dualsense
            self._on_change(dualsense[:2] != earlier[:2])  # A stale colour does no harm.
            if self._writer:
                self._writer.show(dualsense)

    def play_for(self, caller: str, rumble: Rumble) -> None:
        self.caller = caller
        if rumble.length and (rumble.strong or rumble.weak):
            self.upload(CALL, rumble)
            self.play(CALL, 1)
        else:
            self.erase(CALL)

    def forget_games(self) -> None:
        for effect in self._effects.keys() - {CALL}:
            self.erase(effect)
        self._gain, self.dualsense = FULL_GAIN, DualSenseEffects()

    def _changed(self, effect: int) -> None:
        if effect != CALL:
            felt = self._ends.get(effect, 0) > time.monotonic() and any(self._scaled(effect)[:2])
            stopped = effect in self._felt and not felt
            (self._felt.add if felt else self._felt.discard)(effect)
            self._on_change(stopped)

    def _scaled(self, effect: int) -> Rumble:
        rumble, gain = self._effects[effect], FULL_GAIN if effect == CALL else self._gain
        strong, weak = (motor * gain // FULL_GAIN for motor in rumble[:2])
        return rumble._replace(strong=strong, weak=weak)

    def _name(self, effect: int) -> str:
        return f"{self._seat}/{effect}"


def _end_of(rumble: Rumble, count: int) -> float:
    if rumble.length == 0:
        return ENDLESS
    return min(ENDLESS, time.monotonic() + count * (rumble.length + rumble.delay) / 1000)
