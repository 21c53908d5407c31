"""The roster's data. `State` is all that has to outlive a restart of the daemon.

Saved state and recordings hold these classes under their fields' names. So a new field needs a
default, and a renamed one an `alias` with the name that files have.
"""

from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from padseatd.bounds import Integer, Seconds, Text, UserId, Word
from padseatd.protocol.pad import ALL_BUTTONS
from padseatd.roster.settings import ReclaimPolicy

Kind = Literal["gamepad", "joystick", "keyboard", "mouse", "touchpad", "motion", "other"]
Link = Literal["empty", "unassigned", "connected", "disabled", "lost"]
Phase = Literal["setup", "prepared", "running"]
Half = Literal["", "left", "right", "both"]
OffCause = Literal["", "idle", "request"]
"""Why we switch a pad off. It is empty if we do not."""
UnmanagedCause = Literal["not-a-pad", "exempt", "left-alone", "unmapped", "unopenable", "closed"]
"""Why a device offers no source."""
Arrival = Annotated[int, Field(ge=0, le=2**30)]

WHOLE = ""
"""The key set of a source that is a whole device."""

UNKNOWN_BATTERY = -1


class Time(NamedTuple):
    """Two clocks. Grace times run on `awake`, which stops in sleep; expiry runs on `total`."""

    awake: Seconds
    total: Seconds


class Source(NamedTuple):
    """What a player owns: a device, or one key set of a split keyboard."""

    device: Text
    key_set: Text = WHOLE

    def __str__(self) -> str:
        return f"{self.device}:{self.key_set}" if self.key_set else self.device


class PadNodes(NamedTuple):
    """The device files of a virtual pad."""

    pad: tuple[Text, ...] = ()
    parts: tuple[Text, ...] = ()


@dataclass(frozen=True)
class DeviceInfo:
    """What the device layer found out about a device."""

    key: Text
    """The key names this one appearance. The kernel does not reuse it before a reboot."""
    name: Text
    kind: Kind
    description: Text = ""
    """A digest of name, ids, capabilities and ranges. Empty if they are not known."""
    serial: Text = ""
    """The serial is in canonical form.

    It is empty if it is missing, a placeholder or a receiver's.
    """
    port: Text = ""
    bus: Word = 0
    vendor: Word = 0
    product: Word = 0
    driver: Text = ""
    node: Text = ""
    nodes: tuple[Text, ...] = ()
    layout: Text = ""
    key_sets: tuple[Text, ...] = ()
    """Each source that the device offers has a key set. One that we leave alone has none."""
    cause: UnmanagedCause = "not-a-pad"
    note: Text = ""
    """Why it is left alone, in a word for programs and in a sentence for people."""
    rule: Text = ""
    """Which rule gave the verdict."""
    guessed: bool = False
    """Its layout is only a convention that it fits."""
    pad_type: Text = ""
    buttons: Word = ALL_BUTTONS
    """These are the standard buttons that the device has."""
    capabilities: tuple[Text, ...] = ()
    half: Half = ""
    """This is set for a Joy-Con that may pair, and for a pair."""
    spares: tuple[tuple[Word, Text], ...] = ()
    """The number of each spare button that it drives, and the controls behind that."""
    spares_in_pair: tuple[tuple[Word, Text], ...] = ()
    """These are the spares that a Joy-Con drives as half of a pair."""


@dataclass
class Device:
    id: Text
    info: DeviceInfo
    arrival: Arrival
    arrived_at: Seconds
    heard_at: Seconds | None = None
    enabled: bool = True
    grabbed_elsewhere: bool = False
    captured: bool = False
    """A client reads it raw, as the mapping wizard does. Its input goes nowhere else."""
    battery: Annotated[int, Field(ge=UNKNOWN_BATTERY, le=100)] = UNKNOWN_BATTERY
    charging: bool = False
    battery_warned: bool = False
    critical_warned: bool = False
    auto_join_at: Seconds | None = None
    merged_into: Annotated[Text, Field(alias="part_of")] = ""
    """The device that stands for it: its pair, or its pad's newest link. Only that is listed."""
    switching_off: OffCause = ""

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
    key_set: Text
    last_arrival: Arrival
    """Devices with a higher arrival number came after the loss."""
    at: Seconds
    switched_off: OffCause = ""


@dataclass
class Player:
    id: Text
    seat: Integer
    source: Source | None = None
    loss: Loss | None = None
    dropped_out: bool = False
    selection: Text = ""
    selected_in_session: bool = False
    """The selection was made under the open session, and so ends with it."""
    role: Text = ""


@dataclass(frozen=True)
class SessionOptions:
    hot_join: bool = False
    drop_out_on_leave: bool = False
    keyboard: bool = False
    mute_virtual_pads: bool = False
    keep_when_empty: bool = False
    require_selection: bool = False
    expire_after: Seconds = 0.0
    """Zero keeps a lost seat for as long as the session lasts."""
    max_players: Word = 0
    """Zero is no limit."""
    reclaim_policy: Literal["", ReclaimPolicy] = ""
    """This policy counts only if it is stricter than the config's."""
    liveness: bool = False
    """The host has promised heartbeats."""


@dataclass
class Session:
    id: Text
    name: Text
    token: Text
    user: UserId
    host: Text
    """This is the host's bus name. It is empty while the host is away."""
    options: SessionOptions
    members: list[Text] = field(default_factory=list)
    """The member that has been attached longest is first. The host is not among them."""
    host_deadline: Seconds | None = None
    phase: Phase = "setup"
    run_id: Text = ""
    mode: Text = ""
    map: Text = ""
    had_player: bool = False
    selections: dict[Integer, Text] = field(default_factory=dict)
    """Each of these selections waits in an empty seat for its next player."""
    claims: dict[Integer, Text] = field(default_factory=dict)
    """The bus name that each seat's player goes with. It is empty for a host that is away."""


@dataclass(frozen=True)
class Interception:
    name: Text
    holder: Text
    user: UserId
    guide: bool
    all_input: bool
    unseated_pads: bool = False
    """The holder is told of the buttons of pads that drive no seat."""
    timeout: Seconds = 0.0
    """The interception ends unless its holder asks again within this time. Zero means never."""


@dataclass
class State:
    revision: Annotated[int, Field(ge=0, le=2**62)] = 0
    arrivals: Arrival = 0
    devices: dict[Text, Device] = field(default_factory=dict)
    players: list[Player] = field(default_factory=list)
    lead: Text = ""
    lead_deadline: Seconds | None = None
    session: Session | None = None
    shared_serials: list[Text] = field(default_factory=list)
    """Serials that two live devices were seen to have at once."""
    interception: Interception | None = None
    virtual_pads: dict[Integer, PadNodes] = field(default_factory=dict)
    """This maps each seat to the device files of its virtual pad."""
    clock_skipped: Annotated[Seconds, Field(ge=0)] = 0.0
    """How far a simulation has put the roster's clocks ahead of the system's."""
