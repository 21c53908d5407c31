"""The figures that need a kernel. This runs inside the guest, against the installed service."""

import fcntl
import os
import select
import signal
import statistics
import struct
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path

import pyudev

from padseatd.client import Button
from tests.bench import kinds, measure
from tests.bench.measure import percentile, report
from tests.guest.rig import system
from tests.guest.rig.couch import KernelCouch, Reader
from tests.guest.rig.uhid import BLUETOOTH, DualSense
from tests.guest.rig.uinput import UinputDevice
from tests.waiting import eventually

GAP = 8000
SERIAL = "a8:c9:fb:00:00:0a"
EVIOCSCLOCKID = 0x400445A0


def added_delay(couch, scale, probe):
    couch.configure('[devices]\nexempt = ["Baseline*"]')
    ours = couch.join(couch.plug(UinputDevice()), 1)
    theirs, bare = (couch.plug(UinputDevice(name=f"Baseline {n}")) for n in (1, 2))
    virtual, relay = system.event_node(couch.virtual_pads()[1]), system.daemon_pids()[1]
    options = {"preexec_fn": measure.scheduled_like(relay), "stdout": subprocess.PIPE}
    reader = subprocess.Popen(["interception", "-g", theirs.node], **options)
    writer = subprocess.Popen(["uinput", "-d", theirs.node], stdin=reader.stdout, **options)

    def copy():
        devices = couch.poll().snapshot.devices
        return [d.node for d in devices if d.name == "Baseline 1" and d.id != theirs.id]

    outputs = [virtual, eventually(copy)[0], bare.node]
    couch.seats.close()  # An existing game has no stream open.
    system.run("udevadm settle")
    paths = [
        (pad.device.fd, os.open(node, os.O_RDONLY))
        for pad, node in zip((ours, theirs, bare), outputs, strict=True)
    ]
    measure.ping(probe, relay, 200, GAP, paths)
    delays = measure.ping(probe, relay, round(3000 * scale), GAP, paths)
    for percent, limit in ((50, 1.0), (99, 1.5)):
        own, peer, floor = (percentile(column, percent) for column in delays)
        report(
            f"added delay to a virtual pad, p{percent} / interception-tools",
            own - floor,
            peer - floor,
            limit,
        )
        print(f"  with no relay at all, a frame takes {floor:.0f} µs; that is taken off both")
    for process in (reader, writer):
        process.kill()
        process.wait()
    for _, fd in paths:
        os.close(fd)


def arrival(couch, scale):
    couch.unplug(couch.join(couch.plug(DualSense(SERIAL, BLUETOOTH)), 1))
    game = Reader(system.event_node(couch.virtual_pads()[1]))
    fcntl.ioctl(game.device.fd, EVIOCSCLOCKID, struct.pack("i", time.CLOCK_MONOTONIC))
    couch.seats.close()
    monitor, announced = pyudev.Monitor.from_netlink(pyudev.Context()), {}
    monitor.filter_by("input")
    monitor.start()

    def listen():
        for device in iter(monitor.poll, None):
            if device.action == "add":
                announced[device.device_node] = time.monotonic()

    threading.Thread(target=listen, daemon=True).start()
    ours, udevs = [], []
    for _ in range(max(3, round(20 * scale))):
        system.run("udevadm settle")
        time.sleep(1)  # For the last removal to die down.
        pad = DualSense(SERIAL, BLUETOOTH)
        press = first_press(pad, game.device)
        ours.append(1000 * (press.timestamp() - pad.plugged_at))
        udevs.append(1000 * (announced[pad.node] - pad.plugged_at))
        pad.destroy()
    report(
        "a known pad's first frame, median / udev's announcement",
        *map(statistics.median, (ours, udevs)),
        1.5,
        "ms",
    )
    game.destroy()


def first_press(pad, virtual):
    """A real pad reports all the time, also while its driver is not listening yet."""
    for _ in range(2000):
        pad.press(Button.WEST)
        if select.select([virtual], [], [], 0.01)[0]:
            for event in virtual.read():
                if (event.code, event.value) == (307, 1):
                    return event
    raise SystemExit("the pad's input never reached the virtual pad")


def restart_gap(couch, scale):
    """The last release and this one take turns at serving the same two players."""
    if not system.RELEASED.exists():
        print("the restart is not measured, because the checkout has no history")
        return
    couch.configure("seats = 4")
    couch.seats.close()
    gaps = {system.RELEASED: [], system.CURRENT: []}
    for installer in [*gaps] * 2:
        system.run(f"{system.CURRENT} uninstall && {installer} install")
        players = KernelCouch()
        pad = players.join(players.plug(DualSense(SERIAL, BLUETOOTH)), 1)
        players.join(players.plug(UinputDevice()), 2)
        game = players.virtual(1)
        players.seats.close()
        gaps[installer] += [one_gap(pad, game.device) for _ in range(max(2, round(4 * scale)))]
        players.pull_all()
    theirs, ours = map(statistics.median, gaps.values())
    report("SIGKILL to the next frame, median / release 1.0.0", ours, theirs, 0.6, "ms")


def one_gap(pad, virtual):
    eventually(lambda: system.unit("SubState") == "running")
    pad.release(Button.WEST)
    time.sleep(3)  # For the start to die down.
    system.forgive_failures()
    while virtual.read_one():
        pass
    daemon, relay = system.daemon_pids()
    ended, killed = os.pidfd_open(relay), time.monotonic()
    os.kill(daemon, signal.SIGKILL)
    select.select([ended], [], [])
    os.close(ended)
    pad.press(Button.WEST)
    if not select.select([virtual], [], [], 120)[0]:
        raise SystemExit("no input came after a restart")
    return 1000 * (time.monotonic() - killed)


def idle(couch, scale):
    for seat in range(1, 5):
        couch.join(couch.plug(DualSense(f"{SERIAL[:-1]}{seat}")), seat)
    couch.virtual_pads()
    time.sleep(5)  # For the welcome rumbles to end.
    pids, helper = system.daemon_pids(), int(system.unit("MainPID", "padseatd-hide"))
    seconds, wake_ups, was_awake = max(10, round(60 * scale)), 0, False
    runs, end = measure.scheduler_counts([*pids, helper])[1], time.monotonic() + seconds
    while time.monotonic() < end:
        time.sleep(0.25)
        before, runs = runs, measure.scheduler_counts([*pids, helper])[1]
        wake_ups, was_awake = wake_ups + (runs > before and not was_awake), runs > before
    print(
        f"idle with 4 pads: {wake_ups} wake-ups in {seconds} s; the watchdog needs {seconds // 5}"
    )
    resident = measure.megabytes(pids, "Rss")
    verdict = "met" if resident <= 60 else "MISSED"
    print(f"resident, padseatd.service: {resident:.1f} MB, at most 60: {verdict}")
    print(
        f"  the root helper has {measure.megabytes([helper], 'Rss'):.1f} MB more; all three"
        f" have {measure.megabytes([*pids, helper], 'Pss'):.1f} MB with shared pages shared out"
    )


def main(probe, scale):
    probed = (partial(work, probe=probe) for work in (added_delay, kinds.dualsense, kinds.motion))
    for benchmark in (idle, arrival, *probed, restart_gap):
        couch = KernelCouch()
        couch.clear()
        try:
            benchmark(couch, scale)
        finally:
            couch.seats.close()
            couch.pull_all()


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]))
