"""Reclaim policies, expiry, pins and reasons."""

from dataclasses import replace

import pytest

from padseatd.protocol.pad import Button
from padseatd.roster import presence, seating, sessions
from padseatd.roster.settings import Pin
from tests.roster.couch import A_ON_CABLE, HOST, HOUR, MOUSE, PLAIN, A, B, C, Couch, pad

PORT_PINS = (Pin(1, port="usb-1"), Pin(2, port="usb-2"))


@pytest.mark.parametrize(
    ("policy", "info", "reclaims"),
    [
        ("conservative", A, True),
        ("conservative", PLAIN, True),
        ("serial-only", A, True),
        ("serial-only", PLAIN, False),
        ("manual", A, False),
        ("manual", PLAIN, False),
    ],
)
def test_the_policy_says_which_evidence_counts(policy, info, reclaims):
    couch = Couch(policy=policy)
    couch.unplug(couch.join(info))
    new = couch.join(info)
    assert couch.seats == ({1: new} if reclaims else {1: "lost", 2: new})


def test_take_over_works_under_the_manual_policy():
    couch = Couch(policy="manual")
    couch.unplug(couch.join(A))
    new = couch.plug(A)
    couch.take_over(new)
    assert couch.seats == {1: new}


@pytest.mark.parametrize("lingers", [False, True])
def test_follow_serial_counts_a_serial_across_descriptions(lingers):
    couch = Couch(follow_serial=True)
    old = couch.join(A)
    players = couch.players
    if not lingers:
        couch.unplug(old)
    cable = couch.plug(A_ON_CABLE)
    assert (couch.seats, couch.players) == ({1: cable}, players)


@pytest.mark.parametrize("change", [{"vendor": 1}, {"serial": "serial-b"}, {"serial": ""}])
def test_follow_serial_needs_the_same_vendor_and_serial(change):
    couch = Couch(follow_serial=True)
    couch.unplug(couch.join(A))
    couch.plug(replace(A_ON_CABLE, **change))
    assert couch.seats == {1: "lost"}


def test_follow_serial_does_not_follow_a_shared_serial():
    couch = Couch(follow_serial=True)
    first, twin = couch.plug(A), couch.plug(A)
    couch.tap(twin, Button.EAST)
    couch.tap(first)
    couch.plug(A)
    assert couch.seats == {1: first}


def test_follow_serial_lets_no_press_pull_the_seat_back_to_the_old_link():
    couch = Couch(follow_serial=True)
    old, cable = couch.join(A), couch.plug(A_ON_CABLE)
    couch.tap(old)
    assert couch.seats[1] == cable


def test_a_lone_lost_seat_yields_to_join_on_any_pad():
    couch = Couch(lone_seat_yields=True)
    a, c = couch.join(A), couch.plug(C)
    players = couch.players
    couch.unplug(a)
    couch.tap(c)
    assert (couch.seats, couch.players) == ({1: c}, players)


@pytest.mark.parametrize("obstacle", ["default", "session", "second player"])
def test_a_lost_seat_does_not_yield_with(obstacle):
    couch = Couch() if obstacle == "default" else Couch(lone_seat_yields=True)
    a = couch.join(A)
    if obstacle == "session":
        couch.open()
    if obstacle == "second player":
        couch.join(B)
    couch.unplug(a)
    c = couch.join(C)
    assert couch.seats[1] == "lost"
    assert c in couch.seats.values()


def test_a_lost_seat_is_freed_after_two_hours(couch):
    couch.unplug(couch.join(A))
    couch.wait(2 * HOUR - 1)
    assert couch.seats == {1: "lost"}
    couch.wait(1)
    assert couch.seats == {}
    assert couch.details("PlayerLeft")["cause"] == "expired"
    assert couch.roster.next_deadline() is None


@pytest.mark.parametrize(("expire_after", "seats"), [(60, {}), (None, {1: "lost"})])
def test_the_expiry_time_is_configurable(expire_after, seats):
    couch = Couch(expire_after=expire_after)
    couch.unplug(couch.join(A))
    couch.wait(expire_after or 100 * HOUR)
    assert couch.seats == seats


def test_each_loss_starts_the_time_afresh(couch):
    couch.unplug(couch.join(A))
    couch.wait(1.5 * HOUR)
    couch.unplug(couch.plug(A))
    couch.wait(1.5 * HOUR)
    assert couch.seats == {1: "lost"}


def test_sleep_counts_toward_expiry(couch):
    couch.unplug(couch.join(A))
    couch.sleep(1.5 * HOUR)
    couch.wait(0.5 * HOUR - 1)
    assert couch.seats == {1: "lost"}
    couch.wait(1)
    assert couch.seats == {}


def test_a_loss_found_on_waking_dates_from_the_start_of_sleep(couch):
    a = couch.join(A)
    couch.wait(5 * HOUR)
    couch.sleep(1.5 * HOUR)
    couch.wait(3)
    couch.unplug(a)
    couch.wait(0.5 * HOUR - 10)
    assert couch.seats == {1: "lost"}
    couch.wait(10)
    assert couch.seats == {}


def test_a_pad_that_was_used_after_waking_was_not_lost_in_sleep(couch):
    a = couch.join(A)
    couch.sleep(9 * HOUR)
    couch.tap(a)
    couch.unplug(a)
    assert couch.seats == {1: "lost"}


def test_a_loss_long_after_waking_dates_from_when_it_happens(couch):
    a = couch.join(A)
    couch.sleep(9 * HOUR)
    couch.wait(600)
    couch.unplug(a)
    assert couch.seats == {1: "lost"}


def test_expiry_runs_before_reclaim(couch):
    couch.unplug(couch.join(A))
    couch.now = couch.now._replace(total=couch.now.total + 3 * HOUR)
    couch.run(presence.arrive, A)
    assert couch.seats == {}
    assert couch.all("DeviceRegained") == []


def test_a_lost_seat_stays_for_as_long_as_a_session_does(couch):
    couch.open()
    couch.unplug(couch.join(A))
    couch.wait(100 * HOUR)
    assert couch.seats == {1: "lost"}
    couch.run(sessions.close, HOST, False)
    assert couch.seats == {}


def test_a_session_may_set_a_time(couch):
    a, b = couch.join_all(A, B)
    couch.lock(expire_after=30)
    couch.unplug(b)
    couch.wait(29)
    assert couch.seats == {1: a, 2: "lost"}
    couch.wait(1)
    assert couch.seats == {1: a}


def test_only_a_pin_tells_a_fresh_roster_whose_seat_is_whose():
    couch = Couch(pins=(Pin(3, serial="serial-a"),))
    a = couch.plug(A)
    assert couch.seats == {}
    couch.tap(a)
    b = couch.join(B)
    assert couch.seats == {1: b, 3: a}


def test_an_empty_pinned_seat_is_kept_for_its_pad():
    couch = Couch(seats=2, pins=(Pin(1, serial="serial-a"),))
    b, _ = couch.join_all(B, C)
    assert couch.seats == {2: b}
    a = couch.join(A)
    assert couch.seats == {1: a, 2: b}


def test_a_pinned_pad_reclaims_on_arrival():
    couch = Couch(pins=PORT_PINS)
    couch.unplug(*couch.join_all(pad(port="usb-1"), pad(port="usb-2")))
    second = couch.plug(pad(port="usb-2"))
    assert couch.seats == {1: "lost", 2: second}
    assert couch.details("DeviceRegained")["evidence"] == "pin"


@pytest.mark.parametrize("yields", [False, True], ids=["intent", "lone seat"])
@pytest.mark.parametrize(("port", "seat"), [("usb-2", 2), ("usb-9", 3)])
def test_a_lost_pinned_seat_is_kept_from_a_twin_on_another_port(port, seat, yields):
    couch = Couch(pins=PORT_PINS, lone_seat_yields=yields)
    couch.unplug(couch.join(pad(port="usb-1")))
    twin = couch.plug(pad(port=port))
    assert "pin" in couch.explanation(twin)["notes"][0]
    couch.tap(twin)
    assert couch.seats == {1: "lost", seat: twin}


def test_a_pin_steals_no_seat():
    couch = Couch(pins=(Pin(1, serial="serial-a"),))
    b = couch.plug(B)
    couch.run(seating.assign, 1, b)
    a = couch.join(A)
    assert couch.seats == {1: b, 2: a}


def test_a_serial_pin_outranks_a_port_pin():
    couch = Couch(pins=(*PORT_PINS, Pin(4, serial="serial-a")))
    a = couch.join(replace(A, port="usb-1"))
    assert couch.seats == {4: a}


def test_a_port_that_several_lost_pads_share_proves_nothing():
    couch = Couch(pins=PORT_PINS)
    on_receiver = pad(port="usb-1")
    couch.unplug(*couch.join_all(on_receiver, on_receiver))
    couch.join(on_receiver)
    assert set(couch.seats.values()) == {"lost"}


def test_explain_foretells_each_decision_and_gives_the_events_reason(couch):
    couch.unplug(couch.join(PLAIN))
    for info, action, event in [(C, "join", "PlayerJoined"), (PLAIN, "reclaim", "DeviceRegained")]:
        device = couch.plug(info)
        said = couch.explanation(device)
        couch.tap(device)
        assert (said["action"], couch.seats[said["seat"]]) == (action, device)
        assert said["reason"] == couch.details(event)["reason"]


@pytest.mark.parametrize(
    ("policy", "lost", "new", "words"),
    [
        ("conservative", A, C, "description differs"),
        ("conservative", A, B, "serial differs"),
        ("conservative", A, A_ON_CABLE, "follow_serial"),
        ("serial-only", PLAIN, PLAIN, "serial-only"),
        ("manual", A, A, "manual"),
    ],
)
def test_explain_says_why_a_pad_has_no_claim_and_what_to_do(policy, lost, new, words):
    couch = Couch(policy=policy)
    couch.unplug(couch.join(lost))
    device = couch.plug(new)
    (why,), (way_in,) = (couch.explanation(device)[key] for key in ("notes", "remedies"))
    assert words in why
    assert "hold Start for 2 s" in way_in
    assert f"padseatctl assign 1 {device}" in way_in


def test_explain_says_that_a_pad_came_too_early(couch):
    seated, spare = couch.join(PLAIN), couch.plug(PLAIN)
    couch.unplug(seated)
    assert "already present" in couch.explanation(spare)["notes"][0]


def test_explain_lists_lost_seats_and_pads_that_are_left_alone(couch):
    couch.unplug(couch.join(A))
    couch.plug(MOUSE)
    exempt = couch.plug(pad(key_sets=(), note="config exempts it"))
    assert couch.explanation("seat 1")["reason"] == "Wing is lost"
    assert couch.explanation(exempt)["reason"] == "config exempts it"
