"""Asks systemd how many of our descriptors it keeps. It does not answer a request to keep one."""

import asyncio
from contextlib import closing, suppress

from padseatd.transport.connection import PROPERTIES, BusError, Connection

PATIENCE = 5.0
NOT_KEPT = "systemd does not keep every virtual pad, so a restart of padseatd will unplug some"
REMEDY = (
    "look for a drop-in that lowers FileDescriptorStoreMax ('systemctl cat padseatd'), "
    "and for a denial by SELinux ('ausearch -m avc')"
)

_SYSTEMD = "org.freedesktop.systemd1"


async def count_kept(unit: str) -> int | None:
    """Return the count, or None if systemd cannot be asked. `unit` ends the unit's object path."""
    with suppress(OSError, BusError):
        async with asyncio.timeout(PATIENCE):
            with closing(await Connection.open("system")) as bus:
                question = (PROPERTIES, "Get", "ss", f"{_SYSTEMD}.Service", "NFileDescriptorStore")
                path = f"/org/freedesktop/systemd1/unit/{unit}"
                (kept,) = await bus.call(_SYSTEMD, path, *question)
                return int(kept)
    return None
