"""The couch on the simulated back end."""

from dataclasses import replace

from padseatd import errors
from padseatd.devices.hardware.models import MODELS
from padseatd.protocol.input_event import EV_ABS, EV_KEY
from tests.couch.couch import Couch
from tests.waiting import eventually


class SimulatedCouch(Couch):
    def __init__(self, daemon):
        super().__init__(daemon.address)
        self.daemon = daemon

    def add(self, model="xbox360", serial="", **changes):
        node = replace(MODELS[model], description=replace(MODELS[model].description, **changes))
        parts = ["motion", "touchpad", "hidraw"] if model == "dualsense" else []
        pad = self.daemon.plug(
            replace(node, driver="") if changes else node, serial=serial, parts=parts
        )
        self.until(lambda state: pad.id in [known.id for known in state.devices])
        pad.nodes = [
            f"{self.device(pad).node}{suffix}" for suffix in ["", *(f"-{p}" for p in parts)]
        ]
        return pad

    def unplug(self, device):
        device.unplug()
        self.until(lambda state: device.id not in [known.id for known in state.devices], "gone")

    def configure(self, text):
        self.daemon.configure(text)

    def virtual(self, seat, of=None):
        eventually(lambda: self._has_virtual_pad(of or seat))
        eventually(lambda: not (of and self._has_virtual_pad(of + 1)))
        return FakeReader(self.daemon, seat)

    def hidden(self, device):
        return device.outputs()["hidden"]

    def is_grabbed(self, device):
        return device.outputs()["grabbed"]

    def motors(self, dualsense):
        playing = dualsense.outputs()["playing"]
        return tuple(sum(effect[motor] for effect in playing) >> 8 for motor in (0, 1))

    def _has_virtual_pad(self, seat):
        try:
            self.daemon.virtual_pad_events(seat)
        except errors.InvalidSeat:
            return False
        return True


class FakeReader:
    def __init__(self, daemon, seat):
        self._events = lambda: daemon.virtual_pad_events(seat)
        self._before = len(self._events())
        self.rumble = lambda strong, weak: daemon.rumble_virtual_pad(seat, strong, weak)

    @property
    def keys(self):
        return [event[1:] for event in self._events()[self._before :] if event[0] == EV_KEY]

    def axis(self, code):
        return {event[:2]: event[2] for event in self._events()}.get((EV_ABS, code), 0)
