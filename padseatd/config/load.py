"""Reads a config file."""

import re
import tomllib
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from padseatd import files
from padseatd.config.schema import Config, Section
from padseatd.config.values import name_of
from padseatd.text import excerpt, inert, suggestion

MAX_BYTES = 256 << 10

_REMEDIES = {
    "missing": "is missing; add it",
    "string_type": "must be text; put it in quotes",
    "model_type": "must be a table; write its name in [brackets] and its keys below",
    "tuple_type": "must be a list of tables; start each with [[pin]]",
}


def load(path: Path, *, required: bool = True) -> Config:
    """Raises FileError, with a line for each fault."""
    if not required and not path.exists():
        return Config()
    text = files.read_text(path, MAX_BYTES)
    try:
        return Config.model_validate(_with_plain_names(tomllib.loads(text)))
    except ValidationError as error:
        faults = [_describe(details) for details in error.errors()]
    except tomllib.TOMLDecodeError as error:
        faults = [_describe_syntax(error, text)]
    except RecursionError:
        faults = ["its tables or lists are nested too deeply"]
    except ValueError as error:
        faults = [str(error)]
    raise files.FileError("\n".join(f"{path}: {inert(fault)}" for fault in faults))


def _with_plain_names(value: Any) -> Any:
    if isinstance(value, list):
        return [_with_plain_names(entry) for entry in value]
    if not isinstance(value, dict):
        return value
    table = {}
    for key, entry in value.items():
        if name_of(key) in table:
            raise ValueError(f"{excerpt(name_of(key))} is set twice, in two spellings; remove one")
        table[name_of(key)] = _with_plain_names(entry)
    return table


def _describe_syntax(error: tomllib.TOMLDecodeError, text: str) -> str:
    place = re.search(r"at line (\d+)", str(error))
    line = (
        text.rstrip("\n").split("\n")[int(place[1]) - 1 :][:1] if place else text.split("\n")[-1:]
    )
    remedy = 'write each setting once, as key = value, with text and times in "quotes"'
    return f"{error}: {excerpt(''.join(line))}; {remedy} and true or false in lower case"


def _describe(details: ErrorDetails) -> str:
    location = details["loc"]
    key = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p[:60]}" for p in location)[1:]
    if details["type"] == "extra_forbidden":
        return f"{key}: unknown key; {_nearest_key(location)}"
    message = _REMEDIES.get(details["type"], details["msg"].removeprefix("Value error, "))
    return f"{key}: {message}" if key else message


def _nearest_key(location: tuple[int | str, ...]) -> str:
    *tables, key = (part for part in location if isinstance(part, str))
    sections = _sections()
    # In TOML a key belongs to the last header above it, which is easily forgotten.
    for name, section in sections.items():
        if key in section.model_fields:
            return f"it belongs under [{name}]" if name else "it belongs above the first [table]"
    return suggestion(key, sections["".join(tables)].model_fields)


def _sections() -> dict[str, type[Section]]:
    sections: dict[str, type[Section]] = {"": Config}
    for name, field in Config.model_fields.items():
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, Section):
                sections[name] = kind
    return sections
