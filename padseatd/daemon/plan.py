"""Decides what games should see. It changes nothing: `presenter` carries the plan out."""

from dataclasses import dataclass

from padseatd.config.schema import Config
from padseatd.outputs.virtual_pads import Wanted
from padseatd.protocol.names import DEFAULT_PAD_KIND, MAX_SEATS
from padseatd.protocol.pad import SPARE_COUNT
from padseatd.roster.ledger import Ledger
from padseatd.roster.model import DeviceInfo

DIRECT = "direct"
"""A client asks for this in place of a kind of virtual pad, to give games the physical pads."""


@dataclass(frozen=True)
class Wishes:
    """What clients have asked for."""

    kind: str | None = None
    seat: int = 0
    """The highest seat whose virtual pad a client needs, whether or not anybody holds it."""
    stored_kind: str = DEFAULT_PAD_KIND
    """The kind that was chosen on the screen counts unless `kind` or the config names another."""


@dataclass(frozen=True)
class Health:
    """Says what the daemon is able to do. Each field is None until it is known."""

    can_make_pads: bool | None = True
    trusted: bool | None = True
    """The helper lets us stand in for the pads, because we have not failed too often."""


@dataclass(frozen=True)
class Plan:
    kind: str | None
    """The kind of the virtual pads, or None if the config or a client wants none."""
    pads: Wanted
    hide: bool | None
    """Whether the managed pads are hidden. None leaves them, and the virtual pads, as they are."""
    grab: bool
    direct: bool
    """A game has the physical pads to itself, so there are no gestures and we set no LEDs."""


def plan_for(config: Config, ledger: Ledger, wishes: Wishes, health: Health) -> Plan:
    wanted = wishes.kind or config.virtual_pad_kind or wishes.stored_kind
    direct = wanted == DIRECT
    grab = bool(health.trusted) and not direct
    kind = None if direct or config.virtual_pads == "off" else wanted
    if kind is None or health.can_make_pads is False or health.trusted is False:
        return Plan(kind, Wanted(at_once=True), hide=False, grab=grab, direct=direct)
    count = min(max(_count(config, ledger), wishes.seat), ledger.seat_count)
    # A program that looks only once has to find the sensors and spares of a pad that comes later.
    always = config.virtual_pads == "always"
    ahead = count if always else wishes.seat
    with_motion = frozenset(n for n in range(1, count + 1) if n <= ahead or _has_motion(ledger, n))
    spares = tuple(_spares_needed(_pad_of(ledger, seat)) for seat in range(1, count + 1))
    highest_spare = max([0, *spares, *(_spares_needed(pad.info) for pad in ledger.waiting_pads)])
    pads = Wanted(
        count,
        with_motion,
        most=max(count, config.seats or MAX_SEATS),
        spares=spares,
        highest_spare=SPARE_COUNT if always else highest_spare,
    )
    return Plan(kind, pads, hide=health.can_make_pads, grab=grab, direct=direct)


def _count(config: Config, ledger: Ledger) -> int:
    highest_held = max((player.seat for player in ledger.players), default=0)
    if config.virtual_pads == "always":
        return ledger.seat_count
    if config.virtual_pads == "on-join":
        return highest_held
    return max(highest_held, len(ledger.players) + len(ledger.waiting_pads))


def _has_motion(ledger: Ledger, seat: int) -> bool:
    """Whether the seat's pad has motion. For a seat without one, any waiting pad may take it."""
    known = _pad_of(ledger, seat)
    candidates = [known] if known else [device.info for device in ledger.waiting_pads]
    return any("motion" in info.capabilities for info in candidates)


def _pad_of(ledger: Ledger, seat: int) -> DeviceInfo | None:
    """The seat's pad, even if it is lost."""
    player = ledger.player_at(seat)
    known = (ledger.device_of(player) or player.loss) if player else None
    return known.info if known else None


def _spares_needed(pad: DeviceInfo | None) -> int:
    """A plain virtual pad has one spare, as KEY_RECORD, and some programs take that key for South.

    So only a pad that has that very key makes do with it, and is no worse off than without us.
    """
    if pad is None or not pad.spares:
        return 0
    return 1 if pad.spares == ((1, "KEY_RECORD"),) else SPARE_COUNT
