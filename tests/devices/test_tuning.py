"""`[[pad]]` entries, from the config's text to the decoder's output."""

import math
from dataclasses import replace

import pytest

from padseatd.config.load import load
from padseatd.devices.layouts.spares import with_spares
from padseatd.protocol.input_event import EV_ABS
from tests.devices.bench import Bench
from tests.devices.catalogue import PADS, changed, codes, judge

XBOX, DUALSENSE = PADS["xbox 360"].node, PADS["dualsense"].node


@pytest.fixture
def tuned(tmp_path):
    def tuned(text, node=XBOX):
        (tmp_path / "config.toml").write_text(f'[[pad]]\nmatch = "*"\n{text}')
        config = load(tmp_path / "config.toml")
        tuning, keys = config.tuning_for(node), node.description.keys
        layout = with_spares(judge(node).layout, node.description)
        return Bench(node, tuning.apply(layout, keys, config.gestures.join))

    return tuned


def stick(bench, x, y):
    state = bench.send([(EV_ABS, 0, x), (EV_ABS, 1, y)])
    return state.get("left_x", 0), state.get("left_y", 0)


def test_a_dead_zone_is_round_and_keeps_direction_and_full_travel(tuned):
    bench = tuned("left_dead_zone = 25")
    assert [stick(bench, *at) for at in ((8000, 0), (-5700, 5700))] == [(0, 0)] * 2
    x, y = stick(bench, 6000, -8000)
    assert (round(math.hypot(x, y)), round(x / y, 2)) == (2412, -0.75)
    assert [stick(bench, *at) for at in ((32767, 0), (0, -32768))] == [(32767, 0), (0, -32768)]
    assert stick(bench, 32767, 32767) == (32767, 32767)
    assert stick(bench, 0, 0) == (0, 0)
    assert bench.axis(3, 500) == {"right_x": 500}


def test_drift_within_a_dead_zone_makes_no_frame_and_is_rest(tuned):
    bench = tuned("dead_zone = 45", DUALSENSE)
    assert [bench.axis(code, 180) for code in (0, 3)] == [{}] * 2
    assert (bench.decoder.frames, bench.decoder.is_at_rest) == (0, True)
    assert bench.axis(2, 255) == {"left_trigger": 32767}


def test_an_inverted_axis_runs_the_other_way(tuned):
    bench = tuned('invert = "right_y"\ndead_zone = 10', DUALSENSE)
    states = [bench.axis(4, value) for value in (0, 255, 128)]
    assert states == [{"right_y": 32767}, {"right_y": -32768}, {}]
    n64 = tuned('invert = "right_y"', PADS["n64 pad for the switch"].node)
    assert n64.tap(314) == {"right_y": 32767}


def test_by_nintendos_letters_a_is_south_and_x_is_west(tuned):
    bench = tuned("nintendo_letters = true", PADS["switch pro"].node)
    taps = [[*bench.tap(code)] for code in (305, 304, 307, 308)]
    assert taps == [["south"], ["east"], ["west"], ["north"]]


def test_any_button_acts_as_any_other_or_as_none(tuned):
    moves = 'west = "north"\nnorth = "west"\nguide = "none"\nselect = "left_trigger"'
    bench = tuned(f'[pad.buttons]\n{moves}\nright_trigger = "east"\ndpad_up = "left_stick_up"')
    assert [*map(bench.tap, (307, 308, 316))] == [{"north": True}, {"west": True}, {}]
    assert bench.tap(314) == {"left_trigger": 32767}
    assert [bench.axis(5, 255), bench.axis(5, 0)] == [{"east": True}, {}]
    assert bench.axis(17, -1) == {"left_y": -32768}


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("paddle1", 708),
        ("paddle1", 549),
        ("BTN_TRIGGER_HAPPY5", 708),
        ("708", 708),
        ("spare2", 708),
    ],
)
def test_a_paddle_and_its_button_hold_it_down_together(tuned, name, code):
    elite = changed(XBOX, keys=XBOX.description.keys | codes(str(code)))
    bench = tuned(f'buttons.{name} = "south"', elite)
    states = [bench.key(code), bench.key(304), bench.key(code, 0), bench.key(304, 0)]
    assert states == [{"south": True}] * 3 + [{}]


def test_a_button_can_be_put_on_a_spare(tuned):
    assert tuned('buttons.guide = "spare9"').tap(316) == {"spare9": True}


def test_arrows_that_are_moved_to_spares_no_longer_need_those_for_opposites(tuned):
    moves = 'buttons = { dpad_left = "spare11", dpad_right = "spare12" }'
    bench = tuned(moves, PADS["dualshock 3"].node)
    assert [*bench.send([(1, 546, 1), (1, 547, 1)])] == ["spare11", "spare12"]
    jump = [(1, 546, 0), (1, 547, 0), (1, 544, 1), (1, 545, 1)]
    assert [*bench.send(jump)] == ["dpad_up", "dpad_down", "spare6", "spare7"]


def test_spares_can_be_dropped_and_those_that_were_moved_stay(tuned):
    bench = tuned('spares = false\nbuttons.spare7 = "guide"', PADS["usb snes pad"].node)
    assert [bench.tap(294), bench.tap(295)] == [{}, {"guide": True}]


def test_no_entry_takes_away_every_join_button(tuned):
    bench = tuned('dead_zone = 20\nbuttons = { south = "none", start = "east" }')
    assert [bench.tap(304), bench.axis(0, 3000)] == [{"south": True}, {}]


def test_a_later_entry_changes_only_what_it_names_and_only_for_its_pads(tuned):
    text = 'dead_zone = 20\n[[pad]]\nmatch = "A8-C9-FB-00-00-01"\nleft_dead_zone = 0'
    own, other = tuned(text, replace(XBOX, uniq="a8:c9:fb:00:00:01")), tuned(text)
    assert [b.send([(EV_ABS, 0, 99), (EV_ABS, 3, 99)]) for b in (own, other)] == [
        {"left_x": 99},
        {},
    ]
