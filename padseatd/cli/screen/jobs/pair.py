"""Pair a new pad over Bluetooth."""

import asyncio
import time
from contextlib import suppress

from padseatd import errors
from padseatd.cli.screen.overview import inert, name_of
from padseatd.cli.screen.page import Instruction, Page, Presser, Tile
from padseatd.cli.screen.presses import Press
from padseatd.cli.screen.stage import Stage
from padseatd.protocol.wireless import PAIRING_BUTTONS, WINDOW_SECONDS, PairingProgress

TITLE = "Pair a new pad"

_DRAWINGS = {
    "Xbox": ("xboxone", ("pair",)),
    "DualSense": ("dualsense", ("select", "guide")),
    "DualShock 4": ("dualshock4", ("select", "guide")),
    "Switch Pro": ("switch-pro", ("pair",)),
    "Joy-Con": ("joy-con-right", ("pair",)),
}
_INSTRUCTIONS = tuple(
    Instruction(*_DRAWINGS.get(make, ("generic", ("pair",))), make, text)
    for make, text in PAIRING_BUTTONS.items()
)


def tile(stage: Stage) -> Tile:
    return Tile(TITLE, "Bluetooth", "Connect a Bluetooth pad to this computer for the first time.")


async def run(stage: Stage, starter: Presser | None) -> None:
    await Search(stage, ends_with_any_pad=False).run()


async def until_a_pad_comes(stage: Stage, starter: Presser | None) -> None:
    await Search(stage, ends_with_any_pad=True).run()


class Search:
    def __init__(self, stage: Stage, ends_with_any_pad: bool) -> None:
        self._stage = stage
        self._ends_with_any_pad = ends_with_any_pad
        self._progress = PairingProgress("searching", "")
        self._began = time.monotonic()

    async def run(self) -> None:
        pairing = asyncio.create_task(self._stage.client.pair(WINDOW_SECONDS, self._take))
        pairing.add_done_callback(lambda _: self._stage.wake())
        try:
            while not pairing.done():
                # The pad that is being paired appears before it has been checked and trusted.
                is_unneeded = self._ends_with_any_pad and self._stage.overview.hears_a_pad
                if is_unneeded and self._progress.stage != "pairing":
                    return
                self._show()
                if (await self._stage.next_press(1.0) or Press("")).button == "east":
                    return
        finally:
            pairing.cancel()
            with suppress(asyncio.CancelledError, errors.PadseatError):
                await pairing
        if (result := pairing.result()).stage == "paired":
            self._stage.tell(f"{name_of(result.name)} is paired.")
        else:
            self._stage.tell("No pad in pairing mode was found.", "warning")

    def _take(self, progress: PairingProgress) -> None:
        self._progress = progress
        self._stage.wake()

    def _show(self) -> None:
        progress, waited = self._progress, round(time.monotonic() - self._began)
        is_refusal = progress.stage == "refused"
        page = Page(
            TITLE,
            "No pad is connected" if self._ends_with_any_pad else "",
            instructions=_INSTRUCTIONS,
            headline=f"Pairing {name_of(progress.name)}…"
            if progress.stage == "pairing"
            else "Looking for a pad…",
            progress=max(0.0, 1 - waited / WINDOW_SECONDS),
            message=inert(progress.reason, 200)
            if is_refusal
            else "A pad that was paired before only needs switching on. A cable works too.",
            tone="warning" if is_refusal else "plain",
            prompts=(self._stage.prompt("east", "Cancel"),),
        )
        self._stage.show(page)
