"""Tells a game that crashed from one that is done, though both just end the bridge's input."""

import ctypes
import fcntl
import os
import struct
import time
from contextlib import ExitStack, suppress
from pathlib import Path

# These count the fields of /proc/PID/stat from the one after the program's name.
_PARENT, _FLAGS, _EXIT_STATUS = 1, 6, 49
_PF_EXITING = 4

_RUNNING, _FORGOTTEN = -1, -2
"""These stand in for an exit status."""
UNWINDING = 0.5
"""A runtime that shuts down closes our input this long before its process ends, at most."""
_LOOK_PERIOD = 0.0005
"""An older kernel shows the status only for the moment until the game's parent collects it."""

_PIDFD_OPEN = 434
"""Pythons that are built for old systems, as conda-forge's is, lack `os.pidfd_open`."""
# Of struct pidfd_info we need only the first member and the last: a mask, and the exit status.
_PIDFD_INFO = struct.Struct("=Q52xi")
_PIDFD_GET_INFO, _PIDFD_INFO_EXIT = 0xC040FF0B, 8


class Game:
    """The process that started the bridge. `cleanup` closes what we hold of it."""

    def __init__(self, cleanup: ExitStack) -> None:
        self._stat: int | None = None
        self._pidfd: int | None = None
        with suppress(OSError):  # A sandbox may hide it from us.
            pid = _pid_of_game()
            self._stat = os.open(f"/proc/{pid}/stat", os.O_RDONLY)
            cleanup.callback(os.close, self._stat)
            if (pidfd := ctypes.CDLL(None).syscall(_PIDFD_OPEN, pid, 0)) >= 0:
                self._pidfd = pidfd
                cleanup.callback(os.close, pidfd)

    def has_crashed(self) -> bool:
        """Call this once the input has ended. It may block for a moment.

        If the status is not known, a game that ended its input first gets the benefit of the doubt.
        """
        if self._stat is None:
            return False
        if (status := self._status(self._stat)) != _RUNNING:
            return status != 0
        end = time.monotonic() + UNWINDING
        while (status := self._status(self._stat)) == _RUNNING and time.monotonic() < end:
            time.sleep(_LOOK_PERIOD)
        return status > 0

    def _status(self, stat: int) -> int:
        try:
            fields = _fields(os.pread(stat, 4096, 0))
        except ProcessLookupError:
            return self._collected_status()
        return int(fields[_EXIT_STATUS]) if int(fields[_FLAGS]) & _PF_EXITING else _RUNNING

    def _collected_status(self) -> int:
        """Once its parent has collected it, only Linux 6.15 and later still know its status."""
        if self._pidfd is not None:
            with suppress(OSError):
                request = _PIDFD_INFO.pack(_PIDFD_INFO_EXIT, 0)
                known, status = _PIDFD_INFO.unpack(
                    fcntl.ioctl(self._pidfd, _PIDFD_GET_INFO, request)
                )
                return int(status) if known & _PIDFD_INFO_EXIT else _FORGOTTEN
        return _FORGOTTEN


def _pid_of_game() -> int:
    """A shell or another wrapper between the game and us has the same input as we do."""
    pid = os.getppid()
    with suppress(OSError):
        while os.path.samestat(os.stat(f"/proc/{pid}/fd/0"), os.fstat(0)):
            pid = int(_fields(Path(f"/proc/{pid}/stat").read_bytes())[_PARENT])
    return pid


def _fields(stat: bytes) -> list[bytes]:
    return stat.rpartition(b")")[2].split()
