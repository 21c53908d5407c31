"""Opens the controllers screen when somebody holds its gesture."""

import asyncio
import sys
from collections.abc import Callable

from padseatd.client import Client, Event
from padseatd.protocol.names import SCREEN_NAME
from padseatd.tasks import spawn

SCREEN_FAILED = "ScreenFailed"
"""Our own event, for the message that the screen did not open or has crashed."""


def is_screen_open(client: Client) -> bool:
    held = client.snapshot.interception
    return held is not None and held.name == SCREEN_NAME


class Opener:
    def __init__(
        self, client: Client, bus: str | None, on_failure: Callable[[Event], None]
    ) -> None:
        self._client = client
        self._arguments = ["screen", *(["--bus", bus] if bus else [])]
        self._on_failure = on_failure
        self._running: asyncio.Task[None] | None = None

    def take(self, event: Event) -> None:
        is_running = self._running is not None and not self._running.done()
        if event.event == "ScreenRequested" and not (is_running or is_screen_open(self._client)):
            self._running = spawn(self._run())

    async def _run(self) -> None:
        """The screen shares our standard error, so the journal has the cause of a failure."""
        command = [sys.executable, "-P", "-m", "padseatd.cli", *self._arguments]
        screen = await asyncio.create_subprocess_exec(*command, stdin=asyncio.subprocess.DEVNULL)
        if await screen.wait() > 0:
            self._on_failure(Event(self._client.snapshot.revision, SCREEN_FAILED, None, None, {}))
