"""`padseatctl screen` as a process, in a real window under Xvfb."""

import os
import shutil
import signal
import struct
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from padseatd.cli.screen.drawing import theme
from padseatd.cli.wizard.questions import QUESTIONS
from padseatd.client import Button, FrameClient
from padseatd.testing import PrivateBus
from tests.cli.running import Running
from tests.cli.test_map import ODD, saved, tap
from tests.client.couch import Couch, tapped
from tests.screen.onlooker import ANSWERS, serial
from tests.waiting import eventually

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not all(map(shutil.which, ("Xvfb", "xdotool"))), reason="needs Xvfb, xdotool"
    ),
]

WIDTH, HEIGHT = 1280, 720
FIRST_CARDS_EDGE, PROGRESS_BAR = (66, 300), 612


class Television:
    def __init__(self, daemon, folder, stack):
        self._file, self._stack = folder / "Xvfb_screen0", stack
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-noreset"]
        server = subprocess.Popen(
            [*command, "-fbdir", folder],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        stack.enter_context(server)
        stack.callback(server.terminate)
        foreign = ("WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
        self.env = {key: value for key, value in os.environ.items() if key not in foreign} | {
            "DISPLAY": f":{server.stdout.readline().strip()}",
            "PADSEATD_BUS": daemon.address,
            "XDG_RUNTIME_DIR": str(folder),
        }

    def start(self, command="screen", **environment):
        return self._stack.enter_context(closing(Running(command, env=self.env | environment)))

    def row(self, y):
        """The colours of one row of pixels. Xvfb keeps them in a file of the XWD format."""
        with self._file.open("rb") as file:
            header = struct.unpack(">25I", file.read(100))
            file.seek(header[0] + 12 * header[19] + y * header[12])
            data = file.read(4 * WIDTH)
        return [f"#{value & 0xFFFFFF:06x}" for (value,) in struct.iter_unpack("<I", data)]

    def shows(self, colour, x, y):
        eventually(lambda: self.row(y)[x] == colour, lambda: self.row(y)[x])

    def hears(self, pad):
        """Player 1's card lights up while a button is down, and not afterwards."""
        pad.press(Button.NORTH)
        self.shows(theme.seat_colour(1), *FIRST_CARDS_EDGE)
        pad.release(Button.NORTH)
        self.shows(theme.PANEL, *FIRST_CARDS_EDGE)

    def type(self, *keys):
        subprocess.run(["xdotool", "mousemove", "9", "9", "key", *keys], env=self.env, check=True)


@pytest.fixture
def television(daemon, tmp_path):
    with ExitStack() as stack:
        yield Television(daemon, tmp_path, stack)


def devices(daemon):
    return [seat.device for seat in daemon.snapshot.players]


def taps(pad, *names):
    for name in names:
        pad.tap(Button[name.upper()] if name != ">" else Button.DPAD_RIGHT)


def test_every_job_from_a_pad_while_the_game_hears_nothing(daemon, bluez, television):
    first, second = daemon.join(), daemon.join()
    bluez.in_pairing_mode(serial(1), "dualsense")
    with FrameClient(daemon.address) as seats:
        game, screen = Couch(seats), television.start()
        television.hears(first)
        taps(second, "south", "south", "start")
        eventually(lambda: devices(daemon) == [second.id, first.id], "the new order")
        television.hears(second)

        taps(second, ">", "south")
        eventually(lambda: len(daemon.snapshot.devices) == 3, "a pad is paired")
        television.hears(second)
        taps(second, ">", "south", "south")
        eventually(lambda: len(daemon.snapshot.devices) == 2, "it is switched off")
        eventually(lambda: theme.INK in television.row(550), "the menu is back")

        taps(second, ">", "south", ">", "south")
        eventually(lambda: devices(daemon) == [second.id], "player 2 leaves")
        taps(second, ">", "south", ">", "south")
        eventually((daemon.directory / "pad-kind").exists, "the kind is stored")
        eventually(lambda: theme.INK in television.row(550)[860:1000], "the menu is back")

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
