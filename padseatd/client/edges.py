"""Turns seats' states into each player's button edges."""

from collections import deque
from collections.abc import Container
from dataclasses import dataclass, replace
from typing import TypeVar

from padseatd.client.state import Seat, Snapshot
from padseatd.client.stream import Motion, PadState
from padseatd.protocol.pad import NO_BUTTONS, Button, ExtraButton

MAX_EDGES = 65536
MAX_MOTIONS = 4096

B = TypeVar("B", Button, ExtraButton)


@dataclass(frozen=True)
class PadFrame:
    """One seat's player since the last poll. A quick tap is in both `pressed` and `released`."""

    state: PadState
    edges: tuple[tuple[Button, bool], ...] = ()
    """Each button that went down (True) or up, in order."""
    gap: bool = False
    """Input was missed, as when the daemon restarts. The edges still lead to `state`."""
    extra_edges: tuple[tuple[ExtraButton, bool], ...] = ()
    motions: tuple[Motion, ...] = ()
    """This has every sample, for a game that adds the rotations up."""

    @property
    def held(self) -> Button:
        return self.state.buttons

    @property
    def pressed(self) -> Button:
        return Button(sum({button for button, down in self.edges if down}))

    @property
    def released(self) -> Button:
        return Button(sum({button for button, down in self.edges if not down}))


class Track:
    """One player's input, whichever seat it comes through."""

    def __init__(self, seat: int) -> None:
        self.state = PadState(seat)
        self._edges: deque[tuple[Button, bool]] = deque(maxlen=MAX_EDGES)
        self._extra_edges: deque[tuple[ExtraButton, bool]] = deque(maxlen=MAX_EDGES)
        self._motions: deque[Motion] = deque(maxlen=MAX_MOTIONS)
        self._gap = False

    def take(self, state: PadState) -> None:
        earlier, self.state = self.state, state
        edges = _edges(earlier.buttons, state.buttons)
        self._gap |= state.gap or len(self._edges) + len(edges) > MAX_EDGES
        self._edges += edges
        self._extra_edges += _edges(earlier.extra_buttons, state.extra_buttons)
        if state.motion and state.motion != earlier.motion:
            self._motions.append(state.motion)

    def take_frame(self, seat: int) -> PadFrame:
        state = self.state if self.state.seat == seat else replace(self.state, seat=seat)
        frame = PadFrame(
            state, tuple(self._edges), self._gap, tuple(self._extra_edges), tuple(self._motions)
        )
        for queue in (self._edges, self._extra_edges, self._motions):
            queue.clear()
        self._gap = False
        return frame


class Tracks:
    """Input comes sooner than the snapshot that says whose it is, so it is kept by player.

    Not safe between threads; its owner has the lock.
    """

    def __init__(self) -> None:
        self._tracks: dict[str | int, Track] = {}
        """Tracks are kept by player, or by seat for records that name no player."""
        self._heard: dict[int, str | int] = {}
        """For each seat, this is the track that its latest record belonged to."""
        self._shown: dict[int, Button] = {}

    def take(self, state: PadState) -> Track:
        key = self._heard[state.seat] = state.player or state.seat
        track = self._tracks.get(key) or self._tracks.setdefault(key, Track(state.seat))
        # The record is from a seat that the player has left, whose stream has fallen behind.
        is_late = state.seat != track.state.seat and 0 < (state.revision or 0) < (
            track.state.revision or 0
        )
        if not is_late:
            track.take(state)
        return track

    def take_frames(self, snapshot: Snapshot, read: Container[int]) -> dict[int, PadFrame]:
        """Return each seat's input since the last call.

        Seats that are not in `read` are at rest.
        """
        players, frames = {seat.player for seat in snapshot.players}, {}
        for seat in snapshot.seats:
            number = seat.seat
            track = self._track_of(seat, players) if number in read else Track(number)
            frame = track.take_frame(number)
            if not (seat.player or frame.state.available):  # Whoever was here lets go.
                released = _edges(self._shown.get(number, NO_BUTTONS), NO_BUTTONS)
                frame = replace(frame, edges=frame.edges or tuple(released))
            frames[number], self._shown[number] = frame, frame.held
        self.prune({seat.player for seat in snapshot.players if seat.seat in read})
        return frames

    def prune(self, players: set[str | None]) -> None:
        kept = {*players, *self._heard.values()}
        self._tracks = {key: track for key, track in self._tracks.items() if key in kept}

    def _track_of(self, seat: Seat, players: set[str | None]) -> Track:
        if seat.player and seat.player in self._tracks:
            return self._tracks[seat.player]
        heard = self._heard.get(seat.seat)
        # A newcomer's input cannot be taken for anybody else's while the seat shows as empty.
        if heard == seat.seat or (heard and not seat.player and heard not in players):
            return self._tracks[heard]
        return Track(seat.seat)


def _edges(before: B, now: B) -> list[tuple[B, bool]]:
    return [(button, button in now) for button in before ^ now] if before != now else []
