from contextlib import ExitStack, closing

import pytest

from padseatd.testing import SimulatedDaemon
from tests.screen.onlooker import Onlooker
from tests.wireless.fake_bluez import FakeBlueZ


@pytest.fixture
def daemon():
    with SimulatedDaemon(fake_pads=True) as daemon:
        yield daemon
        assert "Traceback" not in daemon.log, daemon.log


@pytest.fixture
def open_screen(daemon):
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(Onlooker(daemon.address)))


@pytest.fixture
def bluez(daemon):
    with closing(FakeBlueZ(daemon)) as bluez:
        yield bluez
