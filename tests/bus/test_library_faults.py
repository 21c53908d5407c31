"""What dbus-next gets wrong by itself, and the adapter must not."""

import asyncio
import socket
from contextlib import closing

import pytest

from padseatd.bus import manager
from padseatd.bus.interface import Method
from padseatd.bus.logind import Logins
from padseatd.bus.server import Server
from padseatd.daemon.app import Daemon, Hardware
from padseatd.daemon.configuration import Paths
from padseatd.devices.hardware.simulated import SimulatedBackend
from padseatd.protocol.names import ROOT
from padseatd.relay.link import RelayLink
from padseatd.transport import channel
from padseatd.transport.connection import DRIVER, Connection
from tests.bus.callers import Caller, Deaf, read_record, refused, until
from tests.bus.gauges import descriptors, processes
from tests.waiting import DEADLINE

pytestmark = pytest.mark.slow

TEST = ("/test", "org.padseatd.Test", "Count")


async def test_a_full_socket_loses_nothing(daemon, caller, connect):
    sender = (await connect()).bus
    await caller.listen(f"sender='{sender.unique_name}'")
    caller.signals.clear()
    with daemon.bus.stalled():
        for number in range(5000):
            sender.emit(*TEST, "u", number)
        assert sender.queued_bytes > 0
    await until(lambda: len(caller.signals) == 5000)
    assert [signal.body[0] for signal in caller.signals] == list(range(5000))
    assert await sender.ask_driver("NameHasOwner", "s", sender.unique_name) == [True]


async def test_the_queue_is_bounded_and_drops_only_old_broadcasts(daemon, caller, connect):
    sender = (await connect()).bus
    await caller.listen(f"sender='{sender.unique_name}'")
    caller.signals.clear()
    with daemon.bus.stalled():
        for number in range(1000):
            sender.emit(*TEST, "us", number, "x" * 10_000, to="" if number % 100 else caller.name)
            assert sender.queued_bytes <= channel.MAX_QUEUED_BYTES
    await until(lambda: caller.signals and caller.signals[-1].body[0] == 999)
    numbers = [signal.body[0] for signal in caller.signals]
    assert numbers == sorted(numbers)
    assert {*range(0, 1000, 100), *range(900, 1000)} <= set(numbers)
    assert len(numbers) < 500


async def test_calls_are_not_read_faster_than_their_replies_can_be_sent():
    ours, bus = socket.socketpair()
    ours.setblocking(False)
    answered, size = [], 100_000

    def answer(call):
        service.reply(call, "s", ["x" * size])
        answered.append(service.queued_bytes)

    with bus, closing(Connection(ours, ":1.1")) as service:
        service.on_call = answer
        flooder = Deaf(bus)
        bus.sendall(b"".join(flooder.message(ROOT, "Count") for _ in range(100)))
        await until(lambda: service.queued_bytes > channel.BACKED_UP)
        bus.setblocking(False)
        while len(answered) < 100:
            assert await asyncio.get_running_loop().sock_recv(bus, size)
    assert max(answered) < channel.BACKED_UP + 2 * size


async def test_a_descriptor_is_closed_once_sent_and_not_before(daemon, caller, connect):
    service, calls = (await connect()).bus, []
    service.on_call = calls.append
    asking = asyncio.create_task(caller.bus.call(service.unique_name, *TEST))
    (call,) = await until(lambda: calls)
    ours, theirs = socket.socketpair()
    with daemon.bus.stalled():
        while not service.queued_bytes:
            service.emit(*TEST, "s", "x" * 1000)
        service.reply(call, "h", [theirs])
    with ours, (await asking)[0] as received:
        assert not received.get_inheritable()
        received.send(b"hello")
        received.close()
        ours.settimeout(DEADLINE)
        assert [ours.recv(9), ours.recv(9)] == [b"hello", b""]


async def test_the_daemon_keeps_no_copy_of_a_stream_that_it_returns(daemon, caller):
    pids = processes(daemon)
    before = descriptors(pids)
    for _ in range(100):
        with await caller.seat(1, "OpenInput") as stream:
            assert read_record(stream).seat == 1
    await until(lambda: descriptors(pids) == before)


async def test_each_method_knows_its_own_caller(caller, connect):
    session, token = await caller.manager("OpenSession", "game", {})
    members = [await connect() for _ in range(8)]
    await asyncio.gather(*(member.manager("AttachSession", token) for member in members))
    state = await caller.session()
    assert (state["host"], set(state["members"])) == (caller.name, {m.name for m in members})
    with refused("NotHost"):
        await members[0].call(session, "SetMode", "duel")


async def test_an_exception_sends_no_traceback_and_stops_nothing(bus_type, tmp_path, monkeypatch):
    def broken(call):
        raise RuntimeError("a secret")

    monkeypatch.setitem(
        manager.interface.methods, "Explain", Method("Explain", (), (), None, broken)
    )
    bus = bus_type(tmp_path)
    bus.start()
    daemon = Daemon(
        Paths(tmp_path / "none.toml", tmp_path), Hardware(SimulatedBackend()), RelayLink()
    )
    try:
        with (
            closing(Server(await Connection.open(bus.address), daemon, Logins(daemon))) as server,
            closing(await Connection.open(bus.address)) as connection,
        ):
            await server.publish()
            with refused("Failed") as caught:
                await Caller(connection).manager("Explain")
            assert str(caught.value) == "an internal error; see the daemon's journal"
            assert (await Caller(connection).snapshot())["seat_count"] == 4
    finally:
        daemon.stop()
        bus.stop()


async def test_an_error_may_quote_what_a_bus_string_cannot_hold(caller, connect):
    service = (await connect()).bus
    service.on_call = lambda call: service.fail(call, f"{DRIVER}.Error.Failed", "a\0b\udcff")
    with refused(f"{DRIVER}.Error.Failed") as caught:
        await caller.bus.call(service.unique_name, *TEST)
    assert str(caught.value) == r"a\x00b\udcff"


async def test_objects_are_announced_by_the_object_manager(daemon, caller):
    await caller.listen(f"path='{ROOT}',interface='{DRIVER}.ObjectManager'")
    pad = daemon.plug()
    pad.unplug()
    assert [(signal.member, signal.body[0]) for signal in await caller.heard()] == [
        ("InterfacesAdded", f"{ROOT}/device/{pad.id}"),
        ("InterfacesRemoved", f"{ROOT}/device/{pad.id}"),
    ]


async def test_a_bus_that_hangs_up_during_the_handshake_is_an_error(tmp_path):
    async def hang_up(reader, writer):
        await reader.readline()
        writer.close()

    async with await asyncio.start_unix_server(hang_up, tmp_path / "bus"):
        with pytest.raises(ConnectionError, match="it does not accept us"):
            await Connection.open(f"unix:path={tmp_path}/bus")


async def test_a_bus_that_accepts_nobody_does_not_block_the_loop(tmp_path):
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(tmp_path / "bus"))
        listener.listen(0)
        for _ in range(3):
            with pytest.raises(ConnectionError, match="cannot be reached"):
                await Connection.open(f"unix:path={tmp_path}/bus", timeout=0.01)
