"""What the daemon and its clients share about pairing Bluetooth pads."""

from dataclasses import dataclass
from typing import Literal

WINDOW_SECONDS = 60.0
LONGEST_WINDOW = 600.0

PAIRING_BUTTONS = {
    "Xbox": "Switch it on, then hold the small button on its top edge",
    "DualSense": "While it is off, hold Create and PS until it flashes",
    "DualShock 4": "While it is off, hold Share and PS until it flashes",
    "Switch Pro": "Hold the small button beside its USB port",
    "Joy-Con": "Hold the small button between SL and SR",
    "8BitDo": "Switch it on, then hold its Pair button for 3 seconds",
}
"""How to put each common make of pad into pairing mode."""

Stage = Literal["searching", "pairing", "refused", "paired", "timed-out", "failed"]


@dataclass(frozen=True)
class PairingProgress:
    """After `refused` the search goes on. `paired`, `timed-out` and `failed` end it."""

    stage: Stage
    reason: str
    """This is a sentence for people."""
    name: str = ""
    """What the device calls itself, with control characters spelled out."""
    address: str = ""

    @property
    def is_final(self) -> bool:
        return self.stage in ("paired", "timed-out", "failed")


@dataclass(frozen=True)
class PairedPad:
    name: str
    address: str
    connected: bool
    trusted: bool
    seat: int | None = None
    """The seat that the pad has, or that is kept for it while it is switched off."""
