"""How the commands print, and how they fail."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from padseatd import errors, files
from padseatd.text import escape_controls

if TYPE_CHECKING:
    from padseatd.client import Event, Seat, Snapshot

EXIT_FAILED = 1
EXIT_NOT_RUNNING = 3
EXIT_INTERRUPTED = 130
EXIT_CLOSED_PIPE = 141

_COLOURS = {"red": 31, "green": 32, "yellow": 33, "bold": 1, "dim": 2}
_STATE_COLOURS = {"connected": "green", "lost": "red", "empty": "dim"}
_REMEDIES: dict[type[Exception], str] = {
    errors.NotRunning: "start it with 'sudo systemctl start padseatd', or name its bus with --bus",
    errors.NotAuthorized: "run this at the PC itself, or with sudo",
    errors.UnknownDevice: "'padseatctl devices' lists them",
    errors.SeatEmpty: "'padseatctl status' shows who sits where",
    errors.DeviceOwned: "'padseatctl unassign SEAT' frees it, and 'padseatctl swap' moves players",
    errors.DeviceGrabbed: "'padseatctl doctor' names the program",
    errors.DeviceUnavailable: "'padseatctl devices' shows the state of each",
    errors.Locked: "'padseatctl reset --force' breaks the lock",
    errors.BluetoothUnavailable: "'padseatctl doctor' says how to mend that",
}


def run_main(program: str, work: Callable[[], int]) -> int:
    """Turn every failure into a line on stderr and an exit status."""
    try:
        try:
            return work()
        finally:
            _flush()  # Also on the SystemExit that ends --help.
    except BrokenPipeError:
        return EXIT_CLOSED_PIPE
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except (errors.PadseatError, files.FileError, OSError) as error:
        remedy = _REMEDIES.get(type(error)) if program == "padseatctl" else None
        for line in (f"{error}; {remedy}" if remedy else str(error)).splitlines():
            print(f"{program}: {escape_controls(line)}", file=sys.stderr)
        return EXIT_NOT_RUNNING if isinstance(error, errors.NotRunning) else EXIT_FAILED
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        remedy = "please report it, with the traceback that PYTHONDEVMODE=1 shows"
        print(
            f"{program}: internal error: {escape_controls(repr(error))}; {remedy}", file=sys.stderr
        )
        return EXIT_FAILED


def _flush() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        # Python would try again at exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def paint(text: str, colour: str | None) -> str:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    if colour is None or plain or not sys.stdout.isatty():
        return text
    return f"\x1b[{_COLOURS[colour]}m{text}\x1b[0m"


def as_json(value: Any) -> dict[str, Any]:
    """Convert one of the client's dataclasses.

    Seats gain `expires_in`, as few languages can read the clock of `expires_at`.
    """
    # These take time to import, and --help and --version do without them.
    from dataclasses import asdict

    from padseatd.protocol.state import seconds_until

    def with_time_left(items: list[tuple[str, Any]]) -> dict[str, Any]:
        values = dict(items)
        if "expires_at" in values:
            values["expires_in"] = seconds_until(values["expires_at"])
        return values

    return asdict(value, dict_factory=with_time_left)


def print_json(value: Any) -> None:
    print(json.dumps(value), flush=True)


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    cells = [["-" if cell is None else escape_controls(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(header, *cells, strict=True)]

    def line(row: Sequence[str]) -> str:
        pairs = zip(row, widths, strict=True)
        padded = (paint(c, _STATE_COLOURS.get(c)) + " " * (width - len(c)) for c, width in pairs)
        return "  ".join(padded).rstrip()

    return "\n".join([paint(line(header), "bold"), *map(line, cells)])


def seat_table(snapshot: "Snapshot") -> str:
    def notes(seat: "Seat") -> str:
        lead = "lead" if seat.seat == snapshot.lead else None
        keys = f"{seat.key_set} keys" if seat.key_set else None
        problem = seat.problem if seat.link == "connected" else None
        dropped_out = "dropped out" if seat.dropped_out else None
        return ", ".join(
            filter(None, [lead, dropped_out, keys, seat.selection, seat.role, problem])
        )

    rows = [
        (s.seat, s.link, s.device, s.device_name, percent(s.battery), notes(s))
        for s in snapshot.seats
    ]
    return table(("SEAT", "LINK", "ID", "DEVICE", "BATTERY", "NOTES"), rows)


def percent(level: int | None) -> str | None:
    return None if level is None else f"{level}%"


def event_line(event: "Event") -> str:
    seat = f"seat {event.seat}" if event.seat else ""
    return f"{event.revision:>5}  {event.event:<16}  {seat:<6}  {escape_controls(event.reason)}"
