"""`record` and `replay`."""

import asyncio
import signal
import socket
import sys
from argparse import Namespace
from contextlib import ExitStack
from dataclasses import asdict

from padseatd import errors
from padseatd.cli.main import with_client
from padseatd.cli.output import EXIT_FAILED, event_line, print_json, seat_table
from padseatd.client import Client, Event, Snapshot
from padseatd.files import FileError
from padseatd.formats import recording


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
    from padseatd.formats.replay import replay as run

    try:
        if arguments.file.stat().st_size > recording.MAX_FILE_BYTES:
            raise recording.BadRecording(
                f"it is larger than the limit of {recording.MAX_FILE_BYTES} bytes"
            )
        with arguments.file.open("rb") as file:
            result = run(file)
    except recording.BadRecording as error:
        raise FileError(f"{arguments.file}: {error}") from None
    except OSError as error:
        raise FileError(f"{arguments.file}: cannot be read: {error.strerror}") from None
    for seconds, own in result.events:
        event = Event(own.revision, own.name, own.seat or None, own.player or None, own.details)
        if arguments.json:
            print_json({"seconds": round(seconds, 3), **asdict(event)})
        else:
            print(f"{seconds:8.3f} {event_line(event)}")
    if not arguments.json:
        print(seat_table(Snapshot().patched(result.snapshot["revision"], result.snapshot)))
    if not result.agrees:
        print("padseatctl: these events differ from the recorded ones", file=sys.stderr)
    return EXIT_FAILED if arguments.check and not result.agrees else 0
