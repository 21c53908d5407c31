"""Answers BlueZ's questions while a pairing window is open: yes for one device, no for others."""

from padseatd.transport.connection import Incoming
from padseatd.wireless.bluez import NAME, BlueZ

_PATH = "/org/padseatd/agent"
_MANAGER = ("/org/bluez", f"{NAME}.AgentManager1")
_QUESTIONS = ("RequestConfirmation", "RequestAuthorization", "AuthorizeService")
_CAPABILITY = "DisplayYesNo"
"""With NoInputNoOutput, the kernel would pair a stranger without asking us."""


class Agent:
    """It lasts as long as the connection does. BlueZ then goes back to the desktop's agent."""

    def __init__(self, bluez: BlueZ) -> None:
        self.welcome = ""
        """The path of the device that we are pairing."""
        self._bluez = bluez

    async def register(self) -> None:
        self._bluez.bus.on_call = self._answer
        await self._bluez.call(*_MANAGER, "RegisterAgent", "os", _PATH, _CAPABILITY)
        await self._bluez.call(*_MANAGER, "RequestDefaultAgent", "o", _PATH)

    def _answer(self, call: Incoming) -> None:
        bus, from_bluez = self._bluez.bus, call.sender == self._bluez.owner
        is_welcome = from_bluez and call.body[:1] == [self.welcome]
        is_notice = from_bluez and call.member in ("Cancel", "Release")
        if is_notice or (is_welcome and call.member in _QUESTIONS):
            bus.reply(call, "", [])
        elif is_welcome and call.member == "RequestPinCode":
            bus.reply(call, "s", ["0000"])  # Old pads have no keys to enter another with.
        else:
            bus.fail(call, f"{NAME}.Error.Rejected", "only the chosen game pad may pair")
