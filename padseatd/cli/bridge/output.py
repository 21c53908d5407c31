"""The lines that the bridge writes, in an order in which input and state never disagree."""

import asyncio
import json
from collections import deque
from dataclasses import asdict, is_dataclass
from typing import Any

from padseatd.cli.output import as_json
from padseatd.client import Button, Client, Event, ExtraButton, PadState, Session
from padseatd.client.edges import Tracks
from padseatd.client.inputs import Inputs

MAX_HELD = 4096


class Output:
    def __init__(self, client: Client) -> None:
        self.inputs = Inputs(client, self._take)
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._client = client
        self._tracks = Tracks()
        self._revision: int | None = client.snapshot.revision
        """This is the revision of the last snapshot written, or None while the daemon is away."""
        self._held: deque[PadState] = deque()
        client.on_event = self._event
        self.write("snapshot", connected=client.connected, snapshot=client.snapshot)

    def write(self, kind: str, **values: Any) -> None:
        try:
            print(json.dumps({"type": kind, **values}, default=_plain), flush=True)
        except OSError as error:
            self.end(error)

    def end(self, failure: Exception | None) -> None:
        if not self.ended.done():
            self.ended.set_exception(failure) if failure else self.ended.set_result(None)

    def _event(self, event: Event) -> None:
        self.inputs.drain()  # What came before the event is written before it.
        snapshot = self._client.snapshot
        self.write("event", **asdict(event), connected=self._client.connected, snapshot=snapshot)
        self._revision = snapshot.revision if self._client.connected else None
        self._release()
        self._tracks.prune({s.player for s in snapshot.players if s.seat in self.inputs.wanted})
        self.inputs.changed.set()

    def _take(self, state: PadState) -> None:
        self._held.append(state)
        self._release()

    def _release(self) -> None:
        """Input comes sooner than the event that says whose it is, and waits for that."""
        while self._held and (
            self._revision is None
            or (self._held[0].revision or 0) <= self._revision
            or len(self._held) > MAX_HELD
        ):
            self._input(self._held.popleft())

    def _input(self, state: PadState) -> None:
        frame = self._tracks.take(state).take_frame(state.seat)
        edges: list[tuple[Button | ExtraButton, bool]] = [*frame.edges, *frame.extra_edges]
        self.write(
            "input",
            seat=state.seat,
            player=state.player,
            available=state.available,
            gap=state.gap,
            microseconds=state.microseconds,
            buttons=_names([*state.buttons, *state.extra_buttons]),
            pressed=_names([button for button, down in edges if down]),
            released=_names([button for button, down in edges if not down]),
            left_stick=state.left_stick,
            right_stick=state.right_stick,
            triggers=state.triggers,
            axes=[
                state.left_x,
                state.left_y,
                state.right_x,
                state.right_y,
                state.left_trigger,
                state.right_trigger,
            ],
            motion=state.motion and state.motion._asdict(),
            fingers=[finger._asdict() for finger in state.fingers],
        )


def _names(buttons: list[Button | ExtraButton]) -> list[str]:
    return [str(button.name).lower() for button in buttons]


def _plain(value: Any) -> Any:
    if isinstance(value, Session):
        return {"id": value.id, "token": value.token}
    assert is_dataclass(value) and not isinstance(value, type)
    return as_json(value)
