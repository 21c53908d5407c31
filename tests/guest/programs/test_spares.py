"""Spare buttons arrive in the programs that can bind them, and disturb no standard control."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

from padseatd.client import Button
from padseatd.devices.hardware.models import MODELS
from padseatd.install import manifest
from tests.guest.programs.programs import KINDS, PROBES, SDL, Kind
from tests.guest.programs.test_programs import COIN, shows, start, sweep
from tests.guest.rig import system

SHARE, CAPTURE = 167, 309

KODI = Kind(f"xvfb-run -a -s '-screen 0 320x240x24' python3 -I {PROBES}/kodi.py")
RETROARCH = KINDS["RetroArch udev"]
WITH_BINDING = {
    **{f"SDL{v}": (Kind(f"{SDL} {v} probe joystick"), "button16") for v in (2, 3)},
    "RetroArch udev": (
        Kind(f"{RETROARCH.command} --appendconfig /tmp/coin.cfg", has_guide=False),
        "select",
    ),
}


def join_with(couch, *keys):
    couch.virtual_pads(0)  # The last test's pad may have had spares.
    pad = couch.join(couch.add(keys=MODELS["xbox360"].description.keys | {*keys}), 1)
    couch.virtual_pads(1)
    return pad


@pytest.mark.parametrize("name", WITH_BINDING)
def test_a_spare_can_be_bound(couch, name):
    system.run("""echo 'input_player1_select_btn = "16"' >/tmp/coin.cfg""")
    (kind, shown), pad = WITH_BINDING[name], join_with(couch, COIN)
    program = start(couch, kind, pad)
    pad.send([(1, COIN, 1)])
    shows(program, {1: {shown}})


def test_share_reaches_sdl_on_a_pad_without_further_spares(couch):
    pad = join_with(couch, SHARE)
    program = start(couch, Kind(f"{SDL} 3 probe joystick"), pad)
    pad.send([(1, SHARE, 1)])
    shows(program, {1: {"button11"}})


@pytest.mark.parametrize("name", [name for name in KINDS if "bubblewrap" not in name])
def test_the_standard_controls_are_the_same_while_a_spare_is_held(couch, name):
    pad = join_with(couch, COIN)
    program = start(couch, KINDS[name], pad)
    pad.send([(1, COIN, 1)])
    sweep(program, pad, 1)


@pytest.mark.parametrize("name", ["GLFW", "Godot 3"])
def test_capture_presses_no_standard_button(couch, name):
    """These two take a plain virtual pad's Share key for South."""
    couch.virtual_pads(0)
    pad = couch.join(couch.add("switch-pro"), 1)
    couch.virtual_pads(1)
    program = start(couch, KINDS[name], pad)
    pad.send([(1, CAPTURE, 1)])
    pad.press(Button.EAST)
    shows(program, {1: {"east"}})


@pytest.mark.parametrize("spare", [SHARE, COIN], ids=["its own map", "our map"])
def test_kodi_has_a_map_for_the_pad(couch, spare):
    pad = join_with(couch, spare)
    program = start(couch, KODI, pad)
    pad.send([(1, spare, 1)])
    for button in Button:
        pad.press(button)
        shows(program, {1: {button.name.lower()}})
        pad.release(button)


def test_our_map_for_kodi_has_the_features_of_its_own():
    """Its log does not show a stick's motion, so this is what covers the axes."""

    def features(path):
        controller = ElementTree.parse(path).find(".//controller[@id='game.controller.default']")
        return {
            feature.get("name"): (feature.attrib, {way.tag: way.attrib for way in feature})
            for feature in controller
        }

    ours = Path("/", manifest.KODI_MAP_IN_USR)
    assert features(ours) == features(ours.with_name("Microsoft_X-Box_360_pad_11b_8a.xml"))
