"""Spare buttons arrive in the programs that can bind them, and disturb no standard control."""

import pytest

from padseatd.client import Axis, Button
from padseatd.devices.hardware.models import MODELS
from tests.guest.programs.programs import KINDS, PROBES, SDL, Kind
from tests.guest.programs.test_programs import shows, start, sweep
from tests.guest.rig import system

COIN = 712
"""No layout names it, so it is the sixth spare: button 16, if the first is button 0."""
SHARE = 167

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


@pytest.mark.parametrize("spare", [SHARE, COIN], ids=["its own map", "our map"])
def test_kodi_has_a_map_for_the_pad(couch, spare):
    pad = join_with(couch, spare)
    program = start(couch, KODI, pad)
    pad.send([(1, spare, 1)])
    for button in Button:
        pad.press(button)
        shows(program, {1: {button.name.lower()}})
        pad.release(button)
    for axis in Axis:
        pad.move(axis, 1)
        name = axis.name.lower()
        shows(program, {1: {f"{name}+" if axis.is_trigger else f"{name[:-2]}stick"}})
        pad.move(axis, 0)
        shows(program, {})
