"""What holds for every command."""

import os
import pty
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from padseatd import __version__
from padseatd.cli import parser
from tests.cli.running import seated

COMMANDS = parser.commands_of(parser.build())
OFFLINE = {
    "notify",
    "run",
    "simulate",
    "doctor",
    "replay",
    "check-config",
    "install",
    "uninstall",
    "completion",
}


def example_of(name):
    return shlex.split(COMMANDS[name].epilog)[2:]


def test_every_command_has_help_with_an_example_that_parses(ctl):
    overview = ctl("--help").out
    assert "examples:" in overview
    for name in COMMANDS:
        status, out, err = ctl(name, "--help")
        assert (status, err) == (0, "") and f"example: padseatctl {name}" in out
        assert f"    {name}" in overview
        parser.build().parse_args(example_of(name))


def test_the_reference_names_every_command():
    reference = (Path(__file__).parents[2] / "docs/commands.md").read_text()
    assert [name for name in COMMANDS if f"`{name}" not in reference] == []


def test_both_programs_tell_their_version(ctl, start):
    assert ctl("--version") == (0, f"padseatctl {__version__}\n", "")
    assert start("--version", module="padseatd").finish() == (0, f"padseatd {__version__}\n", "")


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - OFFLINE))
def test_with_no_daemon_a_command_says_how_to_start_it(ctl, name):
    status, out, err = ctl(*example_of(name))
    assert (status, out, err.count("\n")) == (3, "", 1)
    assert "sudo systemctl start padseatd" in err


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("stauts", "there is no command 'stauts'; did you mean 'status'?"),
        ("leave two", "'two' is not a seat's number, such as 2; see 'padseatctl leave --help'"),
        ("swap 1", "required: B"),
        ("record --seconds nan", "'nan' is not a number of seconds"),
        ("status --jason", "--jason"),
    ],
)
def test_a_wrong_command_line_gets_one_line_and_a_remedy(ctl, line, words):
    status, out, err = ctl(*line.split())
    assert (status, out, err.count("\n")) == (2, "", 1) and words in err


def test_a_bad_bus_address_is_named(ctl):
    result = ctl("--bus", "nonsense", "status")
    assert result.status == 3 and "'nonsense'" in result.err


def test_even_a_bug_gives_no_traceback(ctl, monkeypatch):
    monkeypatch.setattr("padseatd.cli.manuals.completion", lambda shell: 1 / 0)
    status, _, err = ctl("completion", "bash")
    assert (status, err.count("\n")) == (1, 1) and "internal error: ZeroDivisionError" in err


@pytest.mark.parametrize("line", ["--help", "status", "devices --json", "record"])
def test_a_closed_pipe_ends_a_command_quietly(daemon, start, monkeypatch, line):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        status, _, err = start(*line.split(), stdout=pipe).finish()
    assert status == 141
    assert [line for line in err.splitlines() if not line.startswith("Recording")] == []


def test_a_full_disk_is_one_line(daemon, start):
    with open("/dev/full", "w") as full:
        status, _, err = start("status", stdout=full).finish()
    assert (status, err.count("\n")) == (1, 1) and "No space left" in err


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_needs_a_terminal_and_yields_to_no_color(daemon, ctl, start, no_color, coloured):
    seated(daemon)
    assert "\x1b" not in ctl("status").out
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as screen, open(terminal) as terminal:
        environment = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
        assert start("status", stdout=terminal, env=environment).finish().status == 0
        shown = screen.read(4096)
    assert b"connected" in shown and (b"\x1b[" in shown) == coloured


def test_status_imports_nothing_heavy(daemon):
    script = """import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from padseatd.cli.main import main
main()"""
    command = [sys.executable, "-c", script, "status"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {name.partition(".")[0] for name in result.stderr.split()}
    assert "SEAT" in result.stdout and "dbus_next" in loaded
    assert not loaded & {"pydantic", "textual", "rich", "evdev", "pyudev", "structlog", "shtab"}
