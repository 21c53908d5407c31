import pytest

from padseatd.protocol.pad import Button
from padseatd.roster import interception, seating
from padseatd.roster.settings import Gestures
from tests.roster.couch import KEYBOARD, STRANGER, USER, A, B, C, Couch

START = Button.START
UP, RIGHT, DOWN = Button.DPAD_UP, Button.DPAD_RIGHT, Button.DPAD_DOWN


def causes(couch):
    return [event.details["cause"] for event in couch.all("JoinRefused")]


def test_a_seated_pad_takes_the_lost_seat_that_it_names_though_others_play(couch):
    a, b, c = couch.join_all(A, B, C)
    couch.unplug(b)
    couch.take_over(c)
    assert (couch.seats, causes(couch)) == ({1: a, 2: "lost", 3: c}, [])
    couch.take_over(c, RIGHT)
    assert couch.seats == {1: a, 2: c}


def test_the_only_one_connected_takes_seat_1_and_then_stays(couch):
    _, b, c = couch.join_all(A, B, C)
    couch.run(seating.leave, 1)
    couch.unplug(b)
    for _ in range(2):
        couch.take_over(c)
        assert couch.seats == {1: c, 2: "lost"}


@pytest.mark.parametrize(
    ("before", "direction", "cause"),
    [(None, UP, "taken"), (None, UP | RIGHT, "ambiguous"), ("open", DOWN, "session")],
)
def test_a_seated_players_refused_gesture_says_so(couch, before, direction, cause):
    a, b = couch.join_all(A, B)
    if before:
        couch.open()
    couch.take_over(b, direction)
    assert (couch.seats, causes(couch)) == ({1: a, 2: b}, [cause])


def test_after_a_refusal_another_direction_is_a_new_try(couch):
    a, b = couch.join_all(A, B)
    for direction in (UP, DOWN):
        couch.frame(b, START | direction)
        couch.wait(2)
    assert couch.seats == {1: a, 3: b}


def both_ask(couch, first, second, gap):
    couch.frame(first, START | RIGHT)
    couch.wait(gap)
    couch.frame(second, START | UP)
    couch.wait(2)


@pytest.mark.parametrize("session", [False, True])
@pytest.mark.parametrize("gap", [0, 1.5, 5])
def test_two_players_swap_by_naming_each_others_seat(couch, gap, session):
    a, b = couch.join_all(A, B)
    if session:
        couch.open()
    players = couch.players
    both_ask(couch, a, b, gap)
    couch.wait(10)
    assert (couch.seats, couch.players) == ({1: b, 2: a}, {1: players[2], 2: players[1]})
    assert causes(couch) == (["taken"] if gap > 2 else [])


def test_an_offer_ends_with_its_release(couch):
    a, b = couch.join_all(A, B)
    couch.take_over(a, RIGHT)
    couch.take_over(b, UP)
    assert (couch.seats, causes(couch)) == ({1: a, 2: b}, ["taken"] * 2)


def test_naming_a_third_seat_is_no_agreement(couch):
    a, b, c = couch.join_all(A, B, C)
    couch.frame(a, START | DOWN)
    couch.take_over(b, UP)
    assert couch.seats == {1: a, 2: b, 3: c}


def test_the_lock_refuses_a_swap(couch):
    a, b = couch.join_all(A, B)
    couch.lock()
    both_ask(couch, a, b, 0)
    assert (couch.seats, causes(couch)) == ({1: a, 2: b}, ["locked"] * 2)


def test_a_keyboard_is_not_swapped_out_of_the_only_seat_that_it_may_hold():
    couch = Couch(keyboard_always=True)
    keyboard, b = couch.join_all(KEYBOARD, B)
    both_ask(couch, keyboard, b, 0)
    assert (couch.seats, causes(couch)) == ({1: keyboard, 2: b}, ["keyboard"] * 2)


def test_without_change_seats_a_seated_players_gesture_is_the_games():
    couch = Couch(gestures=Gestures(change_seats=False))
    a, b = couch.join_all(A, B)
    both_ask(couch, a, b, 0)
    couch.take_over(a, DOWN)
    assert (couch.seats, causes(couch)) == ({1: a, 2: b}, [])


def test_a_leave_that_the_lock_refuses_says_so(couch):
    a = couch.join(A)
    couch.lock()
    couch.hold_select(a)
    assert (couch.details("LeaveRefused")["device"], couch.seats) == (a, {1: a})


@pytest.mark.parametrize("players", [[A], [A, B]])
def test_the_leave_gesture_frees_the_pads_from_a_launcher_and_unseats_nobody(couch, players):
    pads = couch.join_all(*players)
    couch.run(interception.intercept, STRANGER, USER, "menu", True, True)
    couch.hold_select(pads[0])
    assert (couch.snapshot["interception"], list(couch.seats.values())) == ({}, pads)
