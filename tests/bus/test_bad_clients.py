"""Each bad client gets a named error or a clean drop, and a game beside it notices nothing."""

import asyncio
import secrets
import signal
import socket
from contextlib import closing, suppress

import pytest

from padseatd.protocol.names import ERROR_PREFIX, MANAGER, NAME, ROOT, SEAT, device_path, seat_path
from padseatd.protocol.pad import Button
from padseatd.transport import wire
from padseatd.transport.connection import DRIVER, DRIVER_PATH, BusError, Connection, Typed
from tests.bus.callers import AVAILABLE, METHODS, NOBODY, Caller, read_record, refused, until
from tests.bus.gauges import MB, descriptors, memory, processes
from tests.waiting import DEADLINE

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
async def game(daemon, cleanup):
    """Afterwards it plays on as host, and the daemon holds no more than it did."""
    pad, game = daemon.join(), Caller(await Connection.open(daemon.address))
    session, game.token = await game.manager("OpenSession", "game", {})
    pids = processes(daemon)
    with closing(game.bus), await game.seat(1, "OpenInput") as stream:
        read_record(stream)
        await game.listen()
        await game.manager("Ping")  # By now the daemon has closed its copy of the stream.
        held, sizes = descriptors(pids), [memory(pid) for pid in pids]
        yield game
        pad.press(Button.EAST)
        # The start of a recording makes the daemon repeat each pad's state.
        while (record := read_record(stream)).buttons == 0:
            assert record.flags == AVAILABLE
        assert (record.flags, record.buttons) == (AVAILABLE, Button.EAST)
        await game.call(session, "SetMode", "duel")
        cleanup.close()
        await until(lambda: descriptors(pids) == held, lambda: (descriptors(pids), held))
    for pid, size in zip(pids, sizes, strict=True):
        assert memory(pid, "VmHWM") - size < 8 * MB


async def served(deaf, game):
    """Wait until the daemon has been through all that a deaf client sent."""
    deaf.send(seat_path(1), "SetSelection", "s", mark := secrets.token_hex())
    await until(lambda: any(mark.encode() in heard.data for heard in game.signals))


async def test_a_client_that_never_reads(daemon, game, connect_deaf):
    deaf, owner = await connect_deaf(), await game.owner()
    deaf.send(DRIVER_PATH, "AddMatch", "s", "type='signal'", to=DRIVER, interface=DRIVER)
    await served(deaf, game)
    for seat in (1, 2, 3, 4):
        deaf.send(seat_path(seat), "SubscribeInput")
    for _ in range(100):
        deaf.send(ROOT, "Introspect")
        deaf.send(seat_path(1), "OpenInput")
    for number in range(200):
        await game.seat(1, "SetSelection", f"choice {number}")
    assert await game.owner() == owner


async def test_clients_that_leave_many_descriptors_unread(daemon, game, connect_deaf):
    """dbus-daemon counts these against the daemon, and stops reading from it."""
    for deaf in [await connect_deaf() for _ in range(3)]:
        await served(deaf, game)
        for _ in range(50):
            deaf.send(ROOT, "Introspect")
        for _ in range(30):
            deaf.send(seat_path(2), "OpenInput")
    async with asyncio.timeout(DEADLINE):
        answers = 0
        while answers < 100:
            with suppress(TimeoutError, BusError):
                await asyncio.wait_for(game.snapshot(), 1)
                answers += 1


async def test_clients_that_die_mid_call(daemon, game, connect_deaf):
    calls = [
        (seat_path(1), "OpenInput"),
        (seat_path(1), "SubscribeInput"),
        (ROOT, "OpenRecording"),
        (device_path(daemon.plug().id), "OpenRawInput"),
        (ROOT, "OpenSession", "sa{sv}", "other", {}),
    ]
    for number in range(100):
        deaf = await connect_deaf()
        if number % 2:
            await served(deaf, game)
        deaf.send(*calls[number % len(calls)], no_reply=number % 3 == 0)
        deaf.link.sendall(deaf.message(ROOT, "Reset", "b", True)[:-2])
        deaf.link.close()
    await game.manager("Unplug", daemon.snapshot.devices[1].id)


async def test_last_words_are_served_before_the_departure(daemon, game, connect):
    session = (await game.session())["id"]
    member = await connect()
    await member.manager("AttachSession", game.token)
    daemon.process.send_signal(signal.SIGSTOP)
    try:
        detaching = asyncio.create_task(member.call(f"{ROOT}/session/{session}", "Detach"))
        await asyncio.sleep(0)
        await member.bus.ask_driver("GetId")
        member.bus.close()
        while await game.bus.ask_driver("NameHasOwner", "s", member.name) == [True]:
            pass
    finally:
        daemon.process.send_signal(signal.SIGCONT)
    with pytest.raises(ConnectionError):
        await detaching
    assert (await game.event("MemberDetached"))[3]["cause"] == "detached"


async def test_stray_descriptors_are_closed(game, connect_deaf):
    deaf, owner = await connect_deaf(), await game.owner()
    for message, header in [
        ((ROOT, "GetSnapshot"), {}),
        ((ROOT, "GetSnapshot", "h", 0), {}),
        ((ROOT, "OpenSession", "sa{sv}", "x", {"keyboard": Typed("h", 0)}), {}),
        ((ROOT, "SaveMapping", "s", "x" * MB), {}),
        (("/" + "x" * 10_000, "Ping"), {}),
        ((ROOT, "Hello", "h", 0), {"kind": wire.SIGNAL, "interface": MANAGER, "to": owner}),
    ]:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            deaf.send(*message, fds=[theirs.fileno()] * 16, **header)
            theirs.close()
            ours.settimeout(DEADLINE)
            assert ours.recv(1) == b""
    await served(deaf, game)


async def test_wrong_types(daemon, game, caller):
    before = await caller.snapshot()
    paths = {"Seat": seat_path(1), "Device": device_path("d1")}
    paths["Session"] = f"{ROOT}/session/{before['session']['id']}"
    nested = 1
    for _ in range(30):
        nested = Typed("v", nested)
    for member, (interface, _) in METHODS.items():
        path = paths.get(interface.rpartition(".")[2], ROOT)
        for wrong in (("ay", b"\xff"), ("v", nested), ("a{dv}", {0.5: 1}), ("ii", -1, -1)):
            with refused(f"{DRIVER}.Error.InvalidArgs"):
                await caller.bus.call(NAME, path, interface, member, *wrong)
    for options in (
        *({"hot_join": value} for value in (1, "yes", [], {}, nested, Typed("ay", b"1"))),
        *({"expire_after": value} for value in (Typed("b", True), Typed("s", "1"))),
        *({"expire_after": value} for value in (-1.0, float("nan"), float("inf"))),
        {"": True},
    ):
        with refused("InvalidArgument"):
            await game.call(paths["Session"], "SetOptions", options)
    for description, options in (
        ({"vendor": Typed("x", -1)}, {}),
        ({"vendor": float("inf")}, {}),
        ({"keys": Typed("at", [1 << 40])}, {}),
        ({"axes": Typed("au", [1])}, {}),
        ({"name": "pad"}, {"state": Typed("as", ["abc"])}),
    ):
        with refused("InvalidArgument"):
            await caller.manager("Plug", description, options)
    assert await caller.snapshot() == before


async def test_megabyte_strings(game, caller, connect_deaf):
    for size in (257, 60_000, MB, 12 * MB):
        with refused("LimitExceeded") as caught:
            await caller.seat(1, "SetSelection", "x" * size)
        assert len(str(caught.value)) < 200
    for error, *call in (
        ("UnknownDevice", seat_path(2), "Assign", "x" * 60_000),
        ("InvalidArgument", ROOT, "OpenSession", "game", {"x" * 60_000: True}),
        ("InvalidSeat", seat_path("9" * 5000), "Leave"),
    ):
        with refused(error) as caught:
            await caller.call(*call)
        assert len(str(caught.value)) < 300
    deaf = await connect_deaf()
    deaf.send("/" + "x" * 12 * MB, "Ping")
    deaf.send(ROOT, "Input", "s", "x" * 12 * MB, kind=wire.SIGNAL, interface=SEAT)
    await served(deaf, game)


async def open_many(caller, attempts):
    streams = []
    for _ in range(attempts // 50):
        calls = (caller.seat(2, "OpenInput") for _ in range(50))
        for result in await asyncio.gather(*calls, return_exceptions=True):
            if isinstance(result, BusError):
                assert result.name == ERROR_PREFIX + "LimitExceeded"
            else:
                streams.append(result)
    return streams


async def test_thousands_of_streams(daemon, game, connect, polkit, cleanup):
    counts, streams = [], []
    for user in (NOBODY, 1, 2, 3):
        for _ in range(5):
            greedy = await connect(user)
            opened = await open_many(greedy, 50 if streams else 2000)
            streams += map(cleanup.enter_context, opened)
            counts.append(len(opened))
        if user == NOBODY:
            with await game.seat(2, "OpenInput") as stream:
                assert read_record(stream).seat == 2
    # The game has one of the 512.
    assert counts == [32, 32, 32, 32, 0] * 3 + [32, 32, 32, 31, 0]
    with refused("LimitExceeded"):
        await greedy.seat(2, "SubscribeInput")
    streams[0].close()
    await greedy.seat(2, "SubscribeInput")


async def test_raw_streams_and_recordings_are_limited(daemon, game, caller, cleanup):
    spare = daemon.plug()
    for count, *call in ((4, device_path(spare.id), "OpenRawInput"), (2, ROOT, "OpenRecording")):
        for _ in range(count):
            cleanup.enter_context(await caller.call(*call))
        for _ in range(50):
            with refused("LimitExceeded"):
                await caller.call(*call)
    spare.unplug()
