"""Pads that other software has made or taken, as their programs' source describes them."""

from dataclasses import replace

import pytest

from padseatd.client import Button
from padseatd.devices.hardware import sysfs
from padseatd.devices.hardware.models import MODELS
from padseatd.devices.layouts.mappings import Mappings
from padseatd.devices.recognition.classify import Classifier
from padseatd.devices.recognition.other_software import how_withheld
from tests.devices.fake_sysfs import bound, input_device, write

UINPUT = "/sys/devices/virtual/input/input9"
USB = "/sys/devices/pci0000:00/usb1/1-1/1-1:1.0/input/input9"
XBOX, DUALSENSE, KEYBOARD = (MODELS[name] for name in ("xbox360", "dualsense", "keyboard"))


def xbox(key=UINPUT, phys="", **changes):
    return replace(XBOX, key=key, phys=phys, description=replace(XBOX.description, **changes))


def judge(node, *adopt):
    return Classifier(Mappings("user"), Button.SOUTH, adopt=adopt).judge(node)


LEFT_ALONE = {
    "InputPlumber's 360 pad": xbox(version=1),
    "its Elite": xbox(name="Microsoft X-Box One Elite 2 pad", product=0x0B00, version=1),
    "its Series pad": xbox(name="Microsoft Xbox Series S|X Controller", product=0x0B12, version=1),
    "its DualSense": replace(DUALSENSE, beside_inputplumber=True),
    "Handheld Daemon's uinput pad": xbox(phys="phys-hhd-main"),
    "its HID pad": replace(DUALSENSE, phys="UhidDevice/b'UhidDevice_5d1c"),
    "its DualSense's address": replace(DUALSENSE, uniq="35:53:3a:d6:e7:74"),
    "Wolf's": xbox(name="Wolf X-Box One (virtual) pad", product=0x02EA),
    "Wolf's numbered": xbox(name="Wolf X-Box One (virtual) pad 1", product=0x02EA),
    "another seat's": replace(XBOX, withheld="other-seat"),
}
SUNSHINE = replace(DUALSENSE.description, name="Sunshine PS5 (virtual) pad")
MANAGED = {
    "a real pad with InputPlumber's version": xbox(USB, "usb-1/input0", version=1),
    "a uinput pad with another version": xbox(version=0x110),
    "Sunshine's": xbox(name="Sunshine X-Box One (virtual) pad", product=0x02EA),
    "Sunshine's on a handheld": replace(DUALSENSE, description=SUNSHINE, beside_inputplumber=True),
    "a Razer Wolverine": xbox(USB, name="Razer Wolverine V2"),
}


@pytest.mark.parametrize("node", LEFT_ALONE.values(), ids=LEFT_ALONE)
def test_it_is_left_alone_unless_adopted(node):
    verdict = judge(node)
    assert (verdict.layout, verdict.cause, verdict.untouchable) == (None, "left-alone", True)
    assert judge(node, node.description.ids).layout


@pytest.mark.parametrize("node", MANAGED.values(), ids=MANAGED)
def test_its_look_alike_is_managed(node):
    assert judge(node).layout


@pytest.mark.parametrize(
    ("node", "withheld", "kind"),
    [(XBOX, "closed", "gamepad"), (KEYBOARD, "closed", "other"), (KEYBOARD, "other-seat", "other")],
)
def test_nothing_adopts_a_closed_node_or_another_seats_keyboard(node, withheld, kind):
    verdict = judge(replace(node, withheld=withheld), "*")
    assert (verdict.kind, verdict.layout, verdict.cause) == (kind, None, "left-alone")


@pytest.mark.parametrize(
    ("properties", "mode", "withheld"),
    [
        ({}, 0o20660, ""),
        ({"ID_SEAT": "seat0"}, 0o20600, ""),
        ({"ID_SEAT": "seat-padseatd"}, 0o20660, ""),
        ({"ID_SEAT": "seat9"}, 0o20660, "other-seat"),
        ({"ID_SEAT": "seat-padseatd", "PADSEATD_LOGIND_SEAT": "seat1"}, 0o20660, "other-seat"),
        ({}, 0o20000, "closed"),
    ],
)
def test_our_own_hiding_neither_withholds_a_node_nor_masks_its_seat(properties, mode, withheld):
    assert how_withheld(properties, mode) == withheld


@pytest.mark.parametrize(
    ("sign", "phys", "is_its_own"),
    [
        ("sys/fs/cgroup/system.slice/inputplumber.service", "", True),
        ("run/udev/rules.d/50-inputplumber-hide-event3-early.rules", "", True),
        ("sys/fs/cgroup/system.slice/inputplumber.service", "9c:b6:d0:00:00:01", False),
        ("run/udev/rules.d/other.rules", "", False),
    ],
)
def test_inputplumbers_hid_pad_is_told_from_one_that_bluez_made(tmp_path, sign, phys, is_its_own):
    write(tmp_path / sign)
    parent = tmp_path / "sys/devices/virtual/misc/uhid/0005:054C:0CE6.0001"
    bound(parent, "playstation", "hid", uevent=f"HID_PHYS={phys}")
    node = sysfs.read_node(str(input_device(parent, DUALSENSE.description)))
    assert node.beside_inputplumber == is_its_own
