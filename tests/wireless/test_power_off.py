"""Switching pads off, on request and when they lie unused."""

from padseatd.client import Button
from tests.waiting import eventually

ONE, TWO, THREE = (f"a0:ab:51:00:00:0{n}" for n in (1, 2, 3))
MINUTE = 60


def joined(bluez, address, **options):
    remote = bluez.paired(address, "dualsense", **options)
    remote.pads[0].tap(Button.SOUTH)
    return remote


def warnings(daemon):
    return daemon.log.count("PowerOffSoon: ")


def lie_until_warned(daemon):
    before = warnings(daemon)
    daemon.advance(0)
    daemon.advance(14.6 * MINUTE)
    eventually(lambda: warnings(daemon) > before)


def test_the_seat_is_kept_nothing_is_paused_and_the_pad_returns(daemon, bluez, ctl):
    daemon.configure("pause_on_loss = true")
    remote = joined(bluez, ONE)
    before = daemon.virtual_pad_events(1)
    assert ctl("power-off", 1) == (0, "", "")
    seat = daemon.snapshot.seat(1)
    assert (seat.link, seat.returns_by) == ("lost", "wake")
    assert seat.problem == "DualSense Wireless Controller was switched off"
    assert daemon.virtual_pad_events(1) == before
    assert bluez.calls == ["Disconnect"]
    assert "was switched off" in ctl("power-off", 1).err
    bluez.wake(remote)
    assert daemon.snapshot.seat(1).player == seat.player
    bluez.sleep(remote)
    assert daemon.snapshot.seat(1).problem.endswith("is lost")


def test_both_joy_cons_go_and_all_means_every_bluetooth_pad(daemon, bluez, ctl):
    halves = [bluez.paired(ONE, "joy-con-left"), bluez.paired(TWO, "joy-con-right")]
    daemon.pair(*(half.pads[0] for half in halves))
    wired, unseated = daemon.join(), bluez.paired(THREE, "dualsense")
    assert ctl("power-off", 1).status == 0
    assert [device.id for device in daemon.snapshot.devices] == [wired.id, unseated.pads[0].id]
    for half in halves:
        bluez.wake(half)
    assert daemon.snapshot.seat(1).link == "connected"
    assert ctl("power-off", "--all").status == 0
    assert [device.id for device in daemon.snapshot.devices] == [wired.id]


def test_each_pad_that_cannot_go_off_is_told_why(daemon, bluez, ctl):
    daemon.join()
    joined(bluez, ONE, Trusted=False)
    joined(bluez, TWO).restless = True
    for seat, cause in {1: "only link", 2: "not trusted", 3: "came back", 4: "is empty"}.items():
        result = ctl("power-off", seat)
        assert result.status == 1 and cause in result.err
    assert bluez.calls == ["Disconnect"]
    bluez.adapter["Powered"] = False
    assert "adapter is switched off" in ctl("power-off", "--all").err
    bluez.adapter = {}
    assert "no Bluetooth adapter" in ctl("power-off", 3).err


def test_without_bluez_the_commands_say_so_and_a_pad_is_not_warned(daemon, ctl):
    daemon.join("dualsense", serial=ONE)
    for command in (["power-off", 1], ["power-off", "--all"], ["pair"], ["pair", "--forget"]):
        result = ctl(*command)
        assert result.status == 1 and "BlueZ is not running" in result.err
    daemon.advance(20 * MINUTE)
    eventually(lambda: "cannot be switched off" in daemon.log)
    assert not warnings(daemon)


def test_a_low_energy_pad_is_let_in_after_its_time_and_after_a_crash(daemon, bluez, ctl):
    remote = joined(bluez, ONE, low_energy=True)
    assert ctl("power-off", 1).status == 0
    assert bluez.calls == ["Trusted=False", "Disconnect", "Trusted=True"]
    daemon.advance(MINUTE)
    eventually(lambda: bluez.calls[-1] == "Connect")
    eventually(lambda: not any(daemon.directory.glob("unfinished/*")))
    bluez.wake(remote)
    assert ctl("power-off", 1).status == 0
    daemon.kill()
    remote.values["Trusted"] = False  # As if the power had failed at the worst moment.
    daemon.start()
    eventually(lambda: bluez.calls[-1] == "Connect")
    assert remote.values["Trusted"]


def test_an_unused_pad_is_warned_kept_on_by_a_press_and_then_goes_off(daemon, bluez):
    remote = joined(bluez, ONE)
    lie_until_warned(daemon)
    remote.pads[0].tap(Button.EAST)
    daemon.advance(MINUTE)
    lie_until_warned(daemon)
    assert not bluez.calls
    daemon.advance(31)
    eventually(lambda: daemon.snapshot.seat(1).link == "lost")
    assert "because nobody used it" in daemon.log


def test_only_pads_on_battery_go_off_and_they_need_no_seat(daemon, bluez):
    charging, cabled, unseated = (bluez.paired(own, "dualsense") for own in (ONE, TWO, THREE))
    charging.pads[0].set_battery(50, charging=True)
    daemon.plug("dualsense-usb", serial=cabled.address)
    lie_until_warned(daemon)
    daemon.advance(31)
    eventually(lambda: not unseated.pads)
    assert (warnings(daemon), bluez.calls) == (1, ["Disconnect"])


def test_a_pad_that_comes_back_by_itself_is_left_on_until_it_is_used(daemon, bluez):
    remote = joined(bluez, ONE)
    remote.restless = True
    lie_until_warned(daemon)
    daemon.advance(31)
    eventually(lambda: "came back by itself" in daemon.log)
    for _ in range(3):
        daemon.advance(20 * MINUTE)
    assert (warnings(daemon), bluez.calls) == (1, ["Disconnect"])
    remote.pads[0].tap(Button.EAST)
    lie_until_warned(daemon)
