"""What the daemon keeps under /run, so that a restart changes nothing for the players."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import structlog
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from padseatd import files
from padseatd.devices.backend import Rumble
from padseatd.roster.model import State
from padseatd.roster.roster import flaw_in

log = structlog.get_logger()

MAX_BYTES = 1 << 20

Magnitude = Annotated[int, Field(ge=0, le=0xFFFF)]


class SavedEffects(BaseModel):
    """What games have uploaded to a seat's virtual pad."""

    gain: Magnitude
    effects: dict[int, tuple[Magnitude, Magnitude, Magnitude, Magnitude]]

    def rumbles(self) -> dict[int, Rumble]:
        return {effect: Rumble(*values) for effect, values in self.effects.items()}


class SavedState(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    version: Literal[1]
    roster: State
    clock_paused_for: float = 0.0
    bus_id: str = ""
    """The session's connection names mean something on this bus only."""
    effects: dict[int, SavedEffects] = {}


def fresh() -> SavedState:
    return SavedState(version=1, roster=State())


def parse(text: str) -> SavedState:
    """Raises ValueError, which says what is wrong without quoting the state."""
    try:
        saved = SavedState.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(
            f"{'.'.join(map(str, first['loc']))}: {first['msg']}".lstrip(": ")
        ) from None
    if flaw := flaw_in(saved.roster):
        raise ValueError(flaw)
    return saved


def load(path: Path | None) -> SavedState:
    if path is None or not path.exists():
        return fresh()
    try:
        return parse(files.read_text(path, MAX_BYTES))
    except (files.FileError, ValueError) as error:
        log.warning(f"the saved state in {path} is damaged ({error}); starting with empty seats")
        return fresh()


def save(path: Path, saved: SavedState) -> None:
    try:
        files.write_atomically(path, saved.model_dump_json().encode())
    except files.FileError as error:
        log.warning(f"{error}; a restart would lose the seats")
        # Seats from an older state could go to the wrong pads.
        with suppress(OSError):
            path.unlink()
