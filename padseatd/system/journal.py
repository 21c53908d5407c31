"""Sets structlog up: native journal fields under systemd, and readable lines anywhere else.

A bound field such as `seat=2` becomes PADSEAT_SEAT=2. structlog keeps the name `event` for the
message, so PADSEAT_EVENT is bound as `transition`.
"""

import os
import socket
import struct
import sys
import time
from contextlib import suppress
from typing import Any, TextIO

import structlog
from structlog.processors import CallsiteParameter, CallsiteParameterAdder
from structlog.typing import EventDict, Processor

from padseatd.text import escape_controls

JOURNAL_SOCKET = "/run/systemd/journal/socket"
BURST = 200
PER_SECOND = 1.0
"""Each kind of transition, and each other logging call, may come this often after its burst."""

_LEVELS = {"error": 40, "warning": 30, "info": 20, "debug": 10}
_PRIORITIES = {"error": 3, "warning": 4, "info": 6, "debug": 7}


class _FloodLimit:
    """Keeps a flapping cable from drowning other messages, as journald's own limit would."""

    def __init__(self) -> None:
        self._buckets: dict[object, tuple[float, float, int]] = {}

    def __call__(self, logger: object, method: str, entry: EventDict) -> EventDict:
        call_site = entry.pop("pathname"), entry.pop("lineno")
        kind, now = entry.get("transition", call_site), time.monotonic()
        tokens, then, dropped = self._buckets.get(kind, (BURST, now, 0))
        tokens = min(BURST, tokens + (now - then) * PER_SECOND)
        if tokens < 1:
            self._buckets[kind] = (tokens, now, dropped + 1)
            raise structlog.DropEvent
        self._buckets[kind] = (tokens - 1, now, 0)
        if dropped:
            entry["event"] += f" ({dropped} messages like this were left out)"
        return entry


class _Output:
    """What structlog calls a logger. A reader that has stalled or gone must not stop the seats."""

    def __init__(self, stderr: TextIO, journal: socket.socket | None) -> None:
        self._stderr, self._journal = stderr, journal

    def write(self, rendered: Any) -> None:
        with suppress(OSError):
            if self._journal:
                self._journal.sendto(rendered, JOURNAL_SOCKET)
            else:
                print(rendered, file=self._stderr, flush=True)

    debug = info = warning = error = exception = write


def configure(level: str) -> None:
    status, journal = os.fstat(sys.stderr.fileno()), None
    renderers: list[Processor]
    if os.environ.get("JOURNAL_STREAM") == f"{status.st_dev}:{status.st_ino}":
        journal = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK)
        renderers = [_render_for_journal]
    else:
        renderers = [
            structlog.processors.TimeStamper("%H:%M:%S", utc=False),
            structlog.dev.ConsoleRenderer(
                colors=sys.stderr.isatty() and not os.environ.get("NO_COLOR"),
                exception_formatter=structlog.dev.plain_traceback,
            ),
        ]
    output = _Output(sys.stderr, journal)
    structlog.configure(
        processors=[
            CallsiteParameterAdder([CallsiteParameter.PATHNAME, CallsiteParameter.LINENO]),
            _FloodLimit(),
            structlog.processors.add_log_level,
            structlog.processors.format_exc_info,
            _make_inert,
            *renderers,
        ],
        wrapper_class=structlog.make_filtering_bound_logger(_LEVELS[level]),
        logger_factory=lambda *_: output,
        cache_logger_on_first_use=True,
    )


def _make_inert(logger: object, method: str, entry: EventDict) -> EventDict:
    """Spell out control characters. Only a traceback keeps its line breaks, below the message."""
    traceback = entry.pop("exception", "").splitlines()
    inert = {k: escape_controls(v) if isinstance(v, str) else v for k, v in entry.items()}
    inert["event"] = "\n".join([inert["event"], *map(escape_controls, traceback)])
    return inert


def _render_for_journal(logger: object, method: str, entry: EventDict) -> bytes:
    fields = {
        "MESSAGE": entry.pop("event"),
        "PRIORITY": _PRIORITIES[entry.pop("level")],
        "SYSLOG_IDENTIFIER": "padseatd",
    }
    for key, value in entry.items():
        fields["PADSEAT_EVENT" if key == "transition" else f"PADSEAT_{key.upper()}"] = value
    values = {key: str(value).encode() for key, value in fields.items()}
    return b"".join(
        key.encode() + b"\n" + struct.pack("<Q", len(value)) + value + b"\n"
        for key, value in values.items()
    )
