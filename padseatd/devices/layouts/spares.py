"""Gives a spare button to every control that a layout would lose.

A layout may be partial or plain wrong. So this starts from what the device has, not from what the
layout names: a key or a direction that drives nothing, or nothing of its own, gets a spare.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from evdev import ecodes as e

from padseatd.devices.layouts.layout import NAMED_SPARES, SPARES, Binding, Control, Half, Layout
from padseatd.devices.node import Description

FIRST_UNNAMED = len(NAMED_SPARES) + 1
"""Lower numbers are kept for Share and the paddles, so that those are the same on every pad."""

_OPPOSITES = (
    (("dpad_up", ""), ("dpad_down", "")),
    (("dpad_left", ""), ("dpad_right", "")),
    *(((axis, "-"), (axis, "+")) for axis in ("left_x", "left_y", "right_x", "right_y")),
)
_KEYS_THAT_PADS_HAVE = (e.KEY_MENU, e.KEY_BACK, e.KEY_RECORD, e.KEY_HOMEPAGE)
_EXTRAS_BY_CODE = {
    "misc1": e.KEY_RECORD,
    # BTN_GRIPR and its kin, from Linux 6.17.
    **{"paddle1": 549, "paddle2": 548, "paddle3": 551, "paddle4": 550},
}
"""These codes mean the same under every driver, so a layout need not name them."""
_HATS = range(e.ABS_HAT0X, e.ABS_HAT3Y + 1)

_Effect = tuple[str, Half]
"""A control of the standard pad, and for a stick the direction."""


def with_spares(
    layout: Layout,
    description: Description,
    rests_clear_of: Callable[[Control], bool] = lambda control: True,
    first: int = FIRST_UNNAMED,
) -> Layout:
    """A half of an axis in which the untouched pad lies keeps its number, but drives nothing."""
    layout = _with_extras_by_code(layout, description)
    spares = [Binding(control, spare) for control, spare in _named(layout).items()]
    # A pad with more controls than there are spares is left alone, unless the user insists on it.
    for spare, controls in zip(SPARES[first - 1 :], _unnamed(layout, description), strict=False):
        if all(map(rests_clear_of, controls)):
            spares += [Binding(control, spare, together=len(controls) > 1) for control in controls]
    return replace(layout, bindings=(*layout.bindings, *spares))


def has_enough_spares(layout: Layout, description: Description) -> bool:
    layout = _with_extras_by_code(layout, description)
    return len(_unnamed(layout, description)) <= len(SPARES) - len(NAMED_SPARES)


def describe_spares(bindings: tuple[Binding, ...]) -> dict[int, str]:
    """What drives each spare, by its number: "BTN_BASE", or "BTN_DPAD_UP+BTN_DPAD_DOWN"."""
    described = {}
    for number, spare in enumerate(SPARES, 1):
        if own := [binding for binding in bindings if binding.target == spare]:
            joint = "+" if own[0].together else "/"
            described[number] = joint.join(_name_of(binding.control) for binding in own)
    return described


def _with_extras_by_code(layout: Layout, description: Description) -> Layout:
    names = {extra.target for extra in layout.extras}
    controls = {extra.control for extra in layout.extras}
    found = [
        Binding(control, name)
        for name, code in _EXTRAS_BY_CODE.items()
        if (control := Control(e.EV_KEY, code)).exists_on(description)
        and name not in names
        and control not in controls
    ]
    return replace(layout, extras=(*layout.extras, *found))


def _named(layout: Layout) -> dict[Control, str]:
    used = {binding.control[:2] for binding in layout.bindings}
    return {
        extra.control: NAMED_SPARES[extra.target]
        for extra in layout.extras
        if extra.target in NAMED_SPARES and extra.control[:2] not in used
    }


def _unnamed(layout: Layout, description: Description) -> list[tuple[Control, ...]]:
    """What each further spare stands for, in order: keys, opposite directions, hats and axes."""
    effects = _effects(layout)
    distinct = {frozenset(own): control for control, own in reversed(effects.items())}
    placed = {control for control, own in effects.items() if not own or layout.has_repeats}
    placed |= {*distinct.values(), *_named(layout), *layout.absent}
    repeats = _repeats(layout, description) - {control[:2] for control in effects}
    repeats -= {(e.EV_ABS, code) for code in _digital_hats(description)}  # A hat is no trigger.
    keys, directions = (
        [(control,) for control in controls if control not in placed and control[:2] not in repeats]
        for controls in (_keys(description), _directions(layout, description))
    )
    return [*keys, *_chords(effects), *directions]


def _effects(layout: Layout) -> dict[Control, set[_Effect]]:
    """What each key and each half of an axis does. The half where a trigger rests is idle."""
    effects: dict[Control, set[_Effect]] = {}
    for binding in layout.bindings:
        control, target = binding.control, binding.target
        effect = (target, (binding.half or "+") if binding.is_for_stick else "")
        if control.type == e.EV_KEY or control.half:
            effects.setdefault(control._replace(inverted=False), set()).add(effect)
            continue
        low, high = _halves(control.code)
        start, end = (high, low) if control.inverted else (low, high)
        effects.setdefault(end, set()).add(effect)
        effects.setdefault(start, set())
        if binding.is_for_stick and not binding.half:
            effects[start].add((target, "-"))
    return effects


def _chords(effects: dict[Control, set[_Effect]]) -> Iterator[tuple[Control, Control]]:
    """Opposites cancel on a hat or a stick. While both are held, each has a spare instead."""
    keys_first = sorted(effects, key=lambda control: control.type != e.EV_KEY)
    for pair in _OPPOSITES:
        one, other = (next((c for c in keys_first if side in effects[c]), None) for side in pair)
        if one and other and one[:2] != other[:2]:
            yield from ((one, other), (other, one))


def _repeats(layout: Layout, description: Description) -> set[tuple[int, int]]:
    """The type and code of the controls that only say again what a trigger or a stick says."""
    sources = {binding.target: binding.control for binding in layout.bindings}
    # A lone axis, half of one or a dead one is likely no trigger, and then the key is the real one.
    has_clicks = all(
        own and own.type == e.EV_ABS and not own.half and own.can_move_on(description)
        for own in map(sources.get, ("left_trigger", "right_trigger"))
    )
    repeats = {
        other.control[:2]
        for other in layout.alternatives
        if has_clicks or other.control.type != e.EV_KEY or other.is_for_stick
    }
    for side, shoulder, numbered_shoulder, numbered_axis, pedal in (
        ("left", e.BTN_TL, 308, e.ABS_RX, e.ABS_BRAKE),
        ("right", e.BTN_TR, 309, e.ABS_RY, e.ABS_GAS),
    ):
        trigger, button = sources.get(f"{side}_trigger"), sources.get(f"{side}_shoulder")
        if trigger and trigger.type == e.EV_KEY:
            repeats.add((e.EV_ABS, pedal))
        elif trigger and button and has_clicks:
            # In the kernel's convention and in a PlayStation pad's report, a trigger's click
            # comes two codes after the shoulder button.
            is_numbered = (button.code, trigger.code) == (numbered_shoulder, numbered_axis)
            if button.code == shoulder or is_numbered:
                repeats.add((e.EV_KEY, button.code + 2))
    return repeats


def _keys(description: Description) -> list[Control]:
    """List the device's keys in the order in which SDL counts them."""
    codes = sorted(description.keys, key=lambda code: (code < e.BTN_JOYSTICK, code))
    if description.has_letters:  # Some pads declare a keyboard that they do not have.
        codes = [code for code in codes if code >= e.BTN_MISC or code in _KEYS_THAT_PADS_HAVE]
    return [Control(e.EV_KEY, code) for code in codes]


def _directions(layout: Layout, description: Description) -> Iterator[Control]:
    """Higher axes are sensors and batteries, as are those that a known driver's layout omits."""
    axes, hats = description.axes, _digital_hats(description)
    others = [code for code in range(_HATS.stop) if code in axes and code not in hats]
    if layout.evidence == "driver":
        used = {binding.control[:2] for binding in layout.bindings}
        others = [code for code in others if (e.EV_ABS, code) in used]
    for code in hats + others:
        if Control(e.EV_ABS, code).can_move_on(description):
            yield from _halves(code)


def _digital_hats(description: Description) -> list[int]:
    axes = description.axes
    return [code for code in _HATS if code in axes and axes[code][:2] == (-1, 1)]


def _halves(code: int) -> tuple[Control, Control]:
    return Control(e.EV_ABS, code, "-"), Control(e.EV_ABS, code, "+")


def _name_of(control: Control) -> str:
    """The kernel's name. Where a code has several, the last is never that of a range's start."""
    names = e.bytype[control.type].get(control.code, str(control.code))
    name = names if isinstance(names, str) else names[-1]
    return f"{control.half}{name}"
