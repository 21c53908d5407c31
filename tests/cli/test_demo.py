"""padseatd --demo."""

import os
import signal

import pytest

from padseatd.client import Button, FrameClient
from padseatd.protocol import names
from tests.waiting import eventually

pytestmark = pytest.mark.slow


def test_the_demo_tells_its_story_and_ends(start):
    status, out, err = start("--demo", module="padseatd").finish()
    assert (status, err) == (0, "")
    assert (out.count("PlayerJoined"), out.count("DeviceLost")) == (4, 4)
    assert out.count("DeviceRegained") == 5 and "swapped by gesture" in out
    assert "JoinRefused" in out and "PlayerRejoined" in out
    assert [line.split()[1] for line in out.splitlines()[-4:]] == ["connected"] * 4


def test_the_demo_can_stay_for_clients_and_cleans_up(start, ctl):
    demo = start("--demo", "--stay", module="padseatd")
    address = demo.expect("PADSEATD_BUS=").strip().partition("=")[2]
    seats = ctl("status", "--json", "--bus", address).json["seats"]
    assert [seat["available"] for seat in seats] == [True] * 4
    assert ctl("--bus", address, "swap", 1, 2).status == 0
    demo.expect("SeatsSwapped")
    with FrameClient(address) as game:
        for seat, other_is_heard in ((2, True), (1, False)):
            device = game.poll().snapshot.seat(seat).device
            unplug = game.client.call(names.ROOT, names.SIMULATOR, "Unplug", "s", device)
            game.submit(unplug).result()
            demo.expect("DeviceLost")
            if other_is_heard:
                game.poll()
                eventually(lambda: Button.WEST in game.poll().pads[1].pressed)
    assert ctl("--bus", address, "swap", 3, 4).status == 0
    demo.expect("SeatsSwapped")
    result = demo.finish(by=signal.SIGINT)
    assert (result.status, result.err) == (0, "")
    assert not os.path.exists(address.removeprefix("unix:path="))
