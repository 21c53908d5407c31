"""What the daemon's processes hold."""

import os
import re
from pathlib import Path

MB = 1 << 20


def processes(daemon):
    """The ids of the daemon and of its relay."""
    pid = daemon.process.pid
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            text = status.read_text()
        except OSError:
            continue
        if f"\nPPid:\t{pid}\n" in text and "padseatd-relay" in text:
            return pid, int(status.parent.name)
    raise AssertionError("the daemon has no relay")


def descriptors(pids):
    return [len(os.listdir(f"/proc/{pid}/fd")) for pid in pids]


def memory(pid, field="VmRSS"):
    """In bytes. VmHWM is the most that it has ever had."""
    return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) << 10
