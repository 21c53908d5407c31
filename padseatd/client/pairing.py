"""Follows a pairing window, which stays open for as long as its socket does."""

import asyncio
import json
import socket
from collections.abc import Callable

from padseatd import errors
from padseatd.client.state import from_bus
from padseatd.protocol.wireless import PairingProgress

MAX_MESSAGE = 1 << 16


async def follow(
    window: socket.socket, on_progress: Callable[[PairingProgress], None] | None
) -> PairingProgress:
    with window:
        window.setblocking(False)
        while message := await asyncio.get_running_loop().sock_recv(window, MAX_MESSAGE):
            progress = from_bus(PairingProgress, json.loads(message))
            if progress.stage == "failed":
                raise errors.Failed(f"pairing has stopped: {progress.reason}")
            if progress.is_final:
                return progress
            if on_progress:
                on_progress(progress)
    raise errors.NotRunning("padseatd has stopped while it was pairing")
