import pytest

pytest.register_assert_rewrite("tests.roster.couch")


@pytest.fixture
def couch():
    from tests.roster.couch import Couch

    return Couch()
