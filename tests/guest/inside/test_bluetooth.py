"""Pairing and switching off, under the real bluetoothd, over Low Energy and classic."""

import json
import subprocess
from pathlib import Path

import pytest
from evdev import ecodes

from padseatd.transport.connection import Connection
from tests.guest.rig import bluetooth, system
from tests.guest.rig.bluetooth import BluetoothDualSense, BluetoothXbox, Typist
from tests.guest.rig.libinput import DesktopKeys
from tests.waiting import eventually

NOTES = Path("/var/lib/padseatd/unfinished")


@pytest.fixture
def desktop(couch):
    """libinput is shown to be listening, by a keyboard whose key it must hear."""
    desktop, keyboard = couch.keep(DesktopKeys()), couch.add("keyboard")

    def heard():
        for value in (1, 0):
            keyboard.send([(ecodes.EV_KEY, ecodes.KEY_F1, value)])
        return desktop.pressed

    eventually(heard, "libinput hears a keyboard", period=0.2)
    return desktop


def pair(couch, pad):
    pad.enter_pairing_mode()
    story = []
    outcome = couch.do(couch.client.pair(40, story.append))
    assert (outcome.stage, outcome.address) == ("paired", pad.serial), story
    return pad.listed_by(couch)


def is_kept(pad):
    state = pad.state
    return all(state.get(name) for name in ("Paired", "Bonded", "Trusted"))


def is_left_as_found(pad):
    state = pad.adapter_state
    return not any(state[name] for name in ("Discovering", "Discoverable", "Pairable"))


def comes_back(couch, pad):
    couch.until(lambda state: state.seat(1).link == "connected", "the pad is back")
    couch.drives(pad, 1)
    assert is_kept(pad)


def test_a_low_energy_pad_pairs_stays_off_and_can_always_return(couch, alice, desktop):
    pad = couch.keep(BluetoothXbox())
    pad.enter_pairing_mode()
    assert "only root and the active" in system.run("padseatctl pair", "bob", check=False).stderr
    assert "is paired and connected" in system.output("padseatctl pair", "alice")
    assert is_kept(pad)
    eventually(lambda: is_left_as_found(pad), lambda: pad.adapter_state)
    pad.listed_by(couch)
    pad.type()  # Its node has every key, as the real pad's does.
    couch.join(pad, 1)
    couch.drives(pad, 1)
    assert ecodes.KEY_A not in desktop.pressed

    def switch_off():
        pad.radio.restless = True
        couch.do(couch.client.power_off(1))
        assert couch.poll().snapshot.seat(1).link == "lost"
        assert is_kept(pad) and not pad.state["Connected"]

    couch.configure('[wireless]\nkeep_out = "1h"')
    switch_off()
    assert couch.events("DeviceLost")[0].details["cause"] == "request"
    system.run("systemctl kill --signal=KILL padseatd")
    eventually(lambda: pad.state["Connected"], "the next daemon lets it in")
    comes_back(couch, pad)

    switch_off()
    system.run("systemctl stop padseatd")
    eventually(lambda: pad.state["Connected"], "it is let in though no daemon runs")
    eventually(lambda: not any(NOTES.iterdir()))
    system.run("systemctl start padseatd")
    couch.join(pad.listed_by(couch), 1)

    couch.configure('[wireless]\nkeep_out = "2s"')
    switch_off()
    pad.sleep()
    eventually(lambda: not any(NOTES.iterdir()), "it is no longer kept out")
    pad.wake()
    comes_back(couch, pad)

    pad.pair_to_a_console()
    couch.until(lambda state: state.seat(1).link == "lost")
    comes_back(couch, pair(couch, pad))
    assert ecodes.KEY_A not in desktop.pressed


def test_a_classic_pad_pairs_goes_off_when_idle_and_returns(couch):
    pad = couch.join(pair(couch, couch.keep(BluetoothDualSense())), 1)
    eventually(lambda: is_left_as_found(pad), lambda: pad.adapter_state)
    pad.pair_to_a_console()
    couch.until(lambda state: state.seat(1).link == "lost")
    comes_back(couch, pair(couch, pad))

    couch.configure('[wireless]\nidle_off = "2s"')
    couch.until(lambda state: state.seat(1).link == "lost", "it is switched off")
    assert couch.story()[-2:] == [("PowerOffSoon", 1), ("DeviceLost", 1)]
    assert couch.events("DeviceLost")[-1].details["cause"] == "idle"
    assert couch.poll().snapshot.seat(1).returns_by == "wake"
    couch.configure("")
    eventually(lambda: not pad.state["Connected"])
    pad.wake()
    comes_back(couch, pad)

    bluetooth.set_property(pad.path, "Device1", "Trusted", False)
    findings = json.loads(system.run("padseatctl doctor --json", check=False).stdout)["findings"]
    (remedy,) = [own["remedy"] for own in findings if own["check"] == "wireless"]
    system.run(remedy.split("'")[1])
    assert is_kept(pad)

    assert "no longer paired" in system.output("padseatctl pair --forget 1")
    eventually(lambda: not pad.state, "bluetoothd forgets it")


@pytest.mark.parametrize("link", ["low energy", "private address", "classic"])
def test_a_device_that_types_gets_no_key_to_the_desktop_and_is_not_kept(couch, desktop, link):
    typist, story = couch.keep(Typist(classic=link == "classic")), []
    typist.radio.private = link == "private address"
    typist.enter_pairing_mode()
    window = couch.seats.submit(couch.client.pair(60, story.append))
    eventually(lambda: any(step.stage == "refused" for step in story), lambda: story)
    window.cancel()
    assert "can type" in next(step.reason for step in story if step.stage == "refused")
    assert not typist.state.get("Paired")
    assert ecodes.KEY_A not in desktop.pressed
    eventually(lambda: is_left_as_found(typist), lambda: typist.adapter_state)


@pytest.mark.parametrize("victim", ["command", "daemon"])
def test_a_kill_in_the_middle_leaves_no_scan_and_no_pairing(couch, desktop, victim):
    typist = couch.keep(Typist())
    typist.enter_pairing_mode()
    with subprocess.Popen(["padseatctl", "pair"]) as command:
        eventually(lambda: any(Path("/sys/bus/hid/devices").glob("0005:1209:0002.*")), "it types")
        if victim == "daemon":
            system.run("systemctl kill --signal=KILL padseatd")
        else:
            command.kill()
    eventually(lambda: not typist.state.get("Paired") and not any(NOTES.iterdir()))
    eventually(lambda: is_left_as_found(typist), lambda: typist.adapter_state)
    assert not Path("/run/padseatd/pairing").exists()
    assert ecodes.KEY_A not in desktop.pressed


def test_a_stranger_is_refused_and_the_desktops_agent_works_afterwards(couch):
    asked = []

    async def agent_that_agrees():
        bus = await Connection.open("system")
        bus.on_call = lambda call: (asked.append(call.member), bus.reply(call, "", []))
        manager = ("org.bluez", "/org/bluez", "org.bluez.AgentManager1")
        await bus.call(*manager, "RegisterAgent", "os", "/desktop", "DisplayYesNo")
        await bus.call(*manager, "RequestDefaultAgent", "o", "/desktop")
        return bus

    def is_let_in(stranger):
        bluetooth.set_property(stranger.adapter, "Adapter1", "Connectable", True)
        try:
            stranger.do(stranger.radio.call(stranger.host))
        except Exception as error:
            assert "AUTHENTICATION" in str(error) or "PAIRING" in str(error), repr(error)
            return False
        return True

    async def close(bus):
        bus.close()

    stranger, story = couch.keep(BluetoothDualSense()), []
    agent = couch.do(agent_that_agrees())
    try:
        window = couch.seats.submit(couch.client.pair(60, story.append))
        eventually(lambda: story)
        assert not is_let_in(stranger)
        assert not (asked or stranger.state.get("Paired") or stranger.adapter_state["Discoverable"])
        window.cancel()
        eventually(lambda: not stranger.adapter_state["Discovering"])
        assert is_let_in(couch.keep(BluetoothDualSense()))
        assert asked[0] == "RequestAuthorization"
    finally:
        couch.do(close(agent))
