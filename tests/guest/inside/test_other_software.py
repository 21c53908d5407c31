"""Living beside InputPlumber, Handheld Daemon, Wolf, Sunshine, Steam and other logind seats.

The programs themselves are not here. Their pads, udev rules and events are imitated.
"""

import json
import os
from contextlib import contextmanager
from pathlib import Path

import pytest

from padseatd.client import Button
from tests.guest.rig import system
from tests.guest.rig.couch import Reader
from tests.guest.rig.system import Game
from tests.guest.rig.uhid import BLUETOOTH, DualSense
from tests.waiting import eventually

pytestmark = pytest.mark.usefixtures("alice")

A, B, C = (f"a8:c9:fb:00:00:0{digit}" for digit in "abc")
HIDING = Path("/run/padseatd-hide/active")
ADAPTER = "9c:b6:d0:00:00:01"
MIRROR = {"name": "Microsoft X-Box 360 pad 0", "vendor": 0x28DE, "product": 0x11FF, "version": 1}
STEAM = {
    "SDL_GAMECONTROLLER_IGNORE_DEVICES": "0x28de/0x1205,0x045e/0x028e,0x054c/0x0ce6",
    "SDL_GAMECONTROLLER_ALLOW_STEAM_VIRTUAL_GAMEPAD": "1",
    "SDL_JOYSTICK_HIDAPI_STEAMXBOX": "0",
}


@contextmanager
def udev_rule(name, text):
    path = Path("/run/udev/rules.d", name)
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"{text}\n")
    system.run("udevadm control --reload")
    try:
        yield
    finally:
        path.unlink()
        system.run("udevadm control --reload")


def announce(nodes, *actions):
    """These are the events of `udevadm trigger`, without the time that it takes to start."""
    for action in actions:
        for name in map(os.path.basename, nodes):
            subsystem = "hidraw" if name.startswith("hidraw") else "input"
            Path("/sys/class", subsystem, name, "uevent").write_text(action)
    system.run("udevadm settle")


def own_nodes(pad):
    """The event and js node that carry its buttons."""
    return pad.nodes[:2]


def until_free(couch, pad):
    eventually(lambda: couch.hidden(pad) == [], lambda: system.access(pad.nodes))
    assert not couch.is_grabbed(pad)


def listed(couch, pad):
    return next((d for d in couch.poll().snapshot.devices if d.node == pad.node), None)


def test_other_softwares_pads_are_left_alone_unless_adopted_and_their_look_alikes_join(couch):
    system.run("systemd-run --collect --unit=inputplumber sleep infinity")
    try:
        real = couch.join(couch.plug(DualSense(A, BLUETOOTH, phys=ADAPTER)), 1)
        eventually(lambda: couch.hidden(real) == sorted(real.nodes))
        theirs = [couch.plug(DualSense(B)), couch.add(version=1)]
        remote = couch.add(name="Sunshine X-Box One (virtual) pad", product=0x02EA)
    finally:
        system.run("systemctl stop inputplumber")
    theirs += [
        couch.plug(DualSense(C, phys="UhidDevice/b'UhidDevice_5d1c")),
        couch.add(phys="phys-hhd-main"),
        couch.add(name="Wolf X-Box One (virtual) pad", product=0x02EA),
    ]
    for pad in theirs:
        until_free(couch, pad)
        game = couch.keep(Reader(pad.node))
        if isinstance(pad, DualSense):
            pad.tap(Button.SOUTH)
        else:  # The rig has no layout for a pad that is left alone.
            pad.send([(1, 304, 1)])
            pad.send([(1, 304, 0)])
        assert (game.keys, couch.device(pad).cause) == ([(304, 1), (304, 0)], "left-alone")
    couch.join(remote, 2)
    assert couch.story() == [("PlayerJoined", 1), ("PlayerJoined", 2)]
    assert system.open_nodes() == {real.node, remote.node}

    couch.configure(f'devices.adopt = "{B}"')
    couch.drives(couch.join(theirs[0], 3), 3)
    eventually(lambda: couch.hidden(theirs[0]) == sorted(theirs[0].nodes))


@pytest.mark.parametrize(
    ("name", "match"),
    [
        pytest.param("72-seat-test.rules", 'KERNEL=="input*", ATTR{name}', id="loginctl attach"),
        pytest.param("85-test.rules", "ATTRS{name}", id="a late rule"),
    ],
)
def test_another_logind_seats_pad_and_keyboard_are_left_alone(couch, name, match):
    couch.configure("keyboard.always = true")
    ours = couch.join(couch.add(), 1)
    eventually(lambda: couch.hidden(ours) == sorted(ours.nodes))
    with udev_rule(name, f'{match}=="Guest *", ENV{{ID_SEAT}}="seat1"'):
        pad, keyboard = couch.add(name="Guest pad"), couch.add("keyboard", name="Guest keys")
        until_free(couch, pad)
        assert [couch.device(device).cause for device in (pad, keyboard)] == ["left-alone"] * 2
        assert not {pad.node, keyboard.node} & system.open_nodes()
        assert "ID_SEAT=seat1\n" in system.run(f"udevadm info {pad.node}").stdout
    system.run(f"udevadm trigger --settle --parent-match={pad.syspath}")
    couch.until(lambda _: (own := listed(couch, pad)) and own.eligible, "it is on our seat now")


def test_no_sequence_of_udev_events_costs_a_present_pad_its_seat_or_leaves_it_hidden(couch):
    pad = couch.join(couch.add("dualsense", A), 1)
    virtual = couch.virtual(1)
    couch.until(lambda _: couch.device(pad).nodes == sorted(pad.nodes))
    for nodes in (own_nodes(pad), pad.nodes):
        for actions in (["remove", "add"], ["remove", "change"], ["add", "add"], ["remove"]):
            announce(nodes, *actions)
            couch.drives(pad, 1)
            eventually(lambda: couch.hidden(pad) == sorted(pad.nodes), actions)
    eventually(lambda: virtual.keys == [(307, 1), (307, 0)] * 8, lambda: virtual.keys)
    assert couch.story() == [("PlayerJoined", 1)]
    # udev has no record of the nodes now.
    couch.do(couch.client.leave(1))
    couch.configure(f'devices.exempt = "{A}"')
    until_free(couch, pad)


@contextmanager
def closed_by_rule(match, early=False):
    """Handheld Daemon has one late rule. InputPlumber has an early and final one as well."""
    nodes, chmod = f'{match}, KERNEL=="event*|js*"', 'RUN+="/bin/chmod 000 $devnode"'
    first = f'{nodes}, MODE:="0000", GROUP:="root"' if early else ""
    last = f'{nodes}, MODE="000", GROUP="root", TAG-="uaccess", {chmod}'
    with udev_rule("50-test.rules", first), udev_rule("95-test.rules", last):
        yield


@pytest.mark.parametrize("early", [False, True], ids=["Handheld Daemon", "InputPlumber"])
def test_a_pad_that_another_program_closes_is_let_go_and_reclaims_its_seat_later(couch, early):
    pad = couch.join(couch.add("dualsense", A), 1)
    eventually(lambda: couch.is_grabbed(pad))
    owner = Path("/sys/class/input", os.path.basename(pad.node), "device").resolve().name
    with closed_by_rule(f'KERNELS=="{owner}"', early):
        announce(own_nodes(pad), "remove", "add")
        couch.until(lambda _: (own := listed(couch, pad)) and own.cause == "left-alone")
        eventually(lambda: couch.hidden(pad) == sorted(own_nodes(pad)), lambda: couch.hidden(pad))
        assert [os.stat(node).st_mode & 0o777 for node in own_nodes(pad)] == [0, 0]
        eventually(lambda: not couch.is_grabbed(pad))
        if not early:  # Only then do the closed nodes still have our group.
            findings = json.loads(system.output("padseatctl doctor --json || true"))["findings"]
            assert [f for f in findings if f["check"] == "hiding"] == []
    announce(own_nodes(pad), "remove", "add")
    couch.until(lambda state: state.seat(1).available)
    couch.drives(pad, 1)
    eventually(lambda: couch.hidden(pad) == sorted(pad.nodes))
    assert couch.story() == [("PlayerJoined", 1), ("DeviceLost", 1), ("DeviceRegained", 1)]


def test_a_pad_that_was_closed_before_we_hid_anything_can_join_once_it_is_given_back(couch):
    """Such a node has an ACL that keeps its group out, and udev leaves that in place."""
    couch.configure('virtual_pads = "off"')
    eventually(lambda: not HIDING.exists())
    with closed_by_rule('ATTRS{name}=="Built-in pad"'):
        pad = couch.add(name="Built-in pad")
        couch.configure("")
        eventually(HIDING.exists)
        assert couch.device(pad).cause == "left-alone"
    announce(pad.nodes, "remove", "add")
    couch.until(lambda _: (own := listed(couch, pad)) and own.eligible, "it can join")
    pad.id = couch.id_of(pad)
    couch.drives(couch.join(pad, 1), 1)
    eventually(lambda: couch.hidden(pad) == sorted(pad.nodes))


@pytest.mark.parametrize(
    ("options", "count"),
    [(["--seat", "2"], 1), (["--kind", "dualsense"], 2), (["--direct"], 2)],
    ids=["seat", "kind", "direct"],
)
def test_under_steam_run_gives_sdl_each_pad_once(couch, options, count):
    couch.configure("seats = 2")
    couch.join(couch.add(), 1)
    second = couch.join(couch.add("dualsense", A), 2)
    couch.virtual_pads(2)
    mirror = couch.add(**MIRROR)
    until_free(couch, mirror)
    if "--seat" in options:
        assert couch.keep(Game(2, **STEAM)).nodes == [mirror.node], "Steam's filter is in force"
    wrapper = ["padseatctl", "run", *options, "--"]
    games = [couch.keep(Game(version, wrapper=wrapper, **STEAM)) for version in (2, 3)]
    for game in games:

        def held(game=game):
            second.report()  # A real DualSense never stops reporting.
            return sorted(pad["buttons"] for pad in game.look()["pads"])

        second.press(Button.NORTH)
        eventually(lambda: held() == [[]] * (count - 1) + [["north"]], game.look)
        assert mirror.node not in game.nodes
