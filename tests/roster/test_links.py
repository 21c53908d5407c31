from dataclasses import replace

import pytest

from padseatd import errors
from padseatd.protocol.pad import Button
from padseatd.roster import battery, presence, seating
from tests.roster.couch import A_ON_CABLE, DEFAULTS, A, B, Couch


@pytest.fixture
def couch():
    return Couch(**DEFAULTS)


@pytest.mark.parametrize("locked", [False, True])
@pytest.mark.parametrize("first_to_go", [0, 1])
def test_two_links_are_one_pad_and_the_end_of_either_is_no_loss(couch, first_to_go, locked):
    b, wireless = couch.join_all(B, replace(A, nodes=("event1",)))
    if locked:
        couch.lock()
    players, links = couch.players, [wireless, couch.plug(replace(A_ON_CABLE, nodes=("event2",)))]
    for link in links:
        couch.tap(link)
    assert (couch.seats, couch.listed) == ({1: b, 2: links[1]}, [b, links[1]])
    assert couch.device(links[1])["nodes"] == ["event2", "event1"]
    assert couch.device(links[1])["trusted_serial"]
    couch.unplug(links.pop(first_to_go))
    assert (couch.seats, couch.players) == ({1: b, 2: links[0]}, players)
    assert couch.all("DeviceLost") == []
    couch.unplug(*links)
    assert couch.seats == {1: b, 2: "lost"}


def test_a_gesture_on_either_link_is_the_pads(couch):
    wireless, cable = couch.plug(A), couch.plug(A_ON_CABLE)
    couch.tap(wireless)
    assert couch.seats == {1: cable}
    couch.take_over(wireless, Button.DPAD_DOWN)
    assert couch.seats == {3: cable}


def test_the_older_link_cannot_be_given_a_seat_of_its_own(couch):
    wireless = couch.join(A)
    couch.plug(A_ON_CABLE)
    assert couch.refusal(seating.assign, 2, wireless) is errors.UnsupportedDevice


def test_a_clone_on_the_same_bus_gives_the_seat_back_once_both_have_spoken(couch):
    first, clone = couch.join(A), couch.plug(A)
    couch.tap(first)
    couch.tap(clone)
    assert couch.seats == {1: first, 2: clone}
    assert not couch.device(first)["trusted_serial"]


def test_another_vendors_pad_with_the_serial_is_another_pad(couch):
    a, other = couch.join_all(A, replace(A_ON_CABLE, vendor=1))
    assert couch.seats == {1: a, 2: other}


def test_a_new_link_of_a_disabled_pad_is_disabled(couch):
    couch.run(presence.set_enabled, couch.join(A), False)
    couch.plug(A_ON_CABLE)
    assert couch.seat(1, "link") == "disabled"


def test_a_pad_that_charges_on_one_link_gets_no_warning_from_the_other(couch):
    wireless, cable = couch.join(A), couch.plug(A_ON_CABLE)
    couch.run(battery.set_battery, cable, 5, True)
    couch.run(battery.set_battery, wireless, 5, False)
    assert couch.all("BatteryLow") == []
