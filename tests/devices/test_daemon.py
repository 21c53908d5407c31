"""What a controller makes of its device, in the whole daemon."""

import asyncio
import io
import socket
import threading
from dataclasses import replace

import pytest

from padseatd.client import Axis, Button, FrameClient
from padseatd.daemon.app import Daemon, Hardware
from padseatd.daemon.configuration import Paths
from padseatd.devices.hardware.backend import UNREPORTED, Battery
from padseatd.devices.hardware.simulated import SimulatedBackend
from padseatd.devices.layouts.mappings import Mappings
from padseatd.formats.replay import replay
from padseatd.protocol.input_event import EV_ABS, EV_KEY
from padseatd.relay.link import RelayLink
from padseatd.roster import seating
from padseatd.testing import SimulatedDaemon
from tests.bus.callers import until
from tests.cli.running import Running
from tests.devices.catalogue import PADS, XBOX_KEYS, device
from tests.waiting import DEADLINE, eventually

pytestmark = pytest.mark.slow

UNKNOWN = device("Acme Pad", keys=XBOX_KEYS, axes="0-5")


@pytest.fixture
async def daemon(tmp_path):
    paths = Paths(tmp_path / "none.toml", tmp_path)
    daemon = Daemon(paths, Hardware(SimulatedBackend()), RelayLink())
    await daemon.start(bus=f"unix:path={tmp_path}/no-bus")
    sockets = []

    async def plug(node):
        hardware, theirs = daemon.hardware.backend.plug(node, [])
        sockets.append(theirs)
        await until(lambda: daemon.ledger.device_with_key(hardware.node.key))
        return hardware, daemon.discovery.controllers[hardware.node.key]

    daemon.plug = plug
    yield daemon
    daemon.stop()
    await asyncio.sleep(0)
    for theirs in sockets:
        theirs.close()


@pytest.mark.parametrize("occasion", ["reload", "save"])
async def test_pads_are_served_while_a_file_of_mappings_is_read(
    daemon, tmp_path, monkeypatch, occasion
):
    reading, plugged, waits = threading.Event(), threading.Event(), []

    def read_slowly(mappings, path):
        reading.set()
        waits.append(plugged.wait(DEADLINE))

    monkeypatch.setattr(Mappings, "add_file", read_slowly)
    (tmp_path / "mappings.txt").touch()
    line, configuration = f"{'03' + '0' * 30},Pad,a:b0", daemon.configuration
    work = configuration.reload() if occasion == "reload" else configuration.save_mapping(line)
    task = asyncio.create_task(work)
    await until(reading.is_set)
    await daemon.plug(UNKNOWN)
    plugged.set()
    await task
    assert waits == [True]


async def test_a_serial_that_xone_fills_in_late_still_reclaims_its_seat(daemon):
    backend, node = daemon.hardware.backend, PADS["xone"].node
    _, first = await daemon.plug(replace(node, uniq="3032363030303839"))
    daemon.dispatcher.run(seating.assign, 2, first.device.id)
    backend.unplug(first.key)
    hardware, again = await daemon.plug(node)
    assert not again.is_seated
    backend._nodes[again.key] = replace(hardware.node, uniq="3032363030303839")
    await until(lambda: again.is_seated)
    assert [player.seat for player in daemon.ledger.players] == [2]


async def test_a_battery_that_starts_unknown_is_asked_again(daemon):
    hardware, pad = await daemon.plug(PADS["switch pro"].node)
    hardware.charge = UNREPORTED
    pad.battery.request()
    await pad.battery.done()
    hardware.charge = Battery(75, False)
    pad.beat(read_battery=True)
    await until(lambda: pad.device.battery == 75)


def test_a_guessed_pad_with_odd_triggers_and_a_worn_stick_can_leave_and_replays():
    config = 'gestures.leave_hold = 0.2\n[[pad]]\nmatch = "acme*"\ndead_zone = 60'
    with SimulatedDaemon(config) as daemon, FrameClient(daemon.address) as seats:
        daemon.join()
        pad = daemon.plug(UNKNOWN, state=[(EV_ABS, code, 128) for code in range(6)])
        _, listing, _ = Running("--bus", daemon.address, "devices").finish()
        assert [line.count("is a guess") for line in listing.splitlines()[:3]] == [0, 0, 1]
        assert "kernel is a convention" in listing
        assert "left_trigger and right_trigger did not rest at zero" in listing
        with seats.submit(seats.client.open_recording()).result() as channel:
            pad.tap(Button.SOUTH)
            pad.move(Axis.LEFT_X, 0.5)
            pad.press(Button.SELECT)
            eventually(lambda: daemon.snapshot.seat(2).link == "empty")
            channel.shutdown(socket.SHUT_WR)
            channel.setblocking(True)
            replayed = replay(io.BytesIO(b"".join(iter(lambda: channel.recv(1 << 16), b""))))
    assert replayed.agrees
    assert [e.name for _, e in replayed.events if e.seat == 2] == ["PlayerJoined", "PlayerLeft"]


def test_a_joy_con_keeps_its_dead_zone_as_half_of_a_pair():
    config = '[[pad]]\nmatch = "057e:2006"\ndead_zone = 40'
    with SimulatedDaemon(config) as daemon, FrameClient(daemon.address) as seats:
        left, right = (daemon.plug(PADS[f"{side} joy-con"].node) for side in ("left", "right"))
        for down in (1, 0):
            left.send([(EV_KEY, 310, down)])
            right.send([(EV_KEY, 311, down)])
        eventually(lambda: daemon.snapshot.seat(1).available)
        left.send([(EV_ABS, 0, 9000)])
        right.send([(EV_ABS, 3, 9000)])
        eventually(lambda: (pad := seats.poll().pads.get(1)) and pad.state.right_x)
        assert seats.poll().pads[1].state.left_x == 0
        left.send([(EV_ABS, 0, 32767)])
        eventually(lambda: seats.poll().pads[1].state.left_x == 32767)
