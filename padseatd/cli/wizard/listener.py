"""Tells from a pad's raw events which control a person has worked and let go. No I/O.

An axis's position runs from -1 to 1, and it rests in one of three zones: -1, 0 or 1. A control
counts when it is back at rest, because only the whole movement shows what kind it is.
"""

from dataclasses import dataclass, field

from padseatd.devices.layouts import sdl_mapping
from padseatd.devices.node import Description, Range
from padseatd.protocol.input_event import EV_ABS, EV_KEY, RawEvent

PUSHED = 0.6
"""A movement of this share of an axis's travel is a push, and no longer noise."""
AT_REST = 0.25
JITTER = 0.1
SETTLE = 0.4
"""An axis that stays in the middle for this many seconds has been let go there."""
TICK = 0.1
"""`take` is to be called this often, since an axis that has come to rest does not say so."""


@dataclass
class _Axis:
    span: Range
    names: dict[str, str]
    """SDL has one name for a whole axis, and one for each half of a hat."""
    position: float = 0.0
    rest: float | None = None
    """The rest is unknown while the axis may read zero only because it has never reported."""
    zones: list[int] = field(default_factory=list)
    """The axis has passed through these zones while its rest was unknown."""
    peak: float | None = None
    """The axis has been pushed this far in the present movement."""
    stale: bool = False
    """The axis was away from rest when the question was asked."""
    anchor: float = 0.0
    still_since: float = 0.0

    def move(self, value: int, now: float) -> None:
        low, high = self.span[:2]
        self.position = max(-1.0, min(1.0, 2 * (value - low) / (high - low) - 1))
        if abs(self.position - self.anchor) > JITTER or (self.rest is None and not self.zones):
            self.anchor, self.still_since = self.position, now
        if self.rest is None:
            if self.zones[-1:] != [round(self.position)]:
                self.zones = [*self.zones[-7:], round(self.position)]
            if self.zones[-1] == -1 and 1 in self.zones:
                self.rest, self.peak = -1.0, 1.0
        elif self.stale:
            self.stale = not self.at_rest
        elif self.travel(self.position) >= max(PUSHED, self.travel(self.peak)):
            self.peak = self.position

    def settle(self, now: float, trigger_wanted: bool) -> None:
        still = now - self.still_since >= SETTLE
        if self.rest is None and self.zones[-1:] == [0] and still and abs(self.position) < AT_REST:
            end = next((zone for zone in reversed(self.zones) if zone), None)
            # A trigger may pause on its way down, but hardly in the very middle.
            if not trigger_wanted or end == 1 or (end and abs(self.position) < JITTER / 2):
                self.rest, self.peak = self.position, end

    def travel(self, position: float | None) -> float:
        if position is None or self.rest is None:
            return 0.0
        home = round(self.rest)
        return abs(position - home) / (2 if home else 1)

    @property
    def at_rest(self) -> bool:
        return self.rest is not None and (
            self.travel(self.position) < AT_REST or abs(self.position - self.rest) < JITTER
        )

    @property
    def name(self) -> str:
        assert self.rest is not None and self.peak is not None
        half = "+" if self.peak > self.rest else "-"
        if half in self.names:
            return self.names[half]
        whole = self.names[""]
        return {-1: whole, 0: half + whole, 1: f"{whole}~"}[round(self.rest)]


class Listener:
    def __init__(self, description: Description, state: list[RawEvent]) -> None:
        self._keys: dict[int, str] = {}
        self._axes: dict[int, _Axis] = {}
        for name, (kind, code, half, _) in sdl_mapping.inputs_of(description).items():
            if kind == EV_KEY:
                self._keys[code] = name
            elif not (span := description.axes[code]).is_empty:
                self._axes.setdefault(code, _Axis(span, {})).names[half] = name
        self._down = {code for kind, code, value in state if kind == EV_KEY and value}
        self._pressed: list[int] = []
        self._calibrated = False
        for kind, code, value in state:
            if kind == EV_ABS and value and (axis := self._axes.get(code)):
                axis.move(value, 0.0)
        self._take_rests()
        self.restart()

    def restart(self) -> None:
        """Forget the movement so far. What is held now counts only after it was let go."""
        self._pressed.clear()
        for axis in self._axes.values():
            axis.peak, axis.zones = None, axis.zones[-1:]
            axis.stale = axis.rest is not None and not axis.at_rest

    def feed(self, events: list[RawEvent], now: float) -> None:
        for kind, code, value in events:
            if kind == EV_ABS and code in self._axes:
                self._axes[code].move(value, now)
            elif kind == EV_KEY and not value:
                self._down.discard(code)
            elif kind == EV_KEY and code in self._keys and code not in self._down:
                self._down.add(code)
                self._pressed.append(code)

    def take(self, target: str, now: float) -> str | None:
        """SDL's name for the control that was worked, once all of it has been let go."""
        for axis in self._axes.values():
            axis.settle(now, target.endswith("_trigger"))
        if self._down.intersection(self._pressed):
            return None
        pushed = [axis for axis in self._axes.values() if axis.peak is not None]
        # Many triggers are a button and an axis at once, and so are pressure-sensitive buttons.
        analogue = target.endswith(("_x", "_y", "_trigger"))
        if self._pressed and not (analogue and (pushed or self._is_returning())):
            name = self._keys[self._pressed[0]]
            if not self._calibrated:
                # The first press brings the pad's first report, and the sticks are let be.
                self._calibrated = True
                self._take_rests()
        elif pushed and all(axis.at_rest for axis in pushed):
            name = max(pushed, key=lambda axis: axis.travel(axis.peak)).name
        else:
            return None
        self.restart()
        return name

    def _is_returning(self) -> bool:
        return any(a.rest is None and 1 in a.zones for a in self._axes.values())

    def _take_rests(self) -> None:
        for axis in self._axes.values():
            if "" not in axis.names:
                axis.rest = 0.0
            elif axis.rest is not None or axis.zones:
                axis.rest = axis.position
