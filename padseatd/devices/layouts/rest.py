"""Checks a layout against where a pad's axes lie when nobody touches it.

One look cannot tell an odd axis from a finger, so the axis is watched until it is clear which.
"""

from dataclasses import replace

from evdev.ecodes import ABS_X, ABS_Y

from padseatd.devices.layouts.layout import Binding, Control, Layout, without_unreported_axes
from padseatd.devices.node import Description
from padseatd.protocol.input_event import EV_ABS

SURE = 30
"""The watch ends once an axis was seen at one place this many times more than elsewhere."""
NEAR = 0.06
"""An axis is at a place if it is within this share of its whole travel from there."""
OFF_CENTRE = 0.15
"""A worn stick rests this far from the middle at most. A spare is pressed from 0.25 on."""

_PLACES = {"start": 0.0, "middle": 0.5, "end": 1.0}
_PLACES_IN_HALF = {"-": ("start", "low"), "+": ("end", "high")}
_STICKS = ("left_x", "left_y", "right_x", "right_y")
_TRIGGERS = ("left_trigger", "right_trigger")
_AFTER_LEFT_STICK = (*_STICKS[2:], *_TRIGGERS)


class Rests:
    def __init__(self) -> None:
        self._seen: dict[int, tuple[str, int]] = {}
        """For each axis, the place where it has mostly been, and by how many looks."""

    def forget(self) -> None:
        """Let the next look outweigh all earlier ones."""
        self._seen = {code: (place, 1) for code, (place, _) in self._seen.items()}

    def look(self, positions: dict[int, int], description: Description) -> None:
        state = [(EV_ABS, code, value) for code, value in positions.items()]
        reported = {code for _, code, _ in without_unreported_axes(state, description)}
        places = {
            code: _place_at((value - span.minimum) / (span.maximum - span.minimum))
            for code, value in positions.items()
            if not (span := description.axes[code]).is_empty
        }
        # Once the left stick has reported its middle, a zero on another axis is a report too.
        if all(positions.get(code) and places.get(code) == "middle" for code in (ABS_X, ABS_Y)):
            reported = {*positions}
        for code, place in places.items():
            if code in reported or code in self._seen:
                usual, lead = self._seen.get(code, (place, 0))
                lead += 1 if place == usual else -1
                self._seen[code] = (usual, lead) if lead else (place, 1)

    def is_unsure(self, layout: Layout) -> bool:
        odd = {binding.control.code for binding in self._pressed(layout)}
        if layout.evidence != "driver":  # An axis that the layout does not use drives spares.
            used = {b.control.code for b in layout.bindings if b.control.type == EV_ABS}
            odd |= {code for code, (place, _) in self._seen.items() if place != "middle"} - used
        return any(self._seen[code][1] < SURE for code in odd)

    def is_clear_of(self, control: Control) -> bool:
        """Whether the untouched pad leaves this key, or this half of an axis, alone."""
        if control.type != EV_ABS:
            return True
        # An axis that has not reported reads zero, which is its start.
        return self._seen.get(control.code, ("start", 0))[0] not in _PLACES_IN_HALF[control.half]

    def fit(self, layout: Layout) -> Layout:
        """The layout, changed so that the untouched pad shows nothing."""
        if not (pressed := self._pressed(layout)):
            return layout
        if layout.evidence != "driver" and (exchanged := self._exchanged(layout)):
            rule = f"{layout.rule}; its axes rest as a stick and triggers do in another order"
            return replace(layout, bindings=exchanged, rule=rule)
        if layout.evidence == "guess" and (sticks := self._as_two_sticks(layout)):
            return replace(layout, bindings=sticks, rule=f"{layout.rule}; its axes are two sticks")
        if layout.evidence == "guess" and (triggers := self._as_triggers(layout)):
            rule = f"{layout.rule}; the right stick's axes rest as triggers do"
            return replace(layout, bindings=triggers, rule=rule)
        bindings = [self._mended(b, layout) if b in pressed else b for b in layout.bindings]
        names = " and ".join(binding.target for binding in pressed)
        rule = f"{layout.rule}; {names} did not rest at zero"
        return replace(layout, bindings=tuple(filter(None, bindings)), rule=rule)

    def _exchanged(self, layout: Layout) -> tuple[Binding, ...]:
        """Pads share the same four axes out in several ways, and where they rest tells which."""
        own = [b for b in layout.bindings if b.target in _AFTER_LEFT_STICK]
        codes = sorted(b.control.code for b in own if b.control.type == EV_ABS)
        places = {code: self._seen.get(code, ("start", 0))[0] for code in codes}
        stick = [Control(EV_ABS, code) for code in codes if places[code] == "middle"]
        triggers = [
            Control(EV_ABS, code, inverted=places[code] == "end")
            for code in codes
            if places[code] in ("start", "end")
        ]
        by_convention = {b.control for b in own if b.is_for_stick}
        if len(stick) != 2 or len(triggers) != 2 or {*stick} == by_convention:
            return ()
        others = [binding for binding in layout.bindings if binding not in own]
        return (*others, *map(Binding, stick + triggers, _AFTER_LEFT_STICK))

    def _as_two_sticks(self, layout: Layout) -> tuple[Binding, ...]:
        """Four axes that all rest in the middle are two sticks, whichever codes they have."""
        own = [b for b in layout.bindings if b.target in _STICKS + _TRIGGERS]
        axes = sorted(binding for binding in own if binding.control.type == EV_ABS)
        has_right_stick = any(binding.target in _STICKS[2:] for binding in axes)
        if not has_right_stick or [self._place(binding) for binding in axes] != ["middle"] * 4:
            return ()
        others = [binding for binding in layout.bindings if binding not in axes]
        triggers = [b for b in layout.alternatives if b.control.type != EV_ABS]
        return (*others, *triggers, *map(Binding, (b.control for b in axes), _STICKS))

    def _as_triggers(self, layout: Layout) -> tuple[Binding, ...]:
        """If the only two axes after the left stick rest at their starts, they are the triggers."""
        own = [b for b in layout.bindings if b.target in _AFTER_LEFT_STICK]
        axes = sorted(binding for binding in own if binding.control.type == EV_ABS)
        if [self._place(binding) for binding in axes] != ["start"] * 2:
            return ()
        others = [binding for binding in layout.bindings if binding not in own]
        return (*others, *map(Binding, (b.control for b in axes), _TRIGGERS))

    def _pressed(self, layout: Layout) -> list[Binding]:
        """People do hold one trigger or push a stick, but seldom the same on both sides."""
        axes = [b for b in layout.bindings if b.control.type == EV_ABS and not b.control.half]
        one_sided = [binding for binding in axes if not _is_stick(binding)]
        pressed = [binding for binding in one_sided if self._place(binding) == "middle"]
        if layout.evidence == "driver":
            return pressed if pressed == one_sided else []
        triggers = [binding for binding in one_sided if binding.target.endswith("_trigger")]
        if all(self._place(binding) == "end" for binding in triggers):
            pressed += triggers
        # A line is seldom wrong about the left stick, which is also the one that people hold.
        for side in ("left", "right") if layout.evidence == "guess" else ("right",):
            stick = [b for b in axes if _is_stick(b) and b.target.startswith(side)]
            if all(self._place(binding) in ("start", "end") for binding in stick):
                pressed += stick
        return pressed

    def _mended(self, binding: Binding, layout: Layout) -> Binding | None:
        control = binding.control
        if _is_stick(binding):
            return None
        if self._place(binding) == "end":
            return binding._replace(control=control._replace(inverted=not control.inverted))
        for other in layout.alternatives:
            if other.target == binding.target and self._place(other) not in ("middle", "end"):
                return other
        half = control._replace(half="-" if control.inverted else "+", inverted=False)
        return binding._replace(control=half)

    def _place(self, binding: Binding) -> str:
        control = binding.control
        place = self._seen.get(control.code, ("", 0))[0] if control.type == EV_ABS else ""
        return {"start": "end", "end": "start"}.get(place, place) if control.inverted else place


def _place_at(share: float) -> str:
    """Names a place on an axis, which goes from 0 to 1."""
    for name, at in _PLACES.items():
        if abs(share - at) <= NEAR:
            return name
    if abs(share - 0.5) <= OFF_CENTRE:
        return "off-centre"
    return "low" if share < 0.5 else "high"


def _is_stick(binding: Binding) -> bool:
    return binding.is_for_stick and not binding.half
