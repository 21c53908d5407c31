"""The daemon's way to BlueZ, and the work there that must be finished whatever happens."""

import asyncio
from contextlib import AbstractAsyncContextManager

import structlog

from padseatd import errors
from padseatd.daemon.configuration import Paths
from padseatd.tasks import spawn
from padseatd.wireless import recovery
from padseatd.wireless.bluez import BlueZ
from padseatd.wireless.notes import Notes, Task

log = structlog.get_logger()

RETRY_DELAYS = (0, 1, 2, 4, 8, 15, 30, 60)
"""At boot BlueZ may start after us. After the last attempt, the note waits for our next start."""


class Bluetooth:
    def __init__(self, paths: Paths) -> None:
        self.bus = ""
        """BlueZ is looked for on the bus that we serve."""
        self.notes = Notes(paths.state, paths.runtime)

    def start(self, bus: str) -> None:
        self.bus = bus
        self.notes.stop_withholding_all_keys()
        for task, address in self.notes.unfinished:
            spawn(self.finish(task, address))

    def open(self) -> AbstractAsyncContextManager[BlueZ]:
        return BlueZ.open(self.bus)

    async def finish(self, task: Task, address: str) -> None:
        cause = ""
        for delay in RETRY_DELAYS:
            await asyncio.sleep(delay)
            try:
                if (task, address) in self.notes.unfinished:
                    await recovery.finish(self.bus, self.notes, task, address)
                return
            except errors.BluetoothUnavailable as error:
                cause = str(error)
        log.warning(f"a Bluetooth device is left for our next start: {cause}", task=task)
