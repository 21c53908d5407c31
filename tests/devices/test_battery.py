import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from padseatd.devices.hardware.backend import UNREPORTED, Battery
from padseatd.devices.hardware.battery import read_battery
from tests.devices.fake_sysfs import pad_under, write

HID = "0005:057E:2009.0004"


@pytest.mark.parametrize(
    ("supply", "status", "level", "wanted"),
    [
        ("ps-controller-battery-a8:c9:fb:ab:65:87", "Discharging", 55, Battery(55, False)),
        ("ps-controller-battery-a8:c9:fb:ab:65:87", "Full", 100, Battery(100, True)),
        ("sony_controller_battery_a8:c9:fb:ab:65:87_1", "Charging", 25, Battery(25, True)),
        (f"nintendo_switch_controller_battery_{HID}", "Discharging", "Low", Battery(15, False)),
        (f"nintendo_switch_controller_battery_{HID}", "Charging", "High", Battery(75, True)),
        ("steam-controller-FC123-battery", "Discharging", 0, Battery(0, False)),
        ("gip0.0", "Discharging", "Critical", Battery(5, False)),
        ("xpadneo_battery_0", "Unknown", "Unknown", UNREPORTED),
        (f"hid-{HID}-battery", "Discharging", 255, Battery(100, False)),
        (f"hid-{HID}-battery", "Unknown", 0, UNREPORTED),
    ],
)
def test_battery_by_driver(tmp_path, supply, status, level, wanted):
    attribute = "capacity" if isinstance(level, int) else "capacity_level"
    write(tmp_path / "power_supply" / supply, status=status, **{attribute: level})
    assert read_battery(pad_under(tmp_path)) == wanted


@pytest.mark.parametrize(("capacity", "wanted"), [(62, Battery(62, False)), (0, UNREPORTED)])
def test_steams_and_the_wiis_batteries_have_no_status(tmp_path, capacity, wanted):
    write(tmp_path / "power_supply/wiimote_battery_00:1e:35:3b:7e:6d", capacity=capacity)
    assert read_battery(pad_under(tmp_path)) == wanted


def test_a_level_is_never_paired_with_an_older_status(tmp_path):
    supply = tmp_path / "power_supply/ps-controller-battery-a8:c9:fb:ab:65:87"
    write(supply, status="Discharging")
    os.mkfifo(supply / "capacity")
    with ThreadPoolExecutor() as pool:
        reading = pool.submit(read_battery, pad_under(tmp_path))
        with open(supply / "capacity", "w") as capacity:  # This waits until the level is asked for.
            write(supply, status="Charging")
            capacity.write("5")
    assert reading.result() in (UNREPORTED, Battery(5, True))


def test_a_device_without_a_parent_has_no_battery(tmp_path):
    assert read_battery(write(tmp_path / "input7")) is None
