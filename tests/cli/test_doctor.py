"""padseatctl doctor, on fake trees."""

import builtins
import io
import json
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from padseatd.cli.doctor import command
from padseatd.cli.doctor.daemon import DaemonView
from padseatd.client import Device
from padseatd.devices.hardware.models import MODELS
from padseatd.devices.hardware.simulated import PARTS
from tests.cli.fake_machine import INPUT, PADSEATD, PLAYER, FakeMachine
from tests.cli.test_map import ODD

NODES = ["/dev/input/event5", "/dev/input/js0", "/dev/hidraw2"]
TOUCHPAD = "/dev/input/event6"
DUALSENSE = Device(
    *("d1", 1, "DualSense", "gamepad", NODES[0], [*NODES, TOUCHPAD], 5, 0x54C, 0xCE6, "", "own"),
    *(["d1"], True, True, True, None, None, True, None, 1),
)
UP, DOWN = DaemonView(devices=(DUALSENSE,)), DaemonView(failure="padseatd is not running")


@pytest.fixture
def bare(tmp_path):
    return FakeMachine(tmp_path / "pc")


@pytest.fixture
def pc(bare):
    """All is well: one hidden pad, two seats and a keyboard."""
    bare.plug("keyboard", 0, tagged=False)
    bare.plug("dualsense", 5, 0, 2, hidden=True, uniq="a8:c9:fb:00:00:01")
    bare.seat(1, 11, 1)
    bare.seat(2, 9, 2)
    bare.run(1, "systemd", 0, NODES)
    bare.run(300, "systemd-logind", 0, NODES)
    bare.run(400, "python", PADSEATD, NODES)
    bare.run(500, "game", holds=["/dev/input/event11", "/dev/input/event5 (deleted)"])
    return bare


def found(pc, daemon=UP, **who):
    """Whatever is not simply ok."""
    findings = command.examine(pc.machine(**who), daemon).findings
    assert all(finding.remedy for finding in findings if finding.level != "ok")
    return [finding for finding in findings if finding.level != "ok"]


def only(findings, check, level):
    assert [(finding.check, finding.level) for finding in findings] == [(check, level)]
    return findings[0]


def order(pc, **who):
    return [device.node.path for device in command.examine(pc.machine(**who), UP).orders["sdl"]]


def test_a_healthy_pc_has_nothing_wrong(pc, capsys):
    assert command.show(command.examine(pc.machine(), UP), as_json=True) == 0
    report = json.loads(capsys.readouterr().out)
    assert {tuple(f) for f in report["findings"]} == {("check", "level", "message", "remedy")}
    assert {f["level"] for f in report["findings"]} == {"ok"}
    assert report["sdl_order"] == [
        {"name": "Microsoft X-Box 360 pad", "node": "/dev/input/event11", "seat": 1},
        {"name": "Microsoft X-Box 360 pad", "node": "/dev/input/event9", "seat": 2},
    ]


@pytest.mark.parametrize(
    ("path", "check", "level"),
    [
        ("etc/systemd/system/padseatd-hide.service", "service", "error"),
        ("etc/systemd/system/multi-user.target.wants/padseatd.service", "service", "warning"),
        ("run/padseatd-hide/socket", "service", "error"),
        ("dev/uinput", "uinput", "error"),
        ("sys/class/misc/uinput", "uinput", "error"),
        ("etc/udev/rules.d/72-padseatd.rules", "udev", "error"),
        ("etc/dbus-1/system.d/org.padseatd.Seats1.conf", "bus", "error"),
        ("usr/share/polkit-1/actions/org.padseatd.seats1.policy", "polkit", "error"),
        (
            "usr/share/dbus-1/system-services/org.freedesktop.PolicyKit1.service",
            "polkit",
            "warning",
        ),
    ],
)
def test_each_missing_part_is_one_finding(pc, path, check, level):
    (pc.root / path).unlink()
    only(found(pc), check, level)


@pytest.mark.parametrize("trouble", ["is stopped", "is not running", "failed too often"])
def test_trouble_with_the_helper_names_it(pc, trouble):
    if trouble == "failed too often":
        pc.write("run/padseatd-hide/deadline", "")
        os.utime(pc.root / "run/padseatd-hide/deadline", (0, 0))
    else:
        pc.run(350, "padseatd-hide" if trouble == "is stopped" else "sleep", 0, state="T (stopped)")
    message = only(found(pc), "service", "error").message
    assert "padseatd-hide.service" in message and trouble in message


def test_a_masked_unit_and_an_edited_rule_are_found(pc):
    (pc.root / "etc/systemd/system/padseatd.service").unlink()
    pc.link("etc/systemd/system/padseatd.service", os.devnull)
    pc.write("etc/udev/rules.d/99-zz-padseatd.rules", "# old\n")
    masked, edited = found(pc)
    assert "systemctl unmask padseatd.service" in masked.remedy
    assert (edited.check, edited.level) == ("udev", "warning")


def test_a_program_that_holds_a_pad_is_named_inertly(pc, capsys):
    pc.run(4242, "retro\x1b[2Jarch", holds=["/dev/hidraw2"])
    pc.run(4300, "kwin", holds=[TOUCHPAD])
    game, desktop = found(pc)
    assert (game.level, desktop.level) == ("warning", "note")
    assert "(pid 4242) holds DualSense (/dev/input/event5) through /dev/hidraw2" in game.message
    assert command.show(command.examine(pc.machine(), UP), as_json=False) == 1
    assert r"retro\x1b[2Jarch (pid 4242)" in capsys.readouterr().out


def test_an_ordinary_user_is_told_what_was_not_checked(pc):
    daemon = replace(UP, refusal="only root and the active local user may do this")
    polkit, holders = found(pc, daemon, user=PLAYER)
    assert (polkit.check, polkit.level, holders.level) == ("polkit", "note", "note")
    assert "not checked" in holders.message and "sudo" in holders.remedy


@pytest.mark.parametrize(
    ("name", "title", "level"),
    [
        ("inputplumber", "InputPlumber", "note"),
        ("input-remapper-", "input-remapper", "note"),
        ("wolf", "Wolf", "note"),
        ("joycond", "joycond", "note"),
        ("steam", "Steam", "note"),
    ],
)
def test_other_pad_managers_are_spotted(pc, name, title, level):
    pc.run(700, name)
    assert only(found(pc), "rivals", level).message.startswith(f"{title} is running")


@pytest.mark.parametrize("name", ["inputplumber", "hhd", "wolf", "input-remapper-", "joycond"])
@pytest.mark.parametrize("cause", [None, "grabbed"])
def test_no_advice_is_to_turn_off_a_program_that_handles_pads(pc, name, cause):
    pc.run(700, name, user=0, holds=NODES)
    findings = found(pc, DaemonView(devices=(replace(DUALSENSE, cause=cause),)))
    assert {"holders", "rivals"} <= {finding.check for finding in findings}
    advice = " ".join(finding.remedy for finding in findings)
    assert re.findall(r"\b(?:off|disable|stop|close|restart)\b", advice) == []


def test_a_pad_that_inputplumber_has_closed_and_holds_is_no_fault(bare):
    bare.plug("xbox360", 5, 0)
    for path in NODES[:2]:
        bare.allow(path, 0, 0)
    bare.run(700, "inputplumber", user=0, holds=NODES[:1])
    _daemon_is_down, pad, rival = found(bare, DOWN)
    assert (pad.level, rival.level) == ("note", "note")
    assert "left alone: another program" in pad.message


@pytest.mark.parametrize("listed", [(), (replace(DUALSENSE, managed=False, cause="exempt"),)])
def test_a_pad_that_is_hidden_but_not_in_use_is_an_error(pc, listed):
    errors = [f for f in found(pc, DaemonView(devices=listed)) if f.level == "error"]
    assert ", ".join(sorted(NODES)) in only(errors, "hiding", "error").message


def test_handheld_daemon_may_take_a_seat_for_its_own_pad(pc):
    pc.run(700, "hhd")
    running, seat = found(pc)
    assert only([running], "rivals", "note").message.startswith("Handheld Daemon is running")
    assert "045e:028e" in only([seat], "rivals", "warning").message


@pytest.mark.parametrize(("product", "count"), [("0337", 1), ("2069", 1), ("2009", 0)])
def test_pads_that_sdl_reads_through_libusb_are_named(pc, product, count):
    for name, text in {"idVendor": "057e", "idProduct": product, "product": "WUP-028"}.items():
        pc.write(f"sys/bus/usb/devices/1-2/{name}", f"{text}\n")
    pc.write("sys/bus/usb/devices/1-2:1.0/bInterfaceClass", "03\n")
    named = [(f.check, f"WUP-028 (057e:{product})" in f.message) for f in found(pc)]
    assert named == [("libusb", True)] * count


def test_a_faulty_table_beside_the_config_is_named(pc):
    pc.write("etc/padseatd/quirks.toml", 'specialist = "1234:5678"')
    assert "did you mean 'specialists'?" in only(found(pc), "tables", "warning").message


def test_steam_input_is_known_by_its_mirrors(pc):
    mirror = replace(MODELS["xbox360"].description, vendor=0x28DE, product=0x11FF)
    pc.plug("xbox360", 95, 5, description=mirror)
    assert "Steam Input is on" in only(found(pc), "rivals", "note").message


def test_a_mouse_that_udev_takes_for_a_joystick_is_a_decoy(pc):
    pc.plug("mouse", 3, 7)
    *findings, place = found(pc)
    decoy = only(findings, "decoy", "warning")
    assert place.message.startswith("Wine and Proton games list Logitech")
    assert "Logitech USB Optical Mouse (/dev/input/event3)" in decoy.message
    assert 'ATTRS{name}=="Logitech USB Optical Mouse", ENV{ID_INPUT_JOYSTICK}=""' in decoy.remedy
    assert order(pc)[-1] == "/dev/input/event3"


def test_a_js_node_alone_makes_a_decoy_until_it_is_closed(pc):
    pc.plug("mouse", 3, 7, tagged=False)
    only(found(pc), "decoy", "warning")
    pc.allow("/dev/input/js7", 0o660)
    assert found(pc) == []


def test_sdl_goes_by_js_number_then_event_number(pc):
    for event, js in [(30, None), (4, None), (2, 10)]:
        pc.plug("xbox360", event, js)
    assert order(pc) == [f"/dev/input/event{number}" for number in (11, 9, 2, 4, 30)]
    assert order(pc, user=PLAYER, groups=(INPUT,)) == order(pc)


def test_seats_out_of_order_and_a_device_before_them_are_reported(bare):
    bare.plug("xbox360", 4, 0)
    bare.seat(2, 5, 1)
    bare.seat(1, 6, 2)
    _, *families, stranger = found(bare, DaemonView())
    assert [f.level for f in families] == ["warning"] * 5
    assert families[0].message == "SDL games list the seats as 2, 1"
    assert "(/dev/input/event4) before seat 2" in stranger.message


def test_each_family_has_its_own_order_of_classic_pads(bare):
    bare.write("etc/padseatd/config.toml", 'virtual_pad_kind = "classic"')
    for seat in (1, 2, 3, 4):
        bare.seat(seat, 6 + seat, seat, classic=True)
    assert [f.message for f in found(bare, DaemonView()) if f.check == "order"] == [
        "GLFW games list the seats as 4, 1, 2, 3",
        "Wine and Proton games list the seats as 4, 3, 2, 1",
        "Chromium and Electron games list the seats as 4",
        "Chromium and Electron games rumble js0 to js3 only, so not from seat 4 on",
    ]


def test_an_exempt_pads_motion_sensor_is_no_decoy(pc):
    pc.plug("dualsense", 20, 8)
    pc.plug("dualsense", 21, 9, tagged=False, hid=20, description=PARTS["motion"])
    assert [f for f in found(pc) if f.check == "decoy"] == []


def test_missing_virtual_pads_are_an_error_unless_they_are_off(bare):
    bare.plug("dualsense", 5, 0, 2)
    assert [(f.check, f.level) for f in found(bare)] == [("hiding", "warning"), ("order", "error")]
    bare.write("etc/padseatd/config.toml", 'virtual_pads = "off"')
    assert found(bare) == []


def test_a_managed_pad_with_an_open_node_is_reported(pc):
    pc.allow("/dev/hidraw2", 0o666)
    assert "games can open /dev/hidraw2" in only(found(pc), "hiding", "warning").message


def test_a_bad_config_and_bad_mapping_lines_are_reported(pc):
    pc.write("etc/padseatd/config.toml", "seets = 2")
    pc.write("etc/padseatd/mappings.d/mine.txt", "\nnonsense\n" * 12)
    config, *mappings = found(pc)
    assert config.level == "error" and "did you mean 'seats'?" in config.message
    assert "mine.txt: line 2 is skipped" in mappings[0].message
    assert mappings[-1].message == "2 more lines are skipped"


def test_with_the_daemon_down_the_pads_are_still_judged(bare):
    bare.plug(ODD, 4, 0)
    bare.plug("dualsense", 5, 1, uniq="00:00:00:00:00:00")
    service, unmapped, serial = found(bare, DOWN)
    assert (service.level, service.message) == ("error", "padseatd is not running")
    assert unmapped.remedy == "run 'padseatctl map /dev/input/event4'"
    assert serial.level == "note" and serial.message.endswith("its serial is a placeholder")


def test_a_pad_left_hidden_by_a_dead_daemon_is_an_error(bare):
    bare.plug("dualsense", 5, hidden=True, uniq="a8:c9:fb:00:00:01")
    assert "/dev/input/event5" in only(found(bare, DOWN)[1:], "hiding", "error").message


def test_no_device_node_is_opened(pc, monkeypatch):
    opened = []
    for module in (os, io, builtins):

        def spy(path, *arguments, real=module.open, **options):
            opened.append(str(path))
            return real(path, *arguments, **options)

        monkeypatch.setattr(module, "open", spy)
    found(pc, DOWN)
    assert any(path.endswith("capabilities/key") for path in opened)
    assert [path for path in opened if path.startswith((f"{pc.root}/dev/", "/dev/input"))] == []


def test_the_command_asks_a_running_daemon_and_does_without_one(daemon, ctl, bare, monkeypatch):
    monkeypatch.setattr(command, "Machine", bare.machine)
    daemon.plug()
    levels = [(f["check"], f["level"]) for f in ctl("doctor", "--json").json["findings"]]
    assert ("serial", "note") in levels and "messages" in dict(levels)
    odd = daemon.plug(ODD)
    result = ctl("doctor")
    assert result.status == 1 and f"-> run 'padseatctl map {odd.id}'" in result.out
    result = ctl("doctor", "--bus", f"unix:path={bare.root}/no-bus")
    assert (result.status, result.err) == (1, "") and "cannot be reached" in result.out


def test_a_seat_without_a_virtual_pad_is_an_error(pc):
    daemon = DaemonView(devices=(replace(DUALSENSE, seat=3),))
    assert "seat 3 has no virtual pad" in only(found(pc, daemon), "order", "error").message


def test_virtual_pads_that_systemd_does_not_keep_are_reported(pc):
    assert found(pc, replace(UP, kept_by_systemd=2)) == []
    finding = only(found(pc, replace(UP, kept_by_systemd=0)), "service", "warning")
    assert "a restart of padseatd will unplug" in finding.message
    sensor = replace(MODELS["dualsense"], description=PARTS["motion"], driver="hid-generic")
    pc.plug(sensor, 22, tagged=False, phys="padseatd/motion2")
    only(found(pc, replace(UP, kept_by_systemd=2)), "service", "warning")


def test_the_programs_that_cannot_be_got_in_order_are_named(pc):
    findings = command.examine(pc.machine(), UP).findings
    assert any("sandbox lists them backwards" in finding.message for finding in findings)


def test_a_running_glfw_is_predicted_to_shift_the_seats_after_a_sensor(pc):
    sensor = replace(MODELS["dualsense"], description=PARTS["motion"], driver="hid-generic")
    pc.plug(sensor, 22, tagged=False, phys="padseatd/motion2")
    assert found(pc) == []
    pc.plug(sensor, 21, tagged=False, phys="padseatd/motion1")
    assert "from 2 on in later slots" in only(found(pc), "order", "note").message
    pc.write("etc/padseatd/config.toml", 'virtual_pads = "always"')
    assert found(pc) == []


def test_a_running_sdl3_is_predicted_to_miss_a_dualsense(pc):
    pc.plug(MODELS["dualsense"], 30, js=9, phys="padseatd/seat3")
    assert any("SDL3 game can miss" in finding.message for finding in found(pc))
    pc.write("etc/padseatd/config.toml", 'virtual_pads = "always"')
    assert not any("SDL3 game can miss" in finding.message for finding in found(pc))


@pytest.mark.parametrize(
    ("spares", "keys", "is_short"),
    [
        (["spare6=BTN_BASE"], [167], True),
        (["spare1=BTN_Z"], [167], True),
        (["spare1=KEY_RECORD"], [], True),
        (["spare1=KEY_RECORD"], [167], False),
        (["spare6=BTN_BASE"], range(704, 736), False),
    ],
)
def test_a_seat_that_a_spare_would_reconnect_is_named(pc, spares, keys, is_short):
    pc.seat(3, 12, 3, more_keys=keys)
    findings = found(pc, DaemonView(devices=(replace(DUALSENSE, seat=3, spares=spares),)))
    notes = [finding.message for finding in findings if finding.check == "spares"]
    expected = "seat 3's virtual pad lacks spare buttons, so pressing one reconnects it"
    assert notes == [expected] * is_short


def test_some_programs_are_predicted_to_mix_the_seats_up_if_an_earlier_one_reconnects(pc):
    findings = found(pc, DaemonView(devices=(replace(DUALSENSE, spares=["spare6=BTN_BASE"]),)))
    assert "mixes the seats up in DirectInput" in only(findings, "spares", "note").message


@pytest.mark.parametrize(
    "installed",
    [
        "home/player/.var/app/tv.kodi.Kodi/data/userdata/guisettings.xml",
        "usr/share/kodi/addons/peripheral.joystick/resources/buttonmaps/xml/linux/other.xml",
    ],
)
def test_a_kodi_without_a_map_for_spares_is_found_and_the_remedy_mends_it(pc, installed):
    def about_spares():
        return [finding for finding in found(pc) if finding.check == "spares"]

    with (pc.root / "etc/passwd").open("a") as users:
        users.write("\nplayer:x:1000:1000::/home/player:/bin/sh\n")
    shutil.rmtree(pc.root / "usr/share/kodi")
    pc.write(installed, "<settings/>")
    assert about_spares() == []
    pc.seat(3, 12, 3, more_keys=range(704, 736))
    _, source, _, folder = only(about_spares(), "spares", "warning").remedy.split()
    pc.write(f"{folder[1:]}/map.xml", Path(source).read_text())
    assert about_spares() == []
