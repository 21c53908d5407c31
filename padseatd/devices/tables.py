"""The data files that ship with the package."""

import re
import tomllib
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from padseatd.devices.node import Description


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "data" / f"{name}.toml").read_text("utf-8"))


def has_ids(description: Description, patterns: list[str]) -> bool:
    return any(fnmatchcase(description.ids, pattern) for pattern in patterns)


def is_named(description: Description, pattern: str) -> bool:
    return re.search(pattern, description.name, re.IGNORECASE) is not None
