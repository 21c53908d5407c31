"""padseatctl's commands and options. Each names the function that it runs, to be imported late."""

import argparse
import re
from pathlib import Path
from typing import Any, NoReturn

from padseatd import __version__
from padseatd.protocol.names import PAD_KINDS
from padseatd.protocol.wireless import WINDOW_SECONDS
from padseatd.text import escape_controls, excerpt, suggestion

EXIT_USAGE = 2
SHELLS = ("bash", "zsh", "fish")

EXAMPLES = """examples:
  padseatctl status               who sits where
  padseatctl screen               do everything from a pad, on the television
  padseatctl monitor              watch the seats and the pads, live
  padseatctl explain              why a pad has no seat, and what to press
  padseatctl doctor               find out why games see the wrong pads
  padseatctl swap 1 2             exchange players 1 and 2
  padseatctl assign 2 d7          give seat 2 to the device d7"""

_MAP = """It asks for one control at a time. To skip one, press Enter, or the button that you gave
as South. Type b and Enter to go back, or d and Enter to skip all the rest. Ctrl+C saves nothing."""
_MONITOR = """Select a seat with 1 to 8 or the arrow keys. Then s swaps it, a assigns a pad to it,
i identifies it, d drops it out or rejoins it, and f frees it. q quits."""
_SCREEN = """From any pad it changes the order of the players, pairs and switches off pads, and sets
up their buttons. Games hear no pad while it is open. The right face button or Esc closes it."""
_NOTIFY = """It also keeps the display on during play, and opens the controllers screen when its
gesture is held. The user service padseatd-notify runs it in each graphical session."""
_RUN = """The change lasts for as long as the command does. Signals and the exit status are passed
on. If padseatd is not running, the command just runs, unless it asks for a seat."""
_BRIDGE = """It takes calls on standard input, and writes the state, events, input and answers to
standard output. It ends when its input does."""
_SIMULATE = """It needs no root and no devices. In a terminal, keys plug, play and unplug the pads,
and ? lists them. Otherwise standard input is a script, with lines such as 'join dualsense',
'tap 1 start' and 'expect seat 1 connected'. With a command it ends when that does, and passes on
its exit status."""
_PAIR = """Hold the pad's pairing button while this runs. Only a game pad is kept. The exit status
is 1 if none was paired."""
_DOCTOR = """It works while the daemon is down, and changes nothing. As root it also sees other
users' programs. The exit status is 1 if there is a warning or an error."""

# shtab reads this attribute of an argument. These are its FILE and DIRECTORY, without the import.
_FILE = {
    "bash": "_shtab_compgen_files",
    "zsh": "_files",
    "fish": "(__fish_complete_path (commandline -ct))",
}
_DIRECTORY = {
    "bash": "_shtab_compgen_dirs",
    "zsh": "_files -/",
    "fish": "(__fish_complete_directories)",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        remedy = f"see '{self.prog} --help'"
        # Newer versions of Python add a suggestion of their own.
        wording = r"argument COMMAND: invalid choice: '(.*?)'(, maybe you meant .*)? \(choose"
        if unknown := re.match(wording, message):
            message = f"there is no command {excerpt(unknown[1])}"
            remedy = suggestion(unknown[1], commands_of(self))
        self.exit(EXIT_USAGE, f"padseatctl: {escape_controls(message)}; {remedy}\n")


def commands_of(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    groups = (a for a in parser._actions if isinstance(a, argparse._SubParsersAction))
    return {name: command for group in groups for name, command in group.choices.items()}


def seconds(text: str) -> float:
    if not re.fullmatch(r"([0-9]{1,9}(\.[0-9]*)?|\.[0-9]+)s?", text):
        raise argparse.ArgumentTypeError(f"{excerpt(text)} is not a number of seconds, such as 30")
    return float(text.removesuffix("s"))


def seat_number(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", text):
        raise argparse.ArgumentTypeError(f"{excerpt(text)} is not a seat's number, such as 2")
    return int(text)


def build() -> argparse.ArgumentParser:
    parser = Parser(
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

    def command(
        name: str, run: str, summary: str, example: str = "", json: bool = False, more: str = ""
    ) -> Any:
        own = commands.add_parser(
            name,
            help=summary,
            # Completions show the first line.
            description=f"{summary[0].upper()}{summary[1:]}.\n{more}".strip(),
            epilog=f"example: padseatctl {name} {example}".rstrip(),
        )
        own.set_defaults(run=run)
        own.add_argument("--bus", default=argparse.SUPPRESS, help=bus_help)
        if json:
            own.add_argument("--json", action="store_true", help="print JSON")
        return own.add_argument

    seat: dict[str, Any] = {"type": seat_number, "metavar": "SEAT", "help": "a seat's number"}
    device = {"metavar": "DEVICE", "help": "an id from 'padseatctl devices', or an event node"}
    file = {"type": Path, "metavar": "FILE"}

    command("status", "state.status", "show the seats", "--json", json=True)
    add = command("devices", "devices.devices", "list the input devices", "--identity", json=True)
    add("--identity", action="store_true", help="also show serials and ports, for [[pin]]")
    add = command("events", "state.events", "print events as they happen", "--json", json=True)
    summary = "begin with the state, and tell when the daemon goes and returns"
    add("--snapshot", action="store_true", help=summary)
    add = command("bridge", "bridge.command.bridge", "serve a game in JSON lines", more=_BRIDGE)
    add("--wait", action="store_true", help="if padseatd is not running, wait for it")
    command("explain", "state.explain", "say what a press on each pad would do", json=True)
    command("monitor", "monitor.command.monitor", "watch and change the seats, live", more=_MONITOR)
    summary = "show messages about the seats over the game"
    command("notify", "notify.command.notify", summary, more=_NOTIFY)
    command("screen", "screen.command.screen", "open the controllers screen", more=_SCREEN)
    summary = "look for faults, and give the remedy for each"
    command("doctor", "doctor.command.doctor", summary, json=True, more=_DOCTOR)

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
    summary = "also end a game's session, even a locked one, and a launcher's hold on the input"
    add("--force", action="store_true", help=summary)
    command("disable", "seats.disable", "ignore a device's input", "d7")("device", **device)
    command("enable", "seats.enable", "hear a disabled device again", "d7")("device", **device)

    command("power-off", "wireless.power_off", "switch a Bluetooth pad off, and keep its seat", "2")
    either = commands.choices["power-off"].add_mutually_exclusive_group(required=True).add_argument
    either("seat", **seat, nargs="?")
    either("--all", action="store_true", help="every Bluetooth pad, seated or not")
    command("pair", "wireless.pair", "pair a Bluetooth pad", "--seconds 120", more=_PAIR)
    either = commands.choices["pair"].add_mutually_exclusive_group().add_argument
    summary = f"look for this long (default: {WINDOW_SECONDS:g})"
    either("--seconds", type=seconds, default=WINDOW_SECONDS, help=summary)
    summary = "remove a pairing, by seat, address or name (default: the only one)"
    either("--forget", nargs="?", const="", metavar="PAD", help=summary)

    summary = "run a game with one seat, another kind of pad, or the physical pads"
    add = command("run", "wrapper.run", summary, "--kind dualsense -- my-game", more=_RUN)
    either = commands.choices["run"].add_mutually_exclusive_group().add_argument
    either("--kind", choices=PAD_KINDS, type=str.lower, help="the kind of every seat's virtual pad")
    either("--direct", action="store_true", help="give games the physical pads instead")
    add("--seat", **seat | {"help": "show the game only this seat's pad (needs bubblewrap)"})
    add("command", nargs="+", metavar="COMMAND", help="the game and its arguments, after --")

    summary = "run a private daemon with simulated pads, to try a game with"
    add = command("simulate", "simulate.command.simulate", summary, "-- love .", more=_SIMULATE)
    add("--config", **file, help="the daemon's config (default: none)").complete = _FILE
    summary = "how long a script's 'expect' waits (default: 30)"
    add("--timeout", type=seconds, default=30.0, metavar="SECONDS", help=summary)
    add("command", nargs="*", metavar="COMMAND", help="a game and its arguments, after --")

    add = command("map", "wizard.command.map_pad", "teach padseatd a pad's layout", "d7", more=_MAP)
    default = "(default: the only unmapped pad, or the only pad)"
    add("device", nargs="?", metavar="DEVICE", help=f"{device['help']} {default}")
    add("--print", action="store_true", help="print the mapping, and do not save it")

    add = command("record", "recordings.record", "record pads and seats until Ctrl+C", "bug.jsonl")
    add("file", **file, nargs="?", help="a new file (default: standard output)").complete = _FILE
    add("--seconds", type=seconds, help="stop after this long")
    add = command(
        "replay", "recordings.replay", "run a recording through the rules", "bug.jsonl", json=True
    )
    add("file", **file, help="a recording").complete = _FILE
    add("--check", action="store_true", help="fail if the events differ from the recorded ones")

    add = command(
        "check-config", "setup.check_config", "check a config file and its mappings", "config.toml"
    )
    add("file", **file, nargs="?", help="default: /etc/padseatd/config.toml").complete = _FILE
    command("reload", "seats.reload", "apply the config and the mappings, and unseat nobody")
    root = {
        "type": Path,
        "metavar": "DIR",
        "help": "handle only the files, under DIR (for packagers)",
    }
    prefix = {"type": Path, "metavar": "DIR", "help": "with --root: a package's tree, such as /usr"}
    add = command("install", "setup.install", "install and start the service")
    add("--root", **root).complete = _DIRECTORY
    add("--prefix", **prefix).complete = _DIRECTORY
    add("--python", **file, help="with --root: the interpreter that the units run").complete = _FILE
    add = command(
        "uninstall", "setup.uninstall", "stop and remove the service, and keep the config"
    )
    add("--root", **root).complete = _DIRECTORY
    add("--prefix", **prefix).complete = _DIRECTORY
    add("--purge", action="store_true", help="also remove the program from /opt/padseatd")
    add("--replaced", action="store_true", help="make way for a package, and stop nothing")
    add = command("completion", "setup.completion", "print a shell's completion script", "bash")
    add("shell", choices=SHELLS, help="the shell to print it for")
    return parser
