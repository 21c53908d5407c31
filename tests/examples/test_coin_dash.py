"""The example game, played with simulated pads.

To renew the screenshot: SCREENSHOT=docs/images/game.png pytest tests/examples -k reconnect
"""

import os
import subprocess
import sys

import pygame
import pytest

from examples import coin_dash
from padseatd.client import Axis, Button, FrameClient
from padseatd.testing import SimulatedDaemon
from tests.waiting import eventually

pytestmark = pytest.mark.slow

SERIAL = "a8:c9:fb:00:00:02"


class Player:
    """Runs the game's frames by hand, and reads its screen."""

    def __init__(self, seats, monkeypatch):
        self.game = coin_dash.Game(seats)
        self.game.coins = []
        self.screen = pygame.Surface(coin_dash.SIZE)
        self.texts = []
        write = coin_dash.write

        def spy(screen, text, *style, **place):
            self.texts.append(text)
            write(screen, text, *style, **place)

        monkeypatch.setattr(coin_dash, "write", spy)

    def step(self):
        self.texts.clear()
        self.game.update(1 / 60)
        coin_dash.draw(self.screen, self.game)

    def until(self, condition):
        eventually(lambda: self.step() or condition(), lambda: self.texts)

    def sees(self, text):
        self.until(lambda: text in self.texts)

    def plays(self):
        self.until(lambda: self.game.runners and coin_dash.banner_of(self.game) is None)

    def runner(self, seat):
        return self.game.runners[self.game.frame.snapshot.seat(seat).player]

    def start(self, lead):
        self.sees("Player 1: press Start to play.")
        lead.tap(Button.START)
        self.plays()


@pytest.fixture
def daemon(monkeypatch):
    with SimulatedDaemon("feedback.rumble = false") as daemon:
        monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
        monkeypatch.setenv("PADSEATD_BUS", daemon.address)
        pygame.font.init()
        yield daemon


@pytest.fixture
def player(daemon, monkeypatch):
    with FrameClient(wait=True) as seats:
        player = Player(seats, monkeypatch)
        player.sees("Press South or Space to join.")
        yield player


def test_a_round_from_lobby_to_win_with_rumble(daemon, player):
    pad = daemon.join()
    player.start(pad)
    runner = player.runner(1)
    runner.position.update(100, 300)
    runner.score = coin_dash.GOAL - 1
    player.game.coins = [pygame.Vector2(160, 300)]
    pad.move(Axis.LEFT_X, 1)
    player.sees("Player 1 wins!")
    eventually(lambda: [13107, 45874, 120, 0] in pad.outputs()["played"], pad.outputs)
    player.game.coins = []
    player.start(pad)
    assert player.runner(1).score == 0


def test_the_game_waits_for_player_two_to_reconnect(daemon, player):
    keyboard = daemon.plug("keyboard")
    keyboard.tap_keys("space")
    second = daemon.join("dualsense", serial=SERIAL)
    daemon.join()
    player.sees("Player 1: press Start to play.")
    keyboard.tap_keys("enter")
    player.plays()
    assert "AT Translated Set 2 keyboard" in player.texts
    for seat, score, position in [(1, 4, (150, 210)), (2, 6, (640, 478)), (3, 3, (800, 190))]:
        player.runner(seat).score = score
        player.runner(seat).position.update(position)
    spots = [(260, 160), (520, 195), (100, 400), (330, 490), (740, 500), (860, 350), (700, 150)]
    player.game.coins = [pygame.Vector2(spot) for spot in spots]

    second.unplug()
    player.sees("Reconnect player 2")
    assert "Switch the pad on with its PS button." in player.texts
    assert any(text.startswith("The seat is kept for 1") for text in player.texts)
    keyboard.key("d", True)
    player.step()
    assert player.runner(1).position == (150, 210)
    if path := os.environ.get("SCREENSHOT"):
        pygame.image.save(player.screen, path)

    second.replug()
    player.plays()
    assert player.runner(2).score == 6
    assert player.runner(1).position.x > 150


def test_players_join_drop_out_and_rejoin_in_mid_game(daemon, player):
    first = daemon.join()
    player.start(first)
    second = daemon.join("dualsense")
    player.until(lambda: len(player.game.runners) == 2)
    player.runner(2).score = 3
    second.hold(Button.SELECT, 5)
    player.sees("Out. South rejoins")
    assert coin_dash.banner_of(player.game) is None
    second.tap(Button.SOUTH)
    player.sees("DualSense Wireless Controller")
    assert player.runner(2).score == 3

    second.unplug()
    player.sees("Reconnect player 2")
    first.tap(Button.NORTH)
    player.plays()
    assert daemon.snapshot.seat(2).dropped_out


def test_the_game_says_when_the_daemon_is_away_or_busy(daemon, monkeypatch):
    with FrameClient() as other:
        session = other.submit(other.client.open_session("Other game")).result()
        daemon.kill()
        with FrameClient(wait=True) as seats:
            player = Player(seats, monkeypatch)
            player.sees("padseatd is not running")
            daemon.start()
            player.sees("'Other game' has a session open")
            other.submit(other.client.until(lambda _: True)).result()
            other.submit(session.close()).result()
            player.start(daemon.join())


def test_the_program_runs_and_gives_up_its_session_when_it_quits(daemon):
    pad = daemon.join()
    command = [sys.executable, coin_dash.__file__]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as game:
        try:
            eventually(lambda: daemon.snapshot.session, "a session")
            eventually(lambda: pad.tap(Button.START) or daemon.snapshot.session.phase == "running")
        finally:
            game.terminate()  # SDL makes a quit event of it.
        assert (game.stderr.read(), game.wait()) == (b"", 0)
    assert daemon.snapshot.session is None
