"""The recording file: one JSON object a line, a header first. docs/recordings.md describes it."""

import inspect
from collections.abc import Callable, Iterator
from functools import cache
from typing import IO, Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, create_model

from padseatd.devices.layout import Binding
from padseatd.devices.node import Node
from padseatd.roster import matching, presence, roster, seating, sessions
from padseatd.roster.ledger import Ledger
from padseatd.roster.model import Source, State
from padseatd.roster.settings import Settings
from padseatd.text import inert

MAX_LINE_BYTES = 1 << 20
MAX_FILE_BYTES = 256 << 20


def join(ledger: Ledger, device_id: str, key_set: str) -> None:
    """Stands for a keyboard's Join, so that its player is in the replay and its key is not."""
    source = Source(device_id, key_set)
    device = ledger.require_device(device_id)
    if source in device.sources and not ledger.deafness_of(device):
        seating.carry_out(ledger, source, matching.on_join(ledger, source), pressed=True)


# The names are part of the format. They stay, whatever the functions come to be called.
COMMANDS: dict[str, Callable[..., Any]] = {
    "arrive": presence.arrive,
    "depart": presence.depart,
    "redescribe": presence.redescribe,
    "set_enabled": presence.set_enabled,
    "set_grabbed_elsewhere": presence.set_grabbed_elsewhere,
    "set_battery": presence.set_battery,
    "silence_keyboards": presence.silence_keyboards,
    "configure": roster.configure,
    "join": join,
    "assign": seating.assign,
    "unassign": seating.unassign,
    "swap": seating.swap,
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
}

Code = Annotated[int, Field(ge=0, le=0xFFFF)]
Events = list[tuple[Code, Code, Annotated[int, Field(ge=-(2**31), lt=2**31)]]]
Seconds = Annotated[float, Field(ge=-1e12, le=1e12)]


class BadRecording(ValueError):
    pass


class Line(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    time: tuple[Seconds, Seconds]
    """On the roster's two clocks: awake, and total."""


class Header(Line):
    type: Literal["padseatd-recording"] = "padseatd-recording"
    version: Literal[1]
    settings: Settings
    roster: State


class Pad(Line):
    """A pad is read from here on, in this state."""

    type: Literal["pad"] = "pad"
    node: Node
    bindings: list[Binding]
    state: Events


class Input(Line):
    type: Literal["input"] = "input"
    key: str
    events: Events


class Call(Line):
    type: Literal["call"] = "call"
    name: str
    arguments: dict[str, Any]


class Outcome(Line):
    """An event that the daemon published. Replay compares its own with these."""

    type: Literal["event"] = "event"
    name: str
    seat: int


Entry = Header | Pad | Input | Call | Outcome


@cache
def arguments_of(name: str) -> type[BaseModel]:
    """A model of the command's parameters, without the ledger."""
    parameters = list(inspect.signature(COMMANDS[name]).parameters.values())[1:]
    fields: dict[str, Any] = {p.name: (p.annotation, ...) for p in parameters}
    return create_model(name, __config__=ConfigDict(allow_inf_nan=False), **fields)


def read(file: IO[bytes]) -> Iterator[tuple[int, Entry]]:
    """Each entry with its line number. A last line that was cut off is passed over."""
    adapter: TypeAdapter[Entry] = TypeAdapter(Annotated[Entry, Field(discriminator="type")])
    size = number = 0
    while line := file.readline(MAX_LINE_BYTES + 1):
        size, number = size + len(line), number + 1
        if len(line) > MAX_LINE_BYTES:
            raise BadRecording(f"line {number} is longer than the limit of {MAX_LINE_BYTES} bytes")
        if size > MAX_FILE_BYTES:
            raise BadRecording(f"it is larger than the limit of {MAX_FILE_BYTES} bytes")
        try:
            if text := line.removeprefix(b"\xef\xbb\xbf").strip():
                yield number, adapter.validate_json(text)
        except ValidationError as error:
            if number > 1 and not line.endswith(b"\n"):
                return
            raise BadRecording(f"line {number}: {describe(error)}") from None


def describe(error: ValidationError) -> str:
    faults = error.errors()
    if any(f["loc"][1:] == ("version",) and f["type"] == "literal_error" for f in faults):
        return "it is in a format that this padseatd does not know; upgrade padseatd"
    place, message = ".".join(map(str, faults[0]["loc"])), faults[0]["msg"]
    return inert(f"{place[:100] or 'this is not a recording'}: {message[:200]}")
