"""What the relay is to decode from a device."""

from collections.abc import Iterable

from padseatd.config.schema import Keyboard
from padseatd.config.values import KEY_TARGETS
from padseatd.devices.layouts.layout import Binding, Control, Layout
from padseatd.protocol.input_event import EV_KEY
from padseatd.protocol.pad import ALL_BUTTONS, button_names
from padseatd.relay.decoder_names import ESCAPE, NO_KEY_SETS
from padseatd.roster.model import WHOLE

Bindings = dict[str, tuple[Binding, ...]]
"""Those of each of the device's decoders, by key set or by one of the `decoder_names`."""


def key_sets_of(bindings: Bindings | None) -> tuple[str, ...]:
    return tuple(name for name in bindings or () if name not in NO_KEY_SETS)


def buttons_of(bindings: Bindings | None) -> int:
    """Those that every source has."""
    buttons = ALL_BUTTONS
    for name in key_sets_of(bindings):
        buttons &= Layout(name, (bindings or {})[name]).buttons
    return buttons


def keyboard_bindings(keyboard: Keyboard, key_sets: Iterable[str]) -> Bindings:
    """Only these keys are ever decoded. All others end in the relay."""
    keys = {WHOLE: keyboard.keys, "left": keyboard.left, "right": keyboard.right}
    bindings = {
        name: tuple(
            Binding(Control(EV_KEY, code), *KEY_TARGETS[control])
            for control, codes in keys.get(name, {}).items()
            for code in codes
        )
        for name in key_sets
    }
    if keyboard.grab:
        chord = zip(keyboard.escape, button_names(-1), strict=False)
        bindings[ESCAPE] = tuple(Binding(Control(EV_KEY, code), button) for code, button in chord)
    return bindings
