"""A row of tiles to choose from, below the seats."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Generic, NamedTuple, TypeVar

from padseatd.cli.screen.overview import name_of
from padseatd.cli.screen.page import Page, Presser, Tile
from padseatd.cli.screen.presses import UNKNOWN_BUTTON, Press
from padseatd.cli.screen.stage import Stage
from padseatd.client import Device

T = TypeVar("T")

# A pad with neither a d-pad nor a stick that we hear still has its shoulder buttons.
_STEPS = {"dpad_left": -1, "left_shoulder": -1, "dpad_right": 1, "right_shoulder": 1}


class Option(NamedTuple, Generic[T]):
    value: T
    tile: Tile
    concerns: tuple[Presser, ...] = ()
    """These seats and pads are marked while the option has the focus."""


@dataclass
class Menu(Generic[T]):
    stage: Stage
    title: str
    options: Callable[[], list[Option[T]]]
    """This is called again at every change, since pads come and go while the menu is shown."""
    focused: T | None = None
    way_out: str = "Back"
    subtitle: Callable[[], str] = str
    unknown_pad_chooses: T | None = None
    """A pad with no mapping cannot move the focus, so any of its buttons chooses this."""
    chooser: Presser | None = None
    """Who made the last choice."""

    async def choose(self) -> T | None:
        """Return None if they back out, or if there is nothing left to choose from."""
        while options := self.options():
            values = [option.value for option in options]
            focus = values.index(self.focused) if self.focused in values else 0
            self._show(options, focus)
            press = await self.stage.next_press() or Press("")
            self.chooser, tile = press.presser, options[focus].tile
            self.focused = values[(focus + _STEPS.get(press.button, 0)) % len(values)]
            if press.button in (*_STEPS, "south", "start", "east", UNKNOWN_BUTTON):
                self.stage.forget_notice()
            if press.button == "east":
                break
            if press.button == UNKNOWN_BUTTON and self.unknown_pad_chooses is not None:
                return self.unknown_pad_chooses
            if press.button in ("south", "start") and not tile.obstacle:
                return self.focused
        return None

    def _show(self, options: list[Option[T]], focus: int) -> None:
        overview, (_, tile, concerns) = self.stage.overview, options[focus]
        prompts = [] if tile.obstacle else [self.stage.prompt("south", "Select")]
        page = Page(
            self.title,
            self.subtitle(),
            tuple(replace(card, marked=card.seat in concerns) for card in overview.cards),
            tuple(replace(chip, marked=chip.device in concerns) for chip in overview.chips),
            tiles=tuple(option.tile for option in options),
            focus=focus,
            message=tile.obstacle or tile.description,
            tone="warning" if tile.obstacle else "plain",
            prompts=(*prompts, self.stage.prompt("east", self.way_out)),
        )
        self.stage.show(page)


def options_for(pads: list[Device], icon: str, description: str) -> list[Option[str]]:
    """Make an option for each pad, seated ones first. `description` has {} for the pad's name."""
    options = []
    for pad in sorted(pads, key=lambda pad: pad.seat or math.inf):
        name = name_of(pad.name)
        label = f"Player {pad.seat}" if pad.seat else name
        tile = Tile(label, icon, description.format(name), seat=pad.seat)
        options.append(Option(pad.id, tile, (pad.seat or pad.id,)))
    return options
