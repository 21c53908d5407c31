from contextlib import closing

import pytest

from padseatd.testing import SimulatedDaemon
from tests.cli.conftest import ctl, start  # noqa: F401
from tests.wireless.fake_bluez import FakeBlueZ


@pytest.fixture
def daemon(ctl, monkeypatch):  # noqa: F811
    with SimulatedDaemon(fake_pads=True) as daemon:
        monkeypatch.setenv("PADSEATD_BUS", daemon.address)
        yield daemon
        assert "Traceback" not in daemon.log, daemon.log


@pytest.fixture
def bluez(daemon):
    with closing(FakeBlueZ(daemon)) as bluez:
        yield bluez
