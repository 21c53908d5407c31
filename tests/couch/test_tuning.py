"""A `[[pad]]` entry, on the way to a stream and a virtual pad."""

import pytest
from evdev import ecodes

from padseatd.client import Axis, Button
from tests.waiting import eventually

pytestmark = pytest.mark.slow

TUNING = '[[pad]]\nmatch = "045e:028e"\ndead_zone = 30\ninvert = "left_y"\nbuttons.west = "east"'


def test_a_reload_tunes_a_seated_pad_for_streams_and_virtual_pads_alike(couch):
    pad = couch.join(couch.add(), 1)
    virtual, player = couch.virtual(1), couch.poll().snapshot.seat(1).player
    couch.configure(TUNING)
    pad.move(Axis.LEFT_X, 0.2)
    pad.press(Button.WEST)
    eventually(lambda: couch.input(1).buttons == Button.EAST)
    eventually(lambda: (ecodes.BTN_EAST, 1) in virtual.keys)
    assert (couch.input(1).left_x, virtual.axis(ecodes.ABS_X)) == (0, 0)
    pad.move(Axis.LEFT_Y, 1)
    eventually(lambda: couch.input(1).left_y == virtual.axis(ecodes.ABS_Y) == -32768)
    assert couch.poll().snapshot.seat(1).player == player
    assert "tuned by [[pad]]" in couch.device(pad).rule
