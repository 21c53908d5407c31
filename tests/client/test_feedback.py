"""Rumble, LEDs and batteries."""

import pytest

from padseatd.client import Button
from tests.client.couch import serial
from tests.waiting import eventually

RUMBLE = [0xFFFF, 0x4000, 30_000, 0]


@pytest.fixture
def pads(daemon):
    daemon.configure("[feedback]\nrumble = false")
    return [daemon.join("dualsense", serial=serial(seat)) for seat in (1, 2)]


def until_shown(pads, output, expected):
    def shown():
        return [pad.outputs()[output] for pad in pads]

    eventually(lambda: shown() == expected, shown)


def until_stopped(pads):
    # The wait ends before the rumble would, so that only a real stop passes.
    eventually(lambda: not any(pad.outputs()["playing"] for pad in pads), "silence", deadline=20)


@pytest.mark.parametrize(
    "stop",
    [
        lambda client: client.swap(1, 2),
        lambda client: client.leave(2),
        lambda client: client.drop_out(2),
        lambda client: client.unassign(2),
        lambda client: client.rumble(2, 0, 0, 0),
    ],
    ids=["swap", "leave", "drop out", "unassign", "call"],
)
def test_rumble_reaches_the_seats_pad_alone_until_it_is_stopped(couch, pads, stop):
    couch.do(couch.client.rumble(2, 1.0, 0.25, 30))
    until_shown(pads, "playing", [[], [RUMBLE]])
    couch.do(stop(couch.client))
    until_stopped(pads)


def test_rumble_stops_when_its_caller_dies_and_another_callers_goes_on(couch, pads, launch):
    (game,) = launch(1)
    game.call("client.rumble", 1, 1.0, 0.25, 30)
    couch.do(couch.client.rumble(2, 7.0, 0.25, 30))
    until_shown(pads, "playing", [[RUMBLE], [RUMBLE]])
    game.kill()
    until_stopped(pads[:1])
    assert pads[1].outputs()["playing"] == [RUMBLE]


def test_rumble_on_a_seat_without_a_motor_is_no_error(daemon, couch):
    daemon.join("snes")
    before = couch.state
    for seat in (1, 2):
        couch.do(couch.client.rumble(seat, 1, 1, 1))
    assert couch.state == before


def test_the_leds_follow_the_seat(daemon, couch, pads):
    until_shown(pads, "shown_seat", [1, 2])
    couch.do(couch.client.swap(1, 2))
    until_shown(pads, "shown_seat", [2, 1])
    pads[0].unplug()
    pads[0] = daemon.plug("dualsense", serial=serial(1))
    until_shown(pads, "shown_seat", [2, 1])
    couch.do(couch.client.leave(1))
    until_shown(pads, "shown_seat", [2, 0])


def test_a_low_battery_is_announced_once_for_each_discharge(daemon, couch):
    daemon.join()
    pad = daemon.join("dualsense", battery=40)
    for percent, charging in [(15, False), (10, False), (12, True), (9, False)]:
        pad.set_battery(percent, charging)
        couch.until(lambda state, percent=percent: state.seat(2).battery == percent)
    warnings = [(event.seat, event.details["battery"]) for event in couch.events("BatteryLow")]
    assert warnings == [(2, 15), (2, 9)]


def test_a_pad_that_joins_with_a_low_battery_is_announced(daemon, couch):
    pad = daemon.plug("dualsense", battery=5)
    assert couch.until(lambda state: state.devices[0].battery == 5 if state.devices else False)
    assert couch.events("BatteryLow") == []
    pad.tap(Button.SOUTH)
    (warning,) = eventually(lambda: couch.events("BatteryLow"), "BatteryLow")
    assert (warning.seat, warning.details["battery"]) == (1, 5)
