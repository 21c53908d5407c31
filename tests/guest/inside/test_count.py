"""Games see as many pads as there are, and the virtual pads leave no trace."""

import json
import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from padseatd.client import Button
from tests.guest.inside.test_games import seat_nodes
from tests.guest.inside.test_service import crash, restarted
from tests.guest.rig import system
from tests.guest.rig.system import Game
from tests.guest.rig.uhid import USB, DualSense, GenericPad, HidDevice
from tests.waiting import eventually

pytestmark = pytest.mark.usefixtures("alice")

A = "a8:c9:fb:00:00:0a"


def all_list(games, nodes):
    for game in games:
        eventually(lambda game=game: game.nodes == nodes, lambda game=game: (nodes, game.look()))


def placeholders():
    """Each one's input device in sysfs."""
    found = set()
    for device in Path("/sys/class/input").glob("input*"):
        with suppress(OSError):  # A filler has the same name, and may just have gone.
            if (device / "name").read_text() == "padseatd placeholder\n":
                found.add(device.resolve())
    return found


def findings():
    report = json.loads(system.run("padseatctl doctor --json", check=False).stdout)
    return [finding["message"] for finding in report["findings"]]


@pytest.mark.core
def test_one_pad_shows_as_one_a_second_as_second_and_an_exempt_pad_after_them(couch):
    couch.configure('devices.exempt = "Exempt"')
    couch.virtual_pads(0)
    running = couch.keep(Game(2))
    couch.join(couch.add(), 1)
    (first,) = seat_nodes(couch, 1)
    exempt = couch.add(name="Exempt")
    all_list([running, couch.keep(Game(3))], [first, exempt.node])
    couch.unplug(exempt)

    waiting = couch.add()
    nodes = seat_nodes(couch, 2)
    all_list([running], nodes)
    assert system.virtual_pads("motion") == {}
    eventually(lambda: len(placeholders()) == 6, placeholders)
    reserved = [f"/dev/input/{n.name}" for d in placeholders() for n in d.glob("[ej][vs]*[0-9]")]
    assert (len(reserved), system.can_open("alice", reserved)) == (6 + 2, [])

    couch.unplug(waiting)  # The game has its virtual pad open.
    all_list([running], [first])
    couch.add()
    all_list([running], nodes)


def test_six_pads_have_six_seats_in_order_and_a_crash_changes_no_device(couch):
    pads = [couch.join(couch.add(), seat) for seat in range(1, 6)]
    pads.append(couch.join(couch.add("dualsense", A), 6))
    nodes = seat_nodes(couch, 6)
    assert list(system.virtual_pads("motion")) == [6]
    game = couch.keep(Game(3))
    all_list([game], nodes)
    eventually(lambda: len(placeholders()) == 2, placeholders)
    before = (system.virtual_pads(), system.virtual_pads("motion"), placeholders(), game.look())
    assert system.unit("NFileDescriptorStore") == "9"
    restarted(couch, crash)
    pads[5].press(Button.WEST)
    eventually(lambda: game.look()["pads"][5]["buttons"] == ["west"], game.look)
    pads[5].release(Button.WEST)
    eventually(lambda: game.look() == before[3], game.look)
    assert (system.virtual_pads(), system.virtual_pads("motion"), placeholders()) == before[:3]
    couch.clear()
    couch.virtual_pads(0)
    eventually(lambda: system.unit("NFileDescriptorStore") == "0")
    eventually(lambda: not placeholders(), placeholders)


class XboxClone(GenericPad):
    """A real HID pad with the ids that games see on ours."""

    def __init__(self):
        HidDevice.__init__(self, "Clone", USB, 0x045E, 0x028E, self.DESCRIPTOR)


def test_a_real_pad_with_our_ids_keeps_its_driver(couch):
    couch.add()
    ours = couch.virtual_pads(1)[1].parents[1]
    clone = couch.keep(XboxClone())
    drivers = [eventually(lambda d=d: list(d.glob("driver")))[0] for d in (ours, clone.syspath)]
    assert [driver.resolve().name for driver in drivers] == ["microsoft", "hid-generic"]


def test_the_journal_and_doctor_say_when_systemd_keeps_no_pad(couch):
    words = "restart of padseatd will unplug"
    cursor = system.journal_cursor()

    def warnings():
        return [entry for entry in system.journal(cursor) if words in entry["MESSAGE"]]

    pad = couch.add()
    couch.virtual_pads(1)
    assert (warnings(), [message for message in findings() if words in message]) == ([], [])
    couch.unplug(pad)
    couch.virtual_pads(0)
    with system.overridden("[Service]\nFileDescriptorStoreMax=0"):
        couch.add()
        assert [entry["PRIORITY"] for entry in eventually(warnings)] == ["4"]
        assert any(words in message for message in findings())
        couch.clear()
        couch.virtual_pads(0)


def test_rumble_ends_though_its_end_was_dropped_while_the_daemon_was_away(couch):
    couch.configure("feedback.rumble = false")
    pad = couch.join(couch.add("dualsense", A), 1)
    virtual, daemon = couch.virtual(1), system.daemon_pids()[0]
    virtual.rumble(0xE000, 0)
    eventually(lambda: pad.motors[0])
    complaint = "Output queue is full"
    before = system.output("dmesg").count(complaint)
    system.run("systemctl service-watchdogs no")
    os.kill(daemon, signal.SIGSTOP)
    try:
        strengths = iter(range(0x4000, 0xFFFF, 0x10))

        def overflows():
            """The driver merges quick changes, and each that it sends leaves the motor on."""
            for _ in range(10):
                virtual.rumble(next(strengths), 0)
                os.sched_yield()
            return system.output("dmesg").count(complaint) > before

        eventually(overflows, "the kernel's queue overflows")
        virtual.rumble(0, 0)
    finally:
        os.kill(daemon, signal.SIGCONT)
        system.run("systemctl service-watchdogs yes")
    eventually(lambda: pad.motors == (0, 0), lambda: pad.rumbles)


def test_the_dualsense_kind_has_the_pads_battery_once_and_a_running_game_lists_it_once(couch):
    couch.configure('virtual_pad_kind = "dualsense"')
    couch.virtual_pads(0)
    system.run("systemctl start upower")
    try:
        games = [couch.keep(Game(version)) for version in (2, 3)]
        sdl3 = games[1]
        # SDL3 tries a new hidraw node for only 60 ms, and an emulated udev is often slower. It
        # then misses a real DualSense too, without padseatd. So it looks once udev is done.
        sdl3.process.send_signal(signal.SIGSTOP)
        pad = DualSense(A)
        pad.battery = 3
        pad.report()
        couch.join(couch.plug(pad), 1)
        couch.join(couch.add(), 2)
        virtual = couch.virtual_pads(2)
        sdl3.process.send_signal(signal.SIGCONT)
        for game in games:
            eventually(lambda game=game: len(game.nodes) >= 2, game.look)

        def battery(seat):
            """The kernel's reading of the reports that games get."""
            (supply,) = virtual[seat].parents[1].glob("power_supply/*")
            facts = dict(line.split("=") for line in (supply / "uevent").read_text().splitlines())
            return [facts[f"POWER_SUPPLY_{name}"] for name in ("CAPACITY", "STATUS")]

        eventually(lambda: battery(1) == ["35", "Discharging"], lambda: battery(1))
        pad.battery = 0x16
        pad.report()
        eventually(lambda: battery(1) == ["65", "Charging"], lambda: battery(1))
        assert battery(2) == ["100", "Full"]
        for game in games:
            assert ["hidraw" in node for node in game.nodes] == [True, True], game.nodes
        assert "SDL3 game can miss" in system.output("padseatctl doctor || true")
        for _ in ("as they came", "as UPower starts"):
            listed = eventually(lambda: system.output("upower -e | grep controller || true"))
            assert [line[-17:].replace("o", ":") for line in listed.split()] == [A]
            system.run("systemctl restart upower")
    finally:
        system.run("systemctl stop upower")
