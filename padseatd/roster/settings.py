"""The part of the config that the roster obeys. Times are in seconds."""

from dataclasses import dataclass
from typing import Literal

from padseatd.protocol.pad import Button

ReclaimPolicy = Literal["conservative", "serial-only", "manual"]
KeyboardMode = Literal["first-seat", "split", "off"]


@dataclass(frozen=True)
class Pin:
    seat: int
    serial: str = ""
    port: str = ""


@dataclass(frozen=True)
class Gestures:
    """Button masks. Any one `join` button joins; the others are chords. Zero turns one off."""

    join: int = int(Button.SOUTH | Button.START)
    take_over: int = int(Button.START)
    take_over_hold: float = 2.0
    leave: int = int(Button.SELECT)
    leave_hold: float = 5.0
    any_button_joins: bool = True
    change_seats: bool = True
    """Seated players can move and swap, though others are connected too."""


@dataclass(frozen=True)
class Settings:
    seats: int = 4
    auto_join: bool = False
    drop_out_on_leave: bool = False
    policy: ReclaimPolicy = "conservative"
    follow_serial: bool = True
    lone_seat_yields: bool = True
    expire_after: float | None = 7200.0
    silent_after: float = 60.0
    host_grace: float = 10.0
    lead_grace: float = 5.0
    battery_low: int = 15
    battery_critical: int = 5
    on_screen: bool = True
    keyboard_mode: KeyboardMode = "first-seat"
    keyboard_always: bool = False
    gestures: Gestures = Gestures()
    pins: tuple[Pin, ...] = ()
    first_edition: bool = False
    """The rules of release 1.0, which its recordings replay with. No config sets this."""
