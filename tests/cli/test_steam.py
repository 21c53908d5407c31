"""What becomes of Steam's environment under `padseatctl run`."""

from dataclasses import replace

import pytest

from padseatd.cli.steam import IGNORED, MIRROR_SETTINGS, ONLY, without_steam_input
from tests.cli.test_doctor import DUALSENSE

MIRRORS, WHEEL, UNKNOWN = "0x28de/0x11ff", "0x046d/0xc24f", "0x1234/0x5678"
STEAM = dict.fromkeys(MIRROR_SETTINGS, "1") | {"SteamGameId": "7"}


@pytest.mark.parametrize(
    "pad",
    [
        *("0x045e/0x028e", "0x054C/0x0CE6", "0x54c/0xdf2", "0x054c/0x09cc", "0x057e/0x2009"),
        *("0x045e/0x0b13", "0x28de/0x1205", MIRRORS),
    ],
)
def test_pads_are_seen_and_mirrors_are_not_and_other_things_stay_ignored(pad):
    changed = without_steam_input(STEAM | {IGNORED: f"{WHEEL}, {pad},{UNKNOWN},"}, [])
    assert changed == {"SteamGameId": "7", IGNORED: f"{WHEEL},{UNKNOWN},{MIRRORS}"}


def test_an_unknown_model_is_seen_if_it_is_plugged_in_and_a_pad():
    pad = replace(DUALSENSE, vendor=0x1234, product=0x5678)
    environment = STEAM | {IGNORED: UNKNOWN}
    assert without_steam_input(environment, [pad])[IGNORED] == MIRRORS
    assert UNKNOWN in without_steam_input(environment, [replace(pad, kind="mouse")])[IGNORED]


def test_a_filter_that_lets_only_mirrors_through_goes():
    assert without_steam_input({ONLY: "0x28DE/0x11FF"}, []) == {IGNORED: MIRRORS}


@pytest.mark.parametrize("environment", [{}, {IGNORED: "0x057e/0x2009"}, {ONLY: "0x054c/0x0ce6"}])
def test_a_users_own_filter_outside_steam_is_kept(environment):
    assert without_steam_input(environment, [DUALSENSE]) == environment
