"""Joining, leaving and dropping out by gesture."""

import pytest

from padseatd.protocol.pad import Button
from padseatd.roster import gestures, presence, seating, sessions
from padseatd.roster.model import Source, Time
from padseatd.roster.settings import Gestures
from tests.roster.couch import (
    A_ON_CABLE,
    HOST,
    KEYBOARD,
    MOUSE,
    PLAIN,
    SPLIT_KEYBOARD,
    A,
    B,
    C,
    Couch,
    pad,
)


@pytest.mark.parametrize("button", Button, ids=lambda button: button.name)
def test_any_button_joins(couch, button):
    a = couch.plug(A)
    couch.tap(a, button)
    assert couch.seats == {1: a}


@pytest.mark.parametrize("button", Button, ids=lambda button: button.name)
@pytest.mark.parametrize("why", ["session", "config", "keyboard"])
def test_only_south_and_start_join_with_a(why, button):
    couch = Couch(gestures=Gestures(any_button_joins=why != "config"))
    if why == "session":
        couch.open()
    a = couch.plug(KEYBOARD if why == "keyboard" else A)
    couch.tap(a, button)
    assert couch.seats == ({1: a} if button in (Button.SOUTH, Button.START) else {})


def test_no_button_joins_if_join_is_turned_off():
    couch = Couch(gestures=Gestures(join=0))
    couch.tap(couch.plug(A), Button.EAST)
    assert couch.seats == {}


def test_holding_guide_to_switch_a_pad_off_does_not_join(couch):
    couch.hold(couch.plug(A), Button.GUIDE, 6)
    assert couch.seats == {}


START, UP, RIGHT = Button.START, Button.DPAD_UP, Button.DPAD_RIGHT


@pytest.mark.parametrize("seconds", [0.5, 2], ids=["half-made", "refused"])
@pytest.mark.parametrize("first", [START, UP, START | UP])
@pytest.mark.parametrize("release", [[], [START], [UP], [UP, UP | RIGHT, RIGHT]])
def test_letting_go_of_a_take_over_joins_nobody(couch, seconds, first, release):
    a, b = couch.join(A), couch.plug(B)
    couch.frame(b, first)
    couch.frame(b, START | UP)
    couch.wait(seconds)
    for buttons in [*release, 0]:
        couch.frame(b, buttons)
    assert couch.seats == {1: a}
    couch.tap(b, Button.EAST)
    assert couch.seats == {1: a, 2: b}


def test_a_stuck_dpad_keeps_nobody_from_joining(couch):
    a = couch.plug(A)
    couch.buttons[a] = int(UP)
    for buttons in (UP | START, UP, UP | Button.SOUTH, UP):
        couch.frame(a, buttons)
    assert couch.seats == {1: a}


def test_join_takes_effect_on_release_and_repeats_do_not_count(couch):
    a = couch.plug(A)
    for _ in range(3):
        couch.frame(a, Button.SOUTH)
    assert couch.seats == {}
    couch.frame(a, 0)
    assert couch.seats == {1: a}


def test_drift_does_not_join(couch):
    couch.frame(couch.plug(A), 0, moved=True)
    assert couch.seats == {}


@pytest.mark.parametrize("button", [Button.SOUTH, Button.START])
def test_a_button_held_at_arrival_does_not_count(couch, button):
    couch.unplug(couch.join(A))
    c = couch.plug(C)
    couch.buttons[c] = button
    couch.hold(c, button, 3)
    assert couch.seats == {1: "lost"}


def test_a_press_from_before_the_player_left_does_not_join_again(couch):
    a = couch.join(A)
    couch.frame(a, Button.SOUTH)
    couch.run(seating.leave, 1)
    couch.frame(a, 0)
    assert couch.seats == {}


def test_a_hold_ends_with_its_device(couch):
    couch.unplug(couch.join(A))
    c = couch.plug(C)
    couch.frame(c, Button.START)
    couch.unplug(c)
    couch.wait(3)
    assert couch.seats == {1: "lost"}


def stay(couch, info):
    device = couch.plug(info)
    couch.wait(0.5)
    return device


def test_auto_join_seats_pads_that_stay_and_nothing_else():
    couch = Couch(auto_join=True, keyboard_always=True)
    passing = couch.plug(C)
    couch.wait(0.375)
    couch.unplug(passing)
    _, _, a, b = (stay(couch, info) for info in (KEYBOARD, MOUSE, A, B))
    assert couch.seats == {1: a, 2: b}


@pytest.mark.parametrize(
    ("lost", "new", "settings"),
    [
        (PLAIN, PLAIN, {}),
        (A, PLAIN, {}),
        (A, A_ON_CABLE, {}),
        (A, A, {"policy": "manual"}),
        (A, C, {"lone_seat_yields": True}),
    ],
)
def test_auto_join_waits_when_a_lost_seat_might_be_the_pads_own(lost, new, settings):
    couch = Couch(auto_join=True, **settings)
    couch.unplug(stay(couch, lost))
    stay(couch, new)
    assert couch.seats == {1: "lost"}


@pytest.mark.parametrize("new", [B, pad(model="Brick")], ids=["other serial", "other model"])
def test_auto_join_seats_a_pad_that_is_plainly_not_the_lost_one(new):
    couch = Couch(auto_join=True)
    couch.unplug(stay(couch, A))
    device = stay(couch, new)
    assert couch.seats == {1: "lost", 2: device}


def test_auto_join_obeys_the_lock():
    couch = Couch(auto_join=True)
    a = stay(couch, A)
    couch.lock()
    stay(couch, B)
    assert couch.seats == {1: a}


def test_select_held_for_5_s_leaves(couch):
    a, b = couch.join_all(A, B)
    couch.frame(b, Button.SELECT)
    couch.wait(4.875)
    assert couch.seats == {1: a, 2: b}
    couch.wait(0.125)
    assert couch.seats == {1: a}


@pytest.mark.parametrize(
    ("buttons", "moved"),
    [(0, False), (Button.SELECT | Button.EAST, False), (Button.SELECT, True)],
    ids=["release", "button", "stick"],
)
def test_any_other_input_breaks_the_hold(couch, buttons, moved):
    a, b = couch.join_all(A, B)
    couch.frame(b, Button.SELECT)
    couch.wait(3)
    couch.frame(b, buttons, moved)
    couch.hold(b, Button.SELECT, 3)
    couch.wait(10)
    assert couch.seats == {1: a, 2: b}


def test_other_players_input_does_not_break_the_hold(couch):
    a, b = couch.join_all(A, B)
    couch.frame(b, Button.SELECT)
    couch.hold(a, Button.EAST, 5)
    assert couch.seats == {1: a}


def test_select_on_an_unseated_pad_removes_nobody(couch):
    a, b = couch.join_all(A, B)
    couch.hold_select(couch.plug(C))
    assert couch.seats == {1: a, 2: b}


def test_a_lone_player_can_leave_by_gesture_only_under_a_session(couch):
    a = couch.join(A)
    couch.hold_select(a)
    assert couch.seats == {1: a}
    couch.open()
    couch.hold_select(a)
    assert couch.seats == {}


def test_all_gestures_are_configurable():
    shoulders = Button.LEFT_SHOULDER | Button.RIGHT_SHOULDER
    couch = Couch(gestures=Gestures(Button.NORTH, Button.GUIDE, 1, shoulders, 0.5, False))
    a, b, c = couch.join_all(A, B, C)
    assert couch.seats == {}
    couch.tap(a, Button.NORTH)
    couch.tap(b, Button.NORTH)
    couch.unplug(a)
    couch.hold(c, Button.GUIDE, 1)
    couch.hold(b, Button.LEFT_SHOULDER, 9)
    couch.hold_select(b)
    assert couch.seats == {1: c, 2: b}
    couch.hold(b, shoulders, 0.5)
    assert couch.seats == {1: c}


def test_a_gesture_can_be_turned_off():
    couch = Couch(gestures=Gestures(take_over=0, leave=0))
    a, b = couch.join_all(A, B)
    couch.unplug(a)
    couch.take_over(b)
    couch.hold_select(b)
    couch.wait(10)
    assert couch.seats == {1: "lost", 2: b}


def test_the_roster_asks_for_join_presses_only_where_they_can_matter(couch):
    def wants_south():
        return bool(couch.run(gestures.interest_of, Source(a)) & Button.SOUTH)

    a = couch.plug(A)
    assert wants_south()
    couch.tap(a)
    assert not wants_south()
    couch.run(seating.drop_out, 1)
    assert wants_south()


@pytest.mark.parametrize("config", [False, True])
@pytest.mark.parametrize("session", [None, False, True])
def test_config_holds_the_default_and_a_sessions_setting_ends_with_it(config, session):
    couch = Couch(drop_out_on_leave=config)
    _, b, c = couch.join_all(A, B, C)
    couch.open(**{} if session is None else {"drop_out_on_leave": session})
    couch.hold_select(b)
    assert (2 in couch.seats) is (config if session is None else session)
    couch.run(sessions.close, HOST, False)
    couch.hold_select(c)
    assert (3 in couch.seats) is config


def test_drop_out_keeps_everything_and_makes_the_seat_unavailable():
    couch = Couch(drop_out_on_leave=True)
    _, b = couch.join_all(A, B)
    couch.run(seating.select, 2, "fox")
    seat = couch.snapshot["seats"][1]
    couch.news()
    couch.hold_select(b)
    assert couch.news() == [("PlayerDroppedOut", 2)]
    assert couch.snapshot["seats"][1] == seat | {"dropped_out": True, "available": False}


def test_drop_out_and_loss_can_hold_at_once(couch):
    a = couch.join(A)
    couch.run(seating.drop_out, 1)
    couch.unplug(a)
    assert couch.seat(1, "link", "dropped_out") == ("lost", True)
    couch.run(seating.rejoin, 1)
    assert couch.seat(1, "link", "dropped_out", "available") == ("lost", False, False)


def test_join_on_the_owned_source_rejoins_the_same_player(couch):
    _, b = couch.join_all(A, B)
    players = couch.players
    couch.run(seating.drop_out, 2)
    couch.news()
    couch.tap(b)
    assert couch.news() == [("PlayerRejoined", 2)]
    assert couch.players == players


def test_another_pad_does_not_rejoin(couch):
    first = couch.join(PLAIN)
    couch.run(seating.drop_out, 1)
    twin = couch.join(PLAIN)
    assert couch.seats == {1: first, 2: twin}
    assert couch.seat(1, "dropped_out")


def test_the_keyboards_other_role_does_not_rejoin():
    couch = Couch(keyboard_mode="split", keyboard_always=True)
    keyboard = couch.plug(SPLIT_KEYBOARD)
    couch.tap(f"{keyboard}:left")
    couch.run(seating.drop_out, 1)
    couch.tap(f"{keyboard}:right")
    assert couch.seat(1, "dropped_out")
    assert couch.seats[2] == f"{keyboard}:right"


def test_a_disabled_source_does_not_rejoin(couch):
    a = couch.join(A)
    couch.run(seating.drop_out, 1)
    couch.run(presence.set_enabled, a, False)
    couch.tap(a)
    assert couch.seat(1, "dropped_out")


def test_an_automatic_regain_leaves_the_player_dropped_out(couch):
    couch.unplug(couch.join(A))
    couch.run(seating.drop_out, 1)
    couch.plug(A)
    assert couch.seat(1, "link", "dropped_out") == ("connected", True)


def test_a_reclaim_by_join_also_rejoins_with_both_events(couch):
    couch.unplug(couch.join(PLAIN))
    couch.run(seating.drop_out, 1)
    returned = couch.plug(PLAIN)
    couch.news()
    couch.tap(returned)
    assert couch.news() == [("DeviceRegained", 1), ("PlayerRejoined", 1)]
    assert couch.seat(1, "available")


def test_drop_out_and_rejoin_are_calls_and_repeating_one_is_no_transition(couch):
    couch.join_all(A, B)
    couch.news()
    for call in (seating.drop_out, seating.drop_out, seating.rejoin, seating.rejoin):
        couch.run(call, 2)
    assert couch.news() == [("PlayerDroppedOut", 2), ("PlayerRejoined", 2)]


def test_the_leave_call_is_permanent_even_under_drop_out_on_leave(couch):
    a, _ = couch.join_all(A, B)
    couch.open(drop_out_on_leave=True)
    couch.run(seating.leave, 2)
    assert couch.seats == {1: a}


def test_a_call_that_overtakes_a_release_ends_no_hold(couch):
    _, second = couch.join_all(A, B)
    couch.frame(second, Button.SELECT)
    released_at = couch.now.awake + 0.05
    couch.now = Time(couch.now.awake + 10, couch.now.total + 10)
    couch.run(seating.select, 1, "knight")
    assert couch.roster.next_deadline() < couch.now.awake
    couch.run(gestures.press, Source(second), Button.SELECT, 0, False, released_at)
    couch.wait(10)
    assert couch.seats[2] == second


@pytest.mark.parametrize("is_locked", [False, True])
def test_the_screen_gesture_does_nothing_on_a_locked_desktop(couch, is_locked):
    a = couch.join(A)
    couch.run(presence.silence_keyboards, is_locked)
    couch.frame(a, Button.GUIDE | Button.SELECT)
    couch.wait(2.1)
    assert ("ScreenRequested" in [event.name for event in couch.events]) != is_locked
