"""What a node is, whether we manage it, and by which layout."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial

from evdev import ecodes as e

from padseatd.devices.layouts import driver_layouts, known_pads, sdl_mapping
from padseatd.devices.layouts.layout import Binding, Layout
from padseatd.devices.layouts.mappings import Mappings
from padseatd.devices.layouts.spares import has_enough_spares
from padseatd.devices.node import Description, Node
from padseatd.devices.recognition.identity import pattern_for
from padseatd.devices.recognition.other_software import handheld_rule
from padseatd.devices.recognition.system_keys import has_system_keys
from padseatd.devices.tables import Tables
from padseatd.roster.model import Kind, UnmanagedCause

OWN_PHYS = "padseatd/"

_JOYSTICK_BUTTONS = frozenset(range(e.BTN_JOYSTICK, e.BTN_GAMEPAD))
_GAMEPAD_BUTTONS = frozenset([*range(e.BTN_GAMEPAD, e.BTN_SELECT), e.BTN_DPAD_UP])
"""Select and Start are left out, since keyboards' system-control nodes have them as well."""
_EXTRA_BUTTONS = frozenset(range(e.BTN_TRIGGER_HAPPY1, e.BTN_TRIGGER_HAPPY40 + 1))
_PEN_BUTTONS = frozenset([e.BTN_TOOL_PEN, e.BTN_STYLUS])
_WHEEL_EFFECTS = frozenset([e.FF_SPRING, e.FF_DAMPER, e.FF_AUTOCENTER])
_COCKPIT_AXES = frozenset([e.ABS_THROTTLE, e.ABS_RUDDER, e.ABS_WHEEL])
_POINTER_AXES = frozenset([e.REL_X, e.REL_Y, e.REL_DIAL])
"""Scroll wheels are left out, since many Bluetooth pads declare one that they do not have."""
_PLUGGED_BUSES = (e.BUS_USB, e.BUS_BLUETOOTH)
_OTHER_SEAT = "udev gives it an ID_SEAT other than seat0"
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
    """There is a layout exactly if we manage the device as a pad."""
    cause: UnmanagedCause = "not-a-pad"
    note: str = ""
    rule: str = "its capabilities"
    """This names the rule that decided, for people to look up."""
    untouchable: bool = True
    """No mapping could change the verdict, so there is no need even to open the node."""


@dataclass(frozen=True)
class Classifier:
    user: Mappings
    join_buttons: int
    exempt: tuple[str, ...] = ()
    adopt: tuple[str, ...] = ()
    tables: Tables = field(default_factory=Tables)

    @cached_property
    def judge(self) -> Callable[[Node], Verdict]:
        """Verdicts are remembered, since each step of an arrival asks again."""
        return lru_cache(16)(self._judge)

    def judge_seated(self, node: Node) -> Verdict:
        """The verdict that keeps a pad playing, whatever config has come to say of it."""
        return replace(self, join_buttons=0, exempt=(), adopt=("*",))._judge(node)

    def _judge(self, node: Node) -> Verdict:
        if rule := self.tables.quirk(node.description, "scale_names"):
            return Verdict("other", rule=rule)
        is_pad = has_pad_buttons(node.description)
        if is_pad and not self._is_also_keyboard(node):
            verdict = self._judge_pad(node)
        else:
            verdict = Verdict("keyboard") if is_pad else self._judge_other(node.description)
            if verdict.kind != "keyboard":
                return verdict
        kind = "other" if verdict.kind == "keyboard" else verdict.kind
        if pattern := pattern_for(node, self.exempt):
            return Verdict(
                kind, None, "exempt", "config exempts it", f"devices.exempt has {pattern}"
            )
        if node.withheld == "closed":
            note = "another program, such as InputPlumber or Handheld Daemon, has closed it"
            return Verdict(kind, None, "left-alone", note, "its node has no permissions")
        # Somebody else types on such a keyboard, so not even `adopt` takes it.
        if node.withheld and verdict.kind == "keyboard":
            return Verdict(kind, None, "left-alone", "it is another logind seat's", _OTHER_SEAT)
        return verdict

    def _judge_pad(self, node: Node) -> Verdict:
        description, adopted = node.description, bool(pattern_for(node, self.adopt))
        quirk, specialist = partial(self.tables.quirk, description), self._specialist(description)
        phantom = "" if adopted or specialist else self._phantom(description)
        layout = next(self._layouts(node, adopted, known_only=bool(phantom)), None)
        kind = "joystick" if specialist else self._pad_kind(description, layout)
        if rule := quirk("mirrors"):
            return Verdict(kind, None, "left-alone", "it is Steam's mirror of another pad", rule)
        other_seat = _OTHER_SEAT if node.withheld == "other-seat" else ""
        handheld = "" if quirk("streaming_names") else handheld_rule(node)
        for rule, note in (
            (other_seat, "another logind seat's pads are left alone"),
            (quirk("container_names"), "Wolf's pads are left to its containers"),
            (handheld, "a handheld's built-in controls are left alone"),
            (quirk("valve"), "Valve's hardware is left to Steam"),
            (quirk("wii_names"), "Wii Remotes are left to Dolphin"),
            (quirk("analogue_keyboards", "analogue_keyboard_names"), "keyboards are left alone"),
            (specialist, "wheels, flight sticks and instruments are left alone"),
            (quirk("mat_names"), "dance mats are left alone"),
        ):
            if rule and not adopted:
                return Verdict(kind, None, "left-alone", f"{note}, unless config adopts it", rule)
        if layout and not adopted and (verdict := self._judge_losses(node, kind, layout)):
            return verdict
        if layout:
            return Verdict(kind, layout, rule=layout.rule, untouchable=False)
        if phantom:
            note = "its name says that it is no pad; config can adopt it"
            return Verdict("other", note=note, rule=phantom)
        # Home-made arcade sticks declare these as well, so a name or a mapping outweighs them.
        if kind == "joystick" and _COCKPIT_AXES & {*description.axes} and not quirk("arcade_names"):
            note = "it has a flight stick's or wheel's axes; a mapping or config can adopt it"
            return Verdict(kind, cause="left-alone", note=note)
        if not adopted and (verdict := self._judge_losses(node, kind, None)):
            return verdict
        note = "no usable mapping is known; 'padseatctl map' makes one"
        return Verdict(kind, None, "unmapped", note, "no layout fits", untouchable=False)

    def _judge_losses(self, node: Node, kind: Kind, layout: Layout | None) -> Verdict | None:
        """The verdict on a pad that would lose something by being managed."""
        description = node.description
        if has_system_keys(node, layout, self.tables):
            note = "built-in pads with volume or power keys are left alone, unless config adopts it"
            return Verdict(kind, None, "left-alone", note)
        if description.relative & _POINTER_AXES:
            note = "pads with a trackball or spinner are left alone, unless config adopts it"
            return Verdict(kind, None, "left-alone", note)
        if layout is None or has_enough_spares(layout, description):
            return None
        if layout in self.user.layouts_for(description):
            return None
        note = "it has more controls than a virtual pad; a mapping or config can adopt it"
        return Verdict(kind, None, "left-alone", note, layout.rule, untouchable=False)

    def _judge_other(self, description: Description) -> Verdict:
        kind, rule = _kind_without_pad_buttons(description), ""
        if kind == "keyboard":
            rule = self.tables.quirk(description, "false_keyboards")
        elif (
            kind in ("joystick", "motion")
            and e.INPUT_PROP_ACCELEROMETER not in description.properties
        ):
            rule = self._phantom(description)
        if rule:
            return Verdict("other", rule=rule)
        return Verdict(kind, note="it has no buttons" if kind == "joystick" else "")

    def _is_also_keyboard(self, node: Node) -> bool:
        """Some known Bluetooth pads declare every key. On anything else, people may type."""
        description = node.description
        if not description.has_letters:
            return False
        return description.bus != e.BUS_BLUETOOTH or not (
            self.tables.quirk(description, "pads_that_declare_keys")
            or any(self._layouts(node, adopted=False, known_only=True))
        )

    def _layouts(self, node: Node, adopted: bool, known_only: bool) -> Iterator[Layout]:
        description, entries = node.description, self.tables.layouts
        for layouts in (
            self.user.layouts_for(description),
            driver_layouts.known_layouts(entries, description, node.driver),
            known_pads.layouts_for(description),
            [] if known_only else known_pads.layouts_from_other_bus(description),
            [] if known_only else driver_layouts.fallback_layouts(entries, description),
            [_guess(description)] if adopted else [],
        ):
            for layout in layouts:
                if layout.buttons & self.join_buttons or not self.join_buttons:
                    yield layout

    def _pad_kind(self, description: Description, layout: Layout | None) -> Kind:
        if self.tables.quirk(description, "arcade_names"):
            return "joystick"
        is_gamepad = (
            layout
            or _GAMEPAD_BUTTONS & description.keys
            or known_pads.knows(description)
            or self.tables.quirk(description, "gamepad_names")
        )
        return "gamepad" if is_gamepad else "joystick"

    def _specialist(self, description: Description) -> str:
        """The rule that makes it a wheel, a flight stick or an instrument, or nothing."""
        if _WHEEL_EFFECTS & description.effects:
            return "its force feedback is a wheel's"
        names = () if self.tables.quirk(description, "gamepad_names") else ("specialist_names",)
        return self.tables.quirk(description, "specialists", *names)

    def _phantom(self, description: Description) -> str:
        quirk = self.tables.quirk
        return "" if quirk(description, "gamepad_names") else quirk(description, "phantom_names")


def has_pad_buttons(description: Description) -> bool:
    keys, axes = description.keys, description.axes
    # Mice with many buttons run on into the joystick codes, and keyboards declare every code.
    # A pad that shares its node with one has a stick, and the gamepad codes alone.
    if description.has_letters or (e.BTN_LEFT in keys and e.REL_X in description.relative):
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
    if description.has_letters:
        return "other" if e.ABS_X in axes else "keyboard"
    if e.BTN_LEFT in keys and description.relative >= {e.REL_X, e.REL_Y}:
        return "mouse"
    return "other"


def _guess(description: Description) -> Layout:
    inputs = sdl_mapping.inputs_of(description)
    bindings = (Binding(inputs[name], target) for target, name in _GUESS.items() if name in inputs)
    name, rule = "guessed from the order of its buttons", "devices.adopt has it, and no layout fits"
    return Layout(name, tuple(bindings), evidence="guess", rule=rule)
