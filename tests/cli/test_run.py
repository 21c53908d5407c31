"""padseatctl run"""

import shutil
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from padseatd import errors
from padseatd.cli import steam
from padseatd.client import Button, FrameClient
from padseatd.protocol import names
from padseatd.testing import SimulatedDaemon
from padseatd.transport.connection import TIMEOUT
from tests.waiting import eventually

pytestmark = pytest.mark.slow

MIRRORS = "0x28de/0x11ff"
WAITS = ["sh", "-c", "trap 'exit 7' TERM; echo started; read line"]


@pytest.fixture
def served(ctl, monkeypatch):
    config = "gestures.leave_hold = 0.1"
    with SimulatedDaemon(config, fake_pads=True) as daemon, FrameClient(daemon.address) as seats:
        monkeypatch.setenv("PADSEATD_BUS", daemon.address)

        def kind():
            ask = seats.client.call(names.ROOT, names.SIMULATOR, "InspectVirtualPad", "u", 1)
            try:
                return seats.submit(ask).result()[0]["kind"]
            except (errors.InvalidSeat, errors.NotRunning):
                return None

        daemon.kind, daemon.pad = kind, daemon.join()
        eventually(lambda: kind() == "xbox")
        yield daemon
        assert "Traceback" not in daemon.log, daemon.log


def test_the_kind_lasts_as_long_as_the_command_and_the_latest_counts(served, start):
    first = start("run", "--kind", "DualSense", "--", *WAITS)
    first.expect("started")
    assert served.kind() == "dualsense"
    second = start("run", "--kind", "classic", "--", *WAITS)
    second.expect("started")
    assert served.kind() == "classic"
    second.type("")
    assert (second.finish().status, served.kind()) == (0, "dualsense")
    assert (first.finish(by=signal.SIGTERM).status, served.kind()) == (7, "xbox")


def test_direct_opens_the_pads_hears_no_gesture_and_ends_with_a_killed_wrapper(served, start):
    pad, other, waiting = served.pad, served.join(), served.plug()
    seats = served.snapshot.seats
    wrapper = start("run", "--direct", "--", *WAITS)
    wrapper.expect("started")
    assert (served.kind(), pad.outputs()["hidden"]) == (None, [])
    eventually(lambda: not pad.outputs()["grabbed"])
    other.press(Button.SELECT)
    waiting.tap(Button.SOUTH)
    other.release(Button.SELECT)
    wrapper.process.kill()
    wrapper.process.stdin.close()
    eventually(
        lambda: served.kind() == "xbox" and pad.outputs()["hidden"] and pad.outputs()["grabbed"]
    )
    assert served.snapshot.seats == seats


@pytest.mark.parametrize("restarted", ["daemon", "bus"])
def test_the_kind_holds_after_a_restart(served, start, restarted):
    start("run", "--kind", "dualsense", "--", *WAITS).expect("started")
    if restarted == "bus":
        served.restart_bus()
    else:
        served.kill()
        served.start()
    eventually(lambda: served.kind() == "dualsense")


@contextmanager
def frozen(daemon):
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        daemon.process.send_signal(signal.SIGCONT)


def test_a_frozen_daemon_does_not_hold_up_the_command_and_obeys_once_it_thaws(served, start):
    with frozen(served):
        wrapper = start("run", "--direct", "--", *WAITS)
        wrapper.expect("does not answer", "err")
        wrapper.expect("started")
    eventually(lambda: served.kind() is None and served.pad.outputs()["hidden"] == [])
    with frozen(served):
        wrapper.type("")
        # The bus's own time limit would end the wait too.
        assert wrapper.process.wait(TIMEOUT * 0.8) == 0
    eventually(lambda: served.kind() == "xbox")


def test_a_signal_ends_the_wait_for_a_frozen_daemon(served, start):
    with frozen(served):
        wrapper = start("run", "--seat", "1", "--", *WAITS)
        threads = Path(f"/proc/{wrapper.process.pid}/task")
        eventually(lambda: len(list(threads.iterdir())) > 1, "it has begun to ask")
        result = wrapper.finish(by=signal.SIGTERM)
    assert result == (-signal.SIGTERM, "", "")


@pytest.mark.parametrize(
    ("options", "ignored"),
    [(["--direct"], MIRRORS), (["--kind", "xbox"], MIRRORS), ([], "0x045e/0x028e")],
)
def test_steams_filter_is_turned_round_if_pads_are_asked_for(
    served, start, monkeypatch, options, ignored
):
    monkeypatch.setenv(steam.IGNORED, "0x045e/0x028e")
    assert start("run", *options, "--", "printenv", steam.IGNORED).finish().out.strip() == ignored


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (["sh", "-c", "exit 3"], 3),
        (["sh", "-c", "kill -PIPE $$"], -signal.SIGPIPE),
        (["sh", "-c", "kill -KILL $$"], -signal.SIGKILL),
        (
            [
                sys.executable,
                "-c",
                "import sys; sys.exit(sys.argv[1:] != ['--bus', '--'])",
                "--bus",
                "--",
            ],
            0,
        ),
        (["/no/such/game"], 127),
        (["/dev/null"], 126),
    ],
)
def test_with_no_daemon_the_command_just_runs_and_gives_its_status(start, command, status):
    assert start("run", "--direct", "--", *command).finish().status == status


def test_a_kind_and_direct_exclude_each_other(ctl):
    result = ctl("run", "--kind", "xbox", "--direct", "--", "true")
    assert (result.status, "not allowed with" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "has_bubblewrap", "status", "message"),
    [
        (["--seat", "1"], False, 1, "package 'bubblewrap'"),
        (["--seat", "1", "--direct"], True, 2, "not allowed with"),
        (["--seat", "0"], True, 1, "there is no seat 0"),
        (["--seat", "1"], True, 1, "seat 1 has no virtual pad"),
        (["--seat", "1", "--bus", "unix:path=/no/such/bus"], True, 3, "cannot be reached"),
    ],
)
def test_a_command_that_cannot_have_its_seat_does_not_run(
    daemon, ctl, monkeypatch, arguments, has_bubblewrap, status, message
):
    monkeypatch.setattr(shutil, "which", lambda program: has_bubblewrap)
    result = ctl("run", *arguments, "--", "true")
    assert (result.status, message in result.err) == (status, True), result.err
