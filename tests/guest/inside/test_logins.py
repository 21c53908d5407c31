"""polkit, logind and keyboards."""

import json
import os
import signal
import subprocess
from pathlib import Path

from padseatd.client import Button, PadState
from tests.guest.rig import system
from tests.guest.rig.couch import Reader
from tests.guest.rig.system import Login
from tests.guest.rig.uinput import UinputDevice
from tests.waiting import eventually

NAME, ROOT = system.BUS_ROOT
HOST = """
import asyncio, signal
from padseatd.client import Client

async def main():
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    async with Client() as client:
        await client.open_session("game", keyboard=True)
        stream = await client.open_input_socket(1)
        print("open", flush=True)
        while await asyncio.to_thread(stream.recv, 64):
            pass
        print("ended", flush=True)
        await asyncio.Event().wait()

asyncio.run(main())
"""
WATCHER = """
import time
from padseatd.client import FrameClient

seats, shown = FrameClient(), False
while True:
    if (available := seats.poll().pads[1].state.available) != shown:
        print(shown := available, flush=True)
    time.sleep(0.05)
"""


class Host:
    """A game that holds a session and a stream, and outlives its user's logout."""

    def __init__(self, user):
        command = ["/opt/padseatd/bin/python", "-c", HOST]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, **system.as_user(user))
        assert self.process.stdout.readline() == b"open\n"

    def destroy(self):
        self.process.kill()
        self.process.communicate()


def call(user, member):
    result = system.run(f"busctl call {NAME} {ROOT}/seat/1 {NAME}.Seat {member}", user, check=False)
    return result.returncode, result.stderr


def type_text(keyboard, keys):
    for key in keys:
        keyboard.key(key, True)
        keyboard.key(key, False)


def join_by_keyboard(couch, keyboard, key="space", seat=1):
    couch.until(lambda _: couch.device(keyboard).eligible)
    type_text(keyboard, [key])
    couch.until_seated(keyboard, seat)


def test_nobody_reads_state_only_and_the_active_user_does_everything(couch, alice):
    couch.join(couch.plug(UinputDevice()), 1)
    for user in ("nobody", "bob"):
        status = json.loads(system.output("padseatctl status --json", user))
        assert status["seats"][0]["link"] == "connected"
        for member in ("DropOut", "OpenInput", "SubscribeInput"):
            code, error = call(user, member)
            assert (code, "only root and the active local user" in error) == (1, True)
    assert couch.story() == [("PlayerJoined", 1)]
    for member in ("DropOut", "OpenInput", "SubscribeInput"):
        assert call("alice", member) == (0, "")
    couch.until(lambda state: state.seat(1).dropped_out)


def test_a_user_switch_ends_that_users_streams_and_silences_their_keyboard(couch, alice):
    keyboard = couch.plug(UinputDevice("keyboard"))
    host = couch.keep(Host("alice"))
    join_by_keyboard(couch, keyboard)
    pad = couch.join(couch.plug(UinputDevice()), 2)
    bob = Login("bob", 3)
    try:
        assert host.process.stdout.readline() == b"ended\n"
        assert call("alice", "OpenInput")[0] == 1
        assert call("bob", "OpenInput")[0] == 0
        type_text(keyboard, "wasdf")
        couch.drives(pad, 2)
        assert couch.edges(1) == []
        assert couch.poll().snapshot.session.name == "game"
    finally:
        bob.log_out()
        alice.activate()
    eventually(lambda: couch.input(1).available, "the keyboard is heard again")
    assert call("alice", "OpenInput")[0] == 0


def test_a_frame_client_has_its_streams_again_when_its_user_is_back(couch, alice):
    couch.join(couch.plug(UinputDevice()), 1)
    command = ["/opt/padseatd/bin/python", "-c", WATCHER]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **system.as_user("alice")) as game:
        try:
            assert game.stdout.readline() == b"True\n"
            system.run("chvt 4")
            assert game.stdout.readline() == b"False\n"
            alice.activate()
            assert game.stdout.readline() == b"True\n"
        finally:
            game.kill()


def test_logout_ends_the_session_and_the_players_stay(couch, alice):
    couch.join(couch.plug(UinputDevice()), 1)
    bob = Login("bob", 3)
    try:
        host = couch.keep(Host("bob"))
    finally:
        bob.log_out()
        alice.activate()
    (closed,) = eventually(lambda: couch.events("SessionClosed"))
    assert closed.details["cause"] == "logout"
    assert host.process.poll() is None
    assert couch.poll().snapshot.seat(1).available


def test_a_screen_lock_silences_keyboard_seats_only(couch, alice):
    couch.configure("[keyboard]\ngrab = true")
    keyboard = couch.plug(UinputDevice("keyboard"))
    desktop = couch.keep(Reader(keyboard.node))
    couch.do(couch.client.open_session("game", keyboard=True))
    join_by_keyboard(couch, keyboard)
    pad = couch.join(couch.plug(UinputDevice()), 2)
    eventually(desktop.is_grabbed_by_another)
    alice.set_locked(True)
    try:
        eventually(lambda: not couch.input(1).available)
        eventually(lambda: not desktop.is_grabbed_by_another(), "the password can be typed")
        type_text(keyboard, "fred")
        couch.drives(pad, 2)
        assert couch.edges(1) == []
    finally:
        alice.set_locked(False)
    eventually(lambda: couch.input(1).available)


def suspend(seconds):
    """logind's own way into sleep and out of it, with a pause in place of the kernel's."""
    folder = Path("/run/systemd/system/systemd-suspend.service.d")
    folder.mkdir(exist_ok=True)
    (folder / "test.conf").write_text(f"[Service]\nExecStart=\nExecStart=/bin/sleep {seconds}")
    system.run("systemctl daemon-reload")
    cursor = system.journal_cursor()

    def has_said(words):
        return any(words in entry["MESSAGE"] for entry in system.journal(cursor))

    def fall_asleep():
        system.run("systemctl suspend --check-inhibitors=no")
        eventually(lambda: has_said("going to sleep"))

    return fall_asleep, lambda: eventually(lambda: has_said("has woken")), cursor


def test_sleep_does_not_use_up_a_grace_time(couch):
    couch.configure('[session]\nlead_grace = "3s"')
    lead, _ = (couch.join(couch.plug(UinputDevice()), seat) for seat in (1, 2))
    fall_asleep, wake, cursor = suspend(8)
    fall_asleep()
    couch.unplug(lead)
    wake()
    couch.until(lambda state: state.lead == 2)
    told = [entry["MESSAGE"] for entry in system.journal(cursor)]
    order = [
        next(i for i, m in enumerate(told) if w in m) for w in ("DeviceLost", "woken", "LeadCh")
    ]
    assert order == sorted(order)


def test_yesterdays_seats_are_free_today(couch):
    couch.configure('[reclaim]\nexpire_after = "6s"')
    pads = [couch.join(couch.plug(UinputDevice(name=f"Pad {seat}")), seat) for seat in (1, 2)]
    fall_asleep, wake, _ = suspend(8)
    fall_asleep()
    wake()
    for pad in pads:
        couch.unplug(pad)
    assert couch.do(couch.client.fetch_snapshot()).players == [], "lost since the start of sleep"
    couch.join(couch.plug(UinputDevice(name="Pad 2")), 1)


def test_a_keyboard_is_open_only_for_a_game_and_only_mapped_keys_leave(couch, tmp_path):
    keyboard, pad = couch.plug(UinputDevice("keyboard")), couch.plug(UinputDevice())
    assert system.open_nodes() == {pad.node}
    session = couch.do(couch.client.open_session("game"))
    assert system.open_nodes() == {pad.node}
    couch.do(session.set_options(keyboard=True))
    join_by_keyboard(couch, keyboard)
    couch.join(pad, 2)
    virtual = couch.keep(Reader(system.event_node(couch.virtual_pads()[1])))
    stream, recording = (
        couch.do(couch.client.open_input_socket(1)),
        couch.do(couch.client.open_recording()),
    )
    cursor, revision = system.journal_cursor(), couch.poll().snapshot.revision

    type_text(keyboard, "hubin2joy9")
    type_text(keyboard, "e")
    with stream, recording:
        first, down, up = (PadState.from_record(stream.recv(64)) for _ in range(3))
        recording.shutdown(1)
        entries = [json.loads(line) for line in recording.makefile()]
    assert (down.buttons, down.sequence, up.buttons) == (Button.WEST, first.sequence + 1, 0)
    assert virtual.keys == [(307, 1), (307, 0)]
    assert [entry["type"] for entry in entries] == ["padseatd-recording", "pad"]
    assert (system.journal(cursor), couch.poll().snapshot.revision) == ([], revision)
    assert system.can_open("alice", [keyboard.node]) == [keyboard.node]

    couch.do(session.close())
    assert system.open_nodes() == {pad.node}
    couch.until(lambda state: [seat.seat for seat in state.players] == [2])


def test_the_grab_waits_for_a_release_and_ends_by_chord_or_by_a_hang(couch):
    couch.configure("[keyboard]\ngrab = true\nalways = true")
    keyboard = couch.plug(UinputDevice("keyboard"))
    desktop = couch.keep(Reader(keyboard.node))
    keyboard.key("enter", True)
    couch.do(couch.client.assign(1, keyboard.id))
    couch.virtual_pads()
    type_text(keyboard, "x")
    keyboard.key("enter", False)
    assert desktop.keys == [(28, 1), (45, 1), (45, 0), (28, 0)]
    eventually(desktop.is_grabbed_by_another)

    for down in (True, False):
        for key in ("leftctrl", "leftalt", "esc"):
            keyboard.key(key, down)
    eventually(lambda: not desktop.is_grabbed_by_another(), "the chord frees it")

    couch.do(couch.client.leave(1))
    couch.do(couch.client.assign(1, keyboard.id))
    eventually(desktop.is_grabbed_by_another)
    hung, cursor = system.daemon_pids(), system.journal_cursor()
    for pid in hung:
        os.kill(pid, signal.SIGSTOP)
    eventually(lambda: not desktop.is_grabbed_by_another(), "the watchdog frees it")
    # A process closes its descriptors a moment before it is gone.
    eventually(lambda: not set(hung) & set(system.daemon_pids()))
    eventually(lambda: any("Watchdog" in entry["MESSAGE"] for entry in system.journal(cursor)))
