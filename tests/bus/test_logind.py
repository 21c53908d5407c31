"""Sleep, the screen lock, user switches and logouts, with a mock logind."""

import asyncio
import json
import select
import time
from contextlib import closing

import pytest

from padseatd.protocol.names import NAME, SCREEN_NAME
from padseatd.protocol.pad import Button
from padseatd.transport.connection import DRIVER, DRIVER_PATH
from tests.bus.callers import AVAILABLE, NOBODY, OTHER_USER, read_record, refused, until
from tests.bus.mocks import LOGIND, LOGIND_PATH, Logind
from tests.wireless.fake_bluez import FakeBlueZ

pytestmark = pytest.mark.slow

GRACE = 0.2
short_grace = pytest.mark.parametrize(
    "config", [f"[session]\nhost_grace = {GRACE}\nlead_grace = {GRACE}"], ids=["short grace"]
)


def states(stream, count):
    return [(record.flags, record.buttons) for record in map(read_record, [stream] * count)]


async def test_sleep_is_delayed_until_the_daemon_has_heard_of_it(logind):
    for turn in (1, 2):
        await until(lambda turn=turn: len(logind.sleep_locks) == turn)
        what, mode, lock = logind.sleep_locks[-1]
        with lock:
            assert (what, mode, select.select([lock], [], [], 0)[0]) == ("sleep", "delay", [])
            await logind.sleep(True)
            await until(lambda lock=lock: select.select([lock], [], [], 0)[0], "it is given up")
        await logind.sleep(False)


@short_grace
async def test_sleep_does_not_use_up_a_grace_time(daemon, caller, connect, logind):
    lead, _, host = daemon.join(), daemon.join(), await connect()
    await host.manager("OpenSession", "game", {})
    await caller.listen()
    await logind.sleep(True)
    lead.unplug()
    await caller.see_leave(host)
    long_after = time.monotonic() + 4 * GRACE
    await until(lambda: time.monotonic() > long_after)
    await caller.seat(2, "SetSelection", "knight")  # A command lets all that is due happen.
    asleep = await caller.snapshot()
    assert (asleep["lead"], asleep["session"]["name"]) == (1, "game")
    woken = time.monotonic()
    await logind.sleep(False)
    assert (await caller.event("SessionClosed"))[3]["cause"] == "abandoned"
    assert time.monotonic() - woken >= GRACE
    assert (await caller.event("LeadChanged"))[1] == 2


@short_grace
async def test_time_goes_on_if_logind_dies_before_the_waking(caller, connect, logind):
    host = await connect()
    await host.manager("OpenSession", "game", {})
    await caller.listen()
    await logind.sleep(True)
    await caller.see_leave(host)
    logind.bus.close()
    assert (await caller.event("SessionClosed"))[3]["cause"] == "abandoned"


async def test_a_lock_silences_keyboards_only(daemon, caller, logind):
    await logind.set(0)
    keyboard = daemon.plug("keyboard")
    await caller.manager("OpenSession", "game", {"keyboard": True})
    await caller.seat(1, "Assign", keyboard.id)
    pad = daemon.join()
    with await caller.seat(1, "OpenInput") as keys, await caller.seat(2, "OpenInput") as buttons:
        keyboard.key("f", True)
        await logind.set(0, LockedHint=True)
        for name, down in (("f", False), ("e", True), ("e", False)):
            keyboard.key(name, down)
        pad.press(Button.WEST)
        await logind.set(0, LockedHint=False)
        keyboard.key("r", True)
        assert states(keys, 5) == [(1, 0), (1, Button.EAST), (0, 0), (1, 0), (1, Button.NORTH)]
        assert states(buttons, 2) == [(1, 0), (1, Button.WEST)]


@pytest.mark.parametrize(("name", "is_kept"), [(SCREEN_NAME, False), ("Launcher", True)])
async def test_a_lock_ends_only_the_screens_hold_on_input(daemon, caller, logind, name, is_kept):
    daemon.plug("keyboard")
    await caller.manager("OpenSession", "game", {"keyboard": True})
    await caller.manager("Intercept", name, {"all_input": True})
    await logind.set(0)
    assert daemon.snapshot.interception.name == name
    await logind.set(0, LockedHint=True)
    await until(lambda: not daemon.snapshot.devices[0].eligible)
    assert bool(daemon.snapshot.interception) == is_kept


async def test_a_lock_is_noticed_although_logind_fails_once(daemon, caller, logind):
    await logind.set(0)
    daemon.plug("keyboard")
    await caller.manager("OpenSession", "game", {"keyboard": True})
    assert daemon.snapshot.devices[0].eligible
    logind.errors["ListSessions"] = "LimitsExceeded"
    await logind.set(0, LockedHint=True)
    await until(lambda: not daemon.snapshot.devices[0].eligible)


async def test_a_user_switch_ends_that_users_input_only(daemon, caller, connect, logind, polkit):
    pad, guest = daemon.join(), await connect(NOBODY)
    await logind.set(NOBODY)
    await guest.manager("OpenSession", "game", {})
    await guest.seat(1, "SubscribeInput")
    await caller.seat(1, "SubscribeInput")
    with await guest.seat(1, "OpenInput") as stream:
        read_record(stream)
        await logind.set(NOBODY, Active=False)
        await logind.set(OTHER_USER)
        pad.press(Button.EAST)
        assert stream.recv(99) == b""
    await until(lambda: len(caller.inputs()) == 2)
    assert (await guest.session())["host"] == guest.name
    assert [(record.flags, record.buttons) for record in guest.inputs()] == [(AVAILABLE, 0)]


async def test_a_user_switch_ends_that_users_interception(caller, connect, logind, polkit):
    guest = await connect(NOBODY)
    await logind.set(NOBODY)
    await guest.manager("Intercept", "menu", {"all_input": True})
    await caller.listen()
    await logind.set(NOBODY, Active=False)
    assert (await caller.event("InterceptionChanged"))[3]["changes"] == {"interception": {}}


async def test_an_answer_from_before_a_user_switch_is_not_used(connect, logind, polkit):
    guest = await connect(NOBODY)
    await logind.set(NOBODY)
    polkit.stalls.add(guest.name)
    opening = asyncio.create_task(guest.seat(1, "OpenInput"))
    stale = (await until(lambda: polkit.held)).pop()
    await logind.set(NOBODY, Active=False)
    polkit.allowed.clear()
    polkit.stalls.clear()
    polkit.say(stale, True)
    with refused("NotAuthorized"):
        await opening


async def test_a_logout_ends_the_session_but_an_error_does_not(caller, connect, logind, polkit):
    guest = await connect(NOBODY)
    await logind.set(NOBODY)
    await guest.manager("OpenSession", "game", {})
    await caller.listen()
    logind.errors["GetAll"] = "LimitsExceeded"
    await logind.set(NOBODY, LockedHint=False)
    assert (await caller.session())["user"] == NOBODY
    await logind.log_out(NOBODY)
    assert (await caller.event("SessionClosed"))[3]["cause"] == "logout"


async def test_forged_signals_are_ignored(daemon, caller, connect, logind):
    forger, owner = await connect(), await caller.owner()
    await caller.manager("OpenSession", "game", {})
    logind.calls.clear()
    changed = (DRIVER_PATH, DRIVER, "NameOwnerChanged", "sss")
    for to in ("", owner):
        forger.bus.emit(*changed, LOGIND, logind.bus.unique_name, forger.name, to=to)
        forger.bus.emit(*changed, caller.name, caller.name, "", to=to)
        forger.bus.emit(DRIVER_PATH, DRIVER, "NameOwnerChanged", "", to=to)
        forger.bus.emit(DRIVER_PATH, DRIVER, "NameLost", "s", NAME, to=to)
        forger.bus.emit(LOGIND_PATH, f"{LOGIND}.Manager", "PrepareForSleep", "b", True, to=to)
        forger.bus.emit(LOGIND_PATH, f"{LOGIND}.Manager", "SessionRemoved", "so", "1", "/", to=to)
    assert (await forger.session())["host"] == caller.name
    assert await caller.owner() == owner
    assert "sleep" not in daemon.log
    await logind.sleep(True)
    assert "going to sleep" in daemon.log
    assert logind.calls == []


async def test_keyboards_are_silent_until_logind_has_answered(daemon, caller, logind):
    await logind.set(0)
    daemon.configure("keyboard.always = true")
    daemon.kill()
    answer, logind.answer = logind.answer, lambda call: None
    await asyncio.to_thread(daemon.start)
    daemon.plug("keyboard")
    assert not daemon.snapshot.devices[0].eligible
    logind.answer = answer
    for call in logind.calls:
        if call.member == "ListSessions":
            answer(call)
    await until(lambda: daemon.snapshot.devices[0].eligible)


async def test_keyboards_are_silent_while_logind_is_away(daemon, caller, connect, logind):
    await logind.set(0)
    daemon.plug("keyboard")
    await caller.manager("OpenSession", "game", {"keyboard": True})
    assert daemon.snapshot.devices[0].eligible
    logind.bus.close()
    await until(lambda: not daemon.snapshot.devices[0].eligible)
    restarted = Logind((await connect()).bus)
    restarted.sessions = logind.sessions
    await restarted.start()
    await until(lambda: daemon.snapshot.devices[0].eligible)
    assert daemon.snapshot.session


async def test_a_pairing_window_ends_when_its_user_goes_inactive(daemon, connect, polkit, logind):
    await logind.set(OTHER_USER)
    opener = await connect(OTHER_USER)
    with closing(FakeBlueZ(daemon)), await opener.manager("OpenPairing", 600.0) as window:
        assert json.loads(window.recv(4096))["stage"] == "searching"
        await logind.set(OTHER_USER, Active=False)
        assert json.loads(window.recv(4096))["stage"] == "failed"
        assert window.recv(4096) == b""
