"""A pad's battery, as its driver shows it in sysfs."""

from pathlib import Path

from padseatd.devices.hardware.backend import UNREPORTED, Battery

_LEVELS = {"Critical": 5, "Low": 15, "Normal": 50, "High": 75, "Full": 100}


def read_battery(input_device: Path) -> Battery | None:
    supply = next(input_device.glob("device/power_supply/*"), None)
    if supply is None:
        return None
    status, capacity = _attribute(supply, "status"), _attribute(supply, "capacity")
    percent = _LEVELS.get(_attribute(supply, "capacity_level"))
    # The pad may report between two reads, and a level means little without its own status.
    if _attribute(supply, "status") != status:
        return UNREPORTED
    # A pad that has yet to report is not a pad that is about to die.
    if capacity.isdecimal() and (int(capacity) or status not in ("", "Unknown")):
        percent = min(100, int(capacity))
    return UNREPORTED if percent is None else Battery(percent, status in ("Charging", "Full"))


def _attribute(supply: Path, name: str) -> str:
    """Read an attribute. Drivers lack some, and may fail to answer before the pad has reported."""
    try:
        return (supply / name).read_text().strip()
    except OSError:
        return ""
