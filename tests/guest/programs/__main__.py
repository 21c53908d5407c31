"""Builds the probes, and runs this folder's tests in the guest. Arguments go to pytest."""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.guest import vm

HERE = Path(__file__).parent


def build_probes(job):
    windows = [
        "x86_64-w64-mingw32-gcc",
        "-O2",
        "-o",
        job / "windows.exe",
        HERE / "probes/windows.c",
    ]
    subprocess.run([*windows, "-lxinput1_4", "-ldinput8", "-ldxguid"], check=True)
    core = ["cc", "-O2", "-shared", "-fPIC", "-o", job / "libretro.so", HERE / "probes/libretro.c"]
    subprocess.run(core, check=True)


if __name__ == "__main__":
    if reason := vm.why_unavailable():
        sys.exit(reason)
    with tempfile.TemporaryDirectory(prefix="padseatd-guest-") as folder:
        build_probes(Path(folder))
        command = f"{vm.PYTEST} -v tests/guest/programs {shlex.join(sys.argv[1:])}"
        sys.exit(vm.run(command, Path(folder), timeout=2 * 3600, programs=True))
