"""What a menu such as the controllers screen needs of the daemon."""

import asyncio

import pytest

from padseatd import errors
from padseatd.client import Button, PadKind
from padseatd.daemon.stored_kind import StoredKind
from padseatd.testing import SimulatedDaemon


@pytest.fixture(scope="module")
def shared_daemon():
    with SimulatedDaemon(fake_pads=True) as daemon:
        yield daemon


async def heard(client, events, name):
    await client.sync()
    return [event for event in events.take_all() if event.event == name]


async def players_of(client):
    return [seat.player for seat in (await client.sync()).seats]


async def test_a_new_order_is_one_change_for_games_and_the_rest_follow(daemon, client):
    pads = [daemon.join() for _ in range(4)]
    first, second, _, fourth = await players_of(client)
    await client.leave(3)
    pads[0].unplug()
    with await client.open_input(2, motion=False) as stream:
        assert (await anext(stream)).player == second
        await client.reorder([fourth])
        assert (await anext(stream)).player == first
    assert await players_of(client) == [fourth, first, second, None]


async def test_a_refused_order_changes_nothing(daemon, client):
    daemon.configure("keyboard.always = true")
    daemon.plug("keyboard").tap_keys("space")
    daemon.join(), daemon.join()
    before = keys, second, third, _ = await players_of(client)
    for wrong in ([third, third], [third, "nobody"]):
        with pytest.raises(errors.InvalidArgument, match="is no player, or is named twice"):
            await client.reorder(wrong)
    with pytest.raises(errors.KeyboardNotAllowed):
        await client.reorder([third, second])
    await (await client.open_session("Game")).prepare()
    with pytest.raises(errors.Locked):
        await client.reorder([keys, third])
    assert await players_of(client) == before


async def test_a_pad_that_cannot_join_works_the_menu_and_is_not_refused(daemon, client):
    daemon.configure("seats = 1")
    seated, waiting = daemon.join(), daemon.plug()
    await client.intercept("Menu", all_input=True, unseated_pads=True)
    events, refusals = client.events(), client.events()
    waiting.tap(Button.SOUTH), seated.tap(Button.NORTH)
    changes = [event.details for event in await heard(client, events, "ButtonsChanged")]
    assert [(c["device"], c["buttons"], c["pressed"]) for c in changes] == [
        (waiting.id, Button.SOUTH, Button.SOUTH),
        (waiting.id, 0, 0),
    ]
    assert await heard(client, refusals, "JoinRefused") == []

    await client.intercept("Menu", all_input=True)
    waiting.tap(Button.SOUTH)
    assert await heard(client, events, "ButtonsChanged") == []
    assert len(await heard(client, refusals, "JoinRefused")) == 1


async def test_under_a_menu_only_join_joins_and_is_no_press(daemon, client):
    pad = daemon.plug()
    await client.intercept("Menu", all_input=True, unseated_pads=True)
    events = client.events()
    pad.tap(Button.EAST)
    assert not any(await players_of(client))
    pad.tap(Button.SOUTH)
    changes = await heard(client, events, "ButtonsChanged")
    assert [change.details["pressed"] for change in changes] == [Button.EAST, 0, 0]
    assert client.snapshot.seat(1).device == pad.id


async def test_a_keyboard_without_a_seat_is_never_reported(daemon, client):
    daemon.configure("keyboard.always = true")
    daemon.join()
    keyboard = daemon.plug("keyboard")
    await client.intercept("Menu", all_input=True, unseated_pads=True)
    events = client.events()
    keyboard.tap_keys("space", "f", "up")
    assert await heard(client, events, "ButtonsChanged") == []


async def test_an_interceptor_that_falls_silent_loses_the_input_and_the_raw_pad(daemon, client):
    pad = daemon.join()
    await client.intercept("Menu", all_input=True, timeout=1000)
    with await client.open_raw_input(pad.id):
        daemon.advance(600)
        await client.intercept("Menu", all_input=True, timeout=1000)
        daemon.advance(600)
        snapshot = await client.sync()
        assert snapshot.interception.timeout == 1000 and not snapshot.seat(1).available
        daemon.advance(600)
        async with asyncio.timeout(60):
            await client.until(lambda now: now.seat(1).available and not now.interception)


@pytest.mark.parametrize("timeout", [-1.0, 3601.0, float("nan")])
async def test_a_timeout_out_of_range_is_refused(client, timeout):
    with pytest.raises(errors.InvalidArgument, match="0 to 3600"):
        await client.intercept("Menu", all_input=True, timeout=timeout)


@pytest.mark.parametrize("is_seated", [True, False])
async def test_the_screen_gesture_is_announced_once_and_joins_nobody(daemon, client, is_seated):
    daemon.configure('gestures.screen_hold = "100s"')
    pad = daemon.join() if is_seated else daemon.plug()
    daemon.join()
    before, events = await players_of(client), client.events()
    pad.press(Button.SELECT), pad.press(Button.GUIDE)
    daemon.advance(50)
    assert await heard(client, events, "ScreenRequested") == []
    daemon.advance(51), daemon.advance(101)
    pad.release(Button.GUIDE)
    daemon.advance(10)
    pad.release(Button.SELECT)
    assert [e.details["device"] for e in await heard(client, events, "ScreenRequested")] == [pad.id]
    assert await players_of(client) == before


async def test_letting_go_of_the_screen_gesture_early_asks_for_nothing(daemon, client):
    pad, events = daemon.join(), client.events()
    daemon.configure('gestures.screen_hold = "100s"')
    pad.press(Button.SELECT | Button.GUIDE), pad.release(Button.SELECT)
    daemon.advance(101)
    assert await heard(client, events, "ScreenRequested") == []


async def test_the_stored_kind_outlasts_the_daemon_and_yields(daemon, client):
    assert await client.pad_kind() == PadKind("xbox", None)
    with pytest.raises(errors.InvalidArgument, match="did you mean 'dualsense'"):
        await client.set_pad_kind("dualsens")
    await client.set_pad_kind("dualsense")
    daemon.kill()
    (daemon.directory / "state.json").unlink(missing_ok=True)
    events = client.events()
    daemon.start()
    while (await anext(events)).event != "Resynced":
        pass
    assert await client.pad_kind() == PadKind("dualsense", None)
    daemon.configure('virtual_pad_kind = "xbox"')
    assert await client.pad_kind() == PadKind("xbox", "config")
    await client.override_pads(direct=True)
    assert await client.pad_kind() == PadKind(None, "program")
    await client.set_pad_kind("xbox")


@pytest.mark.parametrize(
    ("data", "kind"),
    [(b"\xef\xbb\xbfDualSense\r\n", "dualsense"), (b"\xff", "xbox"), (b"", "xbox")],
)
def test_the_stored_kind_is_read_as_people_save_it(tmp_path, data, kind):
    (tmp_path / "pad-kind").write_bytes(data)
    assert StoredKind(tmp_path).kind == kind
