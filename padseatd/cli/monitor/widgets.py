"""The monitor's widgets. Each remembers what it shows, and is redrawn only if that changes."""

from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import ModalScreen
from textual.widgets import OptionList, Static

from padseatd.cli.monitor import picture
from padseatd.cli.monitor.words import ACCENT, BAD, QUIET, WARN, Row, plain, state_of
from padseatd.client import PadState, Seat

CARD_WIDTH, CARD_HEIGHT = 20, 7
LOW_BATTERY = 15

_MOODS = {"connected": "good", "lost": "bad", "empty": "empty"}
_ADVICE = {
    "lost": "gone; its seat is being kept",
    "unassigned": "the player waits for one",
    "dropped out": "Join brings the player back",
    "disabled": "see 'padseatctl enable'",
    "blocked": "another program has grabbed it",
}


class Line(Static):
    _shown: Text | None = None

    def show(self, text: Text) -> None:
        if text != self._shown:
            self._shown = text
            self.update(text)


class Rows(Static):
    """A table whose last column wraps."""

    _shown: list[Row] | None = None

    def show(self, rows: list[Row], otherwise: str) -> None:
        rows = rows or [(plain(otherwise, QUIET),)]
        if rows != self._shown:
            self._shown = rows
            table = Table.grid(padding=(0, 2), expand=True)
            for _ in rows[0][:-1]:
                table.add_column(no_wrap=True)
            table.add_column(ratio=1, overflow="fold")
            for row in rows:
                table.add_row(*row)
            self.update(table)


class Card(Static):
    _shown: tuple[Text, ...] = ()

    def render(self) -> Text:
        return self._shown[2] if self._shown else Text()

    def show(self, seat: Seat, pad: PadState | None, is_lead: bool, width: int) -> None:
        """`pad` is None if input cannot be had. `width` includes the border."""
        state = state_of(seat)
        title = Text.assemble((f"{seat.seat} {state}", "bold"))
        badges = [plain("★ lead", WARN)] if is_lead else []
        if seat.battery is not None:
            badges.append(plain(f"{seat.battery}%", BAD if seat.battery <= LOW_BATTERY else ""))
        shown = (title, Text(" ").join(badges), _body(seat, pad, width - 2))
        if shown[:2] != self._shown[:2]:
            self.border_title, self.border_subtitle = shown[:2]
            for mood in (*_MOODS.values(), "warn"):
                self.set_class(mood == _MOODS.get(state, "warn"), mood)
        if shown[2:] != self._shown[2:]:
            self.refresh()  # Unlike `update`, this does not lay the screen out again.
        self._shown = shown


def _body(seat: Seat, pad: PadState | None, width: int) -> Text:
    if seat.link == "empty":
        return Text("\n\n") + plain("free", QUIET)
    name = plain(f"{seat.key_set} keys" if seat.key_set else seat.device_name or "no pad", "bold")
    name.truncate(width, overflow="ellipsis")
    if seat.problem or not seat.available:
        lines = [Text(), plain(_ADVICE.get(state_of(seat), seat.problem or ""), QUIET)]
    elif pad is None:
        lines = [Text(), plain(seat.device or "", QUIET), plain(seat.selection or "", QUIET)]
    else:
        lines = picture.picture(pad, width >= picture.WIDE)
        # Centring ignores spaces at the end of a line, which would bend the picture.
        for line in lines:
            line.align("center", width)
            line.plain = line.plain.replace(" ", "\N{NO-BREAK SPACE}")
    return Text("\n").join([name, *lines])


class Choice(ModalScreen[str | None]):
    """Takes one of `options`, by its key or with the arrows and Enter. Returns the key."""

    BINDINGS: ClassVar[list[BindingType]] = [("escape,n,q", "dismiss")]

    def __init__(self, question: str, options: dict[str, str]) -> None:
        super().__init__()
        self._question = question
        self._options = options

    def compose(self) -> ComposeResult:
        rows = (
            Text("  ").join([plain(key, f"bold {ACCENT}"), plain(text)])
            for key, text in self._options.items()
        )
        options = OptionList(*rows)
        options.border_title, options.border_subtitle = plain(self._question), "Esc cancels"
        yield options

    def on_key(self, event: events.Key) -> None:
        if event.key in self._options:
            event.stop()
            self.dismiss(event.key)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(list(self._options)[event.option_index])
