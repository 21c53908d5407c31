"""The roster's data. `State` is all that has to outlive a restart of the daemon."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from padseatd.protocol.pad import ALL_BUTTONS
from padseatd.protocol.state import Interception as Interception

Kind = Literal["gamepad", "joystick", "keyboard", "mouse", "touchpad", "motion", "other"]
Link = Literal["empty", "unassigned", "connected", "disabled", "lost"]
Phase = Literal["setup", "prepared", "running"]
Half = Literal["", "left", "right", "both"]
UnmanagedCause = Literal["not-a-pad", "exempt", "left-alone", "unmapped", "unopenable", "closed"]
"""Why a device offers no source."""

WHOLE = ""
"""The key set of a source that is a whole device."""

UPRIGHT, RAIL = "upright", "rail"
"""A Joy-Con's further key sets, which nobody owns: its share of a pair, and what pairs it."""

UNKNOWN_BATTERY = -1


class Time(NamedTuple):
    """Two clocks. Grace times run on `awake`, which stops in sleep; expiry runs on `total`."""

    awake: float
    total: float


class Source(NamedTuple):
    """What a player owns: a device, or one key set of a split keyboard."""

    device: str
    key_set: str = WHOLE

    def __str__(self) -> str:
        return f"{self.device}:{self.key_set}" if self.key_set else self.device


class PadNodes(NamedTuple):
    """The device files of a virtual pad."""

    pad: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()


@dataclass(frozen=True)
class DeviceInfo:
    """What the device layer found out about a device."""

    key: str
    """Names this one appearance. The kernel does not reuse it before a reboot."""
    name: str
    kind: Kind
    description: str = ""
    """A digest of name, ids, capabilities and ranges. Empty if they are not known."""
    serial: str = ""
    """In canonical form. Empty if it is missing, a placeholder or a receiver's."""
    port: str = ""
    bus: int = 0
    vendor: int = 0
    product: int = 0
    driver: str = ""
    node: str = ""
    nodes: tuple[str, ...] = ()
    layout: str = ""
    key_sets: tuple[str, ...] = ()
    """One for each source that the device offers. Empty for a device that we leave alone."""
    cause: UnmanagedCause = "not-a-pad"
    note: str = ""
    """Why it is left alone, in a word for programs and in a sentence for people."""
    rule: str = ""
    """Which rule gave the verdict."""
    guessed: bool = False
    """Its layout is only a convention that it fits."""
    pad_type: str = ""
    buttons: int = ALL_BUTTONS
    """Those that it has."""
    capabilities: tuple[str, ...] = ()
    half: Half = ""
    """For a Joy-Con that may pair, and for a pair."""


@dataclass
class Device:
    id: str
    info: DeviceInfo
    arrival: int
    arrived_at: float
    heard_at: float | None = None
    enabled: bool = True
    grabbed_elsewhere: bool = False
    captured: bool = False
    """A client reads it raw, as the mapping wizard does. Its input goes nowhere else."""
    battery: int = UNKNOWN_BATTERY
    charging: bool = False
    battery_warned: bool = False
    critical_warned: bool = False
    auto_join_at: float | None = None
    merged_into: str = ""
    """The device that stands for it: its pair, or its pad's newest link. Only that is listed."""

    @property
    def is_pair(self) -> bool:
        return self.info.half == "both"

    @property
    def sources(self) -> list[Source]:
        return [Source(self.id, key_set) for key_set in self.info.key_sets]


@dataclass(frozen=True)
class Loss:
    """What a lost seat remembers of its device."""

    info: DeviceInfo
    key_set: str
    last_arrival: int
    """Devices with a higher arrival number came after the loss."""
    at: float


@dataclass
class Player:
    id: str
    seat: int
    source: Source | None = None
    loss: Loss | None = None
    dropped_out: bool = False
    selection: str = ""
    role: str = ""


@dataclass(frozen=True)
class SessionOptions:
    hot_join: bool = False
    drop_out_on_leave: bool = False
    keyboard: bool = False
    mute_virtual_pads: bool = False
    keep_when_empty: bool = False
    require_selection: bool = False
    expire_after: float = 0.0
    """Zero keeps a lost seat for as long as the session lasts."""
    max_players: int = 0
    """Zero is no limit."""
    reclaim_policy: str = ""
    """It counts if it is stricter than the config's."""
    liveness: bool = False
    """The host has promised heartbeats."""


@dataclass
class Session:
    id: str
    name: str
    token: str
    user: int
    host: str
    """A bus name. Empty while the host is away."""
    options: SessionOptions
    members: list[str] = field(default_factory=list)
    """Longest-attached first. The host is not among them."""
    host_deadline: float | None = None
    phase: Phase = "setup"
    run_id: str = ""
    mode: str = ""
    map: str = ""
    had_player: bool = False
    selections: dict[int, str] = field(default_factory=dict)
    """By empty seat, for its next player."""
    claims: dict[int, str] = field(default_factory=dict)
    """The bus name that each seat's player goes with. It is empty for a host that is away."""


@dataclass
class State:
    revision: int = 0
    arrivals: int = 0
    devices: dict[str, Device] = field(default_factory=dict)
    players: list[Player] = field(default_factory=list)
    lead: str = ""
    lead_deadline: float | None = None
    session: Session | None = None
    shared_serials: list[str] = field(default_factory=list)
    """Serials that two live devices were seen to have at once."""
    interception: Interception | None = None
    virtual_pads: dict[int, PadNodes] = field(default_factory=dict)
    """By seat."""
