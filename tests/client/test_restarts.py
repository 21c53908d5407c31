"""The clients outlast the daemon and the bus."""

import asyncio

import pytest

from padseatd.client import Button, Client, FrameClient, errors
from tests.client.couch import Couch, serial, soon, tapped
from tests.waiting import eventually

pytestmark = pytest.mark.slow


async def test_a_stream_and_a_session_go_on_after_a_daemon_restart(daemon, client):
    daemon.join("dualsense", serial=serial(1)).press(Button.WEST)
    session = await client.open_session("Test")
    run_id = await session.prepare()
    player = client.snapshot.seat(1).player
    stream, events = await client.open_input(1), client.events()
    assert (await anext(stream)).buttons == Button.WEST

    daemon.kill()
    rest = await soon(anext(stream))
    assert (rest.gap, rest.buttons, rest.available) == (True, 0, False)
    assert (await soon(anext(events))).event == "Disconnected"
    with pytest.raises(errors.NotRunning):
        await session.activate()
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(anext(stream), 0.01)

    daemon.start()
    assert (await soon(anext(events))).event == "Resynced"
    daemon.plug("dualsense", serial=serial(1)).press(Button.NORTH)
    while (await soon(anext(stream))).buttons != Button.NORTH:
        pass
    await session.activate()
    assert (session.is_host, session.state.run_id) == (True, run_id)
    assert client.snapshot.seat(1).player == player
    assert client.snapshot == daemon.snapshot


def test_a_frame_loop_goes_on_after_a_daemon_restart(daemon, couch):
    daemon.join("dualsense", serial=serial(1)).press(Button.WEST)
    couch.events()
    daemon.kill()
    eventually(lambda: not couch.poll().connected and not couch.holding())
    assert couch.edges(1) == tapped(Button.WEST)
    away = couch.poll().snapshot
    assert [(s.link, s.available, s.device) for s in away.players] == [("lost", False, None)]
    assert (away.devices, away.joinable) == ((), False)
    daemon.start()
    couch.drives(daemon.plug("dualsense", serial=serial(1)), 1)
    assert couch.until(lambda state: state.seat(1).available) == daemon.snapshot
    own = couch.events("Disconnected", "Resynced")
    assert [event.event for event in own] == ["Disconnected", "Resynced"]


def test_host_and_member_keep_their_places_through_bus_restarts(daemon, couch, launch):
    pad = daemon.join()
    session = couch.open_session(mute_virtual_pads=True)
    run_id = couch.do(session.prepare())
    (member,) = launch(1)
    member.call("client.attach_session", session.token)
    for restarts in (1, 2):
        daemon.restart_bus()
        pad.tap(Button.EAST)
        eventually(lambda: (now := daemon.snapshot.session).host and len(now.members) == 1)
        state = couch.until(lambda state: state == daemon.snapshot).session
        assert (state.id, state.run_id, state.muted) == (session.id, run_id, True)
        assert session.is_host
        assert not member.report()["is_host"]
        assert couch.edges(1) == tapped(Button.EAST) * restarts
    assert not any(state["gap"] for state in member.report()["streams"][0])
    couch.do(session.activate())


async def test_a_session_that_was_left_while_the_daemon_was_away_ends(daemon, client):
    async with await client.open_session("Test") as session:
        daemon.kill()
    daemon.start()
    await soon(client.until(lambda state: state.session is None))
    assert session.state is None


async def test_a_daemon_that_lost_its_state_is_followed_back_to_a_lower_revision(daemon, client):
    daemon.join()
    session = await client.open_session("Test")
    revision = client.snapshot.revision
    daemon.kill()
    (daemon.directory / "state.json").unlink()
    daemon.start()
    state = await soon(client.until(lambda state: state.revision < revision))
    assert (state.players, session.state, session.is_host) == ([], None, False)
    pad = daemon.join()
    assert (await client.sync()).seat(1).device == pad.id


async def test_closing_ends_a_stream_that_waits_for_the_daemon(daemon):
    async with Client(daemon.address) as client:
        stream = await client.open_input(1)
        await anext(stream)
        daemon.kill()
        assert (await soon(anext(stream))).gap
        waiting = asyncio.ensure_future(anext(stream, None))
        await asyncio.sleep(0)
        stream.close()
        assert await soon(waiting) is None


def test_with_wait_a_game_may_start_before_the_bus_and_the_daemon(daemon):
    daemon.kill()
    with pytest.raises(errors.NotRunning, match="not running"):
        FrameClient(daemon.address)
    daemon.bus.stop()
    with FrameClient(daemon.address, wait=True) as seats:
        frame = seats.poll()
        assert (frame.connected, frame.pads, frame.events) == (False, {}, [])
        daemon.bus.start()
        daemon.start()
        Couch(seats).drives(daemon.join(), 1)
