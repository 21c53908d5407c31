"""What the daemon loads and says."""

import subprocess
import sys

from padseatd.testing import PrivateBus
from tests.cli.running import Running


def test_input_can_flow_before_the_bus_and_its_library_are_loaded():
    program = "import sys, padseatd.main, padseatd.process; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "padseatd.daemon.app" in loaded
    assert not loaded & {"padseatd.bus", "dbus_next", "pydantic", "rich", "textual"}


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
    assert "debug: :1." in logs["debug"] and "calls GetSnapshot" in logs["debug"]
    assert "debug" not in logs["info"]
