"""The commands that change something in the daemon. They are silent when they succeed."""

import os
from argparse import Namespace

from padseatd.cli.main import with_client
from padseatd.client import Client


def resolve(client: Client, name: str) -> str:
    """The id of the device that a person means by an id, a node's path or a node's name."""
    paths = {os.path.realpath(name), f"/dev/input/{name}", name}
    return next((d.id for d in client.snapshot.devices if paths.intersection(d.nodes)), name)


@with_client
async def assign(client: Client, arguments: Namespace) -> None:
    await client.assign(arguments.seat, resolve(client, arguments.device))


@with_client
async def unassign(client: Client, arguments: Namespace) -> None:
    await client.unassign(arguments.seat)


@with_client
async def swap(client: Client, arguments: Namespace) -> None:
    await client.swap(arguments.first, arguments.second)


@with_client
async def leave(client: Client, arguments: Namespace) -> None:
    await client.leave(arguments.seat)


@with_client
async def drop_out(client: Client, arguments: Namespace) -> None:
    await client.drop_out(arguments.seat)


@with_client
async def rejoin(client: Client, arguments: Namespace) -> None:
    await client.rejoin(arguments.seat)


@with_client
async def identify(client: Client, arguments: Namespace) -> None:
    await client.identify(arguments.seat)


@with_client
async def reset(client: Client, arguments: Namespace) -> None:
    await client.reset(arguments.force)


@with_client
async def disable(client: Client, arguments: Namespace) -> None:
    await client.set_enabled(resolve(client, arguments.device), False)


@with_client
async def enable(client: Client, arguments: Namespace) -> None:
    await client.set_enabled(resolve(client, arguments.device), True)


@with_client
async def reload(client: Client, arguments: Namespace) -> None:
    await client.reload()
