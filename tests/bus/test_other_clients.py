"""busctl and gdbus share no code with the daemon, so they check its bytes too."""

import json
import re
import subprocess
from contextlib import contextmanager

import pytest

from padseatd import __version__, errors
from padseatd.protocol.names import (
    DEVICE,
    ERROR_PREFIX,
    MANAGER,
    NAME,
    ROOT,
    SEAT,
    SESSION,
    device_path,
    seat_path,
)
from padseatd.protocol.pad import Button
from padseatd.transport.connection import DRIVER, PROPERTIES
from tests.bus.buses import require, require_root
from tests.bus.callers import CONTRACT, METHODS, NOBODY, refused
from tests.waiting import DEADLINE, eventually

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def tools():
    require("busctl", "gdbus")


def busctl(daemon, *arguments):
    command = ["busctl", f"--address={daemon.address}", *map(str, arguments)]
    return subprocess.check_output(command, text=True, timeout=DEADLINE)


def busctl_json(daemon, *arguments):
    return json.loads(busctl(daemon, "--json=short", *arguments))["data"]


def gdbus(daemon, verb, path, *arguments, user=None):
    command = ["gdbus", verb, "-a", daemon.address, "-d", NAME, "-o", path, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=DEADLINE, user=user)


def error_of(daemon, path, member, *arguments, user=None):
    method = member if "." in member else f"{METHODS[member][0]}.{member}"
    result = gdbus(daemon, "call", path, "-m", method, *arguments, user=user)
    assert result.returncode == 1, result
    name, message = re.search(r"GDBus\.Error:([\w.]+): (.*)", result.stderr).groups()
    assert message and "Traceback" not in result.stderr
    return name


@contextmanager
def monitor(daemon):
    """Yields a function that returns what gdbus has printed."""
    path = daemon.directory / "monitor"
    with path.open("w") as output:
        command = ["gdbus", "monitor", "-a", daemon.address, "-d", NAME]
        process = subprocess.Popen(command, stdout=output)
    try:
        # It says nothing once its match is in place, so make signals until it shows one.
        eventually(lambda: daemon.plug("mouse").unplug() or "went away" in path.read_text())
        yield path.read_text
    finally:
        process.kill()
        process.wait()


async def test_both_tools_introspect_every_object(daemon, caller):
    pad = daemon.plug()
    session, _ = await caller.manager("OpenSession", "game", {})
    objects = {ROOT, session, device_path(pad.id), *map(seat_path, range(1, 5))}
    parents = {
        "/",
        "/org",
        "/org/padseatd",
        *(f"{ROOT}/{p}" for p in ("seat", "device", "session")),
    }
    assert set(busctl(daemon, "--list", "tree", NAME).split()) == objects | parents
    table = "".join(busctl(daemon, "introspect", NAME, path) for path in objects)
    tree = gdbus(daemon, "introspect", "/", "--recurse").stdout
    for member in (member for interface in CONTRACT for member in interface):
        assert re.search(rf"^\.{member.get('name')} +{member.tag}", table, re.MULTILINE)
        assert re.search(rf" {member.get('name')}(\(| = )", tree)


async def test_properties_have_their_values_and_types(daemon, caller):
    pad = daemon.join("dualsense", serial="a8:c9:fb:00:00:01", battery=70)
    session, _ = await caller.manager("OpenSession", "käfer", {"expire_after": 90})
    eventually(lambda: daemon.snapshot.seat(1).battery)

    def show(path, interface, wanted):
        return busctl(daemon, "get-property", NAME, path, interface, *wanted.split()).splitlines()

    assert show(ROOT, MANAGER, "Version Revision SeatCount Lead Joinable Session") == [
        *(f's "{__version__}"', f"t {daemon.snapshot.revision}"),
        *("u 4", "u 1", "b true", f'o "{session}"'),
    ]
    assert show(seat_path(1), SEAT, "Link Battery") == ['s "connected"', "i 70"]
    assert show(seat_path(2), SEAT, "Player Battery") == ['s ""', "i -1"]
    assert show(device_path(pad.id), DEVICE, "Vendor Sources") == ["u 1356", f'as 1 "{pad.id}"']
    assert busctl_json(daemon, "get-property", NAME, session, SESSION, "Name") == "käfer"
    options = busctl_json(daemon, "get-property", NAME, session, SESSION, "Options")
    assert options["expire_after"] == {"type": "d", "data": 90}


def test_calls_act_and_the_object_manager_agrees_with_the_snapshot(daemon):
    pad = daemon.plug()
    busctl(daemon, "call", NAME, seat_path(2), SEAT, "Assign", "s", pad.id)
    chosen = gdbus(daemon, "call", seat_path(2), "-m", f"{SEAT}.SetSelection", "knight")
    assert chosen.stdout == "()\n"
    busctl(daemon, "call", NAME, ROOT, MANAGER, "Swap", "uu", 2, 3)
    (snapshot,) = busctl_json(daemon, "call", NAME, ROOT, MANAGER, "GetSnapshot")
    (managed,) = busctl_json(
        daemon, "call", NAME, ROOT, f"{DRIVER}.ObjectManager", "GetManagedObjects"
    )

    def camel(entry):
        return {key.title().replace("_", ""): value for key, value in entry.items()}

    seats, (device,) = snapshot["seats"]["data"], snapshot["devices"]["data"]
    assert [seat["selection"]["data"] for seat in seats] == ["", "", "knight", ""]
    assert managed == {
        **{seat_path(n): {SEAT: camel(seat)} for n, seat in enumerate(seats, 1)},
        device_path(pad.id): {DEVICE: camel(device)},
    }


def test_changes_are_signalled_from_the_right_objects(daemon):
    with monitor(daemon) as printed:
        pad = daemon.plug()
        pad.tap(Button.SOUTH)
        pad.unplug()
        eventually(lambda: "DeviceLost" in printed(), printed)
        text = printed()
    path, changed = device_path(pad.id), f"{PROPERTIES}.PropertiesChanged"
    player = daemon.snapshot.seat(1).player
    for line in (
        f"{ROOT}: {DRIVER}.ObjectManager.InterfacesAdded (objectpath '{path}', {{'{DEVICE}': ",
        f"{path}: {changed} ('{DEVICE}', {{'Seat': <uint32 1>}}, @as [])",
        f"{seat_path(1)}: {changed} ('{SEAT}', {{'Player': <'{player}'>, 'Link': <'connected'>",
        f"{seat_path(1)}: {changed} ('{SEAT}', {{'Link': <'lost'>, 'Available': <false>",
        f"{ROOT}: {MANAGER}.DeviceLost (uint64 {daemon.snapshot.revision}, uint32 1, '{player}', ",
        f"{ROOT}: {DRIVER}.ObjectManager.InterfacesRemoved (objectpath '{path}', ['{DEVICE}'])",
    ):
        assert line in text


async def test_each_named_error_arrives_and_changes_nothing(daemon, caller, connect):
    seated, free, disabled = daemon.join(), daemon.plug(), daemon.plug()
    grabbed = daemon.plug(grabbed_elsewhere=True)
    mouse, keyboard = daemon.plug("mouse"), daemon.plug("keyboard")
    await caller.call(device_path(disabled.id), "Disable")
    options = {"require_selection": True, "max_players": 1}
    session, token = await caller.manager("OpenSession", "game", options)
    await caller.manager("Intercept", "menu", {"guide": True})
    await caller.manager("ListDevices")
    seen = set()

    def check(*cases):
        before = daemon.snapshot
        for name, *call in cases:
            assert error_of(daemon, *call) == ERROR_PREFIX + name, call
            seen.add(name)
        assert daemon.snapshot == before

    check(
        ("InvalidSeat", ROOT, "Swap", 1, 5),
        ("InvalidSeat", seat_path(9), "Leave"),
        ("SeatEmpty", seat_path(2), "Leave"),
        ("UnknownDevice", seat_path(2), "Assign", "d99"),
        ("UnknownDevice", device_path("d99"), "Enable"),
        ("DeviceUnavailable", seat_path(2), "Assign", disabled.id),
        ("UnsupportedDevice", seat_path(2), "Assign", mouse.id),
        ("DeviceOwned", seat_path(2), "Assign", seated.id),
        ("DeviceGrabbed", seat_path(2), "Assign", grabbed.id),
        ("KeyboardNotAllowed", seat_path(2), "Assign", keyboard.id),
        ("SessionBusy", ROOT, "OpenSession", "other", "{}"),
        ("NoSession", f"{ROOT}/session/gone", "Release"),
        ("SeatsFull", seat_path(2), "Assign", free.id),
        ("InterceptionBusy", ROOT, "Intercept", "other", "{'guide': <true>}"),
        ("BadToken", ROOT, "AttachSession", "guess"),
        ("NotHost", session, "Prepare"),
        ("NotMember", session, "Detach"),
        ("InvalidArgument", ROOT, "OpenSession", "other", "{'hot_jion': <true>}"),
        ("InvalidArgument", ROOT, "SaveMapping", "nonsense"),
        ("LimitExceeded", seat_path(1), "SetSelection", "x" * 257),
        ("LimitExceeded", seat_path(1), "Rumble", 1, 1, 30_001),
    )
    # Only a host can meet these two, and each run of a tool is a new connection.
    for name, member in (("WrongPhase", "Activate"), ("SeatsNotReady", "Prepare")):
        with refused(name):
            await caller.call(session, member)
        seen.add(name)
    member = await connect()
    await member.manager("AttachSession", token)
    await member.call(session, "ClaimSeats", [1])
    with refused("SeatClaimed"):
        await caller.call(session, "ClaimSeats", [1])
    seen.add("SeatClaimed")
    await caller.seat(1, "SetSelection", "knight")
    await caller.call(session, "Prepare")
    check(("Locked", seat_path(2), "Assign", free.id))
    (daemon.directory / "mappings.txt").mkdir()
    mapping = "03000000790000001100000010010000,Pad,a:b2,start:b9,platform:Linux,"
    check(("Failed", ROOT, "SaveMapping", f"'{mapping}'"))
    tested_elsewhere = {"NotRunning", "NotAuthorized", "DescriptorsUnsupported"}
    tested_elsewhere |= {"BluetoothUnavailable", "CannotPowerOff", "PairingBusy"}
    assert seen == set(errors.BY_NAME) - tested_elsewhere


def test_another_user_reads_but_is_not_authorized(daemon):
    require_root("to call as another user")
    daemon.directory.chmod(0o711)
    assert error_of(daemon, ROOT, "Reset", "true", user=NOBODY) == ERROR_PREFIX + "NotAuthorized"
    read = gdbus(daemon, "call", ROOT, "-m", f"{PROPERTIES}.Get", MANAGER, "SeatCount", user=NOBODY)
    assert read.stdout == "(<uint32 4>,)\n"


def test_mistakes_get_the_standard_errors(daemon):
    for name, *call in (
        ("UnknownObject", "/nowhere", "GetSnapshot"),
        ("UnknownMethod", ROOT, f"{MANAGER}.Dance"),
        ("UnknownMethod", ROOT, f"{SEAT}.Leave"),
        ("InvalidArgs", ROOT, "GetSnapshot", "1"),
        ("UnknownInterface", ROOT, "GetAll", SEAT),
        ("UnknownProperty", ROOT, f"{PROPERTIES}.Get", MANAGER, "Colour"),
        ("PropertyReadOnly", ROOT, f"{PROPERTIES}.Set", MANAGER, "Lead", "<uint32 2>"),
    ):
        assert error_of(daemon, *call) == f"{DRIVER}.Error.{name}", call
