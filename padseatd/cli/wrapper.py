"""`run`: changes what games get, for as long as one command lives."""

import os
import signal
import sys
from argparse import Namespace
from contextlib import suppress

from padseatd import errors
from padseatd.client import Client, Event
from padseatd.client.background import BackgroundLoop
from padseatd.client.state import RESYNCED
from padseatd.tasks import spawn
from padseatd.text import escape_controls

EXIT_CANNOT_RUN, EXIT_NOT_FOUND = 126, 127

_PASSED_ON = {
    *(signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM),
    *(signal.SIGUSR1, signal.SIGUSR2),
}
_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)


def run(arguments: Namespace) -> int:
    client = Client(arguments.bus)

    async def override() -> None:
        with suppress(errors.NotRunning):
            await client.override_pads(kind=arguments.kind, direct=arguments.direct)

    def on_event(event: Event) -> None:
        if event.event == RESYNCED:  # A new bus knows nothing of our request.
            spawn(override())

    # Threads inherit this, so that the signals wait for `_run_command`.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {*_PASSED_ON, signal.SIGCHLD})
    background = BackgroundLoop()
    try:
        with suppress(errors.NotRunning):
            background.submit(client.connect()).result()
            background.submit(override()).result()
        client.on_event = on_event
        status = _run_command(arguments.command, mask)
        with suppress(errors.PadseatError):
            background.submit(client.override_pads()).result()
    finally:
        background.close(client.close)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    if status < 0:  # End as it did, so that a shell can tell.
        with suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    return status


def _run_command(command: list[str], mask: set[int | signal.Signals]) -> int:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # Ignored, it would take the status with it.
    try:
        child = os.posix_spawnp(
            command[0], command, os.environ, setsigmask=mask, setsigdef=_IGNORED_BY_PYTHON
        )
    except OSError as error:
        print(f"padseatctl: {escape_controls(command[0])}: {error.strerror}", file=sys.stderr)
        return EXIT_NOT_FOUND if isinstance(error, FileNotFoundError) else EXIT_CANNOT_RUN
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        received = signal.sigwaitinfo({*_PASSED_ON, signal.SIGCHLD})
        # A terminal's signals come from no process, and have reached the command already.
        if received.si_signo != signal.SIGCHLD and received.si_pid:
            os.kill(child, received.si_signo)
    return os.waitstatus_to_exitcode(ended[1])
