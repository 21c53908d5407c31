"""How often the daemon's components are told of a change."""

import asyncio
from contextlib import ExitStack

import pytest

from padseatd.daemon.app import Daemon, Hardware
from padseatd.daemon.configuration import Paths
from padseatd.devices.hardware.models import MODELS
from padseatd.devices.hardware.simulated import SimulatedBackend
from padseatd.relay.link import RelayLink


@pytest.fixture
async def daemon(tmp_path):
    daemon = Daemon(Paths(tmp_path / "none", tmp_path), Hardware(SimulatedBackend()), RelayLink())
    await daemon.start(bus=f"unix:path={tmp_path}/no-bus")
    await daemon.presenter.settled()
    daemon.fan_outs = []
    daemon.publish = daemon.fan_outs.append
    yield daemon
    daemon.stop()
    await asyncio.sleep(0)


@pytest.mark.parametrize(
    ("model", "parts", "most"), [("xbox360", [], 1), ("dualsense", ["motion", "touchpad"], 2)]
)
async def test_an_arrival_runs_the_fan_out_once_and_its_parts_once_more(daemon, model, parts, most):
    with ExitStack() as stack:
        stack.enter_context(daemon.hardware.backend.plug(MODELS[model], parts)[1])
        await daemon.discovery.settled(timeout=60)
        (controller,) = daemon.discovery.controllers.values()
        await controller.battery.done()
        await controller.grab.work.done()
        await daemon.presenter.settled()
        assert sorted(controller.parts) == parts
        assert 1 <= len(daemon.fan_outs) <= most


async def test_requests_for_a_refresh_merge(daemon):
    for _ in range(5):
        daemon.dispatcher.refresh()
    assert daemon.fan_outs == []
    await asyncio.sleep(0)
    daemon.dispatcher.flush()
    assert daemon.fan_outs == [[]]
