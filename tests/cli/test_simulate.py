"""padseatctl simulate"""

import glob
import json
import os
import signal
import subprocess
import sys
import termios

import pytest

from padseatd.client import Button, FrameClient
from tests.waiting import DEADLINE, eventually

pytestmark = pytest.mark.slow

SIMULATE = [sys.executable, "-m", "padseatd.cli", "simulate"]


def simulate(script, *arguments):
    script = script.encode() if isinstance(script, str) else script
    command = [*SIMULATE, *map(str, arguments)]
    done = subprocess.run(command, input=script, capture_output=True, timeout=2 * DEADLINE)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def story(output):
    words = [line.split() for line in output.splitlines()]
    return [(w[1], int(w[3])) for w in words if w[2:3] == ["seat"] and w[1] != "LeadChanged"]


EVENING = """\ufeff# As an editor on another system may save it.
Join DualSense
join

plug joy-con-left
plug joy-con-right
pair 3 4
battery 1 10%
unplug 1  # Its serial brings it back.
replug 1 dualsense-usb
replug 2
expect seat 2 lost
tap 2 South
hold 3 select 5s
expect seat 3 empty
stop
start
expect seat 1 available
advance 7200
status
quit
unplug 1"""


def test_a_script_plays_an_evening_and_leaves_nothing_behind():
    status, out, err = simulate(EVENING.replace("\n", "\r\n"))
    assert (status, err) == (0, "")
    assert story(out) == [
        *[("PlayerJoined", seat) for seat in (1, 2, 3)],
        *[("BatteryLow", 1), ("DeviceLost", 1), ("DeviceRegained", 1), ("BatteryLow", 1)],
        *[("DeviceLost", 2), ("DeviceRegained", 2), ("PlayerLeft", 3)],
        *[("DeviceRegained", 1), ("BatteryLow", 1), ("PlayerLeft", 2)],
    ]
    assert [line.split()[1] for line in out.splitlines()[-4:]] == ["connected", *["empty"] * 3]
    assert not os.path.exists(out.splitlines()[0].removeprefix("export PADSEATD_BUS=unix:path="))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("jion", "there is no command 'jion'; did you mean 'join'?"),
        ("tap 1", "write it as: tap PAD BUTTONS"),
        ("tap 2 south", "there is no pad '2'; pads are 1 to 1"),
        ("hold 1 start+up 2", "there is no button 'up'"),
        ("expect seat 1 lost", "seat 1 is connected and available, not lost"),
        (b"tap 1 \xff", "'utf-8' codec can't decode"),
    ],
)
def test_a_line_that_fails_ends_the_script_and_is_named(line, message):
    line = line.encode() if isinstance(line, str) else line
    status, out, err = simulate(b"join\n\n%s\njoin\n" % line, "--timeout", 0)
    assert (status, story(out)) == (1, [("PlayerJoined", 1)])
    assert err.startswith(f"padseatctl: line 3: {message}")


GAME = """
import sys, time
from padseatd.client import Button, FrameClient
with FrameClient() as seats:
    seats.submit(seats.client.open_session("Test")).result()
    print(len(seats.poll().snapshot.seats), "seats", flush=True)
    while Button.WEST not in (pad := seats.poll().pads[1]).pressed:
        time.sleep(0.01)
    print("fired towards", pad.state.left_stick, flush=True)
sys.exit(7)
"""


def test_a_script_drives_a_command_whose_output_and_status_are_passed_on(tmp_path):
    (config := tmp_path / "config.toml").write_text("seats = 2")
    script = "expect output 2 seats\nexpect session setup\njoin\nmove 1 left_x -1\ntap 1 west"
    status, out, err = simulate(script, "--config", config, "--", sys.executable, "-c", GAME)
    assert (status, out) == (7, "2 seats\nfired towards (-1.0, 0.0)\n")
    assert story(err) == [("PlayerJoined", 1)]


def test_a_command_finds_padseatctl_and_empty_seats(monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    status, out, _ = simulate("", "--", "padseatctl", "status", "--json")
    assert (status, {seat["link"] for seat in json.loads(out)["seats"]}) == (0, {"empty"})


def test_a_command_that_cannot_serve_the_script_is_named():
    assert simulate("", "--", "no-such-game")[0] == 127
    status, _, err = simulate("expect output lobby", "--timeout", 3600, "--", "true")
    assert status == 1 and "line 1: the command did not print 'lobby'" in err


def test_a_bad_config_is_told_under_its_own_name(ctl, tmp_path):
    (config := tmp_path / "mine.toml").write_text("seats = 99")
    status, _, err = ctl("simulate", "--config", config)
    assert status == 1 and str(config) in err


def test_a_signal_ends_the_command_and_the_daemon(start):
    running = start("simulate", "--", "sh", "-c", "echo $$; exec sleep 600")
    game, address = int(running.expect("")), running.expect("PADSEATD_BUS", "err")
    assert running.finish(by=signal.SIGTERM).status == 128 + signal.SIGTERM
    assert not os.path.exists(f"/proc/{game}")
    assert not os.path.exists(address.strip().partition("path=")[2])


def test_quit_ends_the_game_behind_a_wrapper():
    status, out, _ = simulate(
        "expect output game\nquit", "--", "sh", "-c", "sleep 600 & echo game $!; wait"
    )
    search = ["grep", "-qs", "sleep", f"/proc/{out.split()[1]}/cmdline"]
    eventually(lambda: subprocess.run(search).returncode)
    assert status == 0


def test_a_killed_simulation_leaves_no_process_behind(start, tmp_path):
    running = start("simulate", env=os.environ | {"TMPDIR": str(tmp_path)})
    running.expect("PADSEATD_BUS")

    def survivors():
        search = ["grep", "-lsFf", "-", *glob.glob("/proc/[0-9]*/cmdline")]
        return subprocess.run(search, input=bytes(tmp_path), capture_output=True).stdout.split()

    assert len(survivors()) >= 2
    running.finish(by=signal.SIGKILL)
    eventually(lambda: not survivors())


def test_a_games_own_modules_do_not_reach_the_daemon(tmp_path):
    (tmp_path / "platform.py").write_text("raise SystemExit('this is a part of the game')")
    command = [sys.executable, "-P", *SIMULATE[1:]]
    done = subprocess.run(command, input=b"join", cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_keys_plug_join_play_unplug_and_drain(start):
    ours, theirs = os.openpty()
    usual = termios.tcgetattr(theirs)
    running = start("simulate", stdin=theirs)
    address = running.expect("PADSEATD_BUS").strip().partition("=")[2]
    running.expect("quit")

    def press(keys, until):
        os.write(ours, keys)
        running.expect(until)

    with FrameClient(address) as game:
        press(b"jp p ", "seat 2")
        assert "There is no pad yet" in "".join(running.out)
        press(b"1ahj\x1b[At", "SEAT")
        pad = game.poll().pads[1]
        assert (pad.held, pad.state.left_stick) == (Button.WEST, (-1, 0))
        assert pad.pressed == Button.WEST | Button.DPAD_UP
        press(b"jxt", "SEAT")
        pad = game.poll().pads[1]
        assert (pad.held, pad.state.left_stick) == (0, (0, 0))
        press(b"bb", "BatteryLow")
        press(b"bb", "DeviceLost")
        press(b" ", "is unplugged")
        press(b"u", "DeviceRegained")
        press(b":hold 2 selectt\x7f 5\n", "PlayerLeft")
        eventually(lambda: [seat.seat for seat in game.poll().snapshot.players] == [1])
    os.write(ours, b"q")
    assert running.finish().status == 0
    assert termios.tcgetattr(theirs) == usual
    os.close(ours)
    os.close(theirs)
