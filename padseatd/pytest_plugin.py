"""The fixture `padseatd_daemon`, which pytest finds by itself wherever padseatd is installed."""

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from padseatd.testing import SimulatedDaemon

_DAEMON: "pytest.StashKey[SimulatedDaemon]" = pytest.StashKey()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "padseatd(config, fake_pads=False): the arguments of padseatd_daemon"
    )


@pytest.fixture
def padseatd_daemon(request: pytest.FixtureRequest) -> Iterator["SimulatedDaemon"]:
    """A daemon of the test's own, with empty seats. Clients find it through $PADSEATD_BUS."""
    # Every run of pytest loads this module, and only those that use the fixture should pay for it.
    from padseatd.testing import SimulatedDaemon

    marker = request.node.get_closest_marker("padseatd")
    daemon = SimulatedDaemon(*marker.args, **marker.kwargs) if marker else SimulatedDaemon()
    with daemon, pytest.MonkeyPatch.context() as patch:
        patch.setenv("PADSEATD_BUS", daemon.address)
        request.node.stash[_DAEMON] = daemon
        yield daemon


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    """pytest shows the daemon's log if the test fails. It says why a pad got no seat."""
    yield
    daemon = item.stash.get(_DAEMON, None)
    if daemon and daemon.directory.exists():
        item.add_report_section("call", "padseatd log", daemon.log)
