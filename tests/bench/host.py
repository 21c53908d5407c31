"""The figures that need no kernel devices: the real daemon, with simulated pads."""

import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from padseatd.client import Button, Client
from padseatd.client.background import BackgroundLoop
from padseatd.protocol import names
from padseatd.testing import SimulatedDaemon
from tests.bench import measure
from tests.bench.measure import percentile, report, with_cpu

GAP = 1000
"""Microseconds between frames."""
TURNS = 5
"""What cannot be interleaved frame by frame is measured in this many alternating turns."""


class Bench:
    """A daemon with some seated pads, and some more that are only plugged in."""

    def __init__(self, stack, seated, devices=0):
        self.daemon = stack.enter_context(SimulatedDaemon("seats = 8"))
        self._stack, self._loop = stack, BackgroundLoop()
        self._client = self._loop.submit(Client(self.daemon.address).connect()).result()
        stack.callback(self._loop.close, self._client.close)
        self.pads = [self.daemon.plug() for _ in range(max(seated, devices))]
        for pad in self.pads[:seated]:
            pad.tap(Button.SOUTH)
        pid = self.daemon.process.pid
        self.relay = int(Path(f"/proc/{pid}/task/{pid}/children").read_text())
        self.pids = [pid, self.relay]

    def open_stream(self, seat, **options):
        return self._loop.submit(self._client.open_input_socket(seat, **options)).result()

    def stream(self, seat, **options):
        return self._stack.enter_context(self.open_stream(seat, **options)).fileno()

    def motion_path(self):
        """The descriptors into a further seat's sensors, and out of its stream."""
        pad = self.daemon.join("dualsense", parts=["motion"])
        stream = self.stream(len(self.daemon.snapshot.players), motion=True)
        call = self._client.call(names.ROOT, names.SIMULATOR, "OpenPart", "ss", pad.id, "motion")
        return self._stack.enter_context(self._loop.submit(call).result()[0]).fileno(), stream

    def path(self):
        """The descriptors into and out of seat 1."""
        return self.pads[0].socket.fileno(), self.stream(1)


def c_relay(stack, probe, like):
    """Over the same kind of socket as a simulated pad and a stream."""
    ends = [
        stack.enter_context(end)
        for _ in range(2)
        for end in socket.socketpair(type=socket.SOCK_SEQPACKET)
    ]
    process = measure.start_probe(probe, like, ["relay"], [ends[1].fileno(), ends[2].fileno()])
    stack.callback(process.communicate)
    stack.callback(process.kill)
    return process.pid, (ends[0].fileno(), ends[3].fileno())


def delay_and_cpu(stack, probe, scale):
    few, many = Bench(stack, 1, devices=4), Bench(stack, 1, devices=40)
    pid, c_path = c_relay(stack, probe, few.relay)
    paths, rounds = [few.path(), c_path, many.path()], round(10_000 * scale)
    measure.ping(probe, few.relay, 200, GAP, paths)
    (ours, theirs, _), cpu = with_cpu(
        [few.pids, [pid], many.pids], lambda: measure.ping(probe, few.relay, rounds, GAP, paths)
    )
    report("pad to stream, p50 / a C relay", percentile(ours, 50), percentile(theirs, 50), 2)
    report("pad to stream, p99 / a C relay", percentile(ours, 99), percentile(theirs, 99))
    report("CPU a frame / a C relay", cpu[0] / rounds, cpu[1] / rounds, 4)
    report("CPU a frame, 40 devices / 4", cpu[2] / rounds, cpu[0] / rounds)


def version_2(stack, probe, scale):
    bench, rounds = Bench(stack, 1), round(10_000 * scale)
    _, c_path = c_relay(stack, probe, bench.relay)
    for what, mode, path in (
        ("pad", "ping", (bench.pads[0].socket.fileno(), bench.stream(1, motion=False))),
        ("motion", "sense", bench.motion_path()),
    ):
        measure.ping(probe, bench.relay, 200, GAP, [path, c_path], mode)
        delays = measure.ping(probe, bench.relay, rounds, GAP, [path, c_path], mode)
        medians = (percentile(own, 50) for own in delays)
        report(f"{what} to a stream of version 2, p50 / a C relay", *medians, 2)


def motion_of_eight(stack, probe, scale):
    """Each pad and each C relay gets a sample about every 4 ms."""
    bench, rounds = Bench(stack, 0), round(2500 * scale)
    ours = [bench.motion_path() for _ in range(8)]
    pids, theirs = zip(*(c_relay(stack, probe, bench.relay) for _ in ours), strict=True)
    paths = [*ours, *theirs]
    # A trial shows what each sample takes besides the pause before it.
    began = time.monotonic()
    measure.ping(probe, bench.relay, 200, 100, paths, "sense")
    besides = 1e6 * (time.monotonic() - began) / (200 * len(paths)) - 100
    gap = max(0, round(4000 / len(paths) - besides))
    began = time.monotonic()
    delays, cpu = with_cpu(
        [bench.pids, pids], lambda: measure.ping(probe, bench.relay, rounds, gap, paths, "sense")
    )
    rate = rounds / (time.monotonic() - began)
    medians = (percentile(list(chain(*half)), 50) for half in (delays[:8], delays[8:]))
    report("motion of 8 pads at 250 Hz to streams, p50 / C relays", *medians, 2)
    report("  CPU a sample / those relays", *(own / (8 * rounds) for own in cpu), 4)
    print(f"  each pad sent {rate:.0f} samples a second")


def load(stack, probe, scale):
    bench, frames = Bench(stack, 8), round(60_000 * scale)
    fds = [
        fd
        for seat, pad in enumerate(bench.pads, 1)
        for fd in (pad.socket.fileno(), bench.stream(seat), bench.stream(seat))
    ]

    def run(pads, count):
        process = measure.start_probe(probe, bench.relay, ["load", count], fds[: 3 * pads])
        ((lost,), (wrong,)), (cpu,) = with_cpu([bench.pids], lambda: measure.finish(process))
        return lost + wrong, cpu / (pads * count)

    (_, before), (faults, eight), (_, after) = (
        run(1, frames // 6),
        run(8, frames),
        run(1, frames // 6),
    )
    report(
        "CPU a frame, 8 pads at 1000 Hz with 2 streams each / 1 pad", eight, (before + after) / 2, 1
    )
    print(
        f"  of {16 * frames} records in {frames / 1000:g} s, {faults} were lost, reordered or wrong"
    )


def under_noise(stack, probe, scale):
    bench = Bench(stack, 1)
    _, c_path = c_relay(stack, probe, bench.relay)
    paths, rounds = [bench.path(), c_path], round(1500 * scale)
    delays = {"quiet": ([], []), "noisy": ([], [])}
    done = {"flood": 0, "hotplug": 0}

    def take(condition):
        for kept, new in zip(
            delays[condition], measure.ping(probe, bench.relay, rounds, GAP, paths), strict=True
        ):
            kept.extend(new)

    for _ in range(TURNS):
        take("quiet")
        command = [sys.executable, "-m", "tests.bench.noise", bench.daemon.address]
        noise = {kind: subprocess.Popen([*command, kind], stdout=subprocess.PIPE) for kind in done}
        for process in noise.values():
            process.stdout.readline()
        with bench.open_stream(1):  # It is never read.
            take("noisy")
        for kind, process in noise.items():
            process.terminate()
            done[kind] += int(process.communicate()[0])
    ours, theirs = ([percentile(delays[c][i], 99) for c in ("noisy", "quiet")] for i in (0, 1))
    report("p99 amid hotplug, LEDs, a flood and a dead reader / quiet", *ours, 2)
    report("  the C relay, in the same noise / quiet", *theirs)
    print(f"  the noise was {done['flood']} calls and {done['hotplug']} hotplugs")


def run(probe, scale):
    for benchmark in (delay_and_cpu, version_2, motion_of_eight, load, under_noise):
        with ExitStack() as stack:
            benchmark(stack, probe, scale)
