"""Works the pads from a terminal. Each key is shown as the script's command that it stands for."""

import re
import sys
import termios
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from padseatd import errors
from padseatd.cli.output import paint
from padseatd.cli.simulate.couch import USAGE, Couch
from padseatd.testing import MODELS
from padseatd.text import escape_controls

HELP = """\
p       plug in a new pad     space     South (joins)    arrows   d-pad
1 to 9  choose a pad          i j l     North West East  w a s d  push the left stick
u       unplug it, or replug  Enter     Start            x        centre the stick
b       drain its battery     Backspace Select           [ ]      shoulders
t       show the seats        g         Guide            , .      pull or let go a trigger
+       skip a minute         h, then a button: hold it until its key is pressed again
:       type a command        ?         this help        q        quit"""

NEW_MODELS = ("dualsense", "xbox360", "switch-pro", "xbox360", "dualshock4")
"""New pads are of these models in turn.

The two Xbox pads have no serials to tell them apart, which a game must cope with.
"""
BATTERY_STEPS = (50, 15, 5, 0)

_BUTTONS = {
    **{" ": "south", "i": "north", "j": "west", "l": "east"},
    **{"\n": "start", "\x7f": "select", "\b": "select", "g": "guide"},
    **{"[": "left_shoulder", "]": "right_shoulder"},
    **{"\x1b[a": "dpad_up", "\x1b[b": "dpad_down", "\x1b[c": "dpad_right", "\x1b[d": "dpad_left"},
}
_STICK = {"w": ("left_y", -1), "s": ("left_y", 1), "a": ("left_x", -1), "d": ("left_x", 1)}
_TRIGGERS = {",": "left_trigger", ".": "right_trigger"}
_PLAIN = {"t": "status", "+": "advance 60", "q": "quit", "\x04": "quit"}
_KEY = re.compile(r"\x1b[\[O][0-9;]*[A-Za-z~]|.", re.DOTALL)


@dataclass
class _Hands:
    """What is being done to one pad. A terminal tells of no key's release, so keys toggle."""

    held: set[str] = field(default_factory=set)
    axes: defaultdict[str, int] = field(default_factory=lambda: defaultdict(int))
    drains: int = 0


class Keyboard:
    def __init__(self, couch: Couch) -> None:
        self._couch = couch
        self._chosen = 1
        self._hands: defaultdict[int, _Hands] = defaultdict(_Hands)
        self._hold_next = False
        self._typed: str | None = None
        """This holds what has been typed since a colon began a command."""

    def take(self, data: bytes) -> None:
        if not data:  # The terminal has gone.
            self._couch.quit()
        for key in _KEY.findall(data.decode(errors="replace")):
            if self._typed is None:
                self._run(self._commands_for(key.replace("\x1bO", "\x1b[").lower()))
            else:
                self._type(self._typed, key)

    def _run(self, commands: list[str]) -> None:
        plugged = len(self._couch.pads)
        try:
            for command in commands:
                self._couch.say(paint(f"> {escape_controls(command)}", "bold"))
                self._couch.run(command)
        except (ValueError, errors.PadseatError) as error:
            self._couch.say(paint(escape_controls(str(error)), "red"))
        if len(self._couch.pads) > plugged:
            self._chosen = len(self._couch.pads)

    def _type(self, typed: str, key: str) -> None:
        if key in ("\n", "\x1b"):
            self._typed = None
        elif key in ("\x7f", "\b"):
            self._typed = typed[:-1]
        elif key.isprintable():
            self._typed = typed + key
        prompt = "" if self._typed is None else f":{self._typed}"
        print(f"\r\x1b[K{prompt}", end="", file=sys.stderr, flush=True)
        if key == "\n" and typed.strip():
            self._run([typed])

    def _commands_for(self, key: str) -> list[str]:
        pads = self._couch.pads
        hold, self._hold_next = self._hold_next, key == "h"
        if key in _PLAIN:
            return [_PLAIN[key]]
        if key == "p":
            return [f"plug {NEW_MODELS[len(pads) % len(NEW_MODELS)]}"]
        if key == ":":
            self._type("", "")
        elif key == "?":
            commands = "\n".join(f"  {name} {usage}".rstrip() for name, usage in USAGE.items())
            self._couch.say(f"Commands:\n{commands}\nModels: {', '.join(MODELS)}\n\n{HELP}")
        elif not pads:
            self._couch.say("There is no pad yet; p plugs one in.")
        elif key in "123456789":
            self._chosen = int(key) if int(key) in pads else self._chosen
            self._couch.say(
                f"The keys work pad {self._chosen}: {pads[self._chosen].description.name}"
            )
        elif key == "u":
            self._hands.pop(self._chosen, None)
            return [f"{'unplug' if pads[self._chosen].plugged_in else 'replug'} {self._chosen}"]
        else:
            return self._play(key, hold)
        return []

    def _play(self, key: str, hold: bool) -> list[str]:
        pad, hands = self._chosen, self._hands[self._chosen]
        if button := _BUTTONS.get(key):
            if button in hands.held:
                hands.held.remove(button)
                return [f"release {pad} {button}"]
            if hold:
                hands.held.add(button)
            return [f"{'press' if hold else 'tap'} {pad} {button}"]
        if key == "b":
            percent = BATTERY_STEPS[min(hands.drains, len(BATTERY_STEPS) - 1)]
            hands.drains += 1
            if percent:
                return [f"battery {pad} {percent}"]
            del self._hands[pad]
            return [f"unplug {pad}  # Its battery is flat."]
        moves: dict[str, int] = {}
        if key in _STICK:
            axis, step = _STICK[key]
            moves = {axis: max(-1, min(1, hands.axes[axis] + step))}
        elif key in _TRIGGERS:
            moves = {_TRIGGERS[key]: 1 - hands.axes[_TRIGGERS[key]]}
        elif key == "x":
            moves = {"left_x": 0, "left_y": 0}
        changed = {axis: place for axis, place in moves.items() if place != hands.axes[axis]}
        hands.axes.update(changed)
        return [f"move {pad} {axis} {place}" for axis, place in changed.items()]


@contextmanager
def single_keys() -> Iterator[None]:
    """Have the terminal hand over each key at once, without showing it. Ctrl+C still works."""
    usual, changed = termios.tcgetattr(0), termios.tcgetattr(0)
    changed[3] &= ~(termios.ICANON | termios.ECHO)
    changed[6][termios.VMIN], changed[6][termios.VTIME] = 1, 0
    termios.tcsetattr(0, termios.TCSANOW, changed)
    try:
        yield
    finally:
        with suppress(termios.error):  # The terminal may have been closed.
            termios.tcsetattr(0, termios.TCSANOW, usual)
