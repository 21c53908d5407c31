"""Set up buttons: the questions of `padseatctl map`, answered on the pad alone."""

import asyncio
import math
import time
from contextlib import closing

from padseatd import errors
from padseatd.cli.pads import is_unmapped
from padseatd.cli.screen.menu import Menu, Option, options_for
from padseatd.cli.screen.overview import name_of
from padseatd.cli.screen.page import Instruction, Page, Presser, Prompt, Tile
from padseatd.cli.screen.presses import Press
from padseatd.cli.screen.raw_pad import RawPad
from padseatd.cli.screen.stage import Stage
from padseatd.cli.wizard.listener import TICK
from padseatd.cli.wizard.questions import QUESTIONS, Question, Questions
from padseatd.client import Device
from padseatd.protocol.labels import labels_of

TITLE = "Set up buttons"
PATIENCE, COUNTDOWN = 30.0, 10.0
"""Somebody who has only this pad backs out by waiting."""

_TARGETS = [question.target for question in QUESTIONS]


def tile(stage: Stage) -> Tile:
    obstacle = "" if _options(stage) else "No pad that can be set up is connected."
    description = "Teach padseatd an unknown pad, or one whose buttons are mixed up."
    return Tile(TITLE, "buttons", description, obstacle)


async def run(stage: Stage, starter: Presser | None) -> None:
    pad = stage.overview.device(starter)
    if not (pad and is_unmapped(pad)):
        menu = Menu(stage, TITLE, lambda: _options(stage), pad.id if pad else None)
        pad = stage.overview.device(await menu.choose())
    if pad is None:
        return
    with closing(await RawPad.open(stage.client, pad.id)) as raw:
        line = await Interview(stage, pad, raw).run()
    if line is None:
        # An unknown pad's last press is heard as a wish to start, too. A round trip lets it arrive.
        await stage.client.sync()
        stage.drop_presses()
        stage.tell("Nothing was saved.", "plain")
        return
    await stage.wait_for(stage.client.save_mapping(line), "Saving…")
    stage.tell(f"The buttons of {name_of(pad.name)} are saved.")


def _options(stage: Stage) -> list[Option[str]]:
    pads = [pad for pad in stage.overview.pads if is_unmapped(pad) or pad.managed]
    # A pair of Joy-Cons is our own making, and has no events of its own.
    pads = [pad for pad in pads if pad.pad_type != "joy-con-pair"]
    return options_for(pads, "buttons", "Set up {}, and all pads like it.")


class Interview:
    """Once they are known, the bottom face button skips a control and the right one goes back."""

    def __init__(self, stage: Stage, pad: Device, raw: RawPad) -> None:
        self._stage = stage
        self._pad = pad
        self._raw = raw
        self._questions = Questions()
        self._give_up_at = time.monotonic() + PATIENCE

    async def run(self) -> str | None:
        """Return the mapping, or None if they back out."""
        reader = asyncio.create_task(self._read())
        try:
            while time.monotonic() < self._give_up_at:
                if reader.done():
                    raise errors.DeviceUnavailable("the pad has gone, and nothing was saved")
                self._show()
                press = await self._stage.next_press(TICK) or Press("")
                if press.button == "east":
                    break
                button = "south" if press == Press("south") else self._hear()
                if self._questions.current is None and button in ("south", "east"):
                    return self._line() if button == "south" else None
                if button == "south":
                    self._questions.skip()
                elif button == "east":
                    self._questions.back()
            return None
        finally:
            reader.cancel()
            await asyncio.gather(reader, return_exceptions=True)

    async def _read(self) -> None:
        while True:
            await self._raw.hear_frame()
            self._stage.wake()

    def _hear(self) -> str | None:
        """Take an answer from the pad, or return the control that they have already given it to."""
        question = self._questions.current
        given = self._raw.listener.take(question.target if question else "south", time.monotonic())
        if given is None:
            return None
        self._give_up_at = time.monotonic() + PATIENCE
        self._stage.forget_notice()
        owner = self._questions.answer(given) if question else self._questions.owner_of(given)
        if question and owner not in (None, "south", "east"):
            self._stage.tell("You have given that one already. Try another, or skip.", "warning")
        return owner

    def _line(self) -> str:
        join = self._stage.client.snapshot.gestures.join
        if self._questions.given.isdisjoint(join or _TARGETS):
            raise errors.InvalidArgument(
                "the pad would have no button to join with, so nothing was saved"
            )
        return self._questions.line(self._raw.description)

    def _show(self) -> None:
        question, given = self._questions.current, self._questions.given
        pad_type, name = self._pad.pad_type or "generic", name_of(self._pad.name)
        if question:
            done = _TARGETS.index(question.target)
            instruction = Instruction(pad_type, (_control_of(question),), name, question.request)
            headline = f"{done + 1} of {len(_TARGETS)}"
            actions = {"south": "Skip", "east": "Back"}
        else:
            done = len(_TARGETS)
            instruction = Instruction(pad_type, tuple(sorted(given)), name, "Save these buttons?")
            headline = f"{len(given)} controls are set"
            actions = {"south": "Save", "east": "Discard"}
        left = math.ceil(self._give_up_at - time.monotonic())
        labels = labels_of(pad_type)
        page = Page(
            TITLE,
            instructions=(instruction,),
            headline=headline,
            progress=done / len(_TARGETS),
            message=f"Stopping in {left} s, without saving."
            if left <= COUNTDOWN
            else "To stop without saving, put the pad down and wait.",
            tone="warning" if left <= COUNTDOWN else "plain",
            prompts=tuple(
                Prompt(button, labels.get(button, ""), action)
                for button, action in actions.items()
                if button in given
            ),
        )
        self._stage.show(page)


def _control_of(question: Question) -> str:
    return question.target if question.half == "+" else f"-{question.target}"
