"""The `padseatd` command."""

import signal
import sys
from collections.abc import Callable
from importlib import import_module


def main() -> None:
    # SIGHUP asks for a reload. It has to wait until the daemon can handle it, or it would kill us.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
    from padseatd.cli.output import run_main

    sys.exit(run_main("padseatd", _start))


def _start() -> int:
    from padseatd.cli import daemon_parser

    parser = daemon_parser.build()
    arguments = parser.parse_args()
    if arguments.version:
        return _show_version()
    if arguments.stay and not arguments.demo:
        parser.error("--stay goes with --demo")
    if arguments.fake_pads and not arguments.simulate:
        parser.error("--fake-pads goes with --simulate")
    if arguments.demo:
        from padseatd import demo

        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGHUP])
        return demo.main(arguments.config, arguments.stay)

    from padseatd.daemon import head_start
    from padseatd.relay.link import RelayLink
    from padseatd.system import notify

    relay = RelayLink()
    if runtime := notify.directory("RUNTIME_DIRECTORY"):
        head_start.resume(runtime, relay)
    return _load_daemon()(arguments, relay)


def _load_daemon() -> Callable[..., int]:
    # asyncio and hashlib load OpenSSL if they can, and structlog loads rich. The daemon has no
    # use for either, and together they would take 10 MB.
    for optional in ("ssl", "_hashlib", "rich"):
        sys.modules.setdefault(optional, None)  # type: ignore[arg-type]
    from padseatd import process

    return process.run


def _show_version() -> int:
    """An install tries a new program with this, so it must fail if a start would fail to load."""
    from padseatd import __version__, errors

    try:
        _load_daemon()
        import_module("padseatd.relay.process")
    except ImportError as error:
        python = sys.version.split()[0]
        raise errors.Failed(f"{__version__} cannot run on Python {python}: {error}") from None
    print(f"padseatd {__version__}")
    return 0
