"""A steady beat for encoders that need one. It is a descriptor, so frames pay nothing for it."""

import os
import signal
from collections.abc import Callable

PERIOD = 0.008
"""SDL waits 16 ms for a DualSense's first report."""


class Ticks:
    def __init__(self) -> None:
        self.fd, alarms = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        self._listeners: list[Callable[[], None]] = []
        signal.signal(signal.SIGALRM, lambda *_: None)
        signal.set_wakeup_fd(alarms, warn_on_full_buffer=False)

    def set(self, listeners: list[Callable[[], None]]) -> None:
        self._listeners = listeners
        period = PERIOD if listeners else 0
        signal.setitimer(signal.ITIMER_REAL, period, period)

    def run(self) -> None:
        os.read(self.fd, 4096)
        for listener in self._listeners:
            listener()
