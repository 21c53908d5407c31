"""What a method's handler is given."""

from dataclasses import dataclass
from typing import Any, Protocol

from padseatd import errors
from padseatd.bus.interface import Interface
from padseatd.bus.peers import Peer, Peers
from padseatd.bus.subscriptions import Subscriptions
from padseatd.daemon.app import Daemon
from padseatd.daemon.controller import Controller
from padseatd.roster.roster import Command, P, R
from padseatd.roster.view import View
from padseatd.text import excerpt, suggestion


class ObjectTree(Protocol):
    """What a handler may ask about the objects on the bus."""

    tree: dict[str, tuple[Interface, View]]

    def interfaces_at(self, path: str) -> list[Interface]: ...

    def children_of(self, path: str) -> list[str]: ...

    def require(self, path: str) -> None: ...


@dataclass(frozen=True)
class Call:
    daemon: Daemon
    objects: ObjectTree
    peers: Peers
    subscriptions: Subscriptions
    peer: Peer
    path: str

    @property
    def caller(self) -> str:
        return self.peer.name

    @property
    def user(self) -> int:
        """Return the caller's user id, which is known in every method that polkit guards."""
        assert self.peer.user is not None
        return self.peer.user

    @property
    def target(self) -> str:
        """Return the end of the object's path: a seat's number, or a device's or session's id."""
        return self.path.rpartition("/")[2]

    def run(self, command: Command[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.daemon.dispatcher.run(command, *args, **kwargs)

    def snapshot(self) -> View:
        return self.daemon.dispatcher.roster.snapshot()

    async def settled(self) -> None:
        """Wait until devices are opened and closed as the roster now wants them."""
        await self.daemon.discovery.settled()

    def controller(self, device_id: str) -> Controller:
        self.daemon.ledger.require_device(device_id)
        if controller := self.daemon.discovery.by_id(device_id):
            return controller
        raise errors.DeviceUnavailable(f"{device_id} does not answer")

    def require_current(self) -> None:
        """Raise if the caller or the object has gone, as either may during any wait."""
        if self.peer.gone:
            raise errors.NotAuthorized("the caller has left the bus")
        self.objects.require(self.path)


def checked_options(options: dict[str, Any], types: dict[str, type]) -> dict[str, Any]:
    """Check the options' names and types. A whole number is accepted where a time is wanted."""
    for key, value in options.items():
        if key not in types:
            raise errors.InvalidArgument(f"unknown option {excerpt(key)}; {suggestion(key, types)}")
        if type(value) is not types[key] and (types[key], type(value)) != (float, int):
            raise errors.InvalidArgument(f"option '{key}' must be of type {types[key].__name__}")
    return {key: types[key](value) for key, value in options.items()}
