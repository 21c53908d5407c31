"""The relay's reports to the daemon, which must never make it wait."""

import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from padseatd.protocol.pad import ALL_BUTTONS, ALL_SPARES
from padseatd.relay import messages

MAX_WAITING = 4096


class Reports:
    def __init__(self, channel: socket.socket, want_room: Callable[[int, bool], None]) -> None:
        channel.setblocking(False)
        self.fd = channel.fileno()
        self._channel = channel
        self._want_room = want_room
        self._waiting: deque[bytes] = deque()
        self._losing: set[messages.SourceKey] = set()

    def send(self, report: messages.Report) -> None:
        data = messages.encode(report)
        if not self._waiting:
            with suppress(BlockingIOError):
                self._channel.send(data)
                return
            self._want_room(self.fd, True)
        self._waiting.append(data)

    def offer(self, report: messages.Report) -> bool:
        """Send it, unless the daemon is too far behind."""
        if has_room := len(self._waiting) < MAX_WAITING:
            self.send(report)
        return has_room

    def gesture(
        self, key: str, key_set: str, before: int, buttons: int, moved: bool, microseconds: int
    ) -> None:
        """The daemon is told of each gap, or a lost release would look like a hold."""
        if buttons & ~before & ALL_SPARES:
            self.offer(messages.SparePressed(key, key_set))
        # Gestures are made of standard buttons alone.
        before, buttons = before & ALL_BUTTONS, buttons & ALL_BUTTONS
        if self.offer(messages.Gesture(key, key_set, before, buttons, moved, microseconds)):
            self._losing.discard((key, key_set))
        elif (key, key_set) not in self._losing:
            self._losing.add((key, key_set))
            self.send(messages.GesturesLost(key, key_set))

    def flush(self) -> None:
        with suppress(BlockingIOError):
            for _ in range(min(16, len(self._waiting))):
                self._channel.send(self._waiting[0])
                self._waiting.popleft()
        if not self._waiting:
            self._want_room(self.fd, False)
