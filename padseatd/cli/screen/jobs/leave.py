"""Leave: free one seat, or all of them."""

from padseatd.cli.screen.menu import Menu, Option
from padseatd.cli.screen.page import Presser, Tile
from padseatd.cli.screen.stage import Stage

TITLE = "Leave"
EVERYBODY = "everybody"


def tile(stage: Stage) -> Tile:
    obstacle = ""
    if lock := stage.overview.lock:
        obstacle = f"{lock}, so nobody can leave until it unlocks them."
    elif not stage.client.snapshot.players:
        obstacle = "Nobody has joined yet."
    return Tile(TITLE, "leave", "Free your seat or another, or get everybody out.", obstacle)


async def run(stage: Stage, starter: Presser | None) -> None:
    own = stage.overview.seat(starter)
    menu = Menu(stage, TITLE, lambda: _options(stage), own.player if own else None)
    choice = await menu.choose()
    if choice == EVERYBODY:
        await stage.client.reset()
        stage.tell("Every seat is free.")
    for seat in stage.client.snapshot.players:
        if seat.player == choice:
            await stage.client.leave(seat.seat)
            stage.tell(f"Player {seat.seat} has left.")


def _options(stage: Stage) -> list[Option[str]]:
    """A value is a player's id, so that the choice stays with the person if seats change."""
    options = [
        Option(
            seat.player,
            Tile(f"Player {seat.seat}", "", f"Free seat {seat.seat}.", seat=seat.seat),
            (seat.seat,),
        )
        for seat in stage.client.snapshot.seats
        if seat.player
    ]
    everybody = Tile("Everybody out", "leave", "Free every seat. The pads stay on.")
    seats = tuple(seat.seat for seat in stage.client.snapshot.players)
    return [*options, Option(EVERYBODY, everybody, seats)] if options else []
