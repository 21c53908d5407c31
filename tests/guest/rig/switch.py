"""A Pro Controller or a Joy-Con, under hid-nintendo."""

import struct
import threading
import time

from padseatd.protocol.pad import Axis, Button
from tests.guest.rig.uhid import BLUETOOTH, USB, HidDevice

_BITS = {
    **{Button.WEST: 0, Button.NORTH: 1, Button.SOUTH: 2, Button.EAST: 3, Button.RIGHT_SHOULDER: 6},
    **{Button.SELECT: 8, Button.START: 9, Button.RIGHT_STICK: 10, Button.LEFT_STICK: 11},
    **{Button.GUIDE: 12, Button.DPAD_DOWN: 16, Button.DPAD_UP: 17, Button.DPAD_RIGHT: 18},
    **{Button.DPAD_LEFT: 19, Button.LEFT_SHOULDER: 22},
}
_TRIGGER_BITS = {Axis.RIGHT_TRIGGER: 7, Axis.LEFT_TRIGGER: 23}
_SL_AND_SR = 0b11 << 4 | 0b11 << 20
GRIP = 0x200E


def _twelve_bits_each(*values):
    return sum(v << 12 * n for n, v in enumerate(values)).to_bytes(len(values) * 3 // 2, "little")


_CENTRE, _REACH = 2000, 1500
_FLASH = {
    0x6020: struct.pack("<12h", 0, 0, 0, *[16384] * 3, 0, 0, 0, *[13371] * 3),
    0x603D: _twelve_bits_each(_REACH, _REACH, _CENTRE, _CENTRE, _REACH, _REACH),
    0x6046: _twelve_bits_each(_CENTRE, _CENTRE, *[_REACH] * 4),
}
"""The calibration of the motion sensor and of each stick."""


class Switch(HidDevice):
    """Controls are named as when upright. The driver talks only to a pad that keeps reporting."""

    DESCRIPTOR = bytes.fromhex(
        "0501 0905 a101 0600ff 1500 26ff00 7508 9530 8530 0920 8102 8521 0921 8102"
        "953f 8581 0922 8102 c0"
    )
    LAST_PART = "input/input*/js*"
    MODELS = {"left": (0x2006, 1), "right": (0x2007, 2), "pro": (0x2009, 3)}  # noqa: RUF012
    period = 0.012
    """The seconds between its reports."""

    def __init__(self, model, serial, bus=BLUETOOTH, product=None, phys=""):
        self.model, self.serial, self.motion = model, serial, (0,) * 6
        self.upright = False
        """A right Joy-Con is held as half of a pair."""
        self.sl_and_sr, self.rumbling, self.lights, self.level = False, False, None, 4
        self._streaming, self._unplugged = False, threading.Event()
        self._reporting = threading.Lock()
        """Three threads send the state, and an older one must not arrive after a newer."""
        self._streamer = threading.Thread(target=self._stream, daemon=True)
        self._streamer.start()
        product, uniq = product or self.MODELS[model][0], "" if bus == USB else serial
        super().__init__("Switch pad", bus, 0x057E, product, self.DESCRIPTOR, uniq, phys)

    def feel(self, acceleration, rotation):
        """As it is held: a Pro Controller upright, and a Joy-Con with its rail away from you."""

        def as_its_chip_does(right, up, toward):
            # The chip's x is toward the triggers, y to the left, and z out of the buttons. A right
            # Joy-Con has it upside down.
            if self.upright:
                return (-toward, right, -up)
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
        with self._reporting:
            self.input(b"\x30" + self._state() + struct.pack("<6h", *self.motion) * 3)

    def output(self, report):
        if report[0] == 0x80:
            self.input((b"\x81" + report[1:2]).ljust(64, b"\0"))
            return
        own_motor = 7 if self.model == "right" else 3
        self.rumbling = report[own_motor] > 1
        if report[0] != 0x01:
            return
        command, answer = report[10], b""
        if command == 0x02:
            address = bytes.fromhex(self.serial.replace(":", ""))
            answer = bytes([4, 0, self.MODELS[self.model][1], 2]) + address
        elif command == 0x10:
            start, size = struct.unpack_from("<IB", report, 11)
            answer = report[11:16] + _FLASH.get(start, b"\xff" * size)
        elif command == 0x30:
            self.lights = report[11]
        self._streaming |= command == 0x03
        with self._reporting:
            self.input((b"\x21" + self._state() + bytes([0x80, command]) + answer).ljust(49, b"\0"))

    def destroy(self):
        self._unplugged.set()
        self._streamer.join()
        super().destroy()

    def _state(self):
        bits = sum(1 << bit for button, bit in _BITS.items() if self.buttons & button)
        bits |= sum(1 << bit for axis, bit in _TRIGGER_BITS.items() if self.axes[axis])
        bits |= _SL_AND_SR if self.sl_and_sr else 0
        sticks = (_CENTRE + round(_REACH * self.axes[Axis(n)] * (-1) ** n) for n in range(4))
        head = bytes([time.monotonic_ns() // 5_000_000 & 0xFF, self.level << 5])
        return head + bits.to_bytes(3, "little") + _twelve_bits_each(*sticks) + b"\x09"

    def _stream(self):
        while not self._unplugged.wait(self.period):
            if self._streaming:
                self.report()
