"""What a game's own tests get from padseatd.testing."""

import math
import subprocess
import sys

import pytest

from padseatd import errors
from padseatd.client import Axis, Button
from tests.client.couch import serial, tapped
from tests.waiting import DEADLINE

PADS = {
    "xbox360": "xbox360",
    "dualsense": "dualsense",
    "dualsense-usb": "dualsense",
    "dualshock4": "dualshock4",
    "switch-pro": "switch-pro",
    "joy-con-left": "joy-con-left",
    "joy-con-right": "joy-con-right",
}


@pytest.mark.parametrize("model", PADS)
def test_each_model_is_known_for_what_it_is_and_its_controls_arrive(daemon, couch, model):
    pad = daemon.join(model, serial=serial(1))
    assert couch.state.seat(1).pad_type == PADS[model]
    assert couch.poll().pads[1].state.left_stick == (0, 0)
    buttons = [button for button in Button if pad.has(button)]
    assert len(buttons) == (9 if "joy-con" in model else len(Button))
    for button in buttons:
        pad.tap(button)
    assert couch.edges(1) == tapped(*buttons)
    pad.move(Axis.LEFT_X, -1)
    assert couch.poll().pads[1].state.left_stick == pytest.approx((-1, 0), abs=0.01)


def test_a_pair_of_joy_cons_has_every_control_and_is_mended_by_a_replug(daemon, couch):
    left = daemon.plug("joy-con-left", serial=serial(1))
    right = daemon.plug("joy-con-right", serial=serial(2))
    with pytest.raises(ValueError, match=r"Joy-Con \(R\) is not a left Joy-Con"):
        daemon.pair(right, left)
    pair = daemon.pair(left, right)
    left.replug()
    assert couch.story() == [
        (name, 1) for name in ("PlayerJoined", "LeadChanged", "DeviceLost", "DeviceRegained")
    ]
    assert couch.state.seat(1).pad_type == "joy-con-pair"
    for button in Button:
        pair.tap(button)
    assert couch.edges(1) == tapped(*Button)
    pair.move(Axis.RIGHT_Y, 1)
    assert couch.poll().pads[1].state.right_stick == pytest.approx((0, 1), abs=0.01)


def test_a_replugged_pad_is_the_same_pad_and_a_new_device(daemon, couch):
    pad = daemon.join("dualsense", serial=serial(1), parts=["motion"])
    pad.set_battery(40)
    before = couch.state.seat(1)
    pad.unplug()
    with pytest.raises(errors.UnknownDevice, match="is unplugged"):
        pad.tap(Button.SOUTH)
    for model in (None, "dualsense-usb"):
        pad.replug(model)
        after = couch.state.seat(1)
        assert (after.player, after.device, after.battery) == (before.player, pad.id, 40)
        assert after.device != before.device and "motion" in after.capabilities
    assert couch.state.devices[0].bus == 3
    couch.drives(pad, 1)


def test_a_hold_ends_when_the_clock_says_so_and_a_tap_is_still_a_tap_afterwards(daemon, couch):
    daemon.configure('gestures.leave_hold = "50s"')
    _, pad = daemon.join(), daemon.join()
    pad.hold(Button.SELECT, 20)
    daemon.advance(3600)
    pad.tap(Button.SELECT)
    pad.press(Button.SELECT)
    daemon.advance(20)
    assert daemon.snapshot.seat(2).available
    daemon.advance(30)
    assert daemon.snapshot.seat(2).link == "empty"


def test_a_pad_falls_silent_while_the_clock_advances(daemon):
    idle, eager = daemon.join(), daemon.join()
    eager.hold(Button.START | Button.DPAD_UP, 2)
    assert daemon.snapshot.seat(1).device == idle.id
    daemon.advance(60)
    eager.hold(Button.START | Button.DPAD_UP, 2)
    assert daemon.snapshot.seat(1).device == eager.id


def test_the_time_that_a_lost_seat_has_left_follows_the_clock(daemon, couch):
    daemon.advance(86400)
    daemon.join().unplug()
    assert 7200 - DEADLINE < couch.state.seat(1).expires_in <= 7200
    daemon.advance(3600)
    assert 3600 - DEADLINE < couch.state.seat(1).expires_in <= 3600


def test_one_advance_runs_a_chain_of_deadlines(daemon, couch):
    daemon.configure('session.host_grace = "10min"')
    couch.client.is_alive = lambda: False
    couch.open_session(liveness=True)
    couch.forget()
    daemon.advance(600)
    assert couch.story() == [("HostLost", None), ("SessionClosed", None)]


@pytest.mark.slow
def test_the_advanced_clock_and_the_pads_outlast_a_restart(daemon):
    daemon.advance(86400)
    gone, pad = daemon.join(), daemon.join("dualsense", serial=serial(1))
    gone.unplug()
    daemon.advance(3600)
    daemon.kill()
    daemon.start()
    pad.replug()
    assert [seat.link for seat in daemon.snapshot.players] == ["lost", "connected"]
    daemon.advance(3600)
    assert [seat.seat for seat in daemon.snapshot.players] == [2]


@pytest.mark.parametrize("seconds", [-1, math.nan, math.inf, 1e12])
def test_the_clock_goes_only_forward_and_not_without_bound(daemon, seconds):
    with pytest.raises(errors.InvalidArgument, match="seconds"):
        daemon.advance(seconds)


GAME_TESTS = """
import pytest
from padseatd.client import FrameClient

@pytest.mark.padseatd("seats = 2")
def test_configured(padseatd_daemon):
    padseatd_daemon.join()
    with FrameClient() as seats:
        assert [seat.available for seat in seats.poll().snapshot.seats] == [True, False]

def test_that_fails(padseatd_daemon):
    assert padseatd_daemon.snapshot.players == []
    padseatd_daemon.join("switch-pro")
    raise RuntimeError("on purpose")
"""


@pytest.mark.slow
def test_the_fixture_gives_each_test_a_daemon_and_shows_its_log_on_failure(tmp_path):
    (tmp_path / "test_game.py").write_text(GAME_TESTS)
    command = [sys.executable, "-m", "pytest", "--strict-markers"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 1 passed" in done.stdout and "RuntimeError: on purpose" in done.stdout
    assert "PlayerJoined" in done.stdout.partition("padseatd log")[2]
