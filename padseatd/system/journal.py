"""Logging: native journal fields under systemd, and plain lines anywhere else.

A call's `extra={"fields": {"seat": 2}}` becomes PADSEAT_SEAT=2.
"""

import logging
import os
import socket
import struct
import sys
import time
import traceback
from contextlib import suppress

from padseatd.text import escape_controls

JOURNAL_SOCKET = "/run/systemd/journal/socket"
BURST = 200
PER_SECOND = 1.0
"""Each kind of transition, and each other logging call, may come this often after its burst."""

_PRIORITIES = {"CRITICAL": 2, "ERROR": 3, "WARNING": 4, "INFO": 6, "DEBUG": 7}


class Handler(logging.Handler):
    """Its limit keeps a flapping cable from drowning other messages, as journald's would."""

    def __init__(self) -> None:
        super().__init__()
        self._buckets: dict[object, tuple[float, float, int]] = {}
        self._stderr, self._journal = sys.stderr, None
        status = os.fstat(sys.stderr.fileno())
        if os.environ.get("JOURNAL_STREAM") == f"{status.st_dev}:{status.st_ino}":
            # A stalled journal must not stall the seats.
            self._journal = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)

    def emit(self, record: logging.LogRecord) -> None:
        own = getattr(record, "fields", {})
        kind, now = own.get("event", (record.pathname, record.lineno)), time.monotonic()
        tokens, then, dropped = self._buckets.get(kind, (BURST, now, 0))
        tokens = min(BURST, tokens + (now - then) * PER_SECOND)
        self._buckets[kind] = (tokens, now, dropped + 1) if tokens < 1 else (tokens - 1, now, 0)
        if tokens < 1:
            return
        lines = [record.getMessage()]
        if dropped:
            lines[0] += f" ({dropped} messages like this were left out)"
        if record.exc_info and record.exc_info[1]:
            lines += "".join(traceback.format_exception(record.exc_info[1])).splitlines()
        message = "\n".join(map(escape_controls, lines))
        with suppress(OSError):
            if self._journal:
                self._journal.sendto(_entry(message, record.levelname, own), JOURNAL_SOCKET)
            else:
                level = "" if record.levelname == "INFO" else f"{record.levelname.lower()}: "
                print(
                    f"{time.strftime('%H:%M:%S')} {level}{message}", file=self._stderr, flush=True
                )


def configure(level: str) -> None:
    logging.basicConfig(handlers=[Handler()])
    logging.getLogger("padseatd").setLevel(level.upper())


def _entry(message: str, level: str, own: dict[str, object]) -> bytes:
    fields = {
        "MESSAGE": message,
        "PRIORITY": str(_PRIORITIES[level]),
        "SYSLOG_IDENTIFIER": "padseatd",
    }
    fields |= {f"PADSEAT_{key.upper()}": escape_controls(str(value)) for key, value in own.items()}
    values = {key: value.encode() for key, value in fields.items()}
    return b"".join(
        key.encode() + b"\n" + struct.pack("<Q", len(value)) + value + b"\n"
        for key, value in values.items()
    )
