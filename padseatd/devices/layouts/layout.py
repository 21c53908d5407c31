"""A layout says which kernel control drives each control of the standard pad."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from padseatd.bounds import Text, Word
from padseatd.devices.node import Description, Range
from padseatd.protocol.input_event import EV_ABS, EV_KEY, RawEvent
from padseatd.protocol.pad import AXIS_MAX, AXIS_MIN, Axis, Button
from padseatd.relay.decoder import DEAD_ZONE, Rule

Half = Literal["", "+", "-"]

TARGETS: dict[str, Button | Axis] = {
    name.lower(): member for enum in (Button, Axis) for name, member in enum.__members__.items()
}
MAX_DEAD_ZONE = 90
EXTRAS = ("paddle1", "paddle2", "paddle3", "paddle4", "misc1", "touchpad")
"""SDL's names for buttons that the standard pad has no place for."""


class Control(NamedTuple):
    """A key, an axis, or one half of an axis."""

    type: Annotated[int, Field(ge=1, le=0xFFFF)]
    code: Word
    half: Half = ""
    inverted: bool = False

    def exists_on(self, description: Description) -> bool:
        return self.code in (description.keys if self.type == EV_KEY else description.axes)


class Binding(NamedTuple):
    control: Control
    target: Text
    """A key of `TARGETS`."""
    half: Half = ""
    """For a stick: drive only that half of it."""
    dead_zone: Annotated[int, Field(ge=0, le=MAX_DEAD_ZONE)] = 0
    """For a stick: the percentage of its travel, in any direction, that counts as rest."""


@dataclass(frozen=True)
class Layout:
    name: str
    bindings: tuple[Binding, ...]
    spares: tuple[Binding, ...] = ()
    """Not in use: the `EXTRAS`, and a trigger's further choices."""
    evidence: Literal["driver", "mapping", "guess"] = "mapping"
    rule: str = ""
    """Why it was chosen, for people."""

    @property
    def buttons(self) -> int:
        targets = {
            TARGETS[b.target] for b in self.bindings if b.target.upper() in Button.__members__
        }
        return sum(targets)


def rules_for(bindings: Iterable[Binding], description: Description) -> list[Rule]:
    """Work the bindings out for the decoder. An axis with an empty range drives nothing."""
    rules = []
    for control, name, half, dead_zone in bindings:
        span = Range(0, 1) if control.type == EV_KEY else description.axes[control.code]
        if span.minimum != span.maximum:
            target = TARGETS[name]
            response = _response(control, span, target, half)
            is_button = isinstance(target, Button)
            rules.append((control.type, control.code, is_button, int(target), *response))
            if dead_zone and name.endswith(("_x", "_y")):
                radius = AXIS_MAX * dead_zone // 100
                rules.append((*control[:2], False, DEAD_ZONE + target // 2, radius, 0, 0, 0))
    return rules


def without_unreported_axes(state: list[RawEvent], description: Description) -> list[RawEvent]:
    """An axis reads zero until its first report, which on a 0..255 stick looks like a push."""
    return [
        (kind, code, value)
        for kind, code, value in state
        if kind != EV_ABS or value != 0 or min(description.axes[code][:2]) < 0
    ]


def _response(
    control: Control, span: Range, target: Button | Axis, half: Half
) -> tuple[int, int, int, int]:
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
    """16.16 fixed point, rounded away from zero so that full travel reaches the end."""
    if distance == 0:
        return 0
    size = -(-abs(output << 16) // abs(distance))
    return size if (output < 0) == (distance < 0) else -size
