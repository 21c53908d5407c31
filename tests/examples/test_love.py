"""The Lua module and its example lobby, in the real LÖVE.

To renew the screenshot:
SCREENSHOT=docs/images/love.png pytest tests/examples/test_love.py -k reconnect
"""

import os
import re
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from padseatd.client import Axis, Button, FrameClient
from padseatd.testing import SimulatedDaemon
from tests.bus.buses import require
from tests.examples.love_game import EXAMPLE, LoveGame
from tests.waiting import DEADLINE, eventually

pytestmark = pytest.mark.slow

NO_WINDOW = """function love.conf(t)
  t.modules.window, t.modules.graphics, t.modules.audio = false, false, false
end"""
BARE_GAME = """
local seats = require("padseatd").connect({ name = "Test", %s })
heard, fired = {}, {}
function love.update()
  for _, event in ipairs(seats:update()) do table.insert(heard, event.event) end
  for _, seat in ipairs(seats:players()) do
    if seats:pad(seat.seat).pressed.west then table.insert(fired, seat.seat) end
  end
end
function love.quit() seats:close() end
"""


@pytest.fixture(scope="module")
def screen():
    require("love", "Xvfb")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield {"DISPLAY": f":{int(server.stdout.readline())}", "SDL_VIDEODRIVER": "x11"}
        server.terminate()


@pytest.fixture
def daemon():
    with SimulatedDaemon() as daemon:
        yield daemon


@pytest.fixture
def love(daemon, screen, tmp_path):
    games = []

    def start(source=None, conf=None, **environment):
        environment |= screen | {"PADSEATD_BUS": daemon.address}
        games.append(LoveGame(tmp_path / f"game{len(games)}", environment, source, conf))
        return games[-1]

    yield start
    for game in games:
        game.close()


def bare_game(love, options="", **environment):
    return love(BARE_GAME % options, NO_WINDOW, **environment)


def bridge_of(game):
    return game.ask("seats._bridge and seats._bridge.pid")


def test_the_lobby_plays_a_match_and_tells_each_player_how_to_reconnect(daemon, love):
    game = love()
    game.sees("Press Start to join")
    first, second = daemon.join("dualsense", serial="a8:c9:fb:00:00:01"), daemon.join()
    daemon.join("switch-pro")
    game.sees("Player 1: press Options to play.")
    game.sees("Pro Controller")
    first.tap(Button.START)
    game.sees("Square rumbles")
    second.tap(Button.WEST)
    eventually(lambda: [19660, 52428, 150, 0] in second.outputs()["played"], second.outputs)

    second.unplug()
    shown = game.sees("Reconnect player 2")
    assert daemon.snapshot.seat(2).return_hint in shown
    assert "Player 1: press Triangle to play on." in shown
    if path := os.environ.get("SCREENSHOT"):
        game.screenshot(Path(path).absolute())
    game.sees("The seat is kept for 1:")
    second.replug().tap(Button.SOUTH)
    game.sees("Square rumbles")

    first.unplug()
    game.sees("Switch the pad on with its PS button.")
    second.tap(Button.NORTH)
    game.sees("Player 2: Start ends the match.")
    second.tap(Button.START)
    game.sees("Player 2: press Start to play.")
    assert (game.quit(), daemon.snapshot.session) == (0, None)


def test_the_examples_script_passes_under_simulate(screen):
    command = [sys.executable, "-m", "padseatd.cli", "simulate", "--", "love", EXAMPLE]
    with (EXAMPLE / "reconnect.txt").open() as script:
        done = subprocess.run(
            command, stdin=script, env=os.environ | screen, capture_output=True, text=True
        )
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[-4:] == ["Lobby", "Playing", "Reconnect player 2", "Playing"]


def test_the_game_on_the_manuals_page_runs(daemon, love):
    page = (EXAMPLE.parents[1] / "docs/love.md").read_text()
    game = love(*re.findall(r"```lua\n(.*?)```", page, re.DOTALL))
    pad = daemon.join()
    game.sees("1 playing")
    pad.tap(Button.WEST)
    eventually(lambda: [0xFFFF, 0, 200, 0] in pad.outputs()["played"], pad.outputs)
    pad.unplug()
    game.sees("Player 1: Plug the pad in")


def test_padseatd_may_be_installed_and_started_after_the_game(daemon, love, tmp_path):
    daemon.kill()
    game = love(PATH=str(tmp_path))
    game.sees("padseatd is not installed")
    game.ask('seats:call("sync", nil, function(_, failure) refusal = failure.error end)')
    game.until("refusal", "NotRunning")
    (tmp_path / "padseatctl").symlink_to(Path(sysconfig.get_path("scripts"), "padseatctl"))
    game.sees("padseatd is not running")
    daemon.start()
    game.sees("Take a pad, and join.")
    pad = daemon.join("dualsense", serial="a8:c9:fb:00:00:01")
    pad.tap(Button.START)
    game.sees("Square rumbles")
    daemon.kill()
    assert "Reconnect" not in game.sees("padseatd is not running")
    daemon.start()
    pad.replug()
    game.sees("Square rumbles")


def test_input_follows_its_player_and_text_arrives_whole(daemon, love):
    pad, _ = daemon.join(), daemon.join()
    game = bare_game(love)
    game.until("seats.session ~= nil")
    pad.move(Axis.LEFT_X, -1)
    pad.tap(Button.WEST)
    game.until("fired", [1])
    pad.press(Button.WEST)
    game.until("fired", [1, 1])
    game.ask('seats:call("swap", { 1, 2 })')
    state = "{ seats:pad(1).down.west or false, seats:pad(2).down.west, seats:pad(2).left_stick }"
    game.until(state, [False, True, [-1, 0]])
    assert game.ask("fired") == [1, 1]

    text = 'Zoë "\\u0041" 🎮 }, ]\t\\'
    game.ask(f'seats:call("set_selection", {{ seat = 1, selection = [=[{text}]=] }})')
    game.until("seats.snapshot.seats[1].selection", text)
    assert daemon.snapshot.seat(1).selection == text
    game.ask('seats:call("set_selection", { 1, "\\255" }), seats:call("swap", { 1, 9 })')
    game.until("{ heard[#heard - 1], heard[#heard] }", ["CallFailed"] * 2)


def test_arguments_that_are_partly_named_are_refused_and_cost_no_later_answer(daemon, love):
    game = bare_game(love)
    game.until("seats.session ~= nil")
    _, message = game.ask('{ pcall(seats.call, seats, "set_selection", { 1, selection = "x" }) }')
    assert "all in order, or all by name" in message
    game.ask('seats:call("sync", nil, function(_, failure) answered = not failure end)')
    game.until("answered")


def test_the_modules_own_call_is_a_problem_if_refused_unless_the_seat_has_gone(daemon, love):
    game = bare_game(love)
    game.until("seats.session ~= nil")
    note = "function(_, failure) refusal = failure.error end"
    game.ask(f'seats:_ask("swap", {{ 1, 9 }}, {note})')
    game.until("refusal", "InvalidSeat")
    assert game.ask("seats.problem") is None
    game.ask(f'seats:_ask("assign", {{ 1, "d99" }}, {note})')
    game.until("refusal ~= 'InvalidSeat' and seats.problem ~= nil")


def test_frames_go_on_while_the_bridge_is_frozen_and_a_new_one_resumes(daemon, love):
    daemon.configure('session.host_grace = "1h"')
    pad, game = daemon.join(), bare_game(love)
    game.until("seats.session ~= nil")
    session, bridge = daemon.snapshot.session.id, bridge_of(game)
    os.kill(bridge, signal.SIGSTOP)
    try:
        # This is far more than the socket holds. Each answer comes from a later frame.
        call = 'seats:call("sync", { ("x"):rep(50000) }, function() answers = answers + 1 end)'
        game.ask(f"(function() answers = 0 for _ = 1, 40 do {call} end end)()")
        assert game.ask("{ answers, seats.connected }") == [0, True]
    finally:
        os.kill(bridge, signal.SIGCONT)
    game.until("answers", 40)

    os.kill(bridge, signal.SIGKILL)
    game.until("heard[#heard] == 'HostChanged' and seats.session and seats.session.id", session)
    assert not os.path.exists(f"/proc/{bridge}")
    pad.tap(Button.WEST)
    game.until("fired", [1])


def test_a_game_waits_for_anothers_session_and_resumes_its_own_after_a_kill(daemon, love):
    daemon.configure('session.host_grace = "1h"')
    with FrameClient(daemon.address) as other:
        other.submit(other.client.open_session("Other")).result()
        game = bare_game(love)
        game.until("seats.problem", "'Other' has a session open")
    game.until("seats.problem", None)
    session, token = game.ask("{ seats.session.id, seats.token }")
    game.process.kill()
    game.process.wait(DEADLINE)
    bare_game(love, f'token = "{token}"').until("seats.session and seats.session.id", session)


def test_a_game_that_promised_liveness_keeps_its_promise(daemon, love):
    daemon.configure('session.host_grace = "2h"')
    game = bare_game(love, "liveness = true")
    game.until("seats.session ~= nil")
    for _ in range(2):
        daemon.advance(3000)
        due = game.ask("seats._retry_at")
        game.until(f"seats._retry_at > {due} + 0.5 and #seats._callbacks == 0")
    assert daemon.snapshot.session.host and "HostLost" not in game.ask("heard")


def test_neither_the_game_nor_its_bridge_has_a_network_socket(love):
    game = bare_game(love)
    game.until("seats.session ~= nil")
    local = {
        f"socket:[{line.split()[column]}]"
        for family, column in (("unix", 6), ("netlink", 9))  # SDL listens to udev.
        for line in Path("/proc/net", family).read_text().splitlines()
    }
    for pid in (game.process.pid, bridge_of(game)):
        targets = {os.readlink(fd) for fd in Path(f"/proc/{pid}/fd").iterdir()}
        sockets = {target for target in targets if target.startswith("socket:")}
        assert sockets and sockets <= local
