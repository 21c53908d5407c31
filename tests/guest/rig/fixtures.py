"""Fixtures for every test that runs inside the guest."""

import pytest

from tests.guest.rig import system
from tests.guest.rig.couch import KernelCouch


@pytest.fixture(scope="session")
def whole_couch():
    couch = KernelCouch()
    yield couch
    couch.seats.close()


@pytest.fixture
def kernel_couch(whole_couch):
    whole_couch.clear()
    yield whole_couch
    whole_couch.pull_all()


@pytest.fixture(scope="session", autouse=True)
def no_traceback_in_the_journal():
    cursor = system.journal_cursor()
    yield
    units = f"-u padseatd -u padseatd-hide -u padseatd-restore --after-cursor='{cursor}'"
    assert not system.run(f"journalctl -a {units} | grep -A40 Traceback", check=False).stdout


@pytest.fixture(scope="session")
def alice():
    """She is logged in, active, and a member of `input`. Steam's udev rules are installed."""
    rule = 'KERNEL=="hidraw*", KERNELS=="*054C:0CE6*|*1209:0001*", MODE="0660", TAG+="uaccess"'
    system.run(
        f"echo '{rule}' >/usr/lib/udev/rules.d/60-steam-input.rules; udevadm control --reload"
    )
    login = system.Login("alice", 2)
    yield login
    login.log_out()
