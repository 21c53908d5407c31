"""These tests run twice: on simulated devices, and on the kernel's in the guest."""

import pytest

from padseatd.testing import SimulatedDaemon
from tests.conftest import IN_GUEST
from tests.couch.simulated import SimulatedCouch


@pytest.fixture
def couch(request):
    if IN_GUEST:
        request.getfixturevalue("alice")
        yield request.getfixturevalue("kernel_couch")
        return
    with SimulatedDaemon(fake_pads=True) as daemon:
        couch = SimulatedCouch(daemon)
        with couch.seats:
            yield couch
        assert "Traceback" not in daemon.log, daemon.log
