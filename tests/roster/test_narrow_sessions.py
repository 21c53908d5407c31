"""A session narrows the machine's rules while it lasts."""

import pytest

from padseatd import errors
from padseatd.protocol.pad import Button
from padseatd.roster import seating, sessions
from tests.roster.couch import (
    A_ON_CABLE,
    DEFAULTS,
    HOST,
    MEMBER,
    PLAIN,
    STRANGER,
    TOKEN,
    A,
    B,
    C,
    Couch,
)


def test_max_players_refuses_every_way_in_but_no_reclaim():
    couch = Couch()
    couch.open(max_players=2)
    first, _, third = couch.join_all(A, B, C)
    couch.take_over(third, Button.DPAD_LEFT)
    assert [event.details["cause"] for event in couch.all("JoinRefused")] == ["full", "full"]
    assert couch.refusal(seating.assign, 3, third) is errors.SeatsFull
    assert not couch.snapshot["joinable"]
    couch.unplug(first)
    assert couch.plug(A) == couch.seats[1]
    couch.run(sessions.close, HOST, False)
    couch.tap(third)
    assert couch.seats[3] == third


def test_too_many_players_keep_their_seats_and_one_must_sit_out():
    couch = Couch()
    couch.join_all(A, B, C)
    couch.open(max_players=2)
    assert couch.refusal(sessions.prepare, HOST) is errors.SeatsNotReady
    couch.run(seating.drop_out, 3)
    assert couch.refusal(sessions.prepare, HOST) is None


@pytest.mark.parametrize(
    ("machine", "asked", "reclaimed"),
    [
        ("conservative", "", [True, True]),
        ("conservative", "serial-only", [True, False]),
        ("conservative", "manual", [False, False]),
        ("serial-only", "conservative", [True, False]),
    ],
)
def test_the_stricter_reclaim_policy_counts(machine, asked, reclaimed):
    couch = Couch(policy=machine, **DEFAULTS)
    couch.open(reclaim_policy=asked)
    couch.unplug(*couch.join_all(A, PLAIN))
    couch.join_all(A, PLAIN)
    assert [couch.seats[seat] != "lost" for seat in (1, 2)] == reclaimed


def test_an_empty_seats_selection_waits_for_its_player_and_ends_with_the_session():
    couch = Couch()
    assert couch.refusal(seating.select, 1, "knight") is errors.SeatEmpty
    couch.open(require_selection=True)
    for seat, selection in ((1, "knight"), (2, "thief")):
        couch.run(seating.select, seat, selection)
    assert couch.seat(2, "link", "selection") == ("empty", "thief")
    couch.join(A)
    couch.run(seating.swap, 1, 2)
    assert [couch.seat(seat, "selection") for seat in (1, 2)] == ["thief", "knight"]
    couch.run(sessions.prepare, HOST)
    assert couch.refusal(seating.select, 3, "bard") is errors.Locked
    couch.run(sessions.detach, HOST)
    assert [couch.seat(seat, "selection") for seat in (1, 2)] == ["", ""]


@pytest.fixture
def split():
    couch = Couch()
    couch.join_all(A, B)
    couch.open()
    couch.run(sessions.attach, MEMBER, TOKEN)
    couch.run(sessions.claim, HOST, [1])
    couch.run(sessions.claim, MEMBER, [2])
    return couch


@pytest.mark.parametrize("going", [sessions.detach, sessions.vanish])
@pytest.mark.parametrize("locked", [False, True])
def test_a_claimed_seats_player_goes_with_the_member_or_drops_out(split, going, locked):
    if locked:
        split.run(sessions.prepare, HOST)
    split.run(going, MEMBER)
    link = "connected" if locked else "empty"
    assert split.seat(2, "link", "dropped_out", "claimed_by") == (link, locked, "")
    assert split.seat(1, "available")


def test_a_seat_has_one_claimant(split):
    assert split.refusal(sessions.claim, MEMBER, [3, 1]) is errors.SeatClaimed
    assert split.refusal(sessions.claim, MEMBER, [5]) is errors.InvalidSeat
    assert split.refusal(sessions.claim, STRANGER, [3]) is errors.NotMember


def test_a_host_keeps_its_claims_if_it_resumes_and_else_its_players_go(split):
    split.run(sessions.vanish, HOST)
    split.run(sessions.resume, STRANGER, TOKEN)
    assert split.seat(1, "claimed_by") == STRANGER
    split.run(sessions.vanish, STRANGER)
    split.wait(10)
    assert (list(split.players), split.seat(2, "claimed_by")) == ([2], MEMBER)


def test_a_silent_host_is_replaced_one_grace_time_after_its_last_heartbeat(split):
    split.wait(60)
    split.run(sessions.set_options, HOST, {"liveness": True})
    for _ in range(5):
        split.wait(split.run(sessions.heartbeat, HOST) - 1)
    split.sleep(3600)
    split.run(sessions.heartbeat, HOST)
    split.wait(9.5)
    assert split.session["host"] == ""
    split.wait(0.5)
    assert split.session["host"] == MEMBER
    split.wait(60)
    assert split.session["host"] == MEMBER


def test_a_selection_ends_with_the_session_that_it_was_made_in(couch):
    couch.join_all(A, B)
    couch.run(seating.select, 1, "chosen in the launcher")
    couch.open()
    couch.run(seating.select, 2, "knight")
    couch.run(sessions.close, HOST, False)
    assert [couch.seat(seat, "selection") for seat in (1, 2)] == ["chosen in the launcher", ""]
    couch.open(require_selection=True)
    assert couch.refusal(sessions.prepare, HOST) is errors.SeatsNotReady


@pytest.mark.parametrize("asked", ["serial-only", "manual"])
@pytest.mark.parametrize("configured", ["conservative", "manual"])
def test_a_sessions_strict_policy_follows_no_second_link(configured, asked):
    couch = Couch(policy=configured, follow_serial=True)
    first = couch.join(A)
    couch.open(reclaim_policy=asked)
    second = couch.plug(A_ON_CABLE)
    for link in (first, second):
        couch.tap(link, Button.EAST)
    assert couch.seats == {1: first}
    assert couch.device(first)["trusted_serial"]
