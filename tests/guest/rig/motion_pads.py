"""Further pads with motion sensors, under hid-playstation and hid-nintendo."""

import struct
import threading
import time

from tests.guest.rig.uhid import BLUETOOTH, CALIBRATION, USB, HidDevice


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


class Switch(HidDevice):
    """It has motion and no buttons. The driver talks only to a pad that keeps reporting."""

    DESCRIPTOR = bytes.fromhex(
        "0501 0905 a101 0600ff 1500 26ff00 7508 9530 8530 0920 8102 8521 0921 8102 c0"
    )
    LAST_PART = "input/input*/event*"
    MODELS = {"left": (0x2006, 1), "right": (0x2007, 2), "pro": (0x2009, 3)}  # noqa: RUF012
    CALIBRATION_AT = 0x6020

    def __init__(self, model, serial):
        self.model, self.serial, self.motion = model, serial, (0,) * 6
        self._streaming, self._unplugged = False, threading.Event()
        self._streamer = threading.Thread(target=self._stream, daemon=True)
        self._streamer.start()
        product = self.MODELS[model][0]
        super().__init__("Switch pad", BLUETOOTH, 0x057E, product, self.DESCRIPTOR, serial)

    def feel(self, acceleration, rotation):
        """As it is held: a Pro Controller upright, and a Joy-Con with its rail away from you."""

        def as_its_chip_does(right, up, toward):
            # The chip's x is toward the triggers, y to the left, and z out of the buttons. A right
            # Joy-Con has it upside down.
            return {
                "pro": (-toward, -right, up),
                "left": (-right, toward, up),
                "right": (right, toward, -up),
            }[self.model]

        self.motion = (
            *(round(4096 * v) for v in as_its_chip_does(*acceleration)),
            *(round(14.247 * v) for v in as_its_chip_does(*rotation)),
        )

    def report(self):
        self.input(b"\x30" + self._state() + struct.pack("<6h", *self.motion) * 3)

    def output(self, report):
        if report[0] != 0x01:
            return
        command, answer = report[10], b""
        if command == 0x02:
            address = bytes.fromhex(self.serial.replace(":", ""))
            answer = bytes([4, 0, self.MODELS[self.model][1], 2]) + address
        elif command == 0x10:
            start, size = struct.unpack_from("<IB", report, 11)
            scales = struct.pack("<12h", 0, 0, 0, *[16384] * 3, 0, 0, 0, *[13371] * 3)
            answer = report[11:16] + (scales if start == self.CALIBRATION_AT else b"\xff" * size)
        self._streaming |= command == 0x03
        self.input((b"\x21" + self._state() + bytes([0x80, command]) + answer).ljust(49, b"\0"))

    def destroy(self):
        self._unplugged.set()
        self._streamer.join()
        super().destroy()

    def _state(self):
        tick, centred = time.monotonic_ns() // 5_000_000 & 0xFF, bytes.fromhex("d0077d") * 2
        return bytes([tick, 0x80, 0, 0, 0]) + centred + b"\x09"

    def _stream(self):
        while not self._unplugged.wait(0.012):
            if self._streaming:
                self.report()
