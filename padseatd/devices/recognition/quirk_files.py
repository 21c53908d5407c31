"""Reads an administrator's additions to the shipped tables, from beside the config."""

import re
import tomllib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from padseatd import files
from padseatd.devices.layouts.driver_layouts import Entries, controls_in
from padseatd.devices.layouts.layout import EXTRAS, STANDARD
from padseatd.devices.recognition.identity import plain
from padseatd.devices.tables import Tables, table
from padseatd.text import escape_controls, excerpt, suggestion

MAX_BYTES = 256 << 10

_LAYOUT_KEYS = ("drivers", "ids", "names", "fallback", "has", "lacks", "absent", "like", "controls")
_HALVES = [f"{sign}{name}" for name in STANDARD if name.endswith(("_x", "_y")) for sign in "+-"]


def read_tables(config_dir: Path) -> tuple[Tables, list[str]]:
    """A file with a fault is skipped whole. The list names each such fault."""
    merged, problems = {}, []
    for name in ("quirks", "serials", "layouts"):
        path = config_dir / f"{name}.toml"
        merge: Callable[[Any, Any], Any] = _merge_layouts if name == "layouts" else _merge_lists
        try:
            if not files.is_absent(path):
                text = files.read_text(path, MAX_BYTES).replace("\N{NO-BREAK SPACE}", " ")
                merged[name] = merge(table(name), tomllib.loads(text))
        except files.FileError as error:
            problems.append(str(error))
        except (ValueError, RecursionError) as error:
            problems.append(f"{path} is skipped: {escape_controls(str(error))}")
    return Tables(**merged), problems


def _merge_lists(shipped: dict[str, list[str]], own: dict[str, Any]) -> dict[str, list[str]]:
    added = _keyed(own, shipped, "a list of this file")
    return {key: old + _patterns(key, added.get(key, [])) for key, old in shipped.items()}


def _merge_layouts(shipped: Entries, own: dict[str, Any]) -> Entries:
    """New layouts come first. One with a shipped layout's name changes that, key by key."""
    merged = {name.strip().lower(): entry for name, entry in own.items()}
    for name, entry in merged.items():
        try:
            changes, old = _layout(entry), shipped.get(name, {})
        except ValueError as error:
            raise ValueError(f"[{name[:60]}]: {error}") from None
        controls = old.get("controls", {}) | changes.get("controls", {})
        merged[name] = old | changes | {"controls": controls}
    merged = {name: entry for name, entry in merged.items() if name not in shipped} | (
        shipped | merged
    )
    for name in merged:
        chain = [name]
        while like := merged[chain[-1]].get("like"):
            if like not in merged or like in chain:
                remedy = "that leads back to it" if like in chain else suggestion(like, merged)
                raise ValueError(f"[{chain[-1][:60]}] cannot be like {excerpt(like)}; {remedy}")
            chain.append(like)
    return merged


def _layout(entry: Any) -> dict[str, Any]:
    layout = _keyed(entry, _LAYOUT_KEYS, "a key of a layout")
    for key, value in layout.items():
        if key == "controls":
            controls = _keyed(value, [*STANDARD, *_HALVES, *EXTRAS], "a control")
            layout[key] = {name: _codes(name, codes) for name, codes in controls.items()}
        elif key in ("has", "lacks", "absent"):
            layout[key] = " ".join(_codes(key, value))
        elif key in ("like", "drivers"):
            names = [name.strip().lower() for name in _texts(key, value)]
            layout[key] = names if key == "drivers" else " ".join(names)
        else:
            layout[key] = _patterns(key, value)
    return layout


def _keyed(value: Any, known: Iterable[str], kind: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{excerpt(value)} is not a table; write its name in [brackets]")
    entries = {}
    for key, entry in value.items():
        name = re.sub(r"(?<=.)[- ]", "_", key.strip().lower())
        if name not in known:
            raise ValueError(f"{excerpt(key)} is not {kind}; {suggestion(name, known)}")
        entries[name] = entry
    return entries


def _texts(key: str, value: Any) -> list[str]:
    texts = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) and text.strip("! ") for text in texts):
        raise ValueError(f'{key}: {excerpt(value)} is not text; put each entry in "quotes"')
    return texts


def _patterns(key: str, value: Any) -> list[str]:
    patterns = []
    for text in _texts(key, value):
        sign, pattern = ("!", text[1:]) if text.startswith("!") else ("", text)
        if key.endswith(("names", "placeholders")):
            try:
                re.compile(pattern)
            except (re.error, OverflowError) as error:
                raise ValueError(f"{key}: {excerpt(text)} is no expression: {error}") from None
            # Serials are compared without their punctuation, but are copied with it.
            if key == "placeholders" and re.fullmatch(r"[\w :-]+", pattern):
                pattern = re.sub(r"[_ :-]", "", pattern)
        elif not re.fullmatch(r"\*|[][0-9a-f*?-]+:[][0-9a-f*?-]+", pattern := plain(pattern)):
            raise ValueError(f'{key}: {excerpt(text)} is not a pair of ids such as "045e:028e"')
        patterns.append(sign + pattern)
    return patterns


def _codes(key: str, value: Any) -> list[str]:
    entries = value if isinstance(value, list) else [value]
    choices = _texts(key, [str(code) if type(code) is int else code for code in entries])
    for word in " ".join(choices).split():
        with suppress(KeyError):
            if re.fullmatch(r"[+-]?ABS_\w+~?|(BTN|KEY)_\w+|\d+", word.upper()) and controls_in(
                word
            ):
                continue
        raise ValueError(f"{key}: {excerpt(word)} is not a code such as BTN_SOUTH, 304 or -ABS_Y")
    return choices
