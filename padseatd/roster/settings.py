"""The settings of the config that the roster obeys. Times are in seconds.

Recordings hold these classes, as they do those of `model`.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from padseatd.bounds import Integer, Seconds, Text, Word
from padseatd.protocol.names import MAX_SEATS
from padseatd.protocol.pad import Button

ReclaimPolicy = Literal["conservative", "serial-only", "manual"]
KeyboardMode = Literal["first-seat", "split", "off"]
Seat = Annotated[int, Field(ge=1, le=MAX_SEATS)]

USUAL_SEATS = 4


@dataclass(frozen=True)
class Pin:
    seat: Seat
    serial: Text = ""
    port: Text = ""


@dataclass(frozen=True)
class Gestures:
    """Button masks. Any one `join` button joins; the others are chords. Zero turns one off."""

    join: Word = int(Button.SOUTH | Button.START)
    take_over: Word = int(Button.START)
    take_over_hold: Seconds = 2.0
    leave: Word = int(Button.SELECT)
    leave_hold: Seconds = 5.0
    any_button_joins: bool = True
    change_seats: bool = True
    """Seated players can move and swap, though others are connected too."""
    screen: Word = int(Button.GUIDE | Button.SELECT)
    screen_hold: Seconds = 2.0


@dataclass(frozen=True)
class Settings:
    seats: Seat | None = None
    """None is the usual number, and with no session as many more as there are pads for."""
    auto_join: bool = False
    drop_out_on_leave: bool = False
    policy: ReclaimPolicy = "conservative"
    follow_serial: bool = True
    lone_seat_yields: bool = True
    expire_after: Seconds | None = 7200.0
    silent_after: Seconds = 60.0
    host_grace: Seconds = 10.0
    lead_grace: Seconds = 5.0
    battery_low: Integer = 15
    battery_critical: Integer = 5
    on_screen: bool = True
    keyboard_mode: KeyboardMode = "first-seat"
    keyboard_always: bool = False
    gestures: Gestures = Gestures()
    pins: tuple[Pin, ...] = ()
