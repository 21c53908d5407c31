"""The colours that games have given to players' lights. They go with the player."""

from typing import NamedTuple

from padseatd.protocol.colours import Colour
from padseatd.roster.ledger import Ledger


class Wish(NamedTuple):
    colour: Colour
    caller: str
    in_session: bool
    """A colour that was set within a session ends as soon as the caller is out of that session."""


class Lights:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._wishes: dict[str, Wish] = {}

    def of(self, player: str) -> Colour | None:
        return self._wishes[player].colour if player in self._wishes else None

    def set(self, seat: int, caller: str, colour: Colour | None) -> None:
        player = self._ledger.require_player(seat)
        self._wishes.pop(player.id, None)
        if colour:
            self._wishes[player.id] = Wish(colour, caller, self._is_in_session(caller))

    def prune(self, vanished: str = "") -> bool:
        """Drop the colours that have ended, and return whether there were any."""
        earlier, players = self._wishes, {player.id for player in self._ledger.state.players}
        self._wishes = {
            player: wish
            for player, wish in earlier.items()
            if player in players
            and wish.caller != vanished
            and (not wish.in_session or self._is_in_session(wish.caller))
        }
        return self._wishes != earlier

    @property
    def callers(self) -> list[str]:
        return [wish.caller for wish in self._wishes.values()]

    def _is_in_session(self, caller: str) -> bool:
        session = self._ledger.state.session
        return session is not None and caller in (session.host, *session.members)
