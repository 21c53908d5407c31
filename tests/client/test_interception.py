"""A launcher, whose client is `couch`, takes input from a game."""

from itertools import groupby

import pytest

from padseatd import errors
from padseatd.client import Axis, Button, ExtraButton, FrameClient, PadState
from padseatd.relay.encoders import XBOX_KEYS
from padseatd.testing import SimulatedDaemon
from tests.client.couch import Couch, serial, tapped
from tests.devices.catalogue import PADS
from tests.waiting import eventually


@pytest.fixture(scope="module")
def shared_daemon():
    with SimulatedDaemon('virtual_pads = "always"', fake_pads=True) as daemon:
        yield daemon


@pytest.fixture
def game(daemon):
    with FrameClient(daemon.address, touch=True, motion=True) as seats:
        yield Couch(seats)


def intercept(couch, **what):
    couch.do(couch.client.intercept("Menu", **what))


def waiting_in(stream):
    stream.setblocking(False)
    states = []
    with pytest.raises(BlockingIOError):
        while True:
            states.append(PadState.from_record(stream.recv(4096)))
    assert [s.sequence - states[0].sequence for s in states] == list(range(len(states)))
    return [buttons for buttons, _ in groupby(state.buttons for state in states)]


def test_a_reserved_guide_reaches_the_launcher_alone_from_any_seat(daemon, couch, game):
    daemon.join()
    links = [daemon.plug("dualsense", serial=serial(1)) for _ in range(2)]
    couch.do(couch.client.assign(2, links[1].id))
    intercept(couch, guide=True)
    earlier = len(daemon.virtual_pad_events(2))
    links[0].tap(Button.GUIDE | Button.WEST)
    assert [event.seat for event in couch.events("GuidePressed")] == [2]
    assert (Button.GUIDE, True) in couch.edges(2)
    assert (game.edges(2), game.events("GuidePressed")) == (tapped(Button.WEST), [])
    assert {code for _, code, _ in daemon.virtual_pad_events(2)[earlier:]} == {
        XBOX_KEYS[Button.WEST]
    }
    links[0].press(Button.GUIDE)
    intercept(couch)
    links[0].release(Button.GUIDE)
    links[0].tap(Button.GUIDE)
    assert game.edges(2) == tapped(Button.WEST, Button.GUIDE)


@pytest.mark.parametrize("with_session", [False, True])
def test_games_rest_under_the_menu_and_never_see_what_closed_it(daemon, couch, game, with_session):
    pad = daemon.join()
    if with_session:
        game.do(game.open_session().prepare())
    streams = [own.do(own.client.open_input_socket(1)) for own in (game, couch)]
    earlier = len(daemon.virtual_pad_events(1))
    pad.press(Button.WEST)
    intercept(couch, all_input=True)
    assert game.state.interception.all_input
    pad.release(Button.WEST)
    pad.tap(Button.NORTH)
    pad.press(Button.EAST)
    intercept(couch)
    pad.release(Button.EAST)
    pad.tap(Button.SOUTH)
    assert game.edges(1) == tapped(Button.WEST, Button.SOUTH)
    assert couch.edges(1) == tapped(Button.WEST, Button.NORTH, Button.EAST, Button.SOUTH)
    keys = [(1, XBOX_KEYS[button], down) for button, down in game.edges(1)]
    assert daemon.virtual_pad_events(1)[earlier:] == keys
    with streams[0], streams[1]:
        assert list(filter(None, waiting_in(streams[0]))) == [Button.WEST, Button.SOUTH]
        heard = [Button.WEST, Button.NORTH, Button.EAST, Button.SOUTH]
        assert list(filter(None, waiting_in(streams[1]))) == heard


def test_triggers_clicks_and_motion_are_kept_too_and_stay_so_through_a_swap(daemon, couch, game):
    pad = daemon.join("dualsense", parts=["motion", "touchpad"])
    pad.feel((0, 9, 0), (1, 0, 0))
    intercept(couch, all_input=True)
    pad.move(Axis.RIGHT_TRIGGER, 1)
    pad.move(Axis.LEFT_X, 1)
    pad.touch(0, (0.5, 0.5), click=True)
    pad.press(Button.SOUTH)
    seen = game.poll().pads[1].state
    assert (seen.available, seen.left_x, seen.motion, seen.fingers) == (True, 0, None, ())
    intercept(couch)
    game.do(game.client.swap(1, 2))
    pad.move(Axis.RIGHT_TRIGGER, 0.9)
    seen = game.poll().pads[2].state
    assert (seen.left_stick, seen.triggers, seen.buttons, seen.extra_buttons) == (
        (1, 0),
        (0, 0),
        0,
        0,
    )
    for amount in (0, 1):
        pad.move(Axis.RIGHT_TRIGGER, amount)
        pad.touch(0, (0.5, 0.5), click=bool(amount))
    seen = game.poll().pads[2].state
    assert (seen.triggers, seen.extra_buttons) == ((0, 1), ExtraButton.TOUCHPAD)


def test_a_pair_of_joy_cons_is_one_pad_in_all_of_this(daemon, couch):
    zl, zr, capture, home = 312, 313, 309, 316
    left, right = (
        daemon.plug(PADS[f"{side} joy-con"].node, serial=serial(number), parts=["motion"])
        for number, side in enumerate(("left", "right"), 1)
    )
    for down in (1, 0):
        left.send([(1, zl, down)])
        right.send([(1, zr, down)])
    seat = couch.state.seat(1)
    assert (seat.pad_type, seat.labels["south"]) == ("joy-con-pair", "B")
    assert {"left_stick", "right_stick", "motion", "extra_buttons"} <= set(seat.capabilities)
    intercept(couch, guide=True)
    with FrameClient(daemon.address, motion=True, extra_buttons=True) as game:
        right.feel((0, 0, 0), (0, 0, 2))
        left.feel((0, 0, 0), (0, 0, 1))
        left.send([(1, capture, 1)])
        right.send([(1, home, 1)])
        seen = game.poll().pads[1].state
    assert (seen.buttons, seen.extra_buttons) == (0, ExtraButton.CAPTURE)
    assert seen.motion.rotation == pytest.approx((0, 2, 0), abs=0.01)
    assert [event.seat for event in couch.events("GuidePressed")] == [1]


@pytest.mark.slow
def test_one_launcher_at_a_time_and_its_death_gives_the_input_back(daemon, game, launch):
    pad, (launcher,) = daemon.join(), launch(1)
    launcher.call("client.intercept", "First", all_input=True)
    with pytest.raises(errors.InterceptionBusy, match="'First'"):
        intercept(game, guide=True)
    intercept(game)
    assert game.state.interception.name == "First"
    launcher.kill()
    game.until(lambda state: not state.interception)
    game.drives(pad, 1)


def test_guide_is_still_told_under_all_input_until_the_leave_gesture_ends_both(daemon, couch, game):
    pad, _ = daemon.join(), daemon.join()
    intercept(couch, guide=True, all_input=True)
    pad.tap(Button.GUIDE)
    pad.hold(Button.SELECT, 5)
    assert (couch.state.interception, len(couch.state.players)) == (None, 2)
    pad.tap(Button.GUIDE)
    assert (len(couch.events("GuidePressed")), game.edges(1)) == (1, tapped(Button.GUIDE))


def test_a_forced_reset_ends_it(couch):
    intercept(couch, all_input=True)
    couch.do(couch.client.reset(force=True))
    assert couch.state.interception is None


@pytest.mark.slow
@pytest.mark.parametrize("restarted", ["daemon", "bus"])
def test_the_launcher_has_guide_again_after_a_restart(daemon, couch, game, restarted):
    intercept(couch, guide=True)
    if restarted == "bus":
        daemon.restart_bus()
    else:
        daemon.kill()
        daemon.start()
    for own in (couch, game):
        eventually(lambda own=own: own.poll() and "Resynced" in [e.event for e in own._events])
    pad = daemon.join()
    eventually(lambda: pad.tap(Button.GUIDE) or (Button.GUIDE, True) in couch.edges(1))
    game.drives(pad, 1)
    assert game.edges(1) == tapped(Button.WEST)
