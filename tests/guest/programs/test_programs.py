"""Seat N is player N in every program, with the default config."""

import os
import signal
from dataclasses import replace
from itertools import permutations

import pytest

from padseatd.client import Axis, Button
from padseatd.outputs.uinput import PLACEHOLDER, Uinput
from tests.guest.programs.programs import DOLPHIN, KINDS, OTHERS, Program
from tests.guest.rig import system
from tests.waiting import eventually

START_TIME = 420


def serial(seat):
    return f"a8:c9:fb:00:00:{seat:02x}"


def seat_players(couch, seats):
    """The free event numbers are 8, 9, 11 and on as the virtual pads are made."""
    couch.virtual_pads(0)
    fillers = {}
    while "event10" not in fillers:
        filler = Uinput.create(os.open("/dev/uinput", os.O_RDWR), replace(PLACEHOLDER, ranges=()))
        fillers[os.path.basename(system.event_node(filler.syspath))] = filler
    for name in ("event8", "event9"):
        fillers.pop(name).destroy()
    couch.configure(f'seats = {seats}\nvirtual_pads = "always"\nfeedback.rumble = false')
    couch.virtual_pads(seats)
    for filler in fillers.values():
        filler.destroy()
    return [couch.join(couch.add("dualsense", serial(n)), n) for n in range(1, seats + 1)]


def start(couch, kind, pad):
    """A browser shows no pad until one is pressed."""
    program = couch.keep(Program(kind))

    def has_seen_a_press():
        (pad.release if pad.buttons else pad.press)(Button.SOUTH)
        return any("south" in names for pads in program.history for names in pads)

    eventually(has_seen_a_press, lambda: program.output[-30:], START_TIME, period=0.5)
    pad.release(Button.SOUTH)
    shows(program, {})
    return program


def shows(program, held):
    eventually(lambda: program.held == held, lambda: (held, program.history[-3:]))


def place_of(program, pad):
    pad.press(Button.SOUTH)
    (place,) = eventually(lambda: program.held, lambda: program.history[-3:])
    pad.release(Button.SOUTH)
    shows(program, {})
    return place


def sweep(program, pad, place):
    for button in Button:
        if button != Button.GUIDE or program.kind.has_guide:
            pad.press(button)
            shows(program, {place: {button.name.lower()}})
            pad.release(button)
    for axis in Axis:
        for sign in "+" if axis.is_trigger else "+-":
            pad.move(axis, int(f"{sign}1") * (-1 if axis is program.kind.inverted else 1))
            shows(program, {place: {axis.name.lower() + sign}})
        pad.move(axis, 0)
    shows(program, {})


@pytest.mark.parametrize("seats", [4, 1])
@pytest.mark.parametrize("name", KINDS)
def test_seat_n_is_player_n(couch, name, seats):
    pads, order = seat_players(couch, seats), list(range(1, seats + 1))
    program = start(couch, KINDS[name], pads[0])
    assert [place_of(program, pad) for pad in pads] == order
    if program.kind.counts_pads:
        assert len(program.pads) == seats
    settled = len(program.history) - 1

    sweep(program, pads[-1], seats)
    if program.kind.rumbles:
        pad = pads[-1]
        for each in pads:
            each.rumbles.clear()
        pad.press(Button.NORTH)
        eventually(lambda: pad.motors[0] > 128, lambda: pad.rumbles)
        pad.release(Button.NORTH)
        eventually(lambda: pad.motors == (0, 0), lambda: pad.rumbles)
        assert [each for each in pads if any(strong for strong, _ in each.rumbles)] == [pad]

    couch.unplug(pads[0])
    pads[0] = couch.add("dualsense", serial(1))
    couch.do(couch.client.swap(1, seats))
    pads[0], pads[-1] = pads[-1], pads[0]
    returns = len(couch.events("Resynced"))
    os.kill(system.daemon_pids()[0], signal.SIGKILL)
    eventually(lambda: len(couch.events("Resynced")) > returns, "the daemon is back", 120)
    assert [place_of(program, pad) for pad in pads] == order
    assert {len(seen) for seen in program.history[settled:]} == {len(program.pads)}
    assert not any("gone" in names for seen in program.history[settled:] for names in seen)


@pytest.mark.parametrize("name", OTHERS)
def test_other_programs_have_every_seat_once(couch, name):
    """Their order is not ours to decide. It is printed, for the manual."""
    pads = seat_players(couch, 4)
    program = start(couch, OTHERS[name], pads[0])
    places = [place_of(program, pad) for pad in pads]
    pads[0].press(Button.WEST)
    west = eventually(lambda: program.held) if name != "libmanette" else None
    print(f"\n{name}: seats 1 to 4 are its pads {places}; west shows as {west}")
    assert sorted(places) == [1, 2, 3, 4]


def test_dolphin_numbers_the_seats_in_order(couch):
    pads, program = seat_players(couch, 4), couch.keep(Program(DOLPHIN))
    buttons = (Button.SOUTH, Button.EAST, Button.LEFT_SHOULDER, Button.RIGHT_SHOULDER)

    nodes = {system.event_node(pad) for pad in couch.virtual_pads().values()}

    def has_the_pads():
        return nodes <= set(
            system.output("readlink /proc/$(pgrep -x dolphin-emu)/fd/* || true").split()
        )

    def toggles(order):
        for pad, button in zip(order, buttons, strict=True):
            (pad.release if pad.buttons else pad.press)(button)
        return program.status is not None

    eventually(has_the_pads, lambda: program.output[-30:], START_TIME, period=0.5)
    wrong = list(permutations(pads))[1:]
    turns = iter([order for order in wrong for _ in ("down", "up")])
    eventually(lambda: (order := next(turns, None)) is None or toggles(order), period=0.4)
    assert program.status is None, program.output[-30:]
    eventually(lambda: toggles(pads), lambda: program.output[-30:], START_TIME, period=0.5)


def test_a_first_pad_that_is_switched_on_while_wine_runs_is_player_1(couch):
    couch.virtual_pads(0)
    program = couch.keep(Program(KINDS["Wine XInput"]))
    eventually(lambda: program.history, lambda: program.output, START_TIME)
    pads = [couch.join(couch.add("dualsense", serial(n)), n) for n in range(1, 5)]
    before = couch.virtual_pads()
    eventually(lambda: len(program.pads) == 4, lambda: program.history)
    places = [place_of(program, pad) for pad in pads]
    print(f"\nWine, running first: seats 1 to 4 are its XInput pads {places}")
    assert places[0] == 1
    for pad in pads:
        couch.unplug(pad)
    couch.do(couch.client.reset())
    pad = couch.join(couch.add("dualsense", serial(1)), 1)
    assert (place_of(program, pad), system.virtual_pads()) == (1, before)
