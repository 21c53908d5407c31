"""Captures of real nodes and the community's mappings, where they lie beside the checkout."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from padseatd.devices.layouts import known_pads, sdl_mapping
from padseatd.devices.layouts.mappings import Mappings
from padseatd.devices.node import Description, Node, Range
from tests.devices.bench import Bench
from tests.devices.catalogue import BYTE, HAT, classifier_with, judge
from tests.devices.made_up import node_for

DATA = Path(__file__).resolve().parents[3] / "shared/data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason=f"optional data is absent: {DATA}")

# South, west and start, where the community's line is missing or is for another device.
XBOX = (304, 307, 315)
KNOWN = {
    "hori-rap-vx-sa": XBOX,
    "xelite2-bt": XBOX,
    "hori-alpha-ps5": (305, 304, 313),  # Numbered as a DualSense under hid-generic.
    "joycon-l": (546, 544, 314),  # Sideways: the arrows left and up, and Minus.
    "snes-usb-0079-0011": (290, 291, 297),  # SDL's own line; the community's is a six-button pad.
}
LEFT_ALONE = {
    *("steam-controller", "steam-deck", "steam-virtual-pad", "switch-pro-usb-generic"),
    *("guitar-hero-ps3", "g27-wheel", "driving-force-wheel", "saitek-st290", "extreme-3d"),
    *("hotas-x", "vrs-pedals", "fanatec-handbrake", "oddor-handbrake", "wiimote"),
}


def node_of(entry):
    ranges = tuple(
        (int(code), Range(*span) if span else HAT if 16 <= int(code) < 24 else BYTE)
        for code, span in entry["abs"].items()
    )
    facts = (entry[name] for name in ("name", "bus", "vendor", "product_id", "version"))
    sets = (frozenset(entry[name] or ()) for name in ("rel", "props", "ff"))
    description = Description(*facts, frozenset(entry["keys"]), ranges, *sets)
    return Node("key", "path", description, driver=entry["driver"] or "")


@pytest.fixture(params=["with drivers", "without drivers"])
def nodes(request):
    entries = json.loads((DATA / "devices.json").read_bytes())
    blank = {"driver": ""} if request.param == "without drivers" else {}
    return [(e["id"], e["kind"], replace(node_of(e), **blank)) for e in entries]


def community_codes(description):
    """Read without our parser, so that it cannot agree with itself."""
    ids = (description.bus, 0, description.vendor, 0, description.product, 0, description.version)
    guid = "".join(number.to_bytes(2, "little").hex() for number in ids)
    lines = (DATA / "gamecontrollerdb.txt").read_text("utf-8").splitlines()
    line = next(line for start in (guid, guid[:24]) for line in lines if line.startswith(start))
    fields = dict(field.split(":", 1) for field in line.split(",")[2:] if field)
    keys = sorted(description.keys, key=lambda code: (code < 288, code))
    return tuple(keys[int(fields[name].removeprefix("b"))] for name in ("a", "x", "start"))


def test_every_node_has_its_kind(nodes):
    assert {name: judge(node).kind for name, _, node in nodes} == {n: k for n, k, _ in nodes}


def test_exactly_the_pads_and_arcade_sticks_are_managed(nodes):
    pads = {name for name, kind, _ in nodes if kind in ("gamepad", "joystick")}
    assert {name for name, _, node in nodes if judge(node).layout} == pads - LEFT_ALONE


def test_every_managed_pad_has_its_join_and_west(nodes):
    for name, _, node in nodes:
        if layout := judge(node).layout:
            bench = Bench(node, layout)
            taps = [
                bench.tap(code) for code in KNOWN.get(name) or community_codes(node.description)
            ]
            assert taps == [{"south": True}, {"west": True}, {"start": True}], name


def test_the_communitys_mappings_load_whole():
    loaded, path = Mappings("user"), DATA / "gamecontrollerdb.txt"
    loaded.add_file(path)
    lines = [line for line in path.read_text("utf-8").splitlines() if line[:1] not in ("", "#")]
    for_evdev = [line for line in lines if line[28:30] != "68" and not line.startswith("xinput")]
    assert (loaded.problems, len(loaded)) == ([], len(for_evdev))


def test_the_communitys_mappings_change_no_kind_and_adopt_nothing(nodes):
    text = (DATA / "gamecontrollerdb.txt").read_text("utf-8")
    classifier = classifier_with(text)
    for name, kind, node in nodes:
        verdict = classifier.judge(node)
        assert (verdict.kind, bool(verdict.layout)) == (kind, bool(judge(node).layout)), name


@pytest.mark.slow
def test_every_pad_of_the_communitys_list_gets_a_layout_or_has_a_reason_not_to():
    lines = (DATA / "gamecontrollerdb.txt").read_text("utf-8").splitlines()
    without, placeholders = [], []
    for mapping in filter(None, map(sdl_mapping.parse, lines)):
        if mapping.crc:  # The list does not give the name that it is the checksum of.
            continue
        node = node_for(mapping)
        if not known_pads.knows(node.description):
            placeholders.append(node.description.ids)
            continue
        own = sdl_mapping.layout_of(mapping, node.description, "")
        known = known_pads.layouts_for(node.description)
        assert {*own.bindings} in [{*layout.bindings} for layout in known], mapping.name
        if not (verdict := judge(node)).layout and node.description.vendor != 0x28DE:
            without.append(verdict.note.partition(";")[0])
    assert without == ["it has more controls than a virtual pad"] * 5
    assert {*placeholders} == {"0001:0001", "0001:0002", "0003:0003", "ffff:ffff", "dead:beef"}
