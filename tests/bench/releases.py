"""The default pad's delay, its CPU time and the restart's gap, against those of the last release.

The two take turns at being installed, since the speed of an emulated guest drifts.
"""

import os
import select
import signal
import statistics
import subprocess
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from operator import truediv

from padseatd.client import Button
from tests.bench import measure
from tests.bench.kinds import reading
from tests.bench.measure import percentile, report
from tests.guest.rig import system
from tests.guest.rig.couch import KernelCouch
from tests.guest.rig.uhid import BLUETOOTH, DualSense
from tests.guest.rig.uinput import UinputDevice
from tests.waiting import eventually

GAP = 8000
TURNS = 4
RELEASE = "release 1.1.0"
NO_WORSE = 1.05
"""This allows for the noise between turns."""


@dataclass
class Samples:
    ours: list = field(default_factory=list)
    interception: list = field(default_factory=list)
    no_relay: list = field(default_factory=list)
    cpu: float = 0.0
    gaps: list = field(default_factory=list)
    ratios: list = field(default_factory=list)
    """For each turn, our median added delay over that of interception-tools."""

    def added(self, percent):
        """Our added delay, and that of interception-tools."""
        floor = percentile(self.no_relay, percent)
        return [percentile(delays, percent) - floor for delays in (self.ours, self.interception)]


def compare(couch, scale, probe):
    couch.configure('devices.exempt = "Baseline*"')
    couch.seats.close()
    ours, theirs = Samples(), Samples()
    turns = [(system.RELEASED, theirs)] if system.RELEASED.exists() else []
    for installer, samples in [*turns, (system.CURRENT, ours)] * TURNS:
        system.run(f"{system.CURRENT} uninstall && {installer} install")
        # The last release makes four virtual pads for any number of players.
        take_turn(samples, 4 if installer == system.RELEASED else 2, scale, probe)

    for percent, limit in ((50, 1.0), (99, 1.5)):
        what = f"added delay to a virtual pad, p{percent} / interception-tools"
        report(what, *ours.added(percent), limit)
    floor = percentile(ours.no_relay, 50)
    print(f"  with no relay at all, a frame takes {floor:.0f} µs; that is taken off both")
    if not turns:
        print("there is no release to compare with, because the checkout has no history")
        return
    # The guest's speed can double between turns, so times from different turns are not compared.
    shares = (100 * statistics.median(samples.ratios) for samples in (ours, theirs))
    report(f"added delay, p50 / {RELEASE}", *shares, NO_WORSE, "%")
    for name, samples in (("this version", ours), (RELEASE, theirs)):
        each = " ".join(f"{ratio:.0%}" for ratio in samples.ratios)
        print(f"  {name} had this share of interception-tools' delay in each turn: {each}")
    report(f"CPU a frame / {RELEASE}", *(s.cpu / len(s.ours) for s in (ours, theirs)), NO_WORSE)
    gaps = (statistics.median(samples.gaps) for samples in (ours, theirs))
    report(f"SIGKILL to the next frame, median / {RELEASE}", *gaps, NO_WORSE, "ms")


def take_turn(samples, virtual_pads, scale, probe):
    couch = KernelCouch()
    with ExitStack() as stack:
        stack.callback(couch.pull_all)
        plain = couch.join(couch.add(), 1)
        sony = couch.join(couch.plug(DualSense("a8:c9:fb:00:00:0a", BLUETOOTH)), 2)
        first = system.event_node(couch.virtual_pads(virtual_pads)[1])
        second = couch.virtual(2, of=virtual_pads).device
        intercepted, bare = (couch.plug(UinputDevice(name=f"Baseline {n}")) for n in (1, 2))
        copy = intercept(stack, couch, intercepted)
        couch.seats.close()  # An existing game has no stream open.
        system.run("udevadm settle")
        outputs = ((plain, first), (intercepted, copy), (bare, bare.node))
        paths = [(pad.device.fd, reading(stack, node)) for pad, node in outputs]
        pids, rounds = system.daemon_pids(), round(1500 * scale / TURNS)
        measure.ping(probe, pids[1], 100, GAP, paths)
        (own, peer, floor), (cpu,) = measure.with_cpu(
            [pids], lambda: measure.ping(probe, pids[1], rounds, GAP, paths)
        )
        samples.ours += own
        samples.interception += peer
        samples.no_relay += floor
        samples.cpu += cpu
        samples.ratios.append(truediv(*Samples(own, peer, floor).added(50)))
        samples.gaps += [restart_gap(sony, second) for _ in range(max(1, round(2 * scale)))]


def intercept(stack, couch, pad):
    """Relay the pad with interception-tools, and return the node of its copy."""
    priority = measure.scheduled_like(system.daemon_pids()[1])
    options = {"preexec_fn": priority, "stdout": subprocess.PIPE}
    reader = subprocess.Popen(["interception", "-g", pad.node], **options)
    writer = subprocess.Popen(["uinput", "-d", pad.node], stdin=reader.stdout, **options)
    for process in (reader, writer):
        stack.callback(process.wait)
        stack.callback(process.kill)

    def copies():
        devices = couch.poll().snapshot.devices
        return [d.node for d in devices if d.name == pad.description.name and d.id != pad.id]

    return eventually(copies)[0]


def restart_gap(pad, virtual):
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
    gap = 1000 * (time.monotonic() - killed)
    eventually(lambda: system.unit("SubState") == "running")
    return gap
