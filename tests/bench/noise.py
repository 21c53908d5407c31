"""Other programs at their worst: noise.py ADDRESS flood|hotplug. Each prints what it got done."""

import asyncio
import signal
import sys
from itertools import count

from padseatd.client import Client
from padseatd.devices.hardware.models import MODELS
from padseatd.devices.node import description_to_dict
from padseatd.protocol import names

DESCRIPTION = description_to_dict(MODELS["dualsense"].description)


async def flood(client):
    await asyncio.gather(*(client.fetch_snapshot() for _ in range(16)))
    return 16


async def hotplug(client):
    """Each seating also writes the pad's LEDs and rumbles it."""
    simulator = (names.ROOT, names.SIMULATOR)
    device, events = await client.call(*simulator, "Plug", "a{sv}a{sv}", DESCRIPTION, {})
    await client.assign(2, device)
    await client.call(*simulator, "Unplug", "s", device)
    await client.leave(2)
    events.close()
    return 1


async def main(address, kind):
    stop, done = asyncio.Event(), 0
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    async with Client(address) as client:
        for turn in count():
            done += await {"flood": flood, "hotplug": hotplug}[kind](client)
            if turn == 0:
                print("started", flush=True)
            if stop.is_set():
                break
    print(done)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
