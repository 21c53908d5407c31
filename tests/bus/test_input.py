"""Streams, addressed `Input` signals and raw input."""

import socket
import struct
import time
from itertools import pairwise

import pytest

from padseatd.protocol.input_event import EV_ABS, EV_KEY, pack_frame
from padseatd.protocol.names import SEAT, device_path, seat_path
from padseatd.protocol.pad import Axis, Button
from tests.bus.callers import AVAILABLE, GAP, read_record, refused, until
from tests.bus.gauges import descriptors, processes
from tests.waiting import DEADLINE


@pytest.fixture
def pad(daemon):
    pad = daemon.join()
    pad.socket.settimeout(DEADLINE)
    return pad


def hammer(pad, edges):
    """East goes down and up, and the left stick counts. Nothing waits for the daemon."""
    for number in range(1, edges + 1):
        events = [*pad.events_for(Button.EAST, number % 2), (EV_ABS, 0, number)]
        pad.socket.send(pack_frame(events, time.monotonic_ns() // 1000))


async def test_the_first_record_is_the_present_state(pad, caller):
    pad.press(Button.WEST | Button.DPAD_UP)
    for axis, position in ((Axis.LEFT_X, -1), (Axis.RIGHT_Y, 1), (Axis.RIGHT_TRIGGER, 1)):
        pad.move(axis, position)
    with await caller.seat(1, "OpenInput") as stream:
        assert stream.type == socket.SOCK_SEQPACKET
        record = read_record(stream)
        with pytest.raises(BrokenPipeError):
            stream.send(b"x")
    assert record[:3] == (1, AVAILABLE, 1)
    assert record[5:] == (1 << 2 | 1 << 11, -32768, 0, 0, 32767, 0, 32767)
    await caller.seat(1, "SubscribeInput")
    (first,) = await until(caller.inputs)
    assert first._replace(time=0) == record._replace(time=0)


async def test_a_record_has_the_time_of_its_frame(pad, caller):
    with await caller.seat(1, "OpenInput") as stream:
        first = read_record(stream)
        pad.socket.send(pack_frame(pad.events_for(Button.NORTH, 1), 12_345_678_901))
        expected = first._replace(sequence=first.sequence + 1, time=12_345_678_901, buttons=8)
        assert read_record(stream) == expected


async def test_a_stream_follows_its_seat_through_join_loss_and_reclaim(daemon, caller):
    with await caller.seat(1, "OpenInput") as stream:
        pad = daemon.join("dualsense", serial="a8:c9:fb:00:00:01")
        pad.press(Button.EAST)
        pad.unplug()
        daemon.plug("dualsense", serial="a8:c9:fb:00:00:01").press(Button.WEST)
        records = [read_record(stream) for _ in range(6)]
    states = [(record.flags, record.buttons) for record in records]
    assert states == [(0, 0), (1, 0), (1, Button.EAST), (0, 0), (1, 0), (1, Button.WEST)]


async def test_no_edge_is_merged_in_a_stream_or_in_signals(pad, caller):
    await caller.seat(1, "SubscribeInput")
    with await caller.seat(1, "OpenInput") as stream:
        hammer(pad, 250)
        records = [read_record(stream) for _ in range(251)]
    expected = [(AVAILABLE, Button.EAST * (n % 2), n) for n in range(251)]
    assert [(r.flags, r.buttons, r.lx) for r in records] == expected
    assert {b.sequence - a.sequence for a, b in pairwise(records)} == {1}
    await until(lambda: len(caller.inputs()) == 251)
    assert caller.inputs()[1:] == records[1:]


async def test_merged_motion_ends_on_the_true_position(pad, caller):
    await caller.seat(1, "SubscribeInput")
    for position in range(1, 251):
        pad.socket.send(pack_frame([(EV_ABS, 0, position)], 1))
    await until(lambda: caller.inputs() and caller.inputs()[-1].lx == 250)
    positions = [record.lx for record in caller.inputs()]
    assert positions == sorted(set(positions))


async def test_input_goes_to_the_subscriber_alone_and_stops_on_request(pad, caller, connect):
    bystander = await connect()
    await bystander.listen(f"interface='{SEAT}'")
    await bystander.listen()
    for _ in range(2):
        await caller.seat(1, "SubscribeInput")
    await bystander.seat(1, "UnsubscribeInput")
    pad.tap(Button.EAST)
    await until(lambda: len(caller.inputs()) >= 3)
    signals = await caller.heard()
    assert [(s.destination, s.path) for s in signals] == [(caller.name, seat_path(1))] * 3
    assert await bystander.heard() == []
    await caller.seat(1, "UnsubscribeInput")
    await bystander.seat(1, "SubscribeInput")
    pad.tap(Button.EAST)
    await until(lambda: len(bystander.inputs()) == 3)
    assert await caller.heard() == []


async def test_a_slow_reader_is_told_of_the_gap_and_ends_on_the_true_state(pad, caller):
    with await caller.seat(1, "OpenInput") as slow, await caller.seat(1, "OpenInput") as quick:
        read_record(quick)
        for _ in range(20):
            hammer(pad, 100)
            batch = [read_record(quick) for _ in range(100)]
            assert [(r.flags, r.lx) for r in batch] == [(AVAILABLE, n) for n in range(1, 101)]
        pad.press(Button.NORTH)
        last = read_record(quick)
        records = [read_record(slow)]
        while records[-1].sequence != last.sequence:
            records.append(read_record(slow))
    assert records[-1] == last
    assert 256 < len(records) < 512
    skips = [after.sequence != before.sequence + 1 for before, after in pairwise(records)]
    assert [bool(record.flags & GAP) for record in records[1:]] == skips
    assert skips.count(True) == 1


async def test_a_subscriber_behind_a_stalled_bus_is_told_of_the_gap(daemon, pad, caller):
    await caller.seat(1, "SubscribeInput")
    with await caller.seat(1, "OpenInput") as stream, daemon.bus.stalled():
        hammer(pad, 9_999)
        while read_record(stream).lx != 9_999:
            pass
    await until(lambda: caller.inputs() and caller.inputs()[-1].lx == 9_999)
    records = caller.inputs()
    assert records[-1].buttons == Button.EAST
    skips = [after.sequence != before.sequence + 1 for before, after in pairwise(records)]
    assert [bool(record.flags & GAP) for record in records[1:]] == skips
    assert any(skips)


async def test_a_subscription_ends_with_its_connection(daemon, pad, caller, connect):
    pids = processes(daemon)
    before = descriptors(pids)
    subscriber = await connect()
    for seat in (1, 2, 3):
        await subscriber.seat(seat, "SubscribeInput")
    assert descriptors(pids) == [count + 3 for count in before]
    await caller.see_leave(subscriber)
    await until(lambda: descriptors(pids) == before)


async def test_raw_input_takes_the_pad_from_its_seat_until_it_is_closed(daemon, pad, caller):
    triggers = [(EV_ABS, 2, 7), (EV_ABS, 5, 9)]
    pad.update(state=triggers)
    with await caller.seat(1, "OpenInput") as stream:
        with await caller.call(device_path(pad.id), "OpenRawInput") as raw:
            raw.settimeout(DEADLINE)
            state = list(struct.iter_unpack("<HHi", raw.recv(4096)))
            assert {(EV_KEY, 305, 0), *triggers} <= set(state)
            assert len(state) == 11 + 8
            pad.tap(Button.EAST)
            frames = [struct.unpack("<HHi", raw.recv(4096)) for _ in range(2)]
            assert frames == [(EV_KEY, 305, 1), (EV_KEY, 305, 0)]
        records = [read_record(stream) for _ in range(3)]
    assert [(record.flags, record.buttons) for record in records] == [(1, 0), (0, 0), (1, 0)]
    with refused("UnsupportedDevice"):
        await caller.call(device_path(daemon.plug("keyboard").id), "OpenRawInput")
