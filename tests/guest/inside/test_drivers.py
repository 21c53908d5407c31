"""A pad's nodes come one by one, and none is judged before its driver has made them all."""

import asyncio

import pytest

from padseatd.devices.hardware.kernel import KernelBackend
from tests.guest.rig import system
from tests.guest.rig.slow_udev import SlowUdev
from tests.guest.rig.system import Snoop
from tests.guest.rig.uhid import DualSense, SecurityKey

pytestmark = pytest.mark.usefixtures("alice")

A = "a8:c9:fb:00:00:0a"


@pytest.fixture(autouse=True)
def ready_to_hide(couch):
    couch.configure('virtual_pads = "always"')
    couch.virtual_pads()


def test_the_first_pad_after_boot_stays_hidden_while_its_driver_takes_over(couch):
    """hid-generic has the pad until udev has loaded the module."""
    system.run("modprobe -r hid-playstation && udevadm settle")
    snoop, udev = couch.keep(Snoop()), couch.keep(SlowUdev())
    cursor = system.journal_cursor()
    pad = couch.keep(DualSense(A))
    for _driver in ("hid-generic", "playstation"):
        udev.finish(udev.hold(pad.nodes[-1:]))
    couch.do(couch.client.reload())  # It judges all that it knows of, which is hidraw alone.
    couch.pull(udev)
    couch.until(lambda _: couch.id_of(pad))
    assert couch.hidden(pad) == sorted(pad.nodes)
    messages = [entry["MESSAGE"] for entry in system.journal(cursor)]
    assert ([m for m in messages if "letting go" in m], snoop.found) == ([], None)


def test_a_daemon_that_starts_between_a_pads_nodes_waits_for_the_rest(couch):
    async def probing_at_start(device):
        backend = KernelBackend(open_for_writing=None)
        backend.start(lambda group: None)
        backend.stop()
        return backend.is_probing(str(device.syspath))

    key = couch.keep(SecurityKey())
    system.run("udevadm settle")
    udev = couch.keep(SlowUdev())
    pad = couch.keep(DualSense(A))
    udev.finish(udev.hold(pad.nodes[-1:]))
    assert [asyncio.run(probing_at_start(device)) for device in (pad, key)] == [True, False]
    couch.pull(udev)
    assert not asyncio.run(probing_at_start(pad))
