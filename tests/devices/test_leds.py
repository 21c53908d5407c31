import pytest

from padseatd.devices.hardware.leds import led_writes
from tests.devices.fake_sysfs import pad_under, write

HID = "0005:057E:2009.0004"
DUALSENSE = [f"input7:white:player-{n}" for n in range(1, 6)]
DUALSHOCK3 = [f"{HID}::sony{n}" for n in range(1, 5)]
NINTENDO = [f"{HID}:green:player-{n}" for n in range(1, 5)]


def shown(pad, seat):
    return {(path.parent.name, path.name): value for path, value in led_writes(pad, seat)}


@pytest.mark.parametrize(
    ("leds", "patterns"),
    [
        (DUALSENSE, "00000 00100 01010 10101 11011"),
        (DUALSHOCK3, "1111 1000 0100 0010 0001"),
        (NINTENDO, "0101 1000 1100 1110 1111"),
    ],
)
def test_numbered_leds_follow_their_console_and_differ_for_every_seat(tmp_path, leds, patterns):
    pad = pad_under(tmp_path, leds)
    lit = ["".join(shown(pad, seat)[led, "brightness"] for led in leds) for seat in range(9)]
    assert lit[:5] == patterns.split()
    assert len(set(lit)) == 9


@pytest.mark.parametrize("prefix", ["input7", HID])
def test_a_dualshock_4_is_blue_red_green_and_pink(tmp_path, prefix):
    pad = pad_under(tmp_path, [f"{prefix}:{name}" for name in ("red", "green", "blue", "global")])
    lit = [
        [led.rpartition(":")[2] for (led, _), value in shown(pad, seat).items() if value != "0"]
        for seat in range(1, 5)
    ]
    assert lit == [["blue"], ["red"], ["green"], ["blue", "red"]]


def test_a_dualsenses_light_bar_has_the_seats_colour(tmp_path):
    led = "input7:rgb:indicator"
    wanted = {(led, "multi_intensity"): "128 0 0", (led, "brightness"): "255"}
    assert shown(pad_under(tmp_path, [led]), 2) == wanted


@pytest.mark.parametrize("leds", [[], [f"{HID}:blue:player-5"], ["gip0.0:white:status"]])
def test_home_and_guide_lights_are_left_alone(tmp_path, leds):
    assert shown(pad_under(tmp_path, leds), 1) == {}


def test_a_wired_360_pads_ring_takes_a_command(tmp_path):
    pad = pad_under(tmp_path / "1-2/1-2:1.0")
    write(tmp_path / "1-2/leds/xpad3")
    commands = [shown(pad, seat)["xpad3", "brightness"] for seat in range(6)]
    assert commands == ["13", "6", "7", "8", "9", "10"]


@pytest.fixture
def receiver(tmp_path):
    """Two pads by the names of their rings, the older first."""
    # Only sysfs numbers its inodes in order, so hand these out by their numbers.
    spare = sorted((write(tmp_path / f"spare{n}") for n in range(4)), key=lambda d: d.stat().st_ino)
    usb, pads = write(tmp_path / "1-2/leds").parent, {}
    for ring, interface in (("xpad5", "1-2:1.2"), ("xpad0", "1-2:1.0")):
        spare.pop(0).rename(usb / "leds" / ring)
        pads[ring] = spare.pop(0).rename(write(usb / interface / "input") / "input7")
        (pads[ring] / "device").symlink_to(usb / interface)
    return pads


def test_each_pad_of_a_receiver_gets_the_ring_that_was_made_just_before_it(receiver):
    for ring, pad in receiver.items():
        assert shown(pad, 2) == {(ring, "brightness"): "7"}


@pytest.mark.parametrize("ring", ["xpad5", "xpad0"])
@pytest.mark.parametrize("still_listed", [True, False])
def test_a_departing_pad_never_lights_its_neighbours_ring(tmp_path, receiver, ring, still_listed):
    pad = receiver[ring]
    (tmp_path / "1-2/leds" / ring).rmdir()
    if not still_listed:  # It went between our first look and our last.
        pad = pad.rename(tmp_path / "gone")
    assert shown(pad, 2) == {}


def test_a_device_without_a_parent_has_no_leds(tmp_path):
    assert led_writes(write(tmp_path / "input7"), 1) == []
