"""Serves the daemon on one bus connection."""

import asyncio
from contextlib import suppress
from inspect import isawaitable
from typing import Any

import structlog

from padseatd import errors
from padseatd.bus.call import Call
from padseatd.bus.interface import Method, signature_of
from padseatd.bus.logind import Logind, Logins
from padseatd.bus.objects import Objects
from padseatd.bus.peers import Peer, Peers
from padseatd.bus.subscriptions import Subscriptions
from padseatd.daemon.app import Daemon
from padseatd.devices.hardware.simulated import SimulatedBackend
from padseatd.protocol import names
from padseatd.roster import sessions
from padseatd.roster.events import Event, SessionClosed, SessionOpened
from padseatd.roster.model import Player
from padseatd.tasks import spawn
from padseatd.text import excerpt
from padseatd.transport.connection import DRIVER, MAX_CALL_BYTES, BusError, Connection, Incoming

log = structlog.get_logger()

MAX_WAITING_CALLS = 64
MAX_WAITING_BYTES = 256 << 10

_ALLOW_REPLACEMENT, _REPLACE_EXISTING, _DO_NOT_QUEUE = 1, 2, 4
_PRIMARY_OWNER = 1


class NameRefused(errors.Failed):
    """We cannot have our name on this bus."""


class Server:
    def __init__(self, bus: Connection, daemon: Daemon, logins: Logins):
        self.bus = bus
        self._daemon = daemon
        self._peers = Peers(bus, self._vanished)
        self._subscriptions = Subscriptions(bus, daemon.streams)
        self._logind = Logind(bus, daemon, self._peers, logins)
        self._logins = logins
        self._objects: Objects | None = None
        self._name_flags = _ALLOW_REPLACEMENT | _DO_NOT_QUEUE
        bus.on_signal = self._on_signal
        bus.on_descriptor_refused = self._descriptor_refused

    async def prepare(self, former: tuple[str, str] | None) -> None:
        """Learn everything that has to be known before devices are touched.

        `former` is the bus id and unique name of our last connection, which the bus may still
        take for alive.
        """
        (bus_id,) = await self.bus.ask_driver("GetId")
        with suppress(BusError):  # The name has no owner.
            (owner,) = await self.bus.ask_driver("GetNameOwner", "s", names.NAME)
            if (bus_id, owner) != former:
                raise NameRefused("another padseatd is running on this bus; stop it first")
            self._name_flags |= _REPLACE_EXISTING
        await self._logind.start()

    async def publish(self) -> None:
        await self._find_participants()
        daemon = self._daemon
        simulated = isinstance(daemon.hardware.backend, SimulatedBackend)
        self._objects = Objects(self.bus, self._properties(), simulated)
        daemon.activity.on_change = self._update_objects
        self.bus.on_call = self._on_call
        daemon.publish, daemon.routing.tell_interceptor = self._broadcast, self._tell_interceptor
        try:
            reply = await self.bus.ask_driver("RequestName", "su", names.NAME, self._name_flags)
        except BusError as error:
            remedy = "install the service, or use --bus session"
            raise NameRefused(
                f"the bus will not let us be {names.NAME}: {error}; {remedy}"
            ) from None
        if reply != [_PRIMARY_OWNER]:
            raise NameRefused("another padseatd is running on this bus; stop it first")

    def close(self) -> None:
        self._daemon.publish = lambda events: None
        self._daemon.activity.on_change = lambda: None
        self._subscriptions.remove()
        self._logind.stop()
        self.bus.close()

    async def _find_participants(self) -> None:
        """Connections that hold something outlive our restart, but not the bus's."""
        (bus_id,) = await self.bus.ask_driver("GetId")
        daemon, session = self._daemon, self._daemon.ledger.state.session
        if session and bus_id != daemon.restart.bus_id:
            # Their players must not go because the bus has.
            for member in set(session.members).intersection(session.claims.values()):
                daemon.dispatcher.run(sessions.claim, member, [])
        for name in daemon.holdings.holders:
            peer = self._peers.get(name)
            if bus_id == daemon.restart.bus_id:
                with suppress(BusError):
                    await self._peers.watch(peer)
                    peer.trusted = True
            if not peer.trusted:
                self._peers.release(peer)
                self._vanished(name)
        if bus_id != daemon.restart.bus_id:
            daemon.streams.forget_connections()
        daemon.restart.bus_id = bus_id
        if (session := daemon.ledger.state.session) and session.host and session.options.liveness:
            # The host could not reach us meanwhile.
            daemon.dispatcher.run(sessions.heartbeat, session.host)

    def _properties(self) -> dict[str, Any]:
        """`playing` is added here, since it is not in the roster and no event tells of it."""
        return self._daemon.dispatcher.roster.snapshot() | {
            "playing": self._daemon.activity.playing
        }

    def _update_objects(self) -> None:
        if self._objects:
            self._objects.update(self._properties())

    def _broadcast(self, events: list[Event]) -> None:
        if events:
            self._update_objects()
        for event in events:
            if isinstance(event.what, SessionOpened | SessionClosed):
                asyncio.get_running_loop().call_soon(self._logins.silence_keyboards)
            values = (event.revision, event.seat, event.player, event.details)
            self.bus.emit(names.ROOT, names.MANAGER, event.name, names.EVENT_SIGNATURE, *values)

    def _vanished(self, name: str) -> None:
        self._subscriptions.remove(name)
        self._daemon.holdings.caller_vanished(name)

    def _tell_interceptor(self, name: str, player: Player | None, details: dict[str, Any]) -> None:
        state = self._daemon.ledger.state
        if state.interception:
            seat, player_id = (player.seat, player.id) if player else (0, "")
            values = (state.revision, seat, player_id, details)
            signal = (names.ROOT, names.MANAGER, name, names.EVENT_SIGNATURE)
            self.bus.emit(*signal, *values, to=state.interception.holder)

    def _descriptor_refused(self, incoming: Incoming) -> None:
        text = "this connection cannot take descriptors; turn that on, or use SubscribeInput"
        self._fail(incoming, errors.DescriptorsUnsupported(text))

    def _on_signal(self, signal: Incoming) -> None:
        if (signal.sender, signal.member) == (DRIVER, "NameLost") and signal.body == [names.NAME]:
            self.bus.close()
        self._peers.on_signal(signal)
        self._logind.on_signal(signal)

    def _on_call(self, incoming: Incoming) -> None:
        """A client's calls are served in order, and wait for no other client's."""
        peer = self._peers.get(incoming.sender)
        waiting = sum(len(call.data) for call in peer.calls) + len(incoming.data)
        if len(peer.calls) >= MAX_WAITING_CALLS or waiting > MAX_WAITING_BYTES:
            limit = f"{MAX_WAITING_CALLS} calls or {MAX_WAITING_BYTES} bytes"
            self._fail(incoming, errors.LimitExceeded(f"a connection may have {limit} waiting"))
            return
        peer.calls.append(incoming)
        if len(peer.calls) == 1:
            spawn(self._serve(peer))

    async def _serve(self, peer: Peer) -> None:
        while peer.calls and not self.bus.closed.is_set():
            incoming = peer.calls[0]
            try:
                await self._answer(peer, incoming)
            except (errors.PadseatError, BusError) as error:
                self._fail(incoming, error)
            except Exception:
                log.exception(f"{excerpt(incoming.member)} failed")
                self._fail(incoming, errors.Failed("an internal error; see the daemon's journal"))
            peer.calls.popleft()
        self._peers.release(peer)

    async def _answer(self, peer: Peer, incoming: Incoming) -> None:
        assert self._objects
        if _closes_a_session(incoming) and incoming.path not in self._objects.tree:
            self.bus.reply(incoming, "", [])  # It has ended already, which is what was asked for.
            return
        method = self._method_for(self._objects, incoming)
        call = Call(
            self._daemon, self._objects, self._peers, self._subscriptions, peer, incoming.path
        )
        log.debug(f"{peer.name} calls {method.name} on {incoming.path}")
        if method.action:
            await self._peers.authorise(peer, method.action)
            call.require_current()
        try:
            arguments = incoming.body
        except ValueError:  # The bus has checked it, but the library is stricter in places.
            raise BusError(f"{DRIVER}.Error.InvalidArgs", "the arguments cannot be read") from None
        result: Any = method.handler(call, *arguments)
        if isawaitable(result):
            result = await result
        self._daemon.dispatcher.flush()  # Once a call has returned, it has had its effect.
        values = [] if not method.returns else [result] if len(method.returns) == 1 else result
        self.bus.reply(incoming, signature_of(method.returns), values)

    def _method_for(self, objects: Objects, incoming: Incoming) -> Method:
        if incoming.too_large:
            raise errors.LimitExceeded(f"a call may carry {MAX_CALL_BYTES} bytes")
        for interface in objects.interfaces_at(incoming.path):
            method = interface.methods.get(incoming.member)
            if method and incoming.interface in ("", interface.name):
                if incoming.signature != method.signature:
                    text = f"{method.name} takes '{method.signature}', not '{incoming.signature}'"
                    raise BusError(f"{DRIVER}.Error.InvalidArgs", text)
                return method
        if incoming.interface.startswith(DRIVER) and incoming.path not in objects.tree:
            raise BusError(f"{DRIVER}.Error.UnknownObject", "there is no such object")
        objects.require(incoming.path)
        raise BusError(
            f"{DRIVER}.Error.UnknownMethod", f"no method {excerpt(incoming.member)} here"
        )

    def _fail(self, incoming: Incoming, error: Exception) -> None:
        name = (
            error.name if isinstance(error, BusError) else names.ERROR_PREFIX + type(error).__name__
        )
        self.bus.fail(incoming, name, str(error))


def _closes_a_session(call: Incoming) -> bool:
    return call.path.startswith(names.session_path("")) and (call.member, call.signature) == (
        "Close",
        "b",
    )
