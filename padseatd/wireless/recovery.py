"""Finishes what the notes say is left to do, so that no device stays half way.

The daemon does that when it starts. padseatd-restore.service runs this module when the daemon has
stopped for good.
"""

import asyncio
import sys
from contextlib import suppress
from pathlib import Path

from padseatd import errors
from padseatd.transport.connection import BusError
from padseatd.wireless.bluez import DEVICE, BlueZ, Remote
from padseatd.wireless.notes import Notes, Task

CONNECT_PATIENCE = 0.5


async def finish(bus: str, notes: Notes, task: Task, address: str) -> None:
    """Raises BluetoothUnavailable, and then the note stays."""
    async with BlueZ.open(bus) as bluez:
        remotes = [own for own in bluez.remotes if address in (own.address, own.first_address)]
        if not remotes:
            bluez.require_adapters()  # The device may belong to an adapter that is yet to come.
        for remote in remotes:
            if task == "remove":
                await bluez.remove(remote)
            elif remote.paired:
                await _let_in(bluez, remote)
    if task == "remove":
        notes.allow_keys(address)
    notes.finish(task, address)


async def _let_in(bluez: BlueZ, remote: Remote) -> None:
    await bluez.set(remote.path, DEVICE, "Trusted", True)
    # Asking is enough to make BlueZ listen for the pad again. With the pad off, the call fails.
    with suppress(BusError, TimeoutError):
        await bluez.call(remote.path, DEVICE, "Connect", timeout=CONNECT_PATIENCE)


async def _finish_all(notes: Notes) -> None:
    for task, address in notes.unfinished:
        try:
            await finish("system", notes, task, address)
        except errors.BluetoothUnavailable as error:
            print(f"<4>a Bluetooth device is left for padseatd's next start: {error}")


if __name__ == "__main__":
    asyncio.run(_finish_all(Notes(Path(sys.argv[1]))))
