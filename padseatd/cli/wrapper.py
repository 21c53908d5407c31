"""`run`: changes what games get, for as long as one command lives."""

import json
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress

from padseatd import errors
from padseatd.cli import parser, sandbox
from padseatd.client import Client, Event, Seat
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

Mask = set[int | signal.Signals]


def run(arguments: Namespace) -> int:
    client, seat = Client(arguments.bus), arguments.seat
    if seat is not None:
        if arguments.direct:
            parser.build().error("argument --seat: not allowed with argument --direct")
        sandbox.require_bubblewrap()

    async def override() -> None:
        with suppress(errors.NotRunning, errors.InvalidSeat):
            await client.override_pads(arguments.kind, arguments.direct, seat)

    async def begin() -> None:
        await client.connect()
        await client.override_pads(arguments.kind, arguments.direct, seat)

    def on_event(event: Event) -> None:
        if event.event == RESYNCED:  # A new bus knows nothing of our request.
            spawn(override())

    # Threads inherit this, so that the signals wait for `_run_command`.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {*_PASSED_ON, signal.SIGCHLD})
    background = BackgroundLoop()
    try:
        # Without the daemon, a command that asks for one seat would see every pad.
        with suppress(*[errors.NotRunning] if seat is None else []):
            background.submit(begin()).result()
        client.on_event = on_event
        if seat is None:
            status = _run_command(arguments.command, mask)
        else:
            status = _run_in_seat(arguments.command, client.snapshot.seat(seat), mask)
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


def _run_in_seat(command: list[str], seat: Seat, mask: Mask) -> int:
    """bubblewrap would die of a signal, and not pass it on. So only the command gets them."""
    reader, writer = os.pipe()
    os.set_inheritable(writer, True)
    with open(reader) as info, open(writer, "w") as theirs:

        def pid_of_command(bubblewrap: int) -> int:
            theirs.close()
            return int(json.loads(info.read() or "{}").get("child-pid", bubblewrap))

        unblock = ["env", f"--default-signal={','.join(own.name for own in _PASSED_ON)}", "--"]
        wrapped = [*sandbox.command_for(seat), "--info-fd", str(writer), "--", *unblock, *command]
        return _run_command(wrapped, mask | _PASSED_ON, pid_of_command)


def _run_command(command: list[str], mask: Mask, receiver_of: Callable[[int], int] = int) -> int:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # Ignored, it would take the status with it.
    try:
        child = os.posix_spawnp(
            command[0], command, os.environ, setsigmask=mask, setsigdef=_IGNORED_BY_PYTHON
        )
    except OSError as error:
        print(f"padseatctl: {escape_controls(command[0])}: {error.strerror}", file=sys.stderr)
        return EXIT_NOT_FOUND if isinstance(error, FileNotFoundError) else EXIT_CANNOT_RUN
    receiver = receiver_of(child)
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        received = signal.sigwaitinfo({*_PASSED_ON, signal.SIGCHLD})
        # A terminal's signals come from no process, and have reached the command already.
        if received.si_signo != signal.SIGCHLD and received.si_pid:
            with suppress(ProcessLookupError):
                os.kill(receiver, received.si_signo)
    return os.waitstatus_to_exitcode(ended[1])
