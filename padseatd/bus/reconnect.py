"""Keeps the daemon on the bus. The seats and virtual pads go on working without it."""

import asyncio
from collections.abc import Awaitable, Callable

import structlog

from padseatd.bus.logind import Logins
from padseatd.bus.server import NameRefused, Server
from padseatd.daemon.app import Daemon
from padseatd.tasks import Reconciler
from padseatd.transport.connection import DRIVER, DRIVER_PATH, BusError, Connection

log = structlog.get_logger()

RETRY_DELAYS = (0.1, 0.2, 0.5, 1.0, 2.0)
PATIENCE = 8.0
"""A stalled bus may hold up the start, or leave us unheard, for this many seconds."""
PULSE = 2.0


async def stay_on_bus(
    bus: str, daemon: Daemon, tried: Callable[[str], Awaitable[None]], published: Callable[[], None]
) -> None:
    """Serve until cancelled. Raises NameRefused, unless we have had the name before.

    `tried` is awaited after each attempt, with the cause of its failure if it failed. The name
    is taken only after that, so that no client sees a daemon that is half started.
    """
    logins, failures = Logins(daemon), 0
    former: tuple[str, str] | None = None
    while True:
        server = None
        try:
            async with asyncio.timeout(PATIENCE):
                server = Server(await Connection.open(bus), daemon, logins)
                await server.prepare(former)
            logins.silence_keyboards()
            await tried("")
            await server.publish()
            former = daemon.restart.bus_id, server.bus.unique_name
            _keep_pulse(server.bus)
            if failures:
                log.info("back on the bus")
            failures = 0
            published()
            await server.bus.closed.wait()
            raise ConnectionError("the bus connection has closed")
        except (OSError, BusError, NameRefused) as error:
            if isinstance(error, NameRefused) and former is None:
                raise
            cause = str(error) or "the bus does not answer"
        finally:
            if server:
                server.close()
        logins.silence_keyboards()
        await tried(cause)
        if not failures:
            log.warning(f"{cause}; the seats go on working, and we keep trying")
        await asyncio.sleep(RETRY_DELAYS[min(failures, len(RETRY_DELAYS) - 1)])
        failures += 1


def _keep_pulse(bus: Connection) -> None:
    """After we have spoken, check that the bus is listening. If not, start afresh.

    dbus-daemon counts what a client leaves unread against the sender, and at its limit stops
    reading from us. Only a new connection gets a new allowance.
    """

    async def check() -> None:
        await asyncio.sleep(PULSE)
        try:
            await bus.call(DRIVER, DRIVER_PATH, DRIVER, "GetId", timeout=PATIENCE)
        except (OSError, BusError):
            bus.close()

    bus.on_send = Reconciler(check).request
