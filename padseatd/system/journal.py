"""Logging: native journal fields under systemd, and plain lines anywhere else."""

import os
import socket
import struct
import sys
import time
from contextlib import suppress
from typing import Any

import structlog
from structlog.processors import CallsiteParameter, CallsiteParameterAdder
from structlog.typing import EventDict

from padseatd.text import inert

JOURNAL_SOCKET = "/run/systemd/journal/socket"
BURST = 200
PER_SECOND = 1.0
"""Each kind of transition, and each other logging call, may come this often after its burst."""

_PRIORITIES = {"critical": 2, "error": 3, "warning": 4, "info": 6, "debug": 7}


class RateLimit:
    """Keeps a flapping cable from flooding the journal, or drowning other kinds of message."""

    def __init__(self) -> None:
        self._buckets: dict[str, tuple[float, float, int]] = {}

    def __call__(self, logger: Any, level: str, entry: EventDict) -> EventDict:
        origin = f"{entry.pop('pathname')}:{entry.pop('lineno')}"
        kind, now = entry.get("transition", origin), time.monotonic()
        tokens, then, dropped = self._buckets.get(kind, (BURST, now, 0))
        tokens = min(BURST, tokens + (now - then) * PER_SECOND)
        if tokens < 1:
            self._buckets[kind] = (tokens, now, dropped + 1)
            raise structlog.DropEvent
        self._buckets[kind] = (tokens - 1, now, 0)
        if dropped:
            entry["event"] += f" ({dropped} messages like this were left out)"
        return entry


class Journal:
    def __init__(self) -> None:
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.setblocking(False)

    def __call__(self, logger: Any, level: str, entry: EventDict) -> str:
        fields = {
            "MESSAGE": _message(entry),
            "PRIORITY": _PRIORITIES[entry.pop("level")],
            "SYSLOG_IDENTIFIER": "padseatd",
        }
        for key, value in entry.items():
            fields["PADSEAT_" + ("EVENT" if key == "transition" else key.upper())] = inert(
                str(value)
            )
        data = b""
        for key, value in fields.items():
            encoded = str(value).encode()
            data += key.encode() + b"\n" + struct.pack("<Q", len(encoded)) + encoded + b"\n"
        # A stalled journal must not stall the seats.
        with suppress(OSError):
            self._socket.sendto(data, JOURNAL_SOCKET)
        raise structlog.DropEvent


def configure() -> None:
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            CallsiteParameterAdder([CallsiteParameter.PATHNAME, CallsiteParameter.LINENO]),
            RateLimit(),
            structlog.processors.format_exc_info,
            Journal() if _stderr_is_the_journal() else _line,
        ],
        wrapper_class=structlog.make_filtering_bound_logger("info"),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )


def _line(logger: Any, level: str, entry: EventDict) -> str:
    prefix = "" if entry["level"] == "info" else f"{entry['level']}: "
    return f"{time.strftime('%H:%M:%S')} {prefix}{_message(entry)}"


def _message(entry: EventDict) -> str:
    lines = [entry.pop("event"), *entry.pop("exception", "").splitlines()]
    return "\n".join(map(inert, lines))


def _stderr_is_the_journal() -> bool:
    status = os.fstat(sys.stderr.fileno())
    return os.environ.get("JOURNAL_STREAM") == f"{status.st_dev}:{status.st_ino}"
