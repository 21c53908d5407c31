"""Seat N is player N in programs that were started before the pads came, on default settings."""

import json
import os
import signal
import subprocess
from itertools import cycle

import pytest

from padseatd.client import Axis, Button
from padseatd.devices.hardware.models import MODELS
from tests.guest.programs.programs import KINDS, OTHERS, Program
from tests.guest.rig import system
from tests.waiting import eventually

START_TIME = 420
COUNTS = (1, 2, 4, 6)
COIN = 712
"""No layout names it, so it is the sixth spare: button 16, if the first is button 0."""
WITH_COIN = MODELS["xbox360"].description.keys | {COIN}


def serial(seat):
    return f"a8:c9:fb:00:00:{seat:02x}"


def seat_players(couch, seats, pads=(), with_motion=(1,), **changes):
    """Seat pads one at a time until there are so many. Others' nodes come and go in between."""
    pads = list(pads)
    for seat in range(len(pads) + 1, seats + 1):
        mouse = couch.add("mouse")
        pad = couch.add("dualsense", serial(seat)) if seat in with_motion else couch.add(**changes)
        pads.append(couch.join(pad, seat))
        couch.virtual_pads(seat)
        couch.unplug(mouse)
    return pads


def start_without_pads(couch, kind):
    couch.virtual_pads(0)
    program = couch.keep(Program(kind))
    eventually(lambda: program.history, lambda: program.output[-30:], START_TIME, period=0.5)
    return program


def until_heard(program, pad):
    """A program may be slow to start or to open a pad, and a browser waits for a press."""
    settled, actions = len(program.history), cycle([pad.press, pad.release])

    def has_seen_a_press():
        next(actions)(Button.SOUTH)
        return any("south" in names for pads in program.history[settled:] for names in pads)

    deadline = 90 if program.history else START_TIME
    eventually(has_seen_a_press, lambda: program.output[-30:], deadline, period=0.5)
    pad.press(Button.EAST)  # Once this shows, no earlier press is still on its way.
    pad.release(Button.SOUTH)
    eventually(lambda: list(program.held.values()) == [{"east"}], lambda: program.history[-3:])
    pad.release(Button.EAST)
    shows(program, {})


def start(couch, kind, pad):
    program = couch.keep(Program(kind))
    until_heard(program, pad)
    return program


def check_order(program, pads):
    pads = pads[: program.kind.most_pads]
    until_heard(program, pads[-1])
    assert [place_of(program, pad) for pad in pads] == list(range(1, len(pads) + 1))
    if program.kind.counts_pads:
        assert len(program.pads) == len(pads)


def shows(program, held):
    eventually(lambda: program.held == held, lambda: (held, program.history[-3:]))


def place_of(program, pad):
    pad.press(Button.SOUTH)
    (place,) = eventually(lambda: program.held, lambda: program.history[-3:])
    pad.release(Button.SOUTH)
    shows(program, {})
    return place


def sweep_buttons(program, pad, place):
    for button in Button:
        if button != Button.GUIDE or program.kind.has_guide:
            pad.press(button)
            shows(program, {place: {button.name.lower()}})
            pad.release(button)


def sweep(program, pad, place):
    sweep_buttons(program, pad, place)
    for axis in Axis:
        for sign in "+" if axis.is_trigger else "+-":
            pad.move(axis, int(f"{sign}1") * (-1 if axis is program.kind.inverted else 1))
            shows(program, {place: {axis.name.lower() + sign}})
        pad.move(axis, 0)
    shows(program, {})


def check_rumble(program, pad):
    pad.rumbles.clear()
    pad.press(Button.NORTH)
    eventually(lambda: pad.motors[0] > 128, lambda: pad.rumbles)
    pad.release(Button.NORTH)
    eventually(lambda: pad.motors == (0, 0), lambda: pad.rumbles)


def take_over_with_coin(couch, seat, pad):
    """A program must have the plain virtual pads open. This seat's alone is then made again."""
    before = couch.virtual_pads()
    couch.unplug(pad)
    stick = couch.add(keys=WITH_COIN)
    couch.virtual_pads(len(before) + 1)  # One waits for the stick until it has a seat.
    couch.do(couch.client.assign(seat, stick.id))
    assert couch.virtual_pads(len(before)) == before
    stick.send([(1, COIN, 1)])
    stick.send([(1, COIN, 0)])
    eventually(lambda: system.virtual_pads().get(seat, before[seat]) != before[seat], "its return")
    assert couch.virtual_pads() | {seat: before[seat]} == before
    return stick


def remove_last(couch, pads):
    couch.unplug(pads.pop())
    couch.do(couch.client.leave(len(pads) + 1))


@pytest.mark.parametrize("name", KINDS)
def test_a_running_program_has_seat_n_as_player_n(couch, name):
    kind, pads = KINDS[name], []
    program = start_without_pads(couch, kind)
    for count in COUNTS:
        pads = seat_players(couch, count, pads, with_motion=() if kind.lists_sensors else (1, 2))
        check_order(program, pads)
    settled = len(program.history) - 1

    sweep(program, pads[1], 2)
    if kind.rumbles:
        pads[0].rumbles.clear()
        check_rumble(program, pads[1])
        assert not any(strong for strong, _ in pads[0].rumbles)

    couch.unplug(pads[0])
    pads[0] = couch.add() if kind.lists_sensors else couch.add("dualsense", serial(1))
    couch.join(pads[0], 1)
    couch.do(couch.client.swap(1, 2))
    pads[:2] = pads[1], pads[0]
    returns = len(couch.events("Resynced"))
    os.kill(system.daemon_pids()[0], signal.SIGKILL)
    eventually(lambda: len(couch.events("Resynced")) > returns, "the daemon is back", 120)
    check_order(program, pads)
    assert {len(seen) for seen in program.history[settled:]} == {len(program.pads)}
    assert not any("gone" in names for seen in program.history[settled:] for names in seen)

    while len(pads) > 2:
        remove_last(couch, pads)
    couch.virtual_pads(2)
    if kind.counts_pads:
        eventually(lambda: len(program.pads) == 2, lambda: program.history[-3:])
    pads = seat_players(couch, 3, pads)
    check_order(program, pads)

    index = 0 if kind.bears_a_gap else 2
    pads[index] = take_over_with_coin(couch, index + 1, pads[index])
    until_heard(program, pads[index])
    check_order(program, pads)


@pytest.mark.parametrize("name", OTHERS)
def test_other_running_programs_have_pads_with_spares_in_order(couch, name):
    program, pads = start_without_pads(couch, OTHERS[name]), []
    for seat in range(1, max(COUNTS) + 1):
        pads = seat_players(couch, seat, pads, with_motion=(), keys=WITH_COIN)
        until_heard(program, pads[-1])
        assert [place_of(program, pad) for pad in pads] == list(range(1, seat + 1))
    pads[1].send([(1, COIN, 1)])
    sweep_buttons(program, pads[1], 2)


def test_a_running_wine_has_the_seats_again_after_a_game_had_other_pads(couch):
    """Wine opens seat 2's physical pad during `--direct`, and must let go of it."""
    pads = seat_players(couch, 2)
    program = start(couch, KINDS["Wine XInput"], pads[0])

    def until_it_has(count):
        eventually(lambda: len(program.pads) == count, lambda: list(map(len, program.history)))

    for option, count in (("--kind=dualsense", 0), ("--direct", 1)):
        command = ["padseatctl", "run", option, "--", "sh", "-c", "echo; read line"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, **pipes, **system.as_user("alice")) as game:
            game.stdout.readline()
            until_it_has(count)  # Wine gives a DualSense no XInput slot.
        couch.virtual_pads(2)
        until_it_has(2)
        check_order(program, pads)


def test_a_running_glfw_gives_a_sensor_a_slot_as_doctor_predicts(couch):
    program = start_without_pads(couch, KINDS["GLFW"])
    pads = seat_players(couch, 2)
    eventually(lambda: len(program.pads) == 3, lambda: program.history[-3:])
    assert program.held == {2: {"gone"}}, "it is a joystick, and no gamepad"
    pads[1].press(Button.SOUTH)
    shows(program, {2: {"gone"}, 3: {"south"}})
    report = json.loads(system.run("padseatctl doctor --json", check=False).stdout)
    assert any("from 2 on in later slots" in f["message"] for f in report["findings"]), report
