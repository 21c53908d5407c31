"""Reads a config file."""

import re
import tomllib
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, get_args

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from padseatd import files
from padseatd.config.schema import Config
from padseatd.config.values import name_of
from padseatd.text import escape_controls, excerpt, suggestion

MAX_BYTES = 256 << 10
MAX_FAULTS = 20
MAX_KEY_PARTS = 16
"""The parser's memory grows with the square of a dotted key's length."""

_REMEDIES = {
    "missing": "is missing; add it",
    "dataclass_type": "must be a table; write its name in [brackets] and its keys below",
    "tuple_type": "must be a list of tables; start each with [[{key}]]",
}
_TEXT_OR_COMMENT = re.compile(
    r'''"""(?:\\.|[^\\])*?(?:"{3,5}|\\?\Z)|"(?:\\[^\n]|[^"\\\n])*"?'''
    r"|'''.*?(?:'{3,5}|\Z)|'[^'\n]*'?|#[^\n]*",
    re.DOTALL,
)


def load(path: Path, *, required: bool = True) -> Config:
    """Raises FileError, with a line for each fault."""
    return parse(read(path, required=required), path)


def read(path: Path, *, required: bool = True) -> str:
    return files.read_text(path, MAX_BYTES) if required or not files.is_absent(path) else ""


def parse(text: str, path: Path) -> Config:
    # Text that is copied from a web page has spaces that only look like spaces.
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    try:
        _refuse_long_keys(text)
        table = _with_plain_names(tomllib.loads(text))
        return TypeAdapter(Config).validate_python(table)
    except ValidationError as error:
        faults = [_describe(details) for details in error.errors()[:MAX_FAULTS]]
        if error.error_count() > MAX_FAULTS:
            faults.append(f"and {error.error_count() - MAX_FAULTS} more faults")
    except tomllib.TOMLDecodeError as error:
        faults = [_describe_syntax(error, text)]
    except RecursionError:
        faults = ["its tables or lists are nested too deeply"]
    except ValueError as error:
        faults = [str(error)]
    raise files.FileError("\n".join(f"{path}: {escape_controls(fault)}" for fault in faults))


def _refuse_long_keys(text: str) -> None:
    bare = _TEXT_OR_COMMENT.sub(lambda match: "\n" * match[0].count("\n"), text)
    for number, line in enumerate(bare.split("\n"), 1):
        if any(part.count(".") >= MAX_KEY_PARTS for part in re.split("[=,]", line)):
            raise ValueError(
                f"line {number}: a key has more than the limit of {MAX_KEY_PARTS} parts"
            )


def _with_plain_names(value: Any, prefix: str = "") -> Any:
    if isinstance(value, list):
        return [_with_plain_names(entry, prefix) for entry in value]
    if not isinstance(value, dict):
        return value
    table = {}
    for key, entry in value.items():
        name = name_of(key)
        if name in table:
            raise ValueError(f"{prefix}{name[:60]}: is set twice, in two spellings; remove one")
        table[name] = _with_plain_names(entry, f"{prefix}{name[:60]}.")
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
    if details["type"] == "unexpected_keyword_argument":
        return f"{key}: unknown key; {_nearest_key(location)}"
    remedy = _REMEDIES.get(details["type"], "").format(key=key)
    message = remedy or details["msg"].removeprefix("Value error, ")
    return f"{key}: {message}" if key else message


def _nearest_key(location: tuple[int | str, ...]) -> str:
    from difflib import get_close_matches

    *tables, key = (part for part in location if isinstance(part, str))
    sections = _sections()
    own = sections["".join(tables)]
    # In TOML a key belongs to the last header above it, which is easily forgotten.
    homes = {name: _header(table) for table in sections for name in sections[table]}
    nearest = get_close_matches(key[:60], homes, n=1)
    if not nearest or nearest[0] in own:
        return suggestion(key, own)
    if nearest[0] != key:
        return f"did you mean '{nearest[0]}', {homes[nearest[0]]}?"
    if twin := get_close_matches(key, own, n=1, cutoff=0.85):
        return f"did you mean '{twin[0]}'? If not, it belongs {homes[key]}"
    return f"it belongs {homes[key]}"


def _header(table: str) -> str:
    if table in ("pin", "pad"):
        return f"under [[{table}]]"
    return f"under [{table}]" if table else "above the first [table]"


def _sections() -> dict[str, list[str]]:
    """Return the keys that each table of the config has."""
    tables: dict[str, Any] = {"": Config}
    for key in fields(Config):
        for kind in filter(is_dataclass, (key.type, *get_args(key.type))):
            tables[key.name] = kind
    return {name: [key.name for key in fields(table)] for name, table in tables.items()}
