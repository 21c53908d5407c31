"""Running the probe, and reading what the kernel has counted."""

import os
import statistics
import subprocess
from contextlib import suppress
from pathlib import Path


def compile_probe(folder):
    """Static, so that it runs in the guest as well."""
    source, probe = Path(__file__).with_name("probe.c"), folder / "probe"
    subprocess.run(["cc", "-O2", "-Wall", "-static", "-o", probe, source], check=True)
    return probe


def scheduled_like(pid):
    """Baselines and the probe run at the relay's own priority, so that it has no head start."""
    policy, priority = os.sched_getscheduler(pid), os.sched_getparam(pid)
    nice = os.getpriority(os.PRIO_PROCESS, pid)

    def apply():
        os.setpriority(os.PRIO_PROCESS, 0, nice)
        os.sched_setscheduler(0, policy, priority)

    return apply


def start_probe(probe, like, arguments, fds):
    command = [probe, *map(str, [*arguments, *fds])]
    return subprocess.Popen(
        command, pass_fds=fds, stdout=subprocess.PIPE, preexec_fn=scheduled_like(like)
    )


def finish(process):
    """The columns of numbers that the probe printed."""
    rows = [list(map(int, line.split())) for line in process.communicate()[0].splitlines()]
    if process.returncode:
        raise SystemExit("the probe failed")
    return list(zip(*rows, strict=True))


def ping(probe, like, rounds, gap, pairs, mode="ping"):
    """The delays through each pair of descriptors, in microseconds."""
    fds = [fd for pair in pairs for fd in pair]
    columns = finish(start_probe(probe, like, [mode, rounds, gap], fds))
    return [[nanoseconds / 1000 for nanoseconds in column] for column in columns]


def percentile(values, percent):
    return statistics.quantiles(values, n=100)[percent - 1]


def scheduler_counts(pids):
    """Microseconds on a CPU, and times put on one, over all threads."""
    time = runs = 0
    for thread in (thread for pid in pids for thread in Path(f"/proc/{pid}/task").iterdir()):
        with suppress(OSError):
            fields = (thread / "schedstat").read_text().split()
            time, runs = time + int(fields[0]), runs + int(fields[2])
    return time / 1000, runs


def with_cpu(groups, work):
    """The work's result, and the CPU microseconds that each group of processes took."""
    before = [scheduler_counts(pids)[0] for pids in groups]
    result = work()
    after = [scheduler_counts(pids)[0] for pids in groups]
    return result, [end - start for start, end in zip(before, after, strict=True)]


def megabytes(pids, field):
    lines = [
        line for pid in pids for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    ]
    return sum(int(line.split()[1]) for line in lines if line.startswith(f"{field}:")) / 1024


def report(what, ours, baseline, limit=None, unit="µs"):
    ratio = ours / baseline
    verdict = "" if limit is None else f"at most {limit}x: {'met' if ratio <= limit else 'MISSED'}"
    print(
        f"{what:<58}{ours:>8.1f} /{baseline:>8.1f} {unit:<3}{ratio:>6.2f}x  {verdict}", flush=True
    )
