"""The commands of a simulation. A script has one on each line, and a key stands for one."""

import inspect
import re
import shlex
import time
from argparse import ArgumentTypeError
from collections.abc import Callable, Iterable
from typing import TextIO

from padseatd import errors
from padseatd.cli import parser
from padseatd.cli.output import event_line, seat_table
from padseatd.cli.simulate.game import Game
from padseatd.client import Axis, Button, FrameClient, Snapshot
from padseatd.testing import MODELS, JoyConPair, SimulatedDaemon, SimulatedPad
from padseatd.text import excerpt, suggestion

USAGE = {
    "plug": "[MODEL]",
    "join": "[MODEL]",
    "pair": "PAD PAD",
    "unplug": "PAD",
    "replug": "PAD [MODEL]",
    "tap": "PAD BUTTONS",
    "press": "PAD BUTTONS",
    "release": "PAD BUTTONS",
    "hold": "PAD BUTTONS SECONDS",
    "move": "PAD AXIS POSITION",
    "key": "PAD KEY",
    "battery": "PAD PERCENT",
    "advance": "SECONDS",
    "sleep": "SECONDS",
    "stop": "",
    "start": "",
    "status": "",
    "expect": "seat SEAT STATE | session PHASE | output TEXT",
    "quit": "",
}
"""Each command is a method of `Couch`, which takes the words of the line."""

POLL_PERIOD = 0.05
TAP_SECONDS = 0.03
"""A tap lasts long enough for a game that looks at the held buttons once a frame."""

_WITH_SERIAL_AND_BATTERY = ("playstation", "nintendo")
_SEAT_STATES = ("empty", "unassigned", "connected", "disabled", "lost", "dropped_out", "available")
_PHASES = ("none", "setup", "prepared", "running")


class Couch:
    def __init__(
        self, daemon: SimulatedDaemon, seats: FrameClient, out: TextIO, patience: float
    ) -> None:
        self.pads: dict[int, SimulatedPad] = {}
        """Pads are numbered in the order in which they were first plugged in."""
        self.game: Game | None = None
        self.has_quit = False
        self._daemon, self._seats, self._out, self._patience = daemon, seats, out, patience
        self._pairs: dict[SimulatedPad, JoyConPair] = {}

    def run(self, line: str) -> None:
        """Raises ValueError for a line that makes no sense, and PadseatError if it fails."""
        if not (words := shlex.split(line, comments=True)):
            return
        name = _one_of("command", words[0], USAGE)
        method = getattr(self, name)
        try:
            inspect.signature(method).bind(*words[1:])
        except TypeError:
            raise ValueError(f"write it as: {name} {USAGE[name]}".rstrip()) from None
        method(*words[1:])
        self.catch_up()

    def say(self, text: str) -> None:
        print(text, file=self._out, flush=True)

    def show_events(self) -> Snapshot:
        frame = self._seats.poll()
        for event in frame.events:
            if event.event not in ("DevicesChanged", "SeatChanged"):
                self.say(event_line(event))
        return frame.snapshot

    def catch_up(self) -> Snapshot:
        """Show all that the daemon has done so far."""
        if self._daemon.process:
            self._seats.submit(self._seats.client.sync()).result()
        return self.show_events()

    def plug(self, model: str = "xbox360") -> None:
        number, node = len(self.pads) + 1, MODELS[_one_of("model", model, MODELS)]
        if node.driver in _WITH_SERIAL_AND_BATTERY:
            serial = f"a8:c9:fb:00:{number >> 8:02x}:{number & 0xFF:02x}"
            self.pads[number] = self._daemon.plug(node, serial=serial, battery=100)
        else:
            self.pads[number] = self._daemon.plug(node)
        self.say(f"Pad {number}: {node.description.name.strip()}")

    def join(self, model: str = "xbox360") -> None:
        self.plug(model)
        self.pads[len(self.pads)].tap(Button.SOUTH)

    def pair(self, left: str, right: str) -> None:
        pair = self._daemon.pair(self._pad(left), self._pad(right))
        self._pairs[pair.left] = self._pairs[pair.right] = pair

    def unplug(self, pad: str) -> None:
        self._pad(pad).unplug()

    def replug(self, pad: str, model: str = "") -> None:
        self._pad(pad).replug(_one_of("model", model, MODELS) if model else None)

    def tap(self, pad: str, buttons: str) -> None:
        self.press(pad, buttons)
        time.sleep(TAP_SECONDS)
        self.release(pad, buttons)

    def press(self, pad: str, buttons: str) -> None:
        self._controls(pad).press(_buttons(buttons))

    def release(self, pad: str, buttons: str) -> None:
        self._controls(pad).release(_buttons(buttons))

    def hold(self, pad: str, buttons: str, seconds: str) -> None:
        self._controls(pad).hold(_buttons(buttons), _seconds(seconds))

    def move(self, pad: str, axis: str, position: str) -> None:
        name = _one_of("axis", axis, map(str.lower, Axis.__members__))
        if not re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)", position):
            raise ValueError(f"{excerpt(position)} is not a position, such as -0.5")
        self._controls(pad).move(Axis[name.upper()], float(position))

    def key(self, pad: str, name: str) -> None:
        self._pad(pad).tap_keys(name)

    def battery(self, pad: str, percent: str) -> None:
        if not re.fullmatch(r"(100|[0-9]{1,2})%?", percent):
            raise ValueError(f"{excerpt(percent)} is not a percentage from 0 to 100")
        self._pad(pad).set_battery(int(percent.removesuffix("%")))

    def advance(self, seconds: str) -> None:
        self._daemon.advance(_seconds(seconds))

    def sleep(self, seconds: str) -> None:
        end = time.monotonic() + _seconds(seconds)
        while (left := end - time.monotonic()) > 0:
            time.sleep(min(left, POLL_PERIOD))
            self.show_events()

    def stop(self) -> None:
        self._daemon.kill()

    def start(self) -> None:
        if self._daemon.process:
            raise ValueError("the daemon is running; 'stop' it first")
        self._daemon.start()
        self._wait_for(lambda: self._seats.client.connected)
        for pad in self.pads.values():
            if pad.plugged_in:
                pad.replug()

    def status(self) -> None:
        self.say(seat_table(self.catch_up()))

    def expect(self, subject: str, *words: str) -> None:
        match subject.lower(), words:
            case "seat", [seat, state] if re.fullmatch(r"[0-9]{1,9}", seat):
                wanted = _one_of("state", state, _SEAT_STATES)
                if not self._wait_for(lambda: wanted in self._states_of(int(seat))):
                    found = " and ".join(self._states_of(int(seat))) or "not there"
                    raise errors.Failed(f"seat {seat} is {found}, not {wanted}")
            case "session", [phase]:
                wanted = _one_of("phase", phase, _PHASES)
                if not self._wait_for(lambda: self._phase() == wanted):
                    raise errors.Failed(f"the session's phase is {self._phase()}, not {wanted}")
            case "output", [_, *_]:
                self._expect_output(" ".join(words))
            case _:
                raise ValueError(f"write it as: expect {USAGE['expect']}")

    def quit(self) -> None:
        self.has_quit = True

    def _expect_output(self, text: str) -> None:
        if (game := self.game) is None:
            raise ValueError("there is no output without a command after --")
        end = time.monotonic() + self._patience
        while True:
            is_last_look = not game.may_print_more or time.monotonic() > end
            if game.has_printed(text):
                return
            if is_last_look:
                raise errors.Failed(f"the command did not print {excerpt(text)}")
            time.sleep(POLL_PERIOD)
            self.show_events()

    def _wait_for(self, condition: Callable[[], bool]) -> bool:
        """A game that has failed will not bring the condition about, so that ends the wait."""
        end = time.monotonic() + self._patience
        while not condition():
            if time.monotonic() > end or (self.game and self.game.status):
                return False
            time.sleep(POLL_PERIOD)
        return True

    def _states_of(self, number: int) -> list[str]:
        states: list[str] = []
        for seat in self.show_events().seats:
            if seat.seat == number:
                flags = [flag for flag in ("dropped_out", "available") if getattr(seat, flag)]
                states = [seat.link, *flags]
        return states

    def _phase(self) -> str:
        session = self.show_events().session
        return session.phase if session else "none"

    def _pad(self, number: str) -> SimulatedPad:
        if number not in map(str, self.pads):
            known = f"pads are 1 to {len(self.pads)}" if self.pads else "plug one in first"
            raise ValueError(f"there is no pad {excerpt(number)}; {known}")
        return self.pads[int(number)]

    def _controls(self, number: str) -> SimulatedPad | JoyConPair:
        pad = self._pad(number)
        return self._pairs.get(pad, pad)


def _one_of(what: str, word: str, choices: Iterable[str]) -> str:
    names = list(choices)
    if word.lower() not in names:
        raise ValueError(f"there is no {what} {excerpt(word)}; {suggestion(word.lower(), names)}")
    return word.lower()


def _buttons(text: str) -> Button:
    names = [name.lower() for name in Button.__members__]
    return Button(sum({Button[_one_of("button", word, names).upper()] for word in text.split("+")}))


def _seconds(text: str) -> float:
    try:
        return parser.seconds(text.lower())
    except ArgumentTypeError as error:
        raise ValueError(str(error)) from None
