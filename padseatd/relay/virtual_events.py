"""The standard pad in a virtual pad's events, which are those of an Xbox 360 pad."""

from padseatd.input_event import EV_ABS, EV_KEY, EVENT, WORDS, as_words, pack_frame
from padseatd.pad import Axis, Button

VIRTUAL_KEYS = {
    Button.SOUTH: 304,
    Button.EAST: 305,
    Button.WEST: 307,  # The Xbox driver's order, which is not the kernel's convention.
    Button.NORTH: 308,
    Button.LEFT_SHOULDER: 310,
    Button.RIGHT_SHOULDER: 311,
    Button.SELECT: 314,
    Button.START: 315,
    Button.GUIDE: 316,
    Button.LEFT_STICK: 317,
    Button.RIGHT_STICK: 318,
}
VIRTUAL_AXES = (0, 1, 3, 4, 2, 5)
"""The kernel's code for each `Axis`."""
VIRTUAL_HATS = {
    16: (int(Button.DPAD_LEFT), int(Button.DPAD_RIGHT)),
    17: (int(Button.DPAD_UP), int(Button.DPAD_DOWN)),
}
TRIGGER_SHIFT = 7

SLOTS = [(len(Axis) - axis) * WORDS - 1 for axis in Axis]
"""The word of an `AxisFrame` that holds each axis."""
ALL_AXES = min(SLOTS)
NO_AXES = max(SLOTS) + WORDS

_KEY_EVENTS = [
    (int(bit), EVENT.pack(0, 0, EV_KEY, code, 0), EVENT.pack(0, 0, EV_KEY, code, 1))
    for bit, code in VIRTUAL_KEYS.items()
]


class AxisFrame:
    """An event for every axis and a SYN_REPORT, kept ready to write.

    The kernel passes over a value that has not changed, but at a price. So the busiest axes come
    last, and `tails` has the frame from each slot onward.
    """

    __slots__ = ("tails", "words")

    def __init__(self) -> None:
        data = bytearray(pack_frame([(EV_ABS, code, 0) for code in reversed(VIRTUAL_AXES)]))
        self.words = as_words(data)
        starts = {slot: slot // WORDS * EVENT.size for slot in [*SLOTS, NO_AXES]}
        self.tails = {slot: memoryview(data)[start:] for slot, start in starts.items()}

    def fill(self, axes: list[int]) -> memoryview:
        """Set every axis, and return the whole frame."""
        for axis, slot, value in zip(Axis, SLOTS, axes, strict=True):
            self.words[slot] = value >> TRIGGER_SHIFT * axis.is_trigger
        return self.tails[ALL_AXES]


def button_events(buttons: int, changed: int) -> bytes:
    events = [down if buttons & bit else up for bit, up, down in _KEY_EVENTS if changed & bit]
    for code, (minus, plus) in VIRTUAL_HATS.items():
        if changed & (minus | plus):
            value = bool(buttons & plus) - bool(buttons & minus)
            events.append(EVENT.pack(0, 0, EV_ABS, code, value))
    return b"".join(events)
