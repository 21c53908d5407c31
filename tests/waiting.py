"""Waiting on conditions. The deadline only bounds a failure; it measures nothing."""

import time

DEADLINE = 60.0
LONGEST_PAUSE = 0.3


def eventually(condition, what=None, deadline=DEADLINE, period=0.02):
    """Return the condition's first true value."""
    end = time.monotonic() + deadline
    while True:
        began = time.monotonic()
        if value := condition():
            return value
        now = time.monotonic()
        assert now < end, f"never happened: {what() if callable(what) else what}"
        # A costly condition is asked less often, to leave the CPU to what we are waiting for.
        time.sleep(max(period, min(now - began, LONGEST_PAUSE)))
