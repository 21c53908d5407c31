"""The `padseatd` command."""

import argparse
import os
import sys
from pathlib import Path

from padseatd import __version__
from padseatd.cli.output import run_politely
from padseatd.files import DEFAULT_CONFIG

EXAMPLES = """examples:
  padseatd --demo                 watch a short story with simulated pads
  padseatd --demo --stay          keep it running, to develop a game against
  padseatd --bus session          run on the real pads without installing the service"""


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="padseatd",
        description="Give each player a seat that their pad keeps through sleep and unplugging.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--version", action="version", version=f"padseatd {__version__}")
    add("--config", type=Path, metavar="FILE", help=f"default: {DEFAULT_CONFIG}, if it exists")
    add("--bus", default="system", metavar="BUS", help="system (default), session or an address")
    add("--demo", action="store_true", help="play a story with simulated pads on a private bus")
    add("--stay", action="store_true", help="with --demo: keep running after the story")
    add("--simulate", action="store_true", help="take devices from clients, not from the kernel")
    return parser


def main() -> None:
    sys.exit(run_politely("padseatd", _start))


def _start() -> int:
    arguments = parser().parse_args()
    if arguments.stay and not arguments.demo:
        parser().error("--stay goes with --demo")
    if arguments.demo:
        from padseatd import demo

        return demo.main(arguments.config, arguments.stay)

    # structlog, asyncio and hashlib load these if they can: 14 MB that the daemon has no use for.
    for optional in ("rich", "ssl", "_hashlib"):
        sys.modules.setdefault(optional, None)  # type: ignore[arg-type]
    from padseatd.run import run
    from padseatd.service.daemon import Paths
    from padseatd.system import journal, notify
    from padseatd.system.process_name import set_process_name

    set_process_name("padseatd")
    journal.configure()
    runtime, state = (notify.directory(f"{kind}_DIRECTORY") for kind in ("RUNTIME", "STATE"))
    own_state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "padseatd")
    paths = Paths(
        config=arguments.config or DEFAULT_CONFIG,
        config_required=arguments.config is not None,
        runtime=Path(runtime) if runtime else None,
        state=Path(state) if state else own_state,
        helper=os.environ.get("PADSEATD_HELPER"),
    )
    return run(paths, arguments.bus, arguments.simulate)
