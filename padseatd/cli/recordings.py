"""`record` and `replay`."""

import asyncio
import signal
import socket
import sys
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from padseatd import errors
from padseatd.cli.main import with_client
from padseatd.cli.output import EXIT_FAILED, event_line, print_json, seat_table
from padseatd.client import Client, Event, Snapshot
from padseatd.files import FileError
from padseatd.formats import recording
from padseatd.formats.replay import Replay
from padseatd.roster import events
from padseatd.text import escape_controls


@with_client
async def record(client: Client, arguments: Namespace) -> None:
    loop, stopped, size = asyncio.get_running_loop(), False, 0
    with ExitStack() as stack:
        channel = stack.enter_context(await client.open_recording())
        channel.setblocking(False)
        try:
            file = (
                stack.enter_context(arguments.file.open("xb"))
                if arguments.file
                else sys.stdout.buffer
            )
        except OSError as error:
            raise FileError(f"{arguments.file}: {error.strerror}; choose another name") from None

        def stop() -> None:
            # The daemon sends what it still has, and then closes.
            nonlocal stopped
            stopped = True
            channel.shutdown(socket.SHUT_WR)

        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, stop)
        if arguments.seconds is not None:
            loop.call_later(arguments.seconds, stop)
        print(
            "Recording. Serials are masked, and keyboards are left out. Ctrl+C ends it.",
            file=sys.stderr,
        )
        while data := await loop.sock_recv(channel, 1 << 16):
            size += len(data)
            if size > recording.MAX_FILE_BYTES:
                raise errors.LimitExceeded(
                    "the recording has reached its size limit, and ends here"
                )
            file.write(data)
            file.flush()
    if not stopped:
        raise errors.Failed("padseatd ended the recording; what came before is saved")


def replay(arguments: Namespace) -> int:
    with _open(arguments.file) as file:
        run = Replay(file)
        try:
            for seconds, event in run:
                _print_event(seconds, event, arguments.json)
        except recording.BadRecording as error:
            raise FileError(f"{arguments.file}: {error}") from None
    if not arguments.json:
        print(seat_table(Snapshot().patched(run.snapshot["revision"], run.snapshot)), flush=True)
    if not run.comparison.count:
        return 0
    lines = ["today's rules give other events than the recorded ones"]
    lines += run.comparison.differences
    if more := run.comparison.count - len(run.comparison.differences):
        lines.append(f"and in {more} more places")
    for line in lines:
        print(f"padseatctl: {escape_controls(line)}", file=sys.stderr)
    return EXIT_FAILED if arguments.check else 0


def _open(path: Path) -> IO[bytes]:
    try:
        if path.stat().st_size > recording.MAX_FILE_BYTES:
            limit = recording.MAX_FILE_BYTES
            raise FileError(f"{path}: it is larger than the limit of {limit} bytes")
        return path.open("rb")
    except OSError as error:
        raise FileError(f"{path}: cannot be read: {error.strerror}") from None


def _print_event(seconds: float, own: events.Event, as_json: bool) -> None:
    event = Event(own.revision, own.name, own.seat or None, own.player or None, own.details)
    if as_json:
        print_json({"seconds": round(seconds, 3), **vars(event)})
    else:
        print(f"{seconds:8.3f} {event_line(event)}")
