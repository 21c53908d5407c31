"""`Input` signals, for bindings that cannot take a descriptor. Each reads an ordinary stream."""

import asyncio
import socket
from contextlib import suppress

from padseatd.outputs.streams import Reader, Streams
from padseatd.protocol import names
from padseatd.protocol.stream_record import GAP, RECORD
from padseatd.tasks import spawn
from padseatd.transport.connection import Connection

SIGNATURE = "uuttunnnnqq"
PERIOD = 0.004
"""After each batch, frames are merged for this long, since a signal costs as much as ten."""
BUSY_BUS = 64 << 10
BATCH = 512

_FLAGS, _BUTTONS = 1, 5


class Subscriptions:
    def __init__(self, bus: Connection, streams: Streams) -> None:
        self._bus = bus
        self._streams = streams
        self._tasks: dict[tuple[str, int], asyncio.Task[None]] = {}

    def add(self, reader: Reader) -> None:
        key = (reader.connection, reader.seat)
        if key not in self._tasks or self._tasks[key].done():
            stream = self._streams.open(reader)
            stream.setblocking(False)
            self._tasks[key] = spawn(self._forward(reader, stream))
            # A task that is cancelled before its first step runs none of its own code.
            self._tasks[key].add_done_callback(lambda _: stream.close())

    def remove(self, connection: str | None = None, seat: int | None = None) -> None:
        for key in list(self._tasks):
            if connection in (None, key[0]) and seat in (None, key[1]):
                self._tasks.pop(key).cancel()

    async def _forward(self, reader: Reader, stream: socket.socket) -> None:
        path, loop = names.seat_path(reader.seat), asyncio.get_running_loop()
        sent = None
        while first := await loop.sock_recv(stream, RECORD.size):
            # Meanwhile the stream's own bounded queue fills, and reports the gap.
            while self._bus.queued_bytes > BUSY_BUS:
                await asyncio.sleep(10 * PERIOD)
            records = [RECORD.unpack(first)]
            with suppress(BlockingIOError):
                while len(records) < BATCH and (data := stream.recv(RECORD.size)):
                    records.append(RECORD.unpack(data))
            for record in records:
                edge = (record[_FLAGS], record[_BUTTONS])
                if edge != sent or record[_FLAGS] & GAP or record is records[-1]:
                    sent = edge
                    self._bus.emit(
                        path, names.SEAT, "Input", SIGNATURE, *record[1:], to=reader.connection
                    )
            await asyncio.sleep(PERIOD)
