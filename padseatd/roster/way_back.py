"""The easiest way in which a lost seat returns. Snapshots, `explain` and messages all say this.

The rules are not written down a second time here. The lost pad is let arrive on a copy of the
roster, and what happens to it there is the answer.
"""

from dataclasses import replace
from typing import Literal, NamedTuple

from padseatd.protocol.labels import labels_of
from padseatd.roster import advice, presence
from padseatd.roster.ledger import Ledger
from padseatd.roster.model import WHOLE, Device, DeviceInfo, Loss, Source

_BUS_BLUETOOTH = 5
_SPARE_PAD = DeviceInfo("spare", "", "gamepad", key_sets=(WHOLE,))


class WayBack(NamedTuple):
    by: Literal["wake", "press", "hold", "assign"]
    hint: str
    """A sentence for the player. It holds no text that a device or a game has given."""


def way_back(ledger: Ledger, seat: int, loss: Loss) -> WayBack:
    if way := _with_its_own_pad(ledger, seat, loss):
        return way
    trial = ledger.copy_for_trial()
    spare = Source(trial.add_device(_SPARE_PAD).id)
    if (gesture := advice.for_source(trial, spare).get(seat)) is None:
        return WayBack("assign", f"Run 'padseatctl assign {seat} DEVICE'")
    return _by_gesture(gesture, f"{gesture.in_words()} on a pad without a seat")


def _with_its_own_pad(ledger: Ledger, seat: int, loss: Loss) -> WayBack | None:
    trial, info = ledger.copy_for_trial(), loss.info
    trial.keyboards_silenced = False  # Nobody reads advice behind the lock screen.
    if device := _returned_already(trial, loss):
        first_step = ""
    elif info.half == "both" and not _would_pair_again(ledger, info):
        return None
    else:
        device = trial.state.devices[presence.arrive(trial, replace(info, key="returning"))]
        if trial.require_player(seat).source:
            return WayBack("wake", _sentence(_waking(info)))
        first_step = f"{_waking(info)}, then "
    source = Source(device.id, loss.key_set)
    if source not in device.sources or not (gesture := advice.for_source(trial, source).get(seat)):
        return None
    return _by_gesture(gesture, first_step + gesture.in_words(device.info.pad_type))


def _returned_already(ledger: Ledger, loss: Loss) -> Device | None:
    """The lost pad, or one just like it, if it has come back without getting its seat."""
    serial = ledger.trusted_serial(loss.info)

    def is_it(device: Device) -> bool:
        if serial:
            return (device.info.serial, device.info.vendor) == (serial, loss.info.vendor)
        return (
            (device.info.description, device.info.serial)
            == (loss.info.description, loss.info.serial)
            and device.arrival > loss.last_arrival
            and not ledger.owner_of(Source(device.id, loss.key_set))
        )

    listed = (device for device in ledger.state.devices.values() if not device.merged_into)
    return next(filter(is_it, listed), None)


def _would_pair_again(ledger: Ledger, pair: DeviceInfo) -> bool:
    """Joy-Cons find each other by their serials, unless one has been put to other use."""
    serials = pair.serial.split("+")
    here = [device for device in ledger.state.devices.values() if device.info.serial in serials]
    return (
        all(serial and serial not in ledger.state.shared_serials for serial in serials)
        and len({half.info.serial for half in here}) < len(serials)
        and not any(ledger.owners_of(half) or ledger.why_ineligible(half) for half in here)
    )


def _waking(info: DeviceInfo) -> str:
    if info.kind == "keyboard":
        return "connect the keyboard again"
    if info.half == "both":
        return "switch both Joy-Cons on"
    if info.bus != _BUS_BLUETOOTH:  # It may have a cable, or a receiver.
        return "plug the pad in or switch it on"
    guide = labels_of(info.pad_type).get("guide")
    return f"switch the pad on with its {guide} button" if guide else "switch the pad on"


def _by_gesture(gesture: advice.Advice, words: str) -> WayBack:
    return WayBack("hold" if gesture.hold else "press", _sentence(words))


def _sentence(words: str) -> str:
    return words[0].upper() + words[1:]
