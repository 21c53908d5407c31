"""The clients on the bus: who they are, whether they are still there, and what they may do."""

import asyncio
import os
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from padseatd import errors
from padseatd.tasks import spawn
from padseatd.transport.connection import DRIVER, BusError, Connection, Incoming, Typed

MANAGE = "org.padseatd.seats1.manage"
READ_INPUT = "org.padseatd.seats1.read-input"
USE_KEYBOARD = "org.padseatd.seats1.use-keyboard"
CONFIGURE = "org.padseatd.seats1.configure"

CHECKS_AT_ONCE = 4
"""Each user gets this many polkit checks at once, since the bus lets us await few replies."""

_POLKIT = (
    "org.freedesktop.PolicyKit1",
    "/org/freedesktop/PolicyKit1/Authority",
    "org.freedesktop.PolicyKit1.Authority",
)


@dataclass
class Peer:
    name: str
    user: int | None = None
    """The peer's user id is known for as long as we watch for its departure."""
    trusted: bool = False
    """It has been authorised once, and may hold something that has to end with it."""
    gone: bool = False
    calls: deque[Incoming] = field(default_factory=deque)


class Peers:
    def __init__(self, bus: Connection, on_vanish: Callable[[str], None]):
        self.epoch = 0
        """This counts up when a user goes inactive, which makes polkit's earlier answers stale."""
        self._bus = bus
        self._owners = {0, os.getuid()}
        """Our own user could open the devices anyway, and a private bus has no polkit."""
        self._on_vanish = on_vanish
        self._peers: dict[str, Peer] = {}
        self._turns: WeakValueDictionary[int, asyncio.Semaphore] = WeakValueDictionary()

    def get(self, name: str) -> Peer:
        return self._peers.setdefault(name, Peer(name))

    def release(self, peer: Peer) -> None:
        """Forget a peer that has no call under way and holds nothing."""
        if not peer.trusted or peer.gone:
            self._peers.pop(peer.name, None)
            if peer.user is not None:
                spawn(self._unwatch(peer.name))
                peer.user = None

    async def watch(self, peer: Peer) -> int:
        """Return the peer's user. Once this succeeds, its departure cannot go unnoticed."""
        if peer.user is None:
            await self._bus.ask_driver("AddMatch", "s", _departure_of(peer.name))
            try:
                (peer.user,) = await self._bus.ask_driver("GetConnectionUnixUser", "s", peer.name)
            except BusError:
                await self._unwatch(peer.name)
                raise
        assert peer.user is not None
        return peer.user

    async def authorise(self, peer: Peer, action: str) -> None:
        """Raise NotAuthorized if polkit refuses the peer, or if asking it fails."""
        try:
            user = await self.watch(peer)
            allowed = user in self._owners or await self._ask_polkit(peer, user, action)
        except (BusError, OSError, ValueError, TypeError) as error:
            raise errors.NotAuthorized(
                f"polkit could not be asked about {action}: {error}"
            ) from None
        if not allowed or peer.gone:
            raise errors.NotAuthorized(
                f"only root and the active local user may do this ({action})"
            )
        peer.trusted = True

    def on_signal(self, signal: Incoming) -> None:
        if (signal.sender, signal.member) != (DRIVER, "NameOwnerChanged") or signal.body[2]:
            return
        peer = self._peers.get(signal.body[0])
        if peer and peer.calls:
            # The peer's last calls, such as Close, may have been read just now. They are served
            # first.
            asyncio.get_running_loop().call_soon(self._departed, peer)
        elif peer:
            self._departed(peer)

    def _departed(self, peer: Peer) -> None:
        peer.gone = True
        self._on_vanish(peer.name)
        if not peer.calls:
            self.release(peer)

    async def _ask_polkit(self, peer: Peer, user: int, action: str) -> bool:
        subject = ("system-bus-name", {"name": Typed("s", peer.name)})
        async with self._turns.setdefault(user, asyncio.Semaphore(CHECKS_AT_ONCE)):
            while not peer.gone:
                epoch = self.epoch
                ((authorised, _, _),) = await self._bus.call(
                    *_POLKIT, "CheckAuthorization", "(sa{sv})sa{ss}us", subject, action, {}, 0, ""
                )
                if epoch == self.epoch:
                    return authorised is True
        return False

    async def _unwatch(self, name: str) -> None:
        with suppress(BusError, OSError):
            await self._bus.ask_driver("RemoveMatch", "s", _departure_of(name))


def _departure_of(name: str) -> str:
    """Each peer has a match rule of its own, so that other programs' exits do not wake us."""
    return f"type='signal',sender='{DRIVER}',member='NameOwnerChanged',arg0='{name}'"
