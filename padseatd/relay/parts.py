"""Decoders for a pad's motion sensor and touchpad. Their six axes mean something else."""

from padseatd.protocol.input_event import EV_ABS, EV_KEY, SYN_DROPPED, WORDS, event_key
from padseatd.relay.decoder import ALL_AXES, Decoder, Rule

PER_G, PER_DEGREE_A_SECOND = 8192, 16
TOUCH_WIDTH, TOUCH_HEIGHT = 1920, 1080

AT_REST = {"motion": [0, PER_G, 0, 0, 0, 0], "touchpad": [0] * 6}
"""Motion is acceleration and then rotation, each to the right, up and toward the player.

Touch is, for each of two fingers, a number for this touch (zero if there is none), x and y.
"""

_CLICK, _SLOT, _TOUCH = event_key(EV_KEY, 272), event_key(EV_ABS, 47), event_key(EV_ABS, 57)


class MotionDecoder(Decoder):
    TRIGGERS = ()


class TouchDecoder(Decoder):
    """Its two rules scale x and y. The click is its one button."""

    TRIGGERS = ()

    def __init__(self, rules: list[Rule], on_gesture: object) -> None:
        super().__init__([])
        self._scales = {event_key(r.type, r.code): (r.target, r.above) for r in rules}
        self._finger = 0

    def decode(self, words: memoryview, end: int) -> bool:
        for at in range(WORDS - 2, end, WORDS):
            key, value = words[at], words[at + 1]
            if key == SYN_DROPPED:
                return False
            if key == _CLICK:
                self.buttons = value
            elif key == _SLOT:
                self._finger = 3 if value else 0
            elif key == _TOUCH:
                self.axes[self._finger] = value + 1
            elif key in self._scales:
                place, gain = self._scales[key]
                self.axes[self._finger + place] = max(0, min(0xFFF, value * gain >> 16))
            elif key == 0 and self.sink:
                self.sink(self.buttons, self.axes, ALL_AXES, words, at)
        return True


DECODERS: dict[str, type[Decoder]] = {"motion": MotionDecoder, "touchpad": TouchDecoder}
