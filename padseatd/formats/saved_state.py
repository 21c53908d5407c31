"""What the daemon keeps under /run, so that a restart changes nothing for the players."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import structlog
from pydantic_core import SchemaSerializer, SchemaValidator, ValidationError
from pydantic_core import core_schema as cs

from padseatd import files
from padseatd.devices.hardware.backend import Rumble
from padseatd.devices.hardware.dualsense_effects import DualSenseEffects
from padseatd.formats import schema
from padseatd.formats.schema import TEXT, WORD, number, record, required
from padseatd.outputs.rumble import GameEffects
from padseatd.roster.model import State
from padseatd.roster.roster import check_state

log = structlog.get_logger()

MAX_BYTES = 1 << 20


@dataclass(frozen=True)
class SavedState:
    roster: State = field(default_factory=State)
    clock_paused_for: float = 0.0
    bus_id: str = ""
    """The session's connection names mean something on this bus only."""
    effects: dict[int, GameEffects] = field(default_factory=dict)
    """By seat."""
    opened: list[str] = field(default_factory=list)
    """The virtual pads that a program has open, by their names in systemd's store."""
    overrides: dict[str, str] = field(default_factory=dict)
    version: int = 1


def _hex(size: int) -> cs.CoreSchema:
    return cs.str_schema(pattern=f"^([0-9a-f]{{{2 * size}}})?$")


_EFFECT_ID = number(0, 0x7FFF)
_EFFECTS = record(
    GameEffects,
    gain=required(WORD),
    effects=required(cs.dict_schema(_EFFECT_ID, schema.row(Rumble, *[WORD] * 4))),
    ends=cs.dict_schema(_EFFECT_ID, schema.SECONDS),
    player=TEXT,
    extras=schema.Key(
        schema.row(DualSenseEffects, _hex(11), _hex(11), _hex(3)), attribute="dualsense"
    ),
)
_SCHEMA = record(
    SavedState,
    version=required(cs.literal_schema([1])),
    roster=required(schema.ROSTER),
    clock_paused_for=cs.float_schema(ge=0, le=schema.LATEST_TIME, allow_inf_nan=False),
    bus_id=TEXT,
    opened=cs.list_schema(TEXT),
    overrides=cs.dict_schema(TEXT, schema.one_of("xbox dualsense classic direct")),
    effects=cs.dict_schema(schema.INTEGER, _EFFECTS),
)
_READER, _WRITER = SchemaValidator(_SCHEMA), SchemaSerializer(_SCHEMA)


def parse(text: str) -> SavedState:
    """Raises ValueError."""
    try:
        saved: SavedState = _READER.validate_json(text)
    except ValidationError as error:
        raise ValueError(schema.describe(error, "saved state")) from None
    if flaw := check_state(saved.roster):
        raise ValueError(flaw)
    return saved


def dump(saved: SavedState) -> bytes:
    return _WRITER.to_json(saved, by_alias=True)


def load(path: Path | None) -> SavedState:
    if path is None or files.is_absent(path):
        return SavedState()
    try:
        return parse(files.read_text(path, MAX_BYTES))
    except (files.FileError, ValueError) as error:
        log.warning(f"the saved state in {path} is damaged ({error}); starting with empty seats")
        return SavedState()


def save(path: Path, saved: SavedState) -> None:
    try:
        files.write_atomically(path, dump(saved))
    except files.FileError as error:
        log.warning(f"{error}; a restart would lose the seats")
        # Seats from an older state could go to the wrong pads.
        with suppress(OSError):
            path.unlink()
