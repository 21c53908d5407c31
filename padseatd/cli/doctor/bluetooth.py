"""What keeps Bluetooth pads from working: the adapter, BlueZ, and pads that it does not trust."""

import asyncio
from contextlib import suppress
from pathlib import Path

from padseatd import errors
from padseatd.cli.doctor.finding import Finding, Level
from padseatd.wireless.bluez import BlueZ

PATIENCE = 10.0


async def check(bus: str, sysfs: Path = Path("/sys")) -> list[Finding]:
    """Many PCs have Bluetooth off on purpose, so that is a fault only if a pad is paired."""
    blocks = _blocks(sysfs)
    try:
        async with asyncio.timeout(PATIENCE), BlueZ.open(bus) as bluez:
            adapters = list(bluez.adapters.values())
            pads = [own for own in bluez.remotes if own.paired and own.claims_to_be_pad]
    except (errors.BluetoothUnavailable, TimeoutError):
        adapters, pads = [], []
        if not blocks and any(sysfs.glob("class/bluetooth/hci*")):
            message = "BlueZ does not answer, so Bluetooth pads cannot connect"
            remedy = "install BlueZ, and run 'sudo systemctl enable --now bluetooth'"
            return [_finding("note", message, remedy)]
    untrusted = [
        _finding(
            "warning",
            f"{pad.name} is paired but not trusted, so it may not come back when it is woken",
            f"run 'bluetoothctl trust {pad.address.upper()}'",
        )
        for pad in pads
        if not pad.trusted
    ]
    if any(adapter.get("Powered") for adapter in adapters):
        return untrusted or [_finding("ok", f"Bluetooth is on; paired pads: {len(pads)}")]
    if "hard" in blocks:
        fault = ("Bluetooth is blocked by a switch or the firmware", "switch it on there")
    elif "soft" in blocks:
        fault = ("Bluetooth is blocked, as by airplane mode", "run 'rfkill unblock bluetooth'")
    elif adapters:
        fault = ("the Bluetooth adapter is switched off", "run 'bluetoothctl power on'")
    else:
        fault = ("there is no Bluetooth adapter", "for Bluetooth pads, plug one in")
    return [_finding("warning" if pads else "note", *fault), *untrusted]


def _blocks(sysfs: Path) -> set[str]:
    """Return the kinds of block, `hard` or `soft`, that rfkill has on a Bluetooth radio."""
    blocks = set()
    for radio in sysfs.glob("class/rfkill/*"):
        with suppress(OSError):  # The radio has gone.
            if (radio / "type").read_text() == "bluetooth\n":
                blocks |= {kind for kind in ("hard", "soft") if (radio / kind).read_text() == "1\n"}
    return blocks


def _finding(level: Level, message: str, remedy: str | None = None) -> Finding:
    return Finding("wireless", level, message, remedy)
