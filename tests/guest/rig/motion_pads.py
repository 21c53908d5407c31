"""A DualShock 4, under hid-playstation."""

import struct

from tests.guest.rig.uhid import CALIBRATION, USB, HidDevice


class DualShock4(HidDevice):
    DESCRIPTOR = bytes.fromhex("0501 0905 a101 0600ff 1500 26ff00 7508 8501 0920 953f 8102 c0")
    LAST_PART = "leds/*global"

    def __init__(self, serial):
        self.serial, self.motion = serial, (0,) * 6
        super().__init__("Wireless Controller", USB, 0x054C, 0x09CC, self.DESCRIPTOR)
        self.report()

    def feel(self, acceleration, rotation):
        """In g and in degrees a second: to the right, up, and toward the player."""
        self.motion = (*(round(16 * v) for v in rotation), *(round(8192 * v) for v in acceleration))
        self.report()

    def report(self):
        state = (
            self._sticks() + self._hat_and_buttons() + bytes(5) + struct.pack("<6h", *self.motion)
        )
        self.input((b"\x01" + state).ljust(64, b"\0"))

    def feature(self, number):
        address = bytes.fromhex(self.serial.replace(":", ""))[::-1]
        content, size = {0x02: (CALIBRATION, 37), 0x12: (address, 16), 0xA3: (b"", 49)}[number]
        return (bytes([number]) + content).ljust(size, b"\0")
