"""The figures that need a kernel. This runs inside the guest, against the installed service."""

import fcntl
import select
import statistics
import struct
import sys
import threading
import time
from functools import partial
from pathlib import Path

import pyudev
from evdev import ecodes

from padseatd.client import Axis
from tests.bench import kinds, measure, releases
from tests.bench.measure import report
from tests.guest.rig import system
from tests.guest.rig.couch import KernelCouch, Reader
from tests.guest.rig.uhid import BLUETOOTH, DualSense, GenericPad
from tests.waiting import eventually

SERIAL = "a8:c9:fb:00:00:0a"
EVIOCSCLOCKID = 0x400445A0


def announcements():
    """Filled from now on with the time at which udev announces each input node."""
    monitor, announced = pyudev.Monitor.from_netlink(pyudev.Context()), {}
    monitor.filter_by("input")
    monitor.start()

    def listen():
        for device in iter(monitor.poll, None):
            if device.action == "add":
                announced[device.device_node] = time.monotonic()

    threading.Thread(target=listen, daemon=True).start()
    return announced


def new_virtual_pad(couch, scale, announced):
    """The first pad also has to find its numbers, so it is measured apart from a later one."""
    times = {1: [], 2: []}
    for _ in range(max(2, round(4 * scale))):
        couch.virtual_pads(0)
        for seat, kept in times.items():
            time.sleep(2)  # For the last change to die down.
            announced.clear()
            pad = couch.keep(GenericPad(f"{SERIAL[:-1]}{seat}"))
            time.sleep(1.5)  # Looking for the virtual pad would slow its making.
            nodes = (system.event_node(couch.virtual_pads(seat)[seat]), pad.node)
            eventually(lambda nodes=nodes: announced.keys() >= set(nodes))
            kept.append([1000 * (announced[node] - pad.plugged_at) for node in nodes])
        couch.pull_all()
    for which, kept in zip(("first", "second"), times.values(), strict=True):
        medians = (statistics.median(column) for column in zip(*kept, strict=True))
        report(f"a {which} pad's virtual pad, median / its own announcement", *medians, unit="ms")


def arrival(couch, scale, announced):
    couch.unplug(couch.join(couch.plug(DualSense(SERIAL, BLUETOOTH)), 1))
    game = Reader(system.event_node(couch.virtual_pads(1)[1]))
    fcntl.ioctl(game.device.fd, EVIOCSCLOCKID, struct.pack("i", time.CLOCK_MONOTONIC))
    couch.seats.close()
    ours, udevs = [], []
    for _ in range(max(3, round(10 * scale))):
        system.run("udevadm settle")
        time.sleep(1)  # For the last removal to die down.
        pad = DualSense(SERIAL, BLUETOOTH)
        push = first_push(pad, game.device)
        ours.append(1000 * (push.timestamp() - pad.plugged_at))
        udevs.append(1000 * (announced[pad.node] - pad.plugged_at))
        pad.destroy()
    report(
        "a known pad's first frame, median / udev's announcement",
        *map(statistics.median, (ours, udevs)),
        1.5,
        "ms",
    )
    game.destroy()


def first_push(pad, virtual):
    """A real pad reports all the time, also while its driver is not listening yet.

    This pushes a stick, because games do not get a button that is held as its pad arrives.
    """
    for _ in range(2000):
        pad.move(Axis.LEFT_X, 1)
        if select.select([virtual], [], [], 0.01)[0]:
            for event in virtual.read():
                if (event.type, event.code) == (
                    ecodes.EV_ABS,
                    ecodes.ABS_X,
                ) and event.value > 30000:
                    return event
    raise SystemExit("the pad's input never reached the virtual pad")


def idle(couch, scale):
    for seat in range(1, 5):
        couch.join(couch.plug(DualSense(f"{SERIAL[:-1]}{seat}")), seat)
    couch.virtual_pads()
    time.sleep(5)  # For the welcome rumbles to end.
    pids, helper = system.daemon_pids(), int(system.unit("MainPID", "padseatd-hide"))
    seconds, wake_ups, was_awake = max(10, round(30 * scale)), 0, False
    runs, end = measure.scheduler_counts([*pids, helper])[1], time.monotonic() + seconds
    while time.monotonic() < end:
        time.sleep(0.25)
        before, runs = runs, measure.scheduler_counts([*pids, helper])[1]
        wake_ups, was_awake = wake_ups + (runs > before and not was_awake), runs > before
    print(
        f"idle with 4 pads: {wake_ups} wake-ups in {seconds} s; the watchdog needs {seconds // 5}"
    )
    resident = measure.megabytes(pids, "Rss")
    verdict = "met" if resident <= 55 else "MISSED"
    print(f"resident, padseatd.service: {resident:.1f} MB, at most 55: {verdict}")
    print(
        f"  the root helper has {measure.megabytes([helper], 'Rss'):.1f} MB more; all three"
        f" have {measure.megabytes([*pids, helper], 'Pss'):.1f} MB with shared pages shared out"
    )


def main(probe, scale):
    announced = announcements()
    arrivals = (partial(work, announced=announced) for work in (arrival, new_virtual_pad))
    with_probe = (kinds.dualsense, kinds.spares, kinds.motion, releases.compare)
    probed = (partial(work, probe=probe) for work in with_probe)
    for benchmark in (idle, *arrivals, *probed):
        couch = KernelCouch()
        couch.clear()
        try:
            benchmark(couch, scale)
        finally:
            couch.seats.close()
            couch.pull_all()


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]))
