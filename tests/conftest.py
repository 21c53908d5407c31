import os

import pytest

import padseatd.transport  # noqa: F401  # On Python 3.15, tests can import dbus-next only after it.

pytest.register_assert_rewrite("tests.roster.couch")

# Facts from outside the project, which some tests sweep in addition where they exist.
OPTIONAL = "optional data"
IN_GUEST = bool(os.environ.get("PADSEATD_GUEST"))


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """An endurance run that starts last would keep one core busy for minutes after all others."""
    items.sort(key=lambda item: not item.get_closest_marker("endurance"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI a skip is a failure, since it would hide a missing tool."""
    report = yield
    if report.skipped and os.environ.get("CI") and OPTIONAL not in str(report.longrepr):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr[2]}"
    return report
