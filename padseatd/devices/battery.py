"""A pad's battery, as its driver shows it in sysfs."""

from pathlib import Path

from padseatd.devices.backend import Battery

_LEVELS = {"Critical": 5, "Low": 15, "Normal": 50, "High": 75, "Full": 100}


def read_battery(input_device: Path) -> Battery | None:
    for supply in input_device.glob("device/power_supply/*"):
        status = (supply / "status").read_text().strip()
        charging = status in ("Charging", "Full")
        if (supply / "capacity").exists():
            capacity = max(0, min(100, int((supply / "capacity").read_text())))
            # A pad that has yet to report is not a pad that is about to die.
            return None if (capacity, status) == (0, "Unknown") else Battery(capacity, charging)
        if percent := _LEVELS.get((supply / "capacity_level").read_text().strip()):
            return Battery(percent, charging)
    return None
