"""Bare clients of the daemon. They take each method's signature from the checked-in contract."""

import asyncio
import os
import socket
import time
from collections import namedtuple
from contextlib import contextmanager
from pathlib import Path
from struct import Struct
from xml.etree import ElementTree

import pytest

from padseatd.protocol.names import ERROR_PREFIX, MANAGER, NAME, ROOT, seat_path
from padseatd.transport import wire
from padseatd.transport.channel import dial
from padseatd.transport.connection import DRIVER, DRIVER_PATH, PROPERTIES, BusError
from padseatd.transport.wire import Field
from tests.waiting import DEADLINE

DOCS = Path(__file__).parents[2] / "docs"
CONTRACT = ElementTree.parse(DOCS / "org.padseatd.Seats1.xml").getroot()
METHODS = {
    method.get("name"): (
        interface.get("name"),
        "".join(arg.get("type") for arg in method if arg.get("direction") == "in"),
    )
    for interface in CONTRACT
    for method in interface.iter("method")
} | {
    "Ping": (f"{DRIVER}.Peer", ""),
    "Introspect": (f"{DRIVER}.Introspectable", ""),
    "GetManagedObjects": (f"{DRIVER}.ObjectManager", ""),
    "GetAll": (PROPERTIES, "s"),
}

NOBODY, OTHER_USER = 65534, 1

# As the reference gives it, and not imported, so that a change of the layout fails here.
LAYOUT = Struct("<HHIQQIhhhhHH")
Record = namedtuple("Record", "version flags seat sequence time buttons lx ly rx ry lt rt")
AVAILABLE, GAP = 1, 2


async def until(condition, what=None):
    """Like `eventually`, while the loop goes on running."""
    end = time.monotonic() + DEADLINE
    while not (value := condition()):
        assert time.monotonic() < end, f"never happened: {what() if callable(what) else what}"
        await asyncio.sleep(0.005)
    return value


@contextmanager
def refused(name):
    with pytest.raises(BusError) as caught:
        yield caught
    assert caught.value.name == (name if "." in name else ERROR_PREFIX + name), caught.value


def read_record(stream):
    stream.settimeout(DEADLINE)
    return Record(*LAYOUT.unpack(stream.recv(4096)))


class Caller:
    def __init__(self, bus):
        self.bus = bus
        self.name = bus.unique_name
        self.signals = []
        bus.on_signal = self.signals.append

    async def call(self, path, member, *arguments):
        interface, signature = METHODS[member]
        reply = await self.bus.call(
            NAME, path, interface, member, signature, *arguments, timeout=DEADLINE
        )
        return reply[0] if len(reply) == 1 else reply

    async def manager(self, member, *arguments):
        return await self.call(ROOT, member, *arguments)

    async def seat(self, seat, member, *arguments):
        return await self.call(seat_path(seat), member, *arguments)

    async def snapshot(self):
        return await self.manager("GetSnapshot")

    async def session(self):
        return (await self.snapshot())["session"]

    async def listen(self, rule=f"sender='{NAME}'"):
        await self.bus.ask_driver("AddMatch", "s", f"type='signal',{rule}")

    async def heard(self):
        """Take all that the daemon has sent us before now."""
        await self.manager("Ping")
        signals = [signal for signal in self.signals if signal.sender != DRIVER]
        self.signals.clear()
        return signals

    async def event(self, name):
        """The first such event's revision, seat, player and details."""

        def first():
            return next((s for s in self.signals if (s.interface, s.member) == (MANAGER, name)), 0)

        return (await until(first, name)).body

    def inputs(self):
        return [Record(1, *signal.body) for signal in self.signals if signal.member == "Input"]

    async def owner(self):
        """Wait for the daemon's name to have an owner, and return it."""
        async with asyncio.timeout(DEADLINE):
            while await self.bus.ask_driver("NameHasOwner", "s", NAME) != [True]:
                await asyncio.sleep(0.02)
        return (await self.bus.ask_driver("GetNameOwner", "s", NAME))[0]

    async def see_leave(self, other):
        """Close another's connection, and wait until the daemon has been told."""
        other.bus.close()
        async with asyncio.timeout(DEADLINE):
            while await self.bus.ask_driver("NameHasOwner", "s", other.name) == [True]:
                await asyncio.sleep(0.005)
        await self.manager("Ping")


class Deaf:
    """A client that sends what it is told to, and never reads."""

    def __init__(self, link):
        self.link = link
        self._serial = 0
        link.settimeout(DEADLINE)

    @classmethod
    async def open(cls, address):
        deaf = cls(await dial(address))
        deaf.link.sendall(deaf.message(DRIVER_PATH, "Hello", interface=DRIVER, to=DRIVER))
        return deaf

    def message(self, path, member, signature="", *values, kind=wire.CALL, **header):
        self._serial += 1
        fields = {
            Field.PATH: path,
            Field.MEMBER: member,
            Field.DESTINATION: header.get("to", NAME),
            Field.INTERFACE: header.get("interface", ""),
            Field.UNIX_FDS: header.get("fds", 0),
            Field.REPLY_SERIAL: header.get("reply_to", 0),
        }
        flags = wire.NO_REPLY if header.get("no_reply") else 0
        return wire.encode(wire.Header(kind, flags, self._serial, fields), signature, values)

    def send(self, *message, fds=(), **header):
        data = self.message(*message, fds=len(fds), **header)
        sent = socket.send_fds(self.link, [data], fds) if fds else 0
        self.link.sendall(data[sent:])


@contextmanager
def acting_as(user):
    """A bus takes a client's user from its socket, which takes it at connect()."""
    own = os.geteuid()
    os.seteuid(user)
    try:
        yield
    finally:
        os.seteuid(own)
