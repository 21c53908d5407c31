"""Tells a person's use of a pad from drift and from a wedged button, without a look at each frame.

The daemon asks now and then. Sticks and triggers are compared with where they last were. A press
could fall between two looks, so it is caught through the decoder's `interest`, which every frame
is tested against anyway. The first press withdraws that interest until the next look.
"""

from typing import Literal

from padseatd.relay.decoder import DRIFT, Decoder

Use = Literal["used", "stirred", "still"]
"""`stirred` is input that was no use as far as one look can tell, such as drift."""

TRAVEL = 8000
"""An axis must have moved this far, and from or to a place beyond `DRIFT`."""


class UseWatch:
    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder
        self._on_gesture, decoder.on_gesture = decoder.on_gesture, self._on_buttons
        self._gesture_buttons = decoder.interest
        self._axes, self._frames, self._pressed = decoder.axes[:], decoder.frames, False
        self._set_interest()

    def rewired(self) -> None:
        """The relay has set the decoder's interest afresh, to the buttons of gestures."""
        self._gesture_buttons = self._decoder.interest
        self._set_interest()

    def look(self) -> Use:
        """What has happened since the last look."""
        decoder = self._decoder
        used = self._pressed or any(map(_has_travelled, self._axes, decoder.axes))
        stirred = decoder.frames != self._frames
        if used:
            self._axes = decoder.axes[:]
        self._frames, self._pressed = decoder.frames, False
        self._set_interest()
        return "used" if used else "stirred" if stirred else "still"

    def close(self) -> None:
        """The relay collects no cycles, so this one is undone by hand."""
        self._decoder.on_gesture = self._on_gesture

    def _set_interest(self) -> None:
        fresh_presses = 0 if self._pressed else ~self._decoder.buttons
        self._decoder.interest = self._gesture_buttons | fresh_presses

    def _on_buttons(self, before: int, buttons: int, moved: bool, microseconds: int) -> None:
        if buttons & ~before:
            self._pressed = True
            self._set_interest()
        if (before | buttons) & self._gesture_buttons:
            self._on_gesture(before, buttons, moved, microseconds)


def use_of(watches: list[UseWatch]) -> Use:
    """A Joy-Con is decoded in several ways at once, and each has a watch."""
    uses = [watch.look() for watch in watches]
    return "used" if "used" in uses else "stirred" if "stirred" in uses else "still"


def _has_travelled(start: int, end: int) -> bool:
    return abs(end - start) > TRAVEL and max(abs(start), abs(end)) > DRIFT
