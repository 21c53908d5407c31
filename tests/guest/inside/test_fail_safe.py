"""Whatever fails, a person has working pads, and a running game sees no physical one."""

import json
import os
import signal
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from padseatd.client import Button
from tests.conftest import OPTIONAL
from tests.guest.rig import system
from tests.guest.rig.couch import Reader
from tests.guest.rig.system import CURRENT, RELEASED, Game, Snoop
from tests.waiting import eventually

pytestmark = pytest.mark.usefixtures("alice")

A = "a8:c9:fb:00:00:0a"
A_MINUTE = 60


def until_hidden(couch, pad, deadline=A_MINUTE):
    eventually(lambda: couch.hidden(pad) == sorted(pad.nodes), "it is hidden", deadline)


def until_heard(pad, reader):
    before = len(reader.keys)
    eventually(lambda: pad.tap(Button.EAST) or len(reader.keys) > before, "it is heard", A_MINUTE)


def replace_helper(how):
    helper = system.helper_pid()
    how(helper)
    eventually(lambda: system.helper_pid() not in (helper, 0), "the helper is replaced")
    eventually(lambda: system.unit("ActiveState", "padseatd-hide") == "active")


def said(cursor, words):
    return [entry["MESSAGE"] for entry in system.journal(cursor) if words in entry["MESSAGE"]]


def test_a_helper_that_is_killed_or_restarted_shows_no_pad_and_its_successor_works(couch):
    pad = couch.join(couch.add("dualsense", A), 1)
    pads = couch.virtual_pads()
    until_hidden(couch, pad)
    snoop = couch.keep(Snoop())
    replace_helper(lambda helper: os.kill(helper, signal.SIGKILL))
    replace_helper(lambda _: system.run("systemctl restart padseatd-hide"))
    couch.drives(pad, 1)
    assert (snoop.found, system.virtual_pads()) == (None, pads)
    wheel = couch.add("snes", name="Racing Wheel")
    eventually(lambda: couch.hidden(wheel) == [], "a wheel is let go")


@pytest.mark.parametrize("meanwhile", ["the first pad", "a reload"])
def test_virtual_pads_wait_for_a_dead_helper(couch, meanwhile):
    couch.virtual_pads(0)
    pad = couch.add() if meanwhile == "a reload" else None
    before = couch.virtual_pads(1 if pad else 0)
    cursor = system.journal_cursor()
    with system.overridden("[Service]\nRestartSec=1h", "padseatd-hide"):
        os.kill(system.helper_pid(), signal.SIGKILL)
        eventually(lambda: system.unit("SubState", "padseatd-hide") == "auto-restart")
        if pad:
            couch.do(couch.client.reload())
        pad = couch.join(pad or couch.add(), 1)
    system.run("systemctl restart padseatd-hide")
    assert before.items() <= couch.virtual_pads().items()
    until_heard(pad, couch.virtual(1))
    assert said(cursor, "uinput") == []


def test_doctor_names_a_stuck_helper_and_a_new_daemon_does_not_wait_for_it(couch):
    pad = couch.join(couch.add(), 1)
    virtual, helper, daemon = couch.virtual(1), system.helper_pid(), system.daemon_pids()
    system.run("systemctl service-watchdogs no")
    os.kill(helper, signal.SIGSTOP)
    try:
        report = json.loads(system.run("padseatctl doctor --json", check=False).stdout)
        errors = [f["message"] for f in report["findings"] if f["level"] == "error"]
        assert any("padseatd-hide.service" in message for message in errors), report
        os.kill(daemon[0], signal.SIGKILL)
        eventually(lambda: not set(daemon) & set(system.daemon_pids()))
        until_heard(pad, virtual)
    finally:
        system.forgive_failures()
        os.kill(helper, signal.SIGCONT)
        system.run("systemctl service-watchdogs yes")


def test_the_pads_open_when_the_daemon_is_gone_while_the_helper_is_stuck(couch):
    pad = couch.join(couch.add(), 1)
    until_hidden(couch, pad)
    with system.overridden("[Service]\nRestartSec=1h"):
        os.kill(system.helper_pid(), signal.SIGSTOP)
        os.kill(system.daemon_pids()[0], signal.SIGKILL)
        system.set_fail_safe(1)
        eventually(lambda: couch.hidden(pad) == [], "the pad is open", A_MINUTE)
    system.start_afresh()


class Hanger(threading.Thread):
    """Stops each daemon and its relay as soon as they are ready."""

    def __init__(self):
        super().__init__()
        self.victims, self._done = [], threading.Event()
        self.start()

    def run(self):
        while not self._done.wait(0.2):
            pids = system.daemon_pids()
            if len(pids) == 2 and pids not in self.victims and system.unit("SubState") == "running":
                self.victims.append(pids)
                for pid in pids:
                    with suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGSTOP)

    def destroy(self):
        self._done.set()
        self.join()


def test_a_daemon_that_hangs_after_each_start_gives_up_the_pads_until_it_is_well(couch):
    pad = couch.join(couch.add(), 1)
    until_hidden(couch, pad)
    physical, hanger = couch.keep(Reader(pad.node)), couch.keep(Hanger())

    def works():
        before = len(physical.keys)
        pad.tap(Button.EAST)
        return len(physical.keys) > before and couch.hidden(pad) == []

    eventually(lambda: hanger.victims and works(), "the physical pad works", A_MINUTE)
    hangs = len(hanger.victims)
    eventually(lambda: len(hanger.victims) > hangs, "another daemon has started")
    assert works()
    assert system.virtual_pads() == {}
    couch.pull(hanger)
    until_hidden(couch, pad, deadline=2 * A_MINUTE)
    until_heard(pad, couch.virtual(1))


def test_a_freeze_longer_than_the_watchdogs_costs_no_process(couch):
    pad = couch.join(couch.add(), 1)
    virtual, cursor = couch.virtual(1), system.journal_cursor()
    pids = [*system.daemon_pids(), system.helper_pid()]
    Path("/sys/module/suspend/parameters/pm_test_delay").write_text("15")
    Path("/sys/power/pm_test").write_text("freezer")
    try:
        system.run("systemctl suspend")
        eventually(lambda: said(cursor, "has woken"), "the system wakes", 2 * A_MINUTE)
    finally:
        Path("/sys/power/pm_test").write_text("none")
    assert "suspend debug: Waiting for 15 second" in system.output("dmesg")
    until_heard(pad, virtual)
    assert [*system.daemon_pids(), system.helper_pid()] == pids
    assert couch.hidden(pad) == sorted(pad.nodes)


class FullRun:
    def __init__(self):
        subprocess.run("cat /dev/zero >/run/filler", shell=True, capture_output=True)
        assert os.statvfs("/run").f_bavail == 0

    def destroy(self):
        os.unlink("/run/filler")


def test_a_full_run_folder_closes_nothing_for_good(couch):
    early = couch.join(couch.add("snes"), 1)
    couch.virtual_pads()
    couch.keep(FullRun())
    wheel, late = couch.add("snes", name="Racing Wheel"), couch.add()
    eventually(lambda: couch.hidden(wheel) == [], lambda: system.access(wheel.nodes))
    until_hidden(couch, late)
    system.run("systemctl stop padseatd")
    for pad in (early, late):
        assert couch.hidden(pad) == [], system.access(pad.nodes)
        assert system.can_open("nobody", pad.nodes) == [n for n in pad.nodes if "js" in n]


@pytest.mark.skipif(not RELEASED.exists(), reason=f"{OPTIONAL}: the checkout has no history")
def test_an_upgrade_in_mid_game_replaces_the_helper_and_unplugs_no_players_pad(couch):
    try:
        system.run(f"padseatctl uninstall && {RELEASED} install")
        couch.until(lambda state: True)
        pad = couch.join(couch.add("dualsense", A), 1)
        couch.join(couch.add(), 2)
        pads, virtual, game = couch.virtual_pads(4), couch.virtual(1, of=4), couch.keep(Game(3))
        eventually(lambda: len(system.virtual_pads("motion")) == 4)
        system.run("udevadm settle")
        until_hidden(couch, pad)
        seen, seats, snoop = game.look(), couch.poll().snapshot.seats, couch.keep(Snoop())
    finally:
        system.run(f"{CURRENT} install")
    assert "/opt/padseatd/" in Path(f"/proc/{system.helper_pid()}/cmdline").read_text()
    until_heard(pad, virtual)
    # The two idle pads go, and the players' stay.
    assert (couch.virtual_pads(2), snoop.found) == ({1: pads[1], 2: pads[2]}, None)
    after = {"hotplugs": seen["hotplugs"] + 2, "pads": seen["pads"][:2]}
    eventually(lambda: game.look() == after, game.look)
    couch.until(lambda state: state.seats[:2] == seats[:2])
    couch.add()
    third = couch.virtual_pads(3)[3]
    eventually(lambda: game.nodes[2:] == [system.event_node(third)], game.look)
    assert (third.parents[1] / "driver").resolve().name == "microsoft"
