"""The layouts of layouts.toml."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Any

from evdev import ecodes

from padseatd.devices.layouts.layout import EXTRAS, STANDARD, Binding, Control, Half, Layout
from padseatd.devices.node import Description
from padseatd.devices.tables import has_ids, is_named
from padseatd.protocol.input_event import EV_ABS, EV_KEY
from padseatd.protocol.pad import Axis

Entries = dict[str, dict[str, Any]]


def known_layouts(entries: Entries, description: Description, driver: str) -> Iterator[Layout]:
    for name, entry in entries.items():
        reasons = {
            f"its driver, {driver}": driver in entry.get("drivers", ()),
            "its ids": has_ids(description, entry.get("ids", [])),
            "its name": any(is_named(description, words) for words in entry.get("names", ())),
        }
        reason = next(filter(reasons.get, reasons), "")
        if reason and _fits(entry, description):
            layout = _layout(entries, name, description, f"is for {reason}")
            layout = replace(layout, absent=controls_in(entry.get("absent", "")), has_repeats=True)
            # Many makers share some ids, but a driver is sure of its controls.
            yield replace(layout, evidence="driver") if "drivers" in entry else layout


def fallback_layouts(entries: Entries, description: Description) -> Iterator[Layout]:
    for name, entry in entries.items():
        if has_ids(description, entry.get("fallback", [])) and _fits(entry, description):
            layout = _layout(entries, name, description, "is a convention that its controls fit")
            yield replace(layout, evidence="guess")


@cache
def controls_in(text: str) -> tuple[Control, ...]:
    """Raises KeyError for a word that is no kernel code."""
    controls = []
    for word in text.upper().split():
        name = word.strip("+-~")
        code = int(name) if name.isdecimal() else ecodes.ecodes[name]
        kind = EV_ABS if name.startswith("ABS_") else EV_KEY
        controls.append(Control(kind, code, _half(word), word.endswith("~")))
    return tuple(controls)


def _fits(entry: dict[str, Any], description: Description) -> bool:
    return all(c.exists_on(description) for c in controls_in(entry.get("has", ""))) and not any(
        c.exists_on(description) for c in controls_in(entry.get("lacks", ""))
    )


def _layout(entries: Entries, name: str, description: Description, reason: str) -> Layout:
    bindings: list[Binding] = []
    extras: list[Binding] = []
    alternatives: list[Binding] = []
    for target, choices in _inherited(entries, name).items():
        fitting = [
            [Binding(control, target.lstrip("+-"), _half(target)) for control in present]
            for choice in ([choices] if isinstance(choices, str) else choices)
            if (present := [c for c in controls_in(choice) if c.exists_on(description)])
        ]
        # An axis whose range is empty is the last choice.
        fitting.sort(key=lambda choice: not any(b.control.can_move_on(description) for b in choice))
        first, *further = fitting or [[]]
        (extras if target in EXTRAS else bindings).extend(first)
        if isinstance(STANDARD.get(target), Axis):
            alternatives += chain(*further)
    rule = f"layouts.toml: {name} {reason}"
    return Layout(name, tuple(bindings), tuple(extras), tuple(alternatives), rule=rule)


def _inherited(entries: Entries, name: str) -> dict[str, str | list[str]]:
    entry = entries[name]
    earlier = _inherited(entries, entry["like"]) if "like" in entry else {}
    return {**earlier, **entry.get("controls", {})}


def _half(word: str) -> Half:
    return "+" if word[0] == "+" else "-" if word[0] == "-" else ""
