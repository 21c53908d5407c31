"""A DualSense on Bluetooth, made through uhid. SDL2 would pass over a virtual one on USB."""

import os
import struct
from collections.abc import Callable

from padseatd.devices.recognition.classify import OWN_PHYS
from padseatd.outputs.rumble import SeatRumble
from padseatd.outputs.uhid import HidModel, HidPad, address_of
from padseatd.relay.dualsense import FEATURE, OUTPUT, sealed

_MODEL = HidModel(
    "DualSense Wireless Controller",
    *(5, 0x054C, 0x0CE6, 0x0100),
    bytes.fromhex(
        # Report 1 is the simple one that a real pad starts with. Wine describes the pad by it.
        "0501 0905 a101 8501 0930 0931 0932 0935 1500 26ff00 7508 9504 8102"
        "0939 2507 7504 9501 8142 0509 1901 290e 2501 7501 950e 8102 7506 9501 8101"
        "0501 0933 0934 26ff00 7508 9502 8102"
        "0600ff 8531 0931 954d 8102 093b 9102"  # The full report, in and out.
        "8505 0933 9528 b102 8509 0924 9513 b102 8520 0926 953f b102 c0"  # Features.
    ),
    made_last="leds/*player-5",
)
_CALIBRATION = struct.pack("<17h", 0, 0, 0, *(8640, -8640) * 3, 540, 540, *(8192, -8192) * 3)
"""With no bias, 16 for 1 degree a second and 8192 for 1 g, these are the relay's own units."""
_FIRMWARE = bytes(43) + struct.pack("<H", 0x0630)
"""SDL halves the rumble of a pad with older firmware."""


class _DualSensePad(HidPad):
    has_motors = True

    def feature(self, number: int) -> bytes:
        address = bytes.fromhex(address_of(self.seat).replace(":", ""))[::-1]
        known = {0x05: (_CALIBRATION, 37), 0x09: (address, 16), 0x20: (_FIRMWARE, 60)}
        if number not in known:
            return b""
        content, size = known[number]
        return sealed(FEATURE, (bytes([number]) + content).ljust(size, b"\0"))

    def output(self, report: bytes, rumble: SeatRumble) -> None:
        # SDL's keep-alive has no checksum, and its header is a byte shorter than the kernel's.
        if len(report) == 78 and report == sealed(OUTPUT, report[:-4]):
            effects = report[2 if report[1] == 0x02 else 3 :]
            vibrates = effects[0] & 0x03 or effects[38] & 0x04
            rumble.set_motors(*((effects[3] * 0x101, effects[2] * 0x101) if vibrates else (0, 0)))
            rumble.take_dualsense_effects(effects)


class DualSense:
    name = encoder = "dualsense"
    parts = ("motion", "touchpad")
    sensors = with_spares = None
    spare_count = 1
    sorts_by_seat = False

    def __init__(self, open_node: Callable[[str], int]) -> None:
        self._open_node = open_node

    def check(self) -> None:
        os.close(self._open_node("/dev/uhid"))

    def create(self, seat: int) -> HidPad:
        return self.adopt(seat, self._open_node("/dev/uhid")).create(_MODEL)

    def adopt(self, seat: int, fd: int) -> HidPad:
        return _DualSensePad(fd, seat, f"{OWN_PHYS}seat{seat}")
