"""FrameClient.poll."""

import gc
import sys
import threading
import time
from collections import Counter

import pytest

from padseatd.client import Button, edges, errors
from padseatd.client.inputs import Inputs
from tests.client.couch import tapped
from tests.waiting import DEADLINE, eventually

BURST = 50
"""The records of this many taps fit in a stream's socket, however late its reader is."""


@pytest.fixture
def presses_read(monkeypatch):
    """Count each seat's presses as the client reads them, so that a test need not poll to see."""
    counts, take = Counter(), edges.Track.take

    def counting(track, state):
        counts[state.seat] += len(state.buttons & ~track.state.buttons)
        take(track, state)

    monkeypatch.setattr(edges.Track, "take", counting)
    return counts


def send_taps(pad, buttons):
    for button, down in tapped(*buttons):
        pad.send_nowait(pad.events_for(button, down))


def compute_until(condition):
    """Wait without ever letting go of the GIL, as a game does while it loads a level."""
    end = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < end, "the client's thread did not read"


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


def test_thousands_of_taps_in_one_long_frame_all_arrive(daemon, couch, presses_read):
    pad = daemon.join()
    buttons = [Button.SOUTH, Button.EAST, Button.WEST, Button.NORTH] * 5
    for sent in range(len(buttons), 151 * len(buttons), len(buttons)):
        send_taps(pad, buttons)
        eventually(lambda sent=sent: presses_read[1] == sent, presses_read, period=0.001)
    pad.send([])
    seen = couch.poll().pads[1]
    assert (list(seen.edges), seen.gap) == (tapped(*buttons) * 150, False)


def test_no_edge_is_lost_while_the_game_computes_without_a_pause(daemon, couch, presses_read):
    pads, taps = [daemon.join() for _ in range(4)], 1000
    for sent in range(BURST, taps + 1, BURST):
        for pad in pads:
            send_taps(pad, [Button.EAST] * BURST)
        compute_until(lambda sent=sent: all(presses_read[seat] == sent for seat in range(1, 5)))
    for pad in pads:
        pad.press(Button.NORTH)
    eventually(lambda: couch.holding() == dict.fromkeys(range(1, 5), Button.NORTH))
    for seat in range(1, 5):
        assert couch.edges(seat) == [*tapped(Button.EAST) * taps, (Button.NORTH, True)]


def test_reading_a_stream_never_hands_the_gil_to_the_game(daemon, couch):
    """A busy game keeps the GIL for 5 ms each time, which is too slow for a moving stick."""
    pad, states, turns, done = daemon.join(), [], [], threading.Event()
    inputs = Inputs(couch.client, states.append)
    couch.do(inputs.open(1, {}))

    def play():
        while not done.is_set():
            turns.append(None)
            time.sleep(0)

    async def turns_while_reading():
        send_taps(pad, [Button.EAST] * BURST)
        pad.send([])
        before = len(turns)
        inputs.drain()
        return len(turns) - before

    game, interval = threading.Thread(target=play), sys.getswitchinterval()
    sys.setswitchinterval(DEADLINE)  # Now a thread loses the GIL only by giving it up.
    gc.disable()  # The finalizer of an earlier test's garbage could give it up.
    game.start()
    try:
        assert [couch.do(turns_while_reading()) for _ in range(20)] == [0] * 20
    finally:
        done.set()
        gc.enable()
        sys.setswitchinterval(interval)
        game.join()
    assert sum(Button.EAST in state.buttons for state in states) == 20 * BURST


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
