"""The roster's data as the files have it.

Each key is spelled out here, so renaming a field of a class changes no file: say where the value
went with `attribute`. pydantic's core reads and writes by these schemas. Its models are not used,
because they are slow to import, and nobody can join while the daemon restarts.
"""

from dataclasses import fields
from typing import Any, Literal, NamedTuple

from pydantic_core import CoreSchema, ValidationError
from pydantic_core import core_schema as cs

from padseatd.roster import model
from padseatd.text import escape_controls

LATEST_TIME = 1e12


class Key(NamedTuple):
    """A key of a JSON object. One that is optional may be absent, and then has its default."""

    schema: CoreSchema
    required: bool = False
    attribute: str | None = None


def required(schema: CoreSchema) -> Key:
    return Key(schema, required=True)


def keyed(**keys: CoreSchema | Key) -> cs.TypedDictSchema:
    """An object, read as a dictionary by attribute. Unknown keys are passed over."""
    specs = {name: key if isinstance(key, Key) else Key(key) for name, key in keys.items()}
    return cs.typed_dict_schema(
        {
            key.attribute or name: cs.typed_dict_field(
                key.schema, required=key.required, validation_alias=name, serialization_alias=name
            )
            for name, key in specs.items()
        }
    )


def record(cls: Any, /, **keys: CoreSchema | Key) -> CoreSchema:
    """An object, read as a dataclass."""
    table, names = keyed(**keys), [field.name for field in fields(cls)]
    assert table["fields"].keys() == set(names), f"the schema of {cls.__name__} is out of date"
    as_table = cs.plain_serializer_function_ser_schema(
        lambda value: {name: getattr(value, name) for name in names}, return_schema=table
    )
    return cs.no_info_after_validator_function(lambda v: cls(**v), table, serialization=as_table)


def row(cls: Any, *items: CoreSchema) -> CoreSchema:
    """An array, read as a named tuple."""
    return cs.no_info_after_validator_function(lambda v: cls(*v), cs.tuple_schema(list(items)))


def many(item: CoreSchema) -> CoreSchema:
    return cs.tuple_schema([item], variadic_item_index=0)


def number(lowest: int, highest: int) -> CoreSchema:
    return cs.int_schema(ge=lowest, le=highest)


def one_of(words: str) -> CoreSchema:
    return cs.literal_schema(words.split())


def describe(error: ValidationError, whole: Literal["recording", "saved state"]) -> str:
    """What is wrong, without quoting the file, which holds serials."""
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))[:100] or f"this is not a {whole}"
    return escape_controls(f"{place}: {fault['msg'][:200]}")


TEXT = cs.str_schema(pattern=r"^[^\x00]*$")
"""A NUL would break the bus."""
SWITCH = cs.bool_schema()
SECONDS = cs.float_schema(ge=-LATEST_TIME, le=LATEST_TIME, allow_inf_nan=False)
MAYBE_SECONDS = cs.nullable_schema(SECONDS)
WORD = number(0, 0xFFFF)
INTEGER = number(-(2**31), 2**31 - 1)
ARRIVAL = number(0, 2**30)
USER = number(0, 2**32 - 1)
BATTERY = number(-1, 100)
SOURCE = row(model.Source, TEXT, TEXT)

DEVICE_INFO = record(
    model.DeviceInfo,
    key=required(TEXT),
    name=required(TEXT),
    kind=required(one_of("gamepad joystick keyboard mouse touchpad motion other")),
    **dict.fromkeys(["description", "serial", "port"], TEXT),
    **dict.fromkeys(["bus", "vendor", "product"], WORD),
    **dict.fromkeys(["driver", "node", "layout", "note", "rule", "pad_type"], TEXT),
    guessed=SWITCH,
    buttons=WORD,
    half=cs.literal_schema(["", "left", "right", "both"]),
    **dict.fromkeys(["nodes", "key_sets", "capabilities"], many(TEXT)),
    cause=one_of("not-a-pad exempt left-alone unmapped unopenable closed"),
)
SESSION_OPTION_KEYS = {
    **dict.fromkeys(["hot_join", "drop_out_on_leave", "keyboard", "mute_virtual_pads"], SWITCH),
    **dict.fromkeys(["keep_when_empty", "require_selection", "liveness"], SWITCH),
    "expire_after": SECONDS,
    "max_players": WORD,
    "reclaim_policy": cs.literal_schema(["", "conservative", "serial-only", "manual"]),
}
_DEVICE = record(
    model.Device,
    id=required(TEXT),
    info=required(DEVICE_INFO),
    arrival=required(ARRIVAL),
    arrived_at=required(SECONDS),
    **dict.fromkeys(["heard_at", "auto_join_at"], MAYBE_SECONDS),
    **dict.fromkeys(["enabled", "grabbed_elsewhere", "captured"], SWITCH),
    **dict.fromkeys(["charging", "battery_warned", "critical_warned"], SWITCH),
    part_of=Key(TEXT, attribute="merged_into"),
    battery=BATTERY,
)
_LOSS = record(
    model.Loss,
    info=required(DEVICE_INFO),
    key_set=required(TEXT),
    last_arrival=required(ARRIVAL),
    at=required(SECONDS),
)
_PLAYER = record(
    model.Player,
    id=required(TEXT),
    seat=required(INTEGER),
    source=cs.nullable_schema(SOURCE),
    loss=cs.nullable_schema(_LOSS),
    dropped_out=SWITCH,
    selection=TEXT,
    role=TEXT,
)
_SESSION = record(
    model.Session,
    **dict.fromkeys(["id", "name", "token", "host"], required(TEXT)),
    user=required(USER),
    options=required(record(model.SessionOptions, **SESSION_OPTION_KEYS)),
    members=cs.list_schema(TEXT),
    host_deadline=MAYBE_SECONDS,
    phase=one_of("setup prepared running"),
    **dict.fromkeys(["run_id", "mode", "map"], TEXT),
    had_player=SWITCH,
    **dict.fromkeys(["selections", "claims"], cs.dict_schema(INTEGER, TEXT)),
)
_INTERCEPTION = record(
    model.Interception,
    **dict.fromkeys(["name", "holder"], required(TEXT)),
    user=required(USER),
    **dict.fromkeys(["guide", "all_input"], required(SWITCH)),
)
VIRTUAL_PADS = cs.dict_schema(INTEGER, row(model.PadNodes, many(TEXT), many(TEXT)))
ROSTER = record(
    model.State,
    revision=number(0, 2**62),
    arrivals=ARRIVAL,
    devices=cs.dict_schema(TEXT, _DEVICE),
    players=cs.list_schema(_PLAYER),
    lead=TEXT,
    lead_deadline=MAYBE_SECONDS,
    session=cs.nullable_schema(_SESSION),
    shared_serials=cs.list_schema(TEXT),
    interception=cs.nullable_schema(_INTERCEPTION),
    virtual_pads=VIRTUAL_PADS,
)
