"""A daemon with a client on it, and whatever a test has plugged in, on either back end."""

from abc import ABC, abstractmethod

from padseatd.cli.output import seat_table
from padseatd.client import Button, FrameClient
from tests.waiting import eventually


class Couch(ABC):
    def __init__(self, bus=None):
        self.seats = FrameClient(bus, wait=True)
        self.client = self.seats.client
        self._events = []
        self._edges = {}

    def do(self, call):
        return self.seats.submit(call).result()

    def poll(self):
        frame = self.seats.poll()
        self._events += frame.events
        for seat, pad in frame.pads.items():
            self._edges.setdefault(seat, []).extend(pad.edges)
        return frame

    def until(self, condition, what=None):
        """Wait until the snapshot meets the condition."""

        def met():
            frame = self.poll()
            return frame.connected and condition(frame.snapshot)

        eventually(met, lambda: f"{what}\n{seat_table(self.poll().snapshot)}\n{self.story()}")
        return self.poll().snapshot

    def input(self, seat):
        return self.poll().pads[seat].state

    def edges(self, seat):
        self.poll()
        return self._edges[seat]

    def events(self, name):
        self.poll()
        return [event for event in self._events if event.event == name]

    def story(self):
        self.poll()
        dull = ("DevicesChanged", "SeatChanged", "LeadChanged")
        return [(event.event, event.seat) for event in self._events if event.event not in dull]

    def forget(self):
        self.poll()
        self._events.clear()
        self._edges.clear()

    def device(self, device):
        return next(known for known in self.poll().snapshot.devices if known.id == device.id)

    def join(self, pad, seat):
        pad.tap(Button.SOUTH)
        self.until_seated(pad, seat)
        return pad

    def until_seated(self, pad, seat):
        self.until(lambda state: state.seat(seat).device == pad.id, f"{pad.id} in seat {seat}")

    def drives(self, pad, seat, button=Button.WEST):
        """Check that a press on the pad comes out of this seat's stream and of no other."""
        pad.press(button)
        eventually(lambda: self.input(seat).buttons == button, f"seat {seat} shows {button!r}")
        assert [n for n, other in self.poll().pads.items() if other.state.buttons] == [seat]
        pad.release(button)
        eventually(lambda: not self.input(seat).buttons, f"seat {seat} is released")

    @abstractmethod
    def add(self, model="xbox360", serial="", **changes):
        """Plug in one of `MODELS`, with changes to its description. A DualSense has its parts."""

    @abstractmethod
    def unplug(self, device): ...

    @abstractmethod
    def configure(self, text): ...

    @abstractmethod
    def virtual(self, seat, of=None):
        """Open the seat's virtual pad as a game would: `keys`, `axis` and `rumble`.

        With `of`, first wait until there are exactly so many.
        """

    @abstractmethod
    def hidden(self, device):
        """The device's nodes that a player's programs cannot open."""

    @abstractmethod
    def is_grabbed(self, device): ...

    @abstractmethod
    def motors(self, dualsense):
        """The strong and the weak one, from 0 to 255."""
