import pytest

from padseatd.devices.hardware import sysfs
from padseatd.devices.node import UNKNOWN_RANGE
from padseatd.devices.recognition import identity
from tests.devices.catalogue import LEFT_ALONE, PADS, changed, codes
from tests.devices.fake_sysfs import bound, input_device, write

XBOX = changed(PADS["xbox 360"].node, effects=codes("80-81 96"))
DUALSENSE = PADS["dualsense"].node.description
MAC = "a8:c9:fb:ab:65:87"


def read(parent, description=XBOX.description, **attributes):
    return sysfs.read_node(str(input_device(parent, description, **attributes)))


@pytest.fixture
def usb(tmp_path):
    return bound(tmp_path / "usb1/1-2", "usb", serial="08FEC93")


def hid(parent, driver, phys=""):
    return bound(parent / "0003:054C:0CE6.0004", driver, "hid", uevent=f"HID_PHYS={phys}\nX=1")


def test_a_wired_xpad_has_its_usb_serial(usb):
    interface = bound(usb / "1-2:1.0", "xpad", bInterfaceProtocol="01")
    node = read(interface, phys="usb-0000:00:14.0-2/input0")
    unknown = tuple((code, UNKNOWN_RANGE) for code in sorted(XBOX.description.axes))
    assert node.description == changed(XBOX, ranges=unknown).description
    assert (node.path, node.driver, node.parent) == ("/dev/input/event7", "xpad", "")
    assert (identity.serial_of(node), identity.port_of(node)) == ("08fec93", "usb-0000:00:14.0-2")


def test_a_receiver_of_any_make_gives_its_pads_no_serial(usb):
    node = read(bound(usb / "1-2:1.2", "xpad", bInterfaceProtocol="81"))
    assert (node.on_adapter, identity.serial_of(node)) == (True, "")


@pytest.mark.parametrize(("driver", "serial"), [("xone-wired", "08fec93"), ("xone-dongle", "")])
def test_xone_has_a_serial_on_a_cable_only(usb, driver, serial):
    client = bound(bound(usb / "1-2:1.0", driver) / "gip0/gip0.0", "xone-gip-gamepad", "xone-gip")
    assert identity.serial_of(read(client)) == serial


def test_the_ports_of_a_twin_adapter_have_no_serial(usb):
    parent = hid(bound(usb / "1-2:1.0", "usbhid"), "pantherlord")
    ports = [input_device(parent, DUALSENSE, number, uniq="A7X93") for number in (7, 8)]
    nodes = [sysfs.read_node(str(port)) for port in ports]
    assert [(node.on_adapter, identity.serial_of(node)) for node in nodes] == [(True, "")] * 2


def test_a_pads_other_nodes_are_no_twins_and_its_port_is_its_parents(usb):
    parent = hid(bound(usb / "1-2:1.0", "usbhid"), "playstation", "usb-0000:00:14.0-2/input3")
    motion = read(parent, LEFT_ALONE["motion node"][0].description, number=8)
    node = read(parent, DUALSENSE, uniq=MAC)
    assert node.parent == motion.parent == str(parent)
    assert (identity.serial_of(node), identity.port_of(node)) == (MAC, "usb-0000:00:14.0-2")


def test_a_part_still_has_its_parent_while_that_is_being_unplugged(usb):
    parent = hid(bound(usb / "1-2:1.0", "usbhid"), "playstation")
    motion = input_device(parent, LEFT_ALONE["motion node"][0].description)
    for link in ("subsystem", "driver"):
        (parent / link).unlink()
    assert sysfs.read_node(str(motion)).parent == str(parent)


@pytest.mark.parametrize("uniq", [MAC, ""])
def test_a_bluetooth_pad_takes_nothing_from_its_adapter(usb, uniq):
    link = write(bound(usb / "1-2:1.0", "btusb") / "bluetooth/hci0/hci0:256")
    node = read(hid(link, "playstation", "00:1a:7d:da:71:13"), DUALSENSE, uniq=uniq)
    assert (node.usb_serial, identity.serial_of(node), identity.port_of(node)) == ("", uniq, "")


def test_a_wii_u_pro_has_its_parents_address(tmp_path):
    uevent = f"HID_PHYS=00:1a:7d:da:71:13\nHID_UNIQ={MAC}"
    parent = bound(tmp_path / "0005:057E:0330.0004", "wiimote", "hid", uevent=uevent)
    assert identity.serial_of(read(parent, PADS["wii u pro"].node.description)) == MAC


def test_interfaces_belong_to_their_own_usb_device_and_not_to_its_hub():
    hub = "/sys/devices/pci0000:00/0000:00:14.0/usb1/1-2"
    paths = [f"{hub}/1-2.3/1-2.3:1.0/input/input9", f"{hub}/1-2.3/1-2.3:1.2/0003:37D7:2501.0005"]
    assert [*map(sysfs.usb_device_of, paths)] == [f"{hub}/1-2.3"] * 2
    assert sysfs.usb_device_of("/sys/devices/virtual/misc/uhid/0003:37D7:2501.0005") == ""


def test_a_uinput_device_has_no_parent(tmp_path):
    node = read(tmp_path / "virtual", phys="padseatd/seat1")
    assert (node.driver, node.parent, node.phys) == ("", "", "padseatd/seat1")


def test_a_name_that_is_not_utf_8_is_kept_apart_and_can_be_sent(tmp_path):
    node = read(tmp_path, name=b"Caf\xe9 \x1b[2J\npad ")
    assert node.description.name.encode() == b"Caf\\xe9 \x1b[2J\npad "


@pytest.mark.parametrize("part", ["event7", "name", "id/vendor", "capabilities/key"])
def test_a_device_that_is_going_away_is_an_os_error(tmp_path, part):
    directory = input_device(tmp_path, DUALSENSE)
    (directory / part).rename(tmp_path / "gone")
    with pytest.raises(OSError, match="No such"):
        sysfs.read_node(str(directory))
