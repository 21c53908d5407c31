"""`devices`: what is plugged in, and what we make of it."""

from argparse import Namespace
from dataclasses import asdict

from padseatd.cli.main import with_client
from padseatd.cli.output import print_json, table
from padseatd.client import Client

_GUESSED = "its layout is a guess; 'padseatctl map' mends a wrong one"


@with_client
async def devices(client: Client, arguments: Namespace) -> None:
    listed = [asdict(device) for device in await client.list_devices()]
    if arguments.identity:
        for entry in listed:
            description = await client.describe(entry["id"])
            entry |= {key: description[key] or None for key in ("serial", "serial_doubt", "port")}
    if arguments.json:
        print_json(listed)
        return
    columns = ["id", "kind", "seat", "node", "name"]
    columns += ["serial", "port"] if arguments.identity else ["note", "rule"]
    for entry in listed:
        if entry["kind"] not in ("gamepad", "joystick", "keyboard"):
            entry["note"] = None
        elif entry["guessed"]:
            entry["note"] = "; ".join(filter(None, [entry["note"], _GUESSED]))
    rows = [[entry[column] for column in columns] for entry in listed]
    print(table([column.upper() for column in columns], rows))
    spares = [[entry["id"], " ".join(entry["spares"])] for entry in listed if entry["spares"]]
    if spares and not arguments.identity:
        print(f"\n{table(['ID', 'CONTROLS ON SPARE BUTTONS'], spares)}")
