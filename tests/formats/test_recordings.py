import io
import json
import socket
from dataclasses import replace

import pytest

from padseatd import errors
from padseatd.client import FrameClient
from padseatd.devices.node import Description, Node, Range
from padseatd.formats.replay import replay
from padseatd.protocol.input_event import EV_ABS, EV_KEY
from padseatd.protocol.pad import Axis, Button
from padseatd.protocol.stream_record import RECORD
from padseatd.testing import SimulatedDaemon
from tests.devices.catalogue import PADS
from tests.waiting import DEADLINE, eventually

ANN, BEN = "a8:c9:fb:ab:65:87", "a8:c9:fb:ab:65:88"
QUICK_HOLDS = "[gestures]\ntake_over_hold = 0.2\nleave_hold = 0.2\n"


class Studio:
    def __init__(self, daemon, seats):
        self.daemon, self.client, self.pads = daemon, seats.client, []
        self.call = lambda work: seats.submit(work).result()

    def plug(self, *model, **details):
        self.pads.append(self.daemon.plug(*model, **details))
        return self.pads[-1]

    def join(self, *model, **details):
        self.plug(*model, **details).tap(Button.SOUTH)
        return self.pads[-1]

    def wait_for_links(self, *links):
        def now():
            return tuple(seat.link for seat in self.daemon.snapshot.seats[: len(links)])

        eventually(lambda: now() == links, now)

    def start(self):
        self.channel = self.call(self.client.open_recording())
        self.channel.settimeout(DEADLINE)
        self.events = self.client.events()

    def stop(self):
        """Replay the recording, and hold it against what a client saw."""
        with self.channel, self.channel.makefile("rb") as file:
            self.channel.shutdown(socket.SHUT_WR)
            self.data = file.read()
        self.lines = [json.loads(line) for line in self.data.splitlines()]
        result, live = replay(io.BytesIO(self.data)), self.call(self.client.fetch_snapshot())
        seen = [(e.revision, e.event, e.seat or 0, e.reason) for e in self.events.take_all()]
        assert [(e.revision, e.name, e.seat, e.details["reason"]) for _, e in result.events] == seen
        assert result.agrees
        seats = [(s["link"], s["device"] or None) for s in result.snapshot["seats"]]
        assert seats == [(seat.link, seat.device) for seat in live.seats]
        return [(event.name, event.seat) for _, event in result.events if event.seat]

    def of_type(self, kind):
        return [line for line in self.lines if line["type"] == kind]


@pytest.fixture(scope="module")
def daemon():
    with SimulatedDaemon() as daemon:
        yield daemon


@pytest.fixture
def studio(daemon):
    with FrameClient(daemon.address) as seats:
        studio = Studio(daemon, seats)
        yield studio
        studio.call(seats.client.reset(force=True))
    present = {device.id for device in daemon.snapshot.devices}
    for pad in studio.pads:
        if pad.id in present:
            pad.unplug()
    daemon.configure("")
    assert "Traceback" not in daemon.log


def test_joins_losses_and_calls_replay_alike(studio):
    studio.start()
    ann, ben = studio.join("dualsense", serial=ANN), studio.join("snes")
    ann.move(Axis.LEFT_X, 1)
    ann.set_battery(10)
    eventually(lambda: studio.daemon.snapshot.seat(1).battery == 10)
    ben.unplug()
    ann.unplug()
    studio.plug("dualsense", serial=ANN.upper())
    studio.join("snes")
    studio.call(studio.client.swap(1, 3))
    with pytest.raises(errors.SeatEmpty):
        studio.call(studio.client.leave(4))
    studio.call(studio.client.drop_out(2))
    assert studio.stop()[:7] == [
        *[("PlayerJoined", 1), ("LeadChanged", 1), ("PlayerJoined", 2), ("BatteryLow", 1)],
        *[("DeviceLost", 2), ("DeviceLost", 1), ("DeviceRegained", 1)],
    ]


def test_a_new_order_of_players_who_joined_on_record_replays(studio):
    studio.start()
    studio.join("dualsense", serial=ANN), studio.join("snes")
    studio.wait_for_links("connected", "connected")
    studio.call(studio.client.reorder([studio.daemon.snapshot.seat(2).player]))
    assert studio.stop()[-1] == ("SeatsSwapped", 1)


def test_a_take_over_replays_though_the_recording_ends_on_it(studio):
    studio.daemon.configure(QUICK_HOLDS)
    studio.join(), studio.join("dualsense").unplug()
    studio.start()
    studio.plug("snes").press(Button.START | Button.DPAD_RIGHT)
    studio.wait_for_links("connected", "connected")
    assert studio.stop() == [("DeviceRegained", 2)]


def test_a_recording_starts_with_the_players_who_are_seated(studio):
    studio.daemon.configure(QUICK_HOLDS)
    _, second = studio.join(), studio.join()
    waiting = studio.plug(held=Button.SOUTH)
    studio.start()
    waiting.release(Button.SOUTH)
    second.press(Button.SELECT)
    studio.wait_for_links("connected", "empty")
    waiting.tap(Button.SOUTH)
    assert studio.stop() == [("PlayerLeft", 2), ("PlayerJoined", 2)]


def test_starting_a_recording_pushes_no_stick(studio):
    """An axis that has never reported reads zero, which on this pad is hard left."""
    studio.join("dualsense")
    studio.start()
    with studio.call(studio.client.open_input_socket(1)) as stream:
        stream.settimeout(DEADLINE)
        _, _, _, _, _, _, *axes = RECORD.unpack(stream.recv(RECORD.size))
    studio.stop()
    assert axes == [0] * 6


def test_a_release_that_the_kernel_dropped_still_joins(studio):
    pad = studio.plug()
    studio.start()
    pad.press(Button.SOUTH)
    pad.send([(0, 3, 0)])
    studio.wait_for_links("connected")
    assert studio.stop() == [("PlayerJoined", 1), ("LeadChanged", 1)]


def test_serials_pins_and_tokens_are_masked_and_still_match(studio):
    pin = '[[pin]]\nseat = 3\nserial = "{}"\n'
    studio.daemon.configure(pin.format(ANN))
    studio.join("dualsense", serial=BEN).unplug()
    session = studio.call(studio.client.open_session("Kart"))
    studio.start()
    studio.join("dualsense", serial="A8-C9-FB-AB-65-87", port="00:1a:7d:da:71:13")
    studio.plug("dualsense", serial=BEN)
    studio.daemon.configure(pin.format(ANN) + pin.format("08fec93"))
    with FrameClient(studio.daemon.address) as member:
        with pytest.raises(errors.BadToken):
            member.submit(member.client.attach_session(session.token.swapcase())).result()
        attached = member.submit(member.client.attach_session(session.token)).result()
        studio.call(session.set_options(hot_join=True, expire_after=5))
        member.submit(attached.detach()).result()
        studio.call(session.prepare())
        assert studio.stop() == [("PlayerJoined", 3), ("DeviceRegained", 1)]
    for secret in ("a8:c9", "a8-c9", "08fec93", "00:1a:7d", session.token.lower()):
        assert secret not in studio.data.decode().lower()
    (pinned,) = studio.lines[0]["settings"]["pins"]
    assert studio.of_type("pad")[0]["node"]["uniq"] == pinned["serial"]


def test_two_recordings_cannot_be_linked_by_a_serial(studio):
    studio.plug("dualsense", serial=ANN)
    masks = set()
    for _ in range(2):
        studio.start()
        studio.stop()
        masks.add(studio.of_type("pad")[0]["node"]["uniq"])
    assert len(masks) == 2


def test_pads_that_share_a_serial_are_noticed_at_the_same_point(studio):
    studio.start()
    twins = [studio.plug("dualsense", serial="a8:c9:fb:00:00:02") for _ in range(2)]
    for pad in twins:
        pad.tap(Button.SOUTH)
    assert ("PlayerJoined", 2) in studio.stop()


def test_a_keyboards_player_is_recorded_and_its_keys_are_not(studio):
    studio.daemon.configure("keyboard.always = true")
    keyboard = studio.plug("keyboard")
    studio.start()
    keyboard.tap_keys("p", "space", "w", "enter")
    studio.join()
    assert studio.stop() == [("PlayerJoined", 1), ("LeadChanged", 1), ("PlayerJoined", 2)]
    assert [line["events"] for line in studio.of_type("input")] == [[[1, 304, 1]], [[1, 304, 0]]]
    assert len(studio.of_type("pad")) == 1
    calls = [(line["name"], line["arguments"]) for line in studio.of_type("call")]
    assert calls[0] == ("join", {"device_id": keyboard.id, "key_set": ""})
    assert [name for name, _ in calls[1:]] == ["arrive"]


def test_the_keyboard_inside_a_pad_is_left_out(studio):
    node = replace(PADS["elite 2, with a keyboard"].node, uniq=ANN)
    pad = studio.plug(node, state=[(EV_KEY, 30, 1)])
    studio.start()
    pad.tap_keys("p", "enter", "f13")
    pad.send([(4, 4, 0x70013), (EV_KEY, 25, 1), (EV_KEY, 158, 1), (EV_ABS, 0, 9)])
    pad.tap(Button.SOUTH)
    studio.stop()
    frames = [line["events"] for line in studio.of_type("input")]
    assert frames == [[[1, 158, 1], [3, 0, 9]], [[1, 304, 1]], [[1, 304, 0]]]
    (start,) = studio.of_type("pad")
    assert {code for kind, code, _ in start["state"] if kind == EV_KEY and code < 256} == {158, 172}


def test_only_two_recordings_run_at_once(studio):
    with studio.call(studio.client.open_recording()):
        studio.start()
        with pytest.raises(errors.LimitExceeded):
            studio.call(studio.client.open_recording())
        studio.stop()


def joy_con(side, product, keys, axes):
    ranges = tuple((code, Range(-32767, 32767)) for code in axes)
    keys = frozenset([*keys, 310, 311, 312, 313])
    description = Description(f"Joy-Con ({side})", 5, 0x57E, product, keys=keys, ranges=ranges)
    return Node("", "", description, driver="nintendo")


LEFT = joy_con("L", 0x2006, [309, 314, 317, 544, 545, 546, 547], [0, 1])
RIGHT = joy_con("R", 0x2007, [304, 305, 307, 308, 315, 316, 318], [3, 4])


def test_a_pair_of_joy_cons_replays_with_its_gestures_and_its_return(studio):
    studio.daemon.configure(QUICK_HOLDS)
    left, right = studio.plug(LEFT, serial=ANN), studio.plug(RIGHT, serial=BEN)
    left.send([(EV_KEY, 310, 1)])
    right.send([(EV_KEY, 311, 1)])
    studio.start()
    right.send([(EV_KEY, 311, 0), (EV_KEY, 315, 1)])
    left.send([(EV_KEY, 310, 0), (EV_KEY, 547, 1)])
    studio.wait_for_links("empty", "connected")
    studio.pads.remove(left)
    left.unplug()
    studio.plug(LEFT, serial=ANN)
    right.send([(EV_KEY, 315, 0), (EV_KEY, 310, 1), (EV_KEY, 312, 1)])
    story = [name for name, seat in studio.stop() if seat == 2 and name != "LeadChanged"]
    assert story == ["PlayerJoined", "DeviceLost", "DeviceRegained", "DeviceAssigned"]
