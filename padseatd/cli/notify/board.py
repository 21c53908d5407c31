"""Which messages are up. Each is worded afresh at every change, so none outlasts its truth."""

from collections import deque
from dataclasses import dataclass

from padseatd.cli.notify.words import Occasion, Present, message

MAX_LINES = 4
SHORTEST, PER_LETTER = 3.0, 0.07
"""How long a message stays, in seconds."""
MAX_REPEATS, REPEAT_WINDOW = 3, 60.0
"""A pad with a loose cable is not worth a message each time."""


@dataclass
class Line:
    occasion: Occasion
    until: float
    text: str


class Board:
    def __init__(self) -> None:
        self._lines: dict[str, Line] = {}
        self._posted: deque[tuple[float, str]] = deque(maxlen=256)

    @property
    def texts(self) -> list[str]:
        """Return the texts of the messages that are up, the newest first."""
        return list(dict.fromkeys(line.text for line in reversed(self._lines.values())))[:MAX_LINES]

    @property
    def next_change(self) -> float | None:
        return min((line.until for line in self._lines.values()), default=None)

    def update(self, occasions: list[Occasion], present: Present | None, now: float) -> None:
        """Word the messages afresh. Without a `present`, none is known to be true any longer."""
        for subject, line in list(self._lines.items()):
            line.text = message(line.occasion, present) if present and now < line.until else ""
            if not line.text:
                del self._lines[subject]
        for occasion in occasions:
            text = message(occasion, present) if present else ""
            if text and text not in self.texts:
                self._lines.pop(occasion.subject, None)
                recent = [said for at, said in self._posted if now - at < REPEAT_WINDOW]
                if recent.count(text) < MAX_REPEATS:
                    self._posted.append((now, text))
                    until = now + max(SHORTEST, PER_LETTER * len(text))
                    self._lines[occasion.subject] = Line(occasion, until, text)
