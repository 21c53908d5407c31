"""The installed service with a client on it, and whatever a test has plugged in."""

import errno
import os
from contextlib import suppress
from pathlib import Path

import evdev
from evdev import ecodes, ff

from padseatd import errors
from tests.couch.couch import Couch
from tests.guest.rig import system
from tests.guest.rig.uhid import DualSense
from tests.guest.rig.uinput import UinputDevice
from tests.waiting import eventually

CONFIG = Path("/etc/padseatd/config.toml")
MAPPINGS = [Path("/etc/padseatd/gamecontrollerdb.txt"), Path("/var/lib/padseatd/mappings.txt")]


class KernelCouch(Couch):
    def __init__(self):
        super().__init__()
        self._things = []

    def add(self, model="xbox360", serial="", **changes):
        return self.plug(
            DualSense(serial) if model == "dualsense" else UinputDevice(model, **changes)
        )

    def virtual(self, seat, of=None):
        return self.keep(Reader(system.event_node(self.virtual_pads(of)[seat])))

    def hidden(self, device):
        system.run("udevadm settle")
        return sorted(set(device.nodes) - set(system.can_open("alice", device.nodes)))

    def is_grabbed(self, device):
        reader = Reader(device.node)
        try:
            return reader.is_grabbed_by_another()
        finally:
            reader.destroy()

    def motors(self, dualsense):
        return dualsense.motors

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

    def virtual_pads(self, count=None):
        """Wait until there are this many, with their sensors, and udev has announced them.

        By default there is one for each pad that is plugged in, or with "always" for each seat.
        """

        def are_all_there():
            return len(system.virtual_pads()) == (self._pads_due() if count is None else count)

        # The count is also right just before the pads are made again, as for spare buttons.
        eventually(
            lambda: are_all_there() and (count == 0 or (self._settle() and are_all_there())),
            lambda: f"{count=} virtual pads: {system.virtual_pads()}",
        )
        if any("0003:045E:" in str(device) for device in system.virtual_pads().values()):
            eventually(
                lambda: self._sensors_due() <= system.virtual_pads("motion").keys(), "their sensors"
            )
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
        system.forgive_failures()
        leftovers = [path for path in [CONFIG, *MAPPINGS] if path.exists()]
        for path in leftovers:
            path.unlink()
        if not self.poll().connected or not system.daemon_pids():
            system.run("systemctl reset-failed padseatd; systemctl start padseatd")
        self.until(lambda state: not any(map(_was_plugged_in, state.devices)))
        if leftovers:
            self.do(self.client.reload())
        self.do(self.client.reset(force=True))
        self.until(lambda state: not state.players)
        # The next test would take a pad with spare buttons for its own, and then see it remade.
        eventually(lambda: not any(map(has_spares, system.virtual_pads().values())))
        self.forget()

    def _settle(self):
        """An empty override changes nothing, and returns once the daemon has done with the pads."""
        with suppress(errors.NotRunning):
            self.do(self.client.override_pads())
            return True
        return False

    def _pads_due(self):
        state = self.poll().snapshot
        if _has_every_seat_a_pad():
            return len(state.seats)
        waiting = [d for d in state.devices if d.managed and d.kind != "keyboard" and not d.seat]
        held = [seat.seat for seat in state.players]
        return min(len(state.seats), max([len(held) + len(waiting), *held]))

    def _sensors_due(self):
        if _has_every_seat_a_pad():
            return set(system.virtual_pads())
        devices = self.poll().snapshot.devices
        return {d.seat for d in devices if d.seat and d.driver in ("playstation", "nintendo")}

    def _find(self, node):
        return next((known for known in self.poll().snapshot.devices if known.node == node), None)


def _has_every_seat_a_pad():
    return CONFIG.is_file() and 'virtual_pads = "always"' in CONFIG.read_text()


def has_spares(virtual_pad):
    with suppress(OSError):  # It has gone.
        return f",{ecodes.BTN_TRIGGER_HAPPY1:X}," in (virtual_pad / "modalias").read_text()
    return False


def _was_plugged_in(device):
    """The next test's device would get its node, and be taken for it."""
    return device.kind in ("gamepad", "joystick") or not Path(device.node).exists()


class Reader:
    """Another program with an event node open."""

    def __init__(self, node):
        self.device = evdev.InputDevice(node)
        self._keys = []
        self._effect = -1

    @property
    def keys(self):
        """The code and value of every key event so far."""
        with suppress(BlockingIOError):
            while True:
                self._keys += [(e.code, e.value) for e in self.device.read() if e.type == 1]
        return self._keys

    def axis(self, code):
        return self.device.absinfo(code).value

    def rumble(self, strong, weak):
        """Without end. Zeros stop it."""
        # The kernel's own mixer would not stop an effect that has only just changed.
        if strong or weak:
            kind = ff.EffectType(ff_rumble_effect=ff.Rumble(strong, weak))
            effect = ff.Effect(ecodes.FF_RUMBLE, self._effect, 0, u=kind)
            self._effect = self.device.upload_effect(effect)
        self.device.write(ecodes.EV_FF, self._effect, int(bool(strong or weak)))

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
