"""These tests run inside the guest. tests/guest/test_guest.py starts them."""

import pytest


@pytest.fixture
def couch(kernel_couch):
    return kernel_couch
