import pytest

from padseatd import files
from padseatd.devices.layouts import mappings, sdl_mapping
from padseatd.devices.node import Range
from tests.devices.bench import Bench
from tests.devices.catalogue import PADS, changed, device, mappings_of

NODE = device("Acme Pad", keys="103 288-295 704", axes="0-2 5 16-17 40")
GUID = "03000000341200007856000001000000"


def line(name, fields="a:b0", version="0100"):
    return f"{GUID[:24]}{version}0000,{name},{fields},platform:Linux,\n"


def chosen(*texts, node=NODE):
    layout = next(mappings_of(*texts).layouts_for(node.description), None)
    return layout and layout.name.removeprefix("user: ")


def bench(fields, node=NODE):
    return Bench(node, next(mappings_of(line("Mine", fields)).layouts_for(node.description)))


def test_guids_and_checksums_are_sdls():
    xbox = PADS["xbox 360"].node.description
    assert sdl_mapping.guid_of(xbox).hex() == "030000005e0400008e02000014010000"
    nameless = device("Lic Pro Controller", "5:0:0:0").description
    assert sdl_mapping.guid_of(nameless, with_crc=True).hex() == "0500b7154c69632050726f20436f6e00"
    assert sdl_mapping.name_crc("123456789") == 0xBB3D


def test_buttons_count_from_the_joystick_codes_and_axes_skip_hats():
    pad = bench("a:b0,b:b08,x:b9,leftx:a3,lefty:a4")
    assert [*map(pad.tap, (288, 704, 103))] == [{"south": True}, {"east": True}, {"west": True}]
    pad.axis(5, 0)
    assert pad.axis(40, 255) == {"left_x": -32768, "left_y": 32767}


def test_an_analogue_hat_counts_as_axes():
    node = device("Acme Pad", keys="288", axes="0", ranges={"16-17": Range(0, 255, 0, 15)})
    assert bench("leftx:a2", node).axis(17, 255) == {"left_x": 32767}
    assert chosen(line("Mine", "dpup:h0.1"), node=node) is None


@pytest.mark.parametrize(
    ("fields", "low", "middle", "high"),
    [
        ("leftx:a0~", {"left_x": 32767}, {}, {"left_x": -32768}),
        ("dpleft:-a0,dpright:+a0", {"dpad_left": True}, {}, {"dpad_right": True}),
        ("lefttrigger:+a0,righttrigger:-a0", {"right_trigger": 32767}, {}, {"left_trigger": 32767}),
        ("lefttrigger:a0~", {"left_trigger": 32767}, {"left_trigger": 16319}, {}),
        ("+leftx:-a0,-leftx:+a0", {"left_x": 32767}, {}, {"left_x": -32768}),
        ("leftx:+a0", {"left_x": -32768}, {"left_x": -32768}, {"left_x": 32767}),
        ("-lefty:a0", {}, {"left_y": -16449}, {"left_y": -32768}),
    ],
)
def test_half_and_inverted_axes(fields, low, middle, high):
    pad = bench(fields)
    assert [pad.axis(0, value) for value in (0, 128, 255)] == [low, middle, high]


def test_two_buttons_make_a_stick_and_cancel_each_other():
    pad = bench("-rightx:b0,+rightx:b1")
    states = [pad.key(288), pad.key(289), pad.key(288, 0), pad.key(289, 0)]
    assert states == [{"right_x": -32768}, {}, {"right_x": 32767}, {}]


def test_a_hat_drives_buttons_or_a_stick():
    pad = bench("dpup:h0.1,dpdown:h0.4,+leftx:h0.2,-leftx:h0.8")
    assert [pad.axis(17, v) for v in (-1, 1, 0)] == [{"dpad_up": True}, {"dpad_down": True}, {}]
    assert [pad.axis(16, v) for v in (-1, 1, 0)] == [{"left_x": -32768}, {"left_x": 32767}, {}]


def test_a_hat_that_the_mapping_leaves_unused_is_the_d_pad():
    pad = bench("a:b0,dpup:-a1")
    assert [pad.axis(17, -1), pad.axis(17, 0)] == [{"dpad_up": True}, {}]
    assert [pad.axis(1, 0), pad.axis(1, 128)] == [{"dpad_up": True}, {}]
    assert bench("leftx:h0.2").axis(17, -1) == {}


def test_an_unused_pair_of_triggers_on_a_hats_codes_is_no_d_pad():
    node = device("Acme Pad", keys="288", ranges={"20-21": Range(0, 1552)})
    assert bench("a:b0", node).axis(20, 0) == {}


def test_a_paddle_that_the_device_lacks_does_not_spoil_a_mapping():
    assert chosen(line("Mine", "a:b0,paddle1:b99")) == "Mine"


def test_a_hat_at_rest_leaves_a_whole_stick_centred():
    pad = bench("leftx:h0.2")
    assert [pad.axis(16, value) for value in (1, 0)] == [{"left_x": 32767}, {}]


@pytest.mark.parametrize(("negation", "wanted"), [("", "east north"), ("!", "south west")])
def test_a_line_by_labels_is_read_by_position(negation, wanted):
    pad = bench(f"a:b0,x:b1,hint:{negation}SDL_GAMECONTROLLER_USE_BUTTON_LABELS:=1")
    assert [*pad.tap(288), *pad.tap(289)] == wanted.split()


def test_a_crc_must_be_that_of_the_name():
    crc = sdl_mapping.name_crc("Acme Pad")
    in_guid = f"0300{crc.to_bytes(2, 'little').hex()}{GUID[8:]},Named,a:b0\n"
    for named in (line("Named", f"a:b0,crc:{crc:04x}"), in_guid):
        assert chosen(named + line("Any")) == "Named"
        assert chosen(line("Any") + named, node=changed(NODE, name="Other")) == "Any"


def test_the_exact_version_wins_and_then_the_first_of_any():
    others = line("Two", version="0200") + line("Three", version="0300")
    assert chosen(line("Exact") + others) == chosen(line("Exact"), others) == "Exact"
    assert chosen(others) == "Two"
    assert chosen(others, line("Later file", version="0400")) == "Later file"


def test_the_last_usable_line_for_a_guid_wins():
    assert chosen(line("First") + line("Second") + line("Unusable", "a:b99")) == "Second"


def test_a_line_for_a_driver_that_renumbers_does_not_fit_the_plain_device():
    assert chosen(line("Renumbered", version="0180")) is None


def test_lines_for_other_systems_are_passed_over_quietly():
    text = f"# note\n\nxinput,X,a:b0\n{GUID},W,a:b0,platform:Windows\n{GUID[:28]}6800,H,a:b0"
    loaded = mappings_of(text)
    assert (len(loaded), loaded.problems) == (0, [])


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("0300,Short,a:b0", "'0300' is not a GUID"),
        (f"{GUID},Bare", "it maps no control"),
        (f"{GUID},Typo,strat:b0", "did you mean 'start'?"),
        (f"{GUID},Hat,dpup:h0.3", "'h0.3' is not an input"),
        (f"{GUID},Colon,a", "'a' is not of the form"),
        (f"{GUID},Crc,a:b0,crc:xyz", "'xyz' is not a crc"),
        (f"{GUID},{'x' * 2048},a:b0", "longer than 2048"),
    ],
)
def test_a_bad_line_is_skipped_with_its_number(bad, cause):
    loaded = mappings_of(f"# note\n{bad}\n{line('Good')}")
    (problem,) = loaded.problems
    assert problem.startswith("mine.txt: line 2 is skipped: ")
    assert cause in problem
    assert len(loaded) == 1


@pytest.mark.parametrize("field", ["steam:2", "type:ps4", "sdk>=:29", "added_next_year:yes"])
def test_a_field_that_is_no_control_is_passed_over_quietly(field):
    loaded = mappings_of(line("Steam's", f"a:b1,{field}"))
    assert loaded.problems == []
    assert Bench(NODE, next(loaded.layouts_for(NODE.description))).tap(289) == {"south": True}


def test_a_misspelt_control_is_named_and_the_rest_of_its_line_is_used():
    loaded = mappings_of(line("Typo", "a:b0,strat:b1"))
    assert len(loaded) == 1
    assert loaded.problems == [
        "mine.txt: line 1 is used, but 'strat' is not a control; did you mean 'start'?"
    ]


def test_the_wrong_kind_of_file_makes_few_warnings():
    problems = mappings_of("nonsense\n" * 500).problems
    assert problems[20:] == ["mine.txt: 480 more lines are skipped"]


def test_short_lines_of_nonsense_are_not_parsed_one_by_one(monkeypatch):
    parsed, parse = [], sdl_mapping.parse
    monkeypatch.setattr(sdl_mapping, "parse", lambda text: parsed.append(text) or parse(text))
    loaded = mappings_of("a\n\n# b\n" * 5000 + line("Last", "a:b0"))
    assert (len(loaded), loaded.problems[-1]) == (1, "mine.txt: 4980 more lines are skipped")
    assert len(parsed) < 100


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_file_loads_however_it_was_saved(tmp_path, encoding):
    text = f"# café\r\n {GUID.upper()} , Mine , A : B1 ,Platform:LINUX\r\n"
    (tmp_path / "gamecontrollerdb.txt").write_bytes(text.encode(encoding))
    loaded = mappings.user_mappings(tmp_path)
    assert loaded.problems == []
    assert Bench(NODE, next(loaded.layouts_for(NODE.description))).tap(289) == {"south": True}


def test_later_files_win_and_a_saved_mapping_wins_over_all(tmp_path):
    (tmp_path / "mappings.d").mkdir()
    for name in ["gamecontrollerdb.txt", "mappings.d/B.TXT", "mappings.d/A.txt", "mappings.d/x~"]:
        (tmp_path / name).write_text(line(name))
    saved = tmp_path / "state/mappings.txt"
    for name in ("replaced", "saved"):
        mappings.save_mapping(saved, line(name).strip())
    layouts = mappings.user_mappings(tmp_path, saved).layouts_for(NODE.description)
    assert [layout.name.removeprefix("user: ") for layout in layouts] == [
        "saved",
        "mappings.d/B.TXT",
        "mappings.d/A.txt",
        "gamecontrollerdb.txt",
    ]


def test_files_over_the_limit_are_neither_read_nor_written(tmp_path):
    path = tmp_path / "gamecontrollerdb.txt"
    path.write_text("#" * mappings.MAX_FILE_BYTES)
    with pytest.raises(files.FileError, match="is full"):
        mappings.save_mapping(path, line("Mine").strip())
    path.write_text(line("Mine") + "#" * mappings.MAX_FILE_BYTES)
    loaded = mappings.user_mappings(tmp_path)
    assert len(loaded) == 0
    assert loaded.problems == [f"{path}: is larger than the limit of 4194304 bytes"]
