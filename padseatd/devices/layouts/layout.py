"""A layout says which kernel control drives each control of the standard pad."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from padseatd.bounds import Text, Word
from padseatd.devices.node import Description, Range
from padseatd.protocol.input_event import EV_ABS, EV_KEY, RawEvent
from padseatd.protocol.pad import (
    ALL_BUTTONS,
    AXIS_MAX,
    AXIS_MIN,
    SPARE_COUNT,
    SPARES_SHIFT,
    Axis,
    Button,
)
from padseatd.relay.decoder import Rule

Half = Literal["", "+", "-"]

STANDARD: dict[str, Button | Axis] = {
    name.lower(): member for enum in (Button, Axis) for name, member in enum.__members__.items()
}
SPARES = tuple(f"spare{number}" for number in range(1, SPARE_COUNT + 1))
TARGETS: dict[str, int] = {
    **STANDARD,
    **{name: 1 << bit for bit, name in enumerate(SPARES, SPARES_SHIFT)},
}
"""All that a binding can drive: an `Axis`, or a button's bit."""
MAX_DEAD_ZONE = 90
EXTRAS = ("paddle1", "paddle2", "paddle3", "paddle4", "misc1", "touchpad")
"""SDL's names for buttons that the standard pad has no place for."""
NAMED_SPARES = dict(
    zip(("misc1", "paddle1", "paddle2", "paddle3", "paddle4"), SPARES, strict=False)
)
"""The spare that each of these has on every pad. The order is that of `ExtraButton`."""


class Control(NamedTuple):
    """A key, an axis, or one half of an axis."""

    type: Annotated[int, Field(ge=1, le=0xFFFF)]
    code: Word
    half: Half = ""
    inverted: bool = False

    def exists_on(self, description: Description) -> bool:
        return self.code in (description.keys if self.type == EV_KEY else description.axes)

    def can_move_on(self, description: Description) -> bool:
        return self.type != EV_ABS or not description.axes[self.code].is_empty


class Binding(NamedTuple):
    control: Control
    target: Text
    """The target is a key of `TARGETS`."""
    half: Half = ""
    """If the target is a stick, the binding drives only this half of it."""
    dead_zone: Annotated[int, Field(ge=0, le=MAX_DEAD_ZONE)] = 0
    """If the target is a stick, this percentage of its travel in any direction counts as rest."""
    together: bool = False
    """The target is a spare that is down only while all the controls that are bound to it are."""

    @property
    def is_for_stick(self) -> bool:
        return self.target.endswith(("_x", "_y"))


@dataclass(frozen=True)
class Layout:
    name: str
    bindings: tuple[Binding, ...]
    extras: tuple[Binding, ...] = ()
    """These bindings say which of the pad's controls are the buttons in `EXTRAS`."""
    alternatives: tuple[Binding, ...] = ()
    """Controls that say the same as a trigger or a stick, and can stand in for it."""
    absent: tuple[Control, ...] = ()
    """Keys that the device is known to declare without having them."""
    has_repeats: bool = False
    """Controls that drive the same target are known to be one button, reported twice."""
    evidence: Literal["driver", "mapping", "guess"] = "mapping"
    rule: str = ""
    """This tells people why the layout was chosen."""

    @property
    def buttons(self) -> int:
        """The standard buttons that it has."""
        targets = (TARGETS[binding.target] for binding in self.bindings)
        return sum({target for target in targets if not isinstance(target, Axis)}) & ALL_BUTTONS


def rules_for(bindings: Iterable[Binding], description: Description) -> list[Rule]:
    """Work the bindings out for the decoder. An axis with an empty range drives nothing."""
    rules = []
    for binding in bindings:
        control, target = binding.control, TARGETS[binding.target]
        span = Range(0, 1) if control.type == EV_KEY else description.axes[control.code]
        if not span.is_empty:
            rule = Rule(
                control.type,
                control.code,
                not isinstance(target, Axis),
                int(target),
                *_response(control, span, target, binding.half),
                dead_zone=AXIS_MAX * binding.dead_zone // 100 if binding.is_for_stick else 0,
                together=binding.together,
            )
            rules.append(rule)
    return rules


def without_unreported_axes(state: list[RawEvent], description: Description) -> list[RawEvent]:
    """An axis reads zero until its first report, which on a 0..255 stick looks like a push."""
    return [
        (kind, code, value)
        for kind, code, value in state
        if kind != EV_ABS or value != 0 or min(description.axes[code][:2]) < 0
    ]


def _response(control: Control, span: Range, target: int, half: Half) -> tuple[int, int, int, int]:
    """Return the centre, gains and offset of the binding's rule."""
    low, high = span.minimum, span.maximum
    middle = (low + high + 1) // 2
    whole_stick = isinstance(target, Axis) and not target.is_trigger and not half
    if whole_stick and control.type == EV_ABS and not control.half:
        # Each side has its own gain, so that the middle of 0..255 is exactly at rest.
        if control.inverted:
            low, high = high, low
        gains = {end > middle: _gain(out, end - middle) for end, out in _ends(low, high, middle)}
        return middle, gains.get(True, 0), gains.get(False, 0), 0
    start, end = {"": (low, high), "+": (middle, high), "-": (middle, low)}[control.half]
    if control.inverted:
        start, end = end, start
    offset = AXIS_MIN if whole_stick and control.type == EV_ABS else 0
    gain = _gain((AXIS_MIN if half == "-" else AXIS_MAX) - offset, end - start)
    return (start, gain, 0, offset) if end > start else (start, 0, gain, offset)


def _ends(low: int, high: int, middle: int) -> list[tuple[int, int]]:
    return [(end, out) for end, out in ((low, AXIS_MIN), (high, AXIS_MAX)) if end != middle]


def _gain(output: int, distance: int) -> int:
    """Return a gain in 16.16 fixed point, rounded away from zero so that full travel is reached."""
    if distance == 0:
        return 0
    size = -(-abs(output << 16) // abs(distance))
    return size if (output < 0) == (distance < 0) else -size
