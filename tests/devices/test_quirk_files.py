"""Quirks, serials and layouts from beside the config."""

from dataclasses import replace

import pytest

from padseatd.devices.recognition import identity
from padseatd.devices.recognition.quirk_files import read_tables
from padseatd.devices.tables import DATA, Tables
from tests.devices.bench import Bench
from tests.devices.catalogue import LEFT_ALONE, PADS, changed, device, judge

XBOX = PADS["xbox 360"].node


@pytest.fixture
def read(tmp_path):
    def read(name, text, encoding="utf-8"):
        (tmp_path / f"{name}.toml").write_bytes(text.encode(encoding))
        return read_tables(tmp_path)

    return read


def test_without_files_the_tables_are_as_shipped(tmp_path):
    assert read_tables(tmp_path) == (Tables(), [])


def test_the_shipped_files_pass_the_checks_of_an_override():
    assert read_tables(DATA)[1] == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_quirk_is_added_or_excepted_however_the_file_was_saved(read, encoding):
    tables, _ = read("quirks", '\r\nSpecialists = ["0x45E:028E", "!0738:CB29"]\r\n', encoding)
    assert judge(XBOX, tables=tables).rule == "quirks.toml: specialists has 045e:028e"
    assert judge(LEFT_ALONE["Saitek Aviator Stick AV8R02"][0], tables=tables).layout.name == "xpad"
    assert judge(LEFT_ALONE["guitar"][0], tables=tables).layout is None


def test_a_serial_is_doubted_or_trusted(read):
    tables, _ = read("serials", 'placeholders = "A8:C9:FB:00:00:01"\nreceivers = "!046d:c21f"')
    f710 = replace(changed(XBOX, vendor=0x046D, product=0xC21F), usb_serial="7EED87D5")
    clone = replace(XBOX, uniq="a8:c9:fb:00:00:01")
    assert [identity.serial_of(node) for node in (f710, clone)] == ["", clone.uniq]
    assert [identity.serial_of(node, tables) for node in (f710, clone)] == ["7eed87d5", ""]


def test_a_new_layout_outranks_ours(read):
    text = '[Mine]\nIDs = "045e:028e"\nlike = "XPad"\n[Mine.controls]\nSouth = 305\neast = "btn_a"'
    layout = judge(XBOX, tables=read("layouts", text)[0]).layout
    taps = [[*Bench(XBOX, layout).tap(code)] for code in (305, 304, 307)]
    assert (layout.name, taps) == ("mine", [["south"], ["east"], ["west"]])


def test_one_of_our_layouts_is_changed_key_by_key(read):
    tables, _ = read("layouts", "[numbered-hid.controls]\nguide = []")
    node = device("Acme Pad", keys="304-317", axes="0-2 5 16-17")
    bench = Bench(node, judge(node, tables=tables).layout)
    assert [bench.tap(316), bench.tap(305)] == [{}, {"south": True}]


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("quirks", "specialists = [", "is skipped: Invalid value"),
        ("quirks", "specialists = [5]", 'put each entry in "quotes"'),
        ("quirks", 'specialists = "My Wheel"', "'My Wheel' is not a pair of ids"),
        ("quirks", "arcade_names = '(stick'", "'(stick' is no expression"),
        ("serials", 'placeholder = "x"', "did you mean 'placeholders'?"),
        ("layouts", "mine = 1", "[mine]: '1' is not a table"),
        ("layouts", '[mine]\nlike = "xpda"', "did you mean 'xpad'?"),
        ("layouts", '[kernel]\nlike = "xpad"', "that leads back to it"),
        ("layouts", '[mine.controls]\nsuoth = "304"', "did you mean 'south'?"),
        ("layouts", '[mine.controls]\nsouth = "BTN_NOPE"', "south: 'BTN_NOPE' is not a code"),
        ("layouts", '[mine]\nhas = "REL_X"', "has: 'REL_X' is not a code"),
    ],
)
def test_a_file_with_a_fault_is_skipped_and_the_fault_is_named(read, name, text, fault):
    tables, (problem,) = read(name, text)
    assert (tables, f"{name}.toml" in problem) == (Tables(), True)
    assert fault in problem
