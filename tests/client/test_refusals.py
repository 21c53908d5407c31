"""Each refusal has its named error, and changes nothing."""

from types import SimpleNamespace

import pytest

from padseatd.client import Client, errors

IN_THE_LOBBY = {
    "seat 0": (errors.InvalidSeat, lambda g: g.host.assign(0, g.free.id)),
    "seat 5": (errors.InvalidSeat, lambda g: g.host.open_input(5)),
    "seat -1": (errors.InvalidSeat, lambda g: g.host.leave(-1)),
    "swap with seat 9": (errors.InvalidSeat, lambda g: g.host.swap(1, 9)),
    "role of seat -1": (errors.InvalidSeat, lambda g: g.session.set_role(-1, "red")),
    "leave an empty seat": (errors.SeatEmpty, lambda g: g.host.leave(4)),
    "drop out an empty seat": (errors.SeatEmpty, lambda g: g.host.drop_out(4)),
    "role of an empty seat": (errors.SeatEmpty, lambda g: g.session.set_role(4, "red")),
    "unknown device": (errors.UnknownDevice, lambda g: g.host.assign(3, "d99999")),
    "enable an unknown device": (errors.UnknownDevice, lambda g: g.host.set_enabled("d0", True)),
    "a path as a device": (errors.UnknownDevice, lambda g: g.host.describe("../seat/1")),
    "disabled device": (errors.DeviceUnavailable, lambda g: g.host.assign(3, g.disabled.id)),
    "mouse": (errors.UnsupportedDevice, lambda g: g.host.assign(3, g.mouse.id)),
    "owned device": (errors.DeviceOwned, lambda g: g.host.assign(3, g.seated.id)),
    "grabbed device": (errors.DeviceGrabbed, lambda g: g.host.assign(3, g.grabbed.id)),
    "keyboard in seat 3": (errors.KeyboardNotAllowed, lambda g: g.host.assign(3, g.keyboard.id)),
    "second session": (errors.SessionBusy, lambda g: g.stranger.open_session("Other")),
    "resume a hosted one": (errors.SessionBusy, lambda g: g.member.resume_session(g.session.token)),
    "attach by a wrong token": (errors.BadToken, lambda g: g.stranger.attach_session("é")),
    "resume by a wrong token": (errors.BadToken, lambda g: g.stranger.resume_session("")),
    "member prepares": (errors.NotHost, lambda g: g.attached.prepare()),
    "member sets the mode": (errors.NotHost, lambda g: g.attached.set_mode("race")),
    "member sets options": (errors.NotHost, lambda g: g.attached.set_options(hot_join=True)),
    "member closes": (errors.NotHost, lambda g: g.attached.close()),
    "stranger detaches": (errors.NotMember, lambda g: g.detached.detach()),
    "an ended session": (errors.NoSession, lambda g: g.ended.set_mode("race")),
    "activate unprepared": (errors.WrongPhase, lambda g: g.session.activate()),
    "no selection": (errors.SeatsNotReady, lambda g: g.session.prepare()),
    "blank selection": (errors.InvalidArgument, lambda g: g.host.set_selection(1, " ")),
    "unknown option": (errors.InvalidArgument, lambda g: g.session.set_options(hotjoin=True)),
    "mistyped option": (errors.InvalidArgument, lambda g: g.session.set_options(hot_join=1)),
    "option of None": (errors.InvalidArgument, lambda g: g.session.set_options(hot_join=None)),
    "negative time": (errors.InvalidArgument, lambda g: g.session.set_options(expire_after=-1)),
    "NUL in text": (errors.InvalidArgument, lambda g: g.session.set_mode("a\0b")),
    "half a character": (errors.InvalidArgument, lambda g: g.session.set_map("\ud800")),
    "a number as text": (errors.InvalidArgument, lambda g: g.host.set_selection(1, 7)),
    "long mode": (errors.LimitExceeded, lambda g: g.session.set_mode("m" * 257)),
    "huge map": (errors.LimitExceeded, lambda g: g.session.set_map("m" * 100_000)),
    "long rumble": (errors.LimitExceeded, lambda g: g.host.rumble(1, 1, 1, 31)),
}

WHILE_LOCKED = {
    "join": (errors.Locked, lambda g: g.host.assign(3, g.free.id)),
    "leave": (errors.Locked, lambda g: g.host.leave(1)),
    "swap": (errors.Locked, lambda g: g.host.swap(1, 2)),
    "reset": (errors.Locked, lambda g: g.stranger.reset()),
    "close": (errors.Locked, lambda g: g.session.close()),
    "reassign": (errors.Locked, lambda g: g.host.assign(1, g.free.id)),
    "unassign": (errors.Locked, lambda g: g.host.unassign(1)),
    "select": (errors.Locked, lambda g: g.host.set_selection(1, "witch")),
    "close the keyboards": (errors.Locked, lambda g: g.session.set_options(keyboard=False)),
    "prepare again": (errors.WrongPhase, lambda g: g.session.prepare()),
    "member releases": (errors.NotHost, lambda g: g.attached.release()),
    "member activates": (errors.NotHost, lambda g: g.attached.activate()),
}


@pytest.fixture
async def game(daemon, client):
    async with Client(daemon.address) as member, Client(daemon.address) as stranger:
        game = SimpleNamespace(host=client, member=member, stranger=stranger)
        game.ended = await client.open_session("Earlier")
        await game.ended.close()
        game.session = await client.open_session("Test", keyboard=True, require_selection=True)
        game.attached = await member.attach_session(game.session.token)
        game.detached = await stranger.attach_session(game.session.token)
        await game.detached.detach()
        game.seated, game.free, game.disabled = daemon.join(), daemon.plug(), daemon.plug()
        game.mouse, game.keyboard = daemon.plug("mouse"), daemon.plug("keyboard")
        game.grabbed = daemon.plug(grabbed_elsewhere=True)
        await client.set_enabled(game.disabled.id, False)
        await client.list_devices()
        yield game


async def assert_refused(daemon, game, cases):
    before, events = await game.host.sync(), game.host.events()
    outcomes = {}
    for name, (_, call) in cases.items():
        try:
            outcomes[name] = await call(game)
        except errors.PadseatError as error:
            outcomes[name] = type(error)
            assert str(error), name
        assert (await game.host.sync(), events.take_all()) == (before, []), name
    assert outcomes == {name: error for name, (error, _) in cases.items()}
    assert daemon.snapshot == before


async def test_refusals_in_the_lobby(daemon, game):
    await assert_refused(daemon, game, IN_THE_LOBBY)


async def test_refusals_of_the_lock(daemon, game):
    await game.host.set_selection(1, "knight")
    await game.session.prepare()
    await assert_refused(daemon, game, WHILE_LOCKED)


async def test_refusals_with_no_session(daemon, client):
    game = SimpleNamespace(host=client, keyboard=daemon.plug("keyboard"))
    cases = {
        "attach": (errors.NoSession, lambda g: g.host.attach_session("0" * 32)),
        "resume": (errors.NoSession, lambda g: g.host.resume_session("0" * 32)),
        "blank name": (errors.InvalidArgument, lambda g: g.host.open_session("")),
        "long name": (errors.LimitExceeded, lambda g: g.host.open_session("n" * 257)),
        "closed keyboard": (errors.DeviceUnavailable, lambda g: g.host.assign(1, g.keyboard.id)),
    }
    await assert_refused(daemon, game, cases)
