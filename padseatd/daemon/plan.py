"""Decides what games should see. It changes nothing: `presenter` carries the plan out."""

from dataclasses import dataclass

from padseatd.config.schema import Config
from padseatd.roster.ledger import Ledger

DIRECT = "direct"
"""A client asks for this in place of a kind of virtual pad, to give games the physical pads."""


@dataclass(frozen=True)
class Wishes:
    """What clients have asked for."""

    kind: str | None = None
    seat: int = 0
    """The highest seat whose virtual pad a client needs, whether or not anybody holds it."""


@dataclass(frozen=True)
class Health:
    """Each is None until it is known."""

    can_make_pads: bool | None = True
    trusted: bool | None = True
    """The helper lets us stand in for the pads, because we have not failed too often."""


@dataclass(frozen=True)
class Plan:
    kind: str | None
    """The kind of the virtual pads, or None if the config or a client wants none."""
    count: int
    """Seats 1 to this have a virtual pad."""
    hide: bool | None
    """Whether the managed pads are hidden. None leaves them, and the virtual pads, as they are."""
    grab: bool
    direct: bool
    """A game has the physical pads to itself, so there are no gestures and we set no LEDs."""


def plan_for(config: Config, ledger: Ledger, wishes: Wishes, health: Health) -> Plan:
    wanted = wishes.kind or config.virtual_pad_kind
    direct = wanted == DIRECT
    grab = bool(health.trusted) and not direct
    kind = None if direct or config.virtual_pads == "off" else wanted
    if kind is None or health.can_make_pads is False or health.trusted is False:
        return Plan(kind, 0, hide=False, grab=grab, direct=direct)
    count = min(max(_count(config, ledger, wishes), wishes.seat), ledger.seat_count)
    return Plan(kind, count, hide=health.can_make_pads, grab=grab, direct=direct)


def _count(config: Config, ledger: Ledger, wishes: Wishes) -> int:
    if config.virtual_pads == "on-join":
        return max((player.seat for player in ledger.players), default=0)
    infos = [device.info for device in ledger.state.devices.values()]
    in_use = ledger.players or any(info.key_sets and info.kind != "keyboard" for info in infos)
    return ledger.seat_count if in_use or wishes.seat or config.virtual_pads == "always" else 0
