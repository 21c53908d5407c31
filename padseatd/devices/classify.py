"""What a node is, whether we manage it, and by which layout."""

from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase

from evdev import ecodes as e

from padseatd.devices import driver_layouts, identity, sdl_mapping
from padseatd.devices.layout import Binding, Layout
from padseatd.devices.mappings import Mappings
from padseatd.devices.node import Description, Node
from padseatd.devices.tables import has_ids, is_named, table
from padseatd.roster.model import Kind

OWN_PHYS = "padseatd/"

_JOYSTICK_BUTTONS = frozenset(range(e.BTN_JOYSTICK, e.BTN_GAMEPAD))
_GAMEPAD_BUTTONS = frozenset([*range(e.BTN_GAMEPAD, e.BTN_SELECT), e.BTN_DPAD_UP])
"""Without Select and Start, which keyboards' system-control nodes have as well."""
_EXTRA_BUTTONS = frozenset(range(e.BTN_TRIGGER_HAPPY1, e.BTN_TRIGGER_HAPPY40 + 1))
_LETTERS = frozenset(e.ecodes[f"KEY_{letter}"] for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
_WHEEL_EFFECTS = frozenset([e.FF_SPRING, e.FF_DAMPER])
_PLUGGED_BUSES = (e.BUS_USB, e.BUS_BLUETOOTH)
_GUESS = {
    "south": "b0",
    "east": "b1",
    "west": "b2",
    "north": "b3",
    "left_shoulder": "b4",
    "right_shoulder": "b5",
    "select": "b6",
    "start": "b7",
    "left_x": "a0",
    "left_y": "a1",
    "dpad_up": "h0.1",
    "dpad_right": "h0.2",
    "dpad_down": "h0.4",
    "dpad_left": "h0.8",
}


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    layout: Layout | None = None
    """Present exactly if we manage the device as a pad."""
    note: str = ""
    untouchable: bool = True
    """No mapping could change the verdict, so there is no need even to open the node."""


@dataclass(frozen=True)
class Classifier:
    user: Mappings
    builtin: Mappings
    join_buttons: int
    exempt: tuple[str, ...] = ()
    adopt: tuple[str, ...] = ()

    def judge(self, node: Node) -> Verdict:
        description = node.description
        if not has_pad_buttons(description):
            kind = _kind_without_pad_buttons(description)
            return Verdict(kind, note="it has no buttons" if kind == "joystick" else "")
        quirks, adopted = table("quirks"), _selects(self.adopt, node)
        specialist = is_named(description, quirks["specialist_names"]) or bool(
            _WHEEL_EFFECTS & description.effects
        )
        layout = next(self._layouts(node, adopted), None)
        kind = "joystick" if specialist else self._pad_kind(description, layout)
        if has_ids(description, quirks["mirrors"]):
            return Verdict(kind, note="it is Steam's mirror of another pad")
        if _selects(self.exempt, node):
            return Verdict(kind, note="config exempts it")
        if has_ids(description, quirks["valve"]) and not adopted:
            return Verdict(kind, note="Valve's hardware is left to Steam, unless config adopts it")
        if specialist and not adopted:
            note = "wheels, flight sticks and instruments are left alone, unless config adopts them"
            return Verdict(kind, note=note)
        if layout is None:
            note = "no usable mapping is known; 'padseatctl map' makes one"
            return Verdict(kind, note=note, untouchable=False)
        return Verdict(kind, layout, untouchable=False)

    def _layouts(self, node: Node, adopted: bool) -> Iterator[Layout]:
        description = node.description
        for layouts in (
            self.user.layouts_for(description),
            driver_layouts.known_layouts(description, node.driver),
            self.builtin.layouts_for(description),
            driver_layouts.fallback_layouts(description),
            [_guess(description)] if adopted else [],
        ):
            for layout in layouts:
                if layout.buttons & self.join_buttons or not self.join_buttons:
                    yield layout

    def _pad_kind(self, description: Description, layout: Layout | None) -> Kind:
        quirks = table("quirks")
        if is_named(description, quirks["arcade_names"]):
            return "joystick"
        is_gamepad = (
            layout
            or _GAMEPAD_BUTTONS & description.keys
            or self.builtin.knows(description)
            or is_named(description, quirks["gamepad_names"])
        )
        return "gamepad" if is_gamepad else "joystick"


def has_pad_buttons(description: Description) -> bool:
    keys = description.keys
    # A mouse with more than sixteen buttons runs on into the joystick codes.
    if (
        e.BTN_LEFT in keys
        and e.REL_X in description.relative
        and not description.axes.keys() & {0, 1}
    ):
        return False
    # So does a keyboard that simply declares every code.
    if keys >= _LETTERS and e.ABS_X not in description.axes:
        return False
    if e.BTN_TOUCH in keys and not keys & _GAMEPAD_BUTTONS:
        return False
    return bool(keys & (_JOYSTICK_BUTTONS | _GAMEPAD_BUTTONS)) or bool(
        keys & _EXTRA_BUTTONS and e.ABS_X in description.axes
    )


def _kind_without_pad_buttons(description: Description) -> Kind:
    keys, axes = description.keys, set(description.axes)
    if e.INPUT_PROP_ACCELEROMETER in description.properties:
        return "motion"
    if not keys and not description.relative and axes & {e.ABS_X, e.ABS_RX, e.ABS_THROTTLE}:
        # Pedals and accelerometers have the same three axes, but only pedals are plugged in.
        rotation_only = axes == {e.ABS_RX, e.ABS_RY, e.ABS_RZ}
        return "joystick" if description.bus in _PLUGGED_BUSES and not rotation_only else "motion"
    if e.BTN_TOOL_FINGER in keys and e.BTN_TOOL_PEN not in keys and e.ABS_X in axes:
        return "other" if e.INPUT_PROP_DIRECT in description.properties else "touchpad"
    if keys >= _LETTERS:
        false = e.ABS_X in axes or has_ids(description, table("quirks")["false_keyboards"])
        return "other" if false else "keyboard"
    if e.BTN_LEFT in keys and description.relative >= {e.REL_X, e.REL_Y}:
        return "mouse"
    return "other"


def _guess(description: Description) -> Layout:
    inputs = sdl_mapping.inputs_of(description)
    bindings = (Binding(inputs[name], target) for target, name in _GUESS.items() if name in inputs)
    return Layout("guessed from the order of its buttons", tuple(bindings))


def _selects(patterns: tuple[str, ...], node: Node) -> bool:
    """A pattern is a vendor:product pair, a serial or a name, and may hold wildcards."""
    description = node.description
    serial = identity.canonical_serial(node.uniq or node.usb_serial)
    facts = [description.ids, description.name.strip().casefold(), *([serial] if serial else [])]
    wanted = [identity.canonical_serial(pattern) for pattern in patterns]
    return any(f == pattern or fnmatchcase(f, pattern) for pattern in wanted for f in facts)
