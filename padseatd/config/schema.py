"""Every config key, with its default. A key's type carries the function that reads it."""

from dataclasses import dataclass, field
from typing import Annotated, Literal, get_args

from pydantic import ConfigDict, with_config

from padseatd.config import values as v
from padseatd.devices.layouts.tuning import Tuning
from padseatd.devices.node import Node
from padseatd.devices.recognition import identity
from padseatd.protocol.names import MAX_SEATS, PAD_KINDS
from padseatd.roster import settings
from padseatd.roster.model import WHOLE
from padseatd.roster.settings import KeyboardMode, ReclaimPolicy

VirtualPads = Literal["auto", "always", "on-join", "off"]

_DEFAULT = settings.Settings()
_WASD = {
    "left_stick_up": "w",
    "left_stick_left": "a",
    "left_stick_down": "s",
    "left_stick_right": "d",
}
_LEFT_HAND = _WASD | {
    "south": "space",
    "east": "f",
    "west": "e",
    "north": "r",
    "left_shoulder": "q",
    "right_shoulder": "t",
}
_ARROWS = ("up", "down", "left", "right")
_MENU_KEYS = {"select": "backspace", "start": "enter"}
_SOLO = _LEFT_HAND | _MENU_KEYS | {f"dpad_{arrow}": arrow for arrow in _ARROWS}
_SOLO |= {"left_trigger": "z", "right_trigger": "c"}
_LEFT = _LEFT_HAND | {"select": "grave", "start": "tab"}
_RIGHT = _MENU_KEYS | {f"left_stick_{arrow}": arrow for arrow in _ARROWS}
_RIGHT |= {"south": "rightshift", "east": "slash", "west": "dot", "north": "comma"}
_RIGHT |= {"left_shoulder": "k", "right_shoulder": "l"}


@dataclass(frozen=True)
class Reclaim:
    policy: Annotated[ReclaimPolicy, v.choice(*get_args(ReclaimPolicy))] = _DEFAULT.policy
    follow_serial: v.UnsetSwitch = None
    lone_seat_yields: v.UnsetSwitch = None
    expire_after: v.Expiry = _DEFAULT.expire_after
    silent_after: v.Seconds = _DEFAULT.silent_after

    def __post_init__(self) -> None:
        for name in ("follow_serial", "lone_seat_yields"):
            if getattr(self, name) is None:
                object.__setattr__(self, name, self.policy == "conservative")


@dataclass(frozen=True)
class Gestures:
    join: v.Buttons = _DEFAULT.gestures.join
    take_over: v.Buttons = _DEFAULT.gestures.take_over
    take_over_hold: v.Hold = _DEFAULT.gestures.take_over_hold
    leave: v.Buttons = _DEFAULT.gestures.leave
    leave_hold: v.Hold = _DEFAULT.gestures.leave_hold
    screen: v.Buttons = _DEFAULT.gestures.screen
    screen_hold: v.Hold = _DEFAULT.gestures.screen_hold
    any_button_joins: v.Switch = _DEFAULT.gestures.any_button_joins
    change_seats: v.Switch = _DEFAULT.gestures.change_seats


@dataclass(frozen=True)
class Session:
    host_grace: v.Seconds = _DEFAULT.host_grace
    lead_grace: v.Seconds = _DEFAULT.lead_grace


@dataclass(frozen=True)
class Feedback:
    leds: v.Switch = True
    rumble: v.Switch = True
    battery_low: Annotated[int, v.whole_number(0, 100)] = _DEFAULT.battery_low
    battery_critical: Annotated[int, v.whole_number(0, 100)] = _DEFAULT.battery_critical
    on_screen: v.Switch = _DEFAULT.on_screen


@dataclass(frozen=True)
class Desktop:
    keep_awake: v.Switch = True


@dataclass(frozen=True)
class Wireless:
    idle_off: v.IdleTime = 15 * 60.0
    keep_out: v.Seconds = 60.0


@dataclass(frozen=True)
class Keyboard:
    mode: Annotated[KeyboardMode, v.choice(*get_args(KeyboardMode))] = _DEFAULT.keyboard_mode
    always: v.Switch = _DEFAULT.keyboard_always
    grab: v.Switch = False
    escape: v.Keys = field(default_factory=lambda: v.key_codes(["leftctrl", "leftalt", "esc"]))
    keys: v.KeyMap = field(default_factory=lambda: v.key_map(_SOLO))
    left: v.KeyMap = field(default_factory=lambda: v.key_map(_LEFT))
    right: v.KeyMap = field(default_factory=lambda: v.key_map(_RIGHT))

    def __post_init__(self) -> None:
        left, right = ({c for codes in m.values() for c in codes} for m in (self.left, self.right))
        if shared := sorted(left & right):
            name = v.key_name(shared[0])
            raise ValueError(f"left and right both use the key '{name}'; give it to one of them")
        if not 1 <= len(self.escape) <= 8:
            raise ValueError("escape is the chord that ends a grab; give it 1 to 8 keys")

    @property
    def key_sets(self) -> tuple[str, ...]:
        return ("left", "right") if self.mode == "split" else (WHOLE,)


@dataclass(frozen=True)
class Devices:
    exempt: v.Words = ()
    adopt: v.Words = ()
    pair_joy_cons: v.Switch = True


@dataclass(frozen=True)
class Pin:
    seat: Annotated[int, v.whole_number(1, MAX_SEATS)]
    serial: Annotated[str, v.text(identity.canonical_serial)] = ""
    port: Annotated[str, v.text(identity.canonical_port)] = ""

    def __post_init__(self) -> None:
        remedy = "'padseatctl devices --identity' shows both"
        if bool(self.serial) == bool(self.port):
            raise ValueError(f"needs either serial or port; {remedy}")
        if self.serial and identity.is_placeholder(self.serial):
            raise ValueError("many pads have this serial, so it never matches; pin by port instead")
        if self.port and not self.port.startswith("usb-"):
            raise ValueError(f'a port looks like "usb-0000:00:14.0-1"; {remedy}')


@dataclass(frozen=True)
class Pad:
    match: v.Words
    dead_zone: v.DeadZone = None
    left_dead_zone: v.DeadZone = None
    right_dead_zone: v.DeadZone = None
    invert: v.StickAxes = None
    nintendo_letters: v.UnsetSwitch = None
    buttons: v.ButtonMoves = field(default_factory=dict)
    spares: v.UnsetSwitch = None

    def __post_init__(self) -> None:
        if not any(map(str.strip, self.match)):
            raise ValueError('match is empty; give it ids such as "054c:0ce6", a serial or a name')

    def over(self, earlier: Tuning) -> Tuning:
        """Lay this entry over the tuning of earlier ones, which keeps whatever it does not name."""
        sides = {"left": self.left_dead_zone, "right": self.right_dead_zone}
        zones = {side: self.dead_zone if own is None else own for side, own in sides.items()}
        return Tuning(
            earlier.dead_zones | {side: zone for side, zone in zones.items() if zone is not None},
            earlier.inverted if self.invert is None else self.invert,
            earlier.nintendo_letters if self.nintendo_letters is None else self.nintendo_letters,
            earlier.moves | self.buttons,
            earlier.spares if self.spares is None else self.spares,
        )


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Config:
    seats: Annotated[int | None, v.whole_number(1, MAX_SEATS)] = _DEFAULT.seats
    virtual_pads: Annotated[VirtualPads, v.choice(*get_args(VirtualPads))] = "auto"
    virtual_pad_kind: Annotated[str | None, v.choice(*PAD_KINDS)] = None
    """None leaves the choice to the controllers screen."""
    pause_on_loss: v.Switch = False
    auto_join: v.Switch = _DEFAULT.auto_join
    drop_out_on_leave: v.Switch = _DEFAULT.drop_out_on_leave
    reclaim: Reclaim = field(default_factory=Reclaim)
    gestures: Gestures = field(default_factory=Gestures)
    session: Session = field(default_factory=Session)
    feedback: Feedback = field(default_factory=Feedback)
    desktop: Desktop = field(default_factory=Desktop)
    wireless: Wireless = field(default_factory=Wireless)
    keyboard: Keyboard = field(default_factory=Keyboard)
    devices: Devices = field(default_factory=Devices)
    pin: tuple[Pin, ...] = ()
    pad: tuple[Pad, ...] = ()

    def __post_init__(self) -> None:
        first_use: dict[str, int] = {}
        for number, pin in enumerate(self.pin, 1):
            if pin.seat > (seats := self.seats or settings.USUAL_SEATS):
                raise ValueError(f"pin[{number}].seat: there are {seats} seats; raise 'seats'")
            if (first := first_use.setdefault(pin.serial or pin.port, number)) != number:
                raise ValueError(f"pin[{number}]: pin[{first}] names the same pad; remove one")

    def tuning_for(self, node: Node) -> Tuning | None:
        tuning = None
        for pad in self.pad:
            if identity.pattern_for(node, pad.match):
                tuning = pad.over(tuning or Tuning())
        return tuning

    @property
    def roster_settings(self) -> settings.Settings:
        return settings.Settings(
            seats=self.seats,
            auto_join=self.auto_join,
            drop_out_on_leave=self.drop_out_on_leave,
            battery_low=self.feedback.battery_low,
            battery_critical=self.feedback.battery_critical,
            on_screen=self.feedback.on_screen,
            keyboard_mode=self.keyboard.mode,
            keyboard_always=self.keyboard.always,
            gestures=settings.Gestures(**vars(self.gestures)),
            pins=tuple(settings.Pin(**vars(pin)) for pin in self.pin),
            **vars(self.reclaim),
            **vars(self.session),
        )
