"""The unit, its config, and what survives a crash."""

import os
import re
import signal
from pathlib import Path

import pytest
from evdev import ecodes

from padseatd.client import Axis, Button
from tests.guest.inside.test_feedback import GAME, until_motors, upload
from tests.guest.rig import system
from tests.guest.rig.couch import CONFIG, Reader
from tests.guest.rig.system import Game
from tests.guest.rig.uhid import DualSense
from tests.guest.rig.uinput import UinputDevice
from tests.waiting import eventually

A = "a8:c9:fb:00:00:0a"


def restarted(couch, how):
    """Do something that ends the daemon, and wait for its successor."""
    system.forgive_failures()
    before, returns = system.daemon_pids(), len(couch.events("Resynced"))
    how(*before)
    eventually(lambda: len(couch.events("Resynced")) > returns, "the daemon is back", deadline=120)
    assert not set(before) & set(system.daemon_pids())


def crash(daemon, relay):
    os.kill(relay, signal.SIGSTOP)  # It gets no chance to tidy up.
    os.kill(daemon, signal.SIGKILL)
    os.kill(relay, signal.SIGKILL)


ENDINGS = [
    crash,
    lambda daemon, relay: os.kill(daemon, signal.SIGKILL),
    lambda daemon, relay: os.kill(relay, signal.SIGKILL),
    lambda daemon, relay: system.run("systemctl restart padseatd"),
]
HANGS = [
    lambda daemon, relay: os.kill(daemon, signal.SIGSTOP),
    lambda daemon, relay: os.kill(relay, signal.SIGSTOP),
]


def test_it_runs_unprivileged_in_a_tight_sandbox(couch):
    for pid in system.daemon_pids():
        assert Path(f"/proc/{pid}").owner() == "padseatd"
        assert "CapEff:\t0000000000000000" in Path(f"/proc/{pid}/status").read_text()
    assert os.sched_getscheduler(system.daemon_pids()[1]) & 0xFF == os.SCHED_RR
    verdict = system.output("systemd-analyze security padseatd.service | tail -n 1")
    print(verdict)
    assert float(re.search(r": (\d+\.\d)", verdict)[1]) <= 2.5
    assert system.run("systemd-analyze verify --man=no padseatd.service").stderr == ""


def test_a_reload_unseats_nobody_and_a_bad_config_changes_nothing(couch):
    pads = [couch.join(couch.plug(UinputDevice()), seat) for seat in (1, 2, 3)]
    pids, cursor = system.daemon_pids(), system.journal_cursor()
    CONFIG.write_text('seats = 2\n[devices]\nexempt = ["*"]')
    system.run("systemctl reload padseatd")
    assert [seat.device for seat in couch.until(lambda s: len(s.seats) == 3).seats] == [
        p.id for p in pads
    ]
    CONFIG.write_text("seets = 8")
    assert system.run("systemctl reload padseatd", check=False).returncode == 1
    told = "\n".join(entry["MESSAGE"] for entry in system.journal(cursor))
    assert "/etc/padseatd/config.toml: seets: unknown key; did you mean 'seats'?" in told
    couch.drives(pads[2], 3)
    assert (system.daemon_pids(), len(couch.poll().snapshot.seats)) == (pids, 3)


def test_a_bad_config_at_start_fails_for_good_and_leaves_the_pads_open(couch, alice):
    pad = couch.plug(UinputDevice())
    CONFIG.write_text("seats = 9")
    system.run("systemctl stop padseatd")
    assert system.run("systemctl start padseatd", check=False).returncode == 1
    assert (system.unit("ActiveState"), system.unit("ExecMainStatus")) == ("failed", "78")
    eventually(lambda: system.can_open("alice", pad.nodes) == pad.nodes)


@pytest.mark.parametrize(
    "endings",
    [
        pytest.param([crash], id="crash", marks=pytest.mark.core),
        pytest.param([*ENDINGS[1:], *HANGS, crash], id="all in a row"),
    ],
)
def test_crashes_hangs_and_restarts_go_unnoticed_by_a_running_game(couch, alice, endings):
    sony, plain = couch.join(couch.plug(DualSense(A)), 1), couch.join(couch.plug(UinputDevice()), 2)
    pads = couch.virtual_pads()
    session = couch.do(couch.client.open_session("game"))
    couch.do(session.prepare())
    before = couch.poll().snapshot
    games = [couch.keep(Game(version)) for version in (2, 3)]
    seen = [game.look() for game in games]
    one, two = (couch.keep(Reader(system.event_node(pads[seat]))) for seat in (1, 2))
    effect = upload(one)
    couch.forget()
    stored = system.unit("NFileDescriptorStore")

    for ending in endings:
        plain.press(Button.EAST)
        plain.move(Axis.LEFT_X, 1)
        eventually(lambda: two.device.active_keys() == [305] and two.axis(0) == 32767)

        def end_and_let_go(*pids, ending=ending):
            ending(*pids)
            assert system.can_open("alice", sony.nodes + plain.nodes) == []
            plain.release(Button.EAST)
            plain.move(Axis.LEFT_X, 0)

        restarted(couch, end_and_let_go)
        eventually(lambda: (two.device.active_keys(), two.axis(0)) == ([], 0), "nothing is stuck")
        after = couch.poll().snapshot
        assert (after.seats, after.session, after.lead) == (before.seats, before.session, 1)
        assert system.virtual_pads() == pads

    assert {name for name, _ in couch.story()} == {"Disconnected", "Resynced"}
    assert system.unit("NFileDescriptorStore") == stored, "restarts would fill systemd's store"
    couch.drives(sony, 1)
    couch.drives(plain, 2)
    for game, earlier in zip(games, seen, strict=True):
        eventually(lambda game=game, earlier=earlier: game.look() == earlier, game.look)
    one.device.write(ecodes.EV_FF, effect, 1)
    until_motors(sony, GAME)
    couch.do(session.activate())


def test_a_killed_relays_buttons_are_released_before_the_next_daemon_is_up(couch):
    pad = couch.join(couch.add(), 1)
    virtual = couch.virtual(1)
    pad.press(Button.EAST)
    pad.move(Axis.LEFT_X, 1)
    eventually(lambda: virtual.axis(0) == 32767)
    with system.overridden("[Service]\nRestartSec=1h"):
        os.kill(system.daemon_pids()[1], signal.SIGKILL)
        eventually(lambda: system.unit("SubState") == "auto-restart")
        assert (virtual.device.active_keys(), virtual.axis(0)) == ([], 0)
    system.run("systemctl restart padseatd")


def test_an_endless_rumble_goes_on_after_a_restart_and_a_stopped_one_does_not(couch):
    couch.configure("feedback.rumble = false")
    pad = couch.join(couch.add("dualsense", A), 1)
    virtual = couch.virtual(1)
    virtual.rumble(0xE000, 0x2000)
    until_motors(pad, GAME)
    for ending in (ENDINGS[3], crash):
        pad.rumbles.clear()
        restarted(couch, ending)
        eventually(lambda: (0, 0) in pad.rumbles and pad.motors == GAME, lambda: pad.rumbles)
    virtual.rumble(0, 0)
    until_motors(pad, (0, 0))
    pad.rumbles.clear()
    restarted(couch, crash)
    couch.do(couch.client.rumble(1, 0, 0.5, 30))
    until_motors(pad, (0, 0x80))
    assert not any(strong for strong, _ in pad.rumbles)


def test_seated_pads_reach_games_before_the_new_daemon_has_read_its_config(couch):
    one, two = (couch.join(couch.add(), seat) for seat in (1, 2))
    first, second = couch.virtual(1), couch.virtual(2)
    couch.do(couch.client.swap(1, 2))
    os.mkfifo(CONFIG)

    def crash_and_play(daemon, relay):
        crash(daemon, relay)
        one.press(Button.EAST)
        two.move(Axis.LEFT_X, 1)
        try:
            eventually(lambda: (first.axis(0), second.keys) == (32767, [(305, 1)]), deadline=20)
        finally:
            CONFIG.write_text("")
            CONFIG.unlink()

    restarted(couch, crash_and_play)
    assert (first.keys, second.keys) == ([], [(305, 1)])


def test_a_restart_keeps_a_seated_pad_that_config_has_exempted(couch):
    pad = couch.join(couch.add("dualsense", A), 1)
    session = couch.do(couch.client.open_session("game"))
    couch.do(session.prepare())
    CONFIG.write_text('devices.exempt = "*"')
    restarted(couch, ENDINGS[3])
    couch.drives(pad, 1)
    couch.do(session.activate())


def test_root_runs_no_code_that_a_group_can_change():
    ask = "from padseatd.install.program import *; print(is_fit_to_serve(HOME))"
    command = f"/opt/padseatd/bin/python -P -c '{ask}'"
    assert system.output(command) == "True"
    for place in ("/opt", "/opt/padseatd/lib", "/opt/padseatd/lib/*/site-packages/padseatd/system"):
        assert system.output(f"chmod g+w {place}; {command}; chmod g-w {place}") == "False"


def test_a_pad_that_left_during_a_restart_is_lost_and_its_twin_does_not_inherit(couch):
    pad = couch.join(couch.plug(UinputDevice()), 1)
    couch.virtual_pads()
    node = pad.node

    def swap_pads(daemon, relay):
        for pid in (daemon, relay):
            os.kill(pid, signal.SIGSTOP)
        couch.pull(pad)
        assert couch.keep(UinputDevice()).node == node
        crash(daemon, relay)

    restarted(couch, swap_pads)
    assert couch.poll().snapshot.seat(1).link == "lost"


def test_damaged_state_gives_a_warning_and_a_clean_start(couch):
    pad = couch.join(couch.plug(UinputDevice()), 1)
    cursor = system.journal_cursor()

    def damage(daemon, relay):
        os.kill(daemon, signal.SIGSTOP)
        state = Path("/run/padseatd/state.json")
        state.write_bytes(state.read_bytes()[:200])
        crash(daemon, relay)

    restarted(couch, damage)
    assert couch.poll().snapshot.players == []
    assert [e["PRIORITY"] for e in system.journal(cursor) if "damaged" in e["MESSAGE"]] == ["4"]
    pad.id = couch.id_of(pad)
    couch.join(pad, 1)


def test_virtual_pads_work_while_the_bus_is_stalled_and_after_it_restarts(couch):
    pad, late = couch.join(couch.plug(UinputDevice()), 1), couch.plug(UinputDevice())
    one, two = (couch.keep(Reader(system.event_node(couch.virtual_pads()[n]))) for n in (1, 2))
    pids, bus = system.daemon_pids(), int(system.unit("MainPID", "dbus"))
    os.kill(bus, signal.SIGSTOP)
    try:
        pad.tap(Button.EAST)
        eventually(lambda: late.tap(Button.SOUTH) or two.keys, "it joins, and is forwarded")
        assert one.keys == [(305, 1), (305, 0)]
    finally:
        os.kill(bus, signal.SIGCONT)
    returns = len(couch.events("Resynced"))
    system.run("systemctl restart dbus; systemctl restart systemd-logind")
    eventually(lambda: len(couch.events("Resynced")) > returns, "the name is regained")
    couch.drives(pad, 1)
    assert system.daemon_pids() == pids
