"""lobby.js and pause_menu.py, run as their users would."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from padseatd.client import Button, FrameClient
from padseatd.testing import SimulatedDaemon
from tests.bus.buses import require
from tests.waiting import DEADLINE, eventually

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def couch():
    with SimulatedDaemon() as daemon:
        yield daemon, [daemon.join(model) for model in ("xbox360", "dualsense")]


def start(daemon, *command):
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = os.environ | {"PADSEATD_BUS": daemon.address, "PATH": path}
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def test_the_lobby_in_javascript_plays_a_match(couch):
    require("node")
    daemon, pads = couch
    with start(daemon, "node", EXAMPLES / "lobby.js") as lobby:
        assert lobby.stdout.readline() == "2 in the lobby\n"
        assert lobby.stdout.readline() == "the match is prepared\n"
        pads[1].tap(Button.WEST)
        assert lobby.stdout.readline() == "player 2 fires towards 0,0\n"
        eventually(lambda: [0xFFFF, 0, 200, 0] in pads[1].outputs()["played"])
        pads[0].tap(Button.START)
        assert lobby.wait(DEADLINE) == 0
    assert daemon.snapshot.session is None


def test_the_pause_menu_reorders_the_players_unseen_by_the_game(couch):
    daemon, pads = couch
    with (
        FrameClient(daemon.address) as game,
        start(daemon, sys.executable, EXAMPLES / "pause_menu.py") as menu,
    ):
        try:
            assert "Press Guide" in menu.stdout.readline()
            pads[1].tap(Button.GUIDE)
            assert "1: Microsoft" in menu.stdout.readline()
            pads[1].tap(Button.DPAD_LEFT)
            assert "1: DualSense" in menu.stdout.readline()
            pads[0].press(Button.EAST)
            assert menu.stdout.readline() == "Back to the game.\n"
            pads[0].release(Button.EAST)
            pads[0].press(Button.WEST)
            game.submit(game.client.sync()).result()
            assert [pad.pressed for pad in game.poll().pads.values()] == [0, Button.WEST, 0, 0]
            pads[0].release(Button.WEST)
            pads[0].tap(Button.GUIDE)
            assert "Paused" in menu.stdout.readline()
            pads[0].hold(Button.SELECT, 5)
            eventually(lambda: (held := daemon.snapshot.interception) and not held.all_input)
        finally:
            menu.kill()
