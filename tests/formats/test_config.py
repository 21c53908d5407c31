import re
import tomllib
from dataclasses import is_dataclass
from pathlib import Path

import pytest

from padseatd.config.load import MAX_BYTES, load
from padseatd.config.schema import Config
from padseatd.files import FileError
from padseatd.protocol.pad import Button
from padseatd.roster.settings import Gestures, Pin, Settings
from tests.formats.fuzzing import DATA

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "config/config.example.toml"
SINCE_RELEASE_1 = {
    "[gestures]": "any_button_joins = false\nchange_seats = false\nscreen = []\nscreen_hold = 1",
    "[feedback]": "battery_critical = 10\non_screen = false",
    "[devices]": "pair_joy_cons = false",
}
EVERY_KEY = 'virtual_pad_kind = "dualsense"\n' + re.sub(
    r"^\[\w+\]$",
    lambda table: f"{table[0]}\n{SINCE_RELEASE_1.get(table[0], '')}",
    (DATA / "config-1.toml").read_text(),
    flags=re.M,
)
EVERY_KEY += '\n[[pad]]\nmatch = "*"\ndead_zone = 20\n'
EVERY_KEY += "[desktop]\nkeep_awake = false\n[wireless]\nidle_off = 30\nkeep_out = 5\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        read.path.write_bytes(text.encode(encoding))
        return load(read.path)

    read.path = tmp_path / "config.toml"
    return read


def flat(config, prefix=""):
    for name, value in vars(config).items():
        if is_dataclass(value):
            yield from flat(value, f"{name}.")
        else:
            yield prefix + name, value


DEFAULTS = dict(flat(Config()))


def test_the_example_shows_every_key_at_its_default(read):
    text = re.sub(r"^# (?=follow_serial =|lone_seat_yields =)", "", EXAMPLE.read_text(), flags=re.M)
    assert load(EXAMPLE) == read(text) == Config()
    assert Config().roster_settings == Settings()
    example = tomllib.loads(text)
    for key in DEFAULTS.keys() - {"pin", "pad", "seats", "virtual_pad_kind"}:
        table, _, name = key.rpartition(".")
        assert name in (example[table] if table else example)


def test_a_copy_of_the_example_follows_a_stricter_policy(read):
    text = EXAMPLE.read_text().replace('policy = "conservative"', 'policy = "manual"')
    assert read(text) == read('reclaim.policy = "manual"')


def test_the_examples_pins_work_once_uncommented(read):
    text = re.sub(r"^# (?=\[\[pin|seat =|serial =|port =)", "", EXAMPLE.read_text(), flags=re.M)
    assert [pin.seat for pin in read(text).pin] == [1, 2]


def test_the_examples_pads_work_once_uncommented(read):
    entries = EXAMPLE.read_text().partition("ids or name.\n")[2]
    worn, elite = read(re.sub(r"^# ?", "", entries, flags=re.M)).pad
    assert (worn.left_dead_zone, worn.invert, elite.nintendo_letters) == (20, ("right_y",), True)
    assert elite.buttons == {"paddle1": ("south", ""), "guide": None}


@pytest.mark.parametrize("written", ["15", '"15%"', '"15 %"', "0.15", "15.0", '".15"'])
def test_a_dead_zone_is_a_percentage_or_a_fraction(read, written):
    assert read(f'[[Pad]]\nMatch = "*"\nDead-Zone = {written}').pad[0].dead_zone == 15


@pytest.mark.parametrize(
    ("entry", "fault"),
    [
        ("dead_zone = 10", "pad[1].match: is missing"),
        ("match = []", "pad[1]: match is empty"),
        ('match = "*"\ndead_zone = 95', "pad[1].dead_zone: '95' will not do"),
        ('match = "*"\ndeadzone = 9', "did you mean 'dead_zone'?"),
        ('match = "*"\ninvert = "righty"', "did you mean 'right_y'?"),
        ('match = "*"\nbuttons.padle1 = "south"', "did you mean 'paddle1'?"),
        ('match = "*"\nbuttons.guide = "sout"', "guide: 'sout' is not a pad control"),
    ],
)
def test_a_fault_in_a_pad_entry_is_named(read, entry, fault):
    with pytest.raises(FileError, match=re.escape(fault)):
        read(f"[[pad]]\n{entry}")


def test_a_pad_entry_with_single_brackets_is_told_so(read):
    with pytest.raises(FileError, match=re.escape("start each with [[pad]]")):
        read('[pad]\nmatch = "*"')


def test_the_manual_names_every_key():
    manual = (ROOT / "docs/config.md").read_text()
    assert [key for key in DEFAULTS.keys() - {"pin", "pad"} if f"`{key}`" not in manual] == []


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("", (True, True)),
        ("follow_serial = false", (False, True)),
        ('policy = "serial-only"', (False, False)),
        ('policy = "manual"\nlone_seat_yields = true', (False, True)),
    ],
)
def test_a_strict_policy_turns_off_what_config_does_not_name(read, text, wanted):
    settings = read(f"[reclaim]\n{text}").roster_settings
    assert (settings.follow_serial, settings.lone_seat_yields) == wanted


def test_every_key_is_read(read):
    config = read(EVERY_KEY)
    strict = dict(flat(read('reclaim.policy = "serial-only"'))) | {"reclaim.policy": "conservative"}
    assert [key for key, value in flat(config) if value == strict[key]] == []
    assert config.roster_settings == Settings(
        seats=6,
        auto_join=True,
        drop_out_on_leave=True,
        policy="serial-only",
        follow_serial=True,
        lone_seat_yields=True,
        expire_after=None,
        silent_after=30,
        host_grace=20,
        lead_grace=0,
        battery_low=30,
        battery_critical=10,
        on_screen=False,
        keyboard_mode="split",
        keyboard_always=True,
        gestures=Gestures(Button.EAST, Button.GUIDE | Button.NORTH, 0.5, 0, 3, False, False, 0, 1),
        pins=(Pin(1, serial="a8:c9:fb:ab:65:87"), Pin(6, port="usb-0000:00:14.0-2")),
    )
    assert config.virtual_pads == "on-join"
    assert (config.devices.exempt, config.devices.adopt) == (("054c:0ce6",), ("28de:*", "G29*"))
    keyboard = config.keyboard
    assert (keyboard.escape, keyboard.keys) == ([88], {"south": [57, 45]})
    assert keyboard.key_sets == ("left", "right")
    assert (keyboard.left, keyboard.right) == ({"left_stick_up": [17]}, {"right_trigger": [103]})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_marks_and_line_ends_change_nothing(read, encoding, newline):
    assert read(EVERY_KEY.replace("\n", newline), encoding) == read(EVERY_KEY)


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        ('Virtual-Pads = "On_Join"', 'virtual_pads = "on-join"'),
        ('[RECLAIM]\nPolicy = " Serial Only "', 'reclaim.policy = "serial-only"'),
        ('gestures.join = ["Left Shoulder", "left-shoulder"]', 'gestures.join = "left_shoulder"'),
        ('keyboard.Keys.SOUTH = "Key_Space"', 'keyboard.keys.south = "space"'),
        ('reclaim.expire_after = "Never"', 'reclaim.expire_after = "never"'),
        ('auto_join = "Yes"\npause_on_loss = 1', "auto_join = true\npause_on_loss = true"),
        ('seats = "6"\nfeedback.battery_low = 20.0', "seats = 6\nfeedback.battery_low = 20"),
        ("seats =\N{NO-BREAK SPACE}6", "seats = 6"),
    ],
)
def test_what_people_write_reads_as_the_clean_form(read, written, clean):
    assert read(written) == read(clean) != Config()


@pytest.mark.parametrize(
    ("time", "seconds"),
    [
        *((text, 5) for text in ("5", "5.0", '"5"', '"5s"', '"5 S"', '"5000ms"', '"5 seconds"')),
        *((text, 5400) for text in ('"90min"', '"1.5h"', '"1h 30m"')),
        ('"2d"', 172800),
    ],
)
def test_times(read, time, seconds):
    assert read(f"session.host_grace = {time}").session.host_grace == seconds


@pytest.mark.parametrize(
    ("text", "key", "remedy"),
    [
        ("seets = 4", "seets", "did you mean 'seats'?"),
        ("seat = 4", "seat", "did you mean 'seats'?"),
        ("[reclaim]\npolcy = 1", "reclaim.polcy", "did you mean 'policy'?"),
        ("[reclame]", "reclame", "did you mean 'reclaim'?"),
        ("[[pins]]", "pins", "did you mean 'pin'?"),
        ("[reclaim]\nseats = 2", "reclaim.seats", "it belongs above the first [table]"),
        ('policy = "manual"', "policy", "it belongs under [reclaim]"),
        ("expire_aftr = 1", "expire_aftr", "did you mean 'expire_after', under [reclaim]?"),
        ("[session]\nzzz = 1", "session.zzz", "use one of: host_grace, lead_grace"),
        ("[session]\nhost_grace = 1\nHost-Grace = 2", "session.host_grace", "remove one"),
        *((f"seats = {n}", "seats", "whole number from 1 to 8") for n in (0, 9, 2.5, "true")),
        ('virtual_pads = "alway"', "virtual_pads", "did you mean 'always'?"),
        ('auto_join = "maybe"', "auto_join", "write true or false"),
        ('reclaim = "manual"', "reclaim", "[brackets]"),
        *(
            (f"session.host_grace = {time}", "session.host_grace", 'write 5, "5s"')
            for time in ("-1", "nan", "inf", "true", '"1,5s"', '"5 parsecs"', '"1 30"', '""')
        ),
        ('reclaim.expire_after = "nevr"', "reclaim.expire_after", 'or "never"'),
        ("reclaim.expire_after = 0", "reclaim.expire_after", 'write "never"'),
        ("gestures.leave_hold = 0", "gestures.leave_hold", "give it no buttons"),
        ('gestures.join = "strat"', "gestures.join", "did you mean 'start'?"),
        ("devices.exempt = [1]", "devices.exempt", '"quotes"'),
        ('keyboard.keys.soth = "a"', "keyboard.keys", "did you mean 'south'?"),
        ('keyboard.keys.south = "spcae"', "keyboard.keys: south", "did you mean 'space'?"),
        ('keyboard.left.south = "enter"', "keyboard", "'enter'; give it to one of them"),
        ("keyboard.escape = []", "keyboard: escape", "give it 1 to 8 keys"),
        ("[pin]\nseat = 1", "pin", "start each with [[pin]]"),
        ('[[pin]]\nserial = "abc"', "pin[1].seat", "add it"),
        ("[[pin]]\nseat = 1", "pin[1]", "padseatctl devices --identity"),
        ("[[pin]]\nseat = 1\nserial = 7", "pin[1].serial", "put it in quotes"),
        ('[[pin]]\nseat = 1\nserial = "00:00:00:00:00:00"', "pin[1]", "pin by port"),
        ('[[pin]]\nseat = 1\nport = "1-2"', "pin[1]", '"usb-0000:00:14.0-1"'),
        ('[[pin]]\nseat = 5\nserial = "abc"', "pin[1].seat", "raise 'seats'"),
        ('pin = [{seat = 1, serial = "abc"}, {seat = 2, serial = "ABC"}]', "pin[2]", "remove one"),
    ],
)
def test_an_error_names_the_file_the_key_and_the_remedy(read, text, key, remedy):
    with pytest.raises(FileError) as caught:
        read(text)
    (message,) = str(caught.value).splitlines()
    assert message.startswith(f"{read.path}: {key}")
    assert remedy in message


@pytest.mark.parametrize("line", ["auto_join = True", "session.host_grace = 5s", "seats = 3"])
def test_a_syntax_error_quotes_its_line(read, line):
    with pytest.raises(FileError, match=f"config.toml: .*line 2.*'{line}'; write each setting"):
        read(f"seats = 2\n{line}\n")


def test_faults_are_listed_together_but_not_without_end(read):
    with pytest.raises(FileError) as caught:
        read("".join(f"key{number} = 1\n" for number in range(30)))
    assert str(caught.value).splitlines()[20:] == [f"{read.path}: and 10 more faults"]


def test_unreadable_files_say_why(read):
    with pytest.raises(FileError, match="line 2 is not UTF-8; save the file as UTF-8"):
        read("\n# café", "latin-1")
    with pytest.raises(FileError, match="nested too deeply"):
        read("a = " + "[" * 5000)
    assert read("#" * MAX_BYTES) == Config()
    with pytest.raises(FileError, match="larger than the limit of 262144 bytes"):
        read("#" * (MAX_BYTES + 1))


@pytest.mark.parametrize(
    "line",
    [
        "{} = 1",
        "[{}]",
        "[[{}]]",
        "pin = [{{ {} = 1 }}]",
        'x = {{ a = """b"""", c = "#", d = \'"\', {} = 1 }}',
    ],
)
@pytest.mark.parametrize("part", ["a", '"a"', " 'a' "])
def test_a_very_long_dotted_key_is_refused_before_it_is_parsed(read, monkeypatch, line, part):
    monkeypatch.setattr(tomllib, "loads", pytest.fail)
    with pytest.raises(FileError, match="line 2: a key has more than the limit of 16 parts"):
        read("seats = 2\n" + line.format(".".join([part] * 20_000)))


def test_dots_in_text_and_comments_are_no_key(read):
    dots = ".".join("a" * 50)
    text = f"# {dots}\ndevices.exempt = ['{dots}', \"{dots}\", '''\n{dots}''']"
    assert read(text).devices.exempt == (dots,) * 3


def test_only_a_file_that_is_not_there_means_the_defaults(tmp_path):
    path = tmp_path / "config.toml"
    assert load(path, required=False) == Config()
    with pytest.raises(FileError, match="cannot be read: No such file"):
        load(path)
    path.symlink_to("moved away")
    with pytest.raises(FileError, match="cannot be read: No such file"):
        load(path, required=False)
