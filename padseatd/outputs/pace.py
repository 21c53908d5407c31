"""Says how far apart virtual pads must come and go under a running program.

A running Wine never recovers from two pads that go together. And it sets the newest pad up first,
so a pad that comes while Wine is busy with the one before takes that one's slot.
"""

import asyncio

PACE = 1.0
WINE_FACTOR = 4
"""Wine was measured to need two to three and a half times as long for a pad as we do."""
SLOWEST_PACE = 5.0


class Pace:
    def __init__(self) -> None:
        self._next_change_at = 0.0
        self._next_watched_change_at = 0.0
        """The next change waits until this time if a program has a pad open by then."""

    def note_arrival(self, took: float, may_be_watched: bool) -> None:
        """A slow or busy machine shows in how long the pad took to make."""
        self._next_change_at = now() + PACE if may_be_watched else 0.0
        self._next_watched_change_at = now() + min(max(PACE, WINE_FACTOR * took), SLOWEST_PACE)

    def note_departure(self, watched: bool) -> None:
        self._next_change_at = self._next_watched_change_at = now() + PACE if watched else 0.0

    def time_left(self, watched: bool) -> float:
        """Nobody has to wait for a change that no program is watching."""
        return max(0.0, (self._next_watched_change_at if watched else self._next_change_at) - now())


def now() -> float:
    return asyncio.get_running_loop().time()
