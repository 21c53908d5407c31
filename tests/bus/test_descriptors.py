"""Callers that have not asked their bus for descriptors."""

import asyncio

from dbus_next import Message
from dbus_next.aio import MessageBus

from padseatd.protocol import names
from padseatd.testing import SimulatedDaemon
from tests.waiting import DEADLINE


async def test_a_call_that_returns_one_gets_a_named_error():
    """dbus-broker tells nobody of this, so only dbus-daemon is tried."""
    with SimulatedDaemon() as daemon:
        bus = await MessageBus(daemon.address, negotiate_unix_fd=False).connect()
        for call in [
            (names.seat_path(1), names.SEAT, "OpenInput"),
            (names.ROOT, names.MANAGER, "OpenRecording"),
        ]:
            reply = await asyncio.wait_for(bus.call(Message(names.NAME, *call)), DEADLINE)
            assert reply.error_name == f"{names.ERROR_PREFIX}DescriptorsUnsupported"
        bus.disconnect()
        await bus.wait_for_disconnect()
