"""The kinds of value in the config, read as people write them.

The message of each ValueError is shown to the user, and says what to write instead.
"""

import math
import re
from collections.abc import Callable
from typing import Annotated, Any

from evdev import ecodes
from pydantic import PlainValidator

from padseatd.devices.layouts.layout import EXTRAS, MAX_DEAD_ZONE, SPARES, Control, Half
from padseatd.devices.layouts.tuning import Moves
from padseatd.protocol.input_event import EV_KEY
from padseatd.protocol.pad import Button
from padseatd.text import excerpt, suggestion

LONGEST_TIME = 365 * 86400
_UNITS = {
    "ms": 0.001,
    **dict.fromkeys(["", "s", "sec", "secs", "second", "seconds"], 1),
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes"], 60),
    **dict.fromkeys(["h", "hr", "hour", "hours"], 3600),
    **dict.fromkeys(["d", "day", "days"], 86400),
}
_TIME_PART = r"([0-9]+(?:\.[0-9]*)?|\.[0-9]+) *([a-z]*)"
_SWITCHES = dict.fromkeys(["true", "yes", "on", "1"], True)
_SWITCHES |= dict.fromkeys(["false", "no", "off", "0"], False)
_KEY_CODES: dict[str, int] = {
    name.removeprefix("KEY_").lower(): code
    for name, code in ecodes.ecodes.items()
    if name.startswith("KEY_") and 0 < code < ecodes.KEY_MAX
}
_DIRECTIONS: dict[str, tuple[str, Half]] = {
    "up": ("y", "-"),
    "down": ("y", "+"),
    "left": ("x", "-"),
    "right": ("x", "+"),
}
_BUTTONS = {name.lower(): int(bit) for name, bit in Button.__members__.items()}

KEY_TARGETS: dict[str, tuple[str, Half]] = {
    **{name: (name, "") for name in [*_BUTTONS, "left_trigger", "right_trigger"]},
    **{
        f"{side}_stick_{direction}": (f"{side}_{axis}", half)
        for side in ("left", "right")
        for direction, (axis, half) in _DIRECTIONS.items()
    },
}
"""What a keyboard key can be: a control of the standard pad, or one direction of a stick."""
_MOVABLE = [*_BUTTONS, "left_trigger", "right_trigger", *EXTRAS, *SPARES]
_MOVE_TARGETS: dict[str, tuple[str, Half]] = {
    **KEY_TARGETS,
    **{spare: (spare, "") for spare in SPARES},
}
_STICK_AXES = ("left_x", "left_y", "right_x", "right_y")


def name_of(text: str) -> str:
    return re.sub(r"[- ]", "_", text.strip().lower())


def key_name(code: int) -> str:
    return next(name for name, known in _KEY_CODES.items() if known == code)


def choice(*choices: str) -> PlainValidator:
    def parse(value: Any) -> str:
        word = name_of(str(value)).replace("_", "-")
        if word not in choices:
            raise ValueError(f"{excerpt(value)} is not a choice; {suggestion(word, choices)}")
        return word

    return PlainValidator(parse)


def whole_number(lowest: int, highest: int) -> PlainValidator:
    def parse(value: Any) -> int:
        span = f"{lowest} to {highest}"
        digits = re.fullmatch(r"([0-9]{1,9})(\.0*)?", str(value).strip())
        if not digits or not lowest <= int(digits[1]) <= highest:
            raise ValueError(f"{excerpt(value)} will not do; write a whole number from {span}")
        return int(digits[1])

    return PlainValidator(parse)


def _seconds(value: Any) -> float:
    text, seconds = str(value).strip().lower(), math.nan
    if isinstance(value, int | float) and not isinstance(value, bool):
        seconds = value
    elif len(text) < 40 and not re.sub(_TIME_PART, "", text).strip():
        parts = re.findall(_TIME_PART, text)
        if parts and (len(parts) == 1 or all(unit for _, unit in parts)):
            seconds = sum(float(number) * _UNITS.get(unit, math.nan) for number, unit in parts)
    if not 0 <= seconds <= LONGEST_TIME:
        raise ValueError(f'{excerpt(value)} is not a time; write 5, "5s", "90min" or "2h"')
    return float(seconds)


def _hold(value: Any) -> float:
    if (seconds := _seconds(value)) < 0.1:
        raise ValueError('a hold takes at least "0.1s"; to turn a gesture off, give it no buttons')
    return seconds


def _time_or_never(if_zero: str) -> PlainValidator:
    def read(value: Any) -> float | None:
        if str(value).strip().lower() == "never":
            return None
        try:
            seconds = _seconds(value)
        except ValueError as error:
            raise ValueError(f'{error}, or "never"') from None
        if seconds == 0:
            raise ValueError(f"{if_zero}, or a time")
        return seconds

    return PlainValidator(read)


def _switch(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in _SWITCHES:
        raise ValueError(f"{excerpt(value)} is not a switch; write true or false")
    return _SWITCHES[word]


def text(canonical: Callable[[str], str]) -> PlainValidator:
    def parse(value: Any) -> str:
        if not isinstance(value, str):
            raise ValueError("must be text; put it in quotes")
        return canonical(value)

    return PlainValidator(parse)


def _words(value: Any) -> tuple[str, ...]:
    words = value if isinstance(value, list) else [value]
    if not all(isinstance(word, str) for word in words):
        raise ValueError(f'{excerpt(value)} is not text; put it in "quotes", or list such texts')
    return tuple(words)


def _look_up(kind: str, table: dict[str, int], prefix: str = "") -> Callable[[Any], list[int]]:
    def parse(value: Any) -> list[int]:
        names = [name_of(word).removeprefix(prefix) for word in _words(value)]
        for name in names:
            if name not in table:
                raise ValueError(f"{excerpt(name)} is not {kind}; {suggestion(name, table)}")
        return list(dict.fromkeys(table[name] for name in names))

    return parse


_buttons = _look_up("a button", _BUTTONS)
key_codes = _look_up("a key", _KEY_CODES, "key_")


def key_map(value: Any) -> dict[str, list[int]]:
    if not isinstance(value, dict):
        raise ValueError('must be a table of pad controls and keys, such as south = "space"')
    keys = {}
    for control, names in value.items():
        if control not in KEY_TARGETS:
            remedy = suggestion(control, KEY_TARGETS)
            raise ValueError(f"{excerpt(control)} is not a pad control; {remedy}")
        try:
            keys[control] = key_codes(names)
        except ValueError as error:
            raise ValueError(f"{control}: {error}") from None
    return keys


def _dead_zone(value: Any) -> int:
    """Games give a dead zone as a fraction, and people as a percentage."""
    number = re.fullmatch(r"([0-9]{1,3}|[0-9]{0,3}\.[0-9]+) *(%?)", str(value).strip())
    percent = float(number[1]) if number else math.nan
    if number and percent < 1 and not number[2]:
        percent *= 100
    if not 0 <= percent <= MAX_DEAD_ZONE:
        remedy = f"write a percentage from 0 to {MAX_DEAD_ZONE}, such as 15"
        raise ValueError(f"{excerpt(value)} will not do; {remedy}")
    return round(percent)


def _stick_axes(value: Any) -> tuple[str, ...]:
    indices = _look_up("a stick's axis", {axis: n for n, axis in enumerate(_STICK_AXES)})(value)
    return tuple(_STICK_AXES[index] for index in indices)


def _moves(value: Any) -> Moves:
    if not isinstance(value, dict):
        raise ValueError('must be a table of buttons and what they do, such as paddle1 = "south"')
    moves: Moves = {}
    for button, action in value.items():
        code = ecodes.ecodes.get(button.upper()) if button.startswith(("btn_", "key_")) else None
        code = int(button) if re.fullmatch(r"[0-9]{1,3}", button) else code
        if code is None and button not in _MOVABLE:
            raise ValueError(f"{excerpt(button)} is not a button; {suggestion(button, _MOVABLE)}")
        if (name := name_of(str(action))) not in (actions := [*_MOVE_TARGETS, "none"]):
            remedy = suggestion(name, actions)
            raise ValueError(f"{button}: {excerpt(action)} is not a pad control; {remedy}")
        moves[button if code is None else Control(EV_KEY, code)] = _MOVE_TARGETS.get(name)
    return moves


Seconds = Annotated[float, PlainValidator(_seconds)]
Hold = Annotated[float, PlainValidator(_hold)]
Expiry = Annotated[
    float | None, _time_or_never('zero would free a seat at once; write "never" to keep it')
]
IdleTime = Annotated[
    float | None,
    _time_or_never('zero would switch a pad off at once; write "never" to leave it on'),
]
Switch = Annotated[bool, PlainValidator(_switch)]
UnsetSwitch = Annotated[bool | None, PlainValidator(_switch)]
"""This switch is None until it is set, since its default depends on another key or entry."""
Words = Annotated[tuple[str, ...], PlainValidator(_words)]
Buttons = Annotated[int, PlainValidator(lambda value: sum(_buttons(value)))]
Keys = Annotated[list[int], PlainValidator(key_codes)]
KeyMap = Annotated[dict[str, list[int]], PlainValidator(key_map)]
DeadZone = Annotated[int | None, PlainValidator(_dead_zone)]
StickAxes = Annotated[tuple[str, ...] | None, PlainValidator(_stick_axes)]
ButtonMoves = Annotated[Moves, PlainValidator(_moves)]
