"""A call into a device can block for 30 s, so each runs in a thread, one at a time."""

import asyncio
import errno
import os
from collections.abc import Callable
from typing import TypeVar

from padseatd.devices.hardware.backend import Handle

R = TypeVar("R")


class SlowDevice:
    def __init__(self, handle: Handle) -> None:
        self.handle = handle
        self._closed = False
        self._turn = asyncio.Lock()

    async def call(self, work: Callable[[Handle], R]) -> R:
        async with self._turn:
            if self._closed:
                raise OSError(errno.ENODEV, os.strerror(errno.ENODEV))
            return await asyncio.to_thread(work, self.handle)

    async def close(self) -> None:
        """Closing ends the grab and the rumble."""
        self._closed = True
        async with self._turn:
            await asyncio.to_thread(self.handle.close)
