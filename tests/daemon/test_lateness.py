"""Gestures go by the kernel's times, so a daemon that is late decides as a punctual one would."""

import os
import signal
import time
from contextlib import contextmanager

import pytest

from padseatd.client import Button
from padseatd.protocol.input_event import pack_frame
from padseatd.testing import SimulatedDaemon

pytestmark = pytest.mark.slow

HOLD = 1.0
CONFIG = f"[gestures]\ntake_over_hold = {HOLD}\nleave_hold = {HOLD}"
TO_SEAT_3 = Button.START | Button.DPAD_DOWN


@pytest.fixture
def daemon():
    with SimulatedDaemon(CONFIG) as daemon:
        yield daemon


@contextmanager
def stopped(daemon):
    os.kill(daemon.process.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(daemon.process.pid, signal.SIGCONT)


def send(pad, buttons, down, at):
    pad.socket.send(pack_frame(pad.events_for(buttons, down), int(at * 1e6)))


def seat_of(daemon, pad):
    pad.send([])
    return next((seat.seat for seat in daemon.snapshot.seats if seat.device == pad.id), None)


@pytest.mark.parametrize("buttons", [TO_SEAT_3, Button.SELECT], ids=["take over", "leave"])
def test_a_tap_stays_a_tap_though_the_daemon_hears_of_its_end_late(daemon, buttons):
    _, pad = daemon.join(), daemon.join()
    pressed_at = time.monotonic()
    pad.press(buttons)
    with stopped(daemon):
        send(pad, buttons, 0, at=pressed_at + 0.05)
        time.sleep(HOLD + 0.1)  # Being late is what this tests.
    assert seat_of(daemon, pad) == 2


@pytest.mark.parametrize(("buttons", "seat"), [(TO_SEAT_3, 3), (Button.SELECT, None)])
def test_a_hold_stays_a_hold_though_the_daemon_hears_of_both_its_ends_at_once(
    daemon, buttons, seat
):
    _, pad = daemon.join(), daemon.join()
    with stopped(daemon):
        send(pad, buttons, 1, at=time.monotonic())
        time.sleep(HOLD + 0.1)
        send(pad, buttons, 0, at=time.monotonic())
    assert seat_of(daemon, pad) == seat


def test_a_frame_without_a_time_counts_as_just_now(daemon):
    daemon.configure("gestures.leave_hold = 600")
    _, pad = daemon.join(), daemon.join()
    send(pad, Button.SELECT, 1, at=0)
    daemon.advance(500)
    assert seat_of(daemon, pad) == 2
    daemon.advance(100)
    assert seat_of(daemon, pad) is None
