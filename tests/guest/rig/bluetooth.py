"""Bluetooth pads under the real bluetoothd, with no radio.

btvirt makes two linked controllers. bluetoothd keeps one, and the pad takes the other. btvirt
confuses a second link with the first, so each pad brings an adapter of its own.

    pad = couch.keep(BluetoothXbox())     # or BluetoothDualSense(), which is classic
    pad.enter_pairing_mode()
    couch.do(couch.client.pair())
"""

import asyncio
import fcntl
import json
import shutil
import socket
import subprocess
import threading
from functools import cache
from pathlib import Path

from padseatd.client.background import BackgroundLoop
from tests.guest.rig import system
from tests.guest.rig.uhid import BLUETOOTH, DualSense, HidDevice, WirelessXboxOne
from tests.waiting import DEADLINE, eventually

KEYBOARD = bytes.fromhex("0501 0906 a101 8507 0507 1900 2965 1500 2565 7508 9501 8100 c0")
"""A report descriptor's collection of one key at a time, as report 7."""

_AF_BLUETOOTH, _HCI, _HCIDEVDOWN = 31, 1, 0x400448CA


@cache
def start_bluez():
    # Without the ciphers, the first controller's reset times out.
    system.run("modprobe -a hci_vhci algif_hash algif_skcipher cmac; systemctl start bluetooth")


def known(interface):
    """What bluetoothd says of each Adapter1 or Device1, by its path."""
    ask = "call org.bluez / org.freedesktop.DBus.ObjectManager GetManagedObjects"
    (objects,) = json.loads(system.output(f"busctl --json=short {ask}"))["data"]
    return {
        path: {name: value["data"] for name, value in interfaces[f"org.bluez.{interface}"].items()}
        for path, interfaces in objects.items()
        if f"org.bluez.{interface}" in interfaces
    }


def set_property(path, interface, name, value):
    system.run(f"busctl set-property org.bluez {path} org.bluez.{interface} {name} b {int(value)}")


def _controllers():
    return {int(path.name[3:]) for path in Path("/sys/class/bluetooth").glob("hci[0-9]")}


class OverBluetooth(HidDevice):
    """Takes uhid's place under one of its pads, whose reports then go through bluetoothd."""

    CLASSIC = False
    INPUT_REPORTS = (1, 7)

    def __init__(self, name, bus, vendor, product, descriptor, serial="", phys=""):
        from tests.guest.rig import radio  # bumble takes a long time to import.

        super(HidDevice, self).__init__()
        self.name, self.ids, self.descriptor = name, (vendor, product, 0x0100), descriptor
        self.radio = (radio.Classic if self.CLASSIC else radio.LowEnergy)(self)
        self._background, self._gone = BackgroundLoop(), threading.Event()
        self._typist = None
        start_bluez()
        before = _controllers()
        self._btvirt = subprocess.Popen(["btvirt", "-l2"], stdout=subprocess.DEVNULL)
        eventually(lambda: len(_controllers() - before) == 2, "btvirt makes two controllers")
        self._indices = hosts, ours = sorted(_controllers() - before)
        self.adapter, taken = f"/org/bluez/hci{hosts}", f"/org/bluez/hci{ours}"
        eventually(
            lambda: all(known("Adapter1").get(p, {}).get("Powered") for p in (self.adapter, taken)),
            "bluetoothd powers both",
        )
        self.host = self.adapter_state["Address"]
        with socket.socket(_AF_BLUETOOTH, socket.SOCK_RAW, _HCI) as raw:
            fcntl.ioctl(raw, _HCIDEVDOWN, ours)  # The kernel hands over only one that is down.
        self.serial = self.do(self.radio.start(ours))

    def do(self, work):
        return self._background.submit(asyncio.wait_for(work, DEADLINE)).result()

    @property
    def adapter_state(self):
        return known("Adapter1")[self.adapter]

    @property
    def path(self):
        return f"{self.adapter}/dev_{self.serial.upper().replace(':', '_')}"

    @property
    def state(self):
        """Its properties in bluetoothd. There are none if that does not know it."""
        devices = known("Device1").values()
        return next((own for own in devices if own["Address"].lower() == self.serial), {})

    @property
    def syspath(self):
        """Its HID device, which is a new one for each connection."""
        alike = f"{BLUETOOTH:04X}:{self.ids[0]:04X}:{self.ids[1]:04X}.*"
        for path in Path("/sys/bus/hid/devices").glob(alike):
            if self.serial in system.run(f"cat {path}/uevent", check=False).stdout.lower():
                return path.resolve()
        return Path("/nonexistent")

    def listed_by(self, couch):
        """Wait until the daemon has the pad's present connection, and take its id for that."""
        couch.until(lambda _: couch.id_of(self), f"{self.name} is listed")
        self.id = couch.id_of(self)
        return self

    def enter_pairing_mode(self):
        self.do(self.radio.enter_pairing_mode())

    def wake(self):
        self.do(self.radio.wake())

    def sleep(self):
        self.do(self.radio.sleep())

    def pair_to_a_console(self):
        self.do(self.radio.forget_host())
        self.sleep()

    def input(self, report):
        async def send():
            self.radio.send(report)

        self._background.submit(send())

    def type(self):
        self.input(b"\x07\x04")
        self.input(b"\x07\x00")

    def keep_typing(self):
        def run():
            while not self._gone.wait(0.1):
                self.type()

        self._typist = threading.Thread(target=run, daemon=True)
        self._typist.start()

    def destroy(self):
        self._gone.set()
        if self._typist:
            self._typist.join()
        self.do(self.radio.stop())
        self._background.close(lambda: None)
        self._btvirt.terminate()
        self._btvirt.wait()
        eventually(lambda: self.adapter not in known("Adapter1"), "the adapter goes")
        eventually(lambda: _controllers().isdisjoint(self._indices), "its controllers go")
        # The next pad gets the same addresses.
        shutil.rmtree(f"/var/lib/bluetooth/{self.host}", ignore_errors=True)
        Path("/var/lib/padseatd/no-keys", self.serial).unlink(missing_ok=True)


class BluetoothXbox(WirelessXboxOne, OverBluetooth):
    """Low Energy. Like the real one, it declares a whole keyboard."""

    DESCRIPTOR = WirelessXboxOne.DESCRIPTOR + KEYBOARD

    def __init__(self):
        super().__init__("")


class BluetoothDualSense(DualSense, OverBluetooth):
    CLASSIC = True

    def __init__(self):
        super().__init__("", BLUETOOTH)


class Typist(OverBluetooth):
    """It says that it is a pad, and has a pad's controls. It is a keyboard too, and types."""

    def __init__(self, classic=False):
        self.CLASSIC = classic
        super().__init__("Innocent Pad", BLUETOOTH, 0x1209, 0x0002, BluetoothXbox.DESCRIPTOR)
        self.keep_typing()

    def report(self):
        """It is never played on."""
