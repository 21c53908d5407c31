"""What games should see, for each state of the roster."""

import pytest

from padseatd.config.schema import Config
from padseatd.daemon.plan import DIRECT, Health, Wishes, plan_for
from padseatd.roster import seating
from tests.roster.couch import KEYBOARD, LEFT, MOUSE, PLAIN, RIGHT, A, B, C, Couch, pad

TURNS = pad("serial-t", "Gyro", capabilities=("motion",))
EXEMPT = pad("serial-e", key_sets=(), cause="exempt")


def plan(couch, wishes=None, health=None, **config):
    return plan_for(Config(**config), couch.roster.ledger, wishes or Wishes(), health or Health())


def count(couch, **config):
    return plan(couch, **config).pads.count


def test_as_many_come_out_as_go_in_whether_or_not_they_have_joined():
    couch = Couch()
    for other in (MOUSE, KEYBOARD, EXEMPT):
        couch.plug(other)
    assert count(couch) == 0
    for number in range(1, 10):
        device = couch.plug(pad(f"serial-{number}"))
        assert count(couch) == min(number, 8)
        couch.tap(device)
        assert count(couch) == min(number, 8)


def test_a_lost_seat_keeps_its_pad_and_a_newcomer_gets_another():
    couch = Couch()
    first, _ = couch.join_all(A, B)
    couch.unplug(first)
    assert count(couch) == 2
    couch.plug(C)
    assert count(couch) == 3


def test_a_pad_that_is_back_and_has_yet_to_press_is_not_counted_twice():
    couch = Couch()
    couch.unplug(couch.join(PLAIN))
    couch.plug(PLAIN)
    assert (couch.seats, count(couch)) == ({1: "lost"}, 1)
    couch.plug(PLAIN)
    assert count(couch) == 2


def test_a_pair_of_joy_cons_is_one_pad_also_while_a_half_is_away():
    couch = Couch()
    left, _, _ = couch.pair(LEFT, RIGHT)
    assert count(couch) == 1
    couch.unplug(left)
    assert (couch.seats, count(couch)) == ({1: "lost"}, 1)


def test_no_seat_moves_down_when_a_lower_one_is_freed():
    couch = Couch()
    first, _, third = couch.join_all(A, B, C)
    couch.run(seating.leave, 1)
    couch.unplug(first)
    assert count(couch) == 3
    couch.run(seating.leave, 3)
    couch.unplug(third)
    assert count(couch) == 2


def test_a_seated_keyboard_counts_beside_the_pads():
    couch = Couch(keyboard_always=True)
    couch.join(KEYBOARD)
    couch.plug(A)
    assert count(couch) == 2


@pytest.mark.parametrize(("mode", "pads"), [("auto", 2), ("always", 4), ("on-join", 1), ("off", 0)])
def test_each_mode_with_one_seated_pad_and_one_that_waits(mode, pads):
    couch = Couch()
    couch.join(A)
    couch.plug(B)
    assert (count(couch, virtual_pads=mode), plan(couch, virtual_pads=mode).hide) == (
        pads,
        mode != "off",
    )


def test_there_are_never_more_pads_than_seats():
    couch = Couch(seats=2)
    couch.join_all(A, B, C)
    assert (count(couch, seats=2), plan(couch, seats=2).pads.most) == (2, 2)


def test_a_seat_has_sensors_if_its_pad_has_motion_or_such_a_pad_may_take_it():
    couch = Couch()
    couch.join(A)
    assert plan(couch).pads.with_motion == set()
    turning = couch.plug(TURNS)
    assert plan(couch).pads.with_motion == {2}
    couch.tap(turning)
    couch.plug(B)
    couch.unplug(turning)
    assert plan(couch).pads.with_motion == {2}
    assert plan(couch, virtual_pads="always").pads.with_motion == {1, 2, 3, 4}


def test_a_client_can_have_a_seats_pad_before_anybody_is_there():
    assert plan(Couch(), Wishes(seat=3)).pads.count == 3


@pytest.mark.parametrize(
    ("wishes", "health"),
    [(Wishes(DIRECT), None), (None, Health(can_make_pads=False)), (None, Health(trusted=False))],
)
def test_without_virtual_pads_nothing_is_hidden(wishes, health):
    couch = Couch()
    couch.join(A)
    result = plan(couch, wishes, health)
    assert (result.pads.count, result.pads.at_once, result.hide) == (0, True, False)


def test_spares_are_wanted_for_a_pad_that_waits_plays_or_is_lost():
    def wanted():
        pads = plan(couch).pads
        return pads.spares, pads.highest_spare

    couch = Couch()
    couch.join(A)
    stick = couch.plug(pad("serial-s", spares=((6, "BTN_BASE"), (7, "BTN_BASE2"))))
    assert wanted() == ((0, 0), 32)
    couch.tap(stick)
    assert wanted() == ((0, 32), 32)
    couch.unplug(stick)
    assert wanted() == ((0, 32), 32)


@pytest.mark.parametrize(("key", "needed"), [("KEY_RECORD", 1), ("BTN_Z", 32)])
def test_only_a_pad_that_has_the_record_key_makes_do_with_a_plain_virtual_pad(key, needed):
    couch = Couch()
    couch.plug(pad("serial-s", spares=((1, key),)))
    assert plan(couch).pads.highest_spare == needed


def test_a_game_that_looks_only_once_finds_the_spares_of_any_pad_that_may_come():
    assert plan(Couch(), virtual_pads="always").pads.highest_spare == 32
