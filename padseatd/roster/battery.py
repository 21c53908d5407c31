"""Battery levels, and the two warnings."""

from padseatd.bounds import Integer
from padseatd.roster import events
from padseatd.roster.ledger import Ledger
from padseatd.roster.model import UNKNOWN_BATTERY

HYSTERESIS = 10


def set_battery(ledger: Ledger, device_id: str, percent: Integer, charging: bool) -> None:
    device, low = ledger.require_device(device_id), ledger.settings.battery_low
    whole, critical = ledger.whole_of(device), min(low, ledger.settings.battery_critical)
    device.battery, device.charging = percent, charging
    if not whole.is_pair:  # A link that has fallen silent knows nothing of the cable.
        charging = any(link.charging for link in ledger.hardware_of(whole))
    device.battery_warned &= not charging and percent <= low + HYSTERESIS
    device.critical_warned &= not charging and percent <= critical + HYSTERESIS
    is_critical = critical > 0 and percent <= critical
    warned = device.critical_warned if is_critical else device.battery_warned
    owners = ledger.owners_of(whole)
    if owners and not charging and UNKNOWN_BATTERY < percent <= low and not warned:
        device.battery_warned = True
        device.critical_warned |= is_critical
        warning = events.BatteryLow(whole.id, percent, is_critical or None)
        ledger.emit(warning, owners[0], f"{device.info.name} has {percent}% left")
    else:
        level = f"has {percent}% battery" if percent >= 0 else "has no battery"
        ledger.device_changed(device, level)
