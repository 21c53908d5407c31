"""These tests run in the guest that has the programs. `scripts/test --programs` starts them."""

import pytest

from tests.guest.programs import programs


@pytest.fixture(scope="session", autouse=True)
def probes():
    programs.prepare()


@pytest.fixture
def couch(kernel_couch, alice):
    return kernel_couch
