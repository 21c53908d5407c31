"""Ten thousand of everything. These two are about the daemon, so one bus is enough."""

import asyncio
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing
from itertools import pairwise
from pathlib import Path

import pytest

from padseatd.client import Client
from padseatd.devices.hardware.models import MODELS
from padseatd.devices.node import description_to_dict
from padseatd.protocol.input_event import EV_KEY, pack_frame
from padseatd.protocol.names import MANAGER, NAME, ROOT, seat_path
from padseatd.system import journal
from padseatd.transport.connection import Connection
from tests.bus.buses import DbusDaemon
from tests.bus.callers import AVAILABLE, Caller, read_record, until
from tests.bus.gauges import MB, descriptors, memory, processes
from tests.waiting import eventually

COUNT = 10_000
PAD = MODELS["dualsense"]
DESCRIPTION = description_to_dict(PAD.description)
TAP_SOUTH = [pack_frame([(EV_KEY, 304, down)]) for down in (1, 0)]

pytestmark = [pytest.mark.endurance, pytest.mark.timeout(1200)]


class BareDaemon:
    """SimulatedDaemon has a client of its own, which would decode every event in this process."""

    def __init__(self, folder, bus):
        self.address, self._log = bus.address, folder / "log"
        command = [sys.executable, "-m", "padseatd", "--simulate", "--bus", bus.address]
        command += ["--config", os.devnull]
        own = dict.fromkeys(["RUNTIME_DIRECTORY", "STATE_DIRECTORY"], str(folder))
        with self._log.open("w") as log:
            self.process = subprocess.Popen(command, env=os.environ | own, stderr=log)
        eventually(lambda: "is ready" in self.log, lambda: self.log)

    @property
    def log(self):
        return self._log.read_text()


@pytest.fixture
def daemon():
    DbusDaemon.require()
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name, ExitStack() as stack:
        bus = DbusDaemon(Path(name))
        bus.start()
        stack.callback(bus.stop)
        daemon = BareDaemon(Path(name), bus)
        stack.enter_context(daemon.process)
        stack.callback(daemon.process.kill)
        yield daemon
        assert daemon.process.poll() is None and "Traceback" not in daemon.log, daemon.log


async def plug(caller, serial):
    return await caller.manager("Plug", DESCRIPTION, {"driver": PAD.driver, "serial": serial})


def serial_for(number):
    return f"a8:c9:fb:01:{number >> 8:02x}:{number & 255:02x}"


def patched(snapshot, revision, changes):
    """The reference's rules for a mirror, with no second snapshot to cover a mistake."""
    assert revision == snapshot["revision"] + 1
    seats = {seat["seat"]: seat for seat in (*snapshot["seats"], *changes.get("seats", ()))}
    devices = {each["id"]: each for each in (*snapshot["devices"], *changes.get("devices", ()))}
    for gone in changes.pop("removed_devices", ()):
        del devices[gone]
    lists = {"seats": list(seats.values()), "devices": list(devices.values())}
    return snapshot | changes | lists | {"revision": revision}


async def test_every_mirror_equals_the_snapshot_after_rapid_changes(
    daemon, caller, connect, cleanup
):
    mirror, seen, clients = await caller.snapshot(), Counter(), []

    def on_event(signal):
        nonlocal mirror
        revision, _, _, details = signal.body
        seen[signal.member] += 1
        mirror = patched(mirror, revision, details["changes"])

    await caller.listen(f"sender='{NAME}',interface='{MANAGER}'")
    caller.bus.on_signal = on_event
    done = Counter()

    async def churn(seat):
        """One seat and one pad, worked at random while the other seats are too."""
        hand, dice = await connect(), random.Random(seat)
        device, events, taken = "", None, False
        while done["plug"] + done["join"] + done["leave"] < COUNT:
            if not device:
                device, events = await plug(hand, serial_for(seat))
                done["plug"] += 1
            elif dice.random() < 0.25:
                await hand.manager("Unplug", device)
                device = events.close()
            else:
                await hand.seat(seat, *(["Leave"] if taken else ["Assign", device]))
                done["leave" if taken else "join"] += 1
                taken = not taken
        if device:
            cleanup.enter_context(events)

    async def arrive_midway():
        for share in (0, 0.5, 0.9):
            while done.total() < share * COUNT:
                await asyncio.sleep(0.05)
            clients.append(cleanup.enter_context(closing(await Client(daemon.address).connect())))

    await asyncio.gather(arrive_midway(), *map(churn, (1, 2, 3, 4)))
    assert await caller.snapshot() == mirror
    assert (seen["PlayerJoined"], seen["PlayerLeft"]) == (done["join"], done["leave"])
    assert min(seen["DeviceLost"], seen["DeviceRegained"]) > COUNT // 20
    for client in clients:
        assert await client.fetch_snapshot() == client.snapshot
        assert client.snapshot.revision == mirror["revision"]


async def cycle(caller, number):
    device, events = await plug(caller, serial_for(number))
    with events:
        for frame in TAP_SOUTH:
            events.send(frame)
        _, (session, _), stream = await asyncio.gather(
            caller.manager("Sync"),
            caller.manager("OpenSession", f"game {number}", {}),
            caller.seat(1, "OpenInput"),
        )
        with stream:
            assert read_record(stream).flags == AVAILABLE
        await asyncio.gather(caller.call(session, "Close", True), caller.manager("Unplug", device))


async def test_a_soak_leaves_descriptors_objects_and_memory_flat(daemon, caller):
    pids, began = processes(daemon), time.monotonic()
    held = descriptors(pids)
    objects = await caller.manager("GetManagedObjects")
    assert list(objects) == [seat_path(seat) for seat in (1, 2, 3, 4)]
    sizes = []
    for number in range(0, COUNT, 10):
        # Games come and go too.
        with closing(await Connection.open(daemon.address)) as bus:
            game = Caller(bus)
            await game.seat(2, "SubscribeInput")
            for step in range(10):
                await cycle(game, number + step)
        if (number + 10) % (COUNT // 10) == 0:
            await until(lambda: descriptors(pids) == held, lambda: (descriptors(pids), held))
            assert await caller.manager("GetManagedObjects") == objects
            sizes.append([memory(pid) for pid in pids])
    # An arrival, a join, a lead and a session, and the end of each.
    assert (await caller.call(ROOT, "GetAll", MANAGER))["Revision"] == 8 * COUNT
    # The first tenth fills the caches. Later on, Python rebuilds its table of interned names once,
    # which takes 940 kB. A leak of 70 bytes a cycle would show in the other steps.
    for of_process in zip(*sizes, strict=True):
        *others, largest = sorted(after - before for before, after in pairwise(of_process))
        assert sum(others) < MB / 2 and largest < 1.1 * MB, sizes
    allowance = journal.BURST + journal.PER_SECOND * (time.monotonic() - began)
    kinds = Counter(re.findall(r"^\S+ \[.+?\] (?:seat \d: )?(\w+)", daemon.log, re.MULTILINE))
    assert max(kinds.values()) <= allowance, kinds
    assert kinds["PlayerJoined"] >= journal.BURST
    assert not kinds.keys() & {"warning", "error"}, daemon.log[-2000:]
