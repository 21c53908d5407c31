"""The monitor's screen and its keys."""

import os
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from math import ceil
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid, Vertical, VerticalScroll
from textual.geometry import Size
from textual.timer import Timer

from padseatd import errors
from padseatd.cli.monitor import picture, words
from padseatd.cli.monitor.feed import Feed
from padseatd.cli.monitor.widgets import CARD_HEIGHT, CARD_WIDTH, Card, Choice, Line, Rows
from padseatd.client import Client, PadState, Seat
from padseatd.protocol.names import MAX_SEATS

MESSAGE_SECONDS = 6.0
KEYS = {
    "s": "swap",
    "a": "assign",
    "i": "identify",
    "d": "drop out",
    "f": "free",
    "q": "quit",
}
_CHOICE_KEYS = "123456789abcdefghijklm"

Request = Callable[[], Awaitable[None]]


def columns_for(seats: int, size: Size) -> int:
    """Use wide cards if they leave half the height to the lists, or else as few rows as fit."""
    wide = max(1, min(seats, size.width // (picture.WIDE + 2)))
    fits = ceil(seats / wide) * CARD_HEIGHT <= size.height // 2
    most = wide if fits else max(1, min(seats, size.width // CARD_WIDTH))
    return ceil(seats / ceil(seats / most))


class Monitor(App[None]):
    TITLE = "padseatctl monitor"
    CSS_PATH = "monitor.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        *((str(seat), f"select({seat})") for seat in range(1, MAX_SEATS + 1)),
        ("left", "move(-1, 0)"),
        ("right", "move(1, 0)"),
        ("up", "move(0, -1)"),
        ("down", "move(0, 1)"),
        ("pageup", "page(-1)"),
        ("pagedown", "page(1)"),
        *((key, action.replace(" ", "_")) for key, action in KEYS.items()),
        Binding("ctrl+c", "quit", priority=True),
    ]

    def __init__(self, client: Client) -> None:
        # Textual obeys even an empty NO_COLOR, and by default with greys, background and all.
        if os.environ.get("NO_COLOR") == "":
            del os.environ["NO_COLOR"]
        super().__init__(ansi_color="NO_COLOR" in os.environ)
        self._client = client
        self._feed = Feed(client, self._draw, self._draw_card)
        self._selected = self._columns = 1
        self._area = Size(80, 24)
        self._cards = [Card(id=f"seat{seat}") for seat in range(1, MAX_SEATS + 1)]
        self._grid = Grid(*self._cards, id="seats")
        self._headline, self._spares, self._message, self._keys = (
            Line(id=name) for name in ("headline", "spares", "message", "keys")
        )
        self._waiting, self._events = Rows(id="waiting"), Rows(id="events")
        self._waiting_list = VerticalScroll(self._waiting, id="waiting-list", can_focus=False)
        self._event_list = VerticalScroll(self._events, id="event-list", can_focus=False)
        self._message_timer: Timer | None = None

    def compose(self) -> ComposeResult:
        self._waiting_list.border_title = " Waiting pads "
        self._event_list.border_title = " Events, newest first "
        self._message.display = False
        yield from (self._headline, self._grid, self._spares)
        yield Vertical(self._waiting_list, self._event_list, id="lists")
        yield from (self._message, self._keys)

    def on_mount(self) -> None:
        self._area = self.size
        self._draw()
        self.run_worker(self._feed.run())

    def on_resize(self, event: events.Resize) -> None:
        self._area = event.size
        self._draw()

    def on_click(self, event: events.Click) -> None:
        if isinstance(event.widget, Card):
            self.action_select(self._cards.index(event.widget) + 1)

    def action_select(self, seat: int) -> None:
        if 1 <= seat <= len(self._client.snapshot.seats):
            self._selected = seat
            self._draw()

    def action_move(self, across: int, down: int) -> None:
        self.action_select(self._selected + across + down * self._columns)

    def action_page(self, pages: int) -> None:
        """Down goes through the waiting pads and then the events, and up goes back."""
        for own in (self._waiting_list, self._event_list)[::pages]:
            if own.scroll_y < own.max_scroll_y if pages > 0 else own.scroll_y > 0:
                own.scroll_relative(y=pages * own.size.height, animate=False)
                return

    def action_swap(self) -> None:
        seat = self._seat.seat
        others = {
            str(other.seat): (
                other.device_name or words.state_of(other),
                partial(self._client.swap, seat, other.seat),
            )
            for other in self._client.snapshot.seats
            if other.seat != seat
        }
        self._ask(f"Swap seat {seat} with", others, "there is no other seat")

    def action_assign(self) -> None:
        seat, snapshot = self._seat.seat, self._client.snapshot
        owned = {f"{s.device}:{s.key_set}" if s.key_set else s.device for s in snapshot.seats}
        free = [
            (f"{source}  {device.name}", partial(self._client.assign, seat, source))
            for device in snapshot.devices
            for source in device.sources
            if source not in owned
        ]
        options = dict(zip(_CHOICE_KEYS, free, strict=False))
        self._ask(f"Give seat {seat} to", options, "no pad is free; connect one, or free a seat")

    def action_identify(self) -> None:
        seat = self._seat.seat
        self._request(partial(self._client.identify, seat), f"seat {seat}'s pad is signalling")

    def action_drop_out(self) -> None:
        seat = self._seat
        call = self._client.rejoin if seat.dropped_out else self._client.drop_out
        self._request(partial(call, seat.seat))

    def action_free(self) -> None:
        seat = self._seat

        async def leave() -> None:
            if all((s.seat, s.player) != (seat.seat, seat.player) for s in self._seats):
                raise errors.Failed(f"seat {seat.seat} has changed meanwhile, and was not freed")
            await self._client.leave(seat.seat)

        options = {"y": ("Yes, its player leaves for good", leave)} if seat.player else {}
        self._ask(f"Free seat {seat.seat}?", options, f"seat {seat.seat} is free already")

    @property
    def _seats(self) -> tuple[Seat, ...]:
        return self._client.snapshot.seats

    @property
    def _seat(self) -> Seat:
        return self._seats[min(self._selected, len(self._seats)) - 1]

    def _ask(self, question: str, options: Mapping[str, tuple[str, Request]], none: str) -> None:
        def chosen(key: str | None) -> None:
            if key:
                self._request(options[key][1])

        if options:
            labels = {key: label for key, (label, _) in options.items()}
            self.push_screen(Choice(question, labels), chosen)
        else:
            self._tell(none, words.WARN)

    def _request(self, request: Request, success: str = "") -> None:
        async def carry_out() -> None:
            try:
                await request()
                self._tell(success, words.GOOD)
            except errors.PadseatError as error:
                self._tell(str(error), words.BAD)

        self.run_worker(carry_out())

    def _tell(self, message: str, style: str = "") -> None:
        self._message.show(words.plain(message, style))
        self._message.display = bool(message)
        if self._message_timer:
            self._message_timer.stop()
        if message:
            self._message_timer = self.set_timer(MESSAGE_SECONDS, partial(self._tell, ""))

    def _draw(self) -> None:
        client, feed, count = self._client, self._feed, len(self._seats)
        self._selected = self._seat.seat
        self._grid.styles.grid_size_columns = self._columns = columns_for(count, self._area)
        self._grid.set_class(not client.connected, "away")
        for seat, card in enumerate(self._cards, 1):
            card.display = seat <= count
            card.set_class(seat == self._selected, "selected")
            self._draw_card(seat)
        self._headline.show(words.headline(client.snapshot, client.connected, feed.may_read_input))
        self._spares.show(spares := words.spares_of(self._seat, client.snapshot))
        self._spares.display = bool(spares)
        self._waiting.show(words.waiting_rows(client.snapshot, feed.explanations), "None.")
        self._events.show(words.event_rows(feed.events), "None yet.")
        keys = {f"1-{count}": "select"} | KEYS
        keys["d"] = "rejoin" if self._seat.dropped_out else KEYS["d"]
        hints = (Text.assemble((k, f"bold {words.ACCENT}"), f" {v}") for k, v in keys.items())
        self._keys.show(Text("   ").join(hints))

    def _draw_card(self, seat: int) -> None:
        if seat <= len(self._seats):
            readable = self._feed.may_read_input and self._client.connected
            pad = self._feed.pads.get(seat, PadState(seat)) if readable else None
            is_lead, width = seat == self._client.snapshot.lead, self._area.width // self._columns
            self._cards[seat - 1].show(self._seats[seat - 1], pad, is_lead, width)
