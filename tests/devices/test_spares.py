"""A pad is left alone, or each of its controls changes the virtual pad in a way of its own."""

import os
from contextlib import contextmanager
from dataclasses import replace

import pytest
from evdev.ecodes import REL_DIAL, REL_HWHEEL, REL_X
from hypothesis import given
from hypothesis import strategies as st

from padseatd.devices.layouts import joy_cons, known_pads
from padseatd.devices.layouts.layout import rules_for
from padseatd.devices.layouts.rest import Rests
from padseatd.devices.layouts.sdl_mapping import Mapping
from padseatd.devices.layouts.spares import describe_spares, with_spares
from padseatd.devices.node import Range
from padseatd.protocol.input_event import EV_ABS, EV_KEY, EV_SYN, EVENT, pack_frame
from padseatd.relay.decoder import Decoder
from padseatd.relay.encoders import XboxEvents
from tests.devices.bench import Bench
from tests.devices.catalogue import (
    BYTE,
    HAT,
    PADS,
    SIGNED,
    SONY_KEYS,
    XBOX_KEYS,
    changed,
    classifier_with,
    codes,
    device,
    judge,
)
from tests.devices.made_up import node_for
from tests.formats.fuzzing import seeded

XBOX, SNES = PADS["xbox 360"].node, PADS["usb snes pad"].node
CLICKS, TRIGGERS = range(310, 314), {"left_trigger", "right_trigger"}
EMPTY = Range(0, 0)
SLACK = {(EV_ABS, stick): 8000 for stick in (0, 1, 3, 4)}
OPPOSITES = [{f"a{code}-", f"a{code}+"} for code in (0, 1, 3, 4, 16, 17)]


def spares_of(node, *mappings):
    layout = with_spares(judge(node, *mappings).layout, node.description)
    return " ".join(f"spare{n}={text}" for n, text in describe_spares(layout.bindings).items())


@contextmanager
def virtual_pad(node, layout):
    """Gives a function that holds controls, and returns what that changes on the virtual pad."""
    reader, writer = os.pipe2(os.O_NONBLOCK)
    decoder, shown = Decoder(rules_for(layout.bindings, node.description)), {}
    decoder.sink = XboxEvents(writer).write
    rest = {(EV_ABS, code): middle for code, middle in centred_axes(node.description).items()}
    for control, target, *_ in layout.bindings:
        if control.type == EV_ABS and not control.half and not target.endswith(("_x", "_y")):
            rest[control[:2]] = node.description.axes[control.code][control.inverted]

    def send(events):
        decoder.consume(pack_frame(events))
        for *_, kind, code, value in EVENT.iter_unpack(kernel.read(1 << 16) or b""):
            shown[kind, code] = value
        return {
            f"a{code}{'+-'[value < 0]}" if kind == EV_ABS else code
            for (kind, code), value in shown.items()
            if kind != EV_SYN and abs(value) > SLACK.get((kind, code), 0)
        }

    def hold(*events):
        before = send([(*control, value) for control, value in rest.items()])
        change = before ^ send(events)
        send([(kind, code, rest.get((kind, code), 0)) for kind, code, _ in events])
        return frozenset(change)

    hold.rest = rest
    with open(reader, "rb", buffering=0) as kernel, open(writer, "wb"):
        yield hold


def centred_axes(description):
    return {code: (span.minimum + span.maximum + 1) // 2 for code, span in description.ranges}


def check_nothing_is_lost(node, classifier, centred=False):
    """Returns whether the pad is managed. `centred` has even its triggers rest in the middle."""
    description, layout = node.description, classifier.judge(node).layout
    if layout is None:
        return False
    assert not description.relative & {REL_X, REL_DIAL}, "no virtual pad has a pointer"
    if centred:
        rests = Rests()
        rests.look(centred_axes(description), description)
        layout = rests.fit(layout)
    # What the layout says is a trigger's click, or its axis where the click is used, is exempt.
    axes = [b for b in layout.bindings if b.control.type == EV_ABS and not b.control.half]
    analogue = {b.target for b in axes if description.axes[b.control.code] != EMPTY}
    used = {b.control[:2] for b in layout.bindings}
    exempt = {(EV_KEY, code) for code in CLICKS} | {b.control[:2] for b in layout.alternatives}
    exempt = {control for control in exempt if control[0] == EV_ABS or analogue >= TRIGGERS}
    exempt |= {(EV_ABS, 9), (EV_ABS, 10)}
    exempt |= {control[:2] for control in layout.absent}
    if layout.evidence == "driver":
        exempt |= {(EV_ABS, code) for code in range(16)}
    with virtual_pad(node, with_spares(layout, description)) as hold:
        inputs = [(EV_KEY, code, 1) for code in description.keys]
        inputs += [
            (EV_ABS, code, end)
            for code, span in description.ranges
            for end in span[:2]
            if end != hold.rest[EV_ABS, code] and (code <= 10 or span == HAT)
        ]
        changes = {event: hold(event) for event in inputs if event[:2] not in exempt - used}
        assert all(changes.values()), (layout.name, changes)
        if not layout.has_repeats:
            assert len({*changes.values()}) == len(changes), (layout.name, changes)
        keys = [event for event in changes if event[0] == EV_KEY]
        for pair in OPPOSITES:
            arrows = [event for event in keys if len(changes[event]) == 1 and changes[event] < pair]
            if len({changes[event] for event in arrows}) == len(arrows) == 2:
                assert hold(*arrows) not in {frozenset(), *changes.values()}, (layout.name, arrows)
    return True


def known_lines():
    for row in known_pads._text().splitlines():
        if len(fields := row.split(" ", 4)) == 5 and len(fields[0]) == 32:
            yield Mapping(bytes.fromhex(fields[0]), 0, fields[4], known_pads._fields(fields[3]))


@pytest.mark.slow
def test_no_known_pad_loses_a_control_though_it_has_more_than_its_line_names():
    classifier, managed = classifier_with(), []
    for mapping in known_lines():
        node = node_for(mapping)
        node = changed(node, keys=node.description.keys | {167, 766})
        managed.append(check_nothing_is_lost(node, classifier))
    assert len(managed) > 700
    assert sum(managed) > 0.9 * len(managed)


@st.composite
def nodes(draw):
    """Runs of buttons as drivers make them, with strays, under known or unknown ids."""
    runs = ["288-297", "288-303 704-711", "304-316", "304-319", XBOX_KEYS, SONY_KEYS]
    keys = codes(draw(st.sampled_from(runs))) | codes(draw(st.sampled_from(["", "544-547"])))
    strays = [1, 103, 114, 139, 158, 167, 172, 278, 304, 305, 309, 315, 354, 548, *range(704, 712)]
    keys ^= draw(st.frozensets(st.sampled_from(strays), max_size=5))
    spans = dict.fromkeys(codes(draw(st.sampled_from(["", "16-17", "16-19"]))), HAT)
    axes = draw(st.sampled_from(["", "0-1", "0-2", "0-5", "0-2 5", "0-1 3-4", "0-2 5 9-10", "0-7"]))
    spans |= dict.fromkeys(codes(axes), draw(st.sampled_from([BYTE, SIGNED, Range(-1800, 1800)])))
    spans |= dict.fromkeys(codes(draw(st.sampled_from(["", "", "2 5"]))), EMPTY)
    relative = draw(st.sampled_from([(), (), (), (), [REL_HWHEEL], [REL_X], [REL_DIAL]]))
    known = node_for(draw(st.sampled_from(KNOWN)))
    node = draw(st.sampled_from([known, device("Acme Pad"), XBOX, PADS["dualsense"].node]))
    return changed(
        node, keys=keys, ranges=tuple(sorted(spans.items())), relative=frozenset(relative)
    )


KNOWN, CLASSIFIER = list(known_lines()), classifier_with()


@pytest.mark.slow
@seeded(400)
@given(node=nodes(), centred=st.booleans())
def test_no_node_loses_a_control(node, centred):
    check_nothing_is_lost(node, CLASSIFIER, centred)


def test_keys_are_the_triggers_where_the_axes_have_no_range():
    node = device("Acme Pad", keys=SONY_KEYS, ranges={"0-1 3-4": BYTE, "2 5": EMPTY})
    assert Bench(node, judge(node).layout).tap(312) == {"left_trigger": 32767}


def test_the_click_of_a_lone_axis_or_of_half_of_one_is_a_spare():
    assert "BTN_TL2" in spares_of(device("Acme Pad", keys=SONY_KEYS, axes="0-2"))
    line = "03000000341200007856000001000000,Mine,a:b0,leftshoulder:b4,rightshoulder:b5,"
    node = device("Acme Pad", keys=SONY_KEYS, axes="0-5")
    assert "BTN_TL2" in spares_of(node, line + "lefttrigger:+a2,righttrigger:+a5")
    assert "BTN_TL2" not in spares_of(node, line + "lefttrigger:a2,righttrigger:a5")


def test_a_built_in_pad_with_volume_keys_is_not_advised_to_get_a_mapping():
    assert "volume" in judge(device("gpio-keys", "19:1:1:100", "114-115 288-291")).note


@pytest.mark.parametrize("name", [name for name in PADS if "keyboard" not in name])
def test_no_pad_of_the_catalogue_loses_a_control(name):
    assert check_nothing_is_lost(PADS[name].node, CLASSIFIER)


@pytest.mark.parametrize(
    "name", ["xbox 360", "360 receiver", "dualsense", "dual action", "dragonrise"]
)
def test_a_click_or_a_second_report_of_a_control_is_no_spare(name):
    assert spares_of(PADS[name].node).count("=") == (4 if name == "360 receiver" else 0)


def test_share_and_the_paddles_have_the_same_spares_on_every_pad():
    elite = changed(XBOX, keys=XBOX.description.keys | codes("167 708-711"))
    bench = Bench(elite, with_spares(judge(elite).layout, elite.description))
    taps = [bench.tap(code) for code in (167, 708, 710, 709, 711)]
    assert taps == [{f"spare{number}": True} for number in range(1, 6)]
    assert spares_of(PADS["switch pro"].node) == "spare1=BTN_Z"
    assert spares_of(PADS["xbox series, Bluetooth"].node) == "spare1=KEY_RECORD"


def test_share_and_the_grips_are_told_by_their_codes_under_any_layout():
    node = changed(SNES, keys=SNES.description.keys | {167, 548})
    assert spares_of(node).startswith("spare1=KEY_RECORD spare3=")


def test_the_order_is_keys_then_opposites_then_hats_and_axes():
    node = device("Acme Pad", keys="158 288-291 704", axes="0 16")
    line = "03000000341200007856000001000000,Mine,a:b0,dpup:b1,dpdown:b2,dpleft:h0.8"
    assert spares_of(node, line).split() == [
        *("spare6=BTN_TOP", "spare7=BTN_TRIGGER_HAPPY1", "spare8=KEY_BACK"),
        *("spare9=BTN_THUMB+BTN_THUMB2", "spare10=BTN_THUMB2+BTN_THUMB"),
        *("spare11=+ABS_HAT0X", "spare12=-ABS_X", "spare13=+ABS_X"),
    ]


def test_a_d_pad_of_four_keys_presses_spares_only_while_opposites_are_held():
    node = PADS["dualshock 3"].node
    with virtual_pad(node, with_spares(judge(node).layout, node.description)) as hold:
        up, down, left, right = ((EV_KEY, code, 1) for code in range(544, 548))
        assert [hold(up), hold(up, left)] == [{"a17-"}, {"a17-", "a16-"}]
        assert [hold(up, down), hold(left, right, up)] == [{709, 710}, {711, 712, "a17-"}]


def test_the_halves_of_a_joy_con_pair_share_no_spare():
    left, right = (
        describe_spares(
            joy_cons.upright_layout(half, PADS[f"{half} joy-con"].node.description).bindings
        )
        for half in ("left", "right")
    )
    assert [*left, *right] == [1, *range(6, 14)]


@pytest.mark.parametrize(
    ("rest", "low", "high"),
    [(128, ["spare8"], ["spare9"]), (0, [], ["spare9"]), (30, [], ["spare9"])],
)
def test_an_unused_axis_presses_no_spare_where_it_rests(rest, low, high):
    node, rests = changed(SNES, ranges=(*SNES.description.ranges, (2, BYTE))), Rests()
    rests.look({0: 128, 1: 128, 2: rest}, node.description)
    bench = Bench(node, with_spares(judge(node).layout, node.description, rests.is_clear_of))
    assert [[*bench.axis(2, value)] for value in (rest, 0, 255)] == [[], low, high]


def test_a_pad_with_more_controls_than_spares_is_left_alone_unless_the_user_insists():
    fits, crowded = (
        changed(XBOX, keys=XBOX.description.keys | codes(f"712-{last}")) for last in (738, 739)
    )
    assert "spare32=" in spares_of(fits)
    assert (judge(crowded).layout, "more controls" in judge(crowded).note) == (None, True)
    assert judge(crowded, adopt=("045e:*",)).layout
    assert judge(crowded, "030000005e0400008e02000014010000,Mine,a:b0").layout


@pytest.mark.parametrize(("bus", "driver"), [(3, "xpad"), (5, "")])
def test_on_an_external_pad_volume_home_and_back_are_buttons(bus, driver):
    node = changed(XBOX, bus=bus, vendor=0x1234, keys=XBOX.description.keys | codes("114 158 172"))
    assert spares_of(replace(node, driver=driver)) == (
        "spare6=KEY_VOLUMEDOWN spare7=KEY_BACK spare8=KEY_HOMEPAGE"
    )


def test_keys_that_a_pad_only_declares_are_no_spares():
    spares = spares_of(PADS["elite 2, with a keyboard"].node)
    assert spares == "spare6=BTN_C spare7=BTN_Z spare8=KEY_BACK spare9=KEY_HOMEPAGE"


@pytest.mark.parametrize(
    "node",
    [
        device("Handheld", "19:1:1:101", f"{SONY_KEYS} 544-547 704-709", "0-1"),
        device("Handheld", "19:484b:1000:100", f"{SONY_KEYS} 544-547 704-709", "0-1 3-4"),
        device("Handheld", "19:484b:1100:100", f"{SONY_KEYS} 544-547 704-709", "0-1 3-4"),
    ],
    ids=["placeholder ids", "other numbers", "another model"],
)
def test_a_known_line_that_does_not_fit_gives_way_to_the_nodes_own_codes(node):
    bench = Bench(node, judge(node).layout)
    taps = [bench.tap(code) for code in (304, 315, 544)]
    assert taps == [{"south": True}, {"start": True}, {"dpad_up": True}]


def test_arrow_keys_are_the_d_pad_of_a_pad_that_has_no_other():
    node = device("gpio-keys", "19:1:1:100", f"103 105-106 108 {XBOX_KEYS}")
    assert Bench(node, judge(node).layout).tap(103) == {"dpad_up": True}


def test_placeholder_ids_give_no_line_to_a_pad_whose_codes_are_only_numbers():
    assert judge(device("Handheld", "19:1:1:100", "304-319", "0-3 16-17")).layout is None


def test_a_further_hat_is_not_taken_for_a_second_report_of_the_triggers():
    node = device("Acme Pad", keys="304 305", ranges={"0-5": BYTE, "20-21": HAT})
    assert spares_of(node).count("ABS_HAT2") == 4


@pytest.mark.parametrize(
    ("path", "phys", "is_managed"),
    [("joypad", "joypad/input0", False), ("xhci/usb1/1-1/1-1:1.0", "usb-xhci-1/input0", True)],
)
def test_a_pad_with_volume_keys_is_built_in_if_a_board_has_it_on_no_port(path, phys, is_managed):
    node = changed(XBOX, keys=XBOX.description.keys | {114, 115})
    node = replace(node, key=f"/sys/devices/platform/{path}/input/input3", phys=phys, driver="pad")
    assert bool(judge(node).layout) == is_managed
