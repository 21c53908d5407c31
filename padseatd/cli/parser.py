"""padseatctl's commands and options. Each names the function that it runs, to be imported late."""

import argparse
from pathlib import Path
from typing import Any

from padseatd import __version__

EXAMPLES = """examples:
  padseatctl status               who sits where
  padseatctl explain              why a pad has no seat, and what to press
  padseatctl swap 1 2             exchange players 1 and 2
  padseatctl assign 2 d7          give seat 2 to the device d7"""


def build() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="padseatctl",
        description="See and change who sits where.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"padseatctl {__version__}")
    bus_help = "system, session or an address (default: $PADSEATD_BUS, or system)"
    parser.add_argument("--bus", help=bus_help)
    parser.set_defaults(run="state.status", json=False)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(name: str, run: str, summary: str, example: str = "", json: bool = False) -> Any:
        own = commands.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=f"example: padseatctl {name} {example}".rstrip(),
        )
        own.set_defaults(run=run)
        own.add_argument("--bus", default=argparse.SUPPRESS, help=bus_help)
        if json:
            own.add_argument("--json", action="store_true", help="print JSON")
        return own.add_argument

    seat: dict[str, Any] = {"type": int, "metavar": "SEAT", "help": "a seat's number"}
    device = {"metavar": "DEVICE", "help": "an id from 'padseatctl devices', or an event node"}

    command("status", "state.status", "show the seats", "--json", json=True)
    add = command("devices", "state.devices", "list the input devices", "--identity", json=True)
    add("--identity", action="store_true", help="also show serials and ports, for [[pin]]")
    command("events", "state.events", "print events as they happen", "--json", json=True)
    command("explain", "state.explain", "say what Join would do on each pad, and why", json=True)

    add = command("assign", "seats.assign", "give a seat to a device", "2 d7")
    add("seat", **seat)
    add("device", **device)
    add = command("swap", "seats.swap", "exchange the players of two seats", "1 2")
    add("first", **seat | {"metavar": "A"})
    add("second", **seat | {"metavar": "B"})
    for name, summary in {
        "unassign": "free a seat's device, and keep its player",
        "leave": "remove a seat's player for good",
        "drop-out": "silence a seat, and keep its player and device",
        "rejoin": "bring a dropped-out player back",
        "identify": "make a seat's pad rumble as often as its number",
    }.items():
        command(name, f"seats.{name.replace('-', '_')}", summary, "2")("seat", **seat)
    add = command("reset", "seats.reset", "free every seat", "--force")
    add("--force", action="store_true", help="end a game's session, even a locked one")
    command("disable", "seats.disable", "ignore a device's input", "d7")("device", **device)
    command("enable", "seats.enable", "hear a disabled device again", "d7")("device", **device)

    add = command("record", "recordings.record", "record pads and seats until Ctrl+C", "bug.jsonl")
    add("file", type=Path, nargs="?", metavar="FILE", help="a new file (default: standard output)")
    add("--seconds", type=float, help="stop after this long")
    add = command(
        "replay", "recordings.replay", "run a recording through the roster", "bug.jsonl", json=True
    )
    add("file", type=Path, metavar="FILE", help="a recording")
    add("--check", action="store_true", help="fail if the events differ from the recorded ones")

    add = command(
        "check-config", "setup.check_config", "check a config file and its mappings", "config.toml"
    )
    add("file", type=Path, nargs="?", metavar="FILE", help="default: /etc/padseatd/config.toml")
    command("reload", "seats.reload", "apply the config and the mappings, and unseat nobody")
    root = {
        "type": Path,
        "metavar": "DIR",
        "help": "handle only the files, under DIR (for packagers)",
    }
    command("install", "setup.install", "install and start the service")("--root", **root)
    add = command(
        "uninstall", "setup.uninstall", "stop and remove the service, and keep the config"
    )
    add("--root", **root)
    add("--purge", action="store_true", help="also remove the program from /opt/padseatd")
    return parser
