"""`padseatctl install` where /usr is read-only, and where it fails."""

import time
from pathlib import Path

import pytest

from padseatd.system.fail_safe import GRACE, FailSafe
from padseatd.system.helper import DEADLINE
from tests.guest.inside.test_fail_safe import until_heard, until_hidden
from tests.guest.rig import system
from tests.guest.rig.couch import CONFIG
from tests.packages.inside.playing import in_mid_game, join, plug_in
from tests.waiting import eventually

KEEP_LIST = Path("/etc/atomic-update.conf.d/padseatd.conf")
FROM_HOME = "/home/alice/venv/bin/python -P -m padseatd.cli"


@pytest.fixture
def home_venv(couch):
    system.run("cp -a /opt/padseatd /home/alice/venv")
    yield next(Path("/home/alice/venv").glob("lib/*/site-packages/padseatd"))
    system.run("rm -r /home/alice/venv")


@pytest.fixture
def like_steamos(couch):
    system.run(f"rm -f /usr/local/bin/padseat*; mkdir {KEEP_LIST.parent}")
    system.run("mount --bind -o ro /usr /usr")
    yield
    system.run(f"umount --lazy /usr; rm -rf {KEEP_LIST.parent} /etc/profile.d/padseatd.sh")


def paths(places):
    """The tools that edit users leave their backups, whose names end in a dash."""
    return set(system.output(f"find {places} ! -name '*-' ! -name .pwd.lock").splitlines())


def machine():
    texts = "cat /etc/passwd /etc/group; find /etc -name '*padseat*' -type f | sort | xargs -r cat"
    inode = Path("/opt/padseatd").stat().st_ino
    return paths("/etc /usr/local"), paths("/opt /var/lib -maxdepth 1"), system.output(texts), inode


def test_with_usr_read_only_the_service_works_and_steamos_would_keep_it(
    couch, like_steamos, home_venv
):
    pad, access = plug_in(couch)
    before = paths("/etc ! -type d")
    assert "/usr/local is read-only" in system.output(f"{FROM_HOME} install")
    join(couch, pad)
    assert system.output("systemctl is-enabled padseatd") == "enabled"
    system.run("sh -lc 'padseatctl identify 1'", "alice")
    assert paths("/etc ! -type d") - before <= set(KEEP_LIST.read_text().split())

    system.run(f"{system.CURRENT} uninstall")
    assert system.access(pad.nodes) == access
    assert paths("/etc ! -type d") - before == {"/etc/profile.d/padseatd.sh"}


def test_a_first_install_that_fails_leaves_nothing(couch):
    system.run("userdel padseatd; rm -rf /var/lib/padseatd")
    pad, access = plug_in(couch)
    before = machine()
    with system.overridden("[Service]\nExecStart=\nExecStart=/bin/false"):
        assert "journalctl" in system.run(f"{system.CURRENT} install", check=False).stderr
    assert (machine(), system.access(pad.nodes)) == (before, access)
    assert (system.unit("LoadState"), system.helper_pid()) == ("not-found", 0)


def test_an_upgrade_that_fails_leaves_the_game_with_the_version_before(couch, home_venv):
    pad, _ = plug_in(couch)
    system.run(f"{system.CURRENT} install")
    join(couch, pad)
    before, daemon = machine(), system.daemon_pids()

    CONFIG.write_text("seats = 9")
    assert "seats" in system.run(f"{FROM_HOME} install", check=False).stderr
    CONFIG.unlink()
    assert (machine(), system.daemon_pids()) == (before, daemon)

    (home_venv / "__main__.py").write_text("raise SystemExit('this version is broken')")
    with in_mid_game(couch, pad, restarts=False):
        assert "this version is broken" in system.run(f"{FROM_HOME} install", check=False).stderr
    assert machine() == before


def test_an_upgrade_that_fails_only_as_a_service_is_taken_back_with_the_seats(couch, home_venv):
    pad, _ = plug_in(couch)
    system.run(f"{system.CURRENT} install")
    join(couch, pad)
    before, seat = machine(), couch.poll().snapshot.seat(1)

    (home_venv / "__main__.py").write_text("import os\nraise SystemExit(os.geteuid() != 0)")
    assert "journalctl" in system.run(f"{FROM_HOME} install", check=False).stderr
    assert (machine(), system.unit("ActiveState")) == (before, "active")
    # In an emulated guest two restarts can outlast the fail-safe, which then makes new pads.
    eventually(
        lambda: FailSafe(DEADLINE).deadline - time.monotonic() > GRACE * 0.8, "it is trusted"
    )
    until_hidden(couch, pad)
    until_heard(pad, couch.virtual(1))
    couch.until(lambda state: state.seats[0].device == seat.device)
    assert couch.poll().snapshot.seat(1).player == seat.player
