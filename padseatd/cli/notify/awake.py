"""Holds off the screen saver and idle sleep while the daemon says that somebody is playing."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress

from padseatd.protocol import names
from padseatd.transport.connection import DRIVER, PROPERTIES, BusError, Connection

SCREEN_SAVER = "org.freedesktop.ScreenSaver"
RECONNECT = 2.0

_LOGIND = ("org.freedesktop.login1", "/org/freedesktop/login1", "org.freedesktop.login1.Manager")
_WHO, _WHY = "padseatd", "Somebody is playing"
_RULES = [
    f"type='signal',sender='{names.NAME}',path='{names.ROOT}',member='PropertiesChanged'",
    f"type='signal',sender='{DRIVER}',member='NameOwnerChanged',arg0='{names.NAME}'",
]


async def keep_awake(daemons_bus: str) -> None:
    """Run until cancelled. logind is looked for on the daemon's bus."""
    while True:
        with suppress(BusError, OSError), closing(await Connection.open(daemons_bus)) as bus:
            following = asyncio.create_task(_follow(bus))
            following.add_done_callback(lambda _: bus.close())
            try:
                await bus.closed.wait()
            finally:
                following.cancel()
        await asyncio.sleep(RECONNECT)


async def _follow(bus: Connection) -> None:
    # Anybody can send us a signal, so one only makes us ask the daemon.
    signalled = asyncio.Event()
    bus.on_signal = lambda signal: signalled.set()

    async def until_playing_is(wanted: bool) -> None:
        while await _is_playing(bus) != wanted:
            await signalled.wait()
            signalled.clear()

    with suppress(BusError, OSError):
        for rule in _RULES:
            await bus.ask_driver("AddMatch", "s", rule)
        while True:
            await until_playing_is(True)
            async with _inhibitors(bus):
                await until_playing_is(False)


async def _is_playing(bus: Connection) -> bool:
    try:
        ask = ("Get", "ss", names.MANAGER, "Playing")
        return await bus.call(names.NAME, names.ROOT, PROPERTIES, *ask) == [True]
    except BusError:  # The daemon is not running.
        return False


@asynccontextmanager
async def _inhibitors(system: Connection) -> AsyncIterator[None]:
    """Desktops heed one or the other, so each is taken even if the other is missing.

    The screen saver's ends with the connection that asked for it, and logind's with its descriptor.
    """
    async with AsyncExitStack() as held:
        with suppress(BusError, OSError):
            (lock,) = await system.call(*_LOGIND, "Inhibit", "ssss", "idle", _WHO, _WHY, "block")
            held.enter_context(lock)
        with suppress(BusError, OSError):
            desktop = held.enter_context(closing(await Connection.open("session")))
            saver = (SCREEN_SAVER, f"/{SCREEN_SAVER.replace('.', '/')}", SCREEN_SAVER)
            (cookie,) = await desktop.call(*saver, "Inhibit", "ss", _WHO, _WHY)
            held.callback(
                desktop.send_together, SCREEN_SAVER, [(*saver[1:], "UnInhibit", "u", [cookie])]
            )
        yield
