"""A parser gives its own clear error, or something that works."""

import io
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from padseatd.config.load import load
from padseatd.devices.layouts import sdl_mapping
from padseatd.errors import PadseatError
from padseatd.files import FileError
from padseatd.formats import saved_state
from padseatd.formats.recording import BadRecording
from padseatd.formats.replay import replay
from padseatd.protocol.input_event import EV_ABS, EV_KEY
from padseatd.protocol.pad import AXIS_MAX, AXIS_MIN
from padseatd.roster import presence, seating, sessions
from padseatd.roster.explain import explain
from padseatd.roster.model import WHOLE, DeviceInfo, Time
from padseatd.roster.roster import Roster
from padseatd.roster.settings import Settings
from padseatd.transport import wire
from tests.devices.bench import Bench
from tests.devices.catalogue import device, mappings_of
from tests.formats.fuzzing import DATA, changed_bytes, changed_json, seeded
from tests.formats.test_config import EVERY_KEY

pytestmark = pytest.mark.slow

NODE = device("Acme Pad", keys="288-299", axes="0-2 5 16-17")
GUID = "03000000341200007856000001000000"
MAPPING = f"{GUID},Mine,a:b0,x:b3,leftx:a0~,+lefty:h0.4,-lefty:h0.1,lefttrigger:+a2,platform:Linux"
STATE = (DATA / "state-1.json").read_bytes()
RECORDING = (DATA / "recording-1.jsonl").read_bytes()
PAD = DeviceInfo("new", "Pad", "gamepad", key_sets=(WHOLE,))

fields = st.builds(
    "{}{}:{}".format,
    st.sampled_from(["", "", "+", "-"]),
    st.sampled_from([*sdl_mapping.SDL_NAMES, "misc1"]),
    st.sampled_from(["b0", "b11", "+b1", "a0", "-a1", "+a2~", "-a2~", "a3~", "h0.1", "h0.2"]),
)
mapping_lines = st.lists(fields, min_size=1, max_size=6).map(lambda f: f"{GUID},M,{','.join(f)}")
toml_values = st.sampled_from(
    [
        *("-1", "0", "9", "1e308", "nan", "true", "1979-05-27", "07:32:00", "0x" + "f" * 5000),
        *('""', '"\\u0000"', '"\\u001b[2J"', '"9999999d"', "[]", "[[]]", "[{}]", "{}", "{a = 1}"),
    ]
)


@st.composite
def with_one_line_changed(draw, text, change):
    lines = text.splitlines()
    number = draw(st.integers(0, len(lines) - 1))
    lines[number] = draw(change(lines[number]))
    return "\n".join([*lines, ""]).encode()


def new_toml_value(line):
    return toml_values.map(lambda value: f"{line.split('=')[0].strip('[]')} = {value}")


def send(value):
    wire.encode_body("a{sv}", [value])
    assert "\\u0000" not in json.dumps(value, allow_nan=False)


def exercise(settings, state=None):
    """Run a roster, and marshal all that it would put on the bus."""
    roster = Roster(settings, Time(1, 1), lambda: "id", state)
    send(roster.snapshot())
    steps = [(presence.arrive, PAD), (seating.swap, 1, 2), (seating.drop_out, 1)]
    steps += [(presence.depart, known) for known in roster.ledger.state.devices]
    for number, step in enumerate([*steps, (sessions.reset, True)], 1):
        with suppress(PadseatError):
            roster.run(Time(10.0**number, 10.0**number), *step)
        roster.next_deadline()
        for value in [*explain(roster.ledger), *(e.details for e in roster.take_events())]:
            send(value)
    assert roster.ledger.players == []


@seeded(400)
@given(mapping_lines | changed_bytes(MAPPING.encode()).map(lambda b: b.decode(errors="replace")))
def test_mappings(text):
    loaded = mappings_of(text)
    assert all(problem.isprintable() for problem in loaded.problems)
    for layout in loaded.layouts_for(NODE.description):
        assert layout.name.isprintable()
        bench = Bench(NODE, layout)
        for value in (-1, 0, 1, 128, 255):
            events = [(EV_ABS, code, value) for code in NODE.description.axes]
            events += [(EV_KEY, code, value & 1) for code in NODE.description.keys]
            for name, position in bench.send(events).items():
                assert (0 if "trigger" in name else AXIS_MIN) <= position <= AXIS_MAX


@seeded(400)
@given(changed_bytes(EVERY_KEY.encode()) | with_one_line_changed(EVERY_KEY, new_toml_value))
def test_config(tmp_path, data):
    path = tmp_path / "config.toml"
    path.write_bytes(data)
    try:
        config = load(path)
    except FileError as error:
        for line in str(error).split("\n"):
            assert line.startswith(f"{path}: ")
            assert line.isprintable()
    else:
        exercise(config.roster_settings)


@seeded(600)
@given(changed_json(json.loads(STATE)) | changed_bytes(STATE).map(lambda b: b.decode("latin-1")))
def test_saved_state(text):
    try:
        saved = saved_state.parse(text)
    except ValueError as error:
        assert type(error) is ValueError
    else:
        assert saved_state.parse(saved_state.dump(saved).decode()) == saved
        exercise(Settings(), saved.roster)


@seeded(250)
@given(
    with_one_line_changed(RECORDING.decode(), lambda line: changed_json(json.loads(line)))
    | changed_bytes(RECORDING)
)
def test_recordings(data):
    try:
        result = replay(io.BytesIO(data))
    except BadRecording as error:
        assert str(error).isprintable()
    else:
        json.dumps([result.snapshot, [event.details for _, event in result.events]])
