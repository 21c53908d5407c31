"""An untouched pad shows nothing pressed, whatever its layout's source."""

from dataclasses import replace

import pytest

from padseatd.config.schema import Config
from padseatd.daemon import bindings
from padseatd.devices.layouts.rest import SURE, Rests
from padseatd.devices.layouts.spares import with_spares
from padseatd.devices.node import Range
from padseatd.protocol.input_event import EV_ABS
from tests.devices.bench import Bench
from tests.devices.catalogue import PADS, SONY_KEYS, XBOX_KEYS, device, judge

CENTRED = dict.fromkeys(range(6), 128)
UNKNOWN = device("Acme Pad", keys=XBOX_KEYS, axes="0-5")
MINE = "03000000341200007856000001000000,Mine,a:b0,"


def fitted(node, *looks, mapping=""):
    rests, layout = Rests(), judge(node, mapping).layout
    for positions in looks:
        rests.look(positions, node.description)
    bench = Bench(node, rests.fit(layout))
    assert bench.send([(EV_ABS, *axis) for axis in looks[-1].items()]) == {}
    return bench


@pytest.mark.parametrize(
    ("node", "mapping"),
    [(UNKNOWN, ""), (UNKNOWN, MINE + "lefttrigger:a2"), (replace(UNKNOWN, driver="sony"), "")],
)
def test_a_trigger_that_rests_in_the_middle_is_its_upper_half(node, mapping):
    bench = fitted(node, CENTRED, mapping=mapping)
    assert bench.axis(2, 255) == {"left_trigger": 32767}
    assert bench.axis(2, 0) == {}


@pytest.mark.parametrize(("last_key", "shown"), [(734, "spare32"), (735, "right_y")])
def test_a_stick_in_a_corner_stays_a_stick_if_no_spares_are_left_for_it(last_key, shown):
    node = device("Acme Pad", keys=f"{XBOX_KEYS} 712-{last_key}", axes="0-5")
    rests, positions = Rests(), dict.fromkeys(range(6), 0) | {0: 128, 1: 128}
    rests.look(positions, node.description)
    bench = Bench(node, bindings.fitted(judge(node).layout, node, rests, Config()))
    bench.send([(EV_ABS, *axis) for axis in positions.items()])
    assert bench.axis(4, 255).get(shown, 0) > 0


def test_so_is_a_button_on_such_an_axis():
    assert fitted(UNKNOWN, CENTRED, mapping=MINE + "dpdown:a1").axis(1, 255) == {"dpad_down": True}


def test_a_convention_takes_its_next_choice_of_trigger():
    node = device("Acme Pad", keys=SONY_KEYS, ranges={"0-5": Range(-1408, 1408)})
    bench = fitted(node, dict.fromkeys(range(6), 0))
    assert [bench.tap(312), bench.axis(2, 1408)] == [{"left_trigger": 32767}, {}]


def test_triggers_that_rest_at_their_ends_run_the_other_way():
    bench = fitted(UNKNOWN, CENTRED | {2: 255, 5: 255})
    assert bench.axis(5, 0) == {"right_trigger": 32767}


@pytest.mark.parametrize(("stick", "triggers"), [((2, 5), (3, 4)), ((2, 3), (4, 5))])
def test_a_guess_takes_its_stick_and_its_triggers_from_where_the_axes_rest(stick, triggers):
    bench = fitted(UNKNOWN, CENTRED | dict.fromkeys(triggers, 0))
    pushed = [[*bench.axis(code, 255)] for code in (*stick, *triggers)]
    assert pushed[-1] == ["right_x", "right_y", "left_trigger", "right_trigger"]
    assert [len(held) for held in pushed] == [1, 2, 3, 4]
    assert (pushed[0], pushed[2][-1]) == (["right_x"], "left_trigger")


@pytest.mark.parametrize("codes", [(0, 1, 2, 3), (0, 1, 3, 5), (2, 3, 4, 5)])
def test_a_guess_takes_four_axes_that_rest_in_the_middle_for_two_sticks(codes):
    node = device("Acme Pad", keys=SONY_KEYS, axes=" ".join(map(str, codes)))
    bench = fitted(node, dict.fromkeys(codes, 128))
    assert [bench.tap(312), bench.tap(313)] == [{"left_trigger": 32767}, {"right_trigger": 32767}]
    for code, target in zip(codes, ("left_x", "left_y", "right_x", "right_y"), strict=True):
        assert [bench.axis(code, 0), bench.axis(code, 128)] == [{target: -32768}, {}]


@pytest.mark.parametrize("code", [6, 18])
@pytest.mark.parametrize(
    ("rest", "ends"), [(30, [255]), (105, [0, 255]), (150, [0, 255]), (225, [0])]
)
def test_an_unused_axis_has_its_spares_wherever_it_rests(code, rest, ends):
    node = device("Acme Pad", keys=XBOX_KEYS, ranges={f"0-1 {code}": Range(0, 255)})
    rests = Rests()
    rests.look({0: 128, 1: 128, code: rest}, node.description)
    bench = Bench(node, with_spares(judge(node).layout, node.description, rests.is_clear_of))
    assert bench.axis(code, rest) == {}
    assert [end for end in (0, 255) if bench.axis(code, end)] == ends


@pytest.mark.parametrize("codes", [(2, 5), (3, 4)])
@pytest.mark.parametrize("span", [Range(0, 255), Range(-32767, 32767)])
def test_a_guess_takes_a_right_stick_that_rests_at_its_start_for_the_triggers(codes, span):
    node = device("Acme Pad", keys=SONY_KEYS, ranges={"0-1 {} {}".format(*codes): span})
    middle = (span.minimum + span.maximum + 1) // 2
    bench = fitted(node, {0: middle, 1: middle} | dict.fromkeys(codes, span.minimum))
    for code, target in zip(codes, ("left_trigger", "right_trigger"), strict=True):
        assert bench.axis(code, span.maximum) == {target: 32767}
        assert bench.axis(code, span.minimum) == {}


def test_a_right_stick_that_rests_in_a_corner_is_none():
    assert fitted(UNKNOWN, CENTRED | {2: 0, 5: 0, 3: 255, 4: 255}).axis(3, 0) == {}


def test_nor_is_a_guessed_left_stick_unless_it_was_only_held_there():
    at_rest = CENTRED | {2: 0, 5: 0}
    assert fitted(UNKNOWN, at_rest | {0: 255, 1: 255}).axis(0, 0) == {}
    assert fitted(UNKNOWN, at_rest | {0: 255, 1: 255}, at_rest).axis(0, 255) == {"left_x": 32767}


@pytest.mark.parametrize(
    ("node", "held"),
    [
        (UNKNOWN, {2: 255, 5: 0}),
        (PADS["dualsense"].node, {2: 128, 5: 0}),
        (PADS["dualsense"].node, {2: 255, 5: 255}),
    ],
)
def test_a_finger_on_a_trigger_changes_nothing(node, held):
    rests, layout = Rests(), judge(node).layout
    rests.look(CENTRED | held, node.description)
    assert (rests.fit(layout), rests.is_unsure(layout)) == (layout, False)


def test_triggers_that_were_only_held_get_their_travel_back():
    bench = fitted(UNKNOWN, CENTRED, CENTRED | {2: 0, 5: 0})
    assert bench.axis(2, 51) == {"left_trigger": 6553}


def test_the_watch_ends_and_one_pull_does_not_undo_it():
    rests, layout = Rests(), judge(UNKNOWN).layout
    unsure = []
    for _ in range(SURE):
        rests.look(CENTRED, UNKNOWN.description)
        unsure.append(rests.is_unsure(layout))
    assert unsure == [True] * (SURE - 1) + [False]
    fitted(UNKNOWN, CENTRED, CENTRED, CENTRED | {2: 0}, CENTRED)
