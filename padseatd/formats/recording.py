"""The recording file: one JSON object a line, a header first. docs/recordings.md describes it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from inspect import signature
from typing import IO, Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, TypeAdapter, ValidationError, create_model

from padseatd.bounds import Integer, Seconds, Text, Word
from padseatd.devices.layouts.layout import Binding
from padseatd.devices.node import Node
from padseatd.formats.faults import describe
from padseatd.roster import (
    battery,
    gestures,
    interception,
    pairing,
    presence,
    roster,
    seating,
    sessions,
)
from padseatd.roster.ledger import Ledger
from padseatd.roster.model import SessionOptions, Source, State, Time
from padseatd.roster.settings import Settings
from padseatd.text import excerpt

MAX_LINE_BYTES = 1 << 20
MAX_FILE_BYTES = 256 << 20

_Events = list[tuple[Word, Word, Integer]]


class BadRecording(ValueError):
    pass


@dataclass(frozen=True)
class Header:
    time: Time
    settings: Settings
    roster: State
    version: Literal[1] = 1
    type: Literal["padseatd-recording"] = "padseatd-recording"


@dataclass(frozen=True)
class Pad:
    """A pad is read from here on, in this state."""

    time: Time
    node: Node
    bindings: tuple[Binding, ...]
    state: _Events
    type: Literal["pad"] = "pad"


@dataclass(frozen=True)
class Input:
    time: Time
    key: Text
    events: _Events
    type: Literal["input"] = "input"


@dataclass(frozen=True)
class Call:
    time: Time
    name: Text
    arguments: dict[str, Any]
    type: Literal["call"] = "call"


@dataclass(frozen=True)
class Outcome:
    """An event that the daemon published. Replay compares its own with these."""

    time: Time
    name: Text
    seat: int
    type: Literal["event"] = "event"


Entry = Header | Pad | Input | Call | Outcome


def join(ledger: Ledger, device_id: str, key_set: str) -> None:
    gestures.join(ledger, Source(device_id, key_set))


def press_pair(
    ledger: Ledger,
    device_id: str,
    before: Word,
    buttons: Word,
    moved: bool,
    at: Seconds | None = None,
) -> None:
    gestures.press(ledger, Source(device_id), before, buttons, moved, at)


COMMANDS: dict[str, Callable[..., Any]] = {
    "arrive": presence.arrive,
    "depart": presence.depart,
    "redescribe": presence.redescribe,
    "set_enabled": presence.set_enabled,
    "set_grabbed_elsewhere": presence.set_grabbed_elsewhere,
    "set_captured": presence.set_captured,
    "set_switching_off": presence.set_switching_off,
    "warn_of_power_off": presence.warn_of_power_off,
    "set_battery": battery.set_battery,
    "silence_keyboards": presence.silence_keyboards,
    "configure": roster.configure,
    "join": join,
    "press_pair": press_pair,
    "press_rail": pairing.press,
    "assign": seating.assign,
    "unassign": seating.unassign,
    "swap": seating.swap,
    "reorder": seating.reorder,
    "leave": seating.leave,
    "drop_out": seating.drop_out,
    "rejoin": seating.rejoin,
    "select": seating.select,
    "reset": sessions.reset,
    "open_session": sessions.open_session,
    "attach": sessions.attach,
    "detach": sessions.detach,
    "resume": sessions.resume,
    "vanish": sessions.vanish,
    "prepare": sessions.prepare,
    "activate": sessions.activate,
    "release": sessions.release,
    "close": sessions.close,
    "log_out": sessions.log_out,
    "set_options": sessions.set_options,
    "set_mode": sessions.set_mode,
    "set_map": sessions.set_map,
    "set_role": sessions.set_role,
    "heartbeat": sessions.heartbeat,
    "claim": sessions.claim,
    "intercept": interception.intercept,
    "end_interception": interception.end,
    "set_virtual_pads": roster.set_virtual_pads,
    "set_clock_skipped": roster.set_clock_skipped,
}
"""Each command by its name in the file. Its arguments have their parameters' names there."""

_NAMES = {command: name for name, command in COMMANDS.items()}


# Validators are built on first use. They take memory, and most daemons never record.
@cache
def _line_format() -> TypeAdapter[Entry]:
    return TypeAdapter(Annotated[Entry, Field(discriminator="type")])


@cache
def _arguments_of(name: str) -> type[BaseModel]:
    _ledger, *parameters = signature(COMMANDS[name]).parameters.values()
    fields: dict[str, Any] = {
        own.name: (
            _STRICTER.get(own.annotation, own.annotation),
            ... if own.default is own.empty else own.default,
        )
        for own in parameters
    }
    return create_model(name, **fields)


@cache
def _options_format() -> TypeAdapter[SessionOptions]:
    return TypeAdapter(SessionOptions)


def _session_options(given: dict[str, Any]) -> dict[str, Any]:
    """A command names only the options that it changes."""
    options = _options_format().validate_python(given)
    return {name: value for name, value in vars(options).items() if name in given}


_STRICTER = {
    str: Text,
    sessions.SomeOptions: Annotated[sessions.SomeOptions, AfterValidator(_session_options)],
}


def to_json(entry: Entry) -> dict[str, Any]:
    return {"type": entry.type, **_line_format().dump_python(entry, mode="json", by_alias=True)}


def call_of(time: Time, command: Callable[..., Any], values: tuple[Any, ...]) -> Call | None:
    """Return the entry for a roster command, or None for a command that recordings leave out."""
    if (name := _NAMES.get(command)) is None:
        return None
    model = _arguments_of(name)
    arguments = model.model_construct(**dict(zip(model.model_fields, values, strict=False)))
    return Call(time, name, arguments.model_dump(mode="json", by_alias=True))


def command_of(call: Call) -> tuple[Callable[..., Any], list[Any]]:
    if call.name not in COMMANDS:
        raise BadRecording(f"{excerpt(call.name)} is not a command")
    try:
        arguments = _arguments_of(call.name).model_validate(call.arguments)
    except ValidationError as error:
        raise BadRecording(describe(error, "recording")) from None
    return COMMANDS[call.name], [value for _, value in arguments]


def read(file: IO[bytes]) -> Iterator[tuple[int, Entry]]:
    """Yield each entry with its line number. A last line that was cut off is passed over."""
    size = number = 0
    while line := file.readline(MAX_LINE_BYTES + 1):
        size, number = size + len(line), number + 1
        if len(line) > MAX_LINE_BYTES:
            raise BadRecording(f"line {number} is longer than the limit of {MAX_LINE_BYTES} bytes")
        if size > MAX_FILE_BYTES:
            raise BadRecording(f"it is larger than the limit of {MAX_FILE_BYTES} bytes")
        try:
            if text := line.removeprefix(b"\xef\xbb\xbf").strip():
                yield number, _line_format().validate_json(text)
        except ValidationError as error:
            if number > 1 and not line.endswith(b"\n"):
                return
            raise BadRecording(f"line {number}: {_describe(error)}") from None


def _describe(error: ValidationError) -> str:
    if any(f["loc"][1:] == ("version",) and f["type"] == "literal_error" for f in error.errors()):
        return "it is in a format that this padseatd does not know; upgrade padseatd"
    return describe(error, "recording")
