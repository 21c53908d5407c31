from dataclasses import replace

import pytest

from padseatd.devices.layouts.layout import without_unreported_axes
from padseatd.devices.node import UNKNOWN_RANGE, Range
from padseatd.devices.tables import table
from padseatd.protocol.input_event import EV_ABS, EV_KEY
from padseatd.protocol.pad import Button
from padseatd.roster import gestures, presence
from padseatd.roster.model import WHOLE, DeviceInfo, Source, Time
from padseatd.roster.roster import Roster
from padseatd.roster.settings import Settings
from tests.devices.bench import Bench
from tests.devices.catalogue import (
    HID_AXES,
    LEFT_ALONE,
    PADS,
    STEAM_CONTROLLER,
    changed,
    codes,
    device,
    judge,
)

XBOX, DUALSENSE = PADS["xbox 360"].node, PADS["dualsense"].node
UNMAPPED = device("Acme Gamepad", keys="288-299", axes=HID_AXES)
ACME = "03000000341200007856000001000000,Mine,"


@pytest.mark.parametrize("name", PADS)
def test_every_control_of_a_pad_reaches_its_ends_and_rests_at_zero(name):
    pad = PADS[name]
    verdict = judge(pad.node)
    assert (verdict.kind, verdict.layout.name) == (pad.kind, pad.layout)
    Bench(pad.node, verdict.layout).check(pad)


@pytest.mark.parametrize("name", [name for name in PADS if not PADS[name].needs_driver])
def test_a_pad_reads_the_same_without_its_driver_name(name):
    pad = PADS[name]
    verdict = judge(replace(pad.node, driver=""))
    assert verdict.kind == pad.kind
    Bench(pad.node, verdict.layout).check(pad)


@pytest.mark.parametrize("name", PADS)
def test_south_and_start_join(name):
    pad = PADS[name]
    south, *_, start = pad.face.split()
    assert [players_after_tap(pad.node, int(code)) for code in (south, start)] == [1, 1]


def players_after_tap(node, code):
    now = Time(1, 1)
    roster, bench = Roster(Settings(), now, lambda: "p"), Bench(node, judge(node).layout)
    info = DeviceInfo("key", "pad", "gamepad", key_sets=(WHOLE,))
    source = Source(roster.run(now, presence.arrive, info))
    bench.decoder.interest = gestures.interest_of(roster.ledger, source)
    bench.decoder.on_gesture = lambda *frame: roster.run(now, gestures.press, source, *frame[:3])
    bench.tap(code)
    return len(roster.ledger.players)


@pytest.mark.parametrize("name", PADS)
def test_a_pad_is_worth_opening_before_its_ranges_are_known(name):
    node = PADS[name].node
    unopened = changed(node, ranges=tuple((code, UNKNOWN_RANGE) for code in node.description.axes))
    assert not judge(unopened).untouchable


def test_the_catalogue_covers_every_layout():
    assert {pad.layout for pad in [*PADS.values(), STEAM_CONTROLLER]} >= table("layouts").keys()


@pytest.mark.parametrize("name", LEFT_ALONE)
def test_what_is_no_pad_is_left_alone(name):
    node, kind = LEFT_ALONE[name]
    verdict = judge(node)
    assert (verdict.kind, verdict.layout, verdict.untouchable) == (kind, None, True)


@pytest.mark.parametrize(
    "name", ["Hot Wheels Controller", "Conundrum Pro", "Shapeshifter", "Kart Racing Gamepad"]
)
def test_a_pad_is_no_wheel_for_a_word_in_its_name(name):
    assert judge(changed(XBOX, name=name)).layout.name == "xpad"


def test_a_remote_pad_that_declares_constant_force_is_no_wheel():
    assert judge(changed(XBOX, effects=codes("80-82 87 90 96"))).layout.name == "xpad"


@pytest.mark.parametrize(
    ("node", "kind"),
    [
        (UNMAPPED, "gamepad"),
        (device("Xin-Mo Dual Arcade", keys="288-298", axes="0-1 6-7"), "joystick"),
        (device("Two players in one node", keys="288-331", axes="0-3"), "gamepad"),
        (device("Pro Controller", "3:57e:2009:111", "288-303 704-705", HID_AXES), "gamepad"),
    ],
)
def test_a_pad_without_a_mapping_is_not_managed_and_says_what_to_do(node, kind):
    verdict = judge(node)
    assert (verdict.kind, verdict.layout) == (kind, None)
    assert "padseatctl map" in verdict.note


@pytest.mark.parametrize(
    "node", [device("Encoder", keys="288-299", axes="0-1 6"), device("Keyboard", keys="288-299")]
)
def test_a_mapping_outweighs_a_suspicion(node):
    assert judge(node).layout is None
    assert judge(node, ACME + "a:b0").layout.name == "user: Mine"


def test_a_mapping_does_not_adopt_a_wheel():
    assert judge(changed(UNMAPPED, name="Acme Racing Wheel"), ACME + "a:b0").layout is None


@pytest.mark.parametrize(
    "pattern",
    ["054c:0ce6", "054C:*", "0x54c:0xce6", "dualsense  wireless*", "A8-C9-FB-AB-65-87", "a8:c9:*"],
)
def test_config_exempts_by_ids_name_or_serial(pattern):
    verdict = judge(replace(DUALSENSE, uniq="a8:c9:fb:ab:65:87"), exempt=(pattern,))
    assert (verdict.layout, verdict.note, verdict.untouchable) == (None, "config exempts it", True)
    assert judge(XBOX, exempt=(pattern,)).layout.name == "xpad"


def test_a_name_matches_as_it_looks():
    assert not judge(PADS["dragonrise"].node, exempt=("DragonRise Inc. Generic USB *",)).layout
    assert not judge(changed(XBOX, name="Pad [XBOX]"), exempt=("Pad [XBOX]",)).layout


def test_an_exempt_keyboard_is_no_keyboard():
    assert judge(LEFT_ALONE["keyboard"][0], exempt=("AT Translated*",)).kind == "other"


@pytest.mark.parametrize("driver", ["hid-steam", ""])
def test_config_adopts_valves_pads(driver):
    node = replace(STEAM_CONTROLLER.node, driver=driver)
    Bench(node, judge(node, adopt=("28de:*",)).layout).check(STEAM_CONTROLLER)


def test_an_adopted_device_without_a_mapping_gets_a_guess():
    node = LEFT_ALONE["flight stick, by its throttle"][0]
    bench = Bench(node, judge(node, adopt=("046d:c215",)).layout)
    assert [bench.tap(288), bench.tap(295)] == [{"south": True}, {"start": True}]


def test_exempt_outweighs_adopt_and_nothing_adopts_a_mirror_or_a_mouse():
    assert judge(XBOX, exempt=("*",), adopt=("*",)).layout is None
    for name in ("steam's mirror", "mouse with twenty buttons", "keyboard"):
        assert judge(LEFT_ALONE[name][0], adopt=("*",)).layout is None


def test_layouts_go_by_user_then_driver_then_sdl_then_convention():
    mine = "050000004c050000e60c000000810000,Mine,a:b1"
    bare = replace(DUALSENSE, driver="")
    verdicts = [
        judge(DUALSENSE, mine),
        judge(DUALSENSE),
        judge(bare),
        judge(changed(bare, product=1)),
    ]
    names = [verdict.layout.name for verdict in verdicts]
    assert names == ["user: Mine", "kernel", "SDL: PS5 Controller", "kernel"]


@pytest.mark.parametrize(
    ("name", "evidence", "rule"),
    [
        ("xbox 360", "driver", "layouts.toml: xpad is for its driver, xpad"),
        ("8bitdo sn30 pro", "mapping", "community's mapping for 05000000c82d00000161"),
        ("8bitdo pro 3, known on a cable", "guess", "which is on another bus"),
        ("unknown licensed pad", "guess", "numbered-hid is a convention"),
    ],
)
def test_a_layout_says_how_sure_it_is_and_why(name, evidence, rule):
    verdict = judge(PADS[name].node)
    assert (verdict.layout.evidence, rule in verdict.rule) == (evidence, True)


def test_a_verdict_names_the_entry_that_gave_it():
    assert judge(LEFT_ALONE["CRKD SG"][0]).rule == "quirks.toml: specialists has 3651:[16]000"
    assert judge(XBOX, exempt=("045e:*",)).rule == "devices.exempt has 045e:*"


@pytest.mark.parametrize("bus", [3, 5])
@pytest.mark.parametrize(
    "product",
    [
        *(2840, 2862, 2865, 3230, 3810, 3820, 5111, 5112, 6000, 6001, 6002, 6003),
        *(6006, 6009, 6100, 6101, 6102, 6103, 9000, 9001, 9002, 9015, 9018, 9020),
    ],
)
def test_an_8bitdo_pad_with_nintendos_letters_goes_by_position_on_either_bus(bus, product):
    node = device("8BitDo pad", f"{bus}:2dc8:{product}:100", "304-318", "0-2 5 9-10 16-17")
    bench = Bench(node, judge(node).layout)
    taps = [[*bench.tap(code)] for code in (305, 304, 308, 307, 315)]
    assert taps == [["south"], ["east"], ["west"], ["north"], ["start"]]
    assert bench.axis(17, -1) == {"dpad_up": True}


@pytest.mark.parametrize("ids", ["5:45e:2ea:1", "5:45e:28e:1", "3:2dc8:310a:111"])
def test_a_line_for_an_xbox_drivers_pad_is_not_used_on_a_hid_pad_with_its_ids(ids):
    node = device("Acme Pad", ids, "304-318", "0-2 5 9-10 16-17")
    assert judge(node).layout.name == "xbox-bluetooth"


def test_the_c_buttons_of_an_n64_pad_are_the_right_stick():
    node = PADS["n64 pad for the switch"].node
    taps = map(Bench(node, judge(node).layout).tap, (308, 306, 314, 307))
    assert list(taps) == [{axis: end} for axis in ("right_x", "right_y") for end in (-32768, 32767)]


@pytest.mark.parametrize("fields", ["a:b0,b:b11", "a:b0,leftx:a6", "a:b0,dpup:h1.1", "x:b0"])
def test_a_mapping_with_a_missing_control_or_no_join_is_not_used(fields):
    assert judge(XBOX, f"030000005e0400008e02000014010000,Mine,{fields}").layout.name == "xpad"


def test_join_is_what_the_config_says():
    assert judge(UNMAPPED, ACME + "x:b0", join=Button.WEST).layout.name == "user: Mine"
    assert judge(UNMAPPED, ACME + "a:b0", join=Button.WEST).layout is None


def bench_with_range(code, span):
    node = changed(XBOX, ranges=tuple((XBOX.description.axes | {code: span}).items()))
    return Bench(node, judge(node).layout)


@pytest.mark.parametrize("code", [0, 2, 16])
@pytest.mark.parametrize("span", [Range(0, 0), Range(7, 7)])
def test_an_axis_with_an_empty_range_drives_nothing(code, span):
    bench = bench_with_range(code, span)
    assert [bench.axis(code, value) for value in (-9, 0, 7, 99)] == [{}] * 4
    assert bench.tap(304) == {"south": True}


@pytest.mark.parametrize("code", [0, 2, 16])
@pytest.mark.parametrize("span", [Range(255, 0), Range(1, -1), Range(-(2**31), 2**31 - 1)])
def test_inverted_and_vast_ranges_run_from_their_minimum_to_their_maximum(code, span):
    bench_with_range(code, span).check(PADS["xbox 360"])


def test_travel_is_proportional_and_stops_at_the_ends():
    bench = Bench(DUALSENSE, judge(DUALSENSE).layout)
    assert [bench.axis(0, v)["left_x"] for v in (64, -50, 999)] == [-16384, -32768, 32767]
    assert bench.send([(EV_ABS, 0, 128), (EV_ABS, 2, 51)]) == {"left_trigger": 6553}


def test_a_stick_that_has_not_reported_is_not_pushed():
    state = [(EV_ABS, 0, 0), (EV_ABS, 1, 255), (EV_ABS, 16, 0), (EV_KEY, 304, 0)]
    assert without_unreported_axes(state, DUALSENSE.description) == state[1:]
