"""The kinds of virtual pad, motion, and `padseatctl run`."""

import json
import math
import subprocess
from itertools import cycle
from pathlib import Path

import pytest

from padseatd.client import Axis, Button
from tests.guest.inside.test_games import expect
from tests.guest.inside.test_service import crash, restarted
from tests.guest.rig import system
from tests.guest.rig.couch import Reader
from tests.guest.rig.motion_pads import DualShock4
from tests.guest.rig.switch import Switch
from tests.guest.rig.system import Game
from tests.guest.rig.uhid import BLUETOOTH, USB, DualSense
from tests.waiting import eventually

pytestmark = pytest.mark.usefixtures("alice")

A, B = "a8:c9:fb:00:00:0a", "a8:c9:fb:00:00:0b"
SHARE = 167
ACCELERATION, ROTATION = (0.25, 0.5, -0.75), (30, -60, 120)
IN_SI_UNITS = [*(9.80665 * g for g in ACCELERATION), *map(math.radians, ROTATION)]


def facts(device):
    reader = Reader(system.event_node(device))
    try:
        pad = reader.device
        codes = pad.capabilities()
        axes = [(code, info.min, info.max, info.fuzz) for code, info in codes[3]]
        buttons = [code for code in codes[1] if code != SHARE]
        return pad.name, (tuple(pad.info), pad.phys, buttons, axes, codes[21])
    finally:
        reader.destroy()


def feels(games, place, pad):
    """Only this one of the games' pads turns, and by as much as the physical one."""

    wobble = cycle([1, 1.02])

    def matches(game):
        # SDL reads zero from an axis until it changes, which a real one does all the time.
        scale = next(wobble)
        pad.feel([scale * v for v in ACCELERATION], [scale * v for v in ROTATION])
        seen = [own["motion"] for own in game.look("sensors")["pads"]]
        turning = [n for n, motion in enumerate(seen, 1) if any(motion[3:])]
        return turning == [place] and seen[place - 1] == pytest.approx(IN_SI_UNITS, rel=0.03)

    for game in games:
        eventually(lambda game=game: matches(game), game.look, period=0.1)


def test_the_default_pads_differ_from_classic_ones_only_by_name_parent_and_share_key(couch):
    couch.configure('virtual_pad_kind = "classic"')
    couch.do(couch.client.assign(4, (pad := couch.add()).id))
    couch.unplug(pad)  # Its seat keeps the virtual pads, and root sees no other.
    classic = [facts(device) for device in couch.virtual_pads().values()]
    assert [name for name, _ in classic] == [f"padseatd seat {n}" for n in (1, 2, 3, 4)]
    couch.configure("")
    devices = list(couch.virtual_pads().values())
    assert list(map(facts, devices)) == [("Microsoft X-Box 360 pad", own) for _, own in classic]
    assert len({device.parents[1] for device in devices}) == 4, "Chromium tells them apart by that"
    hidraw = [node.name for device in devices for node in device.parents[1].glob("hidraw/*")]
    assert (len(hidraw), [name for name in hidraw if Path("/dev", name).exists()]) == (4, [])
    assert len(couch.keep(Game(3, user="root")).nodes) == 4


def test_every_family_of_program_has_the_seats_in_order_whatever_numbers_are_free(couch):
    couch.virtual_pads(0)
    while not Path("/dev/input/event7").exists():
        couch.add("mouse")
    couch.configure('virtual_pads = "always"')
    nodes = [system.event_node(device) for device in couch.virtual_pads().values()]
    sensors = [system.event_node(device) for device in system.virtual_pads("motion").values()]
    assert nodes + sensors == sorted(nodes + sensors), "GLFW sorts them as text"
    report = json.loads(system.output("padseatctl doctor --json || true"))
    assert len(report["orders"]) == 5
    for order in report["orders"].values():
        assert [entry["seat"] for entry in order[:4]] == [1, 2, 3, 4], report


@pytest.mark.parametrize("missing", ["uhid", "rumble"])
def test_without_uhid_or_its_rumble_the_pads_are_uinput_ones_with_one_name(couch, missing):
    couch.virtual_pads(0)
    cursor = system.journal_cursor()
    breaks, mends = {
        "uhid": ("mv /dev/uhid /dev/uhid.away", "mv /dev/uhid.away /dev/uhid"),
        "rumble": (
            "echo 'install hid_microsoft /bin/false' >/etc/modprobe.d/x.conf; rmmod hid_microsoft",
            "rm /etc/modprobe.d/x.conf; modprobe hid_microsoft",
        ),
    }[missing]
    system.run(breaks)
    try:
        pad = couch.join(couch.add(), 1)
        devices = list(couch.virtual_pads().values())
        couch.do(couch.client.reload())
        assert list(system.virtual_pads().values()) == devices, "a reload unplugs nothing"
    finally:
        system.run(mends)
    assert {(facts(d)[0], d.parent.parent.name) for d in devices} == {
        ("Microsoft X-Box 360 pad", "virtual")
    }
    assert any("a simpler kind is used" in entry["MESSAGE"] for entry in system.journal(cursor))
    assert "simpler uinput kind" in system.output("padseatctl doctor || true")
    couch.do(couch.client.reload())
    assert "uhid" in str(couch.virtual_pads()[1])
    virtual = couch.virtual(1)
    pad.tap(Button.EAST)
    eventually(lambda: virtual.keys == [(305, 1), (305, 0)])


MOTION_PADS = {
    "DualSense": lambda: DualSense(A, BLUETOOTH),
    "DualShock 4": lambda: DualShock4(A),
    **{model: lambda model=model: Switch(model, A) for model in Switch.MODELS},
}


@pytest.mark.parametrize("model", MOTION_PADS)
def test_sdl_has_the_pads_motion_on_its_seat_and_it_is_read_only_then(couch, model):
    if model == "DualSense":  # It changes seats, and SDL looks for a pad's sensors only once.
        couch.configure('virtual_pads = "always"')
    pad = couch.plug(MOTION_PADS[model]())
    couch.do(couch.client.assign(3, pad.id))
    couch.virtual_pads()
    couch.until(lambda _: len(couch.device(pad).nodes) > 3)
    games = [couch.keep(Game(version)) for version in (2, 3)]
    eventually(lambda: system.open_nodes() == {pad.node}, system.open_nodes)
    feels(games, 3, pad)
    if model == "DualSense":
        couch.do(couch.client.swap(3, 2))
        restarted(couch, crash)
        feels(games, 2, pad)
    for game in games:
        couch.pull(game)
    eventually(lambda: system.open_nodes() == {pad.node}, system.open_nodes)


@pytest.mark.parametrize(("version", "bus"), [(2, BLUETOOTH), (3, USB)])
def test_the_dualsense_kind_carries_the_whole_pad_both_ways(couch, version, bus):
    couch.configure('seats = 2\nvirtual_pad_kind = "dualsense"\nfeedback.rumble = false')
    xbox, sony = couch.join(couch.add(), 1), couch.join(couch.plug(DualSense(A, bus)), 2)
    pads = couch.virtual_pads(2)
    game = couch.keep(Game(version))
    eventually(lambda: [pad["type"] for pad in game.look()["pads"]] == ["ps5"] * 2, game.look)
    assert all("hidraw" in node for node in game.nodes)
    hotplugs = game.look()["hotplugs"]
    for button in Button:
        xbox.press(button)
        expect([game], 1, button)
        xbox.release(button)
    for axis in Axis:
        xbox.move(axis, 1)
        expect([game], 1, axes=[32767 * (other is axis) for other in Axis])
        xbox.move(axis, 0)
    feels([game], 2, sony)
    sony.touch([(480, 270), (1440, 810)], click=True)
    wanted = pytest.approx([1, 1, 0.25, 0.25, 1, 0.75, 0.75], abs=0.01)
    eventually(lambda: game.look()["pads"][1]["touch"] == wanted, game.look)

    effect = bytes([1, 0x40, 0xFF]).ljust(11, b"\0")
    game.look("light 1 10 20 30")
    game.look(f"trigger 1 {effect.hex()}")
    game.look("rumble 1 57344 8192")

    def has_it_all(pad):
        seen = (pad.colour, pad.right_trigger, pad.motors, pad.shown_seat)
        return seen == ((10, 20, 30), effect, (0xE0, 0x20), 2)

    eventually(lambda: has_it_all(sony), lambda: vars(sony))
    restarted(couch, crash)
    couch.unplug(sony)
    sony = couch.plug(DualSense(A, bus))
    eventually(lambda: has_it_all(sony), lambda: vars(sony))
    couch.do(couch.client.swap(1, 2))
    eventually(lambda: (sony.right_trigger[0], sony.motors, sony.shown_seat) == (5, (0, 0), 1))
    sony.press(Button.NORTH)
    expect([game], 1, Button.NORTH)
    assert (game.look()["hotplugs"], system.virtual_pads()) == (hotplugs, pads)

    for device in (pad.parents[1] for pad in pads.values()):
        properties = [system.output(f"udevadm info {n}") for n in device.glob("input/*/event*")]
        (touchpad,) = (own for own in properties if "ID_INPUT_TOUCHPAD=1" in own)
        assert "LIBINPUT_IGNORE_DEVICE=1" in touchpad


def test_run_gives_one_game_other_pads_and_the_seats_stay(couch):
    # An earlier test's pad may have other numbers than a new one gets.
    couch.until(lambda state: not state.seat(1).part_nodes and not system.virtual_pads())
    pad = couch.join(couch.add("dualsense", A), 1)
    couch.virtual_pads()
    seats = couch.until(lambda state: state.seat(1).part_nodes).seats

    game = couch.keep(Game(3, wrapper=["padseatctl", "run", "--kind", "dualsense", "--"]))
    assert [own["type"] for own in game.look()["pads"]] == ["ps5"]
    game.process.stdin.close()
    assert game.process.wait() == 0
    assert facts(couch.virtual_pads()[1])[0] == "Microsoft X-Box 360 pad"

    game = couch.keep(Game(3, wrapper=["padseatctl", "run", "--direct", "--"]))
    assert len(game.nodes) == 1 and game.nodes[0] in pad.nodes
    restarted(couch, crash)
    assert (system.virtual_pads(), couch.hidden(pad), couch.is_grabbed(pad)) == ({}, [], False)
    couch.pull(game)
    eventually(lambda: couch.hidden(pad) == sorted(pad.nodes) and couch.is_grabbed(pad))
    couch.virtual_pads()
    couch.until(lambda state: state.seats == seats)
    refused = subprocess.run(
        ["padseatctl", "run", "--direct", "--", "true"],
        capture_output=True,
        **system.as_user("bob"),
    )
    assert (refused.returncode, b"active local user" in refused.stderr) == (1, True)


def test_a_stick_comes_to_rest_whether_or_not_a_button_changes_with_it(couch):
    pad = couch.join(couch.add(), 1)
    virtual = couch.virtual(1)
    press, release, push, let_go = (1, 305, 1), (1, 305, 0), (3, 0, 32767), (3, 0, 0)
    for there, back in (([push, press], [let_go]), ([push], [let_go, release])):
        pad.send(there)
        eventually(lambda: virtual.axis(0) == 32767)
        pad.send(back)
        eventually(lambda: virtual.axis(0) == 0)
