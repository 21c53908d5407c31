"""What the roster publishes. A class's name is the bus signal's, and its fields the details."""

from dataclasses import dataclass
from typing import Any, NamedTuple


class PlayerJoined(NamedTuple):
    gesture: bool
    device: str
    device_name: str


class PlayerLeft(NamedTuple):
    cause: str


class PlayerDroppedOut(NamedTuple):
    gesture: bool


class PlayerRejoined(NamedTuple):
    gesture: bool


class JoinRefused(NamedTuple):
    cause: str
    candidates: list[int]
    device: str
    device_name: str


class LeaveRefused(NamedTuple):
    cause: str
    device: str


class DeviceLost(NamedTuple):
    device: str
    device_name: str
    cause: str | None = None
    """This says why we switched the pad off, if we did."""


class PowerOffSoon(NamedTuple):
    device: str
    device_name: str
    seconds: float


class DeviceRegained(NamedTuple):
    evidence: str
    gesture: bool
    device: str
    device_name: str


class DeviceAssigned(NamedTuple):
    evidence: str
    gesture: bool
    device: str
    device_name: str


class DeviceUnassigned(NamedTuple): ...


class DevicesChanged(NamedTuple):
    device: str | None = None


class SeatsSwapped(NamedTuple):
    swapped: list[int]
    gesture: bool | None = None


class SeatChanged(NamedTuple):
    device: str | None = None


class LeadChanged(NamedTuple): ...


class BatteryLow(NamedTuple):
    device: str
    battery: int
    critical: bool | None = None


class SettingsChanged(NamedTuple): ...


class SessionOpened(NamedTuple):
    session_id: str


class SessionClosed(NamedTuple):
    cause: str
    session_id: str


class SessionChanged(NamedTuple): ...


class PhaseChanged(NamedTuple):
    phase: str


class HostLost(NamedTuple): ...


class HostChanged(NamedTuple):
    host: str


class MemberAttached(NamedTuple):
    member: str


class MemberDetached(NamedTuple):
    member: str
    cause: str


class InterceptionChanged(NamedTuple): ...


class ScreenRequested(NamedTuple):
    device: str


# fmt: off
What = (
    PlayerJoined | PlayerLeft | PlayerDroppedOut | PlayerRejoined | JoinRefused | LeaveRefused
    | DeviceLost | DeviceRegained | DeviceAssigned | DeviceUnassigned | DevicesChanged
    | SeatsSwapped | SeatChanged | LeadChanged | BatteryLow | PowerOffSoon | SettingsChanged
    | SessionOpened | SessionClosed | SessionChanged | PhaseChanged
    | HostLost | HostChanged | MemberAttached | MemberDetached | InterceptionChanged
    | ScreenRequested
)
# fmt: on


@dataclass(frozen=True)
class Event:
    revision: int
    what: What
    seat: int
    player: str
    reason: str
    changes: dict[str, Any] | None
    """This is the patch to the snapshot. An event that changes no state has None."""

    @property
    def name(self) -> str:
        return type(self.what).__name__

    @property
    def seats_by_gesture(self) -> list[int]:
        """The seats that a person's gesture has just changed."""
        if not getattr(self.what, "gesture", False):
            return []
        return self.what.swapped if isinstance(self.what, SeatsSwapped) else [self.seat]

    @property
    def brings_a_pad(self) -> bool:
        return isinstance(self.what, PlayerJoined | DeviceRegained | DeviceAssigned)

    @property
    def details(self) -> dict[str, Any]:
        details = {"reason": self.reason, **self.what._asdict(), "changes": self.changes}
        return {key: value for key, value in details.items() if value is not None}
