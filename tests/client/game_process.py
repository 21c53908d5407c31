"""A game in a process of its own. It reads every stream, and makes the calls on its stdin."""

import asyncio
import json
import sys
from dataclasses import asdict

from padseatd.client import Client, Session, errors
from padseatd.transport.connection import Connection


def record_connections(patch):
    """The bus connections that are opened from now on."""
    connections, connect = [], Connection.open

    async def connect_and_record(*arguments):
        connections.append(await connect(*arguments))
        return connections[-1]

    patch(Connection, "open", connect_and_record)
    return connections


class Game:
    def __init__(self, client):
        self.game, self.client, self.session = self, client, None
        self.events = []
        self.streams = {}
        client.on_event = self.events.append

    async def follow(self, stream):
        self.streams[stream.seat] = states = []
        async for state in stream:
            states.append(asdict(state))

    async def report(self):
        snapshot = await self.client.sync()
        return {
            "snapshot": asdict(snapshot),
            "events": [asdict(event) for event in self.events],
            "streams": list(self.streams.values()),
            "is_host": bool(self.session and self.session.is_host),
        }

    async def obey(self, method, arguments, options):
        target, name = method.split(".")
        try:
            result = await getattr(getattr(self, target), name)(*arguments, **options)
        except errors.PadseatError as error:
            return {"error": type(error).__name__, "text": str(error)}
        if isinstance(result, Session):
            self.session, result = result, result.token
        return {"result": result}


async def main():
    connections = record_connections(setattr)
    async with asyncio.TaskGroup() as tasks, Client(sys.argv[1]) as client:
        game = Game(client)
        for seat in client.snapshot.seats:
            tasks.create_task(game.follow(await client.open_input(seat.seat)))
        print(json.dumps({"result": connections[-1].unique_name}), flush=True)
        while line := await asyncio.to_thread(sys.stdin.readline):
            print(json.dumps(await game.obey(*json.loads(line))), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
