"""A game's hold on the seats."""

from contextlib import suppress
from typing import Any, Self, TypedDict, Unpack

from padseatd import errors
from padseatd.client.mirror import Mirror
from padseatd.client.state import SessionState, seat_number
from padseatd.protocol import names

_NO_PLACE = (errors.NoSession, errors.BadToken, errors.NotAuthorized, errors.LimitExceeded)


class SessionOptions(TypedDict, total=False):
    hot_join: bool
    drop_out_on_leave: bool
    keyboard: bool
    mute_virtual_pads: bool
    keep_when_empty: bool
    require_selection: bool
    expire_after: float


class Session:
    """Give `token` to other processes of the game, and keep it to resume after a crash.

    Leaving an `async with` block detaches, so that the next game need not wait out the grace time.
    """

    def __init__(self, mirror: Mirror, path: str, token: str) -> None:
        self.id = path.rpartition("/")[2]
        self.token = token
        self._mirror = mirror
        self._path = path
        self._attached = True

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        with suppress(errors.NoSession, errors.NotMember, errors.NotRunning):
            await self.detach()

    @property
    def state(self) -> SessionState | None:
        """None once the session has ended."""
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
        await self._call("Close", "b", all_leave)

    async def detach(self) -> None:
        """Leave the session to the others. If we are host, the oldest member takes over."""
        self._attached = False
        await self._call("Detach")

    async def set_options(self, **options: Unpack[SessionOptions]) -> None:
        await self._call("SetOptions", "a{sv}", options)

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
        with suppress(*_NO_PLACE):
            if self.is_host:
                with suppress(errors.SessionBusy):
                    await self._mirror.call(
                        names.ROOT, names.MANAGER, "ResumeSession", "s", self.token
                    )
            await self._mirror.call(names.ROOT, names.MANAGER, "AttachSession", "s", self.token)

    async def _call(self, member: str, *arguments: Any) -> list[Any]:
        return await self._mirror.call(self._path, names.SESSION, member, *arguments)
