"""Runs tests in the guest. Arguments that are not listed here go to pytest."""

import argparse
import os
import shlex
import sys
import tempfile
from pathlib import Path

from tests.guest import vm

FOLDERS = "tests/guest/inside tests/couch"
TIMEOUT = 2 * 3600
CORES_FOR_A_GUEST = 2
MOST_GUESTS = 4

parser = argparse.ArgumentParser(
    prog="scripts/test --guest", description=__doc__, allow_abbrev=False
)
parser.add_argument(
    "--guests",
    type=int,
    choices=range(1, MOST_GUESTS + 1),
    default=max(1, min(len(os.sched_getaffinity(0)) // CORES_FOR_A_GUEST, MOST_GUESTS)),
    help="share the tests among this many guests; default: one for every two cores",
)
options, for_pytest = parser.parse_known_args()
if reason := vm.why_unavailable():
    sys.exit(f"Nothing was tested on a real kernel, because {reason}.")

pytest = f"{vm.PYTEST} -v -o testpaths='{FOLDERS}' {shlex.join(for_pytest)}"
with tempfile.TemporaryDirectory(prefix="padseatd-guest-") as folder:
    commands = {}
    for number in range(1, options.guests + 1):
        job = Path(folder, str(number))
        job.mkdir()
        commands[job] = f"{pytest} --share={number}/{options.guests}"
    sys.exit(vm.run_side_by_side(commands, TIMEOUT))
