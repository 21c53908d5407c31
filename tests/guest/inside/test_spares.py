"""Spare buttons on the kernel's own virtual pads."""

import fcntl
import json
from pathlib import Path

import pytest

from padseatd.client import Button
from padseatd.devices.hardware.models import MODELS
from tests.guest.inside.test_service import crash, restarted
from tests.guest.rig import system
from tests.guest.rig.system import Game
from tests.waiting import eventually

pytestmark = pytest.mark.usefixtures("alice")

XBOX_KEYS = MODELS["xbox360"].description.keys
SHARE, PADDLES, OTHERS = 167, [549, 548, 551, 550], list(range(712, 739))
JSIOCGBUTTONS = 0x80016A12


def js_buttons(device):
    """The count by which Kodi looks for a map."""
    (node,) = device.glob("js*")
    with Path("/dev/input", node.name).open("rb") as js:
        return fcntl.ioctl(js, JSIOCGBUTTONS, b"\0")[0]


def tap(pad, code):
    pad.send([(1, code, 1)])
    pad.send([(1, code, 0)])


@pytest.mark.parametrize("kind", ["xbox", "classic"])
def test_every_spare_comes_out_in_order(couch, kind):
    couch.virtual_pads(0)  # An earlier test's pad would be remade, with spare buttons.
    couch.configure(f'virtual_pad_kind = "{kind}"')
    pad = couch.join(couch.add(keys=XBOX_KEYS | {SHARE, *PADDLES, *OTHERS}), 1)
    virtual = couch.virtual(1)
    for number, code in enumerate([SHARE, *PADDLES, *OTHERS]):
        tap(pad, code)
        wanted = [(704 + number, 1), (704 + number, 0)]
        eventually(lambda wanted=wanted: virtual.keys[-2:] == wanted, lambda: virtual.keys)
    assert (len(virtual.keys), js_buttons(couch.virtual_pads()[1])) == (64, 43)
    if kind == "xbox":
        pad.send([(1, OTHERS[0], 1)])
        eventually(lambda: virtual.device.active_keys() == [709])
        before = system.virtual_pads()
        restarted(couch, crash)
        tap(pad, OTHERS[0])
        tap(pad, OTHERS[1])
        eventually(lambda: virtual.keys[-1] == (710, 0), lambda: virtual.keys)
        assert (virtual.device.active_keys(), system.virtual_pads()) == ([], before)


def test_the_default_pad_has_share_and_still_counts_as_an_xbox_360_pad(couch):
    couch.virtual_pads(0)  # The last test's pad may have had spares.
    pad = couch.join(couch.add(keys=XBOX_KEYS | {SHARE}), 1)
    virtual, device = couch.virtual(1), couch.virtual_pads()[1]
    tap(pad, SHARE)
    eventually(lambda: virtual.keys == [(SHARE, 1), (SHARE, 0)], lambda: virtual.keys)
    assert js_buttons(device) == 11
    entries = Path("/proc/bus/input/devices").read_text().split("\n\n")
    (entry,) = (text for text in entries if f"/{device.name}\n" in text)
    assert "kbd" not in entry, "the console would be told of every frame"


@pytest.mark.parametrize(("kind", "kept"), [("xbox", [2, 3]), ("classic", [])])
def test_a_swap_goes_unnoticed_and_a_press_then_brings_the_spares(couch, kind, kept):
    couch.virtual_pads(0)
    couch.configure(f'virtual_pad_kind = "{kind}"')
    for seat in (1, 2):
        couch.join(couch.add(), seat)
        couch.virtual(seat)
    stick = couch.join(couch.add(keys=XBOX_KEYS | {OTHERS[0]}), 3)
    before, virtual = couch.virtual_pads(), couch.virtual(1)
    nodes = [system.event_node(device) for device in before.values()]
    couch.do(couch.client.swap(1, 3))
    stick.tap(Button.EAST)
    eventually(lambda: virtual.keys == [(305, 1), (305, 0)], lambda: virtual.keys)
    assert couch.virtual_pads() == before

    couch.forget()
    stick.send([(1, OTHERS[0], 1)])
    eventually(lambda: system.virtual_pads().get(1, before[1]) != before[1], "it is made again")
    after, virtual = couch.virtual_pads(), couch.virtual(1)
    eventually(lambda: virtual.device.active_keys() == [709], "the spare that is still held")
    assert [seat for seat in after if after[seat] == before[seat]] == kept
    assert [system.event_node(device) for device in after.values()] == nodes or not kept
    changes = (event.details["changes"] for event in couch.events("DevicesChanged"))
    seats = [seat for change in changes for seat in change.get("seats", [])]
    assert {seat["seat"] for seat in seats if not seat["nodes"]} == {1, 2, 3} - set(kept)
    report = json.loads(system.output("padseatctl doctor --json || true"))
    for family in ("sdl", "udev", "glfw"):
        assert [entry["seat"] for entry in report["orders"][family]] == [1, 2, 3], report


def test_pads_that_no_program_has_open_all_get_the_spares_that_one_pad_needs(couch):
    couch.virtual_pads(0)
    couch.join(couch.add(), 1)
    assert js_buttons(couch.virtual_pads()[1]) == 11
    couch.add(keys=XBOX_KEYS | {OTHERS[0]})
    assert [js_buttons(device) for device in couch.virtual_pads(2).values()] == [43, 43]


def test_a_pad_with_a_trackball_is_left_to_games(couch):
    pad = couch.add(relative=frozenset([0, 1]))
    assert (couch.device(pad).managed, couch.hidden(pad)) == (False, [])


def test_the_dualsense_kind_has_share_on_its_mute_button(couch):
    couch.configure('virtual_pad_kind = "dualsense"')
    pad = couch.join(couch.add(keys=XBOX_KEYS | {SHARE}), 1)
    couch.virtual_pads()
    game = couch.keep(Game(3))
    eventually(lambda: [own["type"] for own in game.look()["pads"]] == ["ps5"], game.look)
    pad.send([(1, SHARE, 1)])
    pad.press(Button.EAST)

    def held():
        (seen,) = game.look()["pads"]
        return seen["buttons"], seen["share"]

    eventually(lambda: held() == (["east"], True), held)
