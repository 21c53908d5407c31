"""Files that release 1.1.0 wrote, shipped or accepted. Never regenerate them.

Their keys are also the guard against renames: a field of a class, or a parameter of a command, has
its name in the files.
"""

import json
from dataclasses import replace

import pytest

from padseatd.client import Button, ExtraButton, PadState
from padseatd.config.load import load
from padseatd.config.schema import Config
from padseatd.devices.layouts.mappings import user_mappings
from padseatd.devices.recognition import identity
from padseatd.devices.recognition.quirk_files import read_tables
from padseatd.formats import recording, saved_state
from padseatd.formats.replay import replay
from padseatd.roster.model import PadNodes, Time
from padseatd.testing import SimulatedDaemon
from tests.devices.bench import Bench
from tests.devices.catalogue import PADS, changed, judge
from tests.formats.fuzzing import DATA

FILES = DATA / "1.1.0"
RECORDINGS = [FILES / "recording.jsonl", DATA / "recording-1-full.jsonl"]
XBOX = PADS["xbox 360"].node


def lost_keys(then, now, key=""):
    """The keys of one JSON value that another lacks, or has with another value. It may add some."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {
            lost
            for name, value in then.items()
            for lost in (lost_keys(value, now[name], name) if name in now else [name])
        }
    if isinstance(then, list) and isinstance(now, list) and len(now) >= len(then):
        if key in ("keys", "relative", "properties", "effects"):  # These are sets.
            then, now = sorted(then), sorted(now)
        return {lost for pair in zip(then, now, strict=False) for lost in lost_keys(*pair, key)}
    return set() if then == now else {key}


def test_the_example_config_still_means_the_same_rules():
    assert load(FILES / "config.toml").roster_settings == Config(seats=4).roster_settings


def test_the_quirk_files_apply():
    tables, problems = read_tables(FILES)
    assert problems == []
    wheel, receiver, own = (changed(XBOX, vendor=0x1234, product=n) for n in (0x5678, 1, 2))
    assert judge(wheel, tables=tables).layout is None
    assert "receiver" in identity.serial_doubt(replace(receiver, uniq="7eed87d5"), tables)
    assert [*Bench(own, judge(own, tables=tables).layout).tap(305)] == ["south"]


def test_the_saved_mapping_loads():
    mappings = user_mappings(FILES, FILES / "mappings.txt")
    assert (len(mappings), mappings.problems) == (1, [])


def test_the_stream_record_decodes():
    state = PadState.from_record((FILES / "stream-record-2.bin").read_bytes())
    assert (state.seat, state.buttons, state.left_y) == (1, Button.WEST, -32768)
    assert (state.revision, len(state.player), state.extra_buttons) == (5, 16, ExtraButton.TOUCHPAD)
    assert state.motion.rotation == pytest.approx((0.5, 0, 0), abs=0.001)
    assert state.fingers[0][1:] == pytest.approx((0.25, 0.5), abs=0.001)


def test_the_recording_replays_to_its_events():
    with RECORDINGS[0].open("rb") as file:
        result = replay(file)
    assert result.agrees
    assert result.snapshot["seats"][1]["pad_type"] == "joy-con-pair"


def test_a_daemon_takes_over_the_saved_state():
    text = (FILES / "state.json").read_text()
    daemon = SimulatedDaemon("seats = 5\nsession.host_grace = 3000")
    (daemon.directory / "state.json").write_text(text)
    with daemon:
        now = daemon.snapshot
    assert [seat.player for seat in now.players] == [
        player["id"] for player in json.loads(text)["roster"]["players"]
    ]
    assert (now.session.name, now.seat(1).role, now.seat(4).selection) == (
        "Kart",
        "driver",
        "thief",
    )


@pytest.mark.parametrize(
    "path",
    [FILES / "state.json", DATA / "state-1.json", DATA / "state-1-full.json"],
    ids=["1.1", "1.0", "1.0 full"],
)
def test_every_value_of_a_saved_state_is_written_back_under_its_own_key(path):
    written = saved_state.dump(saved_state.parse(path.read_text()))
    assert lost_keys(json.loads(path.read_text()), json.loads(written)) == set()


def test_every_value_of_a_recording_is_written_back_under_its_own_key():
    lost, called = set(), set()
    for path in RECORDINGS:
        with path.open("rb") as file:
            for (_, entry), line in zip(
                recording.read(file), path.read_text().splitlines(), strict=True
            ):
                if isinstance(entry, recording.Call):
                    called.add(entry.name)
                    command, values = recording.command_of(entry)
                    entry = recording.call_of(entry.time, command, tuple(values))
                lost |= lost_keys(json.loads(line), recording.to_json(entry))
    # The first chose the rules of 1.0. Only 1.0 wrote the second, and no replay has a use for it.
    assert lost == {"first_edition", "companions"}
    assert len(called) == 38  # That is each of the release's commands but the one below.


def test_the_command_that_only_real_virtual_pads_cause_keeps_its_form():
    call = recording.Call(Time(0, 0), "set_virtual_pads", {"nodes": {"1": [["event"], ["part"]]}})
    assert recording.command_of(call)[1] == [{1: PadNodes(("event",), ("part",))}]
