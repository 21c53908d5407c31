"""Another user's calls, with a mock authority."""

import asyncio

import pytest

from padseatd.bus.peers import CHECKS_AT_ONCE
from padseatd.protocol.names import ROOT, device_path, seat_path
from padseatd.transport.connection import DRIVER
from tests.bus.callers import METHODS, NOBODY, OTHER_USER, read_record, refused, until
from tests.bus.mocks import ACTIONS

pytestmark = pytest.mark.slow

OPEN_TO_ALL = {
    *("GetSnapshot", "ListDevices", "Explain", "UnsubscribeInput", "Release", "Detach"),
    *("Heartbeat", "GetPadKind"),
    *("Ping", "Introspect", "GetManagedObjects", "GetAll"),
}
NOT_MANAGE = {
    **dict.fromkeys(["OpenInput", "SubscribeInput", "OpenRecording"], "read-input"),
    **dict.fromkeys(["Describe", "OpenRawInput", "OpenStream", "Intercept"], "read-input"),
    **dict.fromkeys(["SaveMapping", "Reload", "SetPadKind"], "configure"),
}
ARGUMENTS = {
    "": [],
    "s": ["x"],
    "b": [True],
    "u": [1],
    "d": [1.0],
    "au": [[1]],
    "as": [["x"]],
    "ss": ["x", "x"],
    "uu": [1, 2],
    "uqq": [1, 1, 1],
    "us": [1, "x"],
    "qqu": [1, 1, 1],
    "a{sv}": [{}],
    "sa{sv}": ["x", {}],
    "a{sv}a{sv}": [{}, {}],
}


@pytest.fixture
async def guest(connect):
    return await connect(NOBODY)


async def test_every_guarded_method_asks_for_its_action(daemon, caller, guest, polkit):
    pad = daemon.join()
    session, _ = await caller.manager("OpenSession", "game", {})
    paths = {"Seat": seat_path(1), "Device": device_path(pad.id), "Session": session}
    polkit.allowed.clear()
    before = await caller.snapshot()
    for member in METHODS.keys() - OPEN_TO_ALL:
        interface, signature = METHODS[member]
        polkit.calls.clear()
        with refused("NotAuthorized"):
            path = paths.get(interface.rpartition(".")[2], ROOT)
            await guest.call(path, member, *ARGUMENTS[signature])
        assert polkit.actions == [ACTIONS[NOT_MANAGE.get(member, "manage")]], member
    assert await guest.snapshot() == before
    assert await guest.manager("ListDevices") == before["devices"]


async def test_polkit_is_asked_by_bus_name_at_each_call_and_never_for_root(caller, guest, polkit):
    await caller.manager("Reset", False)
    with await guest.seat(2, "OpenInput") as stream:
        assert read_record(stream).seat == 2
    (check,) = polkit.calls
    assert (check.path, check.member) == (
        "/org/freedesktop/PolicyKit1/Authority",
        "CheckAuthorization",
    )
    assert check.body == [
        ["system-bus-name", {"name": guest.name}],
        ACTIONS["read-input"],
        {},
        0,
        "",
    ]
    polkit.allowed.clear()
    with refused("NotAuthorized"):
        await guest.seat(2, "OpenInput")


async def test_any_error_denies(guest, polkit):
    bus = polkit.bus
    for answer in (
        lambda call: bus.fail(call, f"{DRIVER}.Error.Failed", "broken"),
        lambda call: bus.reply(call, "(bba{ss})", [(False, True, {})]),
        lambda call: bus.reply(call, "(uba{ss})", [(1, False, {})]),
        lambda call: bus.reply(call, "b", [True]),
        lambda call: bus.reply(call, "s", ["yes"]),
        lambda call: bus.reply(call, "", []),
        lambda call: bus.close(),
        None,  # And now there is no polkit at all.
    ):
        polkit.answer = answer
        with refused("NotAuthorized"):
            await guest.manager("OpenSession", "game", {})
    assert len(polkit.calls) == 7
    assert await guest.session() == {}


async def test_the_keyboard_has_an_action_of_its_own(daemon, guest, polkit):
    keyboard = daemon.plug("keyboard")
    polkit.allowed.remove(ACTIONS["use-keyboard"])
    with refused("NotAuthorized"):
        await guest.manager("OpenSession", "game", {"keyboard": True})
    assert polkit.actions == [ACTIONS["manage"], ACTIONS["use-keyboard"]]
    session, _ = await guest.manager("OpenSession", "game", {})
    with refused("NotAuthorized"):
        await guest.call(session, "SetOptions", {"keyboard": True, "hot_join": True})
    assert not any((await guest.session())["options"].values())
    assert not keyboard.outputs()["open"]
    polkit.allowed.add(ACTIONS["use-keyboard"])
    await guest.call(session, "SetOptions", {"keyboard": True})
    assert keyboard.outputs()["open"]


@pytest.mark.parametrize("checks_passed", [0, 1])
async def test_a_caller_that_leaves_mid_check_opens_no_session(
    caller, guest, polkit, checks_passed
):
    await caller.listen()
    polkit.stalls.add(guest.name)
    opening = asyncio.create_task(guest.manager("OpenSession", "game", {"keyboard": True}))
    for _ in range(checks_passed):
        polkit.say((await until(lambda: polkit.held)).pop(), True)
    await until(lambda: polkit.held)
    await caller.see_leave(guest)
    polkit.let_go()
    await polkit.bus.ask_driver("GetId")
    with pytest.raises(ConnectionError):
        await opening
    assert await caller.session() == {}
    assert await caller.heard() == []


async def test_a_session_that_ends_mid_check_is_not_mistaken_for_the_next(caller, guest, polkit):
    session, _ = await guest.manager("OpenSession", "game", {})
    polkit.stalls.add(guest.name)
    setting = asyncio.create_task(guest.call(session, "SetMode", "duel"))
    await until(lambda: polkit.held)
    await caller.manager("Reset", True)
    await caller.manager("OpenSession", "next", {})
    polkit.let_go()
    with refused("NoSession"):
        await setting


async def test_a_host_that_lost_its_authority_can_still_let_go(daemon, guest, polkit):
    daemon.join()
    session, _ = await guest.manager("OpenSession", "game", {})
    await guest.call(session, "Prepare")
    polkit.allowed.clear()
    await guest.call(session, "Release")
    await guest.call(session, "Close", False)
    assert await guest.session() == {}
    assert daemon.snapshot.seat(1).available


async def test_calls_wait_in_order_up_to_a_limit_and_hold_up_nobody(daemon, caller, guest, polkit):
    daemon.join()
    await caller.listen()
    polkit.stalls.add(guest.name)
    calls = [asyncio.create_task(guest.seat(1, "SetSelection", f"c{n}")) for n in range(70)]
    for call in calls[64:]:
        with refused("LimitExceeded"):
            await call
    await caller.seat(1, "SetSelection", "first")
    polkit.let_go()
    await asyncio.gather(*calls[:64])
    events = [signal.body[3] for signal in await caller.heard() if signal.member == "SeatChanged"]
    chosen = [details["changes"]["seats"][0]["selection"] for details in events]
    assert chosen == ["first", *(f"c{n}" for n in range(64))]


async def test_waiting_calls_are_limited_in_bytes_too(guest, polkit):
    polkit.stalls.add(guest.name)
    calls = [asyncio.create_task(guest.manager("AttachSession", "x" * 60_000)) for _ in range(5)]
    with refused("LimitExceeded"):
        await calls.pop()
    polkit.let_go()
    for call in calls:
        with refused("NoSession"):
            await call


async def test_one_user_cannot_use_up_the_daemons_calls_to_polkit(connect, polkit):
    crowd, player = [await connect(NOBODY) for _ in range(40)], await connect(OTHER_USER)
    polkit.stalls |= {each.name for each in crowd}
    calls = asyncio.gather(*(each.manager("Reset", False) for each in crowd))
    await until(lambda: len(polkit.held) >= CHECKS_AT_ONCE)
    await player.manager("OpenSession", "game", {})
    assert len(polkit.held) == CHECKS_AT_ONCE
    polkit.let_go()
    assert await calls == [[]] * 40
