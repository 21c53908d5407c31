"""Two simulated Joy-Cons, worked as the one upright pad that they form."""

from collections.abc import Callable

from padseatd.devices.layouts.joy_cons import pair_bindings
from padseatd.protocol.input_event import RawEvent
from padseatd.protocol.pad import Axis, Button
from padseatd.relay.decoder_names import UPRIGHT
from padseatd.roster.model import Half
from padseatd.testing.controls import Controls
from padseatd.testing.pad import SimulatedPad


class _UprightHalf(Controls):
    """A Joy-Con's own `press` and `move` name its controls as they lie when it is sideways."""

    def __init__(self, pad: SimulatedPad, half: Half) -> None:
        if pad.layout is None or pad.layout.name != f"nintendo-joy-con-{half}":
            raise ValueError(f"{pad.description.name} is not a {half} Joy-Con")
        super().__init__(pad.description, pad.layout)
        self._bindings = pair_bindings(half)[UPRIGHT]
        self._pad = pad

    def send(self, events: list[RawEvent]) -> None:
        self._pad.send(events)


class JoyConPair:
    """Each control goes to the half that has it. To unplug a half, use `left` or `right`."""

    def __init__(
        self, left: SimulatedPad, right: SimulatedPad, advance: Callable[[float], None]
    ) -> None:
        """`SimulatedDaemon.pair` makes these."""
        self.left, self.right = left, right
        self._advance = advance
        self._halves = _UprightHalf(left, "left"), _UprightHalf(right, "right")

    def press(self, buttons: Button) -> None:
        for button in buttons:
            self._half_with(button).press(button)

    def release(self, buttons: Button) -> None:
        for button in buttons:
            self._half_with(button).release(button)

    def tap(self, buttons: Button) -> None:
        self.press(buttons)
        self.release(buttons)

    def hold(self, buttons: Button, seconds: float) -> None:
        self.press(buttons)
        self._advance(seconds)
        self.release(buttons)

    def move(self, axis: Axis, position: float) -> None:
        self._half_with(axis).move(axis, position)

    def _half_with(self, control: Button | Axis) -> Controls:
        left, right = self._halves
        return left if left.has(control) else right
