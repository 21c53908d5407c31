"""Files that release 1.0.0 wrote or read. Never regenerate them: they stand for users' own."""

import json
import re

from padseatd.client import Button, PadState
from padseatd.config.load import load
from padseatd.config.schema import Config, Reclaim
from padseatd.devices.layouts.mappings import Mappings
from padseatd.formats import recording
from padseatd.testing import SimulatedDaemon
from tests.cli.running import Running
from tests.formats.fuzzing import DATA

RECORDING = DATA / "recording-1-full.jsonl"
COMMANDS_OF_1_0 = 31


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


def test_the_recording_has_every_command_of_its_release():
    called = {line["name"] for line in lines_of(RECORDING.read_text()) if line["type"] == "call"}
    assert len(called) == COMMANDS_OF_1_0
    assert called <= recording.COMMANDS.keys()


def test_the_recording_replays_to_the_events_that_its_release_gave():
    def outline(event):
        details = {key: value for key, value in event["details"].items() if key != "changes"}
        return event | {"details": details}

    status, out, err = Running("replay", "--json", "--check", RECORDING).finish()
    assert (status, err) == (0, "")
    then = lines_of((DATA / "recording-1-full.events.jsonl").read_text())
    assert list(map(outline, lines_of(out))) == list(map(outline, then))


def test_a_recording_of_1_0_replays_by_todays_rules_and_check_says_where_they_differ():
    """Each of its acts has another outcome now: any button, a refusal, a second link and so on."""
    status, out, err = Running("replay", "--check", DATA / "recording-1-gestures.jsonl").finish()
    assert (status, "DeviceRegained" in out) == (1, True)
    assert re.search(r"line \d+, at 3\.\d+ s: recorded nothing; replayed LeaveRefused", err)


def test_a_daemon_takes_over_the_players_and_the_session_of_the_saved_state():
    then = json.loads((DATA / "state-1-full.snapshot.json").read_text())
    state = json.loads((DATA / "state-1-full.json").read_text())
    # Its times are those of another boot.
    state["roster"]["session"]["host_deadline"] = 1e11
    state["roster"]["session"]["options"]["expire_after"] = 1e11
    daemon = SimulatedDaemon("seats = 6")
    (daemon.directory / "state.json").write_text(json.dumps(state))
    with daemon:
        now = daemon.snapshot
    for key in ("player", "dropped_out", "selection", "role", "device_name"):
        assert [getattr(s, key) or None for s in now.seats] == [
            s[key] or None for s in then["seats"]
        ]
    for key in ("id", "name", "phase", "run_id", "mode", "map"):
        assert getattr(now.session, key) == then["session"][key]


def test_the_configs_load():
    spelled_out = Reclaim(follow_serial=False, lone_seat_yields=False)
    assert load(DATA / "config-1-example.toml") == Config(seats=4, reclaim=spelled_out)
    assert load(DATA / "config-1.toml").roster_settings.policy == "serial-only"


def test_the_saved_mapping_loads():
    mappings = Mappings("user")
    mappings.add_file(DATA / "mappings-1.txt")
    assert (len(mappings), mappings.problems) == (1, [])


def test_the_stream_record_decodes():
    state = PadState.from_record((DATA / "stream-record-1.bin").read_bytes())
    assert (state.seat, state.available, state.buttons) == (1, True, Button.WEST | Button.DPAD_UP)
    assert (state.left_x, state.left_y, state.right_trigger) == (0, -32768, 32767)
