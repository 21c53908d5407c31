"""padseatctl bridge"""

import inspect
import json
import os
import re
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from padseatd.cli.bridge.command import CALLS
from padseatd.client import Button, Client, FrameClient, Session
from tests.cli.running import seated
from tests.waiting import DEADLINE, eventually

pytestmark = pytest.mark.slow


class Engine:
    def __init__(self, running):
        self.running, self._ids = running, count(1)

    def lines(self, kind=None):
        return [
            line for line in map(json.loads, self.running.out[:]) if kind in (None, line["type"])
        ]

    def call(self, name, /, *listed, **named):
        number = next(self._ids)
        self.running.type(json.dumps({"id": number, "call": name, "args": listed or named}))
        (answer,) = eventually(
            lambda: [line for line in self.lines() if line.get("id") == number], self.running.err
        )
        return answer["result"] if answer["type"] == "reply" else answer["error"]


def test_every_call_of_the_client_is_a_call_of_the_bridge_and_in_the_manual():
    def calls_of(kind):
        methods = inspect.getmembers(kind, inspect.iscoroutinefunction)
        return {name for name, _ in methods if not name.startswith("_")}

    plumbing = {"call", "connect", "release_session", "until", "wait_closed", "open_input_socket"}
    plumbing.add("pair")  # It is open_pairing, and a wait for the outcome.
    assert calls_of(Client) - plumbing <= set(CALLS)
    of_sessions = calls_of(Session) - {"let_go", "rejoin", "wait_stopped"}
    assert {f"session.{name}" for name in of_sessions} <= set(CALLS)
    manual = (Path(__file__).parents[2] / "docs/bridge.md").read_text()
    assert set(CALLS) <= set(re.findall(r"`([a-z_.]+)`", manual))


def test_an_engine_is_told_how_a_lost_seat_returns(daemon, start):
    seated(daemon).unplug()
    (first,) = eventually(Engine(start("bridge")).lines)
    seat = first["snapshot"]["seats"][0]
    assert (seat["returns_by"], seat["return_hint"]) == (
        "press",
        daemon.snapshot.seat(1).return_hint,
    )
    assert 7200 - DEADLINE < seat["expires_in"] <= 7200


def test_an_engine_holds_a_session_and_its_input_agrees_with_its_snapshot(daemon, start):
    pad, _ = seated(daemon), seated(daemon)
    engine = Engine(start("bridge"))
    session = engine.call("open_session", name="Kart", hot_join=True)
    assert session["id"] == daemon.snapshot.session.id
    assert [engine.call("open_input", seat) for seat in (1, 2, 9)] == [None, None, "InvalidSeat"]
    pad.press(Button.WEST)
    for _ in range(10):
        engine.call("swap", 1, 2)
    assert engine.call("session.claim_seats", [1]) is None
    assert engine.call("session.prepare") == daemon.snapshot.session.run_id
    assert engine.call("swap", 1, 2) == "Locked"
    assert engine.call("explain")[0]["action"] == "nothing"
    holder = daemon.snapshot.seat(1).player
    for line in engine.lines():
        if "snapshot" in line:
            seats = line["snapshot"]["seats"]
        elif line["type"] == "input":
            assert line["player"] == seats[line["seat"] - 1]["player"]
    inputs = engine.lines("input")
    assert (len(inputs), engine.lines()[0]["type"]) == (23, "snapshot")
    assert [(i["player"], i["pressed"]) for i in inputs if i["pressed"]] == [(holder, ["west"])]

    assert [engine.call("open_recording"), engine.call("open_raw_input", pad.id)] == [None, None]
    pad.press(Button.SOUTH)
    eventually(lambda: [[1, 304, 1]] in [line["events"] for line in engine.lines("raw_input")])
    eventually(lambda: "input" in [line["line"]["type"] for line in engine.lines("recording")])
    engine.call("close_raw_input", pad.id)
    eventually(lambda: daemon.snapshot.seat(1).available)

    daemon.kill()
    daemon.start()
    engine.running.expect("Resynced")
    away, back = engine.lines("event")[-2:]
    assert (away["event"], away["connected"], back["connected"]) == ("Disconnected", False, True)
    seats = away["snapshot"]["seats"]
    assert [(seat["link"], seat["available"]) for seat in seats[:2]] == [("lost", False)] * 2
    assert engine.call("session.release") is None
    engine.running.process.stdin.close()
    assert engine.running.finish()[::2] == (0, "")
    assert daemon.snapshot.session is None


def test_whole_floats_are_whole_numbers(daemon, start):
    first, _ = seated(daemon), seated(daemon)
    engine = Engine(start("bridge"))
    assert engine.call("swap", 1.0, 2.0) is None
    assert daemon.snapshot.seat(2).device == first.id
    engine.call("open_session", name="Kart", max_players=2.0, expire_after=5)
    assert daemon.snapshot.session.options["max_players"] == 2
    assert engine.call("session.claim_seats", [1.0]) is None
    assert engine.call("swap", 1.5, 2) == "InvalidArgument"


def test_the_bridge_can_wait_for_a_daemon(daemon, start):
    daemon.kill()
    engine = Engine(start("bridge", "--wait"))
    assert engine.call("open_session", "Kart") == "NotRunning"
    first = engine.lines()[0]
    assert (first["type"], first["connected"], first["snapshot"]["seats"]) == (
        "snapshot",
        False,
        [],
    )
    daemon.start()
    engine.running.expect("Resynced")
    assert engine.call("open_session", "Kart")["id"] == daemon.snapshot.session.id


GAME = """
import json, os, signal, subprocess, sys
wrapper = ["sh", "-c", '"$@"; true', "sh"] if sys.argv[2] == "shell" else []
command = [*wrapper, sys.executable, "-m", "padseatd.cli", "bridge"]
bridge = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
bridge.stdin.write(b'{"call": "open_session", "args": ["Kart"]}\\n{"call": "session.prepare"}\\n')
replies = (line for line in map(json.loads, bridge.stdout) if line["type"] == "reply")
print(next(replies)["result"]["token"], next(replies)["result"], flush=True)
exec(sys.argv[1])
"""
KILLED, DONE = "os.kill(os.getpid(), signal.SIGKILL)", "os._exit(0)"
KERNEL = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))


@pytest.mark.parametrize(
    ("ending", "started_by", "collected", "has_grace"),
    [
        (KILLED, "itself", True, True),
        (KILLED, "shell", False, True),
        ("os._exit(1)", "itself", False, True),
        ("raise RuntimeError", "itself", False, True),
        ("sys.exit(1)", "shell", False, True),
        ("sys.exit(0)", "itself", False, False),
        (DONE, "shell", False, False),
        (DONE, "itself", True, KERNEL < (6, 15)),
        ("bridge.stdout.close(); bridge.stdin.close(); bridge.wait()", "itself", True, False),
    ],
)
def test_only_a_game_that_crashed_keeps_its_session_for_the_grace_time(
    daemon, ending, started_by, collected, has_grace
):
    seated(daemon)
    daemon.configure('session.host_grace = "1h"')
    if collected and "wait" not in ending:  # The bridge looks only once the game is collected.
        ending = f"bridge.send_signal(signal.SIGSTOP); print(bridge.pid, flush=True); {ending}"
    command = [sys.executable, "-c", GAME, ending, started_by]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as game:
        token, run_id, *stopped = game.stdout.read().split()
        for bridge in stopped:
            game.wait()
            os.kill(int(bridge), signal.SIGCONT)
        eventually(lambda: not ((session := daemon.snapshot.session) and session.host))
    assert bool(daemon.snapshot.session) == has_grace
    if has_grace:
        with FrameClient() as seats:
            assert seats.submit(seats.client.resume_session(token)).result().state.run_id == run_id


LINES = {
    b'\xef\xbb\xbf{"call": "reset"}\r\n\r\n  ': None,
    b"swap 1 2": "BadLine",
    b"[1]": "BadLine",
    b'{"call": "\xff"}': "BadLine",
    b'{"id": NaN, "call": "reset"}': "BadLine",
    b"[" * 60_000: "BadLine",
    b" " * 200_000 + b"{}": "BadLine",
    b'{"method": "reset"}': "BadLine",
    b'{"call": "swap", "args": 1}': "BadLine",
    b'{"call": "close"}': "UnknownCall",
    b'{"call": "swap", "args": [1]}': "InvalidArgument",
    b'{"call": "swap", "args": [true, "2"]}': "InvalidArgument",
    b'{"call": "swap", "args": [-1, 2]}': "InvalidSeat",
    b'{"call": "assign", "args": [1, "\\ud800"]}': "InvalidArgument",
    b'{"call": "open_session", "args": {"name": "a", "hotjoin": true}}': "InvalidArgument",
    b'{"call": "open_session", "args": {"name": "a", "max_players": -1}}': "InvalidArgument",
    b'{"call": "open_input", "args": {"seat": 1, "motion": 1}}': "InvalidArgument",
    b'{"call": "session.prepare"}': "NoSession",
    b'{"call": "rumble", "args": [1, 1%s, 0, 0]}' % (b"0" * 400): None,
    b'{"call": "open_pairing", "args": [1%s]}' % (b"0" * 400): "InvalidArgument",
    b'{"call": "close_pairing"}': None,
    b'{"call": "sync"}': None,
}


def test_each_bad_line_gets_a_named_error_and_ends_nothing(daemon):
    command = [sys.executable, "-m", "padseatd.cli", "bridge"]
    done = subprocess.run(command, input=b"\n".join(LINES), capture_output=True, timeout=DEADLINE)
    assert (done.returncode, done.stderr) == (0, b"")
    _, *answers = map(json.loads, done.stdout.splitlines())
    assert [answer.get("error") for answer in answers] == list(LINES.values())
