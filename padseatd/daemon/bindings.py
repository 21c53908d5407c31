"""What the relay is to decode from a device."""

from collections.abc import Iterable

from padseatd.config.schema import Config, Keyboard
from padseatd.config.values import KEY_TARGETS
from padseatd.devices.layouts import joy_cons
from padseatd.devices.layouts.layout import Binding, Control, Layout
from padseatd.devices.layouts.rest import Rests
from padseatd.devices.layouts.spares import has_enough_spares, with_spares
from padseatd.devices.node import Node
from padseatd.protocol.input_event import EV_KEY
from padseatd.protocol.pad import ALL_BUTTONS, button_names
from padseatd.relay.decoder_names import ESCAPE, NO_KEY_SETS, UPRIGHT
from padseatd.roster.model import WHOLE

Bindings = dict[str, tuple[Binding, ...]]
"""Each decoder of a device has its bindings, under a key set or one of the `decoder_names`."""


def key_sets_of(bindings: Bindings | None) -> tuple[str, ...]:
    return tuple(name for name in bindings or () if name not in NO_KEY_SETS)


def buttons_of(bindings: Bindings | None) -> int:
    """The standard buttons that every source of the device has."""
    buttons = ALL_BUTTONS
    for name in key_sets_of(bindings):
        buttons &= Layout(name, (bindings or {})[name]).buttons
    return buttons


def pad_bindings(layout: Layout, node: Node, rests: Rests, config: Config) -> Bindings:
    """A Joy-Con also gets the bindings for pairing it, and for reading it as half of a pair."""
    bindings = {WHOLE: fitted(layout, node, rests, config).bindings}
    if config.devices.pair_joy_cons and (half := joy_cons.half_of(layout)):
        upright = joy_cons.upright_layout(half, node.description)
        bindings |= joy_cons.pair_bindings(half)
        bindings[UPRIGHT] = _tuned(upright, node, config).bindings
    return bindings


def fitted(layout: Layout, node: Node, rests: Rests, config: Config) -> Layout:
    """Fit the layout to this pad, so that it is at rest when untouched and loses no control."""
    description, mended = node.description, rests.fit(layout)
    # A stick that is taken out of the layout needs spares instead, and there may be none left.
    if has_enough_spares(mended, description) or not has_enough_spares(layout, description):
        layout = mended
    return _tuned(with_spares(layout, description, rests.is_clear_of), node, config)


def _tuned(layout: Layout, node: Node, config: Config) -> Layout:
    if tuning := config.tuning_for(node):
        return tuning.apply(layout, node.description.keys, config.gestures.join)
    return layout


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
