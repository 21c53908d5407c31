"""Rumble, LEDs and the battery, as the real driver sends and reads them."""

import os
from contextlib import closing

import pytest
from evdev import ecodes, ff

from padseatd.client import Button
from padseatd.devices.hardware import sysfs
from padseatd.devices.hardware.backend import Rumble
from padseatd.devices.hardware.evdev_handle import EvdevHandle
from padseatd.devices.hardware.motor import Motor
from tests.guest.rig import system
from tests.guest.rig.couch import Reader
from tests.guest.rig.system import Game
from tests.guest.rig.uhid import BLUETOOTH, DualSense
from tests.guest.rig.uinput import UinputDevice
from tests.waiting import eventually

A, B = "a8:c9:fb:00:00:0a", "a8:c9:fb:00:00:0b"
OFF, GAME = (0, 0), (0xDE, 0x1E)
"""0xE000 and 0x2000, after hid-microsoft has made whole percents of them."""


def upload(reader):
    """An effect without an end."""
    kind = ff.EffectType(ff_rumble_effect=ff.Rumble(0xE000, 0x2000))
    return reader.device.upload_effect(ff.Effect(ecodes.FF_RUMBLE, -1, 0, u=kind))


def until_motors(pad, motors):
    eventually(lambda: pad.motors == motors, lambda: pad.rumbles)


@pytest.fixture
def quiet(couch):
    couch.configure("[feedback]\nrumble = false")
    return couch


def test_an_effect_uploaded_once_works_on_whichever_pad_holds_the_seat(quiet):
    couch = quiet
    pad = couch.plug(DualSense(A))
    game = couch.keep(Reader(system.event_node(couch.virtual_pads()[1])))
    effect = upload(game)  # The seat is empty, and it is answered all the same.
    couch.unplug(couch.join(pad, 1))
    game.device.erase_effect(upload(game))  # And so for a lost seat.
    pad = couch.plug(DualSense(A))
    game.device.write(ecodes.EV_FF, effect, 1)
    until_motors(pad, GAME)
    couch.unplug(pad)
    pad = couch.plug(DualSense(A))
    until_motors(pad, GAME)
    game.device.write(ecodes.EV_FF, effect, 0)
    until_motors(pad, OFF)


@pytest.mark.parametrize("version", [2, 3])
def test_rumble_stops_when_its_game_dies(quiet, alice, version):
    pad = quiet.join(quiet.plug(DualSense(A, BLUETOOTH)), 1)
    quiet.virtual_pads()
    game = quiet.keep(Game(version))
    game.look("rumble 0 57344 8192")
    until_motors(pad, GAME)
    game.process.kill()
    until_motors(pad, OFF)


def test_rumble_stops_when_the_player_is_moved_or_leaves(quiet):
    couch = quiet
    a, b = (couch.join(couch.plug(DualSense(s)), seat) for seat, s in enumerate((A, B), 1))
    game = couch.keep(Reader(system.event_node(couch.virtual_pads()[1])))
    effect = upload(game)
    game.device.write(ecodes.EV_FF, effect, 1)
    until_motors(a, GAME)
    couch.do(couch.client.swap(1, 2))
    until_motors(a, OFF)
    couch.do(couch.client.rumble(1, 0.5, 0, 30))
    until_motors(b, (0x80, 0))
    assert GAME not in b.rumbles, "the other player's rumble did not come along"
    couch.do(couch.client.rumble(1, 0, 0, 0))
    game.device.write(ecodes.EV_FF, effect, 1)
    until_motors(b, GAME)
    couch.do(couch.client.leave(1))
    until_motors(b, OFF)


def test_an_effect_that_is_stopped_and_replaced_in_one_batch_stops_the_motors(couch):
    couch.configure('devices.exempt = "*"')
    pad = couch.plug(DualSense(A))
    key = os.path.realpath(f"/sys/class/input/{os.path.basename(pad.node)}/device")
    handle = EvdevHandle(sysfs.read_node(key))

    async def run(work):
        work(handle)

    async def order(*batch):
        for name, *arguments in batch:
            getattr(motor, name)("effect", *arguments)

    motor, first, second = Motor(run), Rumble(0x8000, 0, 0), Rumble(0, 0x8000, 0)
    with closing(handle):
        couch.do(order(("play", first, 1)))
        until_motors(pad, (0x80, 0))
        couch.do(order(("play", first, 0), ("erase",), ("update", second)))
        until_motors(pad, OFF)


def test_a_join_a_refusal_and_identify_each_feel_different(couch):
    def pulses(pad, count):
        eventually(
            lambda: pad.rumbles.count(OFF) >= 1 and pad.motors == OFF and len(on(pad)) >= count
        )
        felt = set(on(pad))
        pad.rumbles.clear()
        return felt

    def on(pad):
        return [motors for motors in pad.rumbles if motors != OFF]

    couch.configure("seats = 1")
    seated, refused = couch.join(couch.plug(DualSense(A)), 1), couch.plug(DualSense(B))
    assert pulses(seated, 1) == {(0x30, 0xA0)}
    refused.tap(Button.SOUTH)
    assert pulses(refused, 1) == {(0xC0, 0)}
    system.run("padseatctl identify 1")
    assert pulses(seated, 1) == {(0x90, 0x90)}


def test_leds_follow_join_swap_and_leave(couch):
    b, a = couch.plug(DualSense(B)), couch.plug(DualSense(A))
    couch.join(a, 1)
    couch.join(b, 2)
    eventually(
        lambda: (a.shown_seat, a.colour, b.shown_seat, b.colour) == (1, (0, 0, 128), 2, (128, 0, 0))
    )
    couch.do(couch.client.swap(1, 4))
    couch.do(couch.client.leave(2))
    eventually(lambda: (a.shown_seat, b.shown_seat) == (4, 0))


def test_the_battery_is_a_property_and_a_low_one_an_event(couch):
    pad = couch.join(couch.plug(DualSense(A, BLUETOOTH)), 1)
    couch.until(lambda state: state.seat(1).battery == 85)
    seat = f"{system.BUS_ROOT[0]} {system.BUS_ROOT[1]}/seat/1 {system.BUS_ROOT[0]}.Seat"
    assert system.output(f"busctl get-property {seat} Battery") == "i 85"
    pad.battery = 0x10
    pad.report()
    couch.until(lambda state: (state.seat(1).battery, state.seat(1).charging) == (5, True))
    assert couch.events("BatteryLow") == []
    pad.battery = 0
    pad.report()
    (low,) = eventually(lambda: couch.events("BatteryLow"))
    assert (low.seat, low.details["battery"]) == (1, 5)
    eventually(lambda: (0, 0x60) in pad.rumbles, lambda: pad.rumbles)


def test_a_pad_that_never_answers_a_rumble_delays_nobody(couch):
    other = couch.join(couch.plug(DualSense(A)), 1)
    stuck = couch.join(couch.plug(UinputDevice(effects=frozenset([ecodes.FF_RUMBLE]))), 2)
    eventually(stuck.device.waiting_requests, "the welcome rumble is being uploaded")
    game = couch.keep(Reader(system.event_node(couch.virtual_pads()[2])))
    game.device.write(ecodes.EV_FF, upload(game), 1)
    couch.drives(stuck, 2)
    couch.drives(other, 1)
    couch.do(couch.client.rumble(1, 1, 1, 30))
    until_motors(other, (255, 255))
    couch.join(couch.plug(UinputDevice()), 3)
    assert stuck.device.waiting_requests() == {(ecodes.UI_FF_UPLOAD, 0)}, "it is still stuck"
    assert os.read(stuck.device.fd, 4096).count(b"\x01\x01\x01\x00") == 1, "on its first upload"
