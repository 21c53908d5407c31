"""Dolphin takes no probe, so its order shows in whether a hotkey of four pads makes it exit."""

from itertools import cycle, permutations

import pytest

from padseatd.client import Button
from tests.guest.programs.programs import DOLPHIN, Program
from tests.guest.programs.test_programs import START_TIME, WITH_COIN, seat_players
from tests.guest.rig import system
from tests.waiting import eventually

BUTTONS = (Button.SOUTH, Button.EAST, Button.LEFT_SHOULDER, Button.RIGHT_SHOULDER)
PROCESS = "/proc/$(pgrep -x dolphin-emu)"


def watches_for_pads():
    return not system.run(f"grep -qs 'evdev Hotplug' {PROCESS}/task/*/comm", check=False).returncode


def has_the_pads():
    nodes = {system.event_node(pad) for pad in system.virtual_pads().values()}
    return nodes <= set(system.output(f"readlink {PROCESS}/fd/* || true").split())


@pytest.mark.parametrize("is_first", [False, True], ids=["after", "before pads with spares"])
def test_dolphin_numbers_the_seats_in_order(couch, is_first):
    couch.virtual_pads(0)
    if is_first:
        program = couch.keep(Program(DOLPHIN))
        eventually(watches_for_pads, lambda: program.output[-30:], START_TIME, period=0.5)
        pads = seat_players(couch, 4, with_motion=(), keys=WITH_COIN)
    else:
        pads = seat_players(couch, 4, with_motion=(1, 3))
        program = couch.keep(Program(DOLPHIN))
    eventually(has_the_pads, lambda: program.output[-30:], START_TIME, period=0.5)
    is_down = cycle([True, False])

    def toggles(order):
        down = next(is_down)
        for pad, button in zip(order, BUTTONS, strict=True):
            (pad.press if down else pad.release)(button)
        return program.status is not None

    wrong = list(permutations(pads))[1:]
    turns = iter([order for order in wrong for _ in ("down", "up")])
    eventually(lambda: (order := next(turns, None)) is None or toggles(order), period=0.4)
    assert program.status is None, program.output[-30:]
    eventually(lambda: toggles(pads), lambda: program.output[-30:], START_TIME, period=0.5)
