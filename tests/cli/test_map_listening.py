"""How the wizard reads movements, without a daemon."""

import pytest

from padseatd.cli.wizard.listener import SETTLE, Listener
from padseatd.cli.wizard.questions import QUESTIONS, Questions
from padseatd.devices.layouts import sdl_mapping
from padseatd.devices.node import Description, Range

BYTE, WORD = Range(0, 255, 0, 15), Range(-32768, 32767, 16, 128)
PAD = Description(
    "Pad",
    *(3, 0x1234, 0x5678, 1),
    keys=frozenset(range(288, 292)),
    ranges=((0, BYTE), (1, BYTE), (2, WORD), (16, Range(-1, 1)), (17, Range(-1, 1))),
)


def axis(code, *values):
    return [[(3, code, value)] for value in values]


def key(code, *values):
    return [[(1, code, value)] for value in values]


def heard(listener, target, frames):
    """Every answer that the frames give, and the pause after them."""
    answers = []
    for frame in frames:
        listener.feed(frame, 0.0)
        answers.append(listener.take(target, 0.0))
    return list(filter(None, [*answers, listener.take(target, SETTLE)]))


@pytest.mark.parametrize(
    ("target", "code", "first", "values", "name"),
    [
        ("dpad_up", 17, 0, [-1, 0], "h0.1"),
        ("dpad_left", 16, 0, [-1, 0], "h0.8"),
        ("dpad_left", 0, 127, [0, 127], "-a0"),
        ("left_x", 0, 128, [170, 255, 200, 131], "+a0"),
        ("left_x", 2, 900, [-32768, -200], "-a2"),
        ("left_x", 0, 165, [255, 166], "+a0"),
        ("left_trigger", 0, 0, [30, 128, 255, 128, 0], "a0"),
        ("left_trigger", 0, 255, [200, 128, 0, 128, 255], "a0~"),
        ("left_trigger", 0, 128, [255, 128], "+a0"),
        ("left_trigger", 2, -32768, [0, 32767, 0, -32768], "a2"),
        ("left_shoulder", 0, 0, [128, 255, 128, 0], "a0"),
        # These read zero only because they have never reported.
        ("left_x", 0, 0, [130, 255, 128], "+a0"),
        ("left_x", 2, 0, [32767, 0], "+a2"),
        ("dpad_left", 0, 0, [0, 127], "-a0"),
        ("left_trigger", 0, 0, [255, 128], "+a0"),
        ("left_trigger", 2, 0, [-32000, 0, 32767, 0, -32768], "a2"),
        ("left_trigger", 2, 0, [-32768, 0], "-a2"),
    ],
)
def test_an_axis_is_named_by_where_it_rests_and_goes(target, code, first, values, name):
    assert heard(Listener(PAD, [(3, code, first)]), target, axis(code, *values)) == [name]


@pytest.mark.parametrize("first", [0, 128])
@pytest.mark.parametrize("target", ["south", "left_x", "left_trigger"])
def test_noise_and_a_first_report_are_no_answer(first, target):
    listener = Listener(PAD, [(3, 0, first)])
    assert heard(listener, target, axis(0, 128, 140, 110, 150, 127) + axis(2, 900, -3000)) == []


def test_a_first_report_that_comes_with_the_first_press_sets_the_rests():
    listener = Listener(PAD, [(3, 0, 0), (3, 1, 0), (3, 2, 0)])
    first = [(1, 289, 1), (3, 0, 128), (3, 1, 255), (3, 2, -32768)]
    assert heard(listener, "south", [first, *key(289, 0)]) == ["b1"]
    assert heard(listener, "left_trigger", axis(1, 0, 255)) == ["a1~"]
    assert heard(listener, "right_trigger", axis(2, 32767, -32768)) == ["a2"]


def test_a_trigger_may_pause_on_its_way_down():
    listener = Listener(PAD, [(3, 0, 0)])
    assert heard(listener, "left_trigger", axis(0, 20, 110)) == []
    assert heard(listener, "left_trigger", axis(0, 255, 128, 0)) == ["a0"]


def test_an_answer_waits_for_the_release():
    listener = Listener(PAD, [(3, 0, 128)])
    assert heard(listener, "south", key(288, 1, 2)) == []
    assert heard(listener, "south", key(288, 0)) == ["b0"]
    assert heard(listener, "left_x", axis(0, 255)) == []
    assert heard(listener, "left_x", axis(0, 128)) == ["+a0"]


def test_what_was_held_before_the_question_is_no_answer_and_blocks_none():
    listener = Listener(PAD, [(1, 291, 1), (3, 0, 128)])
    assert heard(listener, "south", key(291, 2) + key(288, 1, 0) + key(291, 0)) == ["b0"]
    listener.feed([(3, 0, 255)], 0.0)
    listener.restart()
    assert heard(listener, "left_y", axis(0, 250, 128)) == []


def test_of_two_axes_the_one_that_moved_most_counts():
    listener = Listener(PAD, [(3, 0, 128), (3, 1, 128)])
    frames = axis(0, 215) + axis(1, 255) + axis(0, 128) + axis(1, 128)
    assert heard(listener, "left_y", frames) == ["+a1"]


@pytest.mark.parametrize(("target", "name"), [("left_trigger", "a0"), ("left_shoulder", "b2")])
def test_a_control_that_is_both_button_and_axis_is_taken_as_what_was_asked(target, name):
    frames = key(290, 1) + axis(0, 40, 255, 40) + key(290, 0) + axis(0, 0)
    assert heard(Listener(PAD, [(3, 0, 0)]), target, frames) == [name]


def asked_for(target):
    questions = Questions()
    while questions.current.target != target:
        questions.skip()
    return questions


def fields(questions):
    return sdl_mapping.parse(questions.line(PAD)).fields


@pytest.mark.parametrize(
    ("given", "written"),
    [
        (["+a0"], "leftx:a0"),
        (["-a0"], "leftx:a0~"),
        (["h0.2"], "+leftx:h0.2,-leftx:h0.8"),
        (["b1", "b2"], "+leftx:b1,-leftx:b2"),
    ],
)
def test_a_stick_may_be_an_axis_a_hat_or_two_buttons(given, written):
    questions = asked_for("left_x")
    for name in given:
        assert questions.current.prompt.startswith("[left_x]")
        assert questions.answer(name) is None
    assert (fields(questions), questions.current.target) == (written, "left_y")


def test_an_input_serves_one_control_but_a_dpad_may_also_be_a_stick():
    questions = asked_for("dpad_right")
    assert [questions.answer(name) for name in ("+a0", "+a0", "-a0")] == [None, None, "left_x"]
    assert fields(questions) == "dpright:+a0,leftx:a0"


def test_going_back_frees_the_input():
    questions = Questions()
    questions.back()
    questions.answer("b0")
    questions.back()
    assert (questions.current, questions.given) == (QUESTIONS[0], set())
    assert questions.answer("b0") is None


def test_every_control_of_the_standard_pad_is_asked_for():
    assert sorted(q.target for q in QUESTIONS) == sorted(sdl_mapping.SDL_NAMES.values())
