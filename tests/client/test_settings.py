"""What clients learn of the config, and what a reload does to devices."""

from padseatd.client import Button, Gestures
from padseatd.devices.hardware.models import MODELS
from tests.client.couch import tapped
from tests.devices.catalogue import changed

SCREEN = (["select", "guide"], 2)


async def test_clients_follow_the_gestures(daemon, client):
    assert client.snapshot.gestures == Gestures(
        ["south", "start"], ["start"], 2, ["select"], 5, *SCREEN
    )
    events = client.events()
    daemon.configure('[gestures]\njoin = "east"\nleave = []\ntake_over_hold = "500ms"')
    event = await anext(events)
    assert event.event == "SettingsChanged"
    assert client.snapshot.gestures == Gestures(["east"], ["start"], 0.5, [], 5, *SCREEN)


async def test_each_device_that_cannot_join_has_its_cause(daemon, client):
    daemon.configure('[devices]\nexempt = ["Mine"]')
    odd = {"name": "Odd Pad", "vendor": 0x1234, "product": 0x5678}
    devices = {
        None: daemon.plug(),
        "not-a-pad": daemon.plug("mouse"),
        "exempt": daemon.plug(changed(MODELS["xbox360"], name="Mine")),
        "left-alone": daemon.plug(changed(MODELS["xbox360"], vendor=0x28DE, product=0x11FF)),
        "unmapped": daemon.plug(changed(MODELS["snes"], **odd)),
        "closed": daemon.plug("keyboard"),
        "disabled": daemon.plug(),
        "grabbed": daemon.plug(grabbed_elsewhere=True),
    }
    await client.set_enabled(devices["disabled"].id, False)
    listed = await client.list_devices()
    assert [(d.id, d.cause) for d in listed] == [(d.id, cause) for cause, d in devices.items()]
    assert all(d.eligible == (d.cause is None) == (d.note is None) for d in listed)


def test_a_seated_pad_that_a_reload_exempts_plays_on_until_it_leaves(daemon, couch):
    pad = daemon.join()
    daemon.configure('[devices]\nexempt = ["045e:028e"]')
    couch.forget()
    pad.tap(Button.EAST)
    assert couch.edges(1) == tapped(Button.EAST)
    couch.do(couch.client.leave(1))
    couch.until(lambda state: state.devices[0].cause == "exempt")
