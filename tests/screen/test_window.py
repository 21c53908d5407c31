"""`padseatctl screen` as a process, in a real window under Xvfb."""

import asyncio
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest

from padseatd.cli.notify.opener import Opener
from padseatd.cli.notify.words import Occasion, Present, message
from padseatd.cli.screen.drawing import theme
from padseatd.cli.wizard.questions import QUESTIONS
from padseatd.client import Button, Client, Event, FrameClient
from padseatd.testing import PrivateBus
from tests.cli.test_map import ODD, saved, tap
from tests.client.couch import Couch, tapped
from tests.screen.onlooker import ANSWERS, serial
from tests.screen.television import Television
from tests.waiting import eventually

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not all(map(shutil.which, ("Xvfb", "xdotool"))), reason="needs Xvfb, xdotool"
    ),
]

PROGRESS_BAR, FOOTER = 612, 667


@pytest.fixture
def television(daemon, tmp_path):
    with ExitStack() as stack:
        yield Television(daemon, tmp_path, stack)


def devices(daemon):
    return [seat.device for seat in daemon.snapshot.players]


def taps(pad, *names):
    for name in names:
        pad.tap(Button[name.upper()])


def test_every_job_from_a_pad_while_the_game_hears_nothing(daemon, bluez, television):
    first, second = daemon.join(), daemon.join()
    bluez.in_pairing_mode(serial(1), "dualsense")
    with FrameClient(daemon.address) as seats:
        game, screen = Couch(seats), television.start()
        television.hears(first)
        taps(second, "south", "south", "start")
        eventually(lambda: devices(daemon) == [second.id, first.id], "the new order")
        television.hears(second)

        def do_the_next_job(*presses):
            """Each job ends with a green notice, which moving on takes away."""
            second.tap(Button.DPAD_RIGHT)
            eventually(lambda: theme.GOOD not in television.row(FOOTER))
            taps(second, "south", *presses)
            eventually(lambda: theme.GOOD in television.row(FOOTER), presses)

        do_the_next_job()
        assert len(daemon.snapshot.devices) == 3
        do_the_next_job("south")
        eventually(lambda: len(daemon.snapshot.devices) == 2, "it is switched off")
        do_the_next_job("dpad_right", "south")
        assert devices(daemon) == [second.id]
        do_the_next_job("dpad_right", "south")
        assert (daemon.directory / "pad-kind").read_text() == "dualsense\n"

        second.press(Button.EAST)
        assert screen.finish() == (0, "", "")
        eventually(lambda: daemon.snapshot.interception is None)
        second.release(Button.EAST), second.tap(Button.WEST)
        assert game.edges(1) == tapped(Button.WEST)


def test_an_unknown_pad_is_set_up_and_the_keyboard_works_too(daemon, television):
    known, unknown = daemon.join(), daemon.plug(ODD)
    screen = television.start()
    television.hears(known)

    def progress():
        return television.row(PROGRESS_BAR).count(theme.ACCENT)

    eventually(lambda: progress() or tap(unknown, 299), period=2)
    for question in QUESTIONS:
        before = progress()
        tap(unknown, ANSWERS.get(question.target, ANSWERS["south"]))
        eventually(lambda before=before: progress() > before, question.target)
    tap(unknown, ANSWERS["south"])
    assert "a:b2,b:b1,start:b9" in eventually(lambda: saved(daemon))
    television.hears(known)
    television.type("Right", "Right", "Right", "Return", "Right", "Return")
    eventually(lambda: not daemon.snapshot.players, "everybody is out")
    television.type("Escape")
    assert screen.finish() == (0, "", "")


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP, signal.SIGTERM])
def test_the_game_gets_its_input_back_whatever_befalls_the_screen(daemon, television, fate):
    pad, screen = daemon.join(), television.start()
    television.hears(pad)
    second = television.start().finish()
    assert (second.status, second.err) == (
        1,
        "padseatctl: the controllers screen is open already\n",
    )
    with FrameClient(daemon.address) as seats:
        game = Couch(seats)
        screen.process.send_signal(fate)
        eventually(lambda: daemon.advance(1) or daemon.snapshot.interception is None)
        pad.tap(Button.WEST)
        assert game.edges(1) == tapped(Button.WEST)
    screen.process.send_signal(signal.SIGCONT)
    assert screen.finish().status == (-fate if fate == signal.SIGKILL else 0)


def test_it_closes_once_another_window_has_the_focus(daemon, television):
    pad, screen = daemon.join(), television.start()
    television.hears(pad)
    television.xdotool("search", "--class", "org.padseatd.Controllers", "windowfocus", "--sync")
    television.hears(pad)
    television.xdotool("search", "--maxdepth", "0", "--name", "", "windowfocus")  # The root.
    assert screen.finish() == (0, "", "")


def test_without_a_display_it_says_so_and_keeps_no_input(daemon, television):
    status, _, err = television.start(DISPLAY="").finish()
    assert status == 1 and "the screen cannot open" in err and "Traceback" not in err
    eventually(lambda: daemon.snapshot.interception is None)


def test_the_gesture_opens_it_through_the_users_service(daemon, television, tmp_path):
    bus = PrivateBus(tmp_path)
    bus.start()
    try:
        pad, notify = (
            daemon.join(),
            television.start("notify", DBUS_SESSION_BUS_ADDRESS=bus.address),
        )

        def hold_the_gesture():
            pad.press(Button.GUIDE | Button.SELECT)
            daemon.advance(2.1)
            pad.release(Button.GUIDE | Button.SELECT)
            return daemon.snapshot.interception

        holder = eventually(hold_the_gesture, period=0.5).holder
        television.hears(pad)
        assert hold_the_gesture().holder == holder
        pad.tap(Button.EAST)
        eventually(lambda: daemon.snapshot.interception is None)
        assert "open already" not in notify.finish(by=signal.SIGTERM).err
    finally:
        bus.stop()


def test_the_logic_and_the_daemon_load_no_pygame():
    modules = "padseatd.cli.screen.command, padseatd.cli.notify.command, padseatd.process"
    code = f"import sys, {modules}; sys.exit('pygame' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


HANGING = """import time
from padseatd.cli import main
from padseatd.cli.screen import command, stage
command.TIMEOUT = 3
stage.Stage.take = lambda *_: time.sleep(3600)
main.main()"""


def test_a_screen_that_hangs_takes_its_own_window_away(daemon, television):
    pad, command = daemon.join(), [sys.executable, "-c", HANGING, "screen"]
    with subprocess.Popen(command, env=television.env, stderr=subprocess.DEVNULL) as screen:
        try:
            television.shows(theme.PANEL, *television.first_cards_edge)
            eventually(lambda: pad.tap(Button.NORTH) or screen.poll() is not None, period=0.5)
        finally:
            screen.kill()
    assert screen.returncode == 1
    television.shows("#000000", *television.first_cards_edge)


async def test_a_screen_that_cannot_open_is_reported_to_the_players(daemon, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "none-such")
    failures = asyncio.Queue()
    async with Client(daemon.address) as client:
        opener = Opener(client, daemon.address, failures.put_nowait)
        opener.take(Event(0, "ScreenRequested", None, None, {}))
        occasion = Occasion(await failures.get(), client.snapshot)
        assert "run padseatctl screen" in message(occasion, Present(client.snapshot, []))


async def test_a_screen_that_another_menu_keeps_shut_is_not_said_to_have_failed(daemon):
    failures = asyncio.Queue()
    async with Client(daemon.address) as launcher:
        await launcher.intercept("Shell", all_input=True)
        snapshot = await launcher.sync()
        opener = Opener(launcher, daemon.address, failures.put_nowait)
        opener.take(Event(0, "ScreenRequested", None, None, {}))
        occasion = Occasion(await failures.get(), snapshot)
        assert "another menu has the pads" in message(occasion, Present(snapshot, []))
