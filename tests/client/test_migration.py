"""The host or the lead goes. Every game here is a process of its own."""

from itertools import pairwise

import pytest

from padseatd.client import Button
from tests.client.couch import DULL, serial, tapped
from tests.waiting import eventually

pytestmark = pytest.mark.slow


GRACE = 3600


@pytest.fixture(autouse=True)
def long_grace(daemon):
    """A grace time ends only when a test advances the clock, however slow the machine is."""
    daemon.configure(f"[session]\nhost_grace = {GRACE}\nlead_grace = {GRACE}")


def running_game(launch, members, **options):
    host, *others = launch(1 + members)
    token = host.call("client.open_session", "Test", **options)
    for other in others:
        other.call("client.attach_session", token)
    host.call("session.prepare")
    host.call("session.activate")
    return token, host, *others


def four_players(daemon):
    return [daemon.join("dualsense", serial=serial(seat)) for seat in range(1, 5)]


def assert_unbroken(states, buttons):
    assert [state["buttons"] for state in states] == buttons
    assert all(b["sequence"] == a["sequence"] + 1 for a, b in pairwise(states))
    assert all(state["available"] and not state["gap"] for state in states)


def streams_of(game, seats, length):
    def complete():
        streams = [game.report()["streams"][seat - 1] for seat in seats]
        return all(len(states) >= length for states in streams) and streams

    return eventually(complete, "every record has arrived")


def test_the_oldest_member_takes_over_from_a_killed_host(daemon, couch, launch):
    pads = four_players(daemon)
    _, host, older, younger = running_game(launch, 2, mute_virtual_pads=True)
    host.call("session.set_mode", "race")
    before, rounds = couch.state, 0
    couch.forget()

    def play_until_taken_over():
        nonlocal rounds
        for pad in pads:
            pad.tap(Button.EAST)
        rounds += 1
        return daemon.snapshot.session.host == older.name

    assert not play_until_taken_over()
    host.kill()
    couch.until(lambda state: state.session.host is None)
    assert not play_until_taken_over()
    daemon.advance(GRACE)
    assert play_until_taken_over()

    after = couch.state
    assert couch.story() == [("HostLost", None), ("HostChanged", None)]
    assert after.seats == before.seats
    for kept in ("id", "run_id", "phase", "mode"):
        assert getattr(after.session, kept) == getattr(before.session, kept)
    assert after.session.members == [younger.name]
    assert (before.session.muted, after.session.muted) == (True, False)
    assert [game.report()["is_host"] for game in (older, younger)] == [True, False]
    for game in (older, younger):
        for states in streams_of(game, [1, 2, 3, 4], 1 + 2 * rounds):
            assert_unbroken(states, [0, *[Button.EAST, 0] * rounds])
    older.call("session.release")
    assert couch.state.session.phase == "setup"


def test_with_no_member_a_killed_hosts_session_ends_though_locked(daemon, couch, launch):
    four_players(daemon)
    _, host = running_game(launch, 0)
    before = couch.state
    assert before.session.locked
    host.kill()
    couch.until(lambda state: state.session.host is None)
    daemon.advance(GRACE)
    assert (couch.state.session, couch.state.seats) == (None, before.seats)
    assert couch.events("SessionClosed")[0].details["cause"] == "abandoned"
    assert couch.open_session().is_host


def test_a_quick_resume_changes_nothing(daemon, couch, launch):
    pads = four_players(daemon)
    token, host, member = running_game(launch, 1, mute_virtual_pads=True)
    before = couch.state
    couch.forget()
    host.kill()
    assert not couch.until(lambda state: state.session.host is None).session.muted
    pads[0].tap(Button.EAST)
    (reborn,) = launch(1)
    reborn.call("client.resume_session", token)
    after = couch.state
    assert vars(after.session) == vars(before.session) | {"host": reborn.name}
    assert (after.seats, after.lead) == (before.seats, before.lead)
    assert couch.story() == [("HostLost", None), ("HostChanged", None)]
    assert_unbroken(streams_of(member, [1], 3)[0], [0, Button.EAST, 0])


def test_a_killed_member_is_announced_and_never_becomes_host(daemon, couch, launch):
    daemon.join()
    _, host, older, younger = running_game(launch, 2)
    older.kill()
    couch.until(lambda state: state.session.members == [younger.name])
    (gone,) = couch.events("MemberDetached")
    assert (gone.details["member"], gone.details["cause"]) == (older.name, "vanished")
    host.call("session.detach")
    assert (couch.state.session.host, couch.state.session.members) == (younger.name, [])


def test_the_leads_loss_is_told_at_once_and_the_lead_waits_out_the_grace(daemon, couch, launch):
    pads = four_players(daemon)
    running_game(launch, 0)
    couch.forget()
    pads[0].unplug()
    assert (couch.story(), couch.state.lead) == ([("DeviceLost", 1)], 1)
    pads[0].replug()
    assert (couch.story(), couch.state.lead) == ([("DeviceLost", 1), ("DeviceRegained", 1)], 1)


def test_after_the_grace_the_lead_passes_for_good_and_no_other_seat_notices(daemon, couch, launch):
    lead, *others = four_players(daemon)
    _, game = running_game(launch, 0)
    before, told = couch.state, len(game.report()["events"])
    for pad in others:
        pad.press(Button.WEST)
    lead.unplug()
    daemon.advance(GRACE)
    assert couch.state.lead == 2
    lead.replug()
    for pad in others:
        pad.release(Button.WEST)
    events = [e for e in game.report()["events"][told:] if e["event"] not in DULL]
    story = [(event["event"], event["seat"]) for event in events]
    assert story == [("DeviceLost", 1), ("LeadChanged", 2), ("DeviceRegained", 1)]
    assert (couch.state.lead, couch.state.seats[1:]) == (2, before.seats[1:])
    for states in streams_of(game, [2, 3, 4], 3):
        assert_unbroken(states, [0, Button.WEST, 0])
    assert couch.edges(2) == tapped(Button.WEST)
