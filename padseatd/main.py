"""The `padseatd` command."""

import sys

from padseatd.cli import daemon_parser
from padseatd.cli.output import run_main


def main() -> None:
    sys.exit(run_main("padseatd", _start))


def _start() -> int:
    parser = daemon_parser.build()
    arguments = parser.parse_args()
    if arguments.stay and not arguments.demo:
        parser.error("--stay goes with --demo")
    if arguments.fake_pads and not arguments.simulate:
        parser.error("--fake-pads goes with --simulate")
    if arguments.demo:
        from padseatd import demo

        return demo.main(arguments.config, arguments.stay)

    from padseatd.daemon import head_start
    from padseatd.relay.link import RelayLink
    from padseatd.system import notify

    relay = RelayLink()
    if runtime := notify.directory("RUNTIME_DIRECTORY"):
        head_start.resume(runtime, relay)
    # asyncio and hashlib load OpenSSL if they can, and structlog loads rich. The daemon has no
    # use for either, and together they would take 10 MB.
    for optional in ("ssl", "_hashlib", "rich"):
        sys.modules.setdefault(optional, None)  # type: ignore[arg-type]
    from padseatd import process

    return process.run(arguments, relay)
