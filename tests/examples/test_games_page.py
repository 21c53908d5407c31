"""The code in the game maker's pages runs as it is printed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from padseatd.cli.simulate.couch import USAGE
from padseatd.client import Axis, Button
from padseatd.testing import MODELS, SimulatedDaemon
from tests.waiting import DEADLINE

pytestmark = pytest.mark.slow

DOCS = Path(__file__).parents[2] / "docs"


def programs_of(page):
    return re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


LOBBY_SCRIPT = """
expect output Lobby: 0 joined
join dualsense
expect output Lobby: 1 joined
tap 1 start
expect output Playing
unplug 1
expect output Reconnect player 1. Switch the pad on with its PS button.
replug 1
expect output Playing
tap 1 start
expect session none
"""


def test_the_lobby_has_a_reconnect_screen():
    simulate = [sys.executable, "-m", "padseatd.cli", "simulate", "--"]
    command = [*simulate, sys.executable, "-c", programs_of("games.md")[0]]
    done = subprocess.run(command, input=LOBBY_SCRIPT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_every_other_program_on_the_games_page_runs():
    outputs = ["player 1 fires towards -1.0, 0.0", r"\(-1.0, 0.0\)", r"racing \w+"]
    with SimulatedDaemon() as daemon:
        pad = daemon.join()
        pad.move(Axis.LEFT_X, -1)
        pad.press(Button.WEST)  # One program ends after a second, so the press must be there first.
        environment = os.environ | {"PADSEATD_BUS": daemon.address}
        for program, output in zip(programs_of("games.md")[1:], outputs, strict=True):
            command = [sys.executable, "-c", program]
            printed = subprocess.check_output(command, env=environment, text=True, timeout=DEADLINE)
            assert re.search(output, printed), program
        assert daemon.snapshot.session is None


def test_the_tests_on_the_testing_page_pass(tmp_path):
    (program,) = programs_of("testing.md")
    (tmp_path / "test_page.py").write_text(program)
    command = [sys.executable, "-m", "pytest"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "2 passed" in done.stdout, done.stdout


def test_the_pages_name_every_model_and_every_command_of_a_script():
    for page, names in (("testing.md", MODELS), ("simulate.md", USAGE)):
        assert set(names) <= set(re.findall(r"`([a-z0-9-]+)[ `]", (DOCS / page).read_text()))
