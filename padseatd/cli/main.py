"""The `padseatctl` command."""

import os
import sys
from argparse import Namespace
from collections.abc import Awaitable, Callable
from functools import wraps
from importlib import import_module
from typing import TYPE_CHECKING

from padseatd.cli import parser
from padseatd.cli.output import run_main

if TYPE_CHECKING:
    from padseatd.client import Client

Command = Callable[[Namespace], int]


def with_client(work: Callable[["Client", Namespace], Awaitable[int | None]]) -> Command:
    """Make a command of a coroutine that needs the daemon."""

    @wraps(work)
    def command(arguments: Namespace) -> int:
        import asyncio

        from padseatd.client import Client

        async def connected() -> int:
            async with Client(arguments.bus) as client:
                return await work(client, arguments) or 0

        return asyncio.run(connected())

    return command


def main() -> None:
    def run() -> int:
        arguments = parser.build().parse_args()
        module, _, function = arguments.run.rpartition(".")
        command: Command = getattr(import_module(f"padseatd.cli.{module}"), function)
        return command(arguments)

    if sys.stdout is None:  # It was closed, as by `>&-`.
        sys.stdout = open(os.devnull, "w")  # noqa: SIM115
    # A device's name must not be fatal in a locale that cannot spell it.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    sys.exit(run_main("padseatctl", run))
