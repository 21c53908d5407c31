from dataclasses import replace

import pytest

from padseatd import errors
from padseatd.protocol.pad import Button
from padseatd.roster import battery, pairing, presence, seating, sessions
from padseatd.roster.pairing import SL_AND_SR
from tests.roster.couch import DEFAULTS, HOST, LEFT, RIGHT, A, Couch


@pytest.fixture
def couch():
    return Couch(**DEFAULTS)


def test_l_and_r_together_make_one_pad_that_joins(couch):
    left, right, pair = couch.pair()
    assert (couch.seats, couch.listed) == ({1: pair}, [pair])
    assert couch.seat(1, "pad_type", "device_name") == ("joy-con-pair", "Joy-Con pair")
    for half in (left, right):
        couch.tap(half)
    assert couch.seats == {1: pair}


def test_a_pair_gains_the_motion_sensor_that_its_half_is_found_to_have(couch):
    _, right, pair = couch.pair()
    assert "motion" not in couch.seat(1, "capabilities")
    info = couch.state.devices[right].info
    couch.run(presence.redescribe, right, replace(info, capabilities=("motion",)))
    assert couch.seats == {1: pair}
    assert "motion" in couch.seat(1, "capabilities")


def test_a_shoulder_button_alone_does_nothing(couch):
    halves = [couch.plug(info) for info in (LEFT, replace(LEFT, serial="other"), RIGHT)]
    for half in halves:
        couch.rail(half)
    couch.rail(*halves[:2])
    assert (couch.seats, couch.listed) == ({}, halves)


def test_of_two_seated_halves_the_lower_seat_stays(couch):
    a, right, left = couch.join_all(A, RIGHT, LEFT)
    players = couch.players
    couch.rail(left, right)
    assert couch.seats == {1: a, 2: couch.listed[-1]}
    assert couch.players == {1: players[1], 2: players[2]}


def test_halves_in_a_grip_pair_unasked_and_join_by_a_press(couch):
    for half in (LEFT, RIGHT):
        couch.plug(replace(half, port="usb-1"))
    (pair,) = couch.listed
    assert couch.seats == {}
    couch.tap(pair)
    assert couch.seats == {1: pair}


def test_sl_with_sr_seats_a_half_also_in_a_session(couch):
    couch.open()
    left = couch.plug(LEFT)
    couch.rail(left, buttons=SL_AND_SR)
    assert couch.seats == {1: left}


def test_sl_with_sr_splits_a_pair_and_that_half_keeps_the_seat(couch):
    left, right, _ = couch.pair()
    players = couch.players
    couch.rail(left, buttons=SL_AND_SR)
    assert (couch.seats, couch.players, couch.listed) == ({1: left}, players, [left, right])


def test_a_shoulder_button_from_before_a_split_does_not_count_as_held(couch):
    left, right, _ = couch.pair()
    couch.run(pairing.press, left, int(pairing.SHOULDER | SL_AND_SR), int(pairing.SHOULDER))
    couch.rail(right, buttons=SL_AND_SR)
    couch.rail(right)
    assert couch.listed == [left, right]


def test_the_lock_refuses_pairing_and_splitting(couch):
    left, _, pair = couch.pair()
    others = couch.join_all(*(replace(half, serial=half.name) for half in (LEFT, RIGHT)))
    couch.lock()
    couch.rail(left, buttons=SL_AND_SR)
    couch.rail(*others)
    assert couch.seats == {1: pair, 2: others[0], 3: others[1]}
    assert [event.details["cause"] for event in couch.all("JoinRefused")] == ["locked"] * 2


@pytest.mark.parametrize("gone", [[0], [1], [0, 1], [1, 0]])
def test_the_loss_of_a_half_is_the_seats_and_its_return_mends_the_pair(couch, gone):
    halves = couch.pair()
    couch.lock()
    players = couch.players
    couch.unplug(*(halves[index] for index in gone))
    assert (len(couch.all("DeviceLost")), couch.seat(1, "pad_type")) == (1, "joy-con-pair")
    for index in gone:
        assert couch.seats == {1: "lost"}
        couch.plug((LEFT, RIGHT)[index])
    assert (couch.seats, couch.players) == ({1: couch.listed[0]}, players)
    assert couch.details("DeviceRegained")["evidence"] == "serial"


def test_somebody_elses_half_does_not_mend_the_pair(couch):
    couch.unplug(couch.pair()[0])
    couch.plug(replace(LEFT, serial="other"))
    assert couch.seats == {1: "lost"}


def test_a_half_that_returns_before_its_old_link_has_gone_mends_the_pair(couch):
    left, _, _ = couch.pair()
    couch.plug(LEFT)
    couch.unplug(left)
    assert couch.seat(1, "link", "pad_type") == ("connected", "joy-con-pair")


def test_the_half_that_is_left_waits_until_sl_and_sr_say_otherwise(couch):
    left, right, _ = couch.pair()
    couch.unplug(left)
    couch.tap(right)
    assert (couch.seats, couch.details("JoinRefused")["cause"]) == ({1: "lost"}, "half")
    couch.rail(right, buttons=SL_AND_SR)
    assert couch.seats == {1: right}


def test_a_pair_shows_the_lower_battery_and_warns_of_either(couch):
    left, right, pair = couch.pair()
    couch.run(battery.set_battery, left, 15, False)
    couch.run(battery.set_battery, right, 75, True)
    assert couch.seat(1, "battery") == couch.device(pair)["battery"] == 15
    assert [(event.seat, event.details["device"]) for event in couch.all("BatteryLow")] == [
        (1, pair)
    ]


def test_a_pair_makes_gestures_as_one(couch):
    pair = couch.pair()[2]
    couch.take_over(pair, Button.DPAD_LEFT)
    assert couch.seats == {4: pair}


def test_turning_pairs_off_unseats_nobody(couch):
    left, right, _ = couch.pair()
    for half in (left, right):
        couch.run(presence.redescribe, half, replace(couch.state.devices[half].info, half=""))
    assert (couch.seats, couch.listed) == ({1: right}, [left, right])


@pytest.mark.parametrize("side", [0, 1])
def test_another_programs_grab_on_a_half_counts_for_the_pair(couch, side):
    *halves, pair = couch.pair()
    couch.open(keep_when_empty=True)
    couch.run(presence.set_grabbed_elsewhere, halves[side], True)
    assert couch.seat(1, "problem") == "another program has grabbed Joy-Con pair"
    assert couch.refusal(sessions.prepare, HOST) is errors.SeatsNotReady
    couch.run(seating.leave, 1)
    assert couch.refusal(seating.assign, 1, pair) is errors.DeviceGrabbed
    couch.run(presence.set_grabbed_elsewhere, halves[side], False)
    couch.run(seating.assign, 1, pair)
    assert couch.refusal(sessions.prepare, HOST) is None
