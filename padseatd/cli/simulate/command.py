"""Starts the daemon and the game, and hands standard input to the keyboard or the script."""

import os
import select
import signal
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack

from padseatd import errors
from padseatd.cli.simulate.couch import POLL_PERIOD, Couch
from padseatd.cli.simulate.game import Game
from padseatd.cli.simulate.keyboard import HELP, Keyboard, single_keys
from padseatd.cli.simulate.script import Script
from padseatd.cli.wrapper import EXIT_CANNOT_RUN, EXIT_NOT_FOUND
from padseatd.client import FrameClient
from padseatd.config import load as config_file
from padseatd.testing import SimulatedDaemon
from padseatd.text import escape_controls


def simulate(arguments: Namespace) -> int:
    config = ""
    if arguments.config:
        config = config_file.read(arguments.config)
        config_file.parse(config, arguments.config)  # The daemon would blame its own copy.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    by_keyboard = os.isatty(0)
    with ExitStack() as cleanup:
        try:
            daemon = cleanup.enter_context(SimulatedDaemon(config))
        # The error's usual remedy, to start the service, does not apply here.
        except errors.NotRunning as error:
            raise errors.Failed(str(error)) from None
        seats = cleanup.enter_context(FrameClient(daemon.address, seats=()))
        # A command keeps standard output to itself.
        couch = Couch(
            daemon, seats, sys.stderr if arguments.command else sys.stdout, arguments.timeout
        )
        couch.say(f"export PADSEATD_BUS={daemon.address}")
        if arguments.command:
            try:
                couch.game = Game(arguments.command, daemon.address, listen=not by_keyboard)
            except OSError as error:
                program = escape_controls(arguments.command[0])
                print(f"padseatctl: {program}: {error.strerror}", file=sys.stderr)
                return EXIT_NOT_FOUND if isinstance(error, FileNotFoundError) else EXIT_CANNOT_RUN
            cleanup.callback(couch.game.end)
        if not by_keyboard:
            return _serve(couch, Script(couch).take)
        cleanup.enter_context(single_keys())
        couch.say(f"\n{HELP}\n")
        return _serve(couch, Keyboard(couch).take)


def _serve(couch: Couch, take: Callable[[bytes], None]) -> int:
    """Go on until the game ends or, if there is none, until the input does."""
    inputs = [0]
    while not couch.has_quit and (inputs or couch.game):
        if select.select(inputs, [], [], POLL_PERIOD)[0]:
            if not (data := os.read(0, 1 << 16)):
                inputs.clear()
            take(data)
        elif couch.game and couch.game.status is not None:
            break
        couch.show_events()
    couch.catch_up()
    return (couch.game.status or 0) if couch.game else 0
