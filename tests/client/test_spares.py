"""What a game's tests see of spare buttons, through the daemon and its relay."""

from dataclasses import replace

import pytest

from padseatd.client import Button, FrameClient
from padseatd.devices.hardware.models import MODELS
from padseatd.testing import SimulatedDaemon

SHARE, CAPTURE = 167, 309


@pytest.fixture
def daemon():
    with SimulatedDaemon(fake_pads=True) as daemon:
        yield daemon


def tap(pad, code):
    pad.send([(1, code, 1)])
    pad.send([(1, code, 0)])


def xbox_pad_with(*keys):
    xbox = MODELS["xbox360"]
    return replace(
        xbox, description=replace(xbox.description, keys=xbox.description.keys | {*keys})
    )


def test_the_share_key_stays_as_it_is_on_a_pad_without_further_spares(daemon):
    tap(daemon.join(xbox_pad_with(SHARE)), SHARE)
    assert daemon.virtual_pad_events(1) == [(1, SHARE, 1), (1, SHARE, 0)]


def test_capture_is_the_first_spare(daemon):
    tap(daemon.join("switch-pro"), CAPTURE)
    assert daemon.virtual_pad_events(1) == [(1, 704, 1), (1, 704, 0)]


def test_a_seats_events_stay_when_another_pad_brings_spares(daemon):
    pad = daemon.join()
    pad.press(Button.EAST)
    daemon.join("switch-pro")
    pad.release(Button.EAST)
    assert daemon.virtual_pad_events(1) == [(1, 305, 1), (1, 305, 0)]


def test_spares_follow_their_player_and_stay_out_of_a_streams_buttons(daemon):
    daemon.join()
    pad = daemon.join(xbox_pad_with(SHARE, 712))
    with FrameClient(daemon.address) as game:
        game.submit(game.client.swap(1, 2)).result()
        pad.press(Button.EAST)
        pad.send([(1, SHARE, 1), (1, 712, 1)])
        assert daemon.virtual_pad_events(1) == [(1, 305, 1), (1, 704, 1), (1, 709, 1)]
        assert game.poll().pads[1].state.buttons == Button.EAST
    pad.unplug()
    assert daemon.virtual_pad_events(1)[3:] == [(1, 305, 0), (1, 704, 0), (1, 709, 0)]
