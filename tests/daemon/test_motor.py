"""Orders that pile up while a pad is busy end as they would have one by one."""

import asyncio
from itertools import product

from padseatd.devices.hardware.backend import Rumble
from padseatd.devices.hardware.models import MODELS
from padseatd.devices.hardware.motor import Motor
from padseatd.devices.hardware.simulated import SimulatedDevice

SOFT, HARD = Rumble(1, 1, 0), Rumble(9, 9, 0)
ORDERS = [("play", SOFT, 1), ("play", SOFT, 0), ("update", HARD), ("erase",)]


async def felt_after(batches):
    pad = SimulatedDevice(MODELS["xbox360"], None)

    async def run(work):
        work(pad)

    motor = Motor(run)
    for batch in batches:
        for name, *arguments in batch:
            getattr(motor, name)("effect", *arguments)
        await asyncio.sleep(0)
    return [pad.effects[slot] for slot in pad.playing]


async def test_a_batch_ends_as_its_orders_do_singly():
    for first, *batch in product(ORDERS, repeat=5):
        singly = await felt_after([[order] for order in (first, *batch)])
        assert await felt_after([[first], batch]) == singly, (first, batch)
    assert await felt_after([ORDERS[:1], ORDERS[2:3]]) == [HARD]
