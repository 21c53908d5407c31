"""`VirtualPads` with targets that a test can break."""

import asyncio
import errno
import os
from types import SimpleNamespace

import pytest
from structlog.testing import capture_logs

from padseatd.outputs import pace, store, virtual_pads
from padseatd.outputs.rumble import SeatRumble
from padseatd.outputs.virtual_pads import VirtualPads, Wanted
from padseatd.system import notify
from padseatd.system.helper_client import HelperAway


class Pad:
    def __init__(self, rig, label):
        self.rig, self.label = rig, label
        self.is_open, self.nodes, self.fd = False, [], os.open(os.devnull, os.O_RDONLY)

    def serve(self, rumble, on_open_or_close):
        self.on_open_or_close = on_open_or_close

    def stop(self):
        pass

    def destroy(self):
        os.close(self.fd)
        self.rig.changes.append(f"-{self.label}")


class Target:
    encoder, parts = "xbox-events", ()
    spare_count, with_spares, sorts_by_seat = 1, None, True

    def __init__(self, rig, name, sensors=None):
        self.rig, self.name, self.sensors = rig, name, sensors
        self.is_missing, self.failures = False, {}

    def check(self):
        if self.is_missing:
            raise OSError(errno.ENOENT, "it is missing")

    def create(self, seat):
        self.check()
        if seat in self.failures:
            raise self.failures[seat]
        self.rig.changes.append(f"+{self.name}{seat}")
        return Pad(self.rig, f"{self.name}{seat}")

    def adopt(self, seat, fd):
        return Pad(self.rig, f"{self.name}{seat}")


class Rig:
    def __init__(self):
        self.changes, self.stored, self.numbering = [], {}, None
        self.motion = Target(self, "motion")
        self.xbox, self.uinput = Target(self, "xbox", self.motion), Target(self, "uinput")
        self.dualsense = Target(self, "dualsense")
        self.xbox.with_spares = Target(self, "large")

    def start(self, kind="xbox"):
        """A second start is a restart: it adopts what the first has stored."""
        xbox = [self.xbox, self.uinput]
        self.pads = VirtualPads(
            {"xbox": xbox, "dualsense": [self.dualsense, *xbox]},
            self.numbering,
            SimpleNamespace(call=lambda *_: None),
            SimpleNamespace(files={}),
            {seat: SeatRumble(seat, lambda _: None) for seat in range(1, 9)},
            lambda: None,
        )
        self.pads.adopt(dict(self.stored), {}, [])
        self.pads.choose(kind)

    async def want(self, count, motion=(), at_once=True):
        self.pads.want(Wanted(count, frozenset(motion), 8, at_once))
        return await self.settle()

    async def want_spares(self, *spares):
        self.pads.want(Wanted(len(spares), at_once=True, spares=spares, highest_spare=max(spares)))
        return await self.settle()

    def set_open(self, is_open):
        for made in self.pads.pads:
            made.pad.is_open = is_open
        self.pads.pads[0].pad.on_open_or_close()

    async def reload(self, kind="xbox"):
        self.pads.choose(kind)
        return await self.settle()

    async def settle(self):
        """Return the changes since the last call."""
        await self.pads.work.done()
        changes, self.changes = self.changes, []
        return " ".join(changes)

    async def next_changes(self):
        async with asyncio.timeout(30):
            while not self.changes:
                await asyncio.sleep(0.01)
        return await self.settle()


@pytest.fixture
async def rig(monkeypatch):
    rig = Rig()
    monkeypatch.setattr(notify, "store", rig.stored.__setitem__)
    monkeypatch.setattr(notify, "unstore", rig.stored.pop)
    rig.start()
    return rig


@pytest.fixture
def warnings():
    with capture_logs() as entries:
        yield lambda: [entry["event"] for entry in entries if entry["log_level"] == "warning"]


def give_numbering(rig):
    """Only pads that the kernel numbers are paced, and kept by systemd."""

    class Numbering:
        placeholders = {}  # noqa: RUF012

        def __getattr__(self, name):
            return lambda *_: None

    rig.numbering = Numbering()
    rig.start()


async def test_pads_come_lowest_first_and_go_highest_first_even_while_open(rig):
    assert await rig.want(3) == "+xbox1 +xbox2 +xbox3"
    for made in rig.pads.pads:
        made.pad.is_open = True
    assert await rig.want(1) == "-xbox3 -xbox2"
    assert list(rig.stored) == ["xbox1"]


async def test_a_surplus_pad_lingers_and_stays_if_it_is_wanted_again(rig, monkeypatch):
    await rig.want(2)
    assert await rig.want(1, at_once=False) == ""
    assert await rig.want(2, at_once=False) == ""
    monkeypatch.setattr(virtual_pads, "LINGER", 0.05)
    rig.pads.want(Wanted(1))
    assert await rig.next_changes() == "-xbox2"


@pytest.fixture
async def clock(rig, monkeypatch):
    """Waits take no time, and show among the rig's changes."""
    sleep, now = asyncio.sleep, [0.0]

    async def wait(seconds):
        if seconds:
            now[0] += seconds
            rig.changes.append(f"{seconds:g}s")
        await sleep(0)

    for module in (virtual_pads, pace):
        monkeypatch.setattr(module, "now", lambda: now[0])
    monkeypatch.setattr(asyncio, "sleep", wait)
    give_numbering(rig)
    return now


@pytest.mark.parametrize(("takes", "pause"), [(0.125, "1s"), (0.5, "2s"), (3, "5s")])
async def test_a_slow_machine_gives_a_program_longer_for_each_pad(rig, clock, takes, pause):
    create = rig.xbox.create

    def create_slowly(seat):
        clock[0] += takes
        pad = create(seat)
        pad.is_open = True
        return pad

    rig.xbox.create = create_slowly
    assert await rig.want(3) == f"+xbox1 {pause} +xbox2 {pause} +xbox3"


async def test_changes_are_paced_only_while_a_program_may_be_watching(rig, clock):
    assert await rig.want(3) == "+xbox1 1s +xbox2 +xbox3"
    rig.pads.pads[0].pad.is_open = True
    assert await rig.reload("dualsense") == (
        "1s -xbox3 1s -xbox2 1s -xbox1 1s +dualsense1 1s +dualsense2 +dualsense3"
    )


async def test_a_pad_that_got_too_low_a_number_is_made_again(rig, monkeypatch):
    create, numbers = Target.create, iter([11, 10, 12])

    def create_numbered(target, seat):
        pad = create(target, seat)
        pad.nodes = [f"/input{seat}/event{next(numbers)}"]
        return pad

    monkeypatch.setattr(Target, "create", create_numbered)
    monkeypatch.setattr(virtual_pads, "ANNOUNCE_TIMEOUT", 0)
    assert await rig.want(2) == "+xbox1 +xbox2 -xbox2 +xbox2"


async def test_sensors_are_made_where_they_have_a_use_and_a_game_keeps_them(rig):
    assert await rig.want(3, motion=[2]) == "+xbox1 +xbox2 +xbox3 +motion2"
    pad = rig.pads.pads[1].pad
    pad.is_open = True
    assert await rig.want(3, motion=[3]) == "+motion3"
    pad.is_open = False
    pad.on_open_or_close()
    assert await rig.settle() == "-motion2"
    assert await rig.want(2) == "-motion3 -xbox3"


async def test_sensors_that_cannot_be_made_cost_nothing_else(rig, warnings):
    rig.motion.failures[1] = OSError(errno.ENOMEM, "no memory")
    assert await rig.want(2, motion=[1, 2]) == "+xbox1 +xbox2 +motion2"
    assert await rig.want(3, motion=[1, 2]) == "+xbox3"
    (warning,) = warnings()
    assert "no motion sensors can be made for seat 1 (no memory)" in warning
    assert rig.pads.usable
    rig.motion.failures.clear()
    assert await rig.reload() == "+motion1"


async def test_a_later_pad_falls_back_and_those_after_it_follow(rig):
    rig.xbox.failures[2] = OSError(errno.ENOMEM, "no memory")
    assert await rig.want(3) == "+xbox1 +uinput2 +uinput3"
    rig.start()
    assert await rig.want(3) == ""


async def test_a_later_pad_that_cannot_be_made_is_tried_again(rig, warnings, monkeypatch):
    monkeypatch.setattr(virtual_pads, "RETRY_FAILED_PAD", 0.2)
    rig.xbox.failures[2] = rig.uinput.failures[2] = OSError(errno.ENOMEM, "no memory")
    assert await rig.want(2, motion=[1]) == "+xbox1 +motion1"
    assert rig.pads.usable
    rig.xbox.failures.clear()
    assert await rig.next_changes() == "+xbox2"
    assert len([w for w in warnings() if "no virtual pad can be made for seat 2" in w]) == 1
    assert not any("modprobe" in warning or "simpler" in warning for warning in warnings())


async def test_without_a_first_pad_nothing_is_hidden_until_a_reload(rig):
    rig.xbox.is_missing = rig.uinput.is_missing = True
    assert (await rig.want(1), rig.pads.usable) == ("", False)
    rig.xbox.is_missing = False
    assert (await rig.reload(), rig.pads.usable) == ("+xbox1", True)


async def test_an_absent_helper_is_waited_for_and_causes_no_fallback(rig, monkeypatch):
    monkeypatch.setattr(virtual_pads, "RETRY", 0.2)
    rig.xbox.failures[1] = HelperAway()
    assert (await rig.want(1), rig.pads.usable) == ("", True)
    rig.xbox.failures.clear()
    assert await rig.next_changes() == "+xbox1"


@pytest.mark.parametrize("restart", [False, True])
async def test_a_reload_replaces_fallback_pads_only_once_the_cause_has_gone(rig, restart):
    rig.xbox.is_missing = True
    assert await rig.want(2) == "+uinput1 +uinput2"
    if restart:
        rig.start()
        await rig.want(2)
    assert await rig.reload() == ""
    rig.xbox.is_missing = False
    assert await rig.reload() == "-uinput2 -uinput1 +xbox1 +xbox2"


async def test_a_failure_that_no_check_foresees_is_not_tried_again_under_a_game(rig):
    rig.dualsense.failures[1] = OSError(errno.ETIMEDOUT, "its driver did not bind")
    await rig.reload("dualsense")
    assert await rig.want(1) == "+xbox1"
    assert await rig.reload("dualsense") == ""
    rig.start("dualsense")
    assert await rig.want(1) == ""


async def test_a_restart_keeps_the_pads_and_finishes_a_change_of_kind(rig):
    await rig.want(2, motion=[2])
    rig.start()
    assert await rig.want(2, motion=[2]) == ""
    rig.start("dualsense")
    assert await rig.want(2) == "-motion2 -xbox2 -xbox1 +dualsense1 +dualsense2"


@pytest.mark.parametrize(("kept", "warns"), [(0, True), (1, False), (None, False)])
async def test_the_journal_says_if_systemd_does_not_keep_a_pad(
    rig, warnings, monkeypatch, kept, warns
):
    asked = asyncio.Event()

    async def count_kept(unit):
        asked.set()
        return kept

    monkeypatch.setenv("NOTIFY_SOCKET", "/nonexistent")
    monkeypatch.setattr(store, "count_kept", count_kept)
    give_numbering(rig)
    await rig.want(1)
    await asyncio.wait_for(asked.wait(), 30)
    assert any(store.NOT_KEPT in warning for warning in warnings()) == warns


async def test_pads_have_all_spares_only_while_a_pad_needs_more_than_share(rig):
    assert await rig.want_spares(1) == "+xbox1"
    assert await rig.want_spares(1, 6) == "-xbox1 +large1 +large2"
    assert await rig.want_spares(1, 0) == "-large2 -large1 +xbox1 +xbox2"


async def swap_spares_onto_an_open_plain_pad(rig):
    """Return the changes that it makes."""
    await rig.want_spares(0, 0)
    rig.set_open(True)
    assert await rig.want_spares(0, 0, 6) == "+large3"
    rig.set_open(True)
    return await rig.want_spares(6, 0, 0)


async def test_a_swap_unplugs_no_open_pad_and_its_spares_come_once_they_are_closed(rig):
    assert await swap_spares_onto_an_open_plain_pad(rig) == ""
    rig.set_open(False)
    assert await rig.settle() == "-large3 -xbox2 -xbox1 +large1 +large2 +large3"


async def test_pressing_a_spare_that_is_missing_makes_that_pad_again_and_no_other(rig):
    await swap_spares_onto_an_open_plain_pad(rig)
    rig.pads.spare_pressed(2)
    assert await rig.settle() == ""
    rig.pads.spare_pressed(1)
    assert await rig.settle() == "-xbox1 +large1"
    assert [made.seat for made in rig.pads.pads] == [1, 2, 3]
    rig.pads.spare_pressed(1)
    assert await rig.settle() == ""


async def test_pads_that_udev_lists_by_age_are_made_again_from_that_seat_on(rig):
    rig.xbox.sorts_by_seat = False
    await swap_spares_onto_an_open_plain_pad(rig)
    await rig.want_spares(0, 6, 0)
    rig.pads.spare_pressed(2)
    assert await rig.settle() == "-large3 -xbox2 +large2 +large3"


@pytest.mark.parametrize("comes_back", [True, False])
async def test_a_gap_keeps_its_sensors_and_is_closed_or_cleared(rig, monkeypatch, comes_back):
    monkeypatch.setattr(virtual_pads, "RETRY_FAILED_PAD", 0.01)
    await rig.want(2, motion=[1])
    rig.set_open(True)
    rig.pads.want(Wanted(2, frozenset([1]), spares=(6, 0), highest_spare=6))
    rig.xbox.with_spares.failures[1] = rig.uinput.failures[1] = OSError(errno.ENOMEM, "no memory")
    rig.pads.spare_pressed(1)
    assert await rig.settle() == "-xbox1"
    if comes_back:
        rig.xbox.with_spares.failures.clear()
        assert await rig.next_changes() == "+large1"
    else:
        assert await rig.want(0) == "-motion1 -xbox2"


async def test_a_restart_keeps_open_pads_with_or_without_spares(rig):
    await rig.want_spares(0)
    rig.set_open(True)
    await rig.want_spares(0, 6)
    rig.start()
    assert [made.has_all_spares for made in rig.pads.pads] == [False, True]
    rig.set_open(True)
    assert await rig.want_spares(6, 6) == ""


async def test_a_kind_that_cannot_have_all_spares_is_not_made_again_for_them(rig):
    await rig.reload("dualsense")
    assert [await rig.want_spares(0), await rig.want_spares(6)] == ["+dualsense1", ""]
