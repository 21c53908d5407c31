"""Compares the events of a replay with the recorded ones as both come, in bounded memory."""

from collections import deque
from difflib import SequenceMatcher
from typing import NamedTuple

MAX_UNMATCHED = 128
"""After this many events without agreement, what has gathered is told as differences."""
MAX_DIFFERENCES = 20


class Mark(NamedTuple):
    """An event, and the place in the recording at which it came."""

    name: str
    seat: int
    line: int
    seconds: float

    @property
    def what(self) -> str:
        return f"{self.name} in seat {self.seat}" if self.seat else self.name


class Comparison:
    def __init__(self) -> None:
        self.count = 0
        self.differences: list[str] = []
        """The first few differences are kept here, in words."""
        self._recorded: deque[Mark] = deque()
        self._replayed: deque[Mark] = deque()

    def add_recorded(self, mark: Mark) -> None:
        self._recorded.append(mark)
        self._drop_what_agrees()

    def add_replayed(self, mark: Mark) -> None:
        self._replayed.append(mark)
        self._drop_what_agrees()

    def settle(self) -> None:
        """Find the differences among the events that are still unmatched."""
        then, now = list(self._recorded), list(self._replayed)
        matcher = SequenceMatcher(None, [m.what for m in then], [m.what for m in now], False)
        for verdict, then_start, then_end, now_start, now_end in matcher.get_opcodes():
            if verdict != "equal":
                self.count += 1
                self.differences.append(
                    _in_words(then[then_start:then_end], now[now_start:now_end])
                )
        del self.differences[MAX_DIFFERENCES:]
        self._recorded.clear()
        self._replayed.clear()

    def _drop_what_agrees(self) -> None:
        then, now = self._recorded, self._replayed
        while then and now and then[0].what == now[0].what:
            then.popleft()
            now.popleft()
        if max(len(then), len(now)) > MAX_UNMATCHED:
            self.settle()


def _in_words(recorded: list[Mark], replayed: list[Mark]) -> str:
    first = min(recorded + replayed, key=lambda mark: mark.line)
    then, now = _listed(recorded), _listed(replayed)
    return f"line {first.line}, at {first.seconds:.3f} s: recorded {then}; replayed {now}"


def _listed(marks: list[Mark]) -> str:
    named = ", ".join(mark.what[:60] for mark in marks[:4]) or "nothing"
    return f"{named} and {len(marks) - 4} more" if len(marks) > 4 else named
