"""Clients that remember what they were told: one in the test's process, and others outside."""

import asyncio
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from padseatd import errors
from padseatd.client import Button
from tests.waiting import DEADLINE, eventually

DULL = ("DevicesChanged", "SeatChanged")


def serial(number):
    return f"a8:c9:fb:00:00:{number:02x}"


def tapped(*buttons):
    return [(button, down) for button in buttons for down in (True, False)]


async def soon(awaitable):
    async with asyncio.timeout(DEADLINE):
        return await awaitable


class Couch:
    def __init__(self, seats):
        self.seats = seats
        self.client = seats.client
        self._events = []
        self._edges = defaultdict(list)

    def do(self, call):
        return self.seats.submit(call).result()

    def open_session(self, **options):
        return self.do(self.client.open_session("Test", **options))

    def poll(self):
        frame = self.seats.poll()
        self._events += frame.events
        for seat, pad in frame.pads.items():
            self._edges[seat] += pad.edges
        return frame

    @property
    def state(self):
        self.do(self.client.sync())
        return self.poll().snapshot

    def until(self, condition):
        def met():
            frame = self.poll()
            return frame.connected and condition(frame.snapshot) and frame.snapshot

        return eventually(met, lambda: f"{self.poll().snapshot}; {self._events}")

    def events(self, *names):
        self.do(self.client.sync())
        self.poll()
        return [event for event in self._events if not names or event.event in names]

    def story(self):
        return [(event.event, event.seat) for event in self.events() if event.event not in DULL]

    def edges(self, seat):
        self.poll()
        return self._edges[seat]

    def forget(self):
        self.events()
        self._events.clear()
        self._edges.clear()

    def holding(self):
        """The buttons that are down, by seat."""
        return {seat: pad.held for seat, pad in self.poll().pads.items() if pad.held}

    def drives(self, pad, seat):
        pad.press(Button.WEST)
        eventually(lambda: self.holding() == {seat: Button.WEST}, self.holding)
        pad.release(Button.WEST)
        eventually(lambda: not self.holding(), self.holding)


class GameProcess:
    """Runs game_process.py. `name` is its name on the bus."""

    def __init__(self, address):
        script = Path(__file__).with_name("game_process.py")
        self.process = subprocess.Popen(
            [sys.executable, script, address],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def read(self):
        reply = json.loads(self.process.stdout.readline())
        if "error" in reply:
            raise errors.BY_NAME[reply["error"]](reply["text"])
        return reply["result"]

    def call(self, method, *arguments, **options):
        """`method` is such as "client.rumble" or "session.prepare"."""
        print(json.dumps([method, arguments, options]), file=self.process.stdin, flush=True)
        return self.read()

    def report(self):
        """Its mirror's `snapshot`, the `events` that it got and the records of its `streams`."""
        return self.call("game.report")

    def kill(self):
        with self.process:
            self.process.kill()
