"""The layouts of data/layouts.toml."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from evdev import ecodes

from padseatd.devices.layout import Binding, Control, Half, Layout
from padseatd.devices.node import Description
from padseatd.devices.tables import has_ids, table
from padseatd.protocol.input_event import EV_ABS, EV_KEY


def known_layouts(description: Description, driver: str) -> Iterator[Layout]:
    for name, entry in table("layouts").items():
        chosen = driver in entry.get("drivers", ()) or has_ids(description, entry.get("ids", []))
        if chosen and _fits(entry, description):
            yield _layout(name, description)


def fallback_layouts(description: Description) -> Iterator[Layout]:
    for name, entry in table("layouts").items():
        if entry.get("fallback") and _fits(entry, description):
            yield _layout(name, description)


def _fits(entry: dict[str, Any], description: Description) -> bool:
    return all(c.exists_on(description) for c in _controls(entry["has"])) and not any(
        c.exists_on(description) for c in _controls(entry.get("lacks", ""))
    )


def _layout(name: str, description: Description) -> Layout:
    bindings = []
    for target, choices in _inherited(name).items():
        for choice in [choices] if isinstance(choices, str) else choices:
            if present := [c for c in _controls(choice) if c.exists_on(description)]:
                bindings += [Binding(control, target) for control in present]
                break
    return Layout(name, tuple(bindings))


def _inherited(name: str) -> dict[str, str | list[str]]:
    entry = table("layouts")[name]
    return {**(_inherited(entry["like"]) if "like" in entry else {}), **entry.get("controls", {})}


@cache
def _controls(text: str) -> tuple[Control, ...]:
    controls = []
    for word in text.split():
        name = word.strip("+-~")
        half: Half = "+" if word[0] == "+" else "-" if word[0] == "-" else ""
        code = int(name) if name.isdigit() else ecodes.ecodes[name]
        kind = EV_ABS if name.startswith("ABS_") else EV_KEY
        controls.append(Control(kind, code, half, word.endswith("~")))
    return tuple(controls)
