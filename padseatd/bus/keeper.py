"""Keeps the daemon on the bus. The seats and virtual pads go on working without it."""

import asyncio
from collections.abc import Awaitable, Callable

import structlog

from padseatd.bus.connection import BusError, Connection
from padseatd.bus.logind import Logins
from padseatd.bus.server import Server
from padseatd.service.daemon import Daemon

log = structlog.get_logger()

RETRY_DELAYS = (0.1, 0.2, 0.5, 1.0, 2.0)
PATIENCE = 8.0
"""The most that a stalled bus may hold up the start."""


async def stay_on_bus(
    bus: str, daemon: Daemon, tried: Callable[[str], Awaitable[None]], published: Callable[[], None]
) -> None:
    """Serve until cancelled. Raises NameRefused.

    `tried` is awaited after each attempt, with the cause of its failure if it failed. The name
    is taken only after that, so that no client sees a daemon that is half started.
    """
    logins, failures = Logins(daemon), 0
    while True:
        server = None
        try:
            async with asyncio.timeout(PATIENCE):
                server = Server(await Connection.open(bus), daemon, logins)
                await server.prepare()
            await tried("")
            await server.publish()
            if failures:
                log.info("back on the bus")
            failures = 0
            published()
            await server.bus.closed.wait()
            raise ConnectionError("the bus connection has closed")
        except (OSError, BusError) as error:
            cause = str(error) or "the bus does not answer"
        finally:
            if server:
                server.close()
        await tried(cause)
        if not failures:
            log.warning(f"{cause}; the seats go on working, and we keep trying")
        await asyncio.sleep(RETRY_DELAYS[min(failures, len(RETRY_DELAYS) - 1)])
        failures += 1
