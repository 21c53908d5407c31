"""Turns one source's kernel events into standard pad states."""

from collections.abc import Callable
from math import hypot
from time import monotonic, monotonic_ns
from typing import NamedTuple

from padseatd.protocol.input_event import (
    SYN_DROPPED,
    WORDS,
    RawEvent,
    as_words,
    event_key,
    microseconds_at,
    pack_frame,
)
from padseatd.protocol.pad import ALL_BUTTONS, AXIS_MAX, AXIS_MIN, Axis
from padseatd.relay.use import DRIFT, Use


class Rule(NamedTuple):
    """How one kernel control drives one control of the standard pad."""

    type: int
    code: int
    is_button: bool
    target: int
    """The target is a button's bit, or an axis's index."""
    centre: int
    above: int
    below: int
    """The gains on either side of the centre, in 16.16 fixed point."""
    offset: int = 0
    dead_zone: int = 0
    """The radius around the target stick's centre that counts as rest."""
    together: bool = False
    """The target button is down only while all the controls that drive it are."""


Sink = Callable[[int, list[int], int, memoryview, int], None]
"""Takes buttons, the decoder's live axes, the last `Axis` that moved, and the frame's place."""

GestureSink = Callable[[int, int, bool, int], None]
"""Takes the buttons before and in a frame, whether an axis is beyond drift, and its time."""

NO_AXES, ALL_AXES = -1, len(Axis) - 1
PRESSED = 16384
AT_REST = 6000
"""An axis is at rest within this distance, the dead zone that games give an Xbox pad's sticks."""

_PLAIN, _STICK, _TRIGGER, _BUTTON, _SHARED, _ZONED, _DROPPED = range(7)
_FIRST_KEY, _BACK_TO_VALUE = WORDS - 2, 1 - WORDS


class Decoder:
    """`sink` gets every change. `on_gesture` gets those around the buttons in `interest`."""

    TRIGGERS: tuple[int, ...] = (Axis.LEFT_TRIGGER, Axis.RIGHT_TRIGGER)

    __slots__ = (
        "_by_key",
        "_chords",
        "_inputs",
        "_moved",
        "_radii",
        "_raw_axes",
        "_table",
        "_targets_of",
        "axes",
        "buttons",
        "changed_at",
        "frames",
        "interest",
        "on_gesture",
        "sink",
        "use",
    )

    def __init__(self, rules: list[Rule], on_gesture: GestureSink = lambda *_: None) -> None:
        self.buttons = 0
        self.axes = [0] * len(Axis)
        self.frames = 0
        self.changed_at = 0.0
        """When the device last changed one of these controls. Zero if it has not yet."""
        self.use = Use(self.axes)
        self.interest = 0
        self.sink: Sink | None = None
        self.on_gesture = on_gesture
        self._moved = False
        self._inputs: dict[int, int] = {}
        by_target: dict[tuple[bool, int], list[tuple[int, ...]]] = {}
        self._by_key: dict[int, list[Rule]] = {}
        self._raw_axes = [0] * len(Axis)
        self._radii: dict[int, int] = {}
        """This maps the x axis of each stick that has a dead zone to that zone's radius."""
        self._chords = {rule.target for rule in rules if rule.together}
        for rule in rules:
            if rule.dead_zone:
                self._radii[rule.target & ~1] = rule.dead_zone
            key = event_key(rule.type, rule.code)
            response = (key, rule.centre, rule.above, rule.below, rule.offset)
            by_target.setdefault((rule.is_button, rule.target), []).append(response)
            self._by_key.setdefault(key, []).append(rule)
        self._targets_of = {
            key: [(r.is_button, r.target, by_target[r.is_button, r.target]) for r in own]
            for key, own in self._by_key.items()
        }
        self._table = {key: self._entry(key) for key in self._by_key}
        self._table[SYN_DROPPED] = (_DROPPED, 0, 0, 0, 0)

    def _entry(self, key: int) -> tuple[int, int, int, int, int]:
        """A control that alone drives one target is decoded inline."""
        rule, targets = self._by_key[key][0], self._targets_of[key]
        response = (rule.centre, rule.above, rule.below)
        if any(not button and axis & ~1 in self._radii for button, axis, _ in targets):
            return (_ZONED, 0, 0, 0, 0)
        if len(targets) > 1 or len(targets[0][2]) > 1 or rule.offset:
            return (_SHARED, 0, 0, 0, 0)
        kind = _BUTTON if rule.is_button else _TRIGGER if rule.target in self.TRIGGERS else _STICK
        # Many pads' sticks have the standard range already.
        if kind == _STICK and response == (0, 1 << 16, 1 << 16):
            kind = _PLAIN
        return (kind, rule.target, *response)

    @property
    def is_at_rest(self) -> bool:
        """A spare does not count, since it may be a switch that stays on."""
        return not self.buttons & ALL_BUTTONS and max(map(abs, self.axes)) <= AT_REST

    def load(self, state: list[RawEvent]) -> None:
        """Take the device's true state, as one frame."""
        changed_at = self.changed_at
        self.consume(pack_frame(state, monotonic_ns() // 1000))
        # A state that we asked for is no input from the device.
        self.changed_at, self.use = changed_at, Use(self.axes)

    def consume(self, data: bytes) -> bool:
        """Decode whole frames. False means that the kernel dropped events: `load` the state."""
        return self.decode(as_words(data), len(data) // 4)

    def decode(self, words: memoryview, end: int) -> bool:
        """Do what `consume` does, on a buffer in place. Indexing words is much cheaper than
        unpacking events.

        A frame finds the CPU's caches cold, so this uses as few kinds of bytecode as it can.
        """
        table, axes, at = self._table, self.axes, _FIRST_KEY
        before = buttons = self.buttons
        moved = NO_AXES
        while at < end:
            key = words[at]
            at += WORDS
            if key in table:
                value = words[at + _BACK_TO_VALUE]
                kind, target, centre, above, below = table[key]
                if kind == _PLAIN and value >= AXIS_MIN and value <= AXIS_MAX:
                    axes[target] = value
                elif kind < _SHARED:
                    value -= centre
                    value = value * (above if value > 0 else below) >> 16
                    if kind == _BUTTON:
                        buttons = buttons | target if value >= PRESSED else buttons & ~target
                        continue
                    if value > AXIS_MAX:
                        value = AXIS_MAX
                    elif value < 0 and (kind == _TRIGGER or value < AXIS_MIN):
                        value = 0 if kind == _TRIGGER else AXIS_MIN
                    axes[target] = value
                elif kind == _SHARED:
                    earlier = axes[:]
                    buttons = self._combine(key, value, buttons)
                    if axes == earlier:
                        continue
                    target = ALL_AXES
                elif kind == _ZONED:
                    earlier = axes[:]
                    buttons = self._combine_zoned(key, value, buttons)
                    if axes == earlier:
                        continue
                    target = ALL_AXES
                else:
                    return False
                if target > moved:
                    moved = target
            # A frame of unmapped keys must leave no trace, not even its timing.
            elif key == 0 and (moved != NO_AXES or buttons != before):
                self.frames += 1
                if (sink := self.sink) is not None:
                    sink(buttons, axes, moved, words, at + _BACK_TO_VALUE)
                self.buttons = buttons
                self.changed_at = now = monotonic()
                if buttons != before or now > self.use.next_sample:
                    self.use.sample(now, buttons & ~before, axes)
                if (buttons | before) & self.interest:
                    self._report(before, buttons, words, at + _BACK_TO_VALUE)
                before, moved = buttons, NO_AXES
        return True

    def _combine(self, key: int, value: int, buttons: int) -> int:
        """Hats, half axes and key pairs: work each target out from all that drives it."""
        inputs = self._inputs
        inputs[key] = value
        for is_button, target, drivers in self._targets_of[key]:
            parts = []
            for driver, centre, above, below, offset in drivers:
                if driver in inputs:
                    distance = inputs[driver] - centre
                    part = offset + (distance * (above if distance > 0 else below) >> 16)
                    # A repeating key has the value 2, and must still cancel its opposite.
                    parts.append(max(AXIS_MIN, min(AXIS_MAX, part)))
            if is_button:
                is_down = max(parts) >= PRESSED
                if target in self._chords:
                    is_down = len(parts) == len(drivers) and min(parts) >= PRESSED
                buttons = buttons | target if is_down else buttons & ~target
            else:
                total = 0 if sum(parts) == AXIS_MIN + AXIS_MAX else sum(parts)
                lowest = 0 if target in self.TRIGGERS else AXIS_MIN
                self.axes[target] = max(lowest, min(AXIS_MAX, total))
        return buttons

    def _combine_zoned(self, key: int, value: int, buttons: int) -> int:
        """A stick keeps its direction, and its travel starts at the edge of the dead zone."""
        axes, raw = self.axes, self._raw_axes
        for x in self._radii:
            axes[x : x + 2] = raw[x : x + 2]
        buttons = self._combine(key, value, buttons)
        raw[:] = axes
        for x, radius in self._radii.items():
            reach = min(hypot(raw[x], raw[x + 1]), AXIS_MAX)
            scale = (
                (reach - radius) * AXIS_MAX / (AXIS_MAX - radius) / reach if reach > radius else 0
            )
            axes[x : x + 2] = round(raw[x] * scale), round(raw[x + 1] * scale)
        return buttons

    def _report(self, before: int, buttons: int, words: memoryview, at: int) -> None:
        moved = max(map(abs, self.axes)) > DRIFT
        if buttons != before or moved != self._moved:
            self._moved = moved
            self.on_gesture(before, buttons, moved, microseconds_at(words, at))
