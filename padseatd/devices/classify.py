"""What a node is, whether we manage it, and by which layout."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache

from evdev import ecodes as e

from padseatd.devices import driver_layouts, identity, sdl_mapping
from padseatd.devices.layout import Binding, Layout
from padseatd.devices.mappings import Mappings
from padseatd.devices.node import Description, Node
from padseatd.devices.tables import has_ids, is_named, table
from padseatd.roster.model import Kind, UnmanagedCause

OWN_PHYS = "padseatd/"

_JOYSTICK_BUTTONS = frozenset(range(e.BTN_JOYSTICK, e.BTN_GAMEPAD))
_GAMEPAD_BUTTONS = frozenset([*range(e.BTN_GAMEPAD, e.BTN_SELECT), e.BTN_DPAD_UP])
"""Without Select and Start, which keyboards' system-control nodes have as well."""
_EXTRA_BUTTONS = frozenset(range(e.BTN_TRIGGER_HAPPY1, e.BTN_TRIGGER_HAPPY40 + 1))
_LETTERS = frozenset(e.ecodes[f"KEY_{letter}"] for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
_PEN_BUTTONS = frozenset([e.BTN_TOOL_PEN, e.BTN_STYLUS])
_WHEEL_EFFECTS = frozenset([e.FF_SPRING, e.FF_DAMPER, e.FF_AUTOCENTER])
_COCKPIT_AXES = frozenset([e.ABS_THROTTLE, e.ABS_RUDDER, e.ABS_WHEEL])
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
    cause: UnmanagedCause = "not-a-pad"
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

    @cached_property
    def judge(self) -> Callable[[Node], Verdict]:
        """Verdicts are remembered, since each step of an arrival asks again."""
        return lru_cache(16)(self._judge)

    def judge_seated(self, node: Node) -> Verdict:
        """The verdict that keeps a pad playing, whatever config has come to say of it."""
        return replace(self, join_buttons=0, exempt=(), adopt=("*",))._judge(node)

    def _judge(self, node: Node) -> Verdict:
        description = node.description
        is_pad = has_pad_buttons(description)
        if not is_pad or self._is_also_keyboard(node):
            kind = "keyboard" if is_pad else _kind_without_pad_buttons(description)
            if kind == "keyboard" and _selects(self.exempt, node):
                return Verdict("other", cause="exempt", note="config exempts it")
            return Verdict(kind, note="it has no buttons" if kind == "joystick" else "")
        quirks, adopted = table("quirks"), _selects(self.adopt, node)
        specialist = _is_specialist(description)
        phantom = _is_called(description, "phantom_names") and not (adopted or specialist)
        layout = next(self._layouts(node, adopted, known_only=phantom), None)
        kind = "joystick" if specialist else self._pad_kind(description, layout)
        if has_ids(description, quirks["mirrors"]):
            return Verdict(kind, cause="left-alone", note="it is Steam's mirror of another pad")
        if _selects(self.exempt, node):
            return Verdict(kind, cause="exempt", note="config exempts it")
        if has_ids(description, quirks["valve"]) and not adopted:
            note = "Valve's hardware is left to Steam, unless config adopts it"
            return Verdict(kind, cause="left-alone", note=note)
        if specialist and not adopted:
            note = "wheels, flight sticks and instruments are left alone, unless config adopts them"
            return Verdict(kind, cause="left-alone", note=note)
        if layout:
            return Verdict(kind, layout, untouchable=False)
        if phantom:
            return Verdict("other", note="its name says that it is no pad; config can adopt it")
        if kind == "joystick" and _has_cockpit_axes(description):
            note = "it has a flight stick's or wheel's axes; a mapping or config can adopt it"
            return Verdict(kind, cause="left-alone", note=note)
        note = "no usable mapping is known; 'padseatctl map' makes one"
        return Verdict(kind, cause="unmapped", note=note, untouchable=False)

    def _is_also_keyboard(self, node: Node) -> bool:
        """Some known Bluetooth pads declare every key. On anything else, people may type."""
        description = node.description
        if not description.keys >= _LETTERS:
            return False
        return description.bus != e.BUS_BLUETOOTH or not (
            has_ids(description, table("quirks")["pads_that_declare_keys"])
            or any(self._layouts(node, adopted=False, known_only=True))
        )

    def _layouts(self, node: Node, adopted: bool, known_only: bool) -> Iterator[Layout]:
        description = node.description
        for layouts in (
            self.user.layouts_for(description),
            driver_layouts.known_layouts(description, node.driver),
            self.builtin.layouts_for(description),
            [] if known_only else driver_layouts.fallback_layouts(description),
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
    keys, axes = description.keys, description.axes
    # Mice with many buttons run on into the joystick codes, and keyboards declare every code.
    # A pad that shares its node with one has a stick, and the gamepad codes alone.
    if keys >= _LETTERS or (e.BTN_LEFT in keys and e.REL_X in description.relative):
        return e.BTN_SOUTH in keys and e.ABS_X in axes and not keys & _JOYSTICK_BUTTONS
    # An adapter's buttons can run on, without a gap, into the codes of pens and touchscreens.
    if e.BTN_DIGI - 1 not in keys:
        # A drawing tablet's eleventh button is BTN_SOUTH.
        if keys & _PEN_BUTTONS:
            return False
        if e.BTN_TOUCH in keys and not keys & _GAMEPAD_BUTTONS:
            return False
    return bool(keys & (_JOYSTICK_BUTTONS | _GAMEPAD_BUTTONS)) or bool(
        keys & _EXTRA_BUTTONS and e.ABS_X in axes
    )


def _is_specialist(description: Description) -> bool:
    return (
        _is_called(description, "specialist_names")
        or has_ids(description, table("quirks")["specialists"])
        or bool(_WHEEL_EFFECTS & description.effects)
    )


def _is_called(description: Description, names: str) -> bool:
    quirks = table("quirks")
    is_gamepad = is_named(description, quirks["gamepad_names"])
    return is_named(description, quirks[names]) and not is_gamepad


def _has_cockpit_axes(description: Description) -> bool:
    """Home-made arcade sticks declare these as well, so a name or a mapping outweighs them."""
    is_arcade = is_named(description, table("quirks")["arcade_names"])
    return not is_arcade and not _COCKPIT_AXES.isdisjoint(description.axes)


def _kind_without_pad_buttons(description: Description) -> Kind:
    keys, axes = description.keys, set(description.axes)
    if e.INPUT_PROP_ACCELEROMETER in description.properties:
        return "motion"
    if not keys and not description.relative and axes & {e.ABS_X, e.ABS_RX, e.ABS_THROTTLE}:
        if _is_called(description, "phantom_names"):
            return "other"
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
    facts = [description.ids, description.name, node.uniq or node.usb_serial]
    return any(
        fact == pattern or fnmatchcase(fact, pattern)
        for pattern in map(_plain, patterns)
        for fact in map(_plain, facts)
        if fact
    )


def _plain(text: str) -> str:
    """Names hold runs of spaces that nobody can see, and tools print ids in several ways."""
    text = " ".join(identity.canonical_serial(text).split())
    if ids := re.fullmatch(r"(?:0x)?([0-9a-f]{1,4}):(?:0x)?([0-9a-f]{1,4})", text):
        return f"{ids[1]:0>4}:{ids[2]:0>4}"
    return text
