"""Two links, Joy-Cons, and what a pad alone tells its player, with the real drivers."""

from padseatd.client import Axis, Button
from tests.guest.inside.test_kinds import feels
from tests.guest.inside.test_service import crash, restarted
from tests.guest.rig import system
from tests.guest.rig.switch import GRIP, Switch
from tests.guest.rig.system import Game
from tests.guest.rig.uhid import BLUETOOTH, USB, DualSense, WirelessXboxOne
from tests.waiting import eventually

A, B = "98:b6:e9:41:7c:0a", "98:b6:e9:52:1d:0b"
WAITING, PLAYER_1, PLAYER_2 = 0b1010, 0b0001, 0b0011
ON_THE_LEFT = (
    *(Button.LEFT_SHOULDER, Button.SELECT, Button.LEFT_STICK, Axis.LEFT_TRIGGER),
    *(Button.DPAD_UP, Button.DPAD_DOWN, Button.DPAD_LEFT, Button.DPAD_RIGHT),
    *(Axis.LEFT_X, Axis.LEFT_Y),
)


def show(lights, *pads):
    eventually(lambda: {pad.lights for pad in pads} == {lights}, lambda: [p.lights for p in pads])


def pads_listed(couch):
    return [device.name for device in couch.poll().snapshot.devices if device.managed]


def test_a_pro_controller_on_both_links_is_one_pad(couch):
    wireless = couch.plug(Switch("pro", A))
    show(WAITING, wireless)
    couch.join(wireless, 1)
    cable = couch.plug(Switch("pro", A, USB))
    for link in (cable, wireless, cable):
        couch.drives(link, 1)
    show(PLAYER_1, wireless, cable)
    assert (len(pads_listed(couch)), couch.device(cable).trusted_serial) == (1, True)
    couch.unplug(cable)
    couch.drives(wireless, 1)
    assert couch.story() == [("PlayerJoined", 1), ("DeviceRegained", 1)]


class RefusedDualSense(DualSense):
    LAST_PART = "uevent"


def test_a_cable_that_the_driver_refuses_disturbs_nothing(couch):
    """hid-playstation takes one link of a pad at a time."""
    wireless = couch.join(couch.plug(DualSense(A, BLUETOOTH)), 1)
    cable = couch.keep(RefusedDualSense(A))
    eventually(lambda: f"{cable.syspath.name}: Duplicate device" in system.output("dmesg"))
    couch.drives(wireless, 1)
    assert (couch.story(), couch.device(wireless).trusted_serial) == ([("PlayerJoined", 1)], True)


def test_joy_cons_are_one_pad_from_pairing_to_splitting(couch, alice):
    couch.virtual_pads(0)  # An earlier test's pads would be remade, with spare buttons.
    couch.configure("feedback.rumble = false")
    left, right = couch.plug(Switch("left", A)), couch.plug(Switch("right", B))
    left.level = 2
    left.press(Button.LEFT_SHOULDER)
    right.move(Axis.RIGHT_TRIGGER, 1)
    couch.until(lambda state: state.seat(1).pad_type == "joy-con-pair")
    left.release(Button.LEFT_SHOULDER)
    right.move(Axis.RIGHT_TRIGGER, 0)
    show(PLAYER_1, left, right)
    for button in Button:
        couch.drives(left if any(button is own for own in ON_THE_LEFT) else right, 1, button)
    for axis in Axis:
        (left if any(axis is own for own in ON_THE_LEFT) else right).move(axis, 1)
    eventually(
        lambda: all(getattr(couch.input(1), a.name.lower()) == 32767 for a in Axis),
        lambda: couch.input(1),
    )
    for axis in Axis:
        left.move(axis, 0)
        right.move(axis, 0)

    virtual = couch.virtual(1)
    virtual.rumble(0xFFFF, 0)
    eventually(lambda: left.rumbling and right.rumbling, "both rumble")
    virtual.rumble(0, 0)
    eventually(lambda: not left.rumbling and not right.rumbling, "both are still")
    right.upright = True
    game = couch.keep(Game(3))
    feels([game], 1, right)
    couch.pull(game)
    couch.until(lambda state: state.seat(1).battery == 50)

    restarted(couch, crash)
    couch.drives(left, 1, Button.DPAD_UP)
    couch.forget()
    couch.pull(left)
    couch.until(lambda state: state.seat(1).link == "lost")
    show(WAITING, right)
    left = couch.keep(Switch("left", A))
    couch.until(lambda state: state.seat(1).available)
    couch.drives(left, 1, Button.DPAD_UP)
    assert couch.story() == [("DeviceLost", 1), ("DeviceRegained", 1)]

    right.sl_and_sr = True
    couch.until(lambda state: state.seat(1).pad_type == "joy-con-right")
    left.sl_and_sr = True
    couch.until(lambda state: state.seat(2).pad_type == "joy-con-left")
    show(PLAYER_2, left)


def test_joy_cons_in_a_grip_pair_unasked(couch):
    left, _ = (
        couch.keep(Switch(side, serial, USB, GRIP, f"usb-0000:00:14.0-1/input{n}"))
        for n, (side, serial) in enumerate({"left": A, "right": B}.items())
    )
    couch.until(lambda _: pads_listed(couch) == ["Joy-Con pair"])
    left.tap(Button.DPAD_UP)
    couch.until(lambda state: state.seat(1).pad_type == "joy-con-pair")
    left.level = 0
    (warning,) = eventually(lambda: couch.events("BatteryLow"))
    assert warning.details["critical"]


def test_the_pad_that_replaces_a_flat_one_is_player_1_by_its_guide_button(couch):
    flat = couch.plug(WirelessXboxOne(A))
    flat.report_battery(12)
    couch.join(flat, 1)
    eventually(lambda: (0, 37) in flat.rumbles, lambda: (flat.rumbles, couch.device(flat)))
    flat.report_battery(4)
    eventually(lambda: len(couch.events("BatteryLow")) == 2, lambda: couch.device(flat))
    assert [event.details["battery"] for event in couch.events("BatteryLow")] == [12, 4]
    couch.unplug(flat)
    other = couch.plug(DualSense(B))
    other.tap(Button.GUIDE)
    couch.until_seated(other, 1)
