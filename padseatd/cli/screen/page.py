"""What is on the screen, in words and values. It says nothing of pixels."""

from dataclasses import dataclass
from typing import Literal

Presser = int | str
"""Where a press comes from: a seat's number, or the id of a device that drives no seat."""

Tone = Literal["plain", "good", "warning"]


@dataclass(frozen=True)
class Card:
    """One seat."""

    seat: int
    pad_type: str | None = None
    """An empty seat has no pad type."""
    name: str = ""
    status: str = ""
    """What is wrong with the seat or, for an empty one, how to get it."""
    link: str = ""
    battery: int | None = None
    charging: bool = False
    presser: Presser | None = None
    """Whose presses the drawing shows. Without one, the pad is drawn as switched off."""
    marked: bool = False
    """The choice that is about to be made concerns this seat."""


@dataclass(frozen=True)
class Chip:
    """A pad that is on no card."""

    pad_type: str
    name: str
    reason: str
    presser: Presser | None = None
    device: str = ""
    marked: bool = False


@dataclass(frozen=True)
class Tile:
    """One entry of a menu."""

    label: str
    icon: str
    description: str
    obstacle: str = ""
    """This says why the entry cannot be chosen now."""
    seat: int | None = None
    """A seat's number and colour stand in for the icon."""
    current: bool = False


@dataclass(frozen=True)
class Prompt:
    """What a button does on this page."""

    button: str
    """The button is named as in the config."""
    printed: str
    """This is what the pad has printed on the button, if that is known."""
    action: str


@dataclass(frozen=True)
class Instruction:
    """A pad with some of its controls lit, and what to do with them."""

    pad_type: str
    controls: tuple[str, ...]
    heading: str
    text: str


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str = ""
    cards: tuple[Card, ...] = ()
    chips: tuple[Chip, ...] = ()
    chip_turn: int = 0
    """Chips that do not all fit are shown in turns, and this counts the turns."""
    instructions: tuple[Instruction, ...] = ()
    """These take the place of the cards."""
    tiles: tuple[Tile, ...] = ()
    focus: int = 0
    headline: str = ""
    """This and `progress`, from 0 to 1, take the place of the tiles."""
    progress: float | None = None
    message: str = ""
    tone: Tone = "plain"
    prompts: tuple[Prompt, ...] = ()
