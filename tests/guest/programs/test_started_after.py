"""Seat N is player N in programs that start after the pads came, one at a time."""

from contextlib import contextmanager
from itertools import product

import pytest

from padseatd.client import Button
from tests.guest.programs.programs import KINDS, OTHERS, Program
from tests.guest.programs.test_programs import (
    COUNTS,
    check_order,
    place_of,
    seat_players,
    take_over_with_coin,
    until_heard,
)


@pytest.fixture(scope="module")
def seated(whole_couch, alice):
    """Returns so many seated pads. The tests share them, and ask for ever more.

    Among six, the second virtual pad is the newest.
    """
    whole_couch.clear()
    whole_couch.virtual_pads(0)
    pads = []

    def at_least(count):
        grows, pads[:] = len(pads) < count, seat_players(whole_couch, count, pads, (1, 3))
        if grows and count == max(COUNTS):
            whole_couch.virtual(count)  # It stays open, as under a launcher.
            pads[1] = take_over_with_coin(whole_couch, 2, pads[1])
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


@pytest.mark.parametrize(("count", "name"), [*product(COUNTS, KINDS)])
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
    print(f"\n{name}: seats 1 to 6 are its pads {places}")
    assert sorted(places) == [1, 2, 3, 4, 5, 6]
