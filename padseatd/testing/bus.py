"""A message bus of our own."""

import shutil
import subprocess
from pathlib import Path
from urllib.parse import quote

from padseatd import errors

CONFIG = """<busconfig>
  <listen>unix:path={path}</listen>
  <auth>EXTERNAL</auth>
  <policy context="default">
    <allow user="*"/>
    <allow own="*"/>
    <allow send_destination="*"/>
    <allow receive_sender="*"/>
    <allow send_type="error" send_requested_reply="false"/>
    <allow receive_sender="org.padseatd.Seats1" receive_type="error"
           receive_requested_reply="false"/>
  </policy>
  <limit name="max_replies_per_connection">8192</limit>
</busconfig>
"""


class PrivateBus:
    """A dbus-daemon in `directory`. Whoever may enter the directory may use the bus."""

    def __init__(self, directory: Path) -> None:
        self.socket_path = directory / "bus"
        self.address = f"unix:path={quote(str(self.socket_path))}"
        self.config = directory / "bus.conf"
        self.config.write_text(CONFIG.format(path=quote(str(self.socket_path))))
        self.process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        program = shutil.which("dbus-daemon")
        if program is None:
            raise errors.NotRunning("dbus-daemon is not installed; install your system's package")
        self.socket_path.unlink(missing_ok=True)
        command = [program, f"--config-file={self.config}", "--nofork", "--print-address"]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, process_group=0
        )
        assert self.process.stdout
        with self.process.stdout as output:
            if not output.readline():
                raise errors.NotRunning(f"dbus-daemon did not start with {self.config}")

    def stop(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None
