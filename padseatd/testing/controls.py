"""Works a device by the names of the standard pad, whatever its own codes are."""

from abc import ABC, abstractmethod

from evdev import ecodes

from padseatd.devices.layouts.layout import TARGETS, Binding, Layout
from padseatd.devices.node import Description
from padseatd.protocol.input_event import EV_KEY, RawEvent
from padseatd.protocol.pad import Axis, Button


class Controls(ABC):
    def __init__(self, description: Description, layout: Layout | None) -> None:
        self.description, self.layout = description, layout
        self._bindings = layout.bindings if layout else ()

    @abstractmethod
    def send(self, events: list[RawEvent]) -> None:
        """Send one frame of kernel events."""

    def press(self, buttons: Button) -> None:
        self.send(self.events_for(buttons, 1.0))

    def release(self, buttons: Button) -> None:
        self.send(self.events_for(buttons, 0.0))

    def tap(self, buttons: Button) -> None:
        self.press(buttons)
        self.release(buttons)

    def move(self, axis: Axis, position: float) -> None:
        """A stick's position is -1 to 1, and a trigger's 0 to 1."""
        lowest = 0 if axis.is_trigger else -1
        if not lowest <= position <= 1:
            raise ValueError(f"the position of {axis.name} is {lowest} to 1, not {position}")
        self.send([self._event(self._binding_of(axis), position)])

    def key(self, name: str, down: bool) -> None:
        """Press or release a keyboard's key, such as "space"."""
        code = ecodes.ecodes.get(f"KEY_{name.upper()}")
        if code is None:
            raise ValueError(f"there is no key '{name}'")
        self.send([(EV_KEY, code, int(down))])

    def tap_keys(self, *names: str) -> None:
        """Press and release each of these keys in turn."""
        for name in names:
            self.key(name, True)
            self.key(name, False)

    def events_for(self, buttons: Button, amount: float) -> list[RawEvent]:
        return [self._event(self._binding_of(button), amount) for button in buttons]

    def has(self, control: Button | Axis) -> bool:
        return any(TARGETS[binding.target] is control for binding in self._bindings)

    def _binding_of(self, target: Button | Axis) -> Binding:
        for binding in self._bindings:
            if TARGETS[binding.target] is target:
                return binding
        raise ValueError(f"{self.description.name} has no {target.name}")

    def _event(self, binding: Binding, amount: float) -> RawEvent:
        control, target = binding.control, TARGETS[binding.target]
        if control.type == EV_KEY:
            return EV_KEY, control.code, int(amount != 0)
        low, high, *_ = self.description.axes[control.code]
        middle = (low + high + 1) // 2
        if control.inverted:
            low, high = high, low
        if control.half:
            rest, end = middle, high if control.half == "+" else low
        elif isinstance(target, Axis) and not target.is_trigger:
            rest, end = middle, high if amount > 0 else low
        else:
            rest, end = low, high
        return control.type, control.code, rest + round((end - rest) * abs(amount))
