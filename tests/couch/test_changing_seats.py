"""Players sort their seats out from the couch."""

import pytest

from padseatd.client import Button
from tests.waiting import eventually

START, UP, RIGHT = Button.START, Button.DPAD_UP, Button.DPAD_RIGHT


@pytest.fixture
def players(couch):
    couch.configure('gestures.take_over_hold = "0.2s"')
    return [couch.join(couch.add(), seat) for seat in (1, 2, 3)]


def test_a_seated_player_moves_to_a_lost_seat_and_a_lone_one_to_seat_1(couch, players):
    first, second, third = players
    couch.unplug(second)
    third.press(START | RIGHT)
    couch.until_seated(third, 2)
    third.release(START | RIGHT)
    couch.do(couch.client.leave(1))
    couch.unplug(first)
    third.press(START)
    couch.until_seated(third, 1)


def test_letting_go_of_a_refused_gesture_joins_nobody_and_the_dpad_then_does(couch):
    couch.configure('gestures.take_over_hold = "0.2s"')
    first, late, witness = couch.join(couch.add(), 1), couch.add(), couch.add()
    late.press(UP)
    late.press(START)
    eventually(lambda: couch.events("JoinRefused"))
    late.release(START)
    late.release(UP)
    couch.join(witness, 2)
    late.tap(UP)
    couch.until_seated(late, 3)
    couch.drives(first, 1)


def test_a_swap_is_refused_to_one_and_granted_to_two_and_the_game_sees_no_press(couch, players):
    first, second, _ = players
    first.press(START | RIGHT)
    (refusal,) = eventually(lambda: couch.events("JoinRefused"))
    assert (refusal.details["cause"], refusal.details["candidates"]) == ("taken", [2])
    second.press(START | UP)
    couch.until_seated(first, 2)
    eventually(lambda: not couch.input(1).buttons and not couch.input(2).buttons)
    first.release(START | RIGHT)
    second.release(START | UP)
    couch.drives(first, 2)
    couch.drives(second, 1)
