"""FrameClient.poll."""

import subprocess
import sys

import pytest

from padseatd.client import Button, edges, errors
from padseatd.protocol.input_event import pack_frame
from tests.client.couch import tapped
from tests.waiting import eventually

# A pad that reports a thousand times a second. Its pace is the input, and nothing waits on it.
FAST_PAD = """
import socket, sys, time
pad = socket.socket(fileno=int(sys.argv[1]))
pad.setblocking(True)
for frame in sys.argv[3:] * int(sys.argv[2]):
    pad.send(bytes.fromhex(frame))
    time.sleep(0.001)
"""


def test_a_tap_between_two_frames_is_both_pressed_and_released(daemon, couch):
    pad = daemon.join()
    pad.tap(Button.EAST)
    pad.press(Button.NORTH | Button.DPAD_UP)
    seen = couch.poll().pads[1]
    assert list(seen.edges) == [*tapped(Button.EAST), (Button.NORTH, True), (Button.DPAD_UP, True)]
    assert seen.held == Button.NORTH | Button.DPAD_UP
    assert (seen.pressed, seen.released) == (seen.held | Button.EAST, Button.EAST)
    after = couch.poll().pads[1]
    assert (after.edges, after.pressed, after.held) == ((), 0, seen.held)


def test_thousands_of_taps_in_one_long_frame_all_arrive(daemon, couch):
    pad = daemon.join()
    buttons = [Button.SOUTH, Button.EAST, Button.WEST, Button.NORTH] * 5
    for _ in range(150):
        for button, down in tapped(*buttons):
            pad.send_nowait(pad.events_for(button, down))
        pad.send([])
    edges = []

    def all_have_come():
        # On a busy machine the last records are still waiting in the relay.
        seen = couch.poll().pads[1]
        assert not seen.gap
        edges.extend(seen.edges)
        return len(edges) >= 2 * len(buttons) * 150

    eventually(all_have_come, lambda: len(edges))
    assert edges == tapped(*buttons) * 150


def test_no_edge_is_lost_while_the_game_computes_without_a_pause(daemon, couch):
    pads, taps = [daemon.join() for _ in range(4)], 1000
    frames = [pack_frame(pads[0].events_for(Button.EAST, down), 1).hex() for down in (1, 0)]
    hardware = [
        subprocess.Popen(
            [sys.executable, "-c", FAST_PAD, str(fd), str(taps), *frames], pass_fds=[fd]
        )
        for fd in (pad.socket.fileno() for pad in pads)
    ]
    while any(process.poll() is None for process in hardware):
        for _ in range(5_000_000):  # Holds the GIL, as loading a level does.
            pass
    for pad in pads:
        pad.press(Button.NORTH)
    eventually(lambda: couch.holding() == dict.fromkeys(range(1, 5), Button.NORTH))
    assert [len(couch.edges(seat)) for seat in range(1, 5)] == [2 * taps + 1] * 4
    assert couch.edges(1) == [*tapped(Button.EAST) * taps, (Button.NORTH, True)]


def test_a_game_that_never_polls_keeps_the_newest_edges_and_is_told(daemon, couch, monkeypatch):
    monkeypatch.setattr(edges, "MAX_EDGES", 4)
    pad = daemon.join()
    for button in (Button.EAST, Button.WEST, Button.NORTH):
        pad.tap(button)
    seen = couch.poll().pads[1]
    assert (list(seen.edges), seen.gap) == (tapped(Button.WEST, Button.NORTH), True)
    assert not couch.poll().pads[1].gap


def test_a_frames_snapshot_is_the_state_after_its_events(daemon, couch):
    daemon.join()
    revision = couch.state.revision

    async def choose():
        for number in range(200):
            await couch.client.set_selection(1, str(number))

    choosing, last = couch.seats.submit(choose()), revision + 200

    def caught_up():
        nonlocal revision
        frame = couch.seats.poll()
        expected = range(revision + 1, frame.snapshot.revision + 1)
        assert [event.revision for event in frame.events] == list(expected)
        revision = frame.snapshot.revision
        return revision == last

    eventually(caught_up)
    choosing.result()


def test_the_join_press_does_not_reach_the_game(daemon, couch):
    daemon.join()
    assert couch.poll().pads[1].state.available
    assert couch.edges(1) == []


def test_a_lost_pad_releases_what_it_held(daemon, couch):
    pad = daemon.join()
    pad.press(Button.WEST)
    pad.unplug()
    eventually(lambda: not couch.poll().pads[1].state.available)
    assert couch.edges(1) == tapped(Button.WEST)


def test_the_pads_follow_the_number_of_seats(daemon, couch):
    for count in (6, 2, 6):
        daemon.configure(f"seats = {count}")
        couch.until(lambda state, count=count: len(state.seats) == count)
        assert list(couch.poll().pads) == list(range(1, count + 1))
    pad = daemon.plug()
    couch.do(couch.client.assign(6, pad.id))
    couch.drives(pad, 6)


def test_a_closed_client_polls_as_at_rest_and_refuses_calls(daemon, couch):
    daemon.join().press(Button.WEST)
    assert couch.holding() == {1: Button.WEST}
    couch.seats.close()
    frame = couch.poll()
    assert (frame.connected, frame.pads[1].released) == (False, Button.WEST)
    with pytest.raises(errors.NotRunning, match="closed"):
        couch.do(couch.client.reset())
