"""A game's hold on the seats."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, Self, TypedDict, Unpack

from padseatd import errors
from padseatd.client.mirror import RETRY, Mirror
from padseatd.client.state import SessionState, seat_number
from padseatd.protocol import names
from padseatd.tasks import spawn

_NO_PLACE = (errors.NoSession, errors.BadToken, errors.NotAuthorized, errors.LimitExceeded)


class SessionOptions(TypedDict, total=False):
    hot_join: bool
    drop_out_on_leave: bool
    keyboard: bool
    mute_virtual_pads: bool
    keep_when_empty: bool
    require_selection: bool
    expire_after: float
    max_players: int
    reclaim_policy: str
    liveness: bool


class Session:
    """Give `token` to other processes of the game, and keep it to resume after a crash.

    Leaving an `async with` block detaches, so that the next game need not wait out the grace time.
    """

    def __init__(self, mirror: Mirror, path: str, token: str, is_alive: Callable[[], bool]) -> None:
        self.id = path.rpartition("/")[2]
        self.token = token
        self._mirror = mirror
        self._path = path
        self._attached = True
        self._claims: list[int] = []
        self._is_alive = is_alive
        self._heart: asyncio.Task[None] | None = None
        self._start_heart()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.let_go()

    async def let_go(self) -> None:
        """Detach, if there is still anything to detach from."""
        with suppress(errors.NoSession, errors.NotMember, errors.NotRunning):
            await self.detach()

    @property
    def state(self) -> SessionState | None:
        """Return the session's state, or None once it has ended."""
        state = self._mirror.snapshot.session
        return state if state and state.id == self.id else None

    @property
    def is_host(self) -> bool:
        state = self.state
        return state is not None and state.host == self._mirror.own_name

    async def prepare(self) -> str:
        """Validate and lock the seats, and return the run's id."""
        (run_id,) = await self._call("Prepare")
        return str(run_id)

    async def activate(self) -> None:
        """Validate again and start. A failure unlocks the seats."""
        await self._call("Activate")

    async def release(self) -> None:
        await self._call("Release")

    async def close(self, all_leave: bool = False) -> None:
        """Closing a session that has ended does nothing."""
        with suppress(errors.NoSession):  # It may end while the call waits for polkit.
            await self._call("Close", "b", all_leave)

    async def detach(self) -> None:
        """Leave the session to the others. If we are host, the oldest member takes over."""
        self._attached = False
        await self._call("Detach")

    async def set_options(self, **options: Unpack[SessionOptions]) -> None:
        await self._call("SetOptions", "a{sv}", options)
        self._start_heart()

    async def claim_seats(self, seats: Iterable[int]) -> None:
        """Claim seats, in place of earlier claims. Their players leave, or drop out, when we go."""
        claims = list(map(seat_number, seats))
        await self._call("ClaimSeats", "au", claims)
        self._claims = claims

    async def heartbeat(self) -> float:
        """Keep the promise of `liveness`, and return the seconds within which to do so again.

        A host that is too late takes its place again, as a member if it has been replaced.
        """
        try:
            (seconds,) = await self._call("Heartbeat")
        except errors.NotHost:
            state = self.state
            if not self._attached or state is None or self._mirror.own_name in state.members:
                raise
            await self._return(as_host=True)
            (seconds,) = await self._call("Heartbeat")
        return float(seconds)

    async def set_mode(self, mode: str) -> None:
        await self._call("SetMode", "s", mode)

    async def set_map(self, name: str) -> None:
        await self._call("SetMap", "s", name)

    async def set_role(self, seat: int, role: str) -> None:
        await self._call("SetRole", "us", seat_number(seat), role)

    async def rejoin(self) -> None:
        """Take our place again after a restart of the daemon or the bus. The client calls this."""
        if self.state is None:
            return
        if not self._attached:
            # A detach may have found the daemon away, which then still counts us in.
            with suppress(errors.NoSession, errors.NotMember):
                await self._call("Detach")
            return
        await self._return(self.is_host)

    def stop(self) -> None:
        """The client calls this as it closes."""
        if self._heart:
            self._heart.cancel()

    async def wait_stopped(self) -> None:
        if self._heart:
            await asyncio.wait([self._heart])

    async def _return(self, as_host: bool) -> None:
        with suppress(*_NO_PLACE):
            if as_host:
                with suppress(errors.SessionBusy):
                    await self._mirror.call(
                        names.ROOT, names.MANAGER, "ResumeSession", "s", self.token
                    )
            await self._mirror.call(names.ROOT, names.MANAGER, "AttachSession", "s", self.token)
            with suppress(errors.SeatClaimed, errors.InvalidSeat):
                if self._claims:
                    await self.claim_seats(self._claims)

    def _start_heart(self) -> None:
        self.stop()
        self._heart = spawn(self._beat())

    async def _beat(self) -> None:
        """Send heartbeats for as long as we are the host who has promised them."""
        period = RETRY
        with suppress(errors.NotHost, errors.NoSession):
            while self._attached and self._owes_heartbeats:
                if self._is_alive():
                    with suppress(errors.NotRunning, errors.LimitExceeded, errors.Failed):
                        period = await self.heartbeat() / 4
                await asyncio.sleep(period)

    @property
    def _owes_heartbeats(self) -> bool:
        """A promise lapses when its host is replaced, and that host has then to attach again."""
        state = self.state
        if state is None:
            return self._mirror.stale
        is_out = self._mirror.own_name not in (state.host, *state.members)
        return self._mirror.stale or is_out or bool(state.options.get("liveness"))

    async def _call(self, member: str, *arguments: Any) -> list[Any]:
        return await self._mirror.call(self._path, names.SESSION, member, *arguments)
