"""A pad's own events, for a pad whose buttons we do not know or do not trust."""

import asyncio
import socket
import time
from contextlib import suppress
from typing import Self

from padseatd import errors
from padseatd.cli.wizard.listener import Listener
from padseatd.client import Client
from padseatd.devices.node import Description, description_from_dict
from padseatd.protocol.input_event import RAW_EVENT, RawEvent

LARGEST_FRAME = 1 << 16


class RawPad:
    """While it is open, the pad drives no seat and no game hears it."""

    def __init__(
        self, description: Description, channel: socket.socket, state: list[RawEvent]
    ) -> None:
        self.description = description
        self.listener = Listener(description, state)
        self._channel = channel

    @classmethod
    async def open(cls, client: Client, device: str) -> Self:
        description = description_from_dict(await client.describe(device))
        channel = await client.open_raw_input(device)
        try:
            channel.setblocking(False)
            return cls(description, channel, await _receive(channel))
        except BaseException:
            channel.close()
            raise

    async def hear_frame(self) -> None:
        self.listener.feed(await _receive(self._channel), time.monotonic())

    def close(self) -> None:
        self._channel.close()


async def _receive(channel: socket.socket) -> list[RawEvent]:
    with suppress(ConnectionError):
        if data := await asyncio.get_running_loop().sock_recv(channel, LARGEST_FRAME):
            return list(RAW_EVENT.iter_unpack(data))
    raise errors.DeviceUnavailable("the pad has gone")
