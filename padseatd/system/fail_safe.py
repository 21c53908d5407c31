"""Decides whether the daemon may still keep the pads from games. This runs in the root helper.

The daemon has `GRACE` seconds of absence to spend. Time counts as service only between two beats
that came as promised, so a start alone earns nothing. `PROOF` seconds of unbroken service give the
whole allowance back, also after it has run out.

The deadline is a file's modification time, on the monotonic clock. That outlives the helper, and
can be changed while /run is full.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

GRACE = 30.0
PROOF = 30.0


class FailSafe:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._last_beat = self._next_due = self._serving_since = -1.0

    @property
    def deadline(self) -> float:
        try:
            return self._path.stat().st_mtime
        except OSError:
            return 0.0

    def is_trusted(self) -> bool:
        return time.monotonic() < self.deadline

    def begin(self, at: float) -> None:
        if not self._path.exists():
            self._set(at + GRACE)

    def beat(self, at: float, next_within: float) -> None:
        self.begin(at)
        deadline = self.deadline
        if at > self._next_due:
            self._serving_since = at
        elif at - self._serving_since >= PROOF:
            deadline = at + GRACE
        elif at < deadline:
            deadline = min(at + GRACE, deadline + at - self._last_beat)
        self._last_beat, self._next_due = at, at + next_within
        if at < deadline and next_within > GRACE:  # The system is about to sleep.
            deadline = self._next_due
        self._set(deadline)

    def lease_ended(self, at: float) -> None:
        """A daemon that crashes has served until then. One that hung is late by now."""
        self.beat(at, 0)

    def trip(self) -> None:
        self._next_due = -1.0
        self._set(0.0)

    def _set(self, deadline: float) -> None:
        with suppress(OSError):  # With no file there is no trust.
            os.close(os.open(self._path, os.O_CREAT, 0o600))
            os.utime(self._path, (deadline, deadline))
