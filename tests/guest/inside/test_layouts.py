"""Odd hardware, on the kernel's own drivers."""

import os
import subprocess
from pathlib import Path

import pytest

from padseatd.client import Button
from tests.guest.rig import system
from tests.guest.rig.uhid import BLUETOOTH, CALIBRATION, USB, GenericPad, HidDevice
from tests.waiting import eventually

pytestmark = pytest.mark.usefixtures("alice")


class CentredPad(HidDevice):
    """Its Z and Rz rest in the middle, and it is silent until a button is pressed."""

    DESCRIPTOR = bytes.fromhex(
        "0501 0905 a101 1500 26ff00 7508 9506 1930 2935 8102"
        "0509 0901 0902 0904 0905 2501 7501 9504 8102 8101 c0"
    )

    def __init__(self):
        super().__init__("Acme Pad", USB, 0x1234, 0x5678, self.DESCRIPTOR)

    def report(self):
        self.input(bytes([128] * 6 + [self.buttons & 0b11]))


class DualShockDongle(HidDevice):
    DESCRIPTOR = bytes.fromhex(
        "0501 0905 a101 0600ff 1500 26ff00 7508 8501 0920 953f 8102 8505 0921 951f 9102 c0"
    )
    LAST_PART = "leds/*:global"

    def __init__(self):
        self.colours, self.has_pad = [None], True
        super().__init__("DUALSHOCK 4 USB Wireless Adaptor", USB, 0x054C, 0x0BA0, self.DESCRIPTOR)

    def report(self):
        state = bytearray((b"\x01" + self._sticks() + self._hat_and_buttons()).ljust(64, b"\0"))
        state[31] = 0 if self.has_pad else 0b100
        self.input(state)

    def feature(self, number):
        size = {0x02: 37, 0x12: 16, 0xA3: 49}[number]
        return (bytes([number]) + CALIBRATION * (number == 0x02)).ljust(size, b"\0")

    def output(self, report):
        if report[1] & 0x02:
            self.colours.append(tuple(report[6:9]))


class Wii(HidDevice):
    """A Wii Remote, or with the right extension id a Wii U Pro Controller."""

    DESCRIPTOR = bytes.fromhex(
        "0501 0905 a101 0600ff 1500 26ff00 7508 9515"
        "8520 0901 8100 8521 0901 8100 8522 0901 8100 8534 0901 8100 c0"
    )
    LAST_PART = "power_supply/*"
    PRO = bytes.fromhex("0000a4200120")

    def __init__(self, serial, extension=b""):
        self._extension = extension
        super().__init__("Nintendo RVL-CNT-01", BLUETOOTH, 0x057E, 0x0306, self.DESCRIPTOR, serial)

    def report(self):
        buttons = [0xFF, 0xFF ^ 0x40 * (Button.SOUTH in self.buttons), 0xFF]
        self._send(0x34, b"\x00\x08" * 4 + bytes(buttons))

    def output(self, report):
        if report[0] == 0x15:  # Its status, with the battery at 60 percent.
            self._send(0x20, bytes([2 * bool(self._extension), 0, 0, 153]))
        elif report[0] == 0x16:  # A write to its memory.
            self._send(0x22, b"\x16")
        elif report[0] == 0x17:  # A read, which fails unless it is of the extension's id.
            is_id = self._extension and report[2] == 0xA4
            self._send(0x21, (b"\x50" if is_id else b"\x07") + report[3:5] + self._extension)

    def _send(self, number, data):
        self.input(bytes([number, 0, 0]) + data.ljust(19, b"\0"))


class Flydigi:
    """A USB device with a pad on one interface, and a vendor's reports on another."""

    ROOT = Path("/sys/kernel/config/usb_gadget/flydigi")
    VENDOR = bytes.fromhex("06a0ff 0901 a101 0920 1500 26ff00 7508 9520 8102 c0")

    def __init__(self):
        system.run("modprobe dummy_hcd num=2; modprobe -a libcomposite usbhid")
        (self.ROOT / "configs/c.1").mkdir(parents=True)
        (self.ROOT / "idVendor").write_text("0x37d7")
        (self.ROOT / "idProduct").write_text("0x2501")
        for number, descriptor in enumerate([GenericPad.DESCRIPTOR, self.VENDOR]):
            (function := self.ROOT / f"functions/hid.{number}").mkdir()
            (function / "report_length").write_text("32")
            (function / "report_desc").write_bytes(descriptor)
            (self.ROOT / f"configs/c.1/hid.{number}").symlink_to(function)
        (self.ROOT / "UDC").write_text("dummy_udc.0")

    @property
    def hidraw(self):
        nodes = Path("/sys/bus/hid/devices").glob("0003:37D7:*/hidraw/*")
        return [f"/dev/{node.name}" for node in nodes if os.path.exists(f"/dev/{node.name}")]

    def destroy(self):
        (self.ROOT / "UDC").write_text("\n")
        command = "rm configs/c.1/hid.*; rmdir configs/c.1 functions/* $PWD"
        subprocess.run(command, shell=True, cwd=self.ROOT, check=True)


def test_triggers_that_first_report_at_the_join_come_to_rest(couch):
    pad = couch.join(couch.plug(CentredPad()), 1)
    eventually(lambda: "did not rest at zero" in couch.device(pad).rule)
    couch.drives(pad, 1, Button.EAST)
    assert (couch.input(1).left_trigger, couch.input(1).right_trigger) == (0, 0)


def test_the_dualshock_4_dongle_shows_the_seat_again_after_its_pad_returns(couch):
    dongle, red = couch.plug(DualShockDongle()), (128, 0, 0)
    couch.do(couch.client.assign(2, dongle.id))
    eventually(lambda: dongle.colours[-1] == red, lambda: dongle.colours)
    before = len(dongle.colours)
    dongle.report()
    eventually(lambda: {*dongle.colours[before:]} - {red}, "the driver sets its own colour")
    eventually(lambda: dongle.colours[-1] == red, lambda: dongle.colours)


def test_a_wii_u_pro_has_a_serial_and_a_battery_and_a_remote_is_left_to_dolphin(couch):
    system.run("modprobe hid-wiimote")
    pro = couch.plug(Wii("18:2a:7b:00:00:01", Wii.PRO))
    remote = couch.keep(Wii("18:2a:7b:00:00:02"))
    couch.join(pro, 1)
    couch.until(lambda state: state.seat(1).battery == 60, "the battery is read")
    assert couch.device(pro).trusted_serial
    couch.until(lambda state: any("Dolphin" in (d.note or "") for d in state.devices))
    eventually(lambda: {Path(node).group() for node in pro.nodes} == {"padseatd"})
    eventually(lambda: "padseatd" not in {Path(node).group() for node in remote.nodes})


def test_a_flydigis_vendor_interface_is_hidden_with_its_pad_and_opened_with_it(couch):
    pad = couch.keep(Flydigi())
    couch.until(lambda state: any(d.vendor == 0x37D7 and d.managed for d in state.devices))
    eventually(lambda: len(pad.hidraw) == 2)
    system.run("udevadm settle")

    def hidden():
        return [Path(node).group() == "padseatd" for node in pad.hidraw]

    eventually(lambda: hidden() == [True, True], hidden)
    couch.configure('devices.exempt = "37d7:*"')
    eventually(lambda: hidden() == [False, False], hidden)
