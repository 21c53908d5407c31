"""The daemon's state as typed values. What the bus shows as zero or empty is None here."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, TypeVar

from padseatd import errors
from padseatd.protocol.state import Device as Device
from padseatd.protocol.state import Interception as Interception
from padseatd.protocol.state import Seat as Seat
from padseatd.protocol.state import SessionState as SessionState
from padseatd.protocol.wireless import PairedPad, PairingProgress

T = TypeVar(
    "T",
    "Seat",
    "Device",
    "SessionState",
    "Interception",
    "Gestures",
    "Explanation",
    "Advice",
    "PadKind",
    PairedPad,
    PairingProgress,
)

RESYNCED = "Resynced"
"""The client's own event: events may have been missed, and the snapshot was fetched afresh."""

DISCONNECTED = "Disconnected"
"""The client's own event: the daemon is away. `Resynced` follows when it is back."""

AWAY = "padseatd is away"


@dataclass(frozen=True)
class Gestures:
    """What to tell players to press. Buttons are named as in the config; times are in seconds."""

    join: list[str]
    """Any one of these buttons joins."""
    take_over: list[str]
    """All of these buttons are held together, as for `leave`. With none, the gesture is off."""
    take_over_hold: float
    leave: list[str]
    leave_hold: float
    screen: list[str] = field(default_factory=list)
    """All of these open the controllers screen."""
    screen_hold: float = 0.0


@dataclass(frozen=True)
class PadKind:
    """The kind of virtual pad that games are given."""

    kind: str | None
    """This is None if games get no virtual pads."""
    fixed_by: str | None
    """What keeps the stored choice from counting: "config", or a "program" while it runs."""


@dataclass(frozen=True)
class Advice:
    """What to do on a pad to get a seat."""

    seat: int
    buttons: list[str]
    """All of these buttons are pressed together."""
    hold: float
    """The buttons are held for this many seconds. Zero is a press and a release."""


@dataclass(frozen=True)
class Explanation:
    """What a Join on a source would do, or what a seat is waiting for."""

    subject: str
    device: str | None
    seat: int | None
    action: Literal["join", "reclaim", "rejoin", "refuse", "nothing", "wait"]
    reason: str
    notes: list[str]
    remedies: list[str]
    advice: list[Advice] = field(default_factory=list)
    """The simplest way to each seat that the source can get."""
    swaps: list[Advice] = field(default_factory=list)
    """Each of these swaps seats, if the other seat's player follows their own such advice too."""
    can_pair: bool = False
    """The source is a single Joy-Con."""
    cause: str | None = None
    """Why a Join would be refused, as in `JoinRefused`."""
    candidates: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Event:
    revision: int
    event: str
    seat: int | None
    player: str | None
    details: dict[str, Any]

    @property
    def reason(self) -> str:
        return str(self.details.get("reason", ""))


@dataclass(frozen=True)
class Snapshot:
    revision: int = 0
    lead: int | None = None
    joinable: bool = False
    session: SessionState | None = None
    seats: tuple[Seat, ...] = ()
    devices: tuple[Device, ...] = ()
    gestures: Gestures = field(default_factory=lambda: Gestures([], [], 0.0, [], 0.0))
    on_screen: bool = False
    """Whether the config wants `padseatctl notify` to show messages."""
    interception: Interception | None = None

    def seat(self, number: int) -> Seat:
        if not 1 <= number <= len(self.seats):
            raise IndexError(f"there is no seat {number}; seats are 1 to {len(self.seats)}")
        return self.seats[number - 1]

    @property
    def players(self) -> list[Seat]:
        """The seats that are taken."""
        return [seat for seat in self.seats if seat.player]

    def without_daemon(self) -> "Snapshot":
        """The state while the daemon is away: players keep their seats, but have no devices."""
        seats = tuple(
            replace(seat, link="lost", available=False, device=None, problem=AWAY)
            if seat.device
            else seat
            for seat in self.seats
        )
        return replace(self, joinable=False, seats=seats, devices=())

    def patched(self, revision: int, changes: dict[str, Any]) -> "Snapshot":
        """Apply an event's `changes`. A whole snapshot from the bus is such a patch too."""
        seats = {seat.seat: seat for seat in self.seats}
        seats |= {data["seat"]: from_bus(Seat, data) for data in changes.get("seats", ())}
        gone = changes.get("removed_devices", ())
        devices = {device.id: device for device in self.devices if device.id not in gone}
        devices |= {data["id"]: from_bus(Device, data) for data in changes.get("devices", ())}
        gestures = changes.get("gestures")
        return replace(
            self,
            revision=revision,
            lead=changes.get("lead", self.lead) or None,
            joinable=changes.get("joinable", self.joinable),
            on_screen=changes.get("on_screen", self.on_screen),
            session=_replaced(SessionState, self.session, changes.get("session")),
            interception=_replaced(Interception, self.interception, changes.get("interception")),
            seats=tuple(seats[n] for n in range(1, changes.get("seat_count", len(seats)) + 1)),
            devices=tuple(devices.values()),
            gestures=from_bus(Gestures, gestures) if gestures else self.gestures,
        )


def _replaced(kind: type[T], earlier: T | None, data: dict[str, Any] | None) -> T | None:
    if data is None:
        return earlier
    return from_bus(kind, data) if data else None


def seat_number(seat: int) -> int:
    """Refuse only a number that the bus cannot carry. The daemon judges all others."""
    if not 0 <= seat < 2**32:
        raise errors.InvalidSeat(f"there is no seat {seat}")
    return seat


def from_bus(kind: type[T], data: dict[str, Any]) -> T:
    """Keys that this client does not know are passed over, and absent ones have their defaults."""
    values: dict[str, Any] = {}
    for own in (own for own in fields(kind) if own.name in data):
        value, absent = data[own.name], (-1,) if own.name == "battery" else (0, "")
        optional = type(None) in getattr(own.type, "__args__", ())
        values[own.name] = None if optional and value in absent else value
    for key in values.keys() & {"advice", "swaps"}:
        values[key] = [from_bus(Advice, entry) for entry in values[key]]
    return kind(**values)
