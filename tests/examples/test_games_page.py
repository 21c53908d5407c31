"""The code in docs/games.md runs as it is printed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from padseatd.client import Axis, Button
from padseatd.testing import SimulatedDaemon
from tests.waiting import eventually

pytestmark = pytest.mark.slow

PAGE = Path(__file__).parents[2] / "docs/games.md"


def test_every_program_on_the_page_runs():
    programs = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    outputs = ["player 1 fires towards -1.0, 0.0", r"\(-1.0, 0.0\)", r"racing \w+", "^$"]
    with SimulatedDaemon() as daemon:
        pad = daemon.join()
        pad.move(Axis.LEFT_X, -1)
        environment = os.environ | {"PADSEATD_BUS": daemon.address}
        for program, output in zip(programs, outputs, strict=True):
            command = [sys.executable, "-c", program]
            with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
                eventually(lambda: pad.tap(Button.WEST) or process.poll() is not None)
                assert process.returncode == 0, program
                assert re.search(output, process.stdout.read().decode()), program
        assert daemon.snapshot.session is None
