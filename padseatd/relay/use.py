"""Tells a person's use of a pad from drift and from a wedged button."""

from math import inf

DRIFT = 12000
"""An axis that is nearer to rest than this does not count as input."""
TRAVEL = 8000
"""An axis must have moved this far, and from or to a place beyond `DRIFT`."""
SAMPLE_PERIOD = 0.2
"""Comparing the axes at every frame would cost more than decoding it."""


class Use:
    """The decoder shows it each frame that changes a button, and any frame after `next_sample`."""

    __slots__ = ("_axes", "_seen", "next_sample")

    def __init__(self, axes: list[int]) -> None:
        self.next_sample = 0.0
        self._axes = axes[:]
        self._seen = False

    def sample(self, now: float, fresh_presses: int, axes: list[int]) -> None:
        self._seen = self._seen or bool(fresh_presses) or self._has_travelled(axes)
        self.next_sample = inf if self._seen else now + SAMPLE_PERIOD

    def take(self, axes: list[int]) -> bool:
        """Return whether the pad has been used since the last call."""
        used = self._seen or self._has_travelled(axes)
        if used:
            self._axes = axes[:]
        self._seen, self.next_sample = False, 0.0
        return used

    def _has_travelled(self, axes: list[int]) -> bool:
        for start, end in zip(self._axes, axes, strict=True):
            if start != end and abs(end - start) > TRAVEL and max(abs(start), abs(end)) > DRIFT:
                return True
        return False
