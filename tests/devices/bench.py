"""Drives a layout through the real decoder."""

from padseatd.devices.layouts.layout import SPARES, TARGETS, rules_for
from padseatd.protocol.input_event import EV_ABS, EV_KEY, pack_frame
from padseatd.protocol.pad import AXIS_MAX, AXIS_MIN, Axis, button_names
from padseatd.relay.decoder import Decoder
from tests.devices.catalogue import DPAD, FACE, STICKS, TRIGGERS


class Bench:
    """Each method sends one frame, and returns every control that is then away from rest."""

    def __init__(self, node, layout):
        self.axes = node.description.axes
        self.decoder = Decoder(rules_for(layout.bindings, node.description), lambda *_: None)

    def key(self, code, value=1):
        return self.send([(EV_KEY, code, value)])

    def axis(self, code, value):
        return self.send([(EV_ABS, code, value)])

    def send(self, events):
        assert self.decoder.consume(pack_frame(events))
        axes = {axis.name.lower(): value for axis in Axis if (value := self.decoder.axes[axis])}
        buttons = self.decoder.buttons
        spares = [spare for spare in SPARES if buttons & TARGETS[spare]]
        return dict.fromkeys(button_names(buttons) + spares, True) | axes

    def tap(self, code):
        pressed = self.key(code)
        assert self.key(code, 0) == {}
        return pressed

    def check(self, pad):
        """Every control reaches its ends, moves nothing else, and comes back to rest."""
        wiring = [code if code == "." else f"k{code}" for code in pad.face.split()]
        wiring += f"{pad.sticks} {pad.triggers} {pad.dpad}".split()
        for target, word in zip(FACE + STICKS + TRIGGERS + DPAD, wiring, strict=True):
            if word != ".":
                self._check_control(target, word)

    def _check_control(self, target, word):
        code = int(word.strip("k+-~"))
        full = AXIS_MAX if isinstance(TARGETS[target], Axis) else True
        if word[0] == "k":
            assert self.tap(code) == {target: full}
            return
        low, high = self.axes[code][:2]
        rest = low if target in TRIGGERS else (low + high + 1) // 2
        if word[-1] == "~" or word[0] == "-":
            low, high = high, low
        assert self.axis(code, high) == {target: full}
        if target in STICKS:
            assert self.axis(code, low) == {target: AXIS_MIN}
        assert self.axis(code, rest) == {}
