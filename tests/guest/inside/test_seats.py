"""Joining, loss and reclaim, with real drivers."""

import time

import pytest

from padseatd import errors
from padseatd.client import Axis, Button, PadState
from tests.guest.rig import system
from tests.guest.rig.couch import Reader
from tests.guest.rig.gadget import Receiver, WiredXbox, WirelessXbox
from tests.guest.rig.uhid import BLUETOOTH, DualSense, GenericPad
from tests.guest.rig.uinput import UinputDevice
from tests.waiting import eventually

A, B = "a8:c9:fb:00:00:0a", "a8:c9:fb:00:00:0b"


@pytest.mark.core
def test_two_dualsenses_return_in_reverse_order_to_their_own_seats(couch):
    cursor = system.journal_cursor()
    a, b = (couch.join(couch.plug(DualSense(s)), seat) for seat, s in enumerate((A, B), 1))
    players, pads = [seat.player for seat in couch.poll().snapshot.seats], couch.virtual_pads()
    stream = couch.do(couch.client.open_input_socket(2))
    couch.unplug(a)
    couch.unplug(b)
    b, a = couch.plug(DualSense(B)), couch.plug(DualSense(A))
    couch.drives(a, 1, Button.NORTH)
    couch.drives(b, 2, Button.WEST)

    story = [("PlayerJoined", 1), ("PlayerJoined", 2), ("DeviceLost", 1), ("DeviceLost", 2)]
    story += [("DeviceRegained", 2), ("DeviceRegained", 1)]
    assert couch.story() == story
    assert [seat.player for seat in couch.poll().snapshot.seats] == players
    assert system.virtual_pads() == pads
    with stream:
        states = [PadState.from_record(stream.recv(64)) for _ in range(5)]
    assert [(state.available, state.buttons) for state in states] == [
        *((True, 0), (False, 0), (True, 0), (True, Button.WEST), (True, 0))
    ]
    assert 0 < time.monotonic() - states[3].microseconds / 1e6 < 600, "the clock is monotonic"

    def told():
        entries = [
            (e.get("PADSEAT_EVENT"), int(e.get("PADSEAT_SEAT", 0))) for e in system.journal(cursor)
        ]
        return [entry for entry in entries if entry in story]

    eventually(lambda: told() == story, told)
    text = system.output(f"journalctl -u padseatd --after-cursor='{cursor}'")
    assert "seat 2: DeviceRegained: same serial and description" in text
    assert A not in text


def test_a_dualsense_is_one_device_with_all_its_nodes(couch):
    pad = couch.plug(DualSense(A))
    eventually(lambda: len(pad.nodes) >= 5)
    couch.until(lambda _: couch.device(pad).nodes == sorted(pad.nodes), "its nodes are grouped")
    couch.until(lambda state: sum("DualSense" in device.name for device in state.devices) == 1)
    assert (couch.device(pad).driver, couch.device(pad).trusted_serial) == ("playstation", True)
    assert system.open_nodes() == {pad.node}, "motion and touchpad nodes are not read"


def test_a_lone_bluetooth_pad_is_always_seat_1_and_shows_it(couch):
    couch.plug(DualSense(B))  # The driver then numbers our pad as its second.
    pad = couch.join(couch.plug(DualSense(A, BLUETOOTH)), 1)
    for _ in range(10):
        couch.unplug(pad)
        pad = couch.plug(DualSense(A, BLUETOOTH))
        couch.until_seated(pad, 1)
        eventually(lambda pad=pad: pad.shown_seat == 1, "the LEDs say 1")
    assert couch.story() == [("PlayerJoined", 1), *[("DeviceLost", 1), ("DeviceRegained", 1)] * 10]


def test_with_follow_serial_a_new_link_takes_over_from_a_lingering_one(couch):
    old = couch.join(couch.plug(GenericPad(A)), 1)
    new = couch.plug(GenericPad(A))
    couch.until_seated(new, 1)
    couch.unplug(old)
    couch.drives(new, 1)
    assert couch.story() == [("PlayerJoined", 1), ("DeviceRegained", 1)]
    assert couch.device(new).trusted_serial


def test_without_follow_serial_there_is_no_guess_and_explain_names_the_way_out(couch):
    couch.configure("[reclaim]\nfollow_serial = false\nlone_seat_yields = false")
    old = couch.join(couch.plug(GenericPad(A)), 1)
    new = couch.plug(GenericPad(A))
    couch.unplug(old)
    assert couch.story() == [("PlayerJoined", 1), ("DeviceLost", 1)]
    explanation = system.output("padseatctl explain")
    assert "follow_serial" in explanation
    assert f"padseatctl assign 1 {new.id}" in explanation


@pytest.mark.parametrize("serial", ["", "Acme Pad"])
def test_an_empty_serial_or_a_model_name_reclaims_only_by_join(couch, serial):
    first, _ = (couch.join(couch.plug(GenericPad(serial)), seat) for seat in (1, 2))
    couch.unplug(first)
    back = couch.plug(GenericPad(serial))
    assert couch.poll().snapshot.seat(1).link == "lost"
    couch.join(back, 1)
    assert [event.details["evidence"] for event in couch.events("DeviceRegained")] == ["intent"]


def test_with_port_pins_seats_follow_ports(couch):
    pins = (f'[[pin]]\nseat = {n + 1}\nport = "usb-dummy_hcd.{n}-1"\n' for n in (0, 1))
    couch.configure("".join(pins))
    second = couch.join(couch.plug(WiredXbox(1, "00000000")), 2)
    first = couch.join(couch.plug(WiredXbox(0, "00000000")), 1)
    couch.drives(first, 1)
    couch.drives(second, 2)


def test_a_wired_xbox_pad_is_known_by_its_usb_serial_on_any_port(couch):
    couch.join(couch.plug(UinputDevice()), 1)
    pad = couch.join(couch.plug(WiredXbox(0, "08FEC93")), 2)
    assert couch.device(pad).layout == "xpad"
    couch.unplug(pad)
    pad = couch.plug(WiredXbox(1, "08FEC93"))
    couch.until_seated(pad, 2)
    couch.drives(pad, 2)
    eventually(lambda: pad.shown_seat == 2, "the ring says 2")
    couch.do(couch.client.rumble(2, 1.0, 0.5, 30))
    eventually(lambda: pad.motors == (255, 128), lambda: pad.motors)


def test_pads_of_one_receiver_are_never_guessed(couch):
    receiver = couch.keep(Receiver())
    pads = [couch.join(couch.plug(WirelessXbox(receiver, slot)), slot + 1) for slot in range(3)]
    couch.unplug(pads[1])
    couch.unplug(pads[2])
    back = couch.plug(WirelessXbox(receiver, 2))
    back.tap(Button.SOUTH)
    (refusal,) = eventually(lambda: couch.events("JoinRefused"))
    assert refusal.details["candidates"] == [2, 3]
    back.press(Button.START | Button.DPAD_RIGHT)
    couch.until_seated(back, 2)
    back.release(Button.START | Button.DPAD_RIGHT)
    couch.drives(back, 2)
    assert couch.edges(2) == [(Button.WEST, True), (Button.WEST, False)], "the gesture is unseen"
    assert couch.poll().snapshot.seat(3).link == "lost"
    eventually(lambda: (pads[0].shown_seat, back.shown_seat) == (1, 2), "each ring is its pad's")


@pytest.mark.parametrize("follow_serial", [True, False])
def test_from_bluetooth_to_a_cable(couch, follow_serial):
    if not follow_serial:
        couch.configure("[reclaim]\nfollow_serial = false")
    couch.unplug(couch.join(couch.plug(DualSense(A, BLUETOOTH)), 1))
    wired = couch.plug(DualSense(A))
    if not follow_serial:
        assert couch.poll().snapshot.seat(1).link == "lost"
        wired.press(Button.START)
    couch.until_seated(wired, 1)
    assert couch.story() == [("PlayerJoined", 1), ("DeviceLost", 1), ("DeviceRegained", 1)]


def test_mirrors_of_our_pads_are_never_seated(couch):
    pad = couch.plug(UinputDevice())
    couch.virtual_pads()
    ids = {"vendor": 0x28DE, "product": 0x11FF, "version": 1}
    mirrors = [
        couch.plug(UinputDevice(name=f"Microsoft X-Box 360 pad {n}", **ids)) for n in range(5)
    ]
    for mirror in mirrors:
        mirror.send([(1, 304, 1)])
        mirror.send([(1, 304, 0)])
    couch.join(pad, 1)
    assert couch.story() == [("PlayerJoined", 1)]
    assert not any(couch.device(mirror).eligible for mirror in mirrors)
    assert len(system.virtual_pads()) == 1
    assert system.open_nodes() == {pad.node}


def test_everything_is_at_rest_before_device_lost(couch):
    pad = couch.join(couch.plug(DualSense(A)), 1)
    virtual = couch.keep(Reader(system.event_node(couch.virtual_pads()[1])))
    pad.press(Button.EAST | Button.DPAD_LEFT)
    pad.move(Axis.LEFT_X, -1)
    pad.move(Axis.RIGHT_TRIGGER, 1)
    eventually(lambda: [virtual.axis(code) for code in (0, 5, 16)] == [-32768, 255, -1])

    async def state_at_the_event(events):
        async for event in events:
            if event.event == "DeviceLost":
                return virtual.device.active_keys(), [virtual.axis(code) for code in (0, 5, 16)]
        return None

    seen = couch.seats.submit(state_at_the_event(couch.client.events()))
    couch.unplug(pad)
    assert seen.result() == ([], [0, 0, 0])
    state = couch.input(1)
    assert (state.available, state.buttons, state.left_x, state.right_trigger) == (False, 0, 0, 0)


def test_a_button_held_at_arrival_is_no_join(couch):
    held = UinputDevice()
    held.press(Button.SOUTH)
    couch.plug(held).release(Button.SOUTH)
    couch.join(couch.plug(UinputDevice()), 1)
    assert couch.device(held).seat is None


def test_the_grab_holds_only_while_a_virtual_pad_or_a_session_carries_the_seat(couch):
    pad = couch.join(couch.plug(UinputDevice()), 1)
    other = couch.keep(Reader(pad.node))

    def others_hear():
        before = len(other.keys)
        couch.drives(pad, 1)
        return len(other.keys) > before

    eventually(lambda: not others_hear(), "grabbed, for the virtual pad")
    couch.configure('virtual_pads = "off"')
    eventually(others_hear, "let go")
    session = couch.do(couch.client.open_session("game"))
    eventually(lambda: not others_hear(), "grabbed, for the session")
    couch.do(session.close())
    eventually(others_hear, "let go again")


def test_another_programs_grab_refuses_assignment_and_invalidates_the_seat(couch):
    couch.configure('virtual_pads = "off"')
    pad = couch.plug(UinputDevice())
    other = couch.keep(Reader(pad.node))
    eventually(lambda: not other.is_grabbed_by_another())
    other.device.grab()
    with pytest.raises(errors.DeviceGrabbed):
        couch.do(couch.client.assign(1, pad.id))
    other.device.ungrab()
    couch.join(pad, 1)
    other.device.grab()
    session = couch.do(couch.client.open_session("game"))
    with pytest.raises(errors.SeatsNotReady, match="another program has grabbed"):
        couch.do(session.prepare())
    other.device.ungrab()
    couch.until(lambda state: state.seat(1).problem is None, "the seat is valid again")
    assert other.is_grabbed_by_another()
