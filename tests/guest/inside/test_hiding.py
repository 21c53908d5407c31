"""Managed pads are closed to ordinary users, and open again whenever the service is gone."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from padseatd.client import Button
from padseatd.devices.node import Range
from tests.guest.rig import system
from tests.guest.rig.slow_udev import SlowUdev
from tests.guest.rig.system import Game, Login, Snoop
from tests.guest.rig.uhid import DualSense, GenericPad, SecurityKey
from tests.guest.rig.uinput import UinputDevice
from tests.waiting import eventually

pytestmark = pytest.mark.usefixtures("alice")

A, B = "a8:c9:fb:00:00:0a", "a8:c9:fb:00:00:0b"
RECEIVER_WITH_AXES = {
    "name": "Nano Transceiver",
    "keys": frozenset([*range(1, 128), 256, 314, 315]),
    "ranges": tuple((code, Range(0, 255)) for code in range(9)),
}


def stop_service():
    """The pads are open by the time that this returns."""
    system.run("systemctl stop padseatd")


def until_the_helper_is_gone():
    eventually(lambda: system.unit("ActiveState", "padseatd-restore") == "inactive", deadline=120)


def until_hidden(nodes):
    eventually(lambda: not system.can_open("alice", nodes), lambda: system.access(nodes))


def settled_nodes(*devices):
    system.run("udevadm settle")
    return [node for device in devices for node in device.nodes]


@pytest.mark.core
def test_a_newcomer_is_never_open_even_for_an_instant(couch):
    couch.configure('virtual_pads = "always"')
    couch.virtual_pads()
    snoop = couch.keep(Snoop())
    pads = [couch.plug(pad) for pad in (DualSense(A), GenericPad(B), UinputDevice("snes"))]
    nodes = settled_nodes(*pads)
    assert {Path(node).name.rstrip("0123456789") for node in nodes} == {"event", "js", "hidraw"}
    assert system.can_open("alice", nodes) == system.can_open("nobody", nodes) == []
    assert snoop.found is None
    couch.configure('virtual_pads = "off"')
    eventually(lambda: snoop.found, "the snoop does notice an open node")


def test_a_change_of_user_or_a_udev_trigger_opens_nothing(couch, alice):
    couch.configure('virtual_pads = "off"')
    early = couch.plug(DualSense(A))
    assert system.can_open("alice", settled_nodes(early)) == early.nodes
    couch.configure("")
    until_hidden(early.nodes)
    nodes = settled_nodes(early, couch.plug(DualSense(B)))
    bob = Login("bob", 3)
    try:
        assert system.can_open("bob", nodes) == []
    finally:
        bob.log_out()
        alice.activate()
    for action in ("change", "add"):
        system.run(f"udevadm trigger --settle -c {action} -s input -s hidraw")
        assert system.can_open("alice", nodes) == []


def test_what_we_do_not_manage_ends_up_untouched(couch):
    def plug_all():
        wheel = UinputDevice("snes", name="G29 Driving Force Racing Wheel", vendor=0x46D)
        steam = UinputDevice(name="Steam Deck", vendor=0x28DE, product=0x1205)
        decoy = UinputDevice("keyboard", **RECEIVER_WITH_AXES)
        others = [UinputDevice("keyboard"), UinputDevice("mouse"), SecurityKey(), DualSense(B)]
        return [wheel, steam, decoy, *others]

    couch.configure('virtual_pads = "off"')
    devices = plug_all()
    usual = system.access(settled_nodes(*devices))
    for device in devices:
        device.destroy()
    couch.configure(f'[devices]\nexempt = ["{B}"]')
    eventually(Path("/run/padseatd-hide/active").exists)
    devices = [couch.keep(device) for device in plug_all()]
    nodes = settled_nodes(*devices)
    eventually(lambda: system.access(nodes) == usual, lambda: system.access(nodes))
    devices[2].send([(1, 315, 1)])
    devices[2].send([(1, 315, 0)])
    pad = couch.join(couch.plug(UinputDevice()), 1)
    assert system.open_nodes() == {pad.node}


def test_a_reused_node_number_inherits_nothing(couch):
    couch.configure('virtual_pads = "always"')
    couch.virtual_pads()
    pad = couch.plug(UinputDevice())
    node = pad.node
    couch.unplug(pad)
    mouse = couch.plug(UinputDevice("mouse"))
    assert mouse.node == node
    assert system.can_open("alice", [node]) == [node]


@pytest.mark.parametrize("first", ["pad", "others"])
def test_udevs_late_work_on_a_departed_device_does_not_reach_its_successor(couch, first):
    def plug(which):
        return [DualSense(A)] if which == "pad" else [SecurityKey(), UinputDevice("mouse")]

    def nodes_of(devices):
        return [node for device in devices for node in device.nodes]

    couch.configure('virtual_pads = "always"')
    couch.virtual_pads()
    second = "others" if first == "pad" else "pad"
    usual = {}
    for which in (first, second):
        devices = [couch.keep(device) for device in plug(which)]
        usual[which] = system.access(settled_nodes(*devices))
        for device in devices:
            couch.pull(device)
    settled_nodes()

    for successor in (first, second):
        udev = couch.keep(SlowUdev())
        departed = [couch.keep(device) for device in plug(first)]
        numbers = nodes_of(departed)
        late = udev.hold(numbers)
        for device in departed:
            couch.pull(device)
        devices = [couch.keep(device) for device in plug(successor)]
        nodes = nodes_of(devices)
        assert len(set(nodes) & set(numbers)) >= 2
        udev.finish(late)
        assert system.can_open("alice", nodes) == []
        couch.pull(udev)
        assert system.access(nodes) == usual[successor]
        for device in devices:
            couch.pull(device)
        settled_nodes()


def fail_for_good():
    with system.overridden(
        "[Unit]\nStartLimitBurst=2\n[Service]\nExecStart=\nExecStart=/bin/false"
    ):
        os.kill(system.daemon_pids()[0], signal.SIGKILL)
        until_the_helper_is_gone()
        assert system.unit("ActiveState") == "failed"


def uninstall():
    system.run("padseatctl uninstall && padseatctl uninstall")
    assert system.unit("LoadState") == "not-found"
    assert not list(Path("/etc/udev/rules.d").glob("*padseatd*"))
    assert Path("/etc/padseatd/config.toml").read_text() == "seats = 4"


@pytest.mark.parametrize(
    "ends",
    [
        pytest.param([stop_service], id="stop", marks=pytest.mark.core),
        pytest.param([fail_for_good, uninstall], id="failure and uninstall"),
    ],
)
def test_every_node_has_its_former_access_without_a_replug(couch, ends):
    """One pad is there first, one has access that was set by hand, and one is plugged in later."""
    couch.configure("seats = 4")
    stop_service()
    early, by_hand, late = (
        couch.keep(DualSense(A)),
        couch.keep(UinputDevice()),
        couch.keep(DualSense(B)),
    )
    settled_nodes()
    system.run(f"chown bob:games {by_hand.nodes[1]}; chmod 0666 {by_hand.nodes[1]}")
    system.run(f"setfacl -m g:games:r {early.nodes[2]}")
    former = system.access(settled_nodes(early, by_hand, late))
    assert "user:alice:rw-" in former

    for end in ends:
        couch.pull(late)
        system.start_afresh()
        late = couch.plug(DualSense(B))
        nodes = settled_nodes(early, by_hand, late)
        assert system.can_open("alice", nodes) == []
        game = couch.keep(Game(2))
        try:
            end()
            assert system.access(nodes) == former, end.__name__
            eventually(lambda game=game: by_hand.node in game.nodes, game.look)
        finally:
            if end is uninstall:
                system.run("padseatctl install")


def test_without_uinput_nothing_is_hidden_and_the_bus_works(couch):
    stop_service()
    cursor = system.journal_cursor()
    os.rename("/dev/uinput", "/dev/uinput.away")
    try:
        system.start_afresh()
        pad = couch.join(couch.plug(DualSense(A)), 1)
        couch.drives(pad, 1, Button.NORTH)
        assert system.can_open("alice", settled_nodes(pad)) == pad.nodes
        assert any("/dev/uinput cannot be used" in e["MESSAGE"] for e in system.journal(cursor))
        findings = json.loads(system.run("padseatctl doctor --json", check=False).stdout)[
            "findings"
        ]
        assert any("uinput" in f["message"] and f["level"] == "error" for f in findings), findings
    finally:
        os.rename("/dev/uinput.away", "/dev/uinput")
    system.run("systemctl reload padseatd")
    couch.virtual_pads()
    until_hidden(pad.nodes)


def test_doctor_names_who_holds_a_pad_and_warns_of_a_decoy(couch):
    def doctor(user=None):
        result = system.run("padseatctl doctor --json", user, check=False)
        report = json.loads(result.stdout)
        faults = [f["message"] for f in report["findings"] if f["level"] in ("warning", "error")]
        return result.returncode, faults, report["sdl_order"]

    pad = couch.join(couch.plug(DualSense(A)), 1)
    couch.virtual_pads()
    status, faults, order = doctor("alice")
    assert (status, faults) == (0, [])
    assert [entry["seat"] for entry in order] == [1]
    couch.plug(UinputDevice("keyboard", **RECEIVER_WITH_AXES | {"keys": frozenset([314, 315])}))
    with (
        open(pad.nodes[-1], "rb") as held,
        subprocess.Popen(["tail", "-f", "/dev/null"], stdin=held) as holder,
    ):
        status, faults, _ = doctor()
        holder.kill()
    assert status == 1
    assert any("tail" in fault for fault in faults), faults
    assert any("Nano Transceiver" in fault for fault in faults), faults
    stop_service()
    status, faults, _ = doctor("alice")
    assert status == 1
    assert any("not running" in fault for fault in faults), faults
