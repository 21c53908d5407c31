"""What real SDL programs, run by an ordinary logged-in user, see."""

import os
import subprocess
from pathlib import Path

import pytest

from padseatd.client import Axis, Button
from padseatd.devices.node import Range
from padseatd.outputs.uinput import PLACEHOLDER, Uinput
from padseatd.protocol.pad import button_names
from tests.guest.rig import system
from tests.guest.rig.couch import MAPPINGS, Reader
from tests.guest.rig.system import Game
from tests.guest.rig.uhid import DualSense, GenericPad
from tests.guest.rig.uinput import UinputDevice
from tests.waiting import eventually

pytestmark = pytest.mark.usefixtures("alice")

A, B = "a8:c9:fb:00:00:0a", "a8:c9:fb:00:00:0b"
STICK = Range(0, 255, 0, 15)

# Each pad's own codes, from the kernel's drivers and SDL's community table.
XBOX_KEYS = dict(zip([304, 305, 307, 308, 310, 311, 314, 315, 316, 317, 318], Button, strict=False))
XBOX = [((1, code, 1), (1, code, 0), button) for code, button in XBOX_KEYS.items()] + [
    ((3, 17, -1), (3, 17, 0), Button.DPAD_UP),
    ((3, 17, 1), (3, 17, 0), Button.DPAD_DOWN),
    ((3, 16, -1), (3, 16, 0), Button.DPAD_LEFT),
    ((3, 16, 1), (3, 16, 0), Button.DPAD_RIGHT),
]
SNES_KEYS = {
    **{288: Button.NORTH, 289: Button.EAST, 290: Button.SOUTH, 291: Button.WEST},
    **{
        292: Button.LEFT_SHOULDER,
        293: Button.RIGHT_SHOULDER,
        296: Button.SELECT,
        297: Button.START,
    },
}
SNES = [((1, code, 1), (1, code, 0), button) for code, button in SNES_KEYS.items()] + [
    ((3, 1, 0), (3, 1, 127), Button.DPAD_UP),
    ((3, 1, 255), (3, 1, 127), Button.DPAD_DOWN),
    ((3, 0, 0), (3, 0, 127), Button.DPAD_LEFT),
    ((3, 0, 255), (3, 0, 127), Button.DPAD_RIGHT),
]


def seat_nodes(couch, count=None):
    return [system.event_node(device) for device in couch.virtual_pads(count).values()]


def expect(games, seat, buttons=0, axes=(0,) * 6):
    """Every game shows this on the seat's pad, and nothing on the others."""

    def matches(game):
        for number, pad in enumerate(game.look()["pads"], 1):
            wanted = (button_names(buttons), axes) if number == seat else ([], (0,) * 6)
            near = all(abs(a - b) <= 260 for a, b in zip(pad["axes"], wanted[1], strict=True))
            if pad["buttons"] != sorted(wanted[0]) or not near:
                return False
        return True

    for game in games:
        eventually(lambda game=game: matches(game), lambda game=game: (buttons, axes, game.look()))


@pytest.mark.core
def test_sdl_sees_exactly_the_seats_and_reads_every_control(couch):
    xbox = couch.join(couch.plug(UinputDevice()), 1)
    sony = couch.join(couch.plug(DualSense(A)), 2)
    snes = couch.join(couch.plug(UinputDevice("snes")), 3)
    snes.send([(3, 0, 127), (3, 1, 127)])  # A real pad's first report.
    nodes = seat_nodes(couch)
    games = [couch.keep(Game(version)) for version in (2, 3)]
    for game in games:
        assert [(pad["player"], pad["node"]) for pad in game.look()["pads"]] == list(
            enumerate(nodes)
        )

    for seat, pad, controls in ((1, xbox, XBOX), (3, snes, SNES)):
        for down, up, button in controls:
            pad.send([down])
            expect(games, seat, button)
            pad.send([up])
    for button in Button:
        sony.press(button)
        expect(games, 2, button)
        sony.release(button)
    for axis, code in zip(Axis, (0, 1, 3, 4, 2, 5), strict=True):
        for end in (1,) if axis.is_trigger else (1, -1):
            axes = [32767 * end * (other is axis) for other in Axis]
            xbox.send([(3, code, 255 if axis.is_trigger else 32767 * end)])
            expect(games, 1, axes=axes)
            xbox.send([(3, code, 0)])
            sony.move(axis, end)
            expect(games, 2, axes=axes)
            sony.move(axis, 0)


def test_running_games_notice_nothing_while_pads_come_and_go(couch):
    a = couch.join(couch.plug(DualSense(A)), 1)
    b = couch.join(couch.plug(UinputDevice()), 2)
    couch.plug(GenericPad(B))
    nodes = seat_nodes(couch)
    games = [couch.keep(Game(version)) for version in (2, 3)]
    before = [game.look()["hotplugs"] for game in games]
    second = couch.keep(Reader(nodes[1]))
    for _ in range(20):
        b.press(Button.EAST)
        couch.unplug(a)
        b.release(Button.EAST)
        a = couch.plug(DualSense(A))
    eventually(lambda: second.keys == [(305, 1), (305, 0)] * 20, lambda: second.keys)
    couch.do(couch.client.swap(1, 2))
    a.press(Button.NORTH)
    expect(games, 2, Button.NORTH)
    assert [game.look()["hotplugs"] for game in games] == before
    listed = (
        event.details["changes"].get("devices", ()) for event in couch.events("DevicesChanged")
    )
    assert {device["kind"] for devices in listed for device in devices} == {"gamepad"}
    for game in games:
        assert game.nodes == nodes
        held = {os.readlink(fd) for fd in Path(f"/proc/{game.process.pid}/fd").iterdir()}
        assert not held & set(a.nodes)


def test_seats_are_in_order_despite_gaps_in_the_numbers(couch):
    couch.configure('virtual_pads = "on-join"')
    couch.virtual_pads(0)
    fillers = [Uinput.create(os.open("/dev/uinput", os.O_RDWR), PLACEHOLDER) for _ in range(4)]
    couch.keep(fillers.pop(1))
    running = [couch.keep(Game(version)) for version in (2, 3)]
    for seat in range(1, 5):
        couch.join(couch.plug(UinputDevice()), seat)
        couch.virtual_pads(seat)
        if fillers:
            fillers.pop().destroy()  # Each gap is below the seats so far, and below the last gap.
    nodes = seat_nodes(couch)
    for game in [*running, *(couch.keep(Game(version)) for version in (2, 3))]:
        eventually(lambda game=game: game.nodes == nodes, game.look)
        assert [pad["player"] for pad in game.look()["pads"]] == [0, 1, 2, 3]


def test_a_pc_without_pads_shows_none(couch):
    pad = couch.plug(UinputDevice())
    (virtual,) = couch.virtual_pads().values()
    assert (virtual / "phys").read_text() == "padseatd/seat1\n"
    couch.unplug(pad)
    couch.virtual_pads(0)
    assert couch.keep(Game(2)).nodes == []


def test_an_exempt_pad_and_an_unmapped_pad_work_as_before_beside_the_seats(couch):
    couch.configure('[devices]\nexempt = ["045e:028e"]')
    couch.join(couch.plug(DualSense(A)), 1)
    nodes = seat_nodes(couch)
    games = [couch.keep(Game(version)) for version in (2, 3)]
    exempt = couch.plug(UinputDevice())
    unmapped = couch.plug(UinputDevice("snes", name="Mystery", vendor=0x1209, product=0x7777))
    assert not couch.device(exempt).managed
    assert couch.device(unmapped).cause == "unmapped"
    for game in games:
        eventually(
            lambda game=game: set(game.nodes) == {*nodes, exempt.node, unmapped.node}, game.look
        )
    reader = couch.keep(Reader(unmapped.node))
    exempt.press(Button.SOUTH)
    unmapped.send([(1, 290, 1)])
    for game in games:
        eventually(
            lambda g=game: (
                [p.get("buttons") for p in g.look()["pads"] if p["node"] == exempt.node]
                == [["south"]]
            )
        )
    assert reader.keys == [(290, 1)]
    assert not {exempt.node, unmapped.node} & system.open_nodes()


ODD_PAD = {
    "name": "Odd Pad",
    "vendor": 0x1209,
    "product": 0x0DD0,
    "keys": frozenset([158, 288, 289, 290, 291, 704]),
    "ranges": (
        *((code, STICK) for code in (0, 1, 2, 5, 6)),
        *((code, Range(-1, 1)) for code in (16, 17, 18, 19)),
    ),
}
ODD_LINE = (
    "0300000009120000d00d000010010000,Odd Pad,a:b1,b:b4,back:b5,x:+a4,y:-a4,dpup:h1.1,dpdown:h1.4,"
    "dpleft:h1.8,dpright:h1.2,leftx:a1,lefty:a0~,-rightx:h0.8,+rightx:h0.2,-righty:b2,+righty:b3,"
    "lefttrigger:+a2,righttrigger:-a2,start:b0,platform:Linux,"
)


@pytest.mark.parametrize("version", [2, 3])
def test_we_read_a_mapping_as_sdl_does(couch, version):
    MAPPINGS[0].write_text(ODD_LINE)
    couch.configure('virtual_pads = "off"')
    pad = couch.plug(UinputDevice("snes", **ODD_PAD))
    pad.send([(3, code, 128) for code in (0, 1, 2, 5, 6)])
    couch.do(couch.client.assign(1, pad.id))
    couch.virtual_pads(0)
    game = couch.keep(Game(version, SDL_GAMECONTROLLERCONFIG=ODD_LINE))
    moves = [((1, code, 1), (1, code, 0)) for code in sorted(ODD_PAD["keys"])]
    moves += [((3, code, v), (3, code, 128)) for code in (0, 1, 2, 6) for v in (0, 20, 235, 255)]
    moves += [((3, code, v), (3, code, 0)) for code in (16, 18, 19) for v in (-1, 1)]
    for there, back in moves:
        for event in (there, back):
            sequence = couch.input(1).sequence
            pad.send([event])
            eventually(lambda sequence=sequence: couch.input(1).sequence > sequence, event)
            ours = couch.input(1)
            expect([game], 1, ours.buttons, [getattr(ours, axis.name.lower()) for axis in Axis])


def test_the_wizard_maps_an_unknown_pad_and_it_is_in_effect_at_once(couch):
    pad = couch.plug(UinputDevice("snes", name="Mystery", vendor=0x1209, product=0x7777))
    pad.send([(3, 0, 128), (3, 1, 128)])
    answers = {"south": (1, 291, 1, 0), "west": (1, 288, 1, 0), "dpad_up": (3, 1, 0, 128)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["padseatctl", "map"], **pipes, **system.as_user("alice")) as wizard:
        for line in wizard.stdout:
            if "[" not in line:
                continue
            if answer := answers.pop(line.partition("[")[2].partition("]")[0], None):
                for value in answer[2:]:
                    pad.send([(*answer[:2], value)])
            else:
                print(file=wizard.stdin, flush=True)
    assert (wizard.returncode, answers) == (0, {})
    couch.until(lambda _: couch.device(pad).eligible)
    for event in [(1, 291, 1), (1, 291, 0)]:
        pad.send([event])
    couch.until_seated(pad, 1)
    pad.send([(1, 288, 1), (3, 1, 0)])
    eventually(lambda: couch.input(1).buttons == Button.WEST | Button.DPAD_UP)
    eventually(lambda: not system.can_open("alice", pad.nodes), "it is hidden now")
