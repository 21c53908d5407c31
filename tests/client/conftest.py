"""Each module shares one daemon, which is swept clean after every test."""

import pytest

from padseatd.client import Client, FrameClient
from padseatd.protocol import names
from padseatd.testing import SimulatedDaemon
from tests.client.couch import Couch, GameProcess


@pytest.fixture(scope="module")
def shared_daemon():
    with SimulatedDaemon() as daemon:
        yield daemon


@pytest.fixture
def daemon(shared_daemon):
    yield shared_daemon
    if shared_daemon.process is None:
        shared_daemon.start()
    with FrameClient(shared_daemon.address) as seats:
        seats.submit(seats.client.reset(force=True)).result()
        while devices := shared_daemon.snapshot.devices:  # A pad's older link shows only later.
            unplug = seats.client.call(names.ROOT, names.SIMULATOR, "Unplug", "s", devices[0].id)
            seats.submit(unplug).result()
    shared_daemon.configure("")
    assert "Traceback" not in shared_daemon.log


@pytest.fixture
async def client(daemon):
    async with Client(daemon.address) as client:
        yield client


@pytest.fixture
def couch(daemon):
    with FrameClient(daemon.address) as seats:
        yield Couch(seats)


@pytest.fixture
def launch(daemon):
    """Start this many game processes, and return them once all are connected."""
    started = []

    def launch(count):
        games = [GameProcess(daemon.address) for _ in range(count)]
        started.extend(games)
        for game in games:
            game.name = game.read()
        return games

    yield launch
    for game in started:
        game.kill()
