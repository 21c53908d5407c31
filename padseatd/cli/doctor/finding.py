"""One result of a check."""

from dataclasses import dataclass
from typing import Literal

Level = Literal["ok", "note", "warning", "error"]


@dataclass(frozen=True)
class Finding:
    check: str
    level: Level
    message: str
    remedy: str | None = None

    @property
    def is_fault(self) -> bool:
        return self.level in ("warning", "error")
