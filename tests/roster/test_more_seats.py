"""With no `seats` in the config and no session, there is a seat for every pad, up to eight."""

from padseatd.roster import seating
from padseatd.roster.settings import Pin
from tests.roster.couch import PLAIN, A, Couch, pad

PADS = [pad(f"serial-{number}") for number in range(1, 10)]


def test_a_fifth_to_eighth_pad_get_seats_and_a_ninth_is_refused():
    couch = Couch(seats=None)
    devices = couch.join_all(*PADS)
    assert couch.seats == dict(enumerate(devices[:8], 1))
    assert couch.details("JoinRefused")["cause"] == "full"


def test_a_seat_comes_with_its_pad_and_goes_with_it_unless_it_is_held():
    couch = Couch(seats=None)
    couch.join_all(*PADS[:4])
    fifth = couch.plug(PADS[4])
    assert couch.events[-1].changes["seat_count"] == 5
    assert couch.snapshot["joinable"]
    couch.unplug(fifth)
    assert couch.events[-1].changes["seat_count"] == 4
    couch.unplug(couch.join(PADS[4]))
    assert (couch.seats[5], couch.snapshot["seat_count"]) == ("lost", 5)
    couch.run(seating.leave, 5)
    assert couch.snapshot["seat_count"] == 4


def test_a_number_in_the_config_is_a_limit():
    couch = Couch(seats=4)
    couch.join_all(*PADS[:5])
    assert (len(couch.seats), couch.details("JoinRefused")["cause"]) == (4, "full")


def test_a_session_adds_no_seats_and_unseats_nobody():
    couch = Couch(seats=None)
    couch.join_all(*PADS[:5])
    couch.open()
    couch.join(PADS[5])
    assert (len(couch.seats), couch.snapshot["seat_count"]) == (5, 5)
    assert couch.details("JoinRefused")["cause"] == "full"


def test_an_empty_seat_between_players_can_be_joined_under_a_session():
    couch = Couch(seats=None)
    couch.join_all(*PADS[:6])
    couch.open()
    couch.run(seating.leave, 5)
    assert couch.snapshot["joinable"]
    newcomer = couch.join(PADS[6])
    assert couch.seats[5] == newcomer


def test_a_pad_that_returns_for_its_seat_adds_none():
    couch = Couch(seats=None)
    couch.join_all(*PADS[:3])
    couch.unplug(couch.join(PLAIN))
    couch.plug(PLAIN)
    assert couch.snapshot["seat_count"] == 4


def test_a_pinned_seat_is_kept_and_the_fourth_other_pad_gets_seat_5():
    couch = Couch(seats=None, pins=(Pin(2, serial=A.serial),))
    couch.join_all(*PADS[:4])
    assert list(couch.seats) == [1, 3, 4, 5]
