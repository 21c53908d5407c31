"""Who leads, and what system sleep does to the times."""

import pytest

from padseatd.protocol.pad import Button
from padseatd.roster import presence, seating, sessions
from tests.roster.couch import HOST, HOUR, KEYBOARD, A, B, C


def test_the_lead_is_the_first_player_to_join_in_whatever_seat(couch):
    assert couch.lead == 0
    couch.run(seating.assign, 3, couch.plug(A))
    couch.join(B)
    assert couch.lead == 3


def test_the_lead_is_a_player_and_moves_with_a_swap(couch):
    couch.join_all(A, B)
    couch.run(seating.swap, 1, 2)
    assert couch.lead == 2


@pytest.mark.parametrize("call", [seating.leave, seating.drop_out])
def test_the_lead_passes_at_once_to_the_lowest_available_seat(couch, call):
    _, b, _ = couch.join_all(A, B, C)
    couch.unplug(b)
    couch.run(call, 1)
    assert couch.lead == 3
    assert couch.news()[-1] == ("LeadChanged", 3)


def test_on_loss_the_lead_passes_after_5_s_and_other_seats_never_notice(couch):
    a, _ = couch.join_all(A, B)
    others = couch.snapshot["seats"][1:]
    couch.unplug(a)
    couch.wait(4.875)
    assert couch.lead == 1
    couch.wait(0.125)
    assert couch.lead == 2
    assert couch.snapshot["seats"][1:] == others


def test_each_loss_has_a_grace_time_of_its_own(couch):
    a, _ = couch.join_all(A, B)
    for _ in range(3):
        couch.unplug(a)
        couch.wait(4)
        a = couch.plug(A)
    couch.wait(60)
    assert couch.lead == 1


def test_the_lead_does_not_pass_back(couch):
    a, _ = couch.join_all(A, B)
    couch.unplug(a)
    couch.wait(5)
    couch.plug(A)
    couch.wait(60)
    assert couch.lead == 2


def test_a_lost_lead_with_no_heir_stays_lead_until_there_is_one(couch):
    couch.unplug(couch.join(A))
    couch.wait(60)
    assert couch.lead == 1
    couch.join(B)
    assert couch.lead == 2


def test_nobody_leads_after_the_last_available_player_left(couch):
    _, b = couch.join_all(A, B)
    couch.unplug(b)
    couch.run(seating.leave, 1)
    assert couch.lead == 0
    couch.plug(B)
    assert couch.lead == 2


def test_the_leads_grace_does_not_run_during_sleep(couch):
    a, _ = couch.join_all(A, B)
    couch.unplug(a)
    couch.wait(3)
    couch.sleep(HOUR)
    assert couch.lead == 1
    couch.wait(2)
    assert couch.lead == 2


def test_the_hosts_grace_does_not_run_during_sleep(couch):
    couch.open()
    couch.run(sessions.vanish, HOST)
    couch.wait(6)
    couch.sleep(HOUR)
    assert couch.session
    couch.wait(4)
    assert couch.session == {}


def test_a_hold_does_not_outlast_sleep(couch):
    a, b = couch.join_all(A, B)
    couch.frame(b, Button.SELECT)
    couch.sleep(HOUR)
    couch.wait(10)
    assert couch.seats == {1: a, 2: b}


def test_pads_that_return_after_a_short_sleep_get_their_seats(couch):
    pads = couch.join_all(A, B)
    couch.sleep(HOUR)
    couch.unplug(*pads)
    b, a = couch.plug(B), couch.plug(A)
    assert (couch.seats, couch.lead) == ({1: a, 2: b}, 1)


def test_a_screen_lock_silences_keyboards_only(couch):
    couch.open(keyboard=True)
    keyboard, a = couch.join(KEYBOARD), couch.plug(A)
    couch.frame(keyboard, Button.SELECT)
    couch.run(presence.silence_keyboards, True)
    couch.tap(a)
    couch.wait(10)
    assert couch.seats == {1: keyboard, 2: a}
    assert (couch.device(keyboard)["eligible"], couch.device(a)["eligible"]) == (False, True)
    couch.run(presence.silence_keyboards, False)
    assert couch.device(keyboard)["eligible"]
