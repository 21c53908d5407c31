"""`padseatctl pair`: what is kept, what is said, and what is left behind."""

import signal
from dataclasses import replace

import pytest

from padseatd.devices.hardware.models import MODELS
from tests.waiting import eventually

ONE, TWO = "a0:ab:51:00:00:01", "a0:ab:51:00:00:02"


def on_bluetooth(model, **changes):
    node = MODELS[model]
    return replace(node, description=replace(node.description, bus=5, **changes))


KEYBOARD, UNKNOWN_PAD = on_bluetooth("keyboard"), on_bluetooth("xbox360", vendor=0x1209, product=2)


def notes(daemon):
    patterns = ("unfinished/*", "no-keys/*", "spared/*", "pairing")
    paths = (path for pattern in patterns for path in daemon.directory.glob(pattern))
    return [str(path.relative_to(daemon.directory)) for path in paths]


@pytest.mark.parametrize("models", [[UNKNOWN_PAD], ["dualsense", KEYBOARD]], ids=["plain", "keys"])
def test_a_pad_is_paired_and_trusted_and_its_name_stays_inert(daemon, bluez, ctl, models):
    remote = bluez.in_pairing_mode(ONE, *models, Alias="Pad\x1b[2J")
    result = ctl("pair")
    assert (result.status, result.err) == (0, "")
    assert result.out.splitlines()[-1] == r"Pad\x1b[2J is paired and connected."
    assert remote.values["Trusted"]
    assert notes(daemon) == [f"no-keys/{ONE}"]
    assert ctl("pair", "--forget").status == 0
    assert not bluez.remotes and not notes(daemon)


def test_with_no_pad_it_tells_the_buttons_and_touches_no_other_device(daemon, bluez, ctl):
    bluez.in_pairing_mode(ONE, KEYBOARD, Icon="input-keyboard")
    result = ctl("pair", "--seconds", "0.3")
    assert result.status == 1 and "hold Create and PS" in result.out
    assert "Pair" not in bluez.calls
    assert bluez.calls[-2:] == ["StopDiscovery", "Pairable=False"]
    assert "up to 600 seconds" in ctl("pair", "--seconds", "601").err


@pytest.mark.parametrize(
    ("models", "cause"),
    [([UNKNOWN_PAD, KEYBOARD], "can type"), ([on_bluetooth("mouse")], "is no game pad")],
)
def test_an_impostor_is_not_kept_and_the_search_goes_on(daemon, bluez, start, models, cause):
    impostor, pad = bluez.in_pairing_mode(ONE, *models), bluez.in_pairing_mode(TWO, "dualsense")
    result = start("pair").finish()
    assert result.status == 0 and f"Pad 01 {cause}" in result.out
    assert not impostor.values["Paired"] and pad.values["Trusted"]
    assert notes(daemon) == [f"no-keys/{TWO}"]


def test_a_pad_is_paired_afresh_only_if_it_has_lost_our_keys(daemon, bluez, ctl):
    remote = bluez.paired(ONE, "dualsense")
    for remote.has_our_keys in (True, False):
        bluez.sleep(remote)
        remote.in_pairing_mode = True
        assert ctl("pair").status == 0
        assert ("RemoveDevice" in bluez.calls) == ("Pair" in bluez.calls)
        assert remote.values["Trusted"] and remote.pads
    assert bluez.calls.count("Pair") == 1


@pytest.mark.parametrize("victim", ["command", "daemon"])
def test_a_kill_leaves_no_device_half_paired(daemon, bluez, start, ctl, victim):
    remote = bluez.in_pairing_mode(ONE)  # It never shows what it is.
    running = start("pair")
    eventually(lambda: remote.values.get("Connected"))
    assert notes(daemon) == [f"unfinished/remove-{ONE}", f"no-keys/{ONE}", "pairing"]
    assert "another program is pairing" in ctl("pair").err
    if victim == "command":
        running.finish(by=signal.SIGKILL)
    else:
        daemon.kill()
        assert running.finish().status == 3
        daemon.start()
    eventually(lambda: not bluez.remotes and not notes(daemon))


def test_forget_takes_a_seat_an_address_or_a_name_and_never_guesses(daemon, bluez, ctl):
    addresses = [f"a0:ab:51:00:00:0{n}" for n in range(1, 5)]
    remotes = [bluez.paired(address, "dualsense") for address in addresses[:3]]
    keyboard = bluez.paired(addresses[3], Icon="input-keyboard")
    ctl("assign", 2, remotes[0].pads[0].id)
    for unclear in ([], ["pad"], ["3"], [keyboard.address]):
        result = ctl("pair", "--forget", *unclear)
        assert result.status == 1 and ONE in result.out
    for remote, name in zip(remotes, ["2", " A0-AB-51-00-00-02", "PAD 03"], strict=True):
        assert ctl("pair", "--forget", name).status == 0
        assert remote.path not in bluez.remotes
    assert list(bluez.remotes) == [keyboard.path]


@pytest.mark.parametrize("switched_off", [False, True])
def test_forget_by_seat_takes_both_joy_cons_even_if_off(daemon, bluez, ctl, switched_off):
    halves = [bluez.paired(ONE, "joy-con-left"), bluez.paired(TWO, "joy-con-right")]
    daemon.pair(*(half.pads[0] for half in halves))
    other = bluez.paired("a0:ab:51:00:00:03", "dualsense")
    ctl("assign", 2, other.pads[0].id)
    if switched_off:
        assert ctl("power-off", "--all").status == 0
    result = ctl("pair", "--forget", 1)
    assert result == (0, "Pad 01 is no longer paired.\nPad 02 is no longer paired.\n", "")
    assert list(bluez.remotes) == [other.path]
