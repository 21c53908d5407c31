"""What users of other tools run into, as far as the roster decides it."""

import pytest

from padseatd.protocol.pad import Button
from padseatd.roster.settings import Pin
from tests.roster.couch import A_ON_CABLE, HOUR, PLAIN, A, B, C, Couch, pad


def test_two_pads_of_one_model_that_return_in_reverse_order_keep_their_seats(couch):
    couch.unplug(*couch.join_all(A, B))
    players = couch.players
    couch.news()
    b, a = couch.plug(B), couch.plug(A)
    assert (couch.seats, couch.players) == ({1: a, 2: b}, players)
    assert couch.news() == [("DeviceRegained", 2), ("DeviceRegained", 1)]


def test_a_lone_pad_that_returns_ten_times_is_always_player_1(couch):
    a = couch.join(A)
    players = couch.players
    for _ in range(10):
        couch.unplug(a)
        couch.wait(30)
        a = couch.plug(A)
        assert (couch.seats, couch.players, couch.lead) == ({1: a}, players, 1)


def test_with_follow_serial_the_late_removal_of_an_old_node_changes_no_seat():
    couch = Couch(follow_serial=True)
    old, new = couch.join(A), couch.plug(A)
    couch.tap(new)
    seats = couch.snapshot["seats"]
    couch.unplug(old)
    assert couch.seats == {1: new}
    assert couch.snapshot["seats"] == seats
    assert couch.all("DeviceLost") == []


def test_without_follow_serial_a_lingering_node_gets_no_guess_but_a_way_out(couch):
    old, new = couch.join(A), couch.plug(A)
    assert couch.seats == {1: old}
    assert "follow_serial" in couch.explanation(new)["notes"][0]
    assert f"padseatctl assign 1 {new}" in couch.explanation(new)["remedies"][0]


@pytest.mark.parametrize("info", [PLAIN, pad("wireless controller")], ids=["empty", "model name"])
def test_pads_whose_serials_say_nothing_are_not_reclaimed_automatically(couch, info):
    pads = couch.join_all(info, info)
    couch.tap(pads[0], Button.EAST)
    couch.unplug(pads[0])
    couch.plug(info)
    assert couch.seats == {1: "lost", 2: pads[1]}


@pytest.mark.parametrize("auto_join", [False, True])
def test_with_port_pins_identical_pads_found_in_reverse_order_follow_their_ports(auto_join):
    couch = Couch(pins=(Pin(1, port="usb-1"), Pin(2, port="usb-2")), auto_join=auto_join)
    second, first = couch.join_all(pad(port="usb-2"), pad(port="usb-1"))
    assert couch.seats == {1: first, 2: second}


def test_on_a_shared_receiver_join_is_ambiguous_and_the_d_pad_picks_the_seat(couch):
    on_receiver = pad(port="usb-1")
    first, *gone = couch.join_all(*[on_receiver] * 3)
    couch.unplug(*gone)
    returned = couch.join(on_receiver)
    assert couch.details("JoinRefused")["candidates"] == [2, 3]
    couch.take_over(returned, Button.DPAD_DOWN)
    assert couch.seats == {1: first, 2: "lost", 3: returned}


@pytest.mark.parametrize("follow_serial", [False, True])
def test_a_pad_moves_to_a_cable_by_follow_serial_or_else_by_take_over(follow_serial):
    couch = Couch(follow_serial=follow_serial)
    couch.unplug(couch.join(A))
    players, cable = couch.players, couch.plug(A_ON_CABLE)
    assert couch.seats == {1: cable if follow_serial else "lost"}
    couch.take_over(cable)
    assert (couch.seats, couch.players) == ({1: cable}, players)


@pytest.mark.parametrize("follow_serial", [False, True])
def test_a_pad_whose_seat_was_taken_over_does_not_get_it_back(follow_serial):
    couch = Couch(follow_serial=follow_serial)
    couch.unplug(couch.join(A))
    c = couch.plug(C)
    couch.take_over(c)
    a = couch.plug(A)
    assert couch.seats == {1: c}
    couch.tap(a)
    assert couch.seats == {1: c, 2: a}


@pytest.mark.parametrize("night", ["awake", "asleep", "lost in sleep"])
def test_yesterdays_player_2_is_todays_player_1(couch, night):
    pads = couch.join_all(A, B)
    if night == "lost in sleep":
        couch.sleep(20 * HOUR)
        couch.unplug(*pads)
    else:
        couch.unplug(*pads)
        (couch.wait if night == "awake" else couch.sleep)(20 * HOUR)
    b = couch.join(B)
    assert (couch.seats, couch.lead) == ({1: b}, 1)
