import os
import tempfile
from contextlib import ExitStack, closing

import pytest

from padseatd.testing import SimulatedDaemon
from padseatd.transport.connection import Connection
from tests.bus.buses import BUSES, require_root
from tests.bus.callers import Caller, Deaf, acting_as
from tests.bus.mocks import Logind, Polkit


@pytest.fixture(params=["dbus-daemon", pytest.param("dbus-broker", marks=pytest.mark.slow)])
def bus_type(request):
    BUSES[request.param].require()
    return BUSES[request.param]


@pytest.fixture
def config():
    return ""


@pytest.fixture
def daemon(bus_type, config, monkeypatch):
    """No test may end the daemon, or make it log a fault of its own."""
    # The state is saved at each change, and the service keeps it in memory too, under /run.
    if os.access("/dev/shm", os.W_OK):
        monkeypatch.setattr(tempfile, "tempdir", "/dev/shm")
    with SimulatedDaemon(config, bus_type=bus_type) as daemon:
        yield daemon
        assert daemon.process.poll() is None, daemon.log
        assert "Traceback" not in daemon.log, daemon.log


@pytest.fixture
async def cleanup(daemon):
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def connect(daemon, cleanup):
    async def connect(user=None):
        with ExitStack() as stack:
            if user is not None:
                require_root("to call as another user")
                daemon.directory.chmod(0o711)
                stack.enter_context(acting_as(user))
            bus = await Connection.open(daemon.address)
        return Caller(cleanup.enter_context(closing(bus)))

    return connect


@pytest.fixture
def connect_deaf(daemon, cleanup):
    async def connect_deaf():
        deaf = await Deaf.open(daemon.address)
        cleanup.enter_context(deaf.link)
        return deaf

    return connect_deaf


@pytest.fixture
async def caller(connect):
    return await connect()


@pytest.fixture
async def polkit(connect):
    return await Polkit((await connect()).bus).start()


@pytest.fixture
async def logind(connect):
    return await Logind((await connect()).bus).start()
