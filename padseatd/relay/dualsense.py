"""A Bluetooth DualSense's reports."""

from binascii import crc32
from io import FileIO
from struct import Struct
from time import monotonic_ns

from padseatd.protocol.pad import SPARES_SHIFT, Button, hat_of
from padseatd.relay.decoder import ALL_AXES, Sink

INPUT, OUTPUT, FEATURE = (crc32(bytes([prefix])) for prefix in (0xA1, 0xA2, 0xA3))
UHID_INPUT = Struct("<IH")
"""A uhid input event begins with its type, which is 12, and the size of the report."""
REPORT_PERIOD_MS = 8
"""SDL waits 16 ms for a DualSense's first report."""

_PERIOD_NS = REPORT_PERIOD_MS * 1_000_000
_HEADER = UHID_INPUT.pack(12, 78)
_BUTTONS, _MOTION, _FINGERS, _WORD = Struct("<3BI"), Struct("<6h"), Struct("<II"), Struct("<I")
_STICKS_AT, _BUTTONS_AT, _CLICK_AT, _MOTION_AT, _CLOCK_AT = 2, 6, 11, 17, 29
_FINGERS_AT, _BATTERY_AT = 34, 54
_CLICK, _NO_FINGER = 0x02, 0x80
_CHARGING, _FULL_AND_ON_A_CABLE = 0x10, 0x2A
_BITS: dict[int, int] = {
    **{Button.WEST: 4, Button.SOUTH: 5, Button.EAST: 6, Button.NORTH: 7},
    **{Button.LEFT_SHOULDER: 8, Button.RIGHT_SHOULDER: 9, Button.SELECT: 12, Button.START: 13},
    **{Button.LEFT_STICK: 14, Button.RIGHT_STICK: 15, Button.GUIDE: 16},
    1 << SPARES_SHIFT: 18,  # The first spare is the mute button, which SDL counts as Share.
}
_TRIGGER_CLICK = 4096


def sealed(seed: int, report: bytes | bytearray) -> bytes:
    return bytes(report) + _WORD.pack(crc32(report, seed))


class DualSenseReports:
    """A real one never stops reporting, and SDL drops one that is silent."""

    def __init__(self, fd: int) -> None:
        self._write = FileIO(fd, "w", closefd=False).write
        self._event = bytearray(_HEADER + b"\x31" + bytes(77))
        self._report = memoryview(self._event)[len(_HEADER) :]
        self._sticks = self._report[_STICKS_AT:_BUTTONS_AT]
        self._sealed_part, self._seal = self._report[:-4], self._report[-4:].cast("I")
        self._report[_BATTERY_AT] = _FULL_AND_ON_A_CABLE
        _FINGERS.pack_into(self._report, _FINGERS_AT, _NO_FINGER, _NO_FINGER)
        self._buttons, self._bits, self._click = -1, 0, 0
        self._has_written = False
        self._report_due_at = 0

    @property
    def parts(self) -> dict[str, Sink]:
        return {"motion": self._write_motion, "touchpad": self._write_touch}

    def write(self, buttons: int, axes: list[int], moved: int, words: object, at: int) -> None:
        """Most frames move only the left stick, and do as little as they can."""
        sticks = self._sticks
        sticks[0] = (axes[0] >> 8) + 128
        sticks[1] = (axes[1] >> 8) + 128
        if moved > 1 or buttons != self._buttons:
            sticks[2] = (axes[2] >> 8) + 128
            sticks[3] = (axes[3] >> 8) + 128
            self._set_buttons(buttons, axes[4], axes[5])
        self._seal[0] = crc32(self._sealed_part, INPUT)
        self._write(self._event)
        self._has_written = True

    def overwrite(self, buttons: int, axes: list[int]) -> None:
        self.write(buttons, axes, ALL_AXES, None, 0)

    def report_if_silent(self) -> None:
        """The relay calls this whenever it wakes, and at least once in each period."""
        if not self._has_written and monotonic_ns() >= self._report_due_at:
            self._send()
        self._has_written = False

    def set_battery(self, battery: tuple[int, bool] | None) -> None:
        """Set the battery for the next report.

        A seat with no known battery shows as a pad on a cable.
        """
        percent, charging = battery or (100, True)
        status = percent // 10 | (_CHARGING if charging else 0)
        self._report[_BATTERY_AT] = _FULL_AND_ON_A_CABLE if charging and percent == 100 else status

    def _set_buttons(self, buttons: int, left: int, right: int) -> None:
        if buttons != self._buttons:
            hat = (hat_of(buttons) - 1) % 9
            self._buttons = buttons
            self._bits = hat | sum(1 << bit for button, bit in _BITS.items() if buttons & button)
        bits = self._bits | self._click << 16
        if left > _TRIGGER_CLICK:
            bits |= 1 << 10
        if right > _TRIGGER_CLICK:
            bits |= 1 << 11
        _BUTTONS.pack_into(self._report, _BUTTONS_AT, left >> 7, right >> 7, 0, bits)

    def _write_motion(
        self, buttons: int, axes: list[int], moved: int, words: object, at: int
    ) -> None:
        x, y, z, pitch, yaw, roll = axes
        _MOTION.pack_into(self._report, _MOTION_AT, pitch, yaw, roll, x, y, z)
        self._send()

    def _write_touch(
        self, buttons: int, axes: list[int], moved: int, words: object, at: int
    ) -> None:
        fingers = (
            (touch - 1 & 0x7F if touch else _NO_FINGER) | x << 8 | y << 20
            for touch, x, y in (axes[:3], axes[3:])
        )
        _FINGERS.pack_into(self._report, _FINGERS_AT, *fingers)
        self._click = _CLICK if buttons else 0
        self._report[_CLICK_AT] = self._report[_CLICK_AT] & ~_CLICK | self._click
        self._send()

    def _send(self) -> None:
        """The report's clock belongs to the sensors, so a frame of the controls leaves it alone."""
        now = monotonic_ns()
        self._report_due_at = now + _PERIOD_NS
        _WORD.pack_into(self._report, _CLOCK_AT, now * 3 // 1000 & 0xFFFFFFFF)
        self._seal[0] = crc32(self._sealed_part, INPUT)
        self._write(self._event)
        self._has_written = True
