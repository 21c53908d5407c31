"""`run`: changes what games get, for as long as one command lives."""

import asyncio
import json
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress

from padseatd import errors
from padseatd.cli import parser, sandbox, steam
from padseatd.client import Client, Event, Seat
from padseatd.client.background import BackgroundLoop
from padseatd.client.state import RESYNCED
from padseatd.tasks import spawn
from padseatd.text import escape_controls

EXIT_CANNOT_RUN, EXIT_NOT_FOUND = 126, 127
PATIENCE = 3.0
"""A daemon that gives no sign of life for this many seconds does not hold up the command."""

_PASSED_ON = {
    *(signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM),
    *(signal.SIGUSR1, signal.SIGUSR2),
}
_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)

Mask = set[int | signal.Signals]


class Override:
    """Our request to the daemon. It is made again whenever a daemon appears, until we close."""

    def __init__(self, arguments: Namespace) -> None:
        self.client = Client(arguments.bus, wait=arguments.seat is None)
        self.client.on_event = self._on_event
        self._wish = (arguments.kind, arguments.direct, arguments.seat)
        # The thread inherits this mask, so that all signals go to the main thread.
        with _signals_blocked():
            self._background = BackgroundLoop()

    def begin(self, must_succeed: bool) -> bool:
        """Wait until games have the pads, and return whether they do."""
        connecting = self._background.submit(self.client.connect())
        try:
            connecting.result(None if must_succeed else PATIENCE)
            self._background.submit(self.client.override_pads(*self._wish)).result()
        except TimeoutError:
            print(
                "padseatctl: padseatd does not answer; the pads change when it does",
                file=sys.stderr,
            )
            self._background.submit(self._ask_after(connecting))
            return False
        except errors.NotRunning:
            if must_succeed:
                raise
            return False
        return True

    def end(self) -> None:
        """Give the override up and wait, so that the next program finds the usual pads in place."""
        with suppress(errors.PadseatError, TimeoutError):
            self._background.submit(self.client.fetch_snapshot()).result(PATIENCE)
            self._background.submit(self.client.override_pads()).result()

    def close(self) -> None:
        self._background.close(self.client.close)

    def _on_event(self, event: Event) -> None:
        if event.event == RESYNCED:
            spawn(self._ask_again())

    async def _ask_after(self, connecting: Future[Client]) -> None:
        await asyncio.wrap_future(connecting)
        await self._ask_again()

    async def _ask_again(self) -> None:
        with suppress(errors.NotRunning, errors.InvalidSeat):
            await self.client.override_pads(*self._wish)


def run(arguments: Namespace) -> int:
    seat = arguments.seat
    if seat is not None:
        if arguments.direct:
            parser.build().error("argument --seat: not allowed with argument --direct")
        sandbox.require_bubblewrap()

    with closing(Override(arguments)) as override:
        # Without the daemon, a command that asks for one seat would see every pad.
        granted = override.begin(must_succeed=seat is not None)
        environment = dict(os.environ)
        if arguments.direct or (granted and (arguments.kind or seat is not None)):
            environment = steam.without_steam_input(environment, override.client.snapshot.devices)
        with _signals_blocked() as mask:
            if seat is None:
                status = _run_command(arguments.command, environment, mask)
            else:
                own_seat = override.client.snapshot.seat(seat)
                status = _run_in_seat(arguments.command, environment, own_seat, mask)
        override.end()
    if status < 0:  # End as it did, so that a shell can tell.
        with suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    return status


@contextmanager
def _signals_blocked() -> Iterator[Mask]:
    """Block signals, and yield the former mask. Outside this, a signal simply ends us."""
    former = signal.pthread_sigmask(signal.SIG_BLOCK, {*_PASSED_ON, signal.SIGCHLD})
    try:
        yield former
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, former)


def _run_in_seat(command: list[str], environment: dict[str, str], seat: Seat, mask: Mask) -> int:
    """bubblewrap would die of a signal, and not pass it on. So only the command gets them."""
    reader, writer = os.pipe()
    os.set_inheritable(writer, True)
    with open(reader) as info, open(writer, "w") as theirs:

        def pid_of_command(bubblewrap: int) -> int:
            theirs.close()
            return int(json.loads(info.read() or "{}").get("child-pid", bubblewrap))

        unblock = ["env", f"--default-signal={','.join(own.name for own in _PASSED_ON)}", "--"]
        wrapped = [*sandbox.command_for(seat), "--info-fd", str(writer), "--", *unblock, *command]
        return _run_command(wrapped, environment, mask | _PASSED_ON, pid_of_command)


def _run_command(
    command: list[str],
    environment: dict[str, str],
    mask: Mask,
    receiver_of: Callable[[int], int] = lambda child: child,
) -> int:
    # If SIGCHLD were ignored, the command's exit status would be lost.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    try:
        child = os.posix_spawnp(
            command[0], command, environment, setsigmask=mask, setsigdef=_IGNORED_BY_PYTHON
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
