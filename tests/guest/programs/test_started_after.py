"""Seat N is player N in programs that start after the pads came, one at a time."""

from contextlib import contextmanager
from itertools import cycle, permutations

import pytest

from padseatd.client import Button
from tests.guest.programs.programs import DOLPHIN, KINDS, OTHERS, Program
from tests.guest.programs.test_programs import (
    COUNTS,
    START_TIME,
    check_order,
    place_of,
    seat_players,
    until_heard,
)
from tests.guest.rig import system
from tests.waiting import eventually


@pytest.fixture(scope="module")
def seated(whole_couch, alice):
    """Returns so many seated pads. The tests share them, and ask for ever more."""
    whole_couch.clear()
    whole_couch.virtual_pads(0)
    pads = []

    def at_least(count):
        pads[:] = seat_players(whole_couch, count, pads, with_motion=(1, 3))
        for pad in pads:
            pad.release(Button.SOUTH | Button.EAST | Button.WEST)
        return pads

    yield at_least
    whole_couch.pull_all()


@contextmanager
def running(kind):
    program = Program(kind)
    try:
        yield program
    finally:
        program.destroy()


@pytest.mark.parametrize(
    ("count", "name"),
    [(count, name) for count in COUNTS for name in KINDS if count in KINDS[name].starts_after],
)
def test_a_new_program_has_seat_n_as_player_n(seated, count, name):
    pads = seated(count)
    assert len(pads) == count
    with running(KINDS[name]) as program:
        check_order(program, pads)


@pytest.mark.parametrize("name", OTHERS)
def test_other_programs_have_every_seat_once(seated, name):
    """Their order is not ours to decide. It is printed, for the manual."""
    pads = seated(6)
    with running(OTHERS[name]) as program:
        until_heard(program, pads[0])
        places = [place_of(program, pad) for pad in pads]
        pads[0].press(Button.WEST)
        west = eventually(lambda: program.held) if name != "libmanette" else None
    print(f"\n{name}: seats 1 to 6 are its pads {places}; west shows as {west}")
    assert sorted(places) == [1, 2, 3, 4, 5, 6]


def test_dolphin_numbers_the_seats_in_order(seated):
    pads = seated(6)[:4]
    buttons = (Button.SOUTH, Button.EAST, Button.LEFT_SHOULDER, Button.RIGHT_SHOULDER)
    nodes = {system.event_node(pad) for pad in system.virtual_pads().values()}

    def has_the_pads():
        return nodes <= set(
            system.output("readlink /proc/$(pgrep -x dolphin-emu)/fd/* || true").split()
        )

    is_down = cycle([True, False])

    def toggles(order):
        down = next(is_down)
        for pad, button in zip(order, buttons, strict=True):
            (pad.press if down else pad.release)(button)
        return program.status is not None

    with running(DOLPHIN) as program:
        eventually(has_the_pads, lambda: program.output[-30:], START_TIME, period=0.5)
        wrong = list(permutations(pads))[1:]
        turns = iter([order for order in wrong for _ in ("down", "up")])
        eventually(lambda: (order := next(turns, None)) is None or toggles(order), period=0.4)
        assert program.status is None, program.output[-30:]
        eventually(lambda: toggles(pads), lambda: program.output[-30:], START_TIME, period=0.5)
