"""A game's hold on the roster."""

import pytest

from padseatd import errors
from padseatd.roster import presence, seating, sessions
from tests.roster.couch import HOST, HOUR, MEMBER, STRANGER, TOKEN, USER, A, B, C, Couch

HOST_CALLS = [
    (sessions.prepare,),
    (sessions.activate,),
    (sessions.release,),
    (sessions.close, False),
    (sessions.set_mode, "race"),
    (sessions.set_map, "dunes"),
    (sessions.set_role, 1, "driver"),
    (sessions.set_options, {"hot_join": True}),
]


@pytest.fixture
def lobby(couch):
    """Pads d1 and d2 in seats 1 and 2, d3 spare, and a session."""
    couch.join_all(A, B)
    couch.plug(C)
    couch.open()
    couch.news()
    return couch


@pytest.fixture(params=["prepared", "running"])
def locked(lobby, request):
    lobby.run(sessions.prepare, HOST)
    if request.param == "running":
        lobby.run(sessions.activate, HOST)
    lobby.news()
    return lobby


def test_a_second_session_is_refused_as_busy(lobby):
    for caller in (HOST, STRANGER):
        assert (
            lobby.refusal(sessions.open_session, caller, USER, "Golf", "t", {})
            is errors.SessionBusy
        )


def test_the_opener_is_host_and_others_attach_with_the_token(lobby):
    assert lobby.refusal(sessions.attach, MEMBER, "wrong") is errors.BadToken
    for caller in (MEMBER, MEMBER, HOST):
        assert lobby.run(sessions.attach, caller, TOKEN) == lobby.session["id"]
    assert (lobby.session["host"], lobby.session["members"]) == (HOST, [MEMBER])


def test_the_number_of_members_is_bounded(lobby):
    for n in range(sessions.MAX_MEMBERS):
        lobby.run(sessions.attach, f":2.{n}", TOKEN)
    assert lobby.refusal(sessions.attach, MEMBER, TOKEN) is errors.LimitExceeded


@pytest.mark.parametrize("call", HOST_CALLS, ids=lambda call: call[0].__name__)
def test_only_the_host_steers_the_session(couch, call):
    command, *args = call
    assert couch.refusal(command, HOST, *args) is errors.NoSession
    couch.open()
    couch.run(sessions.attach, MEMBER, TOKEN)
    assert couch.refusal(command, MEMBER, *args) is errors.NotHost


def test_the_phases_run_in_order_and_release_keeps_players_and_devices(lobby):
    seats = lobby.snapshot["seats"]
    assert lobby.session["phase"] == "setup"
    for command, phase, too_soon in [
        (sessions.prepare, "prepared", sessions.prepare),
        (sessions.activate, "running", sessions.activate),
        (sessions.release, "setup", sessions.activate),
    ]:
        lobby.run(command, HOST)
        assert (lobby.session["phase"], lobby.session["locked"]) == (phase, phase != "setup")
        assert lobby.refusal(too_soon, HOST) is errors.WrongPhase
    assert lobby.snapshot["seats"] == seats


@pytest.mark.parametrize(
    "fault",
    [
        (presence.depart, "d2"),
        (presence.set_enabled, "d2", False),
        (presence.set_grabbed_elsewhere, "d2", True),
        (seating.unassign, 2),
        (sessions.set_options, HOST, {"require_selection": True}),
    ],
    ids=lambda fault: fault[0].__name__,
)
def test_prepare_validates_every_seat(lobby, fault):
    lobby.run(seating.select, 1, "fox")
    lobby.run(*fault)
    assert lobby.refusal(sessions.prepare, HOST) is errors.SeatsNotReady


def test_prepare_passes_over_a_dropped_out_player_but_needs_someone(lobby):
    lobby.run(seating.drop_out, 1)
    lobby.run(seating.drop_out, 2)
    assert lobby.refusal(sessions.prepare, HOST) is errors.SeatsNotReady
    lobby.run(seating.rejoin, 1)
    assert lobby.refusal(sessions.prepare, HOST) is None


def test_activate_validates_again_and_on_failure_releases(lobby):
    lobby.run(sessions.prepare, HOST)
    lobby.unplug("d2")
    with pytest.raises(errors.SeatsNotReady, match="seat 2"):
        lobby.run(sessions.activate, HOST)
    assert (lobby.session["phase"], lobby.session["locked"]) == ("setup", False)


def test_each_run_has_a_fresh_id(lobby):
    first = lobby.run(sessions.prepare, HOST)
    lobby.run(sessions.release, HOST)
    assert first != lobby.run(sessions.prepare, HOST) == lobby.session["run_id"]


@pytest.mark.parametrize(
    "call",
    [
        (seating.assign, 3, "d3"),
        (seating.assign, 1, "d3"),
        (seating.unassign, 1),
        (seating.leave, 1),
        (seating.swap, 1, 2),
        (seating.select, 1, "fox"),
        (sessions.reset, False),
        (sessions.close, HOST, False),
    ],
    ids=lambda call: call[0].__name__,
)
def test_the_lock_refuses(locked, call):
    assert locked.refusal(*call) is errors.Locked


def test_the_lock_refuses_the_join_and_leave_gestures(locked):
    locked.tap("d3")
    locked.hold_select("d2")
    assert locked.details("JoinRefused")["cause"] == "locked"
    assert locked.seats == {1: "d1", 2: "d2"}


def test_hot_join_admits_a_player_who_may_choose_once(locked):
    locked.run(sessions.set_options, HOST, {"hot_join": True})
    locked.tap("d3")
    locked.run(seating.select, 3, "fox")
    assert locked.seat(3, "device", "selection") == ("d3", "fox")
    assert locked.refusal(seating.select, 3, "owl") is errors.Locked
    assert locked.refusal(seating.leave, 3) is errors.Locked


def test_the_lock_allows_repair_of_a_lost_seat(locked):
    locked.unplug("d2")
    locked.run(seating.assign, 2, "d3")
    assert locked.seats == {1: "d1", 2: "d3"}


def test_the_lock_allows_drop_out_and_rejoin(locked):
    locked.run(sessions.set_options, HOST, {"drop_out_on_leave": True})
    locked.news()
    locked.hold_select("d2")
    locked.tap("d2")
    locked.run(seating.drop_out, 2)
    locked.run(seating.rejoin, 2)
    assert locked.news() == [("PlayerDroppedOut", 2), ("PlayerRejoined", 2)] * 2


def test_a_forced_reset_breaks_the_lock(locked):
    locked.run(sessions.reset, True)
    assert (locked.session, locked.seats, locked.lead) == ({}, {}, 0)


def test_mode_map_and_role_are_opaque_and_end_with_the_session(lobby):
    lobby.run(sessions.set_mode, HOST, "2 vs 2")
    lobby.run(sessions.set_map, HOST, "{dunes}")
    lobby.run(sessions.set_role, HOST, 2, "gunner")
    assert (lobby.session["mode"], lobby.session["map"]) == ("2 vs 2", "{dunes}")
    assert lobby.seat(2, "role") == "gunner"
    lobby.run(sessions.close, HOST, False)
    assert lobby.seat(2, "role") == ""


def test_metadata_is_bounded(lobby):
    for command, *args in [(sessions.set_mode,), (sessions.set_map,), (sessions.set_role, 1)]:
        assert lobby.refusal(command, HOST, *args, "x" * 10_000) is errors.LimitExceeded


def test_joinable_changes_in_the_same_step_as_its_cause():
    couch = Couch(seats=2)
    couch.join_all(A, B)
    couch.run(seating.leave, 2)
    couch.lock()
    couch.run(sessions.set_options, HOST, {"hot_join": True})
    assert [
        (event.name, event.details["changes"]["joinable"])
        for event in couch.events
        if "joinable" in event.details["changes"]
    ] == [
        ("PlayerJoined", False),
        ("PlayerLeft", True),
        ("PhaseChanged", False),
        ("SessionChanged", True),
    ]


def test_a_vanished_host_may_resume_with_the_token_within_10_s(locked):
    session = locked.session
    locked.run(sessions.vanish, HOST)
    locked.wait(9.875)
    assert locked.refusal(sessions.resume, ":1.50", "wrong") is errors.BadToken
    locked.run(sessions.resume, ":1.50", TOKEN)
    locked.wait(HOUR)
    assert locked.session == session | {"host": ":1.50"}


def test_the_token_does_not_displace_a_present_host(lobby):
    assert lobby.refusal(sessions.resume, MEMBER, TOKEN) is errors.SessionBusy


def test_after_the_grace_the_longest_attached_member_becomes_host(locked):
    locked.run(sessions.attach, ":1.90", TOKEN)
    locked.run(sessions.attach, ":1.20", TOKEN)
    session, players = locked.session, locked.players
    locked.run(sessions.vanish, HOST)
    locked.wait(10)
    assert locked.session == session | {"host": ":1.90", "members": [":1.20"]}
    assert locked.players == players


def test_a_host_that_detaches_hands_over_at_once(lobby):
    lobby.run(sessions.attach, MEMBER, TOKEN)
    assert lobby.refusal(sessions.detach, STRANGER) is errors.NotMember
    lobby.run(sessions.detach, HOST)
    assert (lobby.session["host"], lobby.session["members"]) == (MEMBER, [])


@pytest.mark.parametrize("resumes", [False, True])
def test_muting_lapses_with_the_host_that_asked_for_it(couch, resumes):
    couch.open(mute_virtual_pads=True)
    couch.run(sessions.attach, MEMBER, TOKEN)
    assert couch.session["muted"]
    couch.run(sessions.vanish, HOST)
    assert not couch.session["muted"]
    if resumes:
        couch.run(sessions.resume, ":1.50", TOKEN)
    couch.wait(10)
    assert couch.session["muted"] is resumes


def test_with_no_member_the_session_ends_even_when_locked(locked):
    locked.run(sessions.vanish, HOST)
    locked.wait(10)
    assert (locked.session, locked.snapshot["joinable"]) == ({}, True)
    assert locked.seats == {1: "d1", 2: "d2"}


def test_a_member_that_vanishes_is_announced_and_inherits_nothing(lobby):
    lobby.run(sessions.attach, MEMBER, TOKEN)
    lobby.run(sessions.vanish, HOST)
    lobby.run(sessions.vanish, MEMBER)
    assert lobby.details("MemberDetached")["member"] == MEMBER
    lobby.wait(10)
    assert lobby.session == {}


def test_a_stranger_that_vanishes_is_no_news(lobby):
    lobby.run(sessions.vanish, STRANGER)
    assert lobby.news() == []


@pytest.mark.parametrize("all_leave", [False, True])
def test_players_stay_seated_unless_close_asks_that_all_leave(lobby, all_leave):
    players = lobby.players
    lobby.run(sessions.close, HOST, all_leave)
    assert (lobby.session, lobby.players) == ({}, {} if all_leave else players)


def test_a_session_ends_on_its_own_users_logout(locked):
    locked.run(sessions.log_out, USER + 1)
    assert locked.session
    locked.run(sessions.log_out, USER)
    assert (locked.session, len(locked.players)) == ({}, 2)


def test_a_session_ends_when_its_last_player_leaves_for_good(lobby):
    lobby.run(seating.leave, 1)
    lobby.run(seating.drop_out, 2)
    lobby.unplug("d2")
    assert lobby.session
    lobby.run(seating.leave, 2)
    assert lobby.session == {}


def test_a_lobby_that_never_had_a_player_stays_open(couch):
    couch.open()
    couch.unplug(couch.plug(A))
    couch.wait(HOUR)
    assert couch.session


def test_the_host_may_keep_an_emptied_session(couch):
    couch.open(keep_when_empty=True)
    couch.join(A)
    couch.run(seating.leave, 1)
    assert couch.session
