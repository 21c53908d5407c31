"""One desktop notification, which is replaced as the messages change."""

from typing import Any

from padseatd.transport.connection import Connection, Typed

SERVER = "org.freedesktop.Notifications"
OWN_NAME = "org.padseatd.Notify"
"""We hold this name on the session bus, so that only one `notify` runs and `doctor` finds it."""

_LONGEST_MS = 15_000
"""This limit matters only if we are killed.

Otherwise we close the notification ourselves, since desktops keep a critical one for good.
"""
_HINTS = {
    # Desktops hide anything less urgent behind a full-screen game, and show it afterwards.
    "urgency": Typed("y", 2),
    "transient": Typed("b", True),
    "suppress-sound": Typed("b", True),
}


async def ask_server(bus: Connection, member: str, *arguments: Any) -> list[Any]:
    return await bus.call(SERVER, f"/{SERVER.replace('.', '/')}", SERVER, member, *arguments)


class Popup:
    def __init__(self, bus: Connection) -> None:
        self._bus = bus
        self._id = 0
        self._shown: list[str] = []

    async def show(self, lines: list[str]) -> None:
        """Raises BusError or OSError."""
        if lines == self._shown:
            return
        earlier, self._id, self._shown = self._id, 0, lines
        if lines:
            notice = ("padseatd", earlier, "input-gaming", lines[0], "\n".join(lines[1:]))
            (self._id,) = await ask_server(
                self._bus, "Notify", "susssasa{sv}i", *notice, [], _HINTS, _LONGEST_MS
            )
        elif earlier:
            await ask_server(self._bus, "CloseNotification", "u", earlier)
