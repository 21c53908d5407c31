"""What the game sees of a button that is held as a seat gets a pad."""

from padseatd.client import Button
from tests.client.couch import tapped

SERIAL = "a8:c9:fb:00:07:01"


def test_the_button_that_wakes_a_pad_does_not_reach_the_game(daemon, couch):
    pad = daemon.join("dualsense", serial=SERIAL)
    pad.unplug()
    couch.forget()
    pad.replug(held=Button.GUIDE | Button.SOUTH)
    assert couch.state.seat(1).available
    pad.release(Button.GUIDE | Button.SOUTH)
    pad.tap(Button.SOUTH)
    assert couch.edges(1) == tapped(Button.SOUTH)


def test_a_button_stays_held_while_its_pad_gains_a_cable(daemon, couch):
    daemon.join("dualsense", serial=SERIAL).press(Button.WEST)
    cable = daemon.plug("dualsense-usb", serial=SERIAL, held=Button.WEST)
    assert couch.state.seat(1).device == cable.id
    assert couch.poll().pads[1].held == Button.WEST
