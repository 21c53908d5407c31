"""padseatctl map, driven as a script would drive it."""

import signal
import subprocess

import pytest

from padseatd.cli.wizard.questions import QUESTIONS
from padseatd.client import Button, FrameClient
from padseatd.devices.node import Description, Node, Range
from tests.cli.running import seated
from tests.waiting import eventually

pytestmark = pytest.mark.slow

GUID = "03000000341200007856000001000000"
AXES = (
    *((code, Range(0, 255, 0, 15)) for code in range(4)),
    *((c, Range(-1, 1)) for c in (16, 17)),
)
ODD = Node(
    "", "", Description("Odd, Inc. Pad", 3, 0x1234, 0x5678, 1, frozenset(range(288, 300)), AXES)
)


def tap(pad, code):
    pad.send([(1, code, 1)])
    pad.send([(1, code, 0)])


def with_only_east_given(start, pad):
    wizard = start("map")
    wizard.type("")
    wizard.expect("[east]")
    tap(pad, 289)
    wizard.expect("[west]")
    return wizard


def saved(daemon):
    path = daemon.directory / "mappings.txt"
    return path.read_text() if path.exists() else None


def test_a_mapping_made_with_the_pad_alone_is_in_effect_at_once(daemon, start):
    daemon.plug()
    pad = daemon.plug(ODD)
    wizard = start("map", stdin=subprocess.DEVNULL)
    wizard.expect("[south]")
    pad.send([(1, 290, 1), (3, 0, 128), (3, 1, 127), (3, 3, 255)])
    pad.send([(1, 290, 0)])
    moves = {
        "east": (1, 289, 1, 0),
        "start": (1, 297, 1, 0),
        "dpad_up": (3, 17, -1, 0),
        "left_x": (3, 0, 255, 128),
        "left_y": (3, 1, 0, 127),
        "left_trigger": (3, 2, 255, 0),
        "right_trigger": (3, 3, 0, 255),
    }
    for question in QUESTIONS[1:]:
        wizard.expect(f"[{question.target}]")
        kind, code, *values = moves.get(question.target, (1, 290, 1, 0))
        for value in values:
            pad.send([(kind, code, value)])
    status, out, err = wizard.finish()
    fields = "a:b2,b:b1,start:b9,dpup:h0.1,leftx:a0,lefty:a1~,lefttrigger:a2,righttrigger:a3~"
    line = f"{GUID},Odd Inc. Pad,{fields},platform:Linux,\n"
    assert (status, err, saved(daemon)) == (0, "", line)
    assert out.endswith(f"{line}Saved, and in effect now.\n")
    assert daemon.snapshot.players == []

    tap(pad, 290)
    assert daemon.snapshot.seat(1).device == pad.id
    with FrameClient(daemon.address) as game:
        pad.send([(1, 289, 1), (3, 1, 0), (3, 3, 0)])
        state = eventually(lambda: (s := game.poll().pads[1].state).buttons and s)
    assert (state.buttons, state.left_y, state.right_trigger) == (Button.EAST, 32767, 32767)


def test_the_keyboard_skips_and_goes_back_and_print_saves_nothing(daemon, start):
    pad = daemon.plug(ODD)
    wizard = start("map", "--print", pad.id)
    for prompt, step in [
        ("[south]", 288),
        ("[east]", 289),
        ("[west]", 289),
        ("That is east already", "what?"),
        ("Enter skips", "b"),
        ("[east]", ""),
        ("[west]", 289),
        ("[north]", "d"),
    ]:
        wizard.expect(prompt, "err")
        wizard.type(step) if isinstance(step, str) else tap(pad, step)
    assert wizard.finish()[:2] == (0, f"{GUID},Odd Inc. Pad,a:b0,x:b1,platform:Linux,\n")
    assert saved(daemon) is None


@pytest.mark.parametrize(
    ("ending", "status", "words"),
    [("unplug", 1, "has gone"), ("ctrl+c", 130, "nothing was saved"), ("done", 1, "not join")],
)
def test_an_unfinished_mapping_is_not_saved(daemon, start, ending, status, words):
    pad = daemon.plug(ODD)
    wizard = with_only_east_given(start, pad)
    if ending == "unplug":
        pad.unplug()
    elif ending == "done":
        wizard.type("d")
    result = wizard.finish(by=signal.SIGINT if ending == "ctrl+c" else None)
    assert result.status == status and words in result.err and "Traceback" not in result.err
    assert saved(daemon) is None


@pytest.mark.parametrize(("join", "status"), [("east", 0), ("north", 1)])
def test_a_mapping_needs_one_of_the_configured_join_buttons(daemon, start, join, status):
    daemon.configure(f'[gestures]\njoin = "{join}"')
    pad = daemon.plug(ODD)
    wizard = with_only_east_given(start, pad)
    wizard.type("d")
    result = wizard.finish()
    assert (result.status, "give it North" in result.err) == (status, bool(status))
    assert daemon.snapshot.devices[0].managed == (not status)


def test_the_only_pad_is_chosen_even_if_it_has_a_mapping(daemon, start):
    daemon.plug("keyboard")
    pad = seated(daemon)
    assert start("map").expect("Mapping").startswith(f"Mapping {pad.id}, Microsoft X-Box 360 pad")


def test_with_no_clear_choice_the_pads_are_listed(daemon, ctl):
    assert "no pad is connected" in ctl("map").err
    pads = [daemon.plug(ODD), daemon.plug(ODD), daemon.plug()]
    status, _, err = ctl("map")
    assert status == 1 and f"{pads[1].id}  Odd, Inc. Pad (no mapping)" in err
    assert f"{pads[2].id}  Microsoft X-Box 360 pad\n" in err


def test_a_keyboard_cannot_be_mapped(daemon, ctl):
    keyboard = daemon.plug("keyboard")
    assert "only pads can be mapped" in ctl("map", keyboard.id).err
    assert not keyboard.outputs()["open"]
