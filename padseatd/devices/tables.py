"""The data files that ship with the package."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from padseatd.devices.node import Description

DATA = Path(__file__).parent / "data"


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{name}.toml").read_text("utf-8"))


@dataclass(frozen=True)
class Tables:
    """The tables are the shipped ones, unless `quirk_files.read_tables` has added to them."""

    quirks: dict[str, list[str]] = field(default_factory=lambda: table("quirks"))
    serials: dict[str, list[str]] = field(default_factory=lambda: table("serials"))
    layouts: dict[str, dict[str, Any]] = field(default_factory=lambda: table("layouts"))

    def quirk(self, description: Description, *keys: str) -> str:
        """The entry of these lists that names the device, for people to look up, or nothing."""
        return _entry_for(description, "quirks", self.quirks, keys)

    def serial_rule(self, description: Description, *keys: str) -> str:
        return _entry_for(description, "serials", self.serials, keys)


def has_ids(description: Description, patterns: list[str]) -> bool:
    return any(map(_test_for(description, "ids"), patterns))


def is_named(description: Description, pattern: str) -> bool:
    return re.search(pattern, description.name, re.IGNORECASE) is not None


def last_match(patterns: list[str], matches: Callable[[str], object]) -> str:
    """A later entry outweighs an earlier one, and one that starts with "!" is an exception."""
    for pattern in reversed(patterns):
        if matches(pattern.removeprefix("!")):
            return pattern
    return ""


def _entry_for(
    description: Description, file: str, lists: dict[str, list[str]], keys: tuple[str, ...]
) -> str:
    """An exception in one of the lists holds for them all."""
    found = {key: last_match(lists[key], _test_for(description, key)) for key in keys}
    if any(entry.startswith("!") for entry in found.values()):
        return ""
    return next((f"{file}.toml: {key} has {entry}" for key, entry in found.items() if entry), "")


def _test_for(description: Description, key: str) -> Callable[[str], bool]:
    if key.endswith("names"):
        return lambda pattern: is_named(description, pattern)
    # Compiling every pattern would delay the first pad, and one digit rules most of them out.
    starts = (description.ids[0], "*", "?", "[")
    return lambda pattern: pattern.startswith(starts) and fnmatchcase(description.ids, pattern)
