"""A pad's nodes, bindings, hiding and grab stay in step with the roster."""

import pytest

from padseatd import errors
from padseatd.client import Axis, Button
from padseatd.devices.hardware.models import MODELS
from padseatd.devices.layouts import sdl_mapping
from padseatd.devices.node import description_from_dict
from tests.waiting import eventually

A = "a8:c9:fb:00:00:0a"


def until_hidden(couch, pad):
    eventually(lambda: couch.hidden(pad) == sorted(pad.nodes), lambda: couch.hidden(pad))


def test_a_pad_with_parts_is_one_hidden_device_from_arrival_to_departure(couch):
    pad = couch.add("dualsense", A)
    couch.until(lambda _: couch.device(pad).nodes == sorted(pad.nodes) and len(pad.nodes) > 3)
    until_hidden(couch, pad)
    couch.unplug(pad)
    couch.unplug(couch.add("mouse"))
    changes = [event.details["changes"] for event in couch.events("DevicesChanged")]
    assert {d["kind"] for c in changes for d in c.get("devices", ())} == {"gamepad", "mouse"}


def test_exempting_a_pad_by_reload_opens_it_and_the_reverse_hides_it(couch):
    pad = couch.add("dualsense", A)
    until_hidden(couch, pad)
    couch.configure('devices.exempt = ["054C:0CE6"]')
    eventually(lambda: couch.hidden(pad) == [])
    couch.configure("")
    until_hidden(couch, pad)


def test_a_seated_pad_is_exempted_only_once_it_is_free(couch):
    pad = couch.join(couch.add("dualsense", A), 1)
    couch.configure('devices.exempt = ["054C:0CE6"]')
    couch.drives(pad, 1)
    until_hidden(couch, pad)
    couch.do(couch.client.leave(1))
    eventually(lambda: couch.hidden(pad) == [])
    couch.until(lambda _: couch.device(pad).cause == "exempt")


def test_a_new_mapping_keeps_a_pad_with_parts_in_its_locked_seat(couch):
    pad = couch.join(couch.add("dualsense", A), 1)
    couch.until(lambda _: len(couch.device(pad).nodes) > 3)
    session = couch.do(couch.client.open_session("game"))
    couch.do(session.prepare())
    description = description_from_dict(couch.do(couch.client.describe(pad.id)))
    guid = sdl_mapping.guid_of(description).hex()
    couch.forget()
    for west, north in ("yx", "xy", "yx"):
        couch.do(couch.client.save_mapping(f"{guid},Mine,a:b0,start:b9,{west}:b3,{north}:b2,"))
    pad.press(Button.WEST)
    eventually(lambda: couch.input(1).buttons == Button.NORTH)
    assert couch.story() == []
    couch.do(session.activate())


def test_a_pad_is_grabbed_only_once_its_stick_is_at_rest(couch):
    """Or a game that had it open before would be left with the stick pushed."""
    pushed, other = couch.add(), couch.add()
    couch.virtual(1)
    pushed.move(Axis.LEFT_X, 1)
    couch.join(pushed, 1)
    couch.join(other, 2)
    eventually(lambda: couch.is_grabbed(other))
    assert not couch.is_grabbed(pushed)
    pushed.move(Axis.LEFT_X, 0)
    eventually(lambda: couch.is_grabbed(pushed))


@pytest.mark.parametrize("config", ["", 'devices.adopt = "*"'])
@pytest.mark.parametrize("vendor", [0x045E, 0x1209])
def test_a_keyboard_with_a_pads_controls_is_neither_hidden_nor_grabbed(couch, config, vendor):
    couch.configure(config)
    keys = MODELS["xbox360"].description.keys | MODELS["keyboard"].description.keys
    both = couch.add(keys=keys, vendor=vendor)
    for down in (1, 0):
        both.send([(1, 304, down)])
    until_hidden(couch, couch.join(couch.add(), 1))
    assert (couch.device(both).kind, couch.device(both).managed) == ("keyboard", False)
    assert (couch.hidden(both), couch.is_grabbed(both)) == ([], False)


def test_a_captured_pads_seat_is_not_available(couch):
    pad = couch.join(couch.add(), 1)
    session = couch.do(couch.client.open_session("game"))
    with couch.do(couch.client.open_raw_input(pad.id)):
        seat = couch.do(couch.client.fetch_snapshot()).seat(1)
        assert (seat.link, seat.available) == ("connected", False)
        eventually(lambda: not couch.input(1).available)
        with pytest.raises(errors.SeatsNotReady, match="reads the pad raw"):
            couch.do(session.prepare())
    couch.until(lambda state: state.seat(1).available)
    couch.drives(pad, 1)
    couch.do(session.prepare())


def test_capturing_one_pad_leaves_anothers_join_press_alone(couch):
    captured, joining, witness = couch.add(), couch.add(), couch.add()
    joining.press(Button.SOUTH)
    couch.join(witness, 1)
    with couch.do(couch.client.open_raw_input(captured.id)):
        joining.release(Button.SOUTH)
        couch.until_seated(joining, 2)
