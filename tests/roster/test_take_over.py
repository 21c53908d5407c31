"""A person says which seat a pad is for."""

import pytest

from padseatd.protocol.pad import Button
from padseatd.roster import seating
from tests.roster.couch import PLAIN, A, B, C, Couch

UP, RIGHT, DOWN, LEFT = Button.DPAD_UP, Button.DPAD_RIGHT, Button.DPAD_DOWN, Button.DPAD_LEFT


def test_assign_settles_what_reclaim_refuses(couch):
    couch.unplug(*couch.join_all(PLAIN, PLAIN))
    players, returned = couch.players, couch.plug(PLAIN)
    couch.run(seating.assign, 2, returned)
    assert (couch.seats, couch.players) == ({1: "lost", 2: returned}, players)


def test_start_held_for_2_s_takes_the_lowest_lost_seat(couch):
    a, *others = couch.join_all(A, B, PLAIN)
    couch.unplug(*reversed(others))
    players, c = couch.players, couch.plug(C)
    couch.frame(c, Button.START)
    couch.wait(1.875)
    assert couch.seats[2] == "lost"
    couch.wait(0.125)
    assert (couch.seats, couch.players) == ({1: a, 2: c, 3: "lost"}, players)
    assert couch.details("DeviceRegained")["evidence"] == "take-over"


def test_a_shorter_hold_is_a_join(couch):
    couch.unplug(couch.join(A))
    c = couch.plug(C)
    couch.hold(c, Button.START, 1.5)
    couch.wait(10)
    assert couch.seats == {1: "lost", 2: c}


def test_with_nothing_to_take_over_a_held_start_joins_on_release(couch):
    a = couch.plug(A)
    couch.frame(a, Button.START)
    couch.wait(3)
    assert couch.seats == {}
    couch.frame(a, 0)
    assert couch.seats == {1: a}


@pytest.mark.parametrize(("direction", "seat"), [(UP, 1), (RIGHT, 2), (DOWN, 3), (LEFT, 4)])
def test_a_held_direction_names_the_seat(couch, direction, seat):
    couch.unplug(*couch.join_all(*[PLAIN] * 4))
    c = couch.plug(C)
    couch.take_over(c, direction)
    assert couch.seats == dict.fromkeys((1, 2, 3, 4), "lost") | {seat: c}


def test_the_direction_may_be_pressed_after_start(couch):
    couch.unplug(*couch.join_all(A, B))
    c = couch.plug(C)
    couch.frame(c, Button.START)
    couch.wait(1)
    couch.frame(c, Button.START | RIGHT)
    couch.wait(1)
    assert couch.seats == {1: "lost", 2: c}


def test_the_named_seat_may_be_unassigned(couch):
    couch.join(A)
    couch.run(seating.unassign, 1)
    players, c = couch.players, couch.plug(C)
    couch.take_over(c, UP)
    assert (couch.seats, couch.players) == ({1: c}, players)


def test_the_named_seat_may_be_empty(couch):
    c = couch.plug(C)
    couch.take_over(c, DOWN)
    assert couch.seats == {3: c}


@pytest.mark.parametrize("direction", [UP, UP | RIGHT, LEFT], ids=["in use", "diagonal", "absent"])
def test_a_seat_that_cannot_be_had_is_refused_and_no_join_follows(direction):
    couch = Couch(seats=3)
    a, c = couch.join(A), couch.plug(C)
    couch.news()
    couch.take_over(c, direction)
    assert couch.seats == {1: a}
    assert couch.news() == [("JoinRefused", 0)]


def test_under_the_lock_it_repairs_a_lost_seat_but_fills_no_empty_one(couch):
    a = couch.join(A)
    couch.lock()
    couch.unplug(a)
    c = couch.plug(C)
    couch.take_over(c, RIGHT)
    assert couch.details("JoinRefused")["cause"] == "locked"
    couch.take_over(c)
    assert couch.seats == {1: c}


def test_the_only_connected_pad_takes_over_and_frees_its_own_seat(couch):
    a, c = couch.join_all(A, C)
    first = couch.players[1]
    couch.unplug(a)
    couch.take_over(c)
    assert (couch.seats, couch.players) == ({1: c}, {1: first})


def test_a_seated_pad_does_not_take_over_while_another_is_connected(couch):
    a, b, c = couch.join_all(A, B, C)
    couch.unplug(a)
    couch.take_over(c)
    assert couch.seats == {1: "lost", 2: b, 3: c}


def test_a_seated_pad_does_not_take_over_under_a_session(couch):
    a, c = couch.join_all(A, C)
    couch.open()
    couch.unplug(a)
    couch.take_over(c)
    assert couch.seats == {1: "lost", 2: c}


@pytest.mark.parametrize("direction", [0, UP])
def test_a_lone_player_who_holds_start_in_a_game_is_left_alone(couch, direction):
    a = couch.join(A)
    couch.news()
    couch.take_over(a, direction)
    assert couch.news() == []


@pytest.mark.parametrize(("silence", "taken"), [(57, False), (60, True)])
def test_a_named_seat_is_taken_once_its_pad_was_silent_for_60_s(couch, silence, taken):
    a, c = couch.join(A), couch.plug(C)
    players = couch.players
    couch.wait(300)
    couch.tap(a, Button.EAST)
    couch.wait(silence)
    couch.take_over(c, UP)
    assert (couch.seats, couch.players) == ({1: c if taken else a}, players)


def test_a_silent_seat_is_safe_under_a_session(couch):
    a, c = couch.join(A), couch.plug(C)
    couch.open()
    couch.wait(300)
    couch.take_over(c, UP)
    assert couch.seats == {1: a}


def test_a_silent_seat_is_safe_unless_it_is_named(couch):
    a, c = couch.join(A), couch.plug(C)
    couch.wait(300)
    couch.take_over(c)
    assert couch.seats == {1: a, 2: c}


def test_the_former_device_then_has_no_claim(couch):
    a, c = couch.join(A), couch.plug(C)
    couch.wait(60)
    couch.take_over(c, UP)
    couch.unplug(c, a)
    a = couch.join(A)
    assert couch.seats == {1: "lost", 2: a}
