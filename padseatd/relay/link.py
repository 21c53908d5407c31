"""The daemon's end of the relay.

Calls are synchronous. The relay never blocks, so they return in microseconds, and once one has
returned its effect is visible on every output.
"""

import marshal
import os
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from padseatd.relay import messages

# Without site-packages the relay starts sooner and stays small.
_BOOT = """import sys; sys.path.append(sys.argv[2])
from padseatd.relay.process import main; main(*map(int, sys.argv[3:]))"""

_REPORTS_AT_ONCE = 256
_MOST_ROUNDS = 4
"""A device that never stops reporting must not keep the daemon from its other work."""


class RelayLink:
    """The relay starts at once, and so gets ready while the daemon still imports."""

    def __init__(self) -> None:
        self._calls, their_calls = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.reports, their_reports = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.reports.setblocking(False)
        self._on_death: Callable[[], NoReturn] = lambda: sys.exit("the relay process has died")
        with their_calls, their_reports:
            fds = [their_calls.fileno(), their_reports.fileno()]
            root = os.path.abspath(f"{__file__}/../../..")
            command = [sys.executable, "-I", "-S", "-c", _BOOT, "padseatd-relay", root]
            self._process = subprocess.Popen(
                [*command, *map(str, fds)], pass_fds=fds, stdin=subprocess.DEVNULL
            )

    def listen(
        self, on_report: Callable[[messages.Report], None], on_death: Callable[[], NoReturn]
    ) -> None:
        """Call `take_reports` whenever `reports` is readable."""
        self._on_report, self._on_death = on_report, on_death

    def close(self) -> None:
        self._calls.close()
        self._process.wait()
        self.reports.close()

    def call(self, message: messages.Request, *fds: int) -> Any:
        with suppress(ConnectionError):
            socket.send_fds(self._calls, [messages.encode(message)], fds)
            if reply := self._calls.recv(messages.MAX_BYTES):
                return marshal.loads(reply)
        return self._on_death()

    def catch_up(self) -> bool:
        """Handle the reports of all that the relay was woken for before now. False if some wait."""
        # Each call also lets the relay send some of the reports for which there was no room.
        for _ in range(_MOST_ROUNDS):
            self.call(messages.AskLastInput())
            if not self.take_reports():
                return True
        return False

    def take_reports(self) -> int:
        """Handle the reports that wait, and return how many there were."""
        for count in range(_REPORTS_AT_ONCE):
            try:
                data = self.reports.recv(messages.MAX_BYTES)
            except BlockingIOError:
                return count
            if not data:
                self._on_death()
            self._on_report(messages.decode(data))
        return _REPORTS_AT_ONCE
