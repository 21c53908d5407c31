"""Switch off one Bluetooth pad, or all of them."""

from padseatd.cli.screen.menu import Menu, Option, options_for
from padseatd.cli.screen.overview import BUS_BLUETOOTH, name_of
from padseatd.cli.screen.page import Presser, Tile
from padseatd.cli.screen.stage import Stage

TITLE = "Switch off"
ALL = "all"


def tile(stage: Stage) -> Tile:
    obstacle = "" if _options(stage) else "Only pads that are on Bluetooth can be switched off."
    return Tile(TITLE, "power", "Switch off one pad or all. Players keep their seats.", obstacle)


async def run(stage: Stage, starter: Presser | None) -> None:
    own = stage.overview.device(starter)
    choice = await Menu(stage, TITLE, lambda: _options(stage), own.id if own else None).choose()
    if choice == ALL:
        await stage.wait_for(stage.client.power_off_all(), "Switching off…")
        stage.tell("The Bluetooth pads are off.")
    elif pad := stage.overview.device(choice):
        await stage.wait_for(stage.client.power_off_device(pad.id), "Switching off…")
        stage.tell(f"{name_of(pad.name)} is off.")


def _options(stage: Stage) -> list[Option[str]]:
    pads = [pad for pad in stage.overview.pads if pad.bus == BUS_BLUETOOTH]
    options = options_for(pads, "power", "Switch off {}.")
    every = Tile("All pads", "power", "Switch off every Bluetooth pad.")
    concerns = tuple(pad.seat or pad.id for pad in pads)
    return [*options, Option(ALL, every, concerns)] if options else []
