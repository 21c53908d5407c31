"""The command that runs against the simulation."""

import os
import signal
import subprocess
import sys
import sysconfig
import threading
from collections import deque
from contextlib import suppress

END_PATIENCE = 5.0
MAX_KEPT_LINES = 10_000


class Game:
    """With `listen`, its output passes through us, so that a script can wait for it."""

    def __init__(self, command: list[str], address: str, listen: bool) -> None:
        # The game may start `padseatctl bridge`, and we may be in a venv that is not activated.
        path = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
        self._process = subprocess.Popen(
            command,
            env=os.environ | {"PADSEATD_BUS": address, "PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE if listen else None,
            process_group=0,
        )
        self._lines: deque[bytes] = deque(maxlen=MAX_KEPT_LINES)
        self._listener = threading.Thread(target=self._pass_on, daemon=True)
        self._listener.start()

    @property
    def status(self) -> int | None:
        """Return None while the game runs. A signal gives 128 plus its number, as in a shell."""
        status = self._process.poll()
        return 128 - status if status and status < 0 else status

    @property
    def may_print_more(self) -> bool:
        return self._listener.is_alive()

    def has_printed(self, text: str) -> bool:
        """Look for the text in the lines that came after the last one found."""
        while self._lines:
            if text.encode() in self._lines.popleft():
                return True
        return False

    def end(self) -> None:
        """The command may be a wrapper such as xvfb-run, so its children are ended too."""
        self._signal_all(signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(END_PATIENCE)
        self._listener.join(END_PATIENCE)
        self._signal_all(signal.SIGKILL)
        self._process.wait()

    def _signal_all(self, number: int) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, number)

    def _pass_on(self) -> None:
        for line in self._process.stdout or ():
            self._lines.append(line)
            with suppress(OSError):  # The script goes on though nobody reads us.
                sys.stdout.buffer.write(line)
                sys.stdout.buffer.flush()
