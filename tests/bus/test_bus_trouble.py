"""The bus stalls, restarts or is flooded. Input goes on, and the daemon comes back."""

import asyncio
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

from padseatd.client import Client
from padseatd.protocol.names import NAME, ROOT
from padseatd.protocol.pad import Button
from padseatd.transport import wire
from padseatd.transport.connection import DRIVER
from tests.bus.callers import AVAILABLE, read_record, until
from tests.bus.gauges import MB, memory
from tests.waiting import DEADLINE, eventually

pytestmark = pytest.mark.slow


@pytest.fixture
def config():
    return '[session]\nhost_grace = "2min"'


@pytest.fixture
async def play(daemon, caller, cleanup):
    """Taps a button of seat 1 and sees it in a stream, with no help from the bus."""
    pad = daemon.join()
    stream = cleanup.enter_context(await caller.seat(1, "OpenInput"))
    read_record(stream)

    def play():
        for amount in (1, 0):
            pad.send_nowait(pad.events_for(Button.EAST, amount))
            record = read_record(stream)
            assert (record.flags, record.buttons) == (AVAILABLE, Button.EAST * amount)

    return play


def tap_without_the_bus(pad):
    for amount in (1, 0):
        pad.send_nowait(pad.events_for(Button.SOUTH, amount))


async def test_players_play_and_join_while_the_bus_stalls(daemon, caller, play):
    second = daemon.plug()
    await caller.listen()
    with await caller.seat(2, "OpenInput") as stream, daemon.bus.stalled():
        play()
        tap_without_the_bus(second)
        assert [read_record(stream).flags for _ in range(2)] == [0, AVAILABLE]
        play()
    assert (await caller.event("PlayerJoined"))[1] == 2


async def test_a_long_stall_costs_the_connection_but_not_the_session(daemon, caller, play):
    second, owner = daemon.plug(), await caller.owner()
    session, _ = await caller.manager("OpenSession", "game", {})
    async with Client(daemon.address) as client:
        with daemon.bus.stalled():
            tap_without_the_bus(second)
            eventually(lambda: "we keep trying" in daemon.log)
            play()
        await until(lambda: "back on the bus" in daemon.log)
        assert await caller.owner() != owner
        await caller.call(session, "SetMode", "duel")
        await until(lambda: client.snapshot.session.mode == "duel")
        assert [seat.seat for seat in client.snapshot.players] == [1, 2]
    play()


async def test_the_name_is_regained_and_the_session_resumed(daemon, caller, connect, play):
    session, token = await caller.manager("OpenSession", "game", {})
    await (await connect()).manager("AttachSession", token)
    await caller.call(session, "Prepare")
    before = await caller.snapshot()
    for _ in range(3):
        daemon.bus.stop()
        play()
        daemon.bus.start()
        # These get the old unique names, and must inherit nothing with them.
        host, *_ = [await connect() for _ in range(6)]
        await host.owner()
        assert await host.session() == {**before["session"], "host": "", "members": []}
        assert await host.manager("ResumeSession", token) == session
        play()
    after = await host.snapshot()
    assert after["seats"] == before["seats"]
    assert after["session"] == {**before["session"], "host": host.name, "members": []}


async def test_the_daemon_waits_while_another_has_its_name(daemon, caller, play):
    replace_existing = 2
    assert await caller.bus.ask_driver("RequestName", "su", NAME, replace_existing) == [1]
    await until(lambda: "we keep trying" in daemon.log)
    play()
    await caller.bus.ask_driver("ReleaseName", "s", NAME)
    assert await caller.owner() != caller.name
    assert (await caller.snapshot())["lead"] == 1


async def test_a_second_daemon_gives_way(daemon, caller):
    owner = await caller.owner()
    command = [sys.executable, "-m", "padseatd", "--simulate", "--bus", daemon.address]
    command += ["--config", daemon.config_path]
    second = subprocess.run(command, capture_output=True, text=True, timeout=DEADLINE)
    assert second.returncode == 1
    assert "another padseatd is running on this bus" in second.stderr
    assert await caller.owner() == owner


@pytest.mark.parametrize("kind", ["calls", "signals"])
async def test_a_flood_harms_neither_input_nor_the_session(
    daemon, caller, connect_deaf, play, kind
):
    session, _ = await caller.manager("OpenSession", "game", {})
    owner, flooder = await caller.owner(), await connect_deaf()
    header = {"kind": wire.SIGNAL, "interface": f"{DRIVER}.Peer"} if kind == "signals" else {}
    # Each of these calls has an answer of a hundred times its size.
    flood = b"".join(flooder.message(ROOT, "Introspect", **header) for _ in range(5000))
    before = memory(daemon.process.pid)

    def discard():
        with suppress(OSError):
            while flooder.link.recv(1 << 20):
                pass

    threading.Thread(target=discard, daemon=True).start()
    flooding = asyncio.create_task(asyncio.to_thread(flooder.link.sendall, flood))
    for number in range(20):
        play()
        await caller.call(session, "SetMode", f"mode {number}")
    await flooding
    assert (await caller.session())["mode"] == "mode 19"
    assert await caller.owner() == owner
    assert memory(daemon.process.pid, "VmHWM") - before < 8 * MB
