"""The daemon's proof that it is serving: to systemd's watchdog, and to the helper's fail-safe."""

import asyncio
import json
import socket
import time
from collections.abc import Callable
from contextlib import suppress

import structlog

from padseatd.system import notify

log = structlog.get_logger()

HEARTBEAT = 5.0
NEXT_BEAT_WITHIN = 7.5
FROZEN_FOR_AT_MOST = 45.0
"""On the way into sleep and out of it, processes stand still while the watchdog's clock runs."""
RECONNECT = 0.25


class Lease:
    """Nothing here waits for the helper, which may be away or stuck."""

    def __init__(self, helper: str | None, on_change: Callable[[], None]) -> None:
        self.trusted: bool | None = None if helper else True
        """Whether we may grab pads and stand in for them. None until the helper has said."""
        self._helper = helper
        self._on_change = on_change
        self._channel: socket.socket | None = None
        self._sleeping = False
        self._last_beat = self._retry_until = 0.0

    def beat(self, sleeping: bool) -> None:
        notify.feed_watchdog(FROZEN_FOR_AT_MOST if sleeping else 0)
        self._sleeping, self._last_beat = sleeping, time.monotonic()
        self._tell_helper()

    def _tell_helper(self) -> None:
        if self._helper is None:
            return
        loop = asyncio.get_running_loop()
        within = FROZEN_FOR_AT_MOST if self._sleeping else NEXT_BEAT_WITHIN
        channel = self._channel or socket.socket(type=socket.SOCK_SEQPACKET, family=socket.AF_UNIX)
        try:
            if self._channel is None:
                channel.setblocking(False)
                channel.connect(self._helper)
                self._channel = channel
                loop.add_reader(channel, self._hear, channel)
            channel.send(json.dumps({"beat": self._last_beat, "next_within": within}).encode())
        except OSError:
            if self._channel is None:
                channel.close()
                if time.monotonic() < self._retry_until:
                    loop.call_later(RECONNECT, self._tell_helper)

    def _hear(self, channel: socket.socket) -> None:
        message = b""
        with suppress(OSError):
            message = channel.recv(4096)
        if not message:
            log.warning("padseatd-hide.service has stopped; the seats go on working")
            loop = asyncio.get_running_loop()
            loop.remove_reader(channel)
            channel.close()
            self._channel, self._retry_until = None, time.monotonic() + HEARTBEAT
            loop.call_later(RECONNECT, self._tell_helper)
            return
        trusted = json.loads(message)["trusted"]
        if not trusted:
            log.warning(
                "padseatd has failed too often, so games get the physical pads and no virtual "
                "ones, until it has run without a break for half a minute"
            )
        self.trusted = trusted
        self._on_change()
