"""Waiting on conditions. The deadline only bounds a failure; it measures nothing."""

import time

DEADLINE = 60.0


def eventually(condition, what=None, deadline=DEADLINE, period=0.02):
    """Return the condition's first true value."""
    end = time.monotonic() + deadline
    while not (value := condition()):
        assert time.monotonic() < end, f"never happened: {what() if callable(what) else what}"
        time.sleep(period)
    return value
