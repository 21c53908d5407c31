"""What the daemon tells systemd and the helper, and what it makes of the helper's answers."""

import asyncio
import json
import socket
import time
from contextlib import ExitStack, suppress

import pytest

from padseatd.system import lease as lease_module
from padseatd.system.lease import FROZEN_FOR_AT_MOST, NEXT_BEAT_WITHIN, Lease
from tests.waiting import DEADLINE


class Helper:
    """The helper's end of the socket, with a lease that points at it."""

    def __init__(self, path, cleanup):
        self._path, self._cleanup = str(path), cleanup
        self.verdicts = asyncio.Queue()
        self.lease = Lease(self._path, lambda: self.verdicts.put_nowait(self.lease.trusted))

    def listen(self):
        self._server = self._cleanup.enter_context(
            socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        )
        self._server.setblocking(False)
        self._server.bind(self._path)
        self._server.listen()

    async def accept(self):
        accepting = asyncio.get_running_loop().sock_accept(self._server)
        self.peer, _ = await asyncio.wait_for(accepting, DEADLINE)
        self._cleanup.enter_context(self.peer)

    def beat(self):
        return json.loads(self.peer.recv(4096))

    async def tell(self, trusted):
        self.peer.send(json.dumps({"trusted": trusted}).encode())
        return await asyncio.wait_for(self.verdicts.get(), DEADLINE)


@pytest.fixture
def helper(tmp_path, monkeypatch):
    monkeypatch.setattr(lease_module, "RECONNECT", 0.01)
    monkeypatch.setattr(lease_module, "HEARTBEAT", DEADLINE)
    with ExitStack() as cleanup:
        yield Helper(tmp_path / "socket", cleanup)


async def test_trust_is_unknown_until_the_helper_has_said_and_then_follows_it(helper):
    helper.listen()
    helper.lease.beat(sleeping=False)
    await helper.accept()
    assert helper.lease.trusted is None
    assert [await helper.tell(trusted) for trusted in (True, False, True)] == [True, False, True]


async def test_a_beat_has_its_time_and_promises_the_next_later_before_sleep(helper):
    helper.listen()
    before = time.monotonic()
    helper.lease.beat(sleeping=False)
    helper.lease.beat(sleeping=True)
    await helper.accept()
    awake, asleep = helper.beat(), helper.beat()
    assert before <= awake["beat"] <= asleep["beat"] <= time.monotonic()
    assert (awake["next_within"], asleep["next_within"]) == (NEXT_BEAT_WITHIN, FROZEN_FOR_AT_MOST)


async def test_a_new_helper_is_told_of_the_last_beat_and_no_newer_one(helper):
    """A time of the reconnection would earn trust for a daemon whose relay has hung."""
    helper.listen()
    helper.lease.beat(sleeping=False)
    await helper.accept()
    last = helper.beat()
    await helper.tell(True)
    helper.peer.close()
    await helper.accept()
    assert (helper.beat(), helper.lease.trusted) == (last, True)
    assert await helper.tell(False) is False


async def test_a_helper_that_comes_late_gets_the_next_beat(helper):
    helper.lease.beat(sleeping=False)
    helper.listen()
    between = time.monotonic()
    helper.lease.beat(sleeping=False)
    await helper.accept()
    assert helper.beat()["beat"] >= between


async def test_a_helper_that_reads_nothing_blocks_no_beat_and_hears_later_ones(helper):
    helper.listen()
    sent, received = 5000, 0
    for _ in range(sent):
        helper.lease.beat(sleeping=False)
    await helper.accept()
    with suppress(BlockingIOError):
        while helper.beat():
            received += 1
    assert 0 < received < sent, "the socket was full"
    helper.lease.beat(sleeping=True)
    assert helper.beat()["next_within"] == FROZEN_FOR_AT_MOST


@pytest.mark.parametrize(("sleeping", "seconds"), [(False, 10), (True, FROZEN_FOR_AT_MOST)])
def test_with_no_helper_we_are_trusted_and_feed_the_watchdog(
    tmp_path, monkeypatch, sleeping, seconds
):
    monkeypatch.setenv("NOTIFY_SOCKET", str(tmp_path / "systemd"))
    monkeypatch.setenv("WATCHDOG_USEC", "10000000")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(tmp_path / "systemd"))
        lease = Lease(None, on_change=pytest.fail)
        lease.beat(sleeping)
        told = systemd.recv(4096, socket.MSG_DONTWAIT).decode()
    assert (lease.trusted, told) == (True, f"WATCHDOG_USEC={seconds * 10**6:.0f}\nWATCHDOG=1")
