"""Asks systemd what it is doing to our unit."""

import asyncio
from contextlib import closing, suppress

from padseatd.transport.connection import PROPERTIES, BusError, Connection

SYSTEMD = "org.freedesktop.systemd1"
PATIENCE = 5.0


async def is_stopping_for_good() -> bool:
    """Tell a stop from a restart, which SIGTERM does not. If asking fails, return False."""
    with suppress(OSError, BusError):
        async with asyncio.timeout(PATIENCE):
            with closing(await Connection.open("system")) as bus:
                unit = ("/org/freedesktop/systemd1/unit/self", PROPERTIES, "Get", "ss")
                ((_, job),) = await bus.call(SYSTEMD, *unit, f"{SYSTEMD}.Unit", "Job")
                kind = (job, PROPERTIES, "Get", "ss", f"{SYSTEMD}.Job", "JobType")
                return await bus.call(SYSTEMD, *kind) == ["stop"]
    return False
