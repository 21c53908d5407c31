"""The guest boots once, for all the tests that were chosen, and after every other test."""

import tempfile
from pathlib import Path

import pytest

from tests.conftest import IN_GUEST
from tests.guest import vm

collect_ignore = [] if IN_GUEST else ["inside", "programs"]

TIMEOUT = 4500


def wants_guest(item):
    return "guest_report" in item.fixturenames


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    # An endurance run that starts last would keep one core busy for minutes after all others.
    items.sort(key=lambda item: (wants_guest(item), not item.get_closest_marker("endurance")))


@pytest.fixture(scope="session")
def guest_report(request):
    """The JUnit report of the tests inside."""
    if reason := vm.why_unavailable():
        pytest.skip(f"nothing was tested on a real kernel, because {reason}")
    chosen = [item.callspec.params for item in request.session.items if wants_guest(item)]
    tests = " ".join(f"{test['path']}::{test['name']}" for test in chosen)
    with tempfile.TemporaryDirectory(prefix="padseatd-guest-") as folder:
        command = f"{vm.PYTEST} --junitxml=/mnt/job/results.xml {tests}"
        _, output = vm.run(command, Path(folder), TIMEOUT)
        assert Path(folder, "results.xml").exists(), output
        return Path(folder, "results.xml").read_text()
