"""The guest runs beside the other tests, and its results are read last."""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.guest import vm

collect_ignore = [] if os.environ.get("PADSEATD_GUEST") else ["inside"]

TIMEOUT = 3000
PYTEST = (
    f"PADSEATD_GUEST=1 {vm.PYTHON} -m pytest -p no:cacheprovider -o pythonpath= --timeout=900"
    " --junitxml=/mnt/job/results.xml"
)


def wants_guest(item):
    return "guest_report" in item.fixturenames


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    items.sort(key=wants_guest)


def pytest_collection_finish(session):
    chosen = [item.callspec.params for item in session.items if wants_guest(item)]
    if chosen and not session.config.option.collectonly and not vm.why_unavailable():
        tests = [f"tests/guest/inside/{test['module']}.py::{test['name']}" for test in chosen]
        guest, pool = vm.Guest(), ThreadPoolExecutor()
        session.config.add_cleanup(pool.shutdown)
        session.config.add_cleanup(guest.stop)
        session.guest_run = pool.submit(run_inside, guest, tests)


def run_inside(guest, tests):
    with tempfile.TemporaryDirectory(prefix="padseatd-guest-") as folder:
        _, output = guest.run(f"{PYTEST} {' '.join(tests)}", Path(folder), TIMEOUT)
        assert Path(folder, "results.xml").exists(), output
        return Path(folder, "results.xml").read_text()


@pytest.fixture(scope="session")
def guest_report(request):
    """The JUnit report of the tests inside."""
    if reason := vm.why_unavailable():
        pytest.skip(f"nothing was tested on a real kernel, because {reason}")
    return request.session.guest_run.result()
