"""The screen's logic with no window, and somebody who reads its pages."""

import asyncio
from dataclasses import astuple, replace

from padseatd.cli.screen.controllers import Controllers
from padseatd.cli.wizard.questions import QUESTIONS
from padseatd.client import Button, Client
from padseatd.client.background import BackgroundLoop
from padseatd.devices.hardware.models import MODELS
from tests.cli.test_map import tap
from tests.waiting import eventually

ANSWERS = {"south": 290, "east": 289, "start": 297}
"""The codes that are given to an unknown pad's buttons. All other controls are skipped."""


def named(model, name):
    return replace(MODELS[model], description=replace(MODELS[model].description, name=name))


def serial(number):
    return f"a0:ab:51:00:00:{number:02}"


class Onlooker:
    def __init__(self, address):
        self._background = BackgroundLoop()
        self.client = Client(address)
        self.controllers = Controllers(self.client)
        try:
            self.do(self.client.connect())
            self.do(self.controllers.open())
        except BaseException:
            self.close()
            raise
        self.running = self._background.submit(self.controllers.run())
        seats = {seat.seat for seat in self.client.snapshot.seats}
        eventually(lambda: self.page.title and seats <= set(self.states), "the screen opens")

    def close(self):
        self._background.close(self.client.close)

    def do(self, work):
        return self._background.submit(work).result()

    def _ask(self, question):
        async def ask():
            await asyncio.sleep(0)
            return question()

        return self.do(ask())

    @property
    def page(self):
        return self._ask(lambda: self.controllers.stage.page)

    @property
    def states(self):
        return self._ask(lambda: dict(self.controllers.pads.states))

    @property
    def focused(self):
        return page.tiles[page.focus].label if (page := self.page).tiles else None

    def key(self, name):
        self._ask(lambda: self.controllers.press_key(name))

    def until(self, condition):
        eventually(lambda: condition(self.page), lambda: self.page)

    def sees(self, text):
        self.until(lambda page: text in str(astuple(page)))

    def go_to(self, pad, label):
        self.until(lambda page: label in [tile.label for tile in page.tiles])
        while (before := self.focused) != label:
            pad.tap(Button.DPAD_RIGHT) if pad else self.key("right")
            eventually(lambda: self.focused != before, "the focus moves")

    def choose(self, pad, *labels):
        """Without a pad, the keyboard does it."""
        for label in labels:
            self.go_to(pad, label)
            pad.tap(Button.SOUTH) if pad else self.key("return")

    def answer_every_question(self, pad, answers=ANSWERS):
        for number, question in enumerate(QUESTIONS, 1):
            self.until(lambda page, number=number: page.headline.startswith(f"{number} of"))
            tap(pad, answers.get(question.target, answers["south"]))
        self.sees("Save these buttons?")

    def has_closed(self):
        return self.running.result(60) is None
