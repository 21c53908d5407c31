"""The commands that show the daemon's state and events."""

import asyncio
import math
import sys
from argparse import Namespace
from dataclasses import asdict

from padseatd.cli.main import with_client
from padseatd.cli.output import as_json, event_line, paint, print_json, seat_table
from padseatd.client import Client, Event, Seat, Snapshot
from padseatd.client.state import DISCONNECTED, RESYNCED
from padseatd.text import escape_controls

_JOIN_WOULD = {
    "join": "Join would take seat {seat}",
    "reclaim": "Join would reclaim seat {seat}",
    "rejoin": "Join would rejoin seat {seat}",
    "refuse": "Join would be refused",
    "nothing": "Join would do nothing",
    "wait": "Waiting",
}


@with_client
async def status(client: Client, arguments: Namespace) -> None:
    snapshot = client.snapshot
    if arguments.json:
        print_json({key: value for key, value in as_json(snapshot).items() if key != "devices"})
        return
    print(seat_table(snapshot))
    for seat in snapshot.seats:
        if seat.return_hint:
            print(f"Seat {seat.seat} is waiting{_for_how_long(seat)}. {seat.return_hint}.")
    if session := snapshot.session:
        facts = [session.phase, "locked" * session.locked, "host away" * (not session.host)]
        facts += [session.mode or "", session.map or ""]
        print(escape_controls(f"Session: {session.name} ({', '.join(filter(None, facts))})"))
    if held := snapshot.interception:
        print(escape_controls(f"{'All input' if held.all_input else 'Guide'} goes to: {held.name}"))
    for device in snapshot.devices:
        if device.eligible and not device.seat:
            print(
                escape_controls(
                    f"Without a seat: {device.id} ({device.name}); see 'padseatctl explain'"
                )
            )


def _for_how_long(seat: Seat) -> str:
    if (seconds := seat.expires_in) is None:
        return ""
    left = f"{math.ceil(seconds)} s" if seconds < 120 else f"{round(seconds / 60)} min"
    return f" for another {left}"


@with_client
async def events(client: Client, arguments: Namespace) -> None:
    news: asyncio.Queue[tuple[Event, Snapshot]] = asyncio.Queue()
    client.on_event = lambda event: news.put_nowait((event, client.snapshot))
    if arguments.snapshot:
        client.on_event(
            Event(
                client.snapshot.revision,
                RESYNCED,
                None,
                None,
                {"reason": "this is the present state"},
            )
        )
    while True:
        event, snapshot = await news.get()
        if event.event in (DISCONNECTED, RESYNCED) and not arguments.snapshot:
            print(f"padseatctl: {event.reason}", file=sys.stderr)
        elif arguments.json:
            print_json(
                asdict(event) | ({"snapshot": as_json(snapshot)} if event.event == RESYNCED else {})
            )
        else:
            print(
                seat_table(snapshot) if event.event == RESYNCED else event_line(event), flush=True
            )


@with_client
async def explain(client: Client, arguments: Namespace) -> None:
    await client.list_devices()
    entries = await client.explain()
    if arguments.json:
        print_json([asdict(entry) for entry in entries])
        return
    if not entries:
        print("No pad is connected, and no seat is waiting for one.")
    for entry in entries:
        print(paint(escape_controls(entry.subject), "bold"))
        print(
            escape_controls(
                f"  {_JOIN_WOULD[entry.action].format(seat=entry.seat)}: {entry.reason}"
            )
        )
        for note in [*entry.notes, *entry.remedies]:
            print(f"  - {escape_controls(note)}")
