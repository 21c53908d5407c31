"""The installed service with a client on it, and whatever a test has plugged in."""

import errno
import os
from contextlib import suppress
from pathlib import Path

import evdev

from padseatd.cli.output import seat_table
from padseatd.client import Button, FrameClient
from tests.guest.rig import system
from tests.waiting import eventually

CONFIG = Path("/etc/padseatd/config.toml")
MAPPINGS = [Path("/etc/padseatd/gamecontrollerdb.txt"), Path("/var/lib/padseatd/mappings.txt")]


class Couch:
    def __init__(self):
        self.seats = FrameClient(wait=True)
        self.client = self.seats.client
        self._things = []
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

    def keep(self, thing):
        """It is destroyed at the end of the test."""
        self._things.append(thing)
        return thing

    def plug(self, device):
        self.keep(device)
        node = device.node
        self.until(lambda _: self._find(node), f"{node} of {device.nodes} is listed")
        device.id = self._find(node).id
        return device

    def device(self, device):
        return next(known for known in self.poll().snapshot.devices if known.id == device.id)

    def id_of(self, device):
        known = self._find(device.node)
        return known.id if known else None

    def pull(self, device):
        """Unplug, and do not wait for the daemon to notice."""
        self._things.remove(device)
        device.destroy()

    def unplug(self, device):
        self.pull(device)
        self.until(lambda state: device.id not in [known.id for known in state.devices], "gone")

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

    def virtual_pads(self, count=4):
        """Wait until there are this many, each announced by udev."""
        eventually(lambda: len(system.virtual_pads()) == count, f"{count} virtual pads")
        system.run("udevadm settle")
        return system.virtual_pads()

    def configure(self, text):
        CONFIG.write_text(text)
        self.do(self.client.reload())

    def pull_all(self):
        while self._things:
            self._things.pop().destroy()

    def clear(self):
        self.pull_all()
        leftovers = [path for path in [CONFIG, *MAPPINGS] if path.exists()]
        for path in leftovers:
            path.unlink()
        if not self.poll().connected or not system.daemon_pids():
            system.run("systemctl reset-failed padseatd; systemctl start padseatd")
        self.until(lambda state: not any(d.kind in ("gamepad", "joystick") for d in state.devices))
        if leftovers:
            self.do(self.client.reload())
        self.do(self.client.reset(force=True))
        self.until(lambda state: not state.players)
        self.forget()

    def _find(self, node):
        return next((known for known in self.poll().snapshot.devices if known.node == node), None)


class Reader:
    """Another program with an event node open."""

    def __init__(self, node):
        self.device = evdev.InputDevice(node)
        self._keys = []

    @property
    def keys(self):
        """The code and value of every key event so far."""
        with suppress(BlockingIOError):
            while True:
                self._keys += [(e.code, e.value) for e in self.device.read() if e.type == 1]
        return self._keys

    def axis(self, code):
        return self.device.absinfo(code).value

    def is_grabbed_by_another(self):
        try:
            self.device.grab()
        except OSError as error:
            assert error.errno == errno.EBUSY
            return True
        self.device.ungrab()
        return False

    def destroy(self):
        if self.device.fd >= 0:
            os.close(self.device.fd)
            self.device.fd = -1
