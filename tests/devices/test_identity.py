from dataclasses import replace

import pytest

from padseatd.devices.node import Range
from padseatd.devices.recognition import identity
from tests.devices.catalogue import PADS, changed

WIRED, WIRELESS = PADS["xbox 360"].node, PADS["dualsense"].node
MAC = "a8:c9:fb:ab:c1:87"


@pytest.mark.parametrize("uniq", [MAC, MAC.upper(), "A8-C9-FB-AB-C1-87", f" {MAC} "])
def test_an_address_has_one_form(uniq):
    assert identity.serial_of(replace(WIRELESS, uniq=uniq)) == MAC


@pytest.mark.parametrize("serial", ["08FEC93", "7EED87D5E1A2", "3033363030313539353136383438"])
def test_a_wired_pads_usb_serial_is_trusted(serial):
    assert identity.serial_of(replace(WIRED, usb_serial=serial)) == serial.lower()


@pytest.mark.parametrize(
    "serial",
    [
        *("00:00:00:00:00:00", "000000000001", "FF:FF:FF:FF:FF:FF", "XXXXXXXXXX", "12340000"),
        *("0123456789AB", "1.00", "N/A", "noserial", "Default string", "USB Gamepad"),
    ],
)
def test_a_placeholder_is_not_trusted(serial):
    node = replace(WIRED, uniq=serial)
    assert identity.serial_of(node) == ""
    assert identity.serial_doubt(node) == "its serial is a placeholder"


@pytest.mark.parametrize("serial", ["", " ", "::"])
def test_a_blank_serial_is_none(serial):
    assert identity.serial_doubt(replace(WIRED, uniq=serial)) == "it has no serial"


@pytest.mark.parametrize(
    "node",
    [
        replace(WIRED, on_adapter=True),
        changed(WIRED, product=0x02A1),
        changed(WIRED, vendor=0x054C, product=0x0BA0),
        changed(WIRED, name="MAYFLASH GameCube Adapter"),
        changed(WIRED, name="2.4G Pad"),
    ],
)
def test_a_receivers_serial_is_not_trusted(node):
    node = replace(node, uniq="E02F1950")
    assert identity.serial_of(node) == ""
    assert "receiver" in identity.serial_doubt(node)


@pytest.mark.parametrize("serial", ["SN30-Pro", "8BitDo SN30 Pro v2"])
def test_a_model_name_is_not_trusted(serial):
    node = replace(changed(WIRED, name="8BitDo SN30 Pro"), uniq=serial)
    assert identity.serial_doubt(node) == "its serial is its model name"


@pytest.mark.parametrize("name", ["C1", "", "BlueRetro Adapter"])
def test_a_bluetooth_address_is_trusted_whatever_the_name(name):
    assert identity.serial_of(replace(changed(WIRELESS, name=name), uniq=MAC)) == MAC


@pytest.mark.parametrize(
    ("name", "uniq"),
    [
        ("Sunshine PS5 (virtual) pad", "3c:71:5e:9d:20:b0"),
        ("Wolf DualSense (virtual) pad", MAC),
        ("Wireless Controller", "02:00:00:00:00:1f"),
        ("Wireless Controller", "C0:13:37:DA:DB:AB"),
    ],
)
def test_an_address_that_software_made_up_is_not_trusted(name, uniq):
    assert identity.serial_of(replace(changed(WIRELESS, name=name), uniq=uniq)) == ""


@pytest.mark.parametrize(
    ("vendor", "uniq", "trusted"),
    [
        (0x2341, "HIDAF", False),
        (0x1234, "CHIDJB", False),
        (0x2341, "NES/SNES to USB", False),
        (0x16C0, "example.org:stick", False),
        (0x2E8A, "E6614103E7452D2F", True),
    ],
)
def test_of_a_hobby_board_only_its_chips_number_is_trusted(vendor, uniq, trusted):
    assert bool(identity.serial_of(replace(changed(WIRED, vendor=vendor), uniq=uniq))) == trusted


def test_only_usb_has_ports():
    assert identity.port_of(replace(WIRED, phys="usb-0000:00:14.0-1.2/input3")) == (
        "usb-0000:00:14.0-1.2"
    )
    assert identity.port_of(replace(WIRELESS, phys=MAC)) == ""


def test_a_description_counts_ranges_but_not_their_tuning():
    spans = [Range(0, 255), Range(0, 255, 1, 15), Range(0, 1023)]
    plain, tuned, wider = (changed(WIRED, ranges=((0, s),)).description.digest for s in spans)
    assert plain == tuned != wider
