"""The C client, which knows only what docs/dbus.md says."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from padseatd.client import Axis, Button
from padseatd.testing import SimulatedDaemon

SOURCE = Path(__file__).parents[2] / "examples/read_seat.c"
REST = "sticks 0 0 0 0 triggers 0 0"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    if not shutil.which("cc"):
        pytest.skip("no C compiler (cc) is installed")
    found = subprocess.run(
        ["cc", "-E", "-"], input=b"#include <systemd/sd-bus.h>", capture_output=True
    )
    if found.returncode:
        pytest.skip("libsystemd's headers are not installed")
    program = tmp_path_factory.mktemp("c") / "read_seat"
    flags = ["-Wall", "-Wextra", "-Werror", "-O2"]
    subprocess.run(["cc", *flags, "-o", program, SOURCE, "-lsystemd"], check=True)
    return program


def start(program, daemon, seat):
    return subprocess.Popen(
        [program, seat],
        env=os.environ | {"PADSEATD_BUS": daemon.address},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_it_prints_every_control_of_a_seat_until_the_daemon_stops(program):
    with SimulatedDaemon() as daemon:
        daemon.join()
        pad = daemon.join()
        reader = start(program, daemon, "2")
        lines = [reader.stdout.readline()]
        for button in Button:
            pad.tap(button)
        for axis, position in zip(Axis, (-1, 1, 0.5, -0.25, 1, 0.2), strict=True):
            pad.move(axis, position)
        pad.unplug()
        lines += [reader.stdout.readline() for _ in range(2 * len(Button) + len(Axis) + 1)]
    assert (*reader.communicate(), reader.returncode) == ("", "", 0)

    sequence, states = zip(*(line.strip().split(" seat 2 ") for line in lines), strict=True)
    first = int(sequence[0])
    assert list(map(int, sequence)) == list(range(first, first + len(lines)))
    assert states[1:31:2] == tuple(f"available {REST} {button.name.lower()}" for button in Button)
    assert states[0:31:2] == (f"available {REST}",) * 16
    assert states[-2] == "available sticks -32768 32767 16384 -8192 triggers 32767 6553"
    assert states[-1] == f"away {REST}"


def test_it_names_the_error_for_a_seat_that_does_not_exist(program):
    with SimulatedDaemon() as daemon:
        reader = start(program, daemon, "9")
        output, complaint = reader.communicate()
    assert (output, reader.returncode) == ("", 1)
    assert complaint.startswith("org.padseatd.Seats1.Error.InvalidSeat: ")
