"""The fields of a seat, a device and a session: for clients, and as properties on the bus.

What the bus shows as zero or empty is None for a client.
"""

import time
from dataclasses import dataclass, field, fields
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from padseatd.protocol.names import PLAIN_TYPES, TYPES


@dataclass(frozen=True)
class Seat:
    seat: int
    player: str | None
    link: Literal["empty", "unassigned", "connected", "disabled", "lost"]
    dropped_out: bool
    available: bool
    device: str | None
    device_name: str | None
    key_set: str | None
    selection: str | None
    role: str | None
    problem: str | None
    battery: int | None
    pad_type: str | None = None
    labels: dict[str, str] = field(default_factory=dict, hash=False)
    """What is printed on each button, by its name in lower case."""
    capabilities: list[str] = field(default_factory=list, hash=False)
    charging: bool = False
    colour: str | None = None
    nodes: list[str] = field(default_factory=list, hash=False)
    """The virtual pad's event and js nodes."""
    part_nodes: list[str] = field(default_factory=list, hash=False)
    """These are the nodes of the virtual pad's sensors and touchpad, and its hidraw node."""
    claimed_by: str | None = None
    returns_by: Literal["wake", "press", "hold", "assign"] | None = None
    """The easiest way in which a lost seat comes back."""
    return_hint: str | None = None
    """This puts `returns_by` into a sentence for the player, with their pad's button names."""
    expires_at: float | None = None
    """When a lost seat is freed, in seconds on `CLOCK_BOOTTIME`."""

    @property
    def expires_in(self) -> float | None:
        """The seconds from now until a lost seat is freed."""
        return seconds_until(self.expires_at)


@dataclass(frozen=True)
class Device:
    id: str
    arrival: int
    name: str
    kind: Literal["gamepad", "joystick", "keyboard", "mouse", "touchpad", "motion", "other"]
    node: str
    nodes: list[str]
    bus: int
    vendor: int
    product: int
    driver: str | None
    layout: str | None
    sources: list[str]
    managed: bool
    enabled: bool
    eligible: bool
    cause: str | None
    note: str | None
    trusted_serial: bool
    battery: int | None
    seat: int | None
    pad_type: str | None = None
    charging: bool = False
    rule: str | None = None
    guessed: bool = False
    spares: list[str] = field(default_factory=list)
    """Its controls that come out on spare buttons, such as "spare1=KEY_RECORD"."""


@dataclass(frozen=True)
class SessionState:
    id: str
    name: str
    user: int
    host: str | None
    members: list[str]
    phase: Literal["setup", "prepared", "running"]
    locked: bool
    muted: bool
    run_id: str | None
    mode: str | None
    map: str | None
    options: dict[str, Any]


@dataclass(frozen=True)
class Interception:
    name: str
    holder: str
    user: int
    guide: bool
    all_input: bool
    unseated_pads: bool = False
    timeout: float | None = None


def seconds_until(boot_time: float | None) -> float | None:
    if boot_time is None:
        return None
    return max(0.0, round(boot_time - time.clock_gettime(time.CLOCK_BOOTTIME), 3))


def bus_types(cls: Any) -> dict[str, str]:
    return {own.name: TYPES.get(own.name) or _bus_type(own.type) for own in fields(cls)}


def _bus_type(kind: Any) -> str:
    if get_origin(kind) in (Union, UnionType):
        return _bus_type(get_args(kind)[0])
    return "s" if get_origin(kind) is Literal else PLAIN_TYPES[get_origin(kind) or kind]
