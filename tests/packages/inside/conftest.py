"""These tests run inside the guest. Each starts with padseatd removed, and may leave it so."""

from pathlib import Path

import pytest

from tests.guest.rig import system
from tests.guest.rig.couch import CONFIG, MAPPINGS


@pytest.fixture(scope="session")
def repository():
    Path("/etc/apt/sources.list").write_text("deb [trusted=yes] file:/mnt/job/debs ./\n")
    system.run("apt-get update && apt-get install --yes dbus-user-session")


@pytest.fixture
def couch(whole_couch, repository, alice):
    system.run(f"{system.CURRENT} uninstall")
    whole_couch.forget()
    yield whole_couch
    whole_couch.pull_all()
    for path in (CONFIG, *MAPPINGS):
        path.unlink(missing_ok=True)
