"""What needs a kernel that has made few input devices. This file runs first."""

import os

from padseatd.devices.node import Description
from padseatd.outputs.uinput import Uinput


def use_up_a_number():
    """A device that no handler takes costs udev little."""
    device = Uinput.create(os.open("/dev/uinput", os.O_RDWR), Description("bare"))
    device.destroy()
    return int(device.syspath.name.removeprefix("input"))


def test_seats_are_in_order_when_the_input_numbers_gain_a_digit(couch):
    couch.virtual_pads(0)
    assert use_up_a_number() < 95
    while use_up_a_number() < 96:
        pass
    couch.configure('virtual_pads = "always"')
    names = [device.name for device in couch.virtual_pads().values()]
    assert names == sorted(names)
