"""The two buses that Linux systems run, each private to a test."""

import os
import shutil
import signal
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest

from padseatd.testing import PrivateBus

# The launcher will not start without a journal socket, and knows only one path for it.
LAUNCH = """set -e
mount -n -t tmpfs tmpfs /run
mkdir -p /run/systemd/journal
ln -s "$1" /run/systemd/journal/socket
export LISTEN_FDS=1 LISTEN_PID=$$
exec dbus-broker-launch --scope user --config-file "$2" 3<&0 </dev/null
"""
UNSHARE = ["unshare", "--mount", *(["--map-current-user", "--keep-caps"] if os.geteuid() else [])]


def require(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def require_root(purpose):
    if os.geteuid() != 0:
        pytest.skip(f"needs root, {purpose}")


class Stallable(PrivateBus):
    @contextmanager
    def stalled(self):
        os.killpg(self.process.pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.killpg(self.process.pid, signal.SIGCONT)


class DbusDaemon(Stallable):
    @staticmethod
    def require():
        require("dbus-daemon")


class DbusBroker(Stallable):
    @staticmethod
    def require():
        require("dbus-broker-launch", "unshare", "mount")
        if subprocess.run([*UNSHARE, "true"], capture_output=True).returncode:
            pytest.skip("this system allows no mount namespace, which dbus-broker runs in")

    def start(self):
        journal_path = self.socket_path.with_name("journal")
        for path in (self.socket_path, journal_path):
            path.unlink(missing_ok=True)
        self._journal = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._journal.bind(str(journal_path))
        self._drain = threading.Thread(target=_discard, args=[self._journal], daemon=True)
        self._drain.start()
        # As on a real system, the launcher's parent bus is the one that it starts.
        addresses = ["DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"]
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(self.socket_path))
            listener.listen(socket.SOMAXCONN)
            self.socket_path.chmod(0o777)
            self.process = subprocess.Popen(
                [*UNSHARE, "sh", "-c", LAUNCH, "sh", journal_path, self.config],
                stdin=listener,
                env={"PATH": os.environ["PATH"], **dict.fromkeys(addresses, self.address)},
                process_group=0,
            )

    def stop(self):
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            super().stop()
            self._journal.shutdown(socket.SHUT_RDWR)
            self._drain.join()
            self._journal.close()


def _discard(journal):
    while journal.recv(1 << 16):
        pass


BUSES = {"dbus-daemon": DbusDaemon, "dbus-broker": DbusBroker}
