"""Pairing and switching off, against the stand-in for BlueZ. The guest has the real one."""

import pytest

from padseatd.client import Button
from tests.screen.onlooker import named, serial
from tests.waiting import eventually

pytestmark = pytest.mark.slow


def test_with_no_pad_it_pairs_one_unasked(daemon, bluez, open_screen):
    remote = bluez.in_pairing_mode(serial(1), "dualsense")
    screen = open_screen()
    screen.sees("Pad 01 is paired")
    assert remote.values["Trusted"]
    screen.sees("Press Cross to join")


@pytest.mark.parametrize("ending", ["a cable", "east"])
def test_a_search_that_is_not_needed_any_more_stops(daemon, bluez, open_screen, ending):
    pad = daemon.join() if ending == "east" else None
    screen = open_screen()
    if pad:
        screen.choose(pad, "Pair a new pad")
    screen.sees("hold Create and PS")
    eventually(lambda: "StartDiscovery" in bluez.calls)
    pad.tap(Button.EAST) if pad else daemon.plug()
    screen.until(lambda page: page.tiles)
    eventually(lambda: "Pairable=False" in bluez.calls)


def test_without_bluetooth_it_says_so_and_stays_open(daemon, open_screen):
    screen = open_screen()
    screen.until(lambda page: page.tone == "warning" and "Blue" in page.message)
    screen.go_to(daemon.join(), "Switch off")
    screen.sees("Only pads that are on Bluetooth")


def test_one_pad_goes_off_then_all_and_the_last_closes_the_screen(daemon, bluez, open_screen):
    pads = [bluez.paired(serial(number), "dualsense").pads[0] for number in (1, 2, 3)]
    pads[0].tap(Button.SOUTH), pads[1].tap(Button.SOUTH)
    screen = open_screen()
    screen.choose(pads[0], "Switch off", "Player 2")
    screen.sees("DualSense is off")
    assert [seat.link for seat in daemon.snapshot.players] == ["connected", "lost"]
    screen.choose(pads[0], "Switch off", "All pads")
    assert screen.has_closed()
    assert (len(daemon.snapshot.players), daemon.snapshot.devices) == (2, ())


def test_a_pad_that_is_left_to_games_counts_as_no_pad(daemon, bluez, open_screen):
    daemon.configure('devices.exempt = "Racer"')
    daemon.plug(named("xbox360", "Racer"))
    remote = bluez.in_pairing_mode(serial(1), "dualsense")
    screen = open_screen()
    screen.sees("Pad 01 is paired")
    remote.pads[0].tap(Button.SOUTH)
    eventually(lambda: screen.states[1].available)
    screen.choose(remote.pads[0], "Switch off", "Player 1")
    assert screen.has_closed()


def test_it_warns_before_an_idle_pad_goes_off(daemon, bluez, open_screen):
    bluez.paired(serial(1), "dualsense").pads[0].tap(Button.SOUTH)
    screen = open_screen()
    daemon.advance(0), daemon.advance(14.6 * 60)
    screen.sees("Player 1's pad will switch off soon")
