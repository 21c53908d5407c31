"""The asyncio client: events, streams and the mirror."""

import asyncio
import math
from contextlib import contextmanager

import pytest

from padseatd.client import Axis, Button, Client, PadState, aio, errors, mirror
from padseatd.protocol import names
from padseatd.transport.connection import DRIVER, DRIVER_PATH, Connection
from tests.client.couch import soon
from tests.client.game_process import record_connections


async def next_event(events, name):
    async for event in events:
        if event.event == name:
            return event
    raise AssertionError(f"the events ended before {name}")


@pytest.fixture
async def wired(daemon, monkeypatch):
    """A client, and its connection to the bus."""
    connections = record_connections(monkeypatch.setattr)
    async with Client(daemon.address) as client:
        yield client, connections[0]


@contextmanager
def deaf(bus):
    hear, bus.on_signal = bus.on_signal, lambda signal: None
    yield
    bus.on_signal = hear


async def join_unheard(daemon, client, bus):
    with deaf(bus):
        pad = daemon.join()
        await client.fetch_snapshot()  # Its answer follows the signals.
    return pad


async def test_a_join_arrives_as_an_event_and_in_the_mirror(daemon, client):
    events = client.events()
    pad = daemon.join("dualsense", battery=80)
    event = await soon(next_event(events, "PlayerJoined"))
    state = await client.sync()
    seat = state.seat(1)
    assert (event.seat, event.player) == (1, seat.player)
    assert (seat.link, seat.device, seat.battery, seat.selection) == ("connected", pad.id, 80, None)
    assert (state.lead, state.seat(2).player, state.seat(2).battery) == (1, None, None)
    assert state == await client.fetch_snapshot()


async def test_the_mirror_has_a_calls_effect_when_the_call_returns(daemon, client):
    daemon.join()
    for number in range(50):
        await client.set_selection(1, f"knight {number}")
        assert client.snapshot.seat(1).selection == f"knight {number}"


async def test_a_stream_starts_with_the_present_state(daemon, client):
    pad = daemon.join()
    pad.press(Button.NORTH)
    pad.move(Axis.LEFT_X, -1)
    with await client.open_input(1) as stream:
        first = await soon(anext(stream))
        pad.move(Axis.RIGHT_TRIGGER, 1)
        second = await soon(anext(stream))
    assert (first.buttons, first.left_x, first.available) == (Button.NORTH, -32768, True)
    assert (second.sequence, second.right_trigger) == (first.sequence + 1, 32767)
    assert await anext(stream, None) is None


async def test_a_cancelled_read_loses_no_state(daemon, client):
    pad = daemon.join()
    stream = await client.open_input(1)
    states = [await anext(stream)]
    for turns in range(6):
        read = asyncio.ensure_future(anext(stream))
        await asyncio.sleep(0)
        pad.tap(Button.EAST)
        for _ in range(turns):
            await asyncio.sleep(0)
        read.cancel()
        await asyncio.wait([read])
        states += [] if read.cancelled() else [read.result()]
        while states[-1].sequence < states[0].sequence + 2 * (turns + 1):
            states.append(await soon(anext(stream)))
    assert [state.buttons for state in states[1:]] == [Button.EAST, 0] * 6


async def test_closing_the_client_ends_all_that_waits_on_it(client):
    stream = await client.open_input(1)
    await anext(stream)
    waits = [anext(stream, None), anext(client.events(), None), client.until(lambda _: False)]
    waiting = asyncio.gather(*waits, return_exceptions=True)
    await asyncio.sleep(0)
    client.close()
    state, event, refusal = await soon(waiting)
    assert (state, event, type(refusal)) == (None, None, errors.NotRunning)
    assert await soon(anext(client.events(), None)) is None
    with pytest.raises(errors.NotRunning):
        await client.reset()


async def test_a_skipped_revision_brings_a_fresh_snapshot(daemon, wired):
    client, bus = wired
    events = client.events()
    first = await join_unheard(daemon, client, bus)
    assert client.snapshot.players == []
    second = daemon.join()
    assert (await soon(anext(events))).event == "Resynced"
    state = await soon(client.until(lambda state: state == daemon.snapshot))
    assert [seat.device for seat in state.players] == [first.id, second.id]


async def test_the_loss_of_the_last_signals_is_noticed_too(daemon, wired, monkeypatch):
    monkeypatch.setattr(mirror, "QUIET_CHECK", 0.1)
    (client, bus), lost = wired, []
    hear = bus.on_signal

    def hear_until_the_join(signal):
        (lost.append if lost or signal.member == "PlayerJoined" else hear)(signal)

    bus.on_signal = hear_until_the_join
    daemon.join()
    state = await soon(client.until(lambda state: state.players))
    assert lost
    assert state == daemon.snapshot


async def test_sync_finds_what_was_missed(daemon, wired):
    client, bus = wired
    pad = await join_unheard(daemon, client, bus)
    assert client.snapshot.players == []
    assert (await soon(client.sync())).seat(1).device == pad.id


async def test_a_reader_that_falls_far_behind_is_told_to_resync(daemon, client, monkeypatch):
    daemon.join()
    await client.sync()
    monkeypatch.setattr(aio, "MAX_WAITING_EVENTS", 4)
    events = client.events()
    for number in range(6):
        await client.set_selection(1, str(number))
    assert [event.event for event in events.take_all()] == ["Resynced", "SeatChanged"]


async def test_signals_from_another_connection_are_ignored(daemon, wired):
    client, bus = wired
    daemon.join()
    before = await client.sync()
    events = client.events()
    other = await Connection.open(daemon.address)
    forged = (before.revision + 1, 1, "x", {"changes": {"lead": 3}})
    own_name = bus.unique_name
    for to in ("", own_name):
        other.emit(names.ROOT, names.MANAGER, "LeadChanged", names.EVENT_SIGNATURE, *forged, to=to)
        new_owner = (names.NAME, "", other.unique_name)
        other.emit(DRIVER_PATH, DRIVER, "NameOwnerChanged", "sss", *new_owner, to=to)
    # The client refuses this call only after it has read the signals before it.
    with pytest.raises(Exception, match="this connection has no objects"):
        await other.call(own_name, "/", "org.example.Test", "Ping")
    other.close()
    assert (client.connected, client.snapshot, events.take_all()) == (True, before, [])
    await client.set_selection(1, "real")
    assert [(e.event, e.revision) for e in events.take_all()] == [("SeatChanged", forged[0])]


async def test_an_absent_bus_is_a_named_error(tmp_path):
    with pytest.raises(errors.NotRunning, match="cannot be reached"):
        await Client(f"unix:path={tmp_path}/none").connect()


async def test_the_bus_may_be_named_by_the_environment(daemon, monkeypatch):
    monkeypatch.setenv("PADSEATD_BUS", daemon.address)
    async with Client() as client:
        assert client.snapshot == daemon.snapshot


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ((3000, -3000), (0, 0)),
        ((-32768, 0), (-1, 0)),
        ((0, 19660), (0, 0.5)),
        ((32767, 32767), (math.sqrt(0.5), math.sqrt(0.5))),
    ],
)
def test_a_stick_is_a_unit_vector_with_a_dead_zone(raw, expected):
    state = PadState(1, left_x=raw[0], left_y=raw[1], right_x=raw[1], right_y=raw[0])
    assert state.left_stick == pytest.approx(expected, abs=1e-4)
    assert state.right_stick == pytest.approx(expected[::-1], abs=1e-4)
