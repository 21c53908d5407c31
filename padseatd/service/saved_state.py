"""What the daemon keeps under /run, so that a restart changes nothing for the players."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import structlog
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from padseatd import files
from padseatd.devices.backend import Rumble
from padseatd.roster.model import UNKNOWN_BATTERY, State
from padseatd.roster.roster import flaw_in

log = structlog.get_logger()

MAX_BYTES = 1 << 20
LATEST_TIME = 1e12

Magnitude = Annotated[int, Field(ge=0, le=0xFFFF)]
EffectId = Annotated[int, Field(ge=0, le=0x7FFF)]


class SavedEffects(BaseModel):
    """What games have uploaded to a seat's virtual pad."""

    gain: Magnitude
    effects: dict[EffectId, tuple[Magnitude, Magnitude, Magnitude, Magnitude]]

    def rumbles(self) -> dict[int, Rumble]:
        return {effect: Rumble(*values) for effect, values in self.effects.items()}


class SavedState(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    version: Literal[1]
    roster: State
    clock_paused_for: Annotated[float, Field(ge=0, le=LATEST_TIME)] = 0.0
    bus_id: str = ""
    """The session's connection names mean something on this bus only."""
    effects: dict[int, SavedEffects] = {}


def fresh() -> SavedState:
    return SavedState(version=1, roster=State())


def parse(text: str) -> SavedState:
    """Raises ValueError, which says what is wrong without quoting the state."""
    if len(text) > MAX_BYTES:
        raise ValueError(f"it is larger than the limit of {MAX_BYTES} bytes")
    try:
        saved = SavedState.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(
            f"{'.'.join(map(str, first['loc']))}: {first['msg']}".lstrip(": ")
        ) from None
    if flaw := flaw_in(saved.roster) or _unservable(saved):
        raise ValueError(flaw)
    return saved


def _unservable(saved: SavedState) -> str:
    """What the roster would take, but would then break the bus or leave a seat without a pad."""
    state = saved.roster
    devices, session = state.devices.values(), state.session
    infos = [d.info for d in devices] + [p.loss.info for p in state.players if p.loss]
    values = _leaves(saved.model_dump())
    checks = {
        "a text holds a NUL": not any(isinstance(v, str) and "\0" in v for v in values),
        "a time is out of range": all(abs(v) <= LATEST_TIME for v in values if type(v) is float),
        "a counter has no room to grow": state.revision < 2**62 and state.arrivals < 2**30,
        "a bus, vendor or product is out of range": all(
            0 <= number <= 0xFFFF for i in infos for number in (i.bus, i.vendor, i.product)
        ),
        "a battery is out of range": all(UNKNOWN_BATTERY <= d.battery <= 100 for d in devices),
        "two devices share a node": len({d.info.key for d in devices}) == len(devices),
        "a player has no id": all(player.id for player in state.players),
        "the session's user is out of range": session is None or 0 <= session.user < 2**32,
    }
    return next((flaw for flaw, holds in checks.items() if not holds), "")


def _leaves(value: Any) -> list[Any]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [leaf for entry in value for leaf in _leaves(entry)]
    return [value]


def load(path: Path | None) -> SavedState:
    if path is None or files.is_absent(path):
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
