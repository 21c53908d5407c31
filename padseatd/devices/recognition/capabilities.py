"""What a pad can do, in the words that games are told."""

from collections.abc import Container, Sequence

from evdev import ecodes as e

from padseatd.devices.layouts.layout import NAMED_SPARES, Binding
from padseatd.devices.layouts.parts import has_known_sensors
from padseatd.devices.node import Node
from padseatd.devices.recognition.pad_types import pad_type_of


def capabilities_of(
    node: Node, bindings: Sequence[Binding], parts: Container[str]
) -> tuple[str, ...]:
    axes = node.description.axes
    # A hat or a digital trigger may be an axis too, with two or three values.
    analogue = {
        target
        for control, target, *_ in bindings
        if control.type == e.EV_ABS
        and abs(axes[control.code].maximum - axes[control.code].minimum) > 2
    }
    has = {
        "left_stick": {"left_x", "left_y"} <= analogue,
        "right_stick": {"right_x", "right_y"} <= analogue,
        "analogue_triggers": {"left_trigger", "right_trigger"} <= analogue,
        "rumble": bool(node.description.effects & {e.FF_RUMBLE, e.FF_PERIODIC}),
        "motion": "motion" in parts and has_known_sensors(node),
        "touchpad": "touchpad" in parts,
        "light": pad_type_of(node) in ("dualshock4", "dualsense")
        and node.driver in ("playstation", "sony"),
        "extra_buttons": any(binding.target in NAMED_SPARES.values() for binding in bindings),
    }
    return tuple(name for name in has if has[name]) if bindings else ()
