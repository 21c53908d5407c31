"""What is broadcast, in which order, and what never is."""

from padseatd.protocol.names import ROOT, device_path, seat_path
from padseatd.protocol.pad import Button
from tests.bus.callers import until

SERIAL = "a8:c9:fb:5e:c2:e7"


async def test_a_step_is_objects_then_events_then_the_reply(daemon, caller):
    pad = daemon.join()
    await caller.listen()
    session, _ = await caller.manager("OpenSession", "game", {})
    assert [(s.member, s.path) for s in caller.signals if s.path.startswith(ROOT)] == [
        ("InterfacesAdded", ROOT),
        ("PropertiesChanged", ROOT),
        ("SessionOpened", ROOT),
    ]
    caller.signals.clear()
    revision = daemon.snapshot.revision
    await caller.call(session, "Close", True)
    assert [(s.member, s.path) for s in caller.signals] == [
        ("PropertiesChanged", seat_path(1)),
        ("PropertiesChanged", device_path(pad.id)),
        ("PropertiesChanged", ROOT),
        ("InterfacesRemoved", ROOT),
        *((name, ROOT) for name in ("SessionClosed", "PlayerLeft", "LeadChanged")),
    ]
    assert caller.signals[2].body[1] == {"Revision": revision + 3, "Lead": 0, "Session": "/"}
    assert [s.body[0] - revision for s in caller.signals[4:]] == [1, 2, 3]


async def test_a_refused_join_is_no_transition(daemon, caller):
    for pad in [daemon.join(), daemon.join()]:
        pad.unplug()
    third = daemon.plug()
    await caller.listen()
    revision = daemon.snapshot.revision
    third.tap(Button.SOUTH)
    (signal,) = await caller.heard()
    *head, details = signal.body
    assert (signal.member, head) == ("JoinRefused", [revision, 0, ""])
    assert details.pop("reason")
    assert details == {
        "cause": "ambiguous",
        "candidates": [1, 2],
        "device": third.id,
        "device_name": "Microsoft X-Box 360 pad",
    }


async def test_a_reload_adds_and_removes_seat_objects(daemon, caller):
    stream = await caller.seat(4, "OpenInput")
    await caller.listen()
    daemon.configure("seats = 3")
    daemon.configure("seats = 5")
    objects = [(s.member, s.body[0]) for s in await caller.heard() if "Interfaces" in s.member]
    assert objects == [
        ("InterfacesRemoved", seat_path(4)),
        ("InterfacesAdded", seat_path(4)),
        ("InterfacesAdded", seat_path(5)),
    ]
    with stream:
        assert [len(stream.recv(99)), len(stream.recv(99))] == [40, 0]


async def test_no_serial_or_token_is_in_a_broadcast_or_open_to_read(daemon, caller, connect):
    host, member = await connect(), await connect()
    await caller.listen()
    session, token = await host.manager("OpenSession", "game", {})
    await member.manager("AttachSession", token)
    daemon.join("dualsense", serial=SERIAL).unplug()
    stranger = daemon.plug("dualsense", serial=SERIAL[:-1] + "8")
    readable = [await caller.manager("Explain")]
    pad = daemon.plug("dualsense", serial=SERIAL.upper())
    assert (await caller.event("DeviceRegained"))[3]["evidence"] == "serial"
    twin = daemon.plug("dualsense", serial=SERIAL)
    for each in (stranger, twin, pad):
        each.tap(Button.SOUTH)
    await caller.see_leave(host)
    await member.manager("ResumeSession", token)
    for method in ("GetSnapshot", "ListDevices", "Explain", "GetManagedObjects"):
        readable.append(await caller.manager(method))
    readable += [await caller.call(path, "GetAll", "") for path in (ROOT, session)]
    await until(lambda: any(signal.member == "HostChanged" for signal in caller.signals))
    text = repr([readable, [signal.body for signal in await caller.heard()]]).lower()
    assert "dualsense" in text
    assert token not in text + daemon.log
    assert "a8c9fb5ec2" not in text.replace(":", "")
    described = await caller.call(device_path(pad.id), "Describe")
    assert described["serial"].replace(":", "") == SERIAL.replace(":", "")
