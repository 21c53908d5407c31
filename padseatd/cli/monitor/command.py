"""The command `monitor`, which starts the terminal app."""

import asyncio
import signal
import sys
from argparse import Namespace

from padseatd import errors
from padseatd.cli.main import with_client
from padseatd.client import Client


@with_client
async def monitor(client: Client, arguments: Namespace) -> int:
    # Textual draws on stderr.
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        raise errors.Failed("monitor needs a terminal; in a script, use 'padseatctl events'")
    from padseatd.cli.monitor.app import Monitor

    app = Monitor(client)
    for number in (signal.SIGTERM, signal.SIGHUP):  # Give the terminal back as it was.
        asyncio.get_running_loop().add_signal_handler(number, app.exit)
    await app.run_async()
    return app.return_code or 0
