"""What a game gets from a seat's virtual pad."""

import pytest

from padseatd.client import Axis, Button
from tests.waiting import eventually

A = "a8:c9:fb:00:00:0a"


def test_pause_on_loss_presses_start_once(couch):
    couch.configure("pause_on_loss = true")
    pad = couch.join(couch.add(), 1)
    virtual = couch.virtual(1)
    couch.unplug(pad)
    eventually(lambda: virtual.keys == [(315, 1), (315, 0)], lambda: virtual.keys)
    assert couch.edges(1) == []


def test_a_session_can_mute_the_virtual_pads(couch):
    pad = couch.join(couch.add(), 1)
    virtual = couch.virtual(1)
    pad.press(Button.EAST)
    eventually(lambda: virtual.keys)
    session = couch.do(couch.client.open_session("game", mute_virtual_pads=True))
    assert virtual.keys == [(305, 1), (305, 0)]
    pad.release(Button.EAST)
    couch.drives(pad, 1)
    couch.do(session.close())
    couch.drives(pad, 1, Button.NORTH)
    assert virtual.keys[2:] == [(308, 1), (308, 0)]


def test_another_model_takes_over_and_the_old_pad_has_no_claim(couch):
    couch.unplug(couch.join(couch.add("dualsense", A), 1))
    virtual = couch.virtual(1)
    other = couch.add()
    other.press(Button.START)
    couch.until_seated(other, 1)
    other.release(Button.START)
    old = couch.add("dualsense", A)
    couch.drives(other, 1)
    assert virtual.keys == [(307, 1), (307, 0)]
    assert couch.device(old).seat is None


def test_a_split_keyboard_drives_two_virtual_pads(couch):
    couch.configure('[keyboard]\nmode = "split"\nalways = true')
    keyboard = couch.add("keyboard")
    for seat, key in ((1, "rightshift"), (2, "space")):
        keyboard.tap_keys(key)
        couch.until_seated(keyboard, seat)
    one, two = (couch.virtual(n) for n in (1, 2))
    keyboard.key("left", True)
    keyboard.key("s", True)
    eventually(
        lambda: [one.axis(0), one.axis(1), two.axis(0), two.axis(1)] == [-32768, 0, 0, 32767]
    )


def test_a_lost_pad_leaves_its_virtual_pad_at_rest(couch):
    pad = couch.join(couch.add("dualsense", A), 1)
    virtual = couch.virtual(1)
    pad.press(Button.EAST)
    pad.move(Axis.RIGHT_TRIGGER, 1)
    eventually(lambda: virtual.axis(5) == 255)
    couch.unplug(pad)
    assert (virtual.keys, virtual.axis(5)) == ([(305, 1), (305, 0)], 0)


@pytest.mark.parametrize("kind", ["xbox", "classic"])
def test_a_games_rumble_follows_the_seat_to_the_returned_pad(couch, kind):
    couch.configure(f'virtual_pad_kind = "{kind}"\nfeedback.rumble = false')
    pad = couch.join(couch.add("dualsense", A), 1)
    virtual = couch.virtual(1)
    virtual.rumble(0xCCCC, 0x3333)
    eventually(lambda: couch.motors(pad) == (0xCC, 0x33))
    couch.unplug(pad)
    back = couch.add("dualsense", A)
    eventually(lambda: couch.motors(back) == (0xCC, 0x33))
    virtual.rumble(0, 0)
    eventually(lambda: couch.motors(back) == (0, 0))


def test_a_fifth_pad_has_a_seat_a_stream_and_a_virtual_pad_until_it_has_left(couch):
    *_, fifth = (couch.join(couch.add(), seat) for seat in range(1, 6))
    virtual = couch.virtual(5, of=5)
    eventually(lambda: 5 in couch.poll().pads and couch.input(5).available)
    couch.drives(fifth, 5)
    eventually(lambda: virtual.keys == [(307, 1), (307, 0)], lambda: virtual.keys)
    couch.unplug(fifth)
    couch.do(couch.client.leave(5))
    couch.until(lambda state: len(state.seats) == 4)
    couch.virtual(4, of=4)
