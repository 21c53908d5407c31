import sys

import pytest

from padseatd.cli.main import main
from padseatd.testing import SimulatedDaemon
from tests.cli.running import Result, Running


@pytest.fixture(scope="package")
def shared_daemon():
    with SimulatedDaemon() as daemon:
        yield daemon


@pytest.fixture
def daemon(shared_daemon, ctl, monkeypatch):
    """One daemon serves all tests, and each finds it with no pads, players or config."""
    daemon, pads = shared_daemon, []

    def plug(*model, **options):
        pads.append(SimulatedDaemon.plug(daemon, *model, **options))
        return pads[-1]

    monkeypatch.setenv("PADSEATD_BUS", daemon.address)
    monkeypatch.setattr(daemon, "plug", plug)
    yield daemon
    if daemon.process is None:
        daemon.start()
    present = {device.id for device in daemon.snapshot.devices}
    for pad in pads:
        (pad.unplug if pad.id in present and pad.socket.fileno() >= 0 else pad.socket.close)()
    (daemon.directory / "mappings.txt").unlink(missing_ok=True)
    daemon.configure("")
    assert ctl("reset", "--force").status == 0


@pytest.fixture
def ctl(capsys, monkeypatch, tmp_path):
    """Run padseatctl in this process, which is much quicker than starting one."""
    monkeypatch.setenv("PADSEATD_BUS", f"unix:path={tmp_path}/no-bus")

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["padseatctl", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Result(ending.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def start(ctl):
    """Start a command as a process of its own."""
    started = []

    def run(*arguments, **options):
        started.append(Running(*arguments, **options))
        return started[-1]

    yield run
    for running in started:
        running.close()
