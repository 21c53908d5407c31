"""Devices that misbehave, and the whole catalogue of real ones."""

import json
import os
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest

from padseatd.client import Axis, Button
from padseatd.devices.node import Range
from tests.conftest import OPTIONAL
from tests.guest.rig import system
from tests.guest.rig.couch import Reader
from tests.guest.rig.uhid import GenericPad
from tests.guest.rig.uinput import UinputDevice
from tests.waiting import eventually

A = "a8:c9:fb:00:00:0a"
CATALOGUE = Path("/mnt/shared/data/devices.json")


@contextmanager
def stopped(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def descriptors():
    return [len(os.listdir(f"/proc/{pid}/fd")) for pid in system.daemon_pids()]


def test_a_pad_that_flaps_a_hundred_times_ends_in_its_seat_and_leaks_nothing(couch):
    steady = couch.join(couch.plug(UinputDevice()), 1)
    pad = couch.join(couch.plug(GenericPad(A)), 2)
    couch.virtual_pads()
    pids, before = system.daemon_pids(), descriptors()
    couch.unplug(pad)
    # With no waiting, some vanish before the probe, some during it and some in mid-read.
    for turn in range(100):
        flapping = GenericPad(A)
        for _ in range(turn % 10):
            flapping.tap(Button.EAST)
        flapping.destroy()
        steady.tap(Button.NORTH)
    pad = couch.plug(GenericPad(A))
    system.run("udevadm settle")
    couch.until(lambda state: state.seat(2).device == couch.id_of(pad))
    couch.drives(pad, 2)
    assert couch.edges(1) == [(Button.NORTH, True), (Button.NORTH, False)] * 100
    assert system.daemon_pids() == pids
    eventually(lambda: all(map(int.__le__, descriptors(), before)), descriptors)


def test_an_overflowed_queue_ends_on_the_true_state(couch):
    pad = couch.join(couch.plug(UinputDevice()), 1)
    pad.press(Button.EAST)
    eventually(lambda: couch.input(1).buttons == Button.EAST)
    with stopped(system.daemon_pids()[1]):
        pad.release(Button.EAST)
        pad.press(Button.NORTH)
        pad.move(Axis.RIGHT_Y, -1)
        for step in range(600):
            pad.move(Axis.LEFT_X, (-1) ** step)
    sequence = couch.input(1).sequence
    eventually(lambda: couch.input(1).buttons == Button.NORTH)
    state = couch.input(1)
    assert (state.left_x, state.right_y) == (-32768, -32768)
    assert state.sequence - sequence < 600, "the kernel did drop events"
    pad.release(Button.NORTH)
    couch.drives(pad, 1)


def test_empty_and_inverted_ranges_do_no_harm(couch):
    ranges = ((0, Range(0, 0)), (1, Range(7, 7)), (3, Range(0, 255)), (4, Range(0, 255)))
    with stopped(system.daemon_pids()[0]):
        pad = UinputDevice(vendor=0x1209, ranges=ranges)
        # uinput refuses an inverted range, but a calibration tool can set one.
        couch.keep(Reader(pad.node)).device.set_absinfo(3, min=255, max=0)
    couch.join(couch.plug(pad), 1)
    pad.send([(3, 0, 5), (3, 1, -9), (3, 3, 255), (3, 4, 2**31 - 1)])
    eventually(lambda: couch.input(1).right_y == 32767)
    state = couch.input(1)
    assert (state.left_x, state.left_y, state.right_x) == (0, 0, -32768)


def test_a_hostile_name_stays_inert_text(couch):
    cursor = system.journal_cursor()
    couch.join(couch.plug(UinputDevice(name="Pad\udcff\n\x1b[2JPRIORITY=0\n\u202e")), 1)
    shown = r"Pad\xff\n\x1b[2JPRIORITY=0\n\u202e"
    assert shown in system.output("padseatctl status")
    (entry,) = (e for e in system.journal(cursor) if e.get("PADSEAT_EVENT") == "PlayerJoined")
    assert (shown in entry["MESSAGE"], entry["PRIORITY"]) == (True, "6")


def test_a_udev_overflow_ends_in_a_correct_rescan(couch):
    leaving, staying = (couch.join(couch.plug(UinputDevice()), seat) for seat in (1, 2))
    mouse = couch.plug(UinputDevice("mouse"))
    couch.virtual_pads()
    cursor, pids = system.journal_cursor(), system.daemon_pids()

    def drops():
        lines = Path("/proc/net/netlink").read_text().splitlines()[1:]
        return sum(int(f[8]) for f in map(str.split, lines) if f[1] == "15")

    # The watchdog would end a daemon that is stopped for as long as this takes.
    system.run("systemctl service-watchdogs no")
    try:
        with stopped(pids[0]):
            before = drops()
            while drops() == before:
                for _ in range(50):
                    (mouse.syspath / "uevent").write_text("change")
                system.run("udevadm settle")
            newcomer = couch.keep(UinputDevice("snes"))
            couch.pull(leaving)
            couch.pull(mouse)
            system.run("udevadm settle")
        couch.until(lambda state: mouse.id not in [device.id for device in state.devices])
    finally:
        system.run("systemctl service-watchdogs yes")
    newcomer.id = eventually(lambda: couch.id_of(newcomer))
    couch.join(newcomer, 3)
    couch.drives(staying, 2)
    assert couch.poll().snapshot.seat(1).link == "lost"
    assert any("overflowed" in entry["MESSAGE"] for entry in system.journal(cursor))
    assert system.daemon_pids() == pids


@pytest.mark.skipif(not CATALOGUE.exists(), reason=f"{OPTIONAL}: no catalogue beside the checkout")
def test_every_node_of_the_catalogue_has_its_kind_and_every_managed_pad_joins(couch):
    couch.configure('virtual_pads = "always"')
    wrong = {}
    for entry in json.loads(CATALOGUE.read_text()):
        spans = {int(code): span or (0, 255, 0, 15) for code, span in entry["abs"].items()}
        spans |= {code: (-1, 1) for code in (16, 17) if entry["abs"].get(str(code), 0) is None}
        spans |= {47: (0, 9)} if 47 in spans else {}
        ids = dict(
            zip(
                ("bus", "vendor", "product", "version"),
                (entry[k] for k in ("bus", "vendor", "product_id", "version")),
                strict=True,
            )
        )
        device = UinputDevice(
            name=entry["name"],
            **ids,
            keys=frozenset(entry["keys"]),
            relative=frozenset(entry["rel"]),
            properties=frozenset(entry["props"]),
            ranges=tuple((code, Range(*span)) for code, span in spans.items()),
        )
        known = couch.device(couch.plug(device))
        if known.kind != entry["kind"]:
            wrong[entry["id"]] = known.kind
        if known.managed:
            couch.drives(couch.join(device, 1), 1)
            couch.do(couch.client.leave(1))
        couch.unplug(device)
    assert wrong == {}
