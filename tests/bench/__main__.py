"""Measures the real daemon against its baselines, and prints the ratios."""

import argparse
import os
import platform
import tempfile
from pathlib import Path

from tests.bench import host, measure
from tests.guest import vm

parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
parser.add_argument("where", nargs="?", choices=["host", "guest"], help="default: both")
parser.add_argument("--scale", type=float, default=1.0, help="run this much longer or shorter")
arguments = parser.parse_args()

with tempfile.TemporaryDirectory(prefix="padseatd-bench-") as name:
    folder = Path(name)
    probe = measure.compile_probe(folder)
    if arguments.where != "guest":
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        cpu = next((line.partition(": ")[2] for line in lines if "model name" in line), "?")
        cores = len(os.sched_getaffinity(0))
        versions = f"Linux {platform.release()}, Python {platform.python_version()}"
        print(f"Host: {cores} cores of {cpu}, {versions}")
        host.run(probe, arguments.scale)
    if arguments.where != "host":
        if reason := vm.why_unavailable():
            raise SystemExit(f"The guest's figures are left out, because {reason}.")
        print("Guest: Debian 13 under QEMU, emulated unless PADSEATD_VM_ACCEL=kvm", flush=True)
        command = (
            f"cp /mnt/job/probe /tmp; {vm.PYTHON} -m tests.bench.guest /tmp/probe {arguments.scale}"
        )
        raise SystemExit(vm.run(command, folder, timeout=1800 * max(1, arguments.scale)))
