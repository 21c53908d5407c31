"""HID devices that the kernel's real drivers bind to."""

import errno
import os
import select
import struct
import threading
import time
import zlib
from pathlib import Path

from padseatd.protocol.pad import Axis, Button
from tests.guest.rig.device import ReportingPad

_DESTROY, _OUTPUT, _GET_REPORT, _GET_REPLY, _CREATE, _INPUT, _SET_REPORT, _SET_REPLY = (
    1, 6, 9, 10, 11, 12, 13, 14,
)  # fmt: skip
USB, BLUETOOTH = 3, 5
CALIBRATION = struct.pack("<17h", 0, 0, 0, *(1600, -1600) * 3, 100, 100, *(8192, -8192) * 3)
"""A Sony pad's: 16 for 1 degree a second, and 8192 for 1 g."""

_UP, _DOWN, _LEFT, _RIGHT = Button.DPAD_UP, Button.DPAD_DOWN, Button.DPAD_LEFT, Button.DPAD_RIGHT
_HAT = [_UP, _UP | _RIGHT, _RIGHT, _DOWN | _RIGHT, _DOWN, _DOWN | _LEFT, _LEFT, _UP | _LEFT]
_NUMBERED = [
    *(Button.WEST, Button.SOUTH, Button.EAST, Button.NORTH),
    *(Button.LEFT_SHOULDER, Button.RIGHT_SHOULDER, 0, 0, Button.SELECT, Button.START),
    *(Button.LEFT_STICK, Button.RIGHT_STICK, Button.GUIDE),
]


class HidDevice(ReportingPad):
    LAST_PART = "hidraw/*"

    def __init__(self, name, bus, vendor, product, descriptor, serial="", phys=""):
        super().__init__()
        alike = f"{bus:04X}:{vendor:04X}:{product:04X}.*"
        before = set(Path("/sys/devices/virtual/misc/uhid").glob(alike))
        self.fd = os.open("/dev/uhid", os.O_RDWR)
        self._stop, self._is_going = os.eventfd(0), False
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()
        self.plugged_at = time.monotonic()
        texts = (name.encode(), phys.encode(), serial.encode())
        sizes = (len(descriptor), bus, vendor, product, 0x0111, 0)
        os.write(self.fd, struct.pack("<I128s64s64sHHIIII", _CREATE, *texts, *sizes) + descriptor)

        def ours():
            new = set(Path("/sys/devices/virtual/misc/uhid").glob(alike)) - before
            return [path for path in new if b"=padseatd/" not in _uevent_of(path)]

        self.find_syspath(ours)

    def input(self, report):
        self._tell_kernel(struct.pack("<IH", _INPUT, len(report)) + report)

    def feature(self, number):
        return b""

    def output(self, report):
        """The driver has sent a report."""

    def destroy(self):
        self._is_going = True
        os.write(self.fd, struct.pack("<I", _DESTROY))
        os.eventfd_write(self._stop, 1)
        self._thread.join()
        os.close(self.fd)
        os.close(self._stop)

    def _tell_kernel(self, event):
        try:
            os.write(self.fd, event)
        except OSError as error:
            # The driver's last request may be answered after the device has gone.
            if not (self._is_going and error.errno == errno.EINVAL):
                raise

    def _serve(self):
        while self._stop not in select.select([self.fd, self._stop], [], [])[0]:
            event = os.read(self.fd, 4380)
            kind, request, number = struct.unpack_from("<IIB", event)
            if kind == _GET_REPORT:
                data = self.feature(number)
                self._tell_kernel(struct.pack("<IIHH", _GET_REPLY, request, 0, len(data)) + data)
            elif kind == _SET_REPORT:
                self._tell_kernel(struct.pack("<IIH", _SET_REPLY, request, 0))
            elif kind == _OUTPUT:
                self.output(event[4 : 4 + struct.unpack_from("<H", event, 4100)[0]])

    def _hat_and_buttons(self):
        direction = self.buttons & (_UP | _DOWN | _LEFT | _RIGHT)
        bits = sum(1 << index for index, button in enumerate(_NUMBERED) if self.buttons & button)
        return ((_HAT.index(direction) if direction else 8) | bits << 4).to_bytes(3, "little")

    def _sticks(self):
        return bytes(min(255, round(128 + 128 * self.axes[axis])) for axis in list(Axis)[:4])


class GenericPad(HidDevice):
    """Thirteen numbered buttons, a hat and two sticks, under hid-generic, with any serial."""

    DESCRIPTOR = bytes.fromhex(
        "0501 0905 a101"  # a game pad
        "1500 26ff00 7508 9504 0930 0931 0932 0935 8102"  # X, Y, Z, Rz
        "2507 7504 9501 0939 8142"  # a hat
        "0509 1901 290d 2501 7501 950d 8102 9507 8101 c0"  # buttons, and padding
    )

    def __init__(self, serial="", name="Acme Pad", bus=BLUETOOTH, product=0x0001):
        super().__init__(name, bus, 0x1209, product, self.DESCRIPTOR, serial)
        self.report()

    def report(self):
        self.input(self._sticks() + self._hat_and_buttons())


class WirelessXboxOne(HidDevice):
    """Over Bluetooth, under hid-microsoft. Its battery is the HID layer's own."""

    DESCRIPTOR = bytes.fromhex(
        "0501 0905 a101 8501 0930 0931 0932 0935 1500 26ff00 7508 9504 8102"  # sticks
        "0502 09c5 09c4 9502 8102 0501 0939 2507 7504 9501 8142 8103"  # triggers, and a hat
        "0509 1901 290f 2501 7501 950f 8102 9501 8103"  # buttons
        "0600ff 8503 0901 26ff00 7508 9508 9102 8504 0506 0920 9501 8102 c0"  # rumble, battery
    )
    BITS = {Button.SOUTH: 0, Button.WEST: 3, Button.START: 11, Button.GUIDE: 12}  # noqa: RUF012

    def __init__(self, serial):
        self.rumbles = []
        super().__init__(
            "Xbox Wireless Controller", BLUETOOTH, 0x045E, 0x0B13, self.DESCRIPTOR, serial
        )
        self.report()

    def report(self):
        bits = sum(1 << bit for button, bit in self.BITS.items() if self.buttons & button)
        self.input(b"\x01" + self._sticks() + b"\0\0\x08" + bits.to_bytes(2, "little"))

    def report_battery(self, percent):
        self.input(bytes([4, -(-percent * 255 // 100)]))

    def output(self, report):
        self.rumbles.append(tuple(report[4:6]))


class SecurityKey(HidDevice):
    """It has a hidraw node and nothing else."""

    def __init__(self):
        descriptor = bytes.fromhex("06d0f1 0901 a101 0920 1500 26ff00 7508 9540 8102 c0")
        super().__init__("Security Key", USB, 0x1209, 0x00F1, descriptor)

    def report(self):
        self.input(bytes(64))


class DualSense(HidDevice):
    """hid-playstation reads its reports by offset, so the descriptor only has to declare them."""

    DESCRIPTOR = bytes.fromhex(
        "0501 0905 a101 0600ff 1500 26ff00 7508"
        "8501 0920 953f 8102  8502 0921 953e 9102  8531 0922 954d 8102 0923 9102 c0"
    )
    LAST_PART = "leds/*player-5"
    PLAYER_LEDS = {0b00100: 1, 0b01010: 2, 0b10101: 3, 0b11011: 4, 0: 0}  # noqa: RUF012

    def __init__(self, serial, bus=USB, phys=""):
        self.serial, self.bus = serial, bus
        self.battery = 8
        self.motors = (0, 0)
        self.rumbles = []
        self.shown_seat = self.colour = self.right_trigger = None
        self._motion, self._fingers, self._click = (0,) * 6, [], False
        name = "Sony Interactive Entertainment " * (bus == USB) + "DualSense Wireless Controller"
        super().__init__(name, bus, 0x054C, 0x0CE6, self.DESCRIPTOR, phys=phys)
        self.report()

    def report(self):
        triggers = bytes(round(255 * self.axes[axis]) for axis in list(Axis)[4:])
        state = bytearray(
            (self._sticks() + triggers + b"\0" + self._hat_and_buttons()).ljust(63, b"\0")
        )
        state[9] |= self._click << 1
        struct.pack_into("<6h", state, 15, *self._motion)
        fingers = [n | x << 8 | y << 20 for n, (x, y) in enumerate(self._fingers)]
        struct.pack_into("<II", state, 32, *[*fingers, 0x80, 0x80][:2])
        state[52] = self.battery
        if self.bus == USB:
            self.input(b"\x01" + state)
        else:
            self.input(_signed(0xA1, (b"\x31\0" + state).ljust(78, b"\0")))

    def feel(self, acceleration, rotation):
        """In g and in degrees a second: to the right, up, and toward the player."""
        self._motion = (
            *(round(16 * v) for v in rotation),
            *(round(8192 * v) for v in acceleration),
        )
        self.report()

    @property
    def motion_node(self):
        return [node for node in self.nodes if "event" in node][1]

    def touch(self, fingers, click=False):
        self._fingers, self._click = fingers, click
        self.report()

    def feature(self, number):
        size = {0x05: 41, 0x09: 20, 0x20: 64}[number]
        address = bytes.fromhex(self.serial.replace(":", ""))[::-1]
        content = {0x05: CALIBRATION, 0x09: address}.get(number, b"")
        return _signed(0xA3, (bytes([number]) + content).ljust(size, b"\0"))

    def output(self, report):
        assert self.bus == USB or report == _signed(0xA2, report)
        common = report[1:] if self.bus == USB else report[3:]
        if common[0] & 0x02:
            self.motors = (common[3], common[2])
            self.rumbles.append(self.motors)
        if common[0] & 0x04:
            self.right_trigger = common[10:21]
        if common[1] & 0x10:
            self.shown_seat = self.PLAYER_LEDS.get(common[43])
        if common[1] & 0x04:
            self.colour = tuple(common[44:47])


def _uevent_of(path):
    try:
        return (path / "uevent").read_bytes()
    except OSError:
        return b"=padseatd/, and gone already"


def _signed(seed, report):
    return report[:-4] + struct.pack("<I", zlib.crc32(bytes([seed]) + report[:-4]))
