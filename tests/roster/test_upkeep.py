"""Batteries, config reloads, and state that comes from outside."""

from copy import deepcopy
from dataclasses import replace

import pytest

from padseatd import errors
from padseatd.roster import battery, presence, seating, sessions
from padseatd.roster.model import Source, State
from padseatd.roster.roster import check_state
from tests.roster.couch import HOST, PLAIN, A, B, C, Couch


def warnings_after(couch, device, *levels, charging=False):
    for level in levels:
        couch.run(battery.set_battery, device, level, charging)
    return [event.details["battery"] for event in couch.all("BatteryLow")]


def test_a_seat_shows_the_battery_of_its_present_pad(couch):
    a = couch.join(A)
    couch.run(battery.set_battery, a, 80, False)
    assert couch.seat(1, "battery") == couch.device(a)["battery"] == 80
    couch.unplug(a)
    assert couch.seat(1, "battery") == -1


def test_a_battery_warns_once_at_low_and_once_at_critical_even_if_its_level_wavers(couch):
    assert warnings_after(couch, couch.join(A), 16, 15, 17, 14, 5, 7, 4, 0) == [15, 5]
    assert [event.details.get("critical") for event in couch.all("BatteryLow")] == [None, True]


def test_a_battery_that_is_critical_at_once_warns_once(couch):
    assert warnings_after(couch, couch.join(A), 5, 9, 4) == [5]


def test_the_critical_warning_can_be_turned_off():
    couch = Couch(battery_critical=0)
    assert warnings_after(couch, couch.join(A), 15, 5, 0) == [15]


def test_a_battery_warns_again_after_a_charge(couch):
    a = couch.join(A)
    warnings_after(couch, a, 10)
    assert warnings_after(couch, a, 11, 12, charging=True) == [10]
    assert warnings_after(couch, a, 9, 90, 8) == [10, 9, 8]


def test_an_unknown_level_and_an_unseated_pad_do_not_warn(couch):
    assert warnings_after(couch, couch.join(A), -1) == []
    assert warnings_after(couch, couch.plug(B), 5) == []


def test_more_seats_make_a_full_roster_joinable():
    couch = Couch(seats=1)
    a = couch.join(A)
    couch.configure(seats=2)
    assert couch.snapshot["joinable"]
    b = couch.join(B)
    assert couch.seats == {1: a, 2: b}


def test_fewer_seats_unseat_nobody_and_the_extra_ones_go_as_they_empty(couch):
    a, b, c = couch.join_all(A, B, C)
    couch.configure(seats=1)
    assert couch.seats == {1: a, 2: b, 3: c}
    couch.run(seating.leave, 2)
    couch.tap(b)
    assert couch.seats == {1: a, 3: c}
    couch.run(seating.leave, 3)
    assert len(couch.snapshot["seats"]) == 1
    assert couch.refusal(seating.assign, 2, b) is errors.InvalidSeat


def test_a_reload_that_changes_nothing_visible_is_no_transition(couch):
    couch.configure(policy="manual")
    assert couch.news() == []


def test_a_shorter_expiry_applies_to_seats_that_are_already_lost(couch):
    couch.unplug(couch.join(A))
    couch.wait(120)
    couch.configure(expire_after=60)
    assert couch.seats == {}


def test_a_seated_pad_that_config_exempts_loses_its_player(couch):
    a, b = couch.join_all(A, B)
    couch.run(presence.redescribe, b, replace(B, key_sets=(), note="config exempts it"))
    assert couch.seats == {1: a}
    assert not couch.device(b)["eligible"]


@pytest.fixture
def saved(couch):
    """Seats 1 and 2 connected, seat 3 lost, and a session."""
    couch.unplug(couch.join_all(PLAIN, B, A)[2])
    couch.open()
    return deepcopy(couch.state)


def test_a_roster_built_on_saved_state_carries_on(couch, saved):
    restarted = Couch(saved)
    assert restarted.snapshot == couch.snapshot
    a = restarted.plug(A)
    assert restarted.seats[3] == a
    assert restarted.events[0].revision == couch.snapshot["revision"] + 1


def test_states_that_the_roster_made_have_no_flaw(couch, saved):
    couch.run(sessions.vanish, HOST)
    assert check_state(State()) == check_state(saved) == check_state(couch.state) == ""


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda s: (s, "revision", -1), "counter"),
        (lambda s: (s, "arrivals", 1), "device's id"),
        (lambda s: (s.players[0], "seat", 0), "out of range"),
        (lambda s: (s.players[0], "seat", 9), "out of range"),
        (lambda s: (s.players[0], "seat", 2), "share a seat"),
        (lambda s: (s.players[0], "id", s.players[1].id), "share an id"),
        (lambda s: (s.players[0], "source", s.players[1].source), "two players"),
        (lambda s: (s.players[0], "source", Source("d9")), "missing"),
        (lambda s: (s.players[0], "source", Source("d1", "left")), "missing"),
        (lambda s: (s.players[0], "loss", s.players[2].loss), "bound and lost"),
        (lambda s: (s.session, "host", ""), "host"),
        (lambda s: (s.session, "id", "a/b"), "session's id"),
    ],
)
def test_an_impossible_state_is_named(saved, damage, words):
    setattr(*damage(saved))
    assert words in check_state(saved)
