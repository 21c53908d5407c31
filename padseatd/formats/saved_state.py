"""What the daemon keeps under /run, so that a restart changes nothing for the players."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

import structlog
from pydantic import Field, TypeAdapter, ValidationError

from padseatd import files
from padseatd.bounds import Integer, Seconds, Text
from padseatd.formats.faults import describe
from padseatd.outputs.rumble import GameEffects
from padseatd.roster.model import State
from padseatd.roster.roster import check_state

log = structlog.get_logger()

MAX_BYTES = 1 << 20

_Kind = Annotated[str, Field(pattern="^(xbox|dualsense|classic|direct)$")]


@dataclass(frozen=True)
class SavedState:
    roster: State = field(default_factory=State)
    clock_paused_for: Annotated[Seconds, Field(ge=0)] = 0.0
    bus_id: Text = ""
    """The session's connection names mean something on this bus only."""
    effects: dict[Integer, GameEffects] = field(default_factory=dict)
    """This has the effects that games have given to each seat's virtual pad."""
    opened: list[Text] = field(default_factory=list)
    """The virtual pads that a program has open, by their names in systemd's store."""
    overrides: dict[Text, _Kind] = field(default_factory=dict)
    escaped: list[Text] = field(default_factory=list)
    """The keys of the keyboards that the escape chord has freed from their grab."""
    version: Literal[1] = 1


_FORMAT = TypeAdapter(SavedState)


def parse(text: str) -> SavedState:
    """Raises ValueError."""
    try:
        saved = _FORMAT.validate_json(text)
    except ValidationError as error:
        raise ValueError(describe(error, "saved state")) from None
    if flaw := check_state(saved.roster):
        raise ValueError(flaw)
    return saved


def dump(saved: SavedState) -> bytes:
    return _FORMAT.dump_json(saved, by_alias=True)


def load(path: Path | None) -> SavedState:
    if path is None or files.is_absent(path):
        return SavedState()
    try:
        return parse(files.read_text(path, MAX_BYTES))
    except (files.FileError, ValueError) as error:
        log.warning(f"the saved state in {path} is damaged ({error}); starting with empty seats")
        return SavedState()


def save(path: Path, saved: SavedState) -> None:
    """Raises FileError."""
    try:
        files.write_atomically(path, dump(saved))
    except files.FileError:
        # Seats from an older state could go to the wrong pads.
        with suppress(OSError):
            path.unlink()
        raise
