"""Trouble with the daemon's files or signals costs nobody a seat."""

import os
import signal

import pytest

from padseatd import errors
from padseatd.client import FrameClient
from padseatd.daemon import restart
from padseatd.formats import saved_state
from padseatd.testing import PrivateBus, SimulatedDaemon
from tests.cli.running import Running
from tests.formats.fuzzing import DATA
from tests.waiting import eventually

pytestmark = pytest.mark.slow


def test_a_restart_goes_on_with_the_last_good_config_and_says_so():
    with SimulatedDaemon("seats = 6") as daemon:
        daemon.join()
        daemon.configure("seats = 3")
        (player,) = daemon.snapshot.players
        with pytest.raises(errors.InvalidArgument):
            daemon.configure("seats = two")
        for turn in (1, 2):
            daemon.kill()
            daemon.start()
            assert (len(daemon.snapshot.seats), daemon.snapshot.seat(1).player) == (
                3,
                player.player,
            )
            assert daemon.log.count("so the last good one stays") == turn
        daemon.configure("seats = 2")
        assert len(daemon.snapshot.seats) == 2


def test_a_first_start_on_a_bad_config_fails():
    with pytest.raises(errors.NotRunning, match="seats"), SimulatedDaemon("seats = two"):
        pass


def test_a_reload_that_is_asked_for_during_the_start_waits_for_it(tmp_path):
    config, bus = tmp_path / "config.toml", PrivateBus(tmp_path)
    os.mkfifo(config)
    bus.start()
    daemon = Running("--simulate", "--bus", bus.address, "--config", config, module="padseatd")
    try:
        with config.open("w") as first:  # This returns once the daemon reads its config.
            daemon.process.send_signal(signal.SIGHUP)
            first.write("seats = 2")
            config.unlink()
            config.write_text("seats = 3")
        daemon.expect("is ready, with 2 seats", "err")
        daemon.expect("the config was reloaded", "err")
    finally:
        daemon.close()
        bus.stop()


def test_a_swap_is_whole_while_nothing_can_be_saved_and_is_saved_once_it_can_be():
    with SimulatedDaemon(fake_pads=True) as daemon, FrameClient(daemon.address) as seats:
        daemon.join()
        second = daemon.join()
        eventually(lambda: (daemon.directory / "head-start").exists())
        # Root can write to any folder, but it can neither remove nor replace these as files.
        blocked = [daemon.directory / name for name in ("state.json", "head-start")]
        for path in blocked:
            path.unlink()
            (path / "in-the-way").mkdir(parents=True)
        seats.submit(seats.client.swap(1, 2)).result()
        eventually(lambda: seats.poll().snapshot.seat(1).device == second.id, "its event comes")
        assert daemon.log.count("a restart would lose the seats") == 1
        assert "Traceback" not in daemon.log
        for path in blocked:
            (path / "in-the-way").rmdir()
            path.rmdir()
        eventually(lambda: all(path.is_file() for path in blocked))
        players = saved_state.load(blocked[0]).roster.players
        assert [player.source.device for player in players if player.seat == 1] == [second.id]


def test_a_state_in_a_read_only_folder_is_not_believed(tmp_path, monkeypatch):
    (tmp_path / restart.NAME).write_bytes((DATA / "state-1.json").read_bytes())
    assert restart.load(tmp_path).roster.players
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    assert restart.load(tmp_path).roster.players == []
