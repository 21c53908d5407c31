"""One pad that is connected twice: by Bluetooth and a cable, or beside a dead link that lingers.

The newest link stands for the pad. Input on any of them drives its seat.
"""

from padseatd.roster import seating
from padseatd.roster.ledger import Ledger
from padseatd.roster.matching import Decision
from padseatd.roster.model import WHOLE, Device, DeviceInfo, Source


def is_one_pad(ledger: Ledger, one: DeviceInfo, other: DeviceInfo) -> bool:
    return (
        ledger.settings.follow_serial
        and bool(ledger.trusted_serial(one))
        and (one.serial, one.vendor, one.kind) == (other.serial, other.vendor, other.kind)
    )


def add_to_its_pad(ledger: Ledger, new: Device) -> bool:
    """Make a newcomer the newest link of a pad that is here already, if there is one."""
    pads = [
        device
        for device in ledger.state.devices.values()
        if is_one_pad(ledger, new.info, device.info) and _can_link(device)
    ]
    if not ledger.rules.follow_serial or len(pads) != 2 or pads[1] is not new:
        return False
    old = pads[0]
    owners, new.enabled = ledger.owners_of(old), old.enabled
    ledger.forget_holds(old)
    for link in ledger.hardware_of(old):
        link.merged_into = new.id
    for owner in owners:
        reason = "same serial and vendor, so it is a new link of the seat's pad"
        decision = Decision("reclaim", reason, owner.seat, "serial")
        seating.carry_out(ledger, Source(new.id), decision, pressed=False)
    return True


def separate(ledger: Ledger, whole: Device, keeper: Device) -> None:
    """Make each link or half a device of its own again. `keeper` gets the seat."""
    for owner in ledger.owners_of(whole):
        assert owner.source
        owner.source = owner.source._replace(device=keeper.id)
    devices = ledger.state.devices
    for merged in [other for other in devices.values() if other.merged_into == whole.id]:
        merged.merged_into, merged.enabled = "", whole.enabled
        ledger.forget_holds(merged)
        # It goes last, where clients put what is newly listed.
        devices[merged.id] = devices.pop(merged.id)
    ledger.forget_holds(whole)
    if whole.is_pair:
        del devices[whole.id]


def _can_link(device: Device) -> bool:
    info = device.info
    is_whole_pad = info.kind != "keyboard" and info.key_sets == (WHOLE,)
    return is_whole_pad and not info.half and not device.merged_into
