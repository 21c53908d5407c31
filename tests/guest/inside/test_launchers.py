"""Split screen, interception, and what a game is told of a real pad."""

import asyncio
import glob
import json
import math
import signal
import subprocess
from pathlib import Path

import pytest
from dbus_next import BusType, Message
from dbus_next.aio import MessageBus

from padseatd.client import Button, FrameClient
from padseatd.protocol import names
from tests.guest.rig import system
from tests.guest.rig.system import Game
from tests.waiting import DEADLINE, eventually

pytestmark = pytest.mark.usefixtures("alice")


def held_in(games):
    return [[pad["buttons"] for pad in game.look()["pads"]] for game in games]


def test_two_programs_at_once_each_have_one_seat_as_their_first_pad(couch):
    # They start before any pad is plugged in.
    games = [
        couch.keep(Game(version, wrapper=["padseatctl", "run", "--seat", str(seat), "--"]))
        for version, seat in ((2, 1), (3, 2))
    ]
    pads = [couch.join(couch.add(), seat) for seat in (1, 2)]
    seats = json.loads(system.output("padseatctl status --json"))["seats"]
    for seat, device in couch.virtual_pads().items():
        nodes = sorted(
            f"/dev/input/{node.name}" for node in device.glob("[ej][vs]*") if node.is_dir()
        )
        assert seats[seat - 1]["nodes"] == nodes
    for game, seat in zip(games, seats, strict=False):
        assert [(p["node"], p["player"]) for p in game.look()["pads"]] == [(seat["nodes"][0], 0)]
    pads[0].press(Button.WEST)
    pads[1].press(Button.NORTH)
    eventually(lambda: held_in(games) == [[["west"]], [["north"]]], lambda: held_in(games))

    couch.do(couch.client.intercept("Menu", all_input=True))
    eventually(lambda: held_in(games) == [[[]], [[]]], lambda: held_in(games))
    couch.do(couch.client.intercept("Menu"))
    pads[0].press(Button.EAST)
    eventually(lambda: held_in(games) == [[["east"]], [[]]], lambda: held_in(games))

    script = "trap 'exit 7' TERM; readlink -f /dev/input/js0; ls /dev/input; echo; read line"
    command = ["padseatctl", "run", "--seat", "2", "--", "sh", "-c", script]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes, **system.as_user("alice")) as shell:
        first, *listed = (line.strip() for line in iter(shell.stdout.readline, "\n"))
        assert first == seats[1]["nodes"][1]
        own = {Path(node).name for node in seats[1]["nodes"] + seats[1]["part_nodes"]}
        assert set(listed) == own | {"js0"}
        shell.send_signal(signal.SIGTERM)
        assert shell.wait(DEADLINE) == 7


def test_a_game_is_told_of_a_dualsense_feels_it_turn_and_sets_its_light(couch):
    pad = couch.join(couch.add("dualsense", "a8:c9:fb:00:00:0a"), 1)
    seat = couch.until(lambda state: "touchpad" in state.seat(1).capabilities).seat(1)
    assert {"right_stick", "analogue_triggers", "rumble", "motion", "light"} < {*seat.capabilities}

    def light():
        (path,) = glob.glob(f"/sys/class/input/{Path(pad.node).name}/device/device/leds/*rgb*")
        return Path(path, "multi_intensity").read_text().split()

    with FrameClient(seats=[1], motion=True) as game:

        def turns():
            pad.feel((0.25, 0.5, -0.75), (30, -60, 120))
            motion = game.poll().pads[1].state.motion
            expected = [2.452, 4.903, -7.355, *map(math.radians, (30, -60, 120))]
            return motion and [*motion[1], *motion[2]] == pytest.approx(expected, rel=0.03)

        eventually(lambda: pad.feel((0, 1, 0), (0, 0, 0)) or turns(), game.poll, period=0.1)
        game.submit(game.client.set_light(1, "#ff8001")).result()
        eventually(lambda: light() == ["255", "128", "1"], light)
    eventually(lambda: light() == ["0", "0", "128"], light)


def test_the_system_bus_delivers_the_error_for_a_caller_without_descriptors(couch):
    async def ask():
        bus = await MessageBus(bus_type=BusType.SYSTEM, negotiate_unix_fd=False).connect()
        call = Message(names.NAME, names.seat_path(1), names.SEAT, "OpenInput")
        try:
            return await asyncio.wait_for(bus.call(call), DEADLINE)
        finally:
            bus.disconnect()

    assert couch.do(ask()).error_name == f"{names.ERROR_PREFIX}DescriptorsUnsupported"
