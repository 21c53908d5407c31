"""A restart waits for no device, and forgets nothing."""

import os
from pathlib import Path

import pytest
from evdev import ecodes

from padseatd.client import Button
from tests.guest.inside.test_service import crash, restarted
from tests.guest.rig import system
from tests.guest.rig.couch import CONFIG, Reader
from tests.guest.rig.switch import Switch
from tests.guest.rig.uhid import USB
from tests.guest.rig.uinput import UinputDevice
from tests.waiting import eventually

A, B, C = (f"a8:c9:fb:00:00:0{letter}" for letter in "abc")
EAST_TAP = [(ecodes.BTN_EAST, 1), (ecodes.BTN_EAST, 0)]


def stuck_errands():
    """The helper's processes that a device is holding up beyond the reach of any signal."""
    procs = Path("/sys/fs/cgroup/system.slice/padseatd-hide.service/cgroup.procs")
    stuck = set()
    for pid in procs.read_text().split():
        try:
            if "(padseatd-errand) D" in Path(f"/proc/{pid}/stat").read_text():
                stuck.add(pid)
        except OSError:
            continue
    return stuck


def slow_joy_con(couch):
    """The driver holds a command back until reports come 8 to 17 ms apart, or for 500 reports."""
    pad = couch.plug(Switch("left", A))
    eventually(lambda: pad.lights == 0b1010, "it shows that it waits for a seat")
    pad.period = 0.1
    couch.do(couch.client.assign(2, pad.id))
    return lambda: setattr(pad, "period", Switch.period)


def hung_remote_pad(couch):
    pad = couch.join(couch.plug(UinputDevice(effects=frozenset([ecodes.FF_RUMBLE]))), 2)
    eventually(pad.device.waiting_requests, "the welcome rumble is being uploaded")
    return lambda: couch.pull(pad)


@pytest.mark.parametrize("trouble", [slow_joy_con, hung_remote_pad])
def test_a_restart_does_not_wait_for_a_device(couch, trouble):
    other = couch.join(couch.add(), 1)
    virtual, cursor = couch.virtual(1, of=1), system.journal_cursor()
    end_trouble = trouble(couch)
    try:
        stuck = eventually(stuck_errands, "a call into the device is stuck")
        restarted(couch, crash)
        other.tap(Button.EAST)
        eventually(lambda: virtual.keys == EAST_TAP, "the other seat works")
        assert not [e for e in system.journal(cursor) if "timed out" in e["MESSAGE"]]
        assert all(Path(f"/proc/{pid}").exists() for pid in stuck), "it is still stuck"
    finally:
        end_trouble()


def test_a_pair_and_a_pad_with_two_links_have_a_head_start_without_a_reserved_guide(couch):
    couch.virtual_pads(0)  # An earlier test's pads would be remade, with spare buttons.
    left, right = couch.plug(Switch("left", A)), couch.plug(Switch("right", B))
    left.press(Button.LEFT_SHOULDER)
    right.press(Button.RIGHT_SHOULDER)
    couch.until(lambda state: state.seat(1).available, "the halves are a pair")
    left.release(Button.LEFT_SHOULDER)
    right.release(Button.RIGHT_SHOULDER)
    wireless = couch.join(couch.plug(Switch("pro", C)), 2)
    cable = couch.plug(Switch("pro", C, USB))
    couch.until_seated(cable, 2)
    first, second = couch.virtual(1, of=2), couch.virtual(2, of=2)
    couch.do(couch.client.intercept("menu", guide=True))
    os.mkfifo(CONFIG)  # The next daemon gets no further than reading this.

    def crash_and_play(daemon, relay):
        crash(daemon, relay)
        right.press(Button.EAST | Button.GUIDE)
        left.press(Button.SELECT)
        for link in (wireless, cable):
            link.press(Button.EAST | Button.GUIDE)
        try:
            eventually(
                lambda: sorted(first.keys) == [(ecodes.BTN_EAST, 1), (ecodes.BTN_SELECT, 1)],
                lambda: first.keys,
            )
            eventually(lambda: second.keys == [(ecodes.BTN_EAST, 1)], lambda: second.keys)
            left.release(Button.SELECT)
        finally:
            CONFIG.write_text("")
            CONFIG.unlink()

    restarted(couch, crash_and_play)
    assert (ecodes.BTN_MODE, 1) not in first.keys + second.keys


def test_a_restart_keeps_a_freed_keyboard_free_and_the_last_good_config(couch):
    couch.configure("[keyboard]\ngrab = true\nalways = true")
    keyboard = couch.plug(UinputDevice("keyboard"))
    desktop = couch.keep(Reader(keyboard.node))
    couch.do(couch.client.assign(1, keyboard.id))
    pad = couch.join(couch.add(), 2)
    pads = couch.virtual_pads(2)
    eventually(desktop.is_grabbed_by_another)
    for down in (True, False):
        for key in ("leftctrl", "leftalt", "esc"):
            keyboard.key(key, down)
    eventually(lambda: not desktop.is_grabbed_by_another(), "the chord frees it")

    CONFIG.write_text("seats = two")
    restarted(couch, crash)
    couch.until(lambda state: state.seat(1).available)
    eventually(lambda: couch.is_grabbed(pad), "the new daemon has taken its grabs")
    assert not desktop.is_grabbed_by_another()
    assert system.virtual_pads() == pads
    assert "the last good one stays" in system.unit("StatusText")


def test_a_swap_is_whole_while_the_runtime_folder_is_read_only(couch):
    _, second = (couch.join(couch.add(), seat) for seat in (1, 2))
    mount = f"nsenter -m -t {system.daemon_pids()[0]} mount -o remount,bind,%s /run/padseatd"
    system.run(mount % "ro")
    try:
        couch.do(couch.client.swap(1, 2))
        couch.until_seated(second, 1)
        couch.drives(second, 1)
    finally:
        system.run(mount % "rw")
