"""status, devices, events and explain."""

import json
import signal
from dataclasses import replace

import pytest

from padseatd.client import Button, FrameClient
from padseatd.devices.hardware.models import MODELS
from tests.cli.running import seated
from tests.waiting import DEADLINE, eventually


def test_status_json_lists_every_seat(daemon, ctl):
    seated(daemon)
    seated(daemon, "dualsense").unplug()
    status, snapshot = ctl("status", "--json").json, daemon.snapshot
    assert (status["revision"], status["lead"], status["session"]) == (snapshot.revision, 1, None)
    keys = ("seat", "player", "link", "dropped_out", "available")
    assert [tuple(seat[key] for key in keys) for seat in status["seats"]] == [
        (1, snapshot.seat(1).player, "connected", False, True),
        (2, snapshot.seat(2).player, "lost", False, False),
        (3, None, "empty", False, False),
        (4, None, "empty", False, False),
    ]


def test_status_says_how_a_lost_seat_returns_and_how_long_it_waits(daemon, ctl):
    seated(daemon)
    seated(daemon).unplug()
    hint = "Plug the pad in or switch it on, then press A"
    present, lost, *_ = ctl("status", "--json").json["seats"]
    assert [present[key] for key in ("returns_by", "return_hint", "expires_in")] == [None] * 3
    assert (lost["returns_by"], lost["return_hint"]) == ("press", hint)
    assert 7200 - DEADLINE < daemon.snapshot.seat(2).expires_in <= lost["expires_in"] <= 7200
    assert f"Seat 2 is waiting for another 120 min. {hint}." in ctl("status").out


def test_status_is_the_default_and_shows_session_and_waiting_pads(daemon, ctl):
    pad, waiting = seated(daemon, "dualsense", battery=80), daemon.plug()
    with FrameClient(daemon.address) as game:
        game.submit(game.client.open_session("Karts")).result()
        lines = ctl().out.splitlines()
        assert ctl("status", "--json").json["session"]["name"] == "Karts"
    row = f"1 connected {pad.id} DualSense Wireless Controller 80% lead"
    assert " ".join(lines[1].split()) == row
    assert lines[5] == "Session: Karts (setup)"
    assert lines[6].startswith(f"Without a seat: {waiting.id} (Microsoft X-Box 360 pad)")


def test_devices_json_says_which_can_join(daemon, ctl):
    pads = [seated(daemon), daemon.plug("mouse"), daemon.plug("keyboard")]
    listed = ctl("devices", "--json").json
    assert [(d["id"], d["kind"], d["eligible"], d["seat"]) for d in listed] == [
        (pads[0].id, "gamepad", True, 1),
        (pads[1].id, "mouse", False, None),
        (pads[2].id, "keyboard", False, None),
    ]
    assert listed[0]["name"] == "Microsoft X-Box 360 pad"
    assert listed[0]["node"] == daemon.snapshot.devices[0].node


def test_devices_lists_the_controls_that_are_spares(daemon, ctl):
    daemon.plug()
    assert "SPARE" not in ctl("devices").out
    snes = daemon.plug("snes")
    spares = ["spare6=BTN_BASE", "spare7=BTN_BASE2"]
    assert [device["spares"] for device in ctl("devices", "--json").json] == [[], spares]
    assert ctl("devices").out.splitlines()[-1].split() == [snes.id, *spares]


def test_serials_are_shown_only_on_request(daemon, ctl):
    daemon.plug("dualsense", serial="A8:C9:FB:00:00:07")
    assert "a8:c9" not in (ctl("devices").out + ctl("devices", "--json").out).lower()
    assert "a8:c9:fb:00:00:07" in ctl("devices", "--identity").out


def test_a_device_name_cannot_act_on_the_terminal(daemon, ctl):
    xbox = MODELS["xbox360"]
    seated(daemon, replace(xbox, description=replace(xbox.description, name="a\x1b[2J\nb")))
    for command in ("status", "devices", "explain"):
        assert r"a\x1b[2J\nb" in ctl(command).out


def test_events_json_is_one_object_a_line_as_it_happens(daemon, start):
    events = start("events", "--json")
    pad = seated(daemon)
    levels = iter(range(10**6))
    eventually(lambda: pad.set_battery(50 + next(levels) % 40) or events.out, "it listens")
    player = daemon.snapshot.seat(1).player
    pad.unplug()
    event = json.loads(events.expect("DeviceLost"))
    assert set(event) == {"revision", "event", "seat", "player", "details"}
    assert (event["event"], event["seat"], event["player"]) == ("DeviceLost", 1, player)
    assert event["details"]["reason"]
    result = events.finish(by=signal.SIGINT)
    assert (result.status, result.err) == (130, "")


def test_explain_names_the_candidates_and_the_way_in(daemon, ctl):
    assert ctl("explain").out.startswith("No pad is connected")
    for pad in [seated(daemon), seated(daemon)]:
        pad.unplug()
    back = daemon.plug()
    back.tap(Button.SOUTH)
    text = ctl("explain").out
    assert "Join would be refused: it could be the lost pad of seat 1 or 2" in text
    assert f"hold Start and d-pad right for 2 s, or run 'padseatctl assign 2 {back.id}'" in text
    assert [e["action"] for e in ctl("explain", "--json").json] == ["refuse", "wait", "wait"]


@pytest.mark.slow
def test_events_with_snapshot_begins_with_the_state_and_follows_a_restart(daemon, start):
    seated(daemon)
    events = start("events", "--json", "--snapshot")
    assert json.loads(events.expect("Resynced"))["snapshot"]["seats"][0]["link"] == "connected"
    daemon.kill()
    assert json.loads(events.expect("Disconnected"))["event"] == "Disconnected"
    daemon.start()
    assert json.loads(events.expect("Resynced"))["snapshot"]["seats"][0]["link"] == "lost"
