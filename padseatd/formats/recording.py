"""The recording file: one JSON object a line, a header first. docs/recordings.md describes it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any

from pydantic_core import CoreSchema, SchemaSerializer, SchemaValidator, ValidationError
from pydantic_core import core_schema as cs

from padseatd.devices.layouts.layout import MAX_DEAD_ZONE, Binding, Control
from padseatd.devices.node import Description, Node, Range
from padseatd.formats import schema
from padseatd.formats.schema import INTEGER, SECONDS, SWITCH, TEXT, WORD, record, required, row
from padseatd.protocol.input_event import RawEvent
from padseatd.protocol.names import MAX_SEATS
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
from padseatd.roster.model import Source, State, Time
from padseatd.roster.settings import Gestures, Pin, Settings
from padseatd.text import excerpt

MAX_LINE_BYTES = 1 << 20
MAX_FILE_BYTES = 256 << 20


class BadRecording(ValueError):
    pass


@dataclass(frozen=True)
class Header:
    time: Time
    settings: Settings
    roster: State
    version: int = 1


@dataclass(frozen=True)
class Pad:
    """A pad is read from here on, in this state."""

    time: Time
    node: Node
    bindings: tuple[Binding, ...]
    state: list[RawEvent]


@dataclass(frozen=True)
class Input:
    time: Time
    key: str
    events: list[RawEvent]


@dataclass(frozen=True)
class Call:
    time: Time
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    """An event that the daemon published. Replay compares its own with these."""

    time: Time
    name: str
    seat: int


Entry = Header | Pad | Input | Call | Outcome


def join(ledger: Ledger, device_id: str, key_set: str) -> None:
    gestures.join(ledger, Source(device_id, key_set))


def press_pair(ledger: Ledger, device_id: str, before: int, buttons: int, moved: bool) -> None:
    gestures.press(ledger, Source(device_id), before, buttons, moved)


def _since_1_1(value: CoreSchema, before: object) -> CoreSchema:
    """Something that release 1.0 did not write, and the value that gives that release's rules."""
    return cs.with_default_schema(value, default=before)


_SEAT, _ANY_SEAT = schema.number(1, MAX_SEATS), cs.int_schema()
_SETTINGS = record(
    Settings,
    seats=_SEAT,
    **dict.fromkeys(["auto_join", "drop_out_on_leave", "keyboard_always"], SWITCH),
    policy=schema.one_of("conservative serial-only manual"),
    **dict.fromkeys(["follow_serial", "lone_seat_yields"], SWITCH),
    expire_after=schema.MAYBE_SECONDS,
    **dict.fromkeys(["silent_after", "host_grace", "lead_grace"], SECONDS),
    battery_low=INTEGER,
    keyboard_mode=schema.one_of("first-seat split off"),
    gestures=record(
        Gestures,
        **dict.fromkeys(["join", "take_over", "leave"], WORD),
        **dict.fromkeys(["take_over_hold", "leave_hold"], SECONDS),
        **dict.fromkeys(["any_button_joins", "change_seats"], _since_1_1(SWITCH, False)),
    ),
    battery_critical=_since_1_1(INTEGER, 0),
    on_screen=_since_1_1(SWITCH, False),
    first_edition=_since_1_1(SWITCH, True),
    pins=schema.many(record(Pin, seat=required(_SEAT), serial=TEXT, port=TEXT)),
)
_OPTIONS = schema.keyed(**schema.SESSION_OPTION_KEYS)

COMMANDS: dict[str, tuple[Callable[..., Any], dict[str, CoreSchema]]] = {
    "arrive": (presence.arrive, {"info": schema.DEVICE_INFO}),
    "depart": (presence.depart, {"device_id": TEXT}),
    "redescribe": (presence.redescribe, {"device_id": TEXT, "info": schema.DEVICE_INFO}),
    "set_enabled": (presence.set_enabled, {"device_id": TEXT, "enabled": SWITCH}),
    "set_grabbed_elsewhere": (
        presence.set_grabbed_elsewhere,
        {"device_id": TEXT, "grabbed": SWITCH},
    ),
    "set_captured": (presence.set_captured, {"device_id": TEXT, "captured": SWITCH}),
    "set_battery": (
        battery.set_battery,
        {"device_id": TEXT, "percent": INTEGER, "charging": SWITCH},
    ),
    "silence_keyboards": (presence.silence_keyboards, {"silenced": SWITCH}),
    "configure": (roster.configure, {"settings": _SETTINGS}),
    "join": (join, {"device_id": TEXT, "key_set": TEXT}),
    "press_pair": (
        press_pair,
        {"device_id": TEXT, "before": WORD, "buttons": WORD, "moved": SWITCH},
    ),
    "press_rail": (pairing.press, {"device_id": TEXT, "before": WORD, "buttons": WORD}),
    "assign": (seating.assign, {"seat": _ANY_SEAT, "source_id": TEXT}),
    "unassign": (seating.unassign, {"seat": _ANY_SEAT}),
    "swap": (seating.swap, {"first": _ANY_SEAT, "second": _ANY_SEAT}),
    "leave": (seating.leave, {"seat": _ANY_SEAT}),
    "drop_out": (seating.drop_out, {"seat": _ANY_SEAT}),
    "rejoin": (seating.rejoin, {"seat": _ANY_SEAT}),
    "select": (seating.select, {"seat": _ANY_SEAT, "selection": TEXT}),
    "reset": (sessions.reset, {"force": SWITCH}),
    "open_session": (
        sessions.open_session,
        {"caller": TEXT, "user": schema.USER, "name": TEXT, "token": TEXT, "options": _OPTIONS},
    ),
    "attach": (sessions.attach, {"caller": TEXT, "token": TEXT}),
    "detach": (sessions.detach, {"caller": TEXT}),
    "resume": (sessions.resume, {"caller": TEXT, "token": TEXT}),
    "vanish": (sessions.vanish, {"caller": TEXT}),
    "prepare": (sessions.prepare, {"caller": TEXT}),
    "activate": (sessions.activate, {"caller": TEXT}),
    "release": (sessions.release, {"caller": TEXT}),
    "close": (sessions.close, {"caller": TEXT, "all_leave": SWITCH}),
    "log_out": (sessions.log_out, {"user": schema.USER}),
    "set_options": (sessions.set_options, {"caller": TEXT, "options": _OPTIONS}),
    "set_mode": (sessions.set_mode, {"caller": TEXT, "mode": TEXT}),
    "set_map": (sessions.set_map, {"caller": TEXT, "name": TEXT}),
    "set_role": (sessions.set_role, {"caller": TEXT, "seat": _ANY_SEAT, "role": TEXT}),
    "heartbeat": (sessions.heartbeat, {"caller": TEXT}),
    "claim": (sessions.claim, {"caller": TEXT, "seats": cs.list_schema(_ANY_SEAT)}),
    "intercept": (
        interception.intercept,
        {"caller": TEXT, "user": schema.USER, "name": TEXT, "guide": SWITCH, "all_input": SWITCH},
    ),
    "end_interception": (interception.end, {"reason": TEXT}),
    "set_virtual_pads": (roster.set_virtual_pads, {"nodes": schema.VIRTUAL_PADS}),
}
"""Each command's name in the file, and its arguments' names there, in the function's order."""

_CODES, _HALF = cs.frozenset_schema(WORD), cs.literal_schema(["", "+", "-"])
_DESCRIPTION = record(
    Description,
    name=required(cs.str_schema()),
    **dict.fromkeys(["bus", "vendor", "product", "version"], WORD),
    **dict.fromkeys(["keys", "relative", "properties", "effects"], _CODES),
    ranges=schema.many(cs.tuple_schema([WORD, row(Range, *[INTEGER] * 5)])),
)
_NODE = record(
    Node,
    key=required(TEXT),
    path=required(TEXT),
    description=required(_DESCRIPTION),
    **dict.fromkeys(["uniq", "phys", "driver", "parent", "usb_serial"], TEXT),
    on_adapter=SWITCH,
)
_CONTROL = row(Control, schema.number(1, 0xFFFF), WORD, _HALF, SWITCH)
_BINDING = row(Binding, _CONTROL, TEXT, _HALF, _since_1_1(schema.number(0, MAX_DEAD_ZONE), 0))
_EVENTS = cs.list_schema(cs.tuple_schema([WORD, WORD, INTEGER]))
_LINES: dict[str, tuple[type[Entry], dict[str, CoreSchema]]] = {
    "padseatd-recording": (
        Header,
        {"version": cs.literal_schema([1]), "settings": _SETTINGS, "roster": schema.ROSTER},
    ),
    "pad": (Pad, {"node": _NODE, "bindings": schema.many(_BINDING), "state": _EVENTS}),
    "input": (Input, {"key": TEXT, "events": _EVENTS}),
    "call": (Call, {"name": TEXT, "arguments": cs.dict_schema()}),
    "event": (Outcome, {"name": TEXT, "seat": _ANY_SEAT}),
}


def _all_required(keys: dict[str, CoreSchema]) -> dict[str, schema.Key]:
    return {name: required(value) for name, value in keys.items()}


_SCHEMAS = {
    name: record(cls, **_all_required({"time": row(Time, SECONDS, SECONDS), **keys}))
    for name, (cls, keys) in _LINES.items()
}
_READER = SchemaValidator(cs.tagged_union_schema(_SCHEMAS, "type"))
_WRITERS = {cls: (name, SchemaSerializer(_SCHEMAS[name])) for name, (cls, _) in _LINES.items()}
_NAMES = {command: name for name, (command, _) in COMMANDS.items()}


def to_json(entry: Entry) -> dict[str, Any]:
    name, writer = _WRITERS[type(entry)]
    return {"type": name, **writer.to_python(entry, mode="json", by_alias=True)}


def call_of(time: Time, command: Callable[..., Any], values: tuple[Any, ...]) -> Call | None:
    """None for a command that recordings leave out."""
    if (name := _NAMES.get(command)) is None:
        return None
    keys = COMMANDS[name][1]
    writer, arguments = SchemaSerializer(schema.keyed(**keys)), dict(zip(keys, values, strict=True))
    return Call(time, name, writer.to_python(arguments, mode="json", by_alias=True))


def command_of(call: Call) -> tuple[Callable[..., Any], list[Any]]:
    if call.name not in COMMANDS:
        raise BadRecording(f"{excerpt(call.name)} is not a command")
    command, keys = COMMANDS[call.name]
    try:
        values = SchemaValidator(schema.keyed(**_all_required(keys))).validate_python(
            call.arguments
        )
    except ValidationError as error:
        raise BadRecording(schema.describe(error, "recording")) from None
    return command, [values[key] for key in keys]


def read(file: IO[bytes]) -> Iterator[tuple[int, Entry]]:
    """Each entry with its line number. A last line that was cut off is passed over."""
    size = number = 0
    while line := file.readline(MAX_LINE_BYTES + 1):
        size, number = size + len(line), number + 1
        if len(line) > MAX_LINE_BYTES:
            raise BadRecording(f"line {number} is longer than the limit of {MAX_LINE_BYTES} bytes")
        if size > MAX_FILE_BYTES:
            raise BadRecording(f"it is larger than the limit of {MAX_FILE_BYTES} bytes")
        try:
            if text := line.removeprefix(b"\xef\xbb\xbf").strip():
                yield number, _READER.validate_json(text)
        except ValidationError as error:
            if number > 1 and not line.endswith(b"\n"):
                return
            raise BadRecording(f"line {number}: {_describe(error)}") from None


def _describe(error: ValidationError) -> str:
    if any(f["loc"][1:] == ("version",) and f["type"] == "literal_error" for f in error.errors()):
        return "it is in a format that this padseatd does not know; upgrade padseatd"
    return schema.describe(error, "recording")
