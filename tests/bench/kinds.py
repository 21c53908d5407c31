"""What the DualSense kind, motion and spare buttons cost."""

import os
from contextlib import ExitStack
from itertools import chain

from evdev import ecodes

from padseatd.devices.hardware.models import MODELS
from padseatd.outputs.targets.dualsense import DualSense as DualSenseTarget
from padseatd.outputs.targets.xbox_hid import MotionSensors
from tests.bench import measure
from tests.bench.measure import percentile, report
from tests.guest.rig import system
from tests.guest.rig.couch import KernelCouch, has_spares
from tests.guest.rig.uhid import DualSense
from tests.guest.rig.uinput import UinputDevice
from tests.waiting import eventually

PERIOD = 4000
"""Microseconds between one pad's frames, if the guest can keep up."""
UNUSED_SEAT = 9


def open_uhid(path):
    return os.open(path, os.O_RDWR | os.O_NONBLOCK)


def reading(stack, node):
    return stack.enter_context(open(node, "rb", buffering=0)).fileno()


def first_event_node(paths):
    events = (path for path in paths if "event" in os.path.basename(path))
    return "/dev/input/" + os.path.basename(min(events, key=lambda path: (len(path), path)))


def c_relay(stack, probe, mode, source, target, number):
    """Return its process id, and the descriptor that its frames come out of."""
    pad = target.create(UNUSED_SEAT + number)
    stack.callback(pad.destroy)
    fds = [reading(stack, source), pad.fd]
    process = measure.start_probe(probe, system.daemon_pids()[1], [mode], fds)
    stack.callback(process.communicate)
    stack.callback(process.kill)
    return process.pid, reading(stack, first_event_node(pad.nodes))


def open_sensors(stack, count):
    sensors = [reading(stack, system.event_node(d)) for d in system.virtual_pads("motion").values()]
    eventually(lambda: len(system.open_nodes()) == 2 * count, "the motion nodes are read")
    return sensors


def report_rate(rounds, delays):
    rate = 1e6 * rounds / (sum(delays) + rounds * PERIOD)
    print(f"  the guest kept up about {rate:.0f} frames a second for each pad")


def compare(what, probe, mode, ours, theirs, baseline_pids, scale, goal=1.5):
    """Return our median delay, and our CPU time for a frame."""
    pids, rounds = system.daemon_pids(), round(1500 * scale / len(ours))
    paths, gap = ours + theirs, PERIOD // (2 * len(ours))
    system.run("udevadm settle")
    measure.ping(probe, pids[1], 50, gap, paths, mode)
    delays, cpu = measure.with_cpu(
        [pids, baseline_pids], lambda: measure.ping(probe, pids[1], rounds, gap, paths, mode)
    )
    own, peer = (list(chain(*half)) for half in (delays[: len(ours)], delays[len(ours) :]))
    report(f"{what}: delay, p50 / a C relay", percentile(own, 50), percentile(peer, 50), goal)
    report(f"{what}: CPU a frame / a C relay", *(time / len(own) for time in cpu), 4)
    report_rate(rounds, own + peer)
    return percentile(own, 50), cpu[0] / len(own)


def dualsense(couch, scale, probe):
    couch.configure('seats = 1\nvirtual_pad_kind = "dualsense"\ndevices.exempt = "Baseline"')
    ours, theirs = couch.join(couch.add(), 1), couch.plug(UinputDevice(name="Baseline"))
    virtual = system.event_node(couch.virtual_pads(1)[1])
    couch.seats.close()
    with ExitStack() as stack:
        pid, out = c_relay(stack, probe, "dualsense", theirs.node, DualSenseTarget(open_uhid), 0)
        paths = [(ours.device.fd, reading(stack, virtual))], [(theirs.device.fd, out)]
        compare("DualSense kind", probe, "ping", *paths, [pid], scale, goal=1.2)


def spares(couch, scale, probe):
    """The first virtual pad is open when the second pad comes, and so stays without spares."""
    couch.virtual_pads(0)
    unnamed = range(ecodes.BTN_TRIGGER_HAPPY9, ecodes.BTN_TRIGGER_HAPPY29)
    keys = MODELS["xbox360"].description.keys | {*unnamed}
    with ExitStack() as stack:
        paths = []
        for seat, changes in enumerate([{}, {"keys": keys}], 1):
            pad = couch.join(couch.add(**changes), seat)
            node = system.event_node(couch.virtual_pads(seat)[seat])
            paths.append((pad.device.fd, reading(stack, node)))
        if [*map(has_spares, system.virtual_pads().values())] != [False, True]:
            raise SystemExit("the second virtual pad alone should have spare buttons")
        couch.seats.close()
        relay = system.daemon_pids()[1]
        measure.ping(probe, relay, 50, PERIOD // 2, paths)
        plain, larger = measure.ping(probe, relay, round(1500 * scale), PERIOD // 2, paths)
    medians = (percentile(delays, 50) for delays in (larger, plain))
    report("a pad with 20 spares: delay, p50 / a pad with none", *medians, 1.05)


def motion(couch, scale, probe):
    couch.configure('devices.exempt = "a8:c9:fb:00:01:*"')
    seated = [couch.join(couch.add("dualsense", f"a8:c9:fb:00:00:0{n}"), n) for n in (1, 2, 3, 4)]
    exempt = [couch.plug(DualSense(f"a8:c9:fb:00:01:0{n}")) for n in range(4)]
    couch.virtual_pads()
    couch.seats.close()
    with ExitStack() as stack:
        sensors = open_sensors(stack, 4)
        relays = [
            c_relay(stack, probe, "motion", pad.motion_node, MotionSensors(open_uhid), number)
            for number, pad in enumerate(exempt)
        ]
        ours = [(pad.fd, out) for pad, out in zip(seated, sensors, strict=True)]
        theirs = [(pad.fd, out) for pad, (_, out) in zip(exempt, relays, strict=True)]
        of_four = compare(
            "motion of 4 pads", probe, "turn", ours, theirs, [pid for pid, _ in relays], scale
        )
    for pad in exempt:
        couch.pull(pad)
    motion_of_eight(seated, of_four, scale, probe)


def motion_of_eight(seated, of_four, scale, probe):
    """The guest has no room for eight more pads and their C relays, so four pads are the base."""
    couch, rounds = KernelCouch(), round(1500 * scale / 8)
    with ExitStack() as stack:
        stack.callback(couch.pull_all)
        for seat in (5, 6, 7, 8):
            seated.append(couch.join(couch.add("dualsense", f"a8:c9:fb:00:00:0{seat}"), seat))
        couch.virtual_pads(8)
        couch.seats.close()
        paths = list(zip((pad.fd for pad in seated), open_sensors(stack, 8), strict=True))
        pids = system.daemon_pids()
        measure.ping(probe, pids[1], 20, PERIOD // 8, paths, "turn")
        delays, (cpu,) = measure.with_cpu(
            [pids], lambda: measure.ping(probe, pids[1], rounds, PERIOD // 8, paths, "turn")
        )
    own = list(chain(*delays))
    report("motion of 8 pads: delay, p50 / 4 pads", percentile(own, 50), of_four[0], 1.5)
    report("motion of 8 pads: CPU a frame / 4 pads", cpu / len(own), of_four[1], 1.5)
    report_rate(rounds, own)
