import json
import stat
from functools import reduce
from operator import getitem

import pytest
import structlog.testing
from pydantic import TypeAdapter

from padseatd import files
from padseatd.devices.hardware.backend import Rumble
from padseatd.formats import saved_state
from padseatd.roster.model import Source
from padseatd.testing import SimulatedDaemon
from tests.formats.fuzzing import DATA, places_in, with_value

SAMPLE = (DATA / "state-1.json").read_text()


@pytest.fixture
def logged():
    with structlog.testing.capture_logs() as entries:
        yield entries


def test_a_version_1_state_still_loads():
    """Never regenerate the file: an upgrade restarts the daemon on what the old one saved."""
    saved = saved_state.parse(SAMPLE)
    first, second = saved.roster.players
    assert (first.seat, first.source, first.selection) == (1, Source("d3"), "knight")
    assert (second.seat, second.loss.info.name) == (2, "Microsoft X-Box 360 pad")
    assert saved.roster.devices["d3"].info.serial == "a8:c9:fb:ab:65:87"
    assert (saved.roster.session.name, saved.roster.session.options.hot_join) == ("Kart", True)
    assert saved.effects[1].effects == {0: Rumble(65535, 0, 200, 0)}


def test_a_state_is_saved_whole_and_for_the_daemon_alone(tmp_path):
    path, saved = tmp_path / "state.json", saved_state.parse(SAMPLE)
    saved_state.save(path, saved)
    assert saved_state.load(path) == saved
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    "part",
    [
        {"kind": "keyboard"},
        {"kind": "keyboard", "key_sets": ["left", "right"]},
        {"kind": "mouse", "key_sets": []},
        {"key_sets": []},
        {"half": "left"},
        {"half": "both"},
    ],
)
def test_only_a_link_of_the_pad_can_be_part_of_it(part):
    state = json.loads(SAMPLE)
    roster = state["roster"]
    roster["arrivals"] = 9
    pad = roster["devices"]["d3"]
    link = {"id": "d9", "arrival": 9, "part_of": "d3", "info": pad["info"] | {"key": "other"}}
    roster["devices"]["d9"] = pad | link
    assert saved_state.parse(json.dumps(state)).roster.devices["d9"].merged_into == "d3"
    link["info"] |= part
    with pytest.raises(ValueError, match="part of one of another kind"):
        saved_state.parse(json.dumps(state))


def test_every_text_and_number_in_the_state_has_bounds():
    """A field that lacks them wants one of the types of `padseatd.bounds`."""
    bounds = {"pattern", "maximum", "enum", "const"}
    schema = TypeAdapter(saved_state.SavedState).json_schema()
    values = {place: reduce(getitem, place, schema) for place in places_in(schema)}
    plain = [
        place
        for place, value in values.items()
        if isinstance(value, dict) and value.get("type") in ("string", "integer", "number")
    ]
    assert plain
    assert [place for place in plain if not bounds & values[place].keys()] == []


def test_a_state_that_cannot_be_replaced_is_removed(tmp_path):
    path = tmp_path / "state.json"
    path.write_text(SAMPLE)
    (tmp_path / ".state.json.new").mkdir()
    with pytest.raises(files.FileError, match="cannot be written"):
        saved_state.save(path, saved_state.SavedState())
    assert not path.exists()


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        (("version",), 2, "version"),
        (("roster", "revision"), 2**63 - 1, "roster.revision"),
        (("roster", "players", 1, "seat"), 1, "share a seat"),
        (("roster", "players", 0, "id"), "", "no id"),
        (("roster", "players", 0, "selection"), "a\0", "players.0.selection"),
        (("roster", "players", 0, "selection"), "\ud800", "Invalid JSON"),
        (("roster", "players", 1, "loss", "at"), 1e308, "loss.at"),
        (("roster", "devices"), {}, "device is missing"),
        (("roster", "devices", "d3", "battery"), 2**31, "battery"),
        (("roster", "devices", "d3", "info", "vendor"), -1, "vendor"),
        (("roster", "session", "user"), 2**32, "user"),
        (("bus_id",), "x" * saved_state.MAX_BYTES, "larger than the limit of 1048576 bytes"),
    ],
    ids=lambda value: str(value)[-20:].encode("unicode_escape").decode(),
)
def test_damage_gives_one_warning_without_secrets_and_a_fresh_state(
    tmp_path, logged, place, value, cause
):
    path = tmp_path / "state.json"
    path.write_text(json.dumps(with_value(json.loads(SAMPLE), place, value)))
    assert saved_state.load(path) == saved_state.SavedState()
    (warning,) = [entry["event"] for entry in logged]
    assert cause in warning.partition(" is damaged ")[2]
    assert "a8:c9" not in warning


def test_the_daemon_starts_on_a_version_1_state_and_cleanly_on_a_damaged_one():
    daemon = SimulatedDaemon('reclaim.expire_after = "never"')
    path = daemon.directory / "state.json"
    path.write_text(SAMPLE)
    with daemon:
        players = [player["id"] for player in json.loads(SAMPLE)["roster"]["players"]]
        assert [seat.player for seat in daemon.snapshot.players] == players
        assert "damaged" not in daemon.log
        daemon.kill()
        path.write_text(SAMPLE[: len(SAMPLE) // 2])
        daemon.start()
        assert daemon.snapshot.players == []
        assert f"[warning  ] the saved state in {path} is damaged" in daemon.log
        daemon.join()
        assert [player.seat for player in saved_state.load(path).roster.players] == [1]
        assert "Traceback" not in daemon.log
