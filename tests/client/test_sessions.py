"""A session from lobby to game and back."""

import pytest

from padseatd.client import Button, errors
from tests.client.couch import serial
from tests.waiting import eventually


def test_mode_map_and_role_reach_every_client(daemon, launch):
    daemon.join()
    games = host, member, _onlooker = launch(3)
    member.call("client.attach_session", host.call("client.open_session", "Test"))
    host.call("session.set_mode", "capture the flag")
    host.call("session.set_map", "Île")
    host.call("session.set_role", 1, "red")
    for report in [game.report() for game in games]:
        session, seat = report["snapshot"]["session"], report["snapshot"]["seats"][0]
        assert (session["mode"], session["map"], seat["role"]) == ("capture the flag", "Île", "red")
        last = [event["event"] for event in report["events"][-3:]]
        assert last == ["SessionChanged", "SessionChanged", "SeatChanged"]


def test_a_loss_before_activation_unlocks_and_a_retry_is_a_new_run(daemon, couch, launch):
    pads = [daemon.join("dualsense", serial=serial(seat)) for seat in (1, 2)]
    (game,) = launch(1)
    game.call("client.open_session", "Test", require_selection=True)
    game.call("client.set_selection", 1, "knight")
    game.call("client.set_selection", 2, "witch")
    players = [seat.player for seat in couch.state.players]
    first_run = game.call("session.prepare")
    assert (couch.state.session.locked, couch.state.joinable) == (True, False)

    pads[1].unplug()
    with pytest.raises(errors.SeatsNotReady, match=r"seat 2: DualSense.* is lost"):
        game.call("session.activate")
    state = couch.state
    assert (state.session.phase, state.session.locked, state.joinable) == ("setup", False, True)

    daemon.plug("dualsense", serial=serial(2))
    second_run = game.call("session.prepare")
    game.call("session.activate")
    state = couch.state
    assert first_run != second_run == state.session.run_id
    assert state.session.phase == "running"
    assert [seat.player for seat in state.players] == players
    assert [seat.selection for seat in state.players] == ["knight", "witch"]


@pytest.mark.parametrize("keyboard", [False, True], ids=["pads", "keyboard"])
@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_one_to_four_players_play(daemon, couch, launch, count, keyboard):
    (game,) = launch(1)
    game.call("client.open_session", "Test", keyboard=keyboard)
    if keyboard:
        keys = daemon.plug("keyboard")
        keys.tap_keys("space")
    models = ["xbox360", "dualsense", "snes", "xbox360"]
    pads = {seat: daemon.join(models[seat - 1]) for seat in range(1 + keyboard, count + 1)}
    game.call("session.prepare")
    game.call("session.activate")
    assert [seat.available for seat in couch.state.seats] == [n < count for n in range(4)]
    if keyboard:
        keys.tap_keys("e")
    for seat, pad in pads.items():
        couch.drives(pad, seat)

    def presses():
        streams = game.report()["streams"]
        return [[state["buttons"] for state in states if state["buttons"]] for states in streams]

    eventually(lambda: presses() == [[Button.WEST]] * count + [[]] * (4 - count), presses)


def test_a_locked_game_admits_a_player_only_with_hot_join(daemon, couch):
    daemon.join()
    session = couch.open_session()
    couch.do(session.prepare())
    couch.do(session.activate())
    couch.forget()
    late = daemon.join()
    assert (couch.story(), couch.state.joinable) == ([("JoinRefused", None)], False)
    couch.do(session.set_options(hot_join=True))
    assert couch.events()[-1].details["changes"]["joinable"] is True
    late.tap(Button.SOUTH)
    couch.do(couch.client.set_selection(2, "witch"))
    state = couch.state
    assert (state.seat(2).device, state.seat(2).selection) == (late.id, "witch")
    assert state.session.phase == "running"
    couch.drives(late, 2)


def test_under_the_drop_out_policy_the_leave_gesture_keeps_the_player(daemon, couch):
    first, _ = daemon.join(), daemon.join()
    session = couch.open_session(drop_out_on_leave=True)
    couch.do(couch.client.set_selection(1, "knight"))
    couch.do(session.prepare())
    before = couch.state.seat(1)
    couch.forget()
    first.hold(Button.SELECT, 5)
    assert couch.state.seat(1).dropped_out
    first.tap(Button.WEST)
    assert (Button.WEST, True) not in couch.edges(1)
    assert not couch.poll().pads[1].state.available
    first.tap(Button.SOUTH)
    assert couch.story() == [("PlayerDroppedOut", 1), ("LeadChanged", 2), ("PlayerRejoined", 1)]
    assert couch.state.seat(1) == before
    couch.drives(first, 1)


def test_the_drop_out_policy_ends_with_its_session(daemon, couch):
    daemon.join()
    second = daemon.join()
    couch.do(couch.open_session(drop_out_on_leave=True).close())
    second.hold(Button.SELECT, 5)
    assert couch.state.seat(2).link == "empty"
    assert couch.events("PlayerDroppedOut") == []


def test_the_leave_call_is_permanent_and_the_last_leave_ends_the_session(daemon, couch):
    daemon.join()
    session = couch.open_session(drop_out_on_leave=True)
    couch.do(couch.client.leave(1))
    assert (couch.state.players, session.state) == ([], None)
    assert couch.events("SessionClosed")[0].details["cause"] == "empty"


def test_muting_is_a_flag_of_the_session_that_leaves_the_streams_alone(daemon, couch):
    pad = daemon.join()
    session = couch.open_session(mute_virtual_pads=True)
    assert session.state.muted
    couch.drives(pad, 1)
    couch.do(session.set_options(mute_virtual_pads=False))
    assert not session.state.muted
    couch.drives(pad, 1)


@pytest.mark.parametrize(("all_leave", "left"), [(False, 2), (True, 0)])
def test_close_keeps_the_players_unless_asked(daemon, couch, all_leave, left):
    daemon.join(), daemon.join()
    couch.do(couch.open_session().close(all_leave))
    assert (couch.state.session, len(couch.state.players)) == (None, left)


async def test_leaving_the_block_frees_even_a_locked_session_for_the_next_game(daemon, client):
    daemon.join()
    async with await client.open_session("First") as session:
        await session.prepare()
    assert (await client.open_session("Second")).state.name == "Second"


def test_tomorrows_lone_pad_is_player_one(daemon, couch):
    pads = [daemon.join("dualsense", serial=serial(seat)) for seat in (1, 2)]
    yesterday = [seat.player for seat in couch.state.players]
    for pad in pads:
        pad.unplug()
    daemon.advance(2 * 3600)
    assert [event.details["cause"] for event in couch.events("PlayerLeft")] == ["expired"] * 2
    today = daemon.join("dualsense", serial=serial(2))
    (seat,) = couch.state.players
    assert (seat.seat, seat.device) == (1, today.id)
    assert seat.player not in yesterday


def test_under_a_session_a_lost_seat_expires_only_by_the_sessions_time(daemon, couch):
    first, _ = daemon.join(), daemon.join()
    session = couch.open_session()
    first.unplug()
    daemon.advance(3 * 3600)
    couch.do(session.set_options(expire_after=4 * 3600))
    assert couch.state.seat(1).link == "lost"
    daemon.advance(3600)
    assert couch.state.seat(1).link == "empty"
