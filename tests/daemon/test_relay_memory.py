import subprocess
import sys


def test_the_relay_leaves_no_cycle_behind_since_nothing_would_collect_it():
    command = [sys.executable, "-m", "tests.daemon.relay_churn"]
    assert subprocess.check_output(command, text=True) == "[]\n"
