"""The first page, from which every other job starts."""

from collections.abc import Awaitable, Callable

from padseatd import errors
from padseatd.cli.screen.jobs import kind, leave, order, pair, set_up, switch_off
from padseatd.cli.screen.menu import Menu, Option
from padseatd.cli.screen.overview import inert
from padseatd.cli.screen.page import Presser, Tile
from padseatd.cli.screen.stage import Stage
from padseatd.protocol.names import SCREEN_NAME

Job = Callable[[Stage, Presser | None], Awaitable[None]]
"""A job is given the stage, and the seat or pad that started it."""


async def run(stage: Stage) -> None:
    """Return when the screen is to close."""
    menu: Menu[Job] = Menu(
        stage,
        SCREEN_NAME,
        lambda: _options(stage),
        way_out="Close",
        subtitle=lambda: _subtitle(stage),
        unknown_pad_chooses=set_up.run,
    )
    # With no pad, nobody could choose this from the menu.
    job = await menu.choose() if stage.overview.hears_a_pad else pair.until_a_pad_comes
    while job:
        try:
            await job(stage, menu.chooser)
        except errors.PadseatError as error:
            stage.tell(str(error), "warning")
        if job is switch_off.run and not stage.overview.hears_a_pad and menu.chooser:
            return  # No pad is left to close the screen with.
        job = await menu.choose()


def _options(stage: Stage) -> list[Option[Job]]:
    jobs: list[tuple[Job, Tile]] = [
        (job.run, job.tile(stage)) for job in (order, pair, switch_off, leave, kind, set_up)
    ]
    return [Option(*job) for job in jobs]


def _subtitle(stage: Stage) -> str:
    held = stage.client.snapshot.interception
    if held and held.name != SCREEN_NAME:
        return f"{inert(held.name, 32)} holds the pads, so the game hears them too"
    return stage.overview.lock or kind.summary(stage)
