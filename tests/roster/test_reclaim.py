"""Loss, and who gets a lost seat without asking for it by name."""

from dataclasses import replace

import pytest

from padseatd.protocol.pad import Button
from padseatd.roster import presence, seating
from tests.roster.couch import A_ON_CABLE, PLAIN, A, B, C, Couch, pad


def test_loss_keeps_player_seat_and_selection_and_emits_one_event(couch):
    a, b = couch.join_all(A, B)
    couch.run(seating.select, 2, "fox")
    player = couch.players[2]
    couch.news()
    couch.unplug(b)
    assert couch.events[0].player == player
    assert couch.news() == [("DeviceLost", 2)]
    assert couch.seats == {1: a, 2: "lost"}
    assert couch.seat(2, "player", "selection", "dropped_out") == (player, "fox", False)
    assert (couch.seat(1, "available"), couch.seat(2, "available")) == (True, False)


def test_an_unseated_pad_that_goes_is_no_loss(couch):
    couch.unplug(couch.plug(A))
    assert couch.all("DeviceLost") == []
    assert couch.snapshot["devices"] == []


def test_disabling_and_enabling_change_availability_not_identity(couch):
    a = couch.join(A)
    seat = couch.snapshot["seats"][0]
    couch.run(presence.set_enabled, a, False)
    assert couch.seat(1, "link", "available") == ("disabled", False)
    assert couch.seat(1, "player", "device") == (seat["player"], a)
    couch.run(presence.set_enabled, a, True)
    assert couch.snapshot["seats"][0] == seat
    assert couch.all("DeviceLost") == couch.all("DeviceRegained") == []


def test_a_disabled_seat_is_not_lost_so_a_twin_cannot_claim_it(couch):
    first = couch.join(PLAIN)
    couch.run(presence.set_enabled, first, False)
    twin = couch.join(PLAIN)
    assert couch.seats == {1: first, 2: twin}


def test_a_disabled_pad_cannot_join(couch):
    a = couch.plug(A)
    couch.run(presence.set_enabled, a, False)
    couch.tap(a)
    assert couch.seats == {}
    assert not couch.device(a)["eligible"]


def test_a_pad_with_the_same_trusted_serial_reclaims_by_itself(couch):
    couch.unplug(couch.join(A))
    couch.plug(A)
    assert couch.seat(1, "link") == "connected"
    assert couch.details("DeviceRegained")["evidence"] == "serial"


@pytest.mark.parametrize(
    ("lost", "returned"),
    [
        pytest.param(A, A_ON_CABLE, id="the same description"),
        pytest.param(*[replace(A, description="")] * 2, id="a non-empty description"),
        pytest.param(A, B, id="the same serial"),
        pytest.param(PLAIN, A, id="a serial on the lost pad"),
        pytest.param(A, PLAIN, id="a serial on the new pad"),
        pytest.param(PLAIN, PLAIN, id="any serial"),
    ],
)
def test_arrival_does_not_reclaim_without(couch, lost, returned):
    couch.unplug(couch.join(lost))
    couch.plug(returned)
    assert couch.seats == {1: "lost"}


def test_arrival_does_not_reclaim_without_exactly_one_matching_seat(couch):
    first, second = couch.join(A), couch.plug(A)
    couch.run(seating.assign, 2, second)
    couch.unplug(first, second)
    couch.plug(A)
    assert couch.seats == {1: "lost", 2: "lost"}


def test_arrival_does_not_reclaim_without_trust_in_the_serial(couch):
    first, twin = couch.join(A), couch.plug(A)
    couch.frame(first, 0, moved=True)
    couch.frame(twin, 0, moved=True)
    couch.unplug(twin, first)
    couch.plug(A)
    assert couch.seats == {1: "lost"}


def test_arrival_does_not_reclaim_if_another_owner_has_the_serial(couch):
    first, second = couch.join(A), couch.plug(A)
    couch.run(seating.assign, 2, second)
    couch.unplug(first)
    couch.plug(A)
    assert couch.seats == {1: "lost", 2: second}


def test_a_device_that_arrived_before_the_loss_does_not_reclaim(couch):
    first, early = couch.join(A), couch.plug(A)
    couch.unplug(first)
    assert couch.seats == {1: "lost"}
    couch.tap(early)
    assert couch.seats == {1: "lost", 2: early}


def test_an_unassigned_seat_is_not_reclaimed(couch):
    couch.unplug(couch.join(A))
    couch.run(seating.unassign, 1)
    couch.plug(A)
    assert couch.seats == {1: "unassigned"}


def test_a_serial_is_distrusted_once_two_present_devices_both_send_input(couch):
    first, twin = couch.join_all(A, A)
    assert couch.device(first)["trusted_serial"]
    couch.tap(first, Button.EAST)
    assert [couch.device(device)["trusted_serial"] for device in (first, twin)] == [False, False]


def test_a_shared_serial_is_remembered_and_taints_no_other(couch):
    twins = couch.join_all(A, A)
    couch.tap(twins[0], Button.EAST)
    couch.unplug(*twins)
    assert not couch.device(couch.plug(A))["trusted_serial"]
    assert couch.device(couch.plug(B))["trusted_serial"]


def test_a_lingering_dead_link_is_no_duplicate(couch):
    dead, live = couch.join(A), couch.plug(A)
    couch.tap(live, Button.EAST)
    couch.unplug(dead)
    assert couch.device(live)["trusted_serial"]


def test_without_a_serial_join_reclaims_and_says_it_was_intent(couch):
    couch.unplug(couch.join(PLAIN))
    players = couch.players
    returned = couch.join(PLAIN)
    assert (couch.seats, couch.players) == ({1: returned}, players)
    assert couch.details("DeviceRegained")["evidence"] == "intent"


def test_a_shared_serial_counts_as_none(couch):
    first, twin = couch.join_all(A, A)
    couch.tap(first, Button.EAST)
    couch.unplug(first)
    returned = couch.join(A)
    assert couch.seats == {1: returned, 2: twin}
    assert couch.details("DeviceRegained")["evidence"] == "intent"


def test_a_lost_seat_with_a_trusted_serial_is_not_taken_on_intent(couch):
    couch.unplug(couch.join(A))
    plain = couch.join(PLAIN)
    assert couch.seats == {1: "lost", 2: plain}


def test_a_pad_with_a_trusted_serial_takes_no_seat_on_intent(couch):
    couch.unplug(couch.join(PLAIN))
    a = couch.join(A)
    assert couch.seats == {1: "lost", 2: a}


def test_a_trusted_serial_that_does_not_reclaim_is_no_ground_for_intent(couch):
    first, cable = couch.join_all(A, A_ON_CABLE)
    couch.unplug(first)
    returned = couch.join(A)
    assert couch.seats == {1: "lost", 2: cable, 3: returned}


def test_lost_seats_that_do_not_match_cause_no_ambiguity(couch):
    couch.unplug(*couch.join_all(A, pad(model="Brick"), PLAIN))
    returned = couch.join(PLAIN)
    assert couch.seats == {1: "lost", 2: "lost", 3: returned}


def test_a_pad_that_was_present_at_the_loss_keeps_ordinary_join(couch):
    seated, spare = couch.join(PLAIN), couch.plug(PLAIN)
    couch.unplug(seated)
    couch.tap(spare)
    assert couch.seats == {1: "lost", 2: spare}


def test_presence_is_judged_for_each_loss(couch):
    first, second = couch.join_all(PLAIN, PLAIN)
    couch.unplug(second)
    between = couch.plug(PLAIN)
    couch.unplug(first)
    couch.tap(between)
    assert couch.seats == {1: "lost", 2: between}


def test_several_matching_seats_refuse_both_reclaim_and_join(couch):
    first, c, third = couch.join_all(PLAIN, C, PLAIN)
    couch.unplug(third, first)
    couch.join(PLAIN)
    assert couch.seats == {1: "lost", 2: c, 3: "lost"}
    refused = couch.details("JoinRefused")
    assert (refused["cause"], refused["candidates"]) == ("ambiguous", [1, 3])


def test_ambiguity_does_not_hinder_another_model(couch):
    couch.unplug(*couch.join_all(PLAIN, PLAIN))
    c = couch.join(C)
    assert couch.seats[3] == c


@pytest.mark.parametrize(
    ("lost", "returned"),
    [
        pytest.param(PLAIN, replace(PLAIN, description="other"), id="a differing description"),
        pytest.param(*[replace(PLAIN, description="")] * 2, id="a missing description"),
        pytest.param(A, B, id="a changed serial"),
        pytest.param(A, A_ON_CABLE, id="a serial across descriptions"),
    ],
)
def test_even_on_join_there_is_no_match_for(couch, lost, returned):
    couch.unplug(couch.join(lost))
    device = couch.join(returned)
    assert couch.seats == {1: "lost", 2: device}


def test_the_same_node_and_port_settle_no_ambiguity(couch):
    pads = [pad(node=f"/dev/input/event{n}", port=f"usb-{n}") for n in (1, 2)]
    couch.unplug(*couch.join_all(*pads))
    couch.join(pads[0])
    assert couch.seats == {1: "lost", 2: "lost"}


def test_another_node_and_port_hinder_no_reclaim(couch):
    couch.unplug(couch.join(replace(A, node="/dev/input/event1", port="usb-1")))
    returned = couch.plug(replace(A, node="/dev/input/event2", port="usb-2"))
    assert couch.seats == {1: returned}


def test_reclaim_replaces_only_the_dead_binding(couch):
    old = couch.join(A)
    couch.run(seating.select, 1, "fox")
    seat = couch.snapshot["seats"][0]
    couch.unplug(old)
    couch.news()
    new = couch.plug(A)
    assert new != old
    assert couch.snapshot["seats"][0] == seat | {"device": new}
    assert couch.news() == [("DeviceRegained", 1)]


@pytest.mark.parametrize("info", [A, PLAIN], ids=["serial", "intent"])
def test_reclaim_works_in_a_full_and_locked_roster(info):
    couch = Couch(seats=1)
    old = couch.join(info)
    couch.lock()
    couch.unplug(old)
    new = couch.join(info)
    assert couch.seats == {1: new}
