"""What the relay is to decode from a device."""

from padseatd.config.schema import Keyboard
from padseatd.config.values import KEY_TARGETS
from padseatd.devices.layout import Binding, Control
from padseatd.input_event import EV_KEY
from padseatd.pad import button_names

Plan = dict[str, tuple[Binding, ...]]
"""The bindings of each of the device's sources."""

ESCAPE = "escape"
"""A source that no player can own. Each key of the escape chord is one of its buttons."""


def key_sets_of(plan: Plan | None) -> tuple[str, ...]:
    return tuple(name for name in plan or () if name != ESCAPE)


def keyboard_plan(keyboard: Keyboard) -> Plan:
    """Only these keys are ever decoded. All others end in the relay."""
    plan = {
        name: tuple(
            Binding(Control(EV_KEY, code), *KEY_TARGETS[control])
            for control, codes in keys.items()
            for code in codes
        )
        for name, keys in keyboard.key_sets.items()
    }
    if keyboard.grab:
        chord = zip(keyboard.escape, button_names(-1), strict=False)
        plan[ESCAPE] = tuple(Binding(Control(EV_KEY, code), button) for code, button in chord)
    return plan
