"""The daemon's end of the relay.

Calls are synchronous. The relay never blocks, so they return in microseconds, and once one has
returned its effect is visible on every output.
"""

import asyncio
import marshal
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import padseatd
from padseatd.input_event import RawEvent
from padseatd.relay.decoder import Rule
from padseatd.relay.process import MAX_MESSAGE, Route, SourceKey

# Without site-packages the relay starts sooner and stays small.
_BOOT = """import sys; sys.path.append(sys.argv[2])
from padseatd.relay.process import main; main(*map(int, sys.argv[3:]))"""


class RelayLink:
    """Reports go to `handlers` by name: gesture, gone, dropped, raw and stream_closed."""

    def __init__(self, on_death: Callable[[], NoReturn]) -> None:
        self.handlers: dict[str, Callable[..., object]] = {}
        self._on_death = on_death
        self._calls, their_calls = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._reports, their_reports = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with their_calls, their_reports:
            fds = [their_calls.fileno(), their_reports.fileno()]
            root = str(Path(padseatd.__file__).parent.parent)
            command = [sys.executable, "-I", "-S", "-c", _BOOT, "padseatd-relay", root]
            self._process = subprocess.Popen(
                [*command, *map(str, fds)], pass_fds=fds, stdin=subprocess.DEVNULL
            )
        self._reports.setblocking(False)
        asyncio.get_running_loop().add_reader(self._reports, self.take_reports)

    def close(self) -> None:
        asyncio.get_running_loop().remove_reader(self._reports)
        self._calls.close()
        self._process.wait()
        self._reports.close()

    def catch_up(self) -> None:
        """Handle the reports of all that the relay was woken for before now."""
        self._call("last_input")
        self.take_reports()

    def take_reports(self) -> None:
        for _ in range(256):
            try:
                message = self._reports.recv(MAX_MESSAGE)
            except BlockingIOError:
                return
            if not message:
                self._on_death()
            name, *arguments = marshal.loads(message)
            self.handlers[name](*arguments)

    def watch(self, key: str, rules: dict[str, list[Rule]], state: list[RawEvent], fd: int) -> None:
        self._call("watch", key, rules, state, fd=fd)

    def pause(self, key: str) -> None:
        self._call("pause", key)

    def resume(self, key: str, state: list[RawEvent]) -> None:
        self._call("resume", key, state)

    def forget(self, key: str) -> None:
        self._call("forget", key)

    def tap(self, key: str, tapped: bool) -> None:
        self._call("tap", key, tapped)

    def last_input(self) -> dict[str, float]:
        return dict(self._call("last_input"))

    def route(
        self, routes: dict[int, Route], interests: dict[SourceKey, int], by_gesture: list[int]
    ) -> None:
        self._call("route", routes, interests, by_gesture)

    def attach_pad(self, seat: int, fd: int) -> None:
        self._call("attach_pad", seat, fd=fd)

    def detach_pad(self, seat: int) -> None:
        self._call("detach_pad", seat)

    def press_start(self, seat: int, down: bool) -> None:
        self._call("press_start", seat, down)

    def open_stream(self, stream_id: int, seat: int, fd: int) -> None:
        self._call("open_stream", stream_id, seat, fd=fd)

    def close_stream(self, stream_id: int) -> None:
        self._call("close_stream", stream_id)

    def _call(self, name: str, *arguments: Any, fd: int | None = None) -> Any:
        message = marshal.dumps((name, arguments))
        with suppress(ConnectionError):
            if fd is None:
                self._calls.send(message)
            else:
                socket.send_fds(self._calls, [message], [fd])
            if reply := self._calls.recv(MAX_MESSAGE):
                return marshal.loads(reply)
        return self._on_death()
