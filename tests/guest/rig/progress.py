"""A pytest plug-in that shares the tests among guests, and explains each failure at once."""

import time

import pytest

from tests.guest.rig import system

JOURNAL_LINES = 60

_STARTED_AT = pytest.StashKey[float]()


def pytest_addoption(parser):
    parser.addoption("--share", default="1/1", help="K/N runs every Nth test, from the Kth on")


def pytest_configure(config):
    config.addinivalue_line("markers", "core: in the short tier, which scripts/test --ci runs")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    first, step = map(int, config.getoption("share").split("/"))
    items[:] = items[first - 1 :: step]


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item, call):
    """pytest would keep the cause until the end, which a run that is cut off never reaches."""
    started_at = item.stash.setdefault(_STARTED_AT, call.start)
    report = yield
    if report.failed:
        journal = _journal_since(started_at)
        terminal = item.config.get_terminal_writer()
        terminal.line(f"\n{report.longreprtext}\n{report.capstdout}{report.capstderr}")
        terminal.line(f"The end of the journal, at {time.strftime('%T')}:\n{journal}")
        terminal.flush()
    return report


def _journal_since(moment):
    options = f"--unit='padseatd*' --since=@{moment:.0f} --lines={JOURNAL_LINES} --no-hostname"
    return system.run(f"journalctl --all {options}", check=False).stdout
