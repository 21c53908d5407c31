"""What a lost seat says about its return. test_invariants.py follows it in random rosters."""

from dataclasses import replace

import pytest

from padseatd.protocol.pad import Button
from padseatd.roster import seating, sessions
from padseatd.roster.settings import Gestures, Pin
from tests.roster.couch import DEFAULTS, HOST, HOUR, KEYBOARD, LEFT, PLAIN, A, B, C, Couch, pad

SONY = replace(A, pad_type="dualsense", bus=5)
XBOX = replace(PLAIN, pad_type="xbox360", bus=3, port="usb-1")
PLUG_IN = "Plug the pad in or switch it on"
SWITCH_ON = "Switch the pad on with its PS button"


def way(couch, seat):
    return couch.seat(seat, "returns_by", "return_hint")


@pytest.mark.parametrize(
    ("info", "settings", "by", "hint"),
    [
        (SONY, {}, "wake", SWITCH_ON),
        (XBOX, {}, "press", f"{PLUG_IN}, then press A"),
        (XBOX, {"pins": (Pin(2, port="usb-1"),)}, "wake", PLUG_IN),
        (XBOX, {"policy": "serial-only"}, "hold", f"{PLUG_IN}, then hold Start for 2 s"),
        (SONY, {"policy": "manual"}, "hold", f"{SWITCH_ON}, then hold Options for 2 s"),
        (
            SONY,
            {"policy": "manual", "gestures": Gestures(take_over=0)},
            "assign",
            "Run 'padseatctl assign 2 DEVICE'",
        ),
        (
            replace(KEYBOARD, pad_type="keyboard"),
            {"keyboard_mode": "split", "keyboard_always": True},
            "press",
            "Connect the keyboard again, then press the key for the bottom button",
        ),
    ],
)
def test_a_lost_seat_gives_the_easiest_way_in_its_own_pads_words(info, settings, by, hint):
    couch = Couch(**settings)
    couch.unplug(couch.join_all(C, info)[1])
    assert way(couch, 2) == (by, hint)
    assert couch.details("DeviceLost")["changes"]["seats"][0]["returns_by"] == by
    assert (couch.explanation("seat 2")["remedies"][0] == hint) == (by != "assign")


def test_only_a_lost_seat_has_a_way_back(couch):
    couch.unplug(couch.join_all(A, B)[1])
    couch.run(seating.unassign, 2)
    for seat in (1, 2, 3):
        assert couch.seat(seat, "returns_by", "return_hint", "expires_at") == ("", "", 0)


def test_the_way_follows_what_happens_to_the_other_seats_and_pads(couch):
    first, second = couch.join_all(XBOX, XBOX)
    couch.unplug(second)
    assert way(couch, 2) == ("press", f"{PLUG_IN}, then press A")
    couch.unplug(first)
    assert way(couch, 2) == ("hold", f"{PLUG_IN}, then hold Start and d-pad right for 2 s")
    couch.take_over(couch.plug(XBOX), Button.DPAD_UP)
    couch.plug(XBOX)
    assert way(couch, 2) == ("press", "Press A")


def test_a_sessions_policy_changes_the_way_while_it_lasts():
    couch = Couch(**DEFAULTS)
    couch.unplug(couch.join_all(C, SONY)[1])
    couch.open(reclaim_policy="manual")
    assert couch.details("SessionOpened")["changes"]["seats"][0]["returns_by"] == "hold"


def test_a_seat_that_no_gesture_reaches_needs_assign():
    couch = Couch(seats=6, policy="manual")
    pads = couch.join_all(*(pad(f"serial-{number}") for number in range(6)))
    couch.unplug(*pads[4:])
    assert [couch.seat(seat, "returns_by") for seat in (5, 6)] == ["hold", "assign"]
    couch.run(seating.assign, 6, spare := couch.plug(C))
    assert couch.seats[6] == spare


def test_a_pad_without_the_buttons_sends_its_player_to_another():
    couch = Couch(policy="manual")
    couch.unplug(*couch.join_all(A, LEFT))
    assert way(couch, 2) == ("hold", "Hold Start and d-pad right for 2 s on a pad without a seat")


def test_a_pair_wakes(couch):
    couch.unplug(couch.pair()[0])
    assert way(couch, 1) == ("wake", "Switch both Joy-Cons on")


def test_a_seat_says_when_it_expires_and_does_so_then(couch):
    couch.unplug(couch.join_all(A, B)[1])
    assert couch.seat(2, "expires_at") == couch.now.total + 2 * HOUR
    couch.open()
    assert couch.seat(2, "expires_at") == 0
    couch.run(sessions.set_options, HOST, {"expire_after": 30})
    couch.wait(couch.seat(2, "expires_at") - couch.now.total - 1)
    assert couch.seat(2, "link") == "lost"
    couch.wait(1)
    assert couch.seat(2, "link") == "empty"
