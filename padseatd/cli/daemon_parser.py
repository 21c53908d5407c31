"""padseatd's options."""

import argparse
from pathlib import Path

from padseatd.files import DEFAULT_CONFIG

EXAMPLES = """examples:
  padseatd --demo                 watch a short story with simulated pads
  padseatd --demo --stay          keep it running, for padseatctl to look at
  padseatd --bus session          run on the real pads without installing the service"""


def build() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="padseatd",
        description="Give each player a seat that their pad keeps through sleep and unplugging.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--version", action="store_true", help="check that the daemon loads, and show its version")
    add("--config", type=Path, metavar="FILE", help=f"default: {DEFAULT_CONFIG}, if it exists")
    add("--bus", default="system", metavar="BUS", help="system (default), session or an address")
    add("--demo", action="store_true", help="play a story with simulated pads on a private bus")
    add("--stay", action="store_true", help="with --demo: keep running after the story")
    add(
        "--log-level",
        choices=["debug", "info", "warning", "error"],
        default="info",
        metavar="LEVEL",
        help="debug, info (default), warning or error",
    )
    add("--simulate", action="store_true", help="take devices from clients, not from the kernel")
    add(
        "--fake-pads", action="store_true", help="with --simulate: simulate virtual pads and hiding"
    )
    return parser
