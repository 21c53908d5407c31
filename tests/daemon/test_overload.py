"""The daemon falls behind its relay."""

import os
import signal

import pytest

from padseatd.client import Button, FrameClient
from padseatd.testing import SimulatedDaemon
from tests.bus.callers import read_record
from tests.waiting import eventually

pytestmark = pytest.mark.slow

TOGGLES = 4000


@pytest.mark.parametrize("first", [Button.SOUTH, Button.SOUTH | Button.EAST], ids=["even", "odd"])
def test_a_release_that_the_daemon_was_not_told_of_is_no_held_leave(first):
    with (
        SimulatedDaemon("gestures.leave_hold = 0.5") as daemon,
        FrameClient(daemon.address) as seats,
    ):
        frantic, leaving, _ = daemon.join(), daemon.join(), daemon.join()
        down, up = (frantic.events_for(Button.SELECT, v) for v in (1, 0))
        # These set whether a press or a release is the last report for which there is room.
        lead_in = [frantic.events_for(button, 1) for button in first]
        lead_in = [down, *lead_in, frantic.events_for(first, 0), up]
        with seats.submit(seats.client.open_input_socket(1)).result() as stream:
            read_record(stream)
            os.kill(daemon.process.pid, signal.SIGSTOP)
            for frame in lead_in + [down, up] * TOGGLES:
                frantic.send_nowait(frame)
                read_record(stream)
            os.kill(daemon.process.pid, signal.SIGCONT)
        # This hold begins later, so by its end the other would have ended too.
        for _ in range(2 * TOGGLES // 256):  # Each Sync takes at least this many reports.
            leaving.send([])
        leaving.press(Button.SELECT)
        eventually(lambda: not daemon.snapshot.seat(2).player)
        assert daemon.snapshot.seat(1).device == frantic.id
