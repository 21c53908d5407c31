"""A seat's rumble effects. They belong to the seat, and follow it from pad to pad."""

import math
import time

from padseatd.devices.backend import Rumble
from padseatd.outputs.motor import Motor

FULL_GAIN = 0xFFFF
CALL = -1
"""The id of the effect that the bus call plays. Games' ids start at zero."""


class SeatRumble:
    def __init__(self, seat: int) -> None:
        self.effects: dict[int, Rumble] = {}
        self.gain = FULL_GAIN
        self.caller = ""
        self._seat = seat
        self._ends: dict[int, float] = {}
        self._player = ""
        self._motor: Motor | None = None

    def follow(self, player: str, motor: Motor | None) -> None:
        """What is playing goes on for the same player on a new pad, and stops for another."""
        if player != self._player:
            self._player = player
            self._ends.clear()
        elif motor is self._motor:
            return
        if self._motor:
            for effect in self.effects:
                self._motor.erase(self._name(effect))
        self._motor = motor
        for effect, end in self._ends.items():
            left = end - time.monotonic()
            if motor and left > 0:
                length = 0 if left == math.inf else min(0x7FFF, math.ceil(left * 1000))
                rest = self._scaled(effect)._replace(length=length, delay=0)
                motor.play(self._name(effect), rest, 1)

    def upload(self, effect: int, rumble: Rumble) -> None:
        self.effects[effect] = rumble
        if self._ends.get(effect, 0) > time.monotonic():
            self._ends[effect] = _end_of(rumble, 1)  # The kernel restarts an effect that changes.
        if self._motor:
            self._motor.update(self._name(effect), self._scaled(effect))

    def play(self, effect: int, count: int) -> None:
        if effect in self.effects:
            self._ends[effect] = _end_of(self.effects[effect], count) if count > 0 else 0
            if self._motor:
                self._motor.play(self._name(effect), self._scaled(effect), max(0, count))

    def erase(self, effect: int) -> None:
        self._ends.pop(effect, None)
        if self.effects.pop(effect, None) and self._motor:
            self._motor.erase(self._name(effect))

    def set_gain(self, gain: int) -> None:
        self.gain = gain
        for effect in self.effects.keys() - {CALL}:
            self.upload(effect, self.effects[effect])

    def play_for(self, caller: str, rumble: Rumble) -> None:
        self.caller = caller
        if rumble.length and (rumble.strong or rumble.weak):
            self.upload(CALL, rumble)
            self.play(CALL, 1)
        else:
            self.erase(CALL)

    def forget_games(self) -> None:
        for effect in self.effects.keys() - {CALL}:
            self.erase(effect)
        self.gain = FULL_GAIN

    def _scaled(self, effect: int) -> Rumble:
        rumble, gain = self.effects[effect], FULL_GAIN if effect == CALL else self.gain
        strong, weak = (motor * gain // FULL_GAIN for motor in rumble[:2])
        return rumble._replace(strong=strong, weak=weak)

    def _name(self, effect: int) -> str:
        return f"{self._seat}/{effect}"


def _end_of(rumble: Rumble, count: int) -> float:
    if rumble.length == 0:
        return math.inf
    return time.monotonic() + count * (rumble.length + rumble.delay) / 1000
