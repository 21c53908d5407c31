"""Xbox 360 hardware as a USB gadget on a loop-back controller, for the real xpad driver."""

import os
import struct
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

from padseatd.protocol.pad import Axis, Button
from tests.guest.rig.device import ReportingPad
from tests.waiting import eventually

_BITS = [
    *(Button.DPAD_UP, Button.DPAD_DOWN, Button.DPAD_LEFT, Button.DPAD_RIGHT),
    *(Button.START, Button.SELECT, Button.LEFT_STICK, Button.RIGHT_STICK),
    *(Button.LEFT_SHOULDER, Button.RIGHT_SHOULDER, Button.GUIDE, 0),
    *(Button.SOUTH, Button.EAST, Button.WEST, Button.NORTH),
]
WIRED, WIRELESS = 0x01, 0x81


class Gadget:
    """One USB device on port 0 or 1, with an interface for each pad."""

    def __init__(self, port, product, serial, protocol, interfaces):
        subprocess.run(
            "modprobe dummy_hcd num=2; modprobe -a libcomposite xpad", shell=True, check=True
        )
        self.bus = next(Path(f"/sys/devices/platform/dummy_hcd.{port}").glob("usb*"))
        self.received = [[] for _ in range(interfaces)]
        self._root = root = Path(f"/sys/kernel/config/usb_gadget/pad{port}")
        self._mount = Path(f"/run/gadget{port}")
        for folder in ("", "strings/0x409", "configs/c.1", f"functions/ffs.pad{port}"):
            (root / folder).mkdir()
        attributes = {"idVendor": "0x045e", "idProduct": hex(product), "bcdDevice": "0x0114"}
        attributes |= {"strings/0x409/serialnumber": serial, "max_speed": "full-speed"}
        for name, value in attributes.items():
            (root / name).write_text(value)
        (root / "configs/c.1/pad").symlink_to(root / f"functions/ffs.pad{port}")
        subprocess.run(["mount", "-m", "-t", "functionfs", f"pad{port}", self._mount], check=True)
        self._fds = [os.open(self._mount / "ep0", os.O_RDWR)]
        os.write(self._fds[0], _descriptors(protocol, interfaces))
        os.write(self._fds[0], struct.pack("<4I", 2, 16, 0, 0))  # no strings
        self._fds += [
            os.open(self._mount / f"ep{n}", os.O_RDWR) for n in range(1, 2 * interfaces + 1)
        ]
        self._readers = [
            threading.Thread(target=self._receive, args=(n,), daemon=True)
            for n in range(interfaces)
        ]
        (root / "UDC").write_text(f"dummy_udc.{port}")
        # Configuring resets the endpoints once for each interface, which would end a read.
        self.interface(interfaces - 1)
        for reader in self._readers:
            reader.start()

    def interface(self, number):
        return eventually(lambda: next(self.bus.glob(f"*/*:1.{number}/driver"), None)).parent

    def send(self, interface, data):
        os.write(self._fds[1 + 2 * interface], data)

    def destroy(self):
        (self._root / "UDC").write_text("\n")
        for reader in self._readers:
            reader.join()
        for fd in reversed(self._fds):
            os.close(fd)
        subprocess.run(["umount", self._mount], check=True)
        (self._root / "configs/c.1/pad").unlink()
        for folder in ("configs/c.1", "functions/*", "strings/0x409"):
            next(self._root.glob(folder)).rmdir()
        self._root.rmdir()

    def _receive(self, interface):
        with suppress(OSError):  # The cable is pulled.
            while True:
                self.received[interface].append(os.read(self._fds[2 + 2 * interface], 32))


class _XboxPad(ReportingPad):
    def state(self):
        bits = sum(1 << index for index, button in enumerate(_BITS) if self.buttons & button)
        triggers = (round(255 * self.axes[axis]) for axis in list(Axis)[4:])
        sticks = (round(32767 * self.axes[axis]) * (-1) ** axis for axis in list(Axis)[:4])
        return struct.pack("<BBH2B4h6x", 0, 20, bits, *triggers, *sticks)


class WiredXbox(_XboxPad):
    def __init__(self, port, serial):
        super().__init__()
        self._gadget = Gadget(port, 0x028E, serial, WIRED, 1)
        self.find_syspath(lambda: [self._gadget.interface(0)])

    @property
    def shown_seat(self):
        commands = [packet[2] for packet in self._gadget.received[0] if packet[:2] == b"\x01\x03"]
        return commands[-1] - 5 if commands else None

    @property
    def motors(self):
        packets = [packet for packet in self._gadget.received[0] if packet[:2] == b"\x00\x08"]
        return tuple(packets[-1][3:5]) if packets else (0, 0)

    def report(self):
        self._gadget.send(0, self.state())

    def destroy(self):
        self._gadget.destroy()


class Receiver(Gadget):
    def __init__(self):
        super().__init__(0, 0x0719, "FE3A91C0", WIRELESS, 3)


class WirelessXbox(_XboxPad):
    def __init__(self, receiver, slot):
        super().__init__()
        self._receiver, self._slot = receiver, slot
        receiver.send(slot, b"\x08\x80")
        self.find_syspath(lambda: [receiver.interface(slot)])

    @property
    def shown_seat(self):
        packets = self._receiver.received[self._slot]
        commands = [packet[3] for packet in packets if packet[:3] == b"\x00\x00\x08"]
        return commands[-1] - 0x45 if commands else None

    def report(self):
        self._receiver.send(self._slot, b"\x00\x01\x00\xf0" + self.state() + bytes(5))

    def destroy(self):
        self._receiver.send(self._slot, b"\x08\x00")
        eventually(lambda: not self.nodes, "the driver removes the pad")


def _descriptors(protocol, interfaces):
    body = b""
    for number in range(interfaces):
        body += bytes([9, 4, number, 0, 2, 0xFF, 0x5D, protocol, 0])
        for address in (0x80 | 2 * number + 1, 2 * number + 2):
            body += struct.pack("<4BHB", 7, 5, address, 3, 32, 4)
    return struct.pack("<4I", 3, 16 + len(body), 1, 3 * interfaces) + body
