"""A pad's player LEDs, as its driver shows them in sysfs."""

import re
from pathlib import Path

from padseatd.protocol.colours import SEAT_LIGHTS, Colour

# The lit LEDs for a pad that waits for a seat, which must not look switched off, and then
# for seats 1 to 8. The first four are each console's own.
_DUALSENSE = ["", "3", "24", "135", "1245", "12345", "15", "234", "1234"]
_DUALSHOCK3 = ["1234", "1", "2", "3", "4", "14", "24", "34", "134"]
_NINTENDO = ["24", "1", "12", "123", "1234", "14", "13", "134", "23"]
_NUMBERED = {
    r".*:white:player-([1-5])": _DUALSENSE,
    r".*::sony([1-4])": _DUALSHOCK3,
    r".*:green:player-([1-4])": _NINTENDO,
}
_XPAD_PLAYER_1, _XPAD_ROTATE, _XPAD_ALTERNATE = 6, 10, 13


def led_writes(
    input_device: Path, seat: int, light: Colour | None = None
) -> list[tuple[Path, str]]:
    """The attributes to write, and their values, for the pad to show the seat."""
    light = light or SEAT_LIGHTS[seat]
    parent, writes = (input_device / "device").resolve(), []
    for led in sorted(parent.glob("leds/*")):
        colour = led.name.rpartition(":")[2]
        if colour in ("red", "green", "blue"):
            level = light[("red", "green", "blue").index(colour)]
            writes.append((led / "brightness", str(level)))
        elif led.name.endswith(":rgb:indicator"):
            writes.append((led / "multi_intensity", " ".join(map(str, light))))
            writes.append((led / "brightness", "255"))
        for pattern, lit in _NUMBERED.items():
            if match := re.fullmatch(pattern, led.name):
                writes.append((led / "brightness", str(int(match[1] in lit[seat]))))
    if ring := _xpad_ring(input_device, parent):
        command = [_XPAD_ALTERNATE, *range(_XPAD_PLAYER_1, _XPAD_ROTATE), _XPAD_ROTATE][
            min(seat, 5)
        ]
        writes.append((ring / "brightness", str(command)))
    return writes


def _xpad_ring(input_device: Path, interface: Path) -> Path | None:
    """A receiver's LEDs have no link to their pads.

    The driver registers each just before its pad, and sysfs numbers its inodes in order.
    """
    created = input_device.stat().st_ino
    rings = {led.stat().st_ino: led for led in interface.parent.glob("leds/xpad*")}
    # The pad may be going, ring first, while we look. It must not then take another pad's ring.
    pads = [pad.stat().st_ino for pad in interface.parent.glob("*/input/input*")]
    previous = max((inode for inode in pads if inode < created), default=0)
    alone = len(rings) == 1 and pads == [created]
    own = [inode for inode in rings if previous < inode < created or alone]
    return rings[max(own)] if own and created in pads else None
