"""Clients' wishes for the pads that games get. All but the stored kind end with their client."""

from collections.abc import Callable

from padseatd.daemon.plan import Wishes
from padseatd.daemon.stored_kind import StoredKind


class Overrides:
    """`on_change` is told whether a kind of pad was asked for or given up."""

    def __init__(
        self, kinds: dict[str, str], stored: StoredKind, on_change: Callable[[bool], None]
    ) -> None:
        self.kinds = dict(kinds)
        """This maps each bus connection to the kind that it wants. The latest wish counts."""
        self._seats: dict[str, int] = {}
        self._stored = stored
        self._on_change = on_change

    @property
    def wishes(self) -> Wishes:
        kind = next(reversed(self.kinds.values()), None)
        return Wishes(kind, max(self._seats.values(), default=0), self._stored.kind)

    @property
    def callers(self) -> list[str]:
        return [*self.kinds, *self._seats]

    async def store_kind(self, kind: str) -> None:
        await self._stored.store(kind)
        self._on_change(True)

    def set(self, caller: str, kind: str | None = None, seat: int = 0) -> None:
        """Replace the caller's wishes. With neither a kind nor a seat, this withdraws them."""
        earlier, had_wishes = self.wishes.kind, caller in self.callers
        self._seats.pop(caller, None)
        if seat:
            self._seats[caller] = seat
        if self.kinds.get(caller) != kind:
            self.kinds.pop(caller, None)
            if kind:
                self.kinds[caller] = kind
        if had_wishes or kind or seat:
            self._on_change(bool(kind) or self.wishes.kind != earlier)
