"""Encoders write the standard pad to a virtual pad. Each target names the one that it needs."""

from collections.abc import Callable
from io import FileIO
from struct import Struct
from typing import Protocol

from padseatd.protocol.input_event import EV_ABS, EV_KEY, EVENT, WORDS, as_words, pack_frame
from padseatd.protocol.pad import SPARE_COUNT, SPARES_SHIFT, Axis, Button, hat_of
from padseatd.relay.decoder import ALL_AXES, NO_AXES, Sink
from padseatd.relay.dualsense import UHID_INPUT, DualSenseReports
from padseatd.relay.parts import AT_REST

REST = [0] * len(Axis)

XBOX_KEYS = {
    Button.SOUTH: 304,
    Button.EAST: 305,
    Button.WEST: 307,  # This is the Xbox driver's order, not the kernel's convention.
    Button.NORTH: 308,
    Button.LEFT_SHOULDER: 310,
    Button.RIGHT_SHOULDER: 311,
    Button.SELECT: 314,
    Button.START: 315,
    Button.GUIDE: 316,
    Button.LEFT_STICK: 317,
    Button.RIGHT_STICK: 318,
}
SPARE_KEYS = range(704, 704 + SPARE_COUNT)
"""The kernel's code for each spare button: BTN_TRIGGER_HAPPY1 and on."""
XBOX_AXES = (0, 1, 3, 4, 2, 5)
"""The kernel's code for each `Axis`."""
XBOX_HATS = {
    16: (int(Button.DPAD_LEFT), int(Button.DPAD_RIGHT)),
    17: (int(Button.DPAD_UP), int(Button.DPAD_DOWN)),
}

_LX, _LY, _RX, _RY, _LT, _RT = ((len(Axis) - axis) * WORDS - 1 for axis in Axis)
_KEY_EVENTS = [
    (int(bit), EVENT.pack(0, 0, EV_KEY, code, 0), EVENT.pack(0, 0, EV_KEY, code, 1))
    for bit, code in XBOX_KEYS.items()
]


class Encoder(Protocol):
    @property
    def parts(self) -> dict[str, Sink]:
        """Return the sinks for a physical pad's motion and touch, if the encoder takes them.

        An encoder that stored its own methods would be a cycle, which the relay never collects.
        """

    def write(self, buttons: int, axes: list[int], moved: int, words: memoryview, at: int) -> None:
        """Write one frame. This method is a decoder's `Sink`."""

    def overwrite(self, buttons: int, axes: list[int]) -> None:
        """Write every control, whatever the pad is thought to show."""


class XboxEvents:
    """An Xbox 360 pad's input events, from a frame that is kept ready to write.

    The kernel passes over a value that has not changed, but at a price. So the busiest axes come
    last in the frame, and only its tail is written.
    """

    __slots__ = ("_buttons", "_tails", "_values", "_write", "parts")

    def __init__(self, fd: int) -> None:
        self.parts: dict[str, Sink] = {}
        frame = bytearray(pack_frame([(EV_ABS, code, 0) for code in reversed(XBOX_AXES)]))
        self._values = as_words(frame)
        self._tails = {
            moved: memoryview(frame)[(ALL_AXES - moved) * EVENT.size :]
            for moved in range(NO_AXES, ALL_AXES + 1)
        }
        self._write = FileIO(fd, "w", closefd=False).write
        self._buttons = 0

    def write(self, buttons: int, axes: list[int], moved: int, words: object, at: int) -> None:
        values = self._values
        values[_LX] = axes[0]
        values[_LY] = axes[1]
        if moved > 1:
            values[_RX] = axes[2]
            values[_RY] = axes[3]
            values[_LT] = axes[4] >> 7
            values[_RT] = axes[5] >> 7
        if buttons == self._buttons:
            self._write(self._tails[moved])
        else:
            self._write(_button_events(buttons, buttons ^ self._buttons) + self._tails[moved])
            self._buttons = buttons

    def overwrite(self, buttons: int, axes: list[int]) -> None:
        self._buttons = ~buttons
        self.write(buttons, axes, ALL_AXES, None, 0)


def _button_events(buttons: int, changed: int) -> bytes:
    events = [down if buttons & bit else up for bit, up, down in _KEY_EVENTS if changed & bit]
    if changed >> SPARES_SHIFT:
        for bit, code in enumerate(SPARE_KEYS, SPARES_SHIFT):
            if changed >> bit & 1:
                events.append(EVENT.pack(0, 0, EV_KEY, code, buttons >> bit & 1))
    for code, (minus, plus) in XBOX_HATS.items():
        if changed & (minus | plus):
            value = bool(buttons & plus) - bool(buttons & minus)
            events.append(EVENT.pack(0, 0, EV_ABS, code, value))
    return b"".join(events)


class XboxReports:
    """The same pad's HID reports. Most frames move only sticks, and need only theirs.

    The kernel ignores the report of the spares on a pad that was made without it.
    """

    __slots__ = ("_buttons", "_stick_report", "_sticks", "_write", "parts")

    _BUTTONS = Struct("<6sBH2B")
    _BUTTONS_HEADER = UHID_INPUT.pack(12, _BUTTONS.size - UHID_INPUT.size)
    _SPARES_HEADER = UHID_INPUT.pack(12, 5) + b"\x04"

    def __init__(self, fd: int) -> None:
        self.parts: dict[str, Sink] = {}
        self._stick_report = bytearray(UHID_INPUT.pack(12, 9) + b"\x02" + bytes(8))
        self._sticks = memoryview(self._stick_report)[-8:].cast("h")
        self._write = FileIO(fd, "w", closefd=False).write
        self._buttons = 0

    def write(self, buttons: int, axes: list[int], moved: int, words: object, at: int) -> None:
        sticks = self._sticks
        sticks[0] = axes[0]
        sticks[1] = axes[1]
        if moved > 1:
            sticks[2] = axes[2]
            sticks[3] = axes[3]
        if moved != NO_AXES:
            self._write(self._stick_report)
        if moved > 3 or buttons != self._buttons:
            if (buttons ^ self._buttons) >> SPARES_SHIFT:
                self._write(self._SPARES_HEADER + (buttons >> SPARES_SHIFT).to_bytes(4, "little"))
            self._buttons = buttons
            bits, triggers = buttons & 0x7FF | hat_of(buttons) << 12, (axes[4] >> 7, axes[5] >> 7)
            self._write(self._BUTTONS.pack(self._BUTTONS_HEADER, 1, bits, *triggers))

    def overwrite(self, buttons: int, axes: list[int]) -> None:
        self._buttons = ~buttons
        self.write(buttons, axes, ALL_AXES, None, 0)


class MotionReports:
    """Encodes the sensors beside an Xbox pad. They are no pad, and so take no buttons."""

    _REPORT, _HEADER = Struct("<6s6h"), UHID_INPUT.pack(12, 12)

    def __init__(self, fd: int) -> None:
        self._write = FileIO(fd, "w", closefd=False).write

    @property
    def parts(self) -> dict[str, Sink]:
        return {"motion": self.write}

    def write(self, buttons: int, axes: list[int], moved: int, words: object, at: int) -> None:
        self._write(self._REPORT.pack(self._HEADER, *axes))

    def overwrite(self, buttons: int, axes: list[int]) -> None:
        self.write(0, AT_REST["motion"], ALL_AXES, None, 0)


ENCODERS: dict[str, Callable[[int], Encoder]] = {
    "xbox-events": XboxEvents,
    "xbox-reports": XboxReports,
    "motion": MotionReports,
    "dualsense": DualSenseReports,
}
