import pytest

from tests.roster.couch import Couch


@pytest.fixture
def couch():
    return Couch()
