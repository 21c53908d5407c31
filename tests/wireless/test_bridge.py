"""An engine pairs a pad and switches it off, through the bridge."""

import pytest

from tests.cli.test_bridge import Engine
from tests.waiting import eventually

pytestmark = pytest.mark.slow

ADDRESS = "a0:ab:51:00:00:01"


def test_calls_go_on_while_a_window_is_open_and_its_stages_come_as_lines(daemon, bluez, start):
    engine = Engine(start("bridge"))
    assert engine.call("open_pairing", 600) is None
    assert engine.call("paired_pads") == []
    assert engine.call("close_pairing") is None
    eventually(lambda: bluez.calls[-1] == "Pairable=False", lambda: bluez.calls)

    bluez.in_pairing_mode(ADDRESS, "dualsense")
    eventually(lambda: engine.call("open_pairing") is None)
    engine.running.expect('"stage": "paired"')
    (pad,) = engine.call("paired_pads")
    assert pad["address"] == engine.lines("pairing")[-1]["address"]
    (device,) = daemon.snapshot.devices
    assert engine.call("assign", 1, device.id) is None
    assert engine.call("power_off", 1) is None
    assert daemon.snapshot.seat(1).link == "lost"
    assert (pad["seat"], engine.call("paired_pads")[0]["seat"]) == (None, 1)
