"""What the daemon loads and says."""

import os
import subprocess
import sys

import pytest

from padseatd.testing import PrivateBus
from tests.cli.running import Running


def test_input_can_flow_before_the_slow_imports():
    program = "import sys, padseatd.main, padseatd.daemon.head_start; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "padseatd.relay.link" in loaded
    assert not loaded & {"asyncio", "dataclasses", "dbus_next", "evdev", "pydantic_core", "pyudev"}
    assert "structlog" not in loaded


@pytest.mark.parametrize("library", ["dbus_next", "evdev", "pydantic", "pyudev", "structlog"])
def test_version_fails_if_a_library_does_not_load(tmp_path, library):
    (tmp_path / f"{library}.py").write_text(f"raise ImportError('{library} is broken')")
    result = subprocess.run(
        [sys.executable, "-m", "padseatd", "--version"],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stdout) == (1, "")
    assert "cannot run on Python 3." in result.stderr and f"{library} is broken" in result.stderr


def test_calls_are_logged_only_at_the_debug_level(tmp_path):
    bus = PrivateBus(tmp_path)
    bus.start()
    logs = {}
    try:
        for level in ("debug", "info"):
            options = ["--simulate", "--bus", bus.address, "--log-level", level]
            daemon = Running(*options, "--config", "/dev/null", module="padseatd")
            try:
                daemon.expect("is ready", "err")
                assert Running("--bus", bus.address, "status").finish().status == 0
            finally:
                daemon.close()
            logs[level] = "".join(daemon.err)
    finally:
        bus.stop()
    assert "[debug    ] :1." in logs["debug"] and "calls GetSnapshot" in logs["debug"]
    assert "debug" not in logs["info"]
