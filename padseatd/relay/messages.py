"""All that passes between the daemon and the relay. `key` names a device's node."""

import marshal
from typing import Any, NamedTuple, get_args

from padseatd.protocol.input_event import RawEvent
from padseatd.relay.decoder import Rule

MAX_BYTES = 1 << 17

SourceKey = tuple[str, str]
"""A device's key, and a key set or one of the `decoder_names`."""


class Watch(NamedTuple):
    """Read the attached descriptor by these rules for each source, in place of earlier ones."""

    key: str
    rules: dict[str, list[Rule]]
    state: list[RawEvent]


class Pause(NamedTuple):
    key: str


class Resume(NamedTuple):
    """Go on reading, from the device's true state."""

    key: str
    state: list[RawEvent]


class Forget(NamedTuple):
    key: str


class SendRaw(NamedTuple):
    key: str
    wanted: bool


class AskLastInput(NamedTuple):
    """The answer is when a mapped control of each device last changed, on the monotonic clock."""


class AskUse(NamedTuple):
    """The answer lists those of these pads that a person has used since they were last asked."""

    keys: list[str]


class AskAtRest(NamedTuple):
    """The answer is whether nothing on the device is held or pushed."""

    key: str


class Route(NamedTuple):
    """Replace all routes in one step."""

    sources: dict[int, SourceKey]
    """This maps each seat to the source that drives it. Any other seat is at rest."""
    muted: bool
    interests: dict[SourceKey, int]
    """The buttons around which each source sends `Gesture`."""
    hiding_held: list[int]
    """These seats hide what is held just now from the game."""
    parts: tuple[tuple[int, str, str], ...] = ()
    """The seat, kind and key of each motion sensor and touchpad that is forwarded."""
    merged: tuple[tuple[SourceKey, tuple[SourceKey, ...], bool], ...] = ()
    """Sources that are made of others: each one's name, members, and whether those are halves."""
    players: dict[int, str] = {}  # noqa: RUF012
    revision: int = 0
    """This is the roster's revision at the time when these routes came about."""
    reserved: int = 0
    """Buttons that games do not see."""
    intercepted: bool = False
    """Games see every seat at rest."""
    interceptors: tuple[int, ...] = ()
    """These streams see all input, even what is kept from games."""
    batteries: dict[int, tuple[int, bool]] = {}  # noqa: RUF012
    """By seat, the level of its pad's battery in percent, and whether it is charging."""


NO_ROUTE = Route({}, False, {}, [])


class AttachPad(NamedTuple):
    """Write the seat to the attached descriptor, with the encoder of this name."""

    seat: int
    encoder: str


class DetachPad(NamedTuple):
    seat: int
    encoder: str


class PressStart(NamedTuple):
    """Press or release Start on the seat's virtual pad, and not in its streams."""

    seat: int
    down: bool


class OpenStream(NamedTuple):
    stream: int
    seat: int
    version: int
    parts: tuple[str, ...]
    intercepts: bool
    extra_buttons: bool = False


class CloseStream(NamedTuple):
    stream: int


class Gesture(NamedTuple):
    key: str
    key_set: str
    before: int
    buttons: int
    moved: bool
    microseconds: int
    """The time that the kernel gave the frame, on the monotonic clock."""


class GesturesLost(NamedTuple):
    """The daemon was too far behind to be sent some of this source's `Gesture` reports."""

    key: str
    key_set: str


class SparePressed(NamedTuple):
    """To be sure of this report, put the spare buttons among the source's interests."""

    key: str
    key_set: str


class RawFrames(NamedTuple):
    key: str
    data: bytes


class EventsDropped(NamedTuple):
    """The kernel's queue overflowed. The device is paused until `Resume`."""

    key: str


class Gone(NamedTuple):
    key: str


class StreamClosed(NamedTuple):
    stream: int


# fmt: off
Request = (
    Watch | Pause | Resume | Forget | SendRaw | AskLastInput | AskUse | AskAtRest | Route
    | AttachPad | DetachPad | PressStart | OpenStream | CloseStream
)
# fmt: on
Report = Gesture | GesturesLost | SparePressed | RawFrames | EventsDropped | Gone | StreamClosed

_BY_NAME = {kind.__name__: kind for kind in get_args(Request | Report)}


def encode(message: Request | Report) -> bytes:
    """marshal takes plain tuples only, so each rule is sent as one."""
    values: list[Any] = list(message)
    if isinstance(message, Watch):
        values[1] = {name: list(map(tuple, rules)) for name, rules in message.rules.items()}
    return marshal.dumps((type(message).__name__, *values))


def decode(data: bytes) -> Any:
    name, *values = marshal.loads(data)
    message = _BY_NAME[name](*values)
    if isinstance(message, Watch):
        rules = {name: list(map(Rule._make, own)) for name, own in message.rules.items()}
        return message._replace(rules=rules)
    return message
