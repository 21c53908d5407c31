"""What counts as play, and that the user's service passes it on to the desktop."""

import socket
import subprocess
from dataclasses import replace

import pytest
from evdev import ecodes

from padseatd.client import Axis, Button
from padseatd.client.background import BackgroundLoop
from padseatd.devices.hardware.models import MODELS
from padseatd.protocol import names
from padseatd.transport.connection import Connection
from tests.waiting import eventually


def is_playing(daemon, after=1):
    daemon.advance(after)
    ask = ["get-property", names.NAME, names.ROOT, names.MANAGER, "Playing"]
    answer = subprocess.check_output(["busctl", f"--address={daemon.address}", *ask], text=True)
    return {"b true\n": True, "b false\n": False}[answer]


def test_presses_and_moves_are_play_for_a_minute(daemon):
    pad = daemon.join()
    assert not is_playing(daemon, after=61)
    for use in (
        lambda: pad.tap(Button.NORTH),
        lambda: pad.tap(Button.DPAD_LEFT),
        lambda: pad.move(Axis.LEFT_X, 0.8),
        lambda: pad.move(Axis.RIGHT_TRIGGER, 1.0),
    ):
        revision = daemon.snapshot.revision
        use()
        assert is_playing(daemon, after=45)
        assert not is_playing(daemon, after=16)
        assert daemon.snapshot.revision == revision


def test_a_stick_that_is_back_at_rest_by_the_next_beat_was_play(daemon):
    pad = daemon.join()
    assert not is_playing(daemon, after=61)
    pad.move(Axis.LEFT_X, 1.0)
    pad.move(Axis.LEFT_X, 0.0)
    assert is_playing(daemon)


def test_a_spare_button_is_play_too(daemon):
    model, paddle = MODELS["xbox360"], ecodes.BTN_TRIGGER_HAPPY5
    description = replace(model.description, keys=model.description.keys | {paddle})
    pad = daemon.join(replace(model, description=description))
    assert not is_playing(daemon, after=61)
    for down in (1, 0):
        pad.send([(ecodes.EV_KEY, paddle, down)])
    assert is_playing(daemon)


def test_drift_a_wedged_button_a_keyboard_and_a_pad_without_a_seat_are_not(daemon):
    daemon.configure("[keyboard]\nalways = true\n[gestures]\nany_button_joins = false")
    keyboard = daemon.plug("keyboard")
    keyboard.tap_keys("space")
    pad, unseated = daemon.join(), daemon.plug()
    assert len(daemon.snapshot.players) == 2
    pad.press(Button.WEST)
    pad.move(Axis.RIGHT_Y, 0.6)
    assert not is_playing(daemon, after=61)
    for position in (0.3, -0.3, 0.1):
        pad.move(Axis.LEFT_X, position)
        pad.move(Axis.RIGHT_Y, 0.6 + position / 3)
        unseated.tap(Button.NORTH)
        keyboard.tap_keys("space")
        assert not is_playing(daemon)
    pad.tap(Button.NORTH)
    assert is_playing(daemon)
    daemon.configure("[desktop]\nkeep_awake = false")
    assert not is_playing(daemon)


@pytest.fixture
def desktop(daemon):
    """A screen saver and logind's inhibitors, both on the daemon's bus."""
    background, calls, locks = BackgroundLoop(), [], []

    def answer(call):
        if call.member == "Inhibit" and call.body[0] == "idle":
            ours, theirs = socket.socketpair()
            locks.append(ours)
            bus.reply(call, "h", [theirs])
        elif call.interface == "org.freedesktop.ScreenSaver":
            calls.append((call.member, call.body[0]))
            bus.reply(call, *(("u", [7]) if call.member == "Inhibit" else ("", [])))
        else:
            bus.fail(call, "org.freedesktop.DBus.Error.UnknownMethod", "not here")

    bus = background.submit(Connection.open(daemon.address)).result()
    bus.on_call = answer
    for name in ("org.freedesktop.ScreenSaver", "org.freedesktop.login1"):
        background.submit(bus.ask_driver("RequestName", "su", name, 4)).result()
    yield calls, locks
    background.close(bus.close)
    for lock in locks:
        lock.close()


def test_notify_holds_both_inhibitors_while_play_lasts(daemon, desktop, start, monkeypatch):
    calls, locks = desktop
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", daemon.address)
    start("notify")
    pad = daemon.join()
    for round_, ending in enumerate([lambda: daemon.advance(61), daemon.kill]):
        pad.tap(Button.EAST)
        daemon.advance(1)
        eventually(lambda: calls[-1:] == [("Inhibit", "padseatd")])
        with pytest.raises(BlockingIOError):
            locks[round_].recv(1, socket.MSG_DONTWAIT)
        ending()
        eventually(lambda: calls[-1] == ("UnInhibit", 7))
        assert locks[round_].recv(1) == b""
