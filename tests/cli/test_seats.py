"""The commands that change the roster."""

import pytest

from padseatd.client import FrameClient
from tests.cli.running import seated
from tests.waiting import eventually

SILENT = (0, "", "")


def test_assign_takes_an_id_or_a_node_and_swap_moves_players(daemon, ctl):
    first, second = daemon.plug(), daemon.plug()
    assert ctl("assign", 1, first.id) == SILENT
    assert ctl("assign", 3, daemon.snapshot.devices[1].node) == SILENT
    assert ctl("swap", 1, 3) == SILENT
    assert [seat.device for seat in daemon.snapshot.seats] == [second.id, None, first.id, None]


def test_each_seat_command_has_its_effect(daemon, ctl):
    pad = seated(daemon)
    for command, link, dropped_out in [
        (("drop-out", 1), "connected", True),
        (("rejoin", 1), "connected", False),
        (("disable", pad.id), "disabled", False),
        (("enable", pad.id), "connected", False),
        (("unassign", 1), "unassigned", False),
        (("leave", 1), "empty", False),
    ]:
        assert ctl(*command) == SILENT
        seat = daemon.snapshot.seat(1)
        assert (seat.link, seat.dropped_out) == (link, dropped_out)


def test_identify_rumbles_the_pad(daemon, ctl):
    daemon.configure("[feedback]\nrumble = false")
    pad = seated(daemon)
    assert pad.outputs()["playing"] == []
    assert ctl("identify", 1) == SILENT
    eventually(lambda: pad.outputs()["played"], "a rumble")


def test_only_a_forced_reset_breaks_a_lock(daemon, ctl):
    seated(daemon)
    with FrameClient(daemon.address) as game:
        session = game.submit(game.client.open_session("Karts")).result()
        game.submit(session.prepare()).result()
        refused = ctl("reset")
        assert refused.status == 1
        assert "'padseatctl reset --force' breaks the lock" in refused.err
        assert ctl("reset", "--force") == SILENT
    assert (daemon.snapshot.players, daemon.snapshot.session) == ([], None)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("leave 9", "no seat 9"),
        ("swap 0 1", "no seat 0"),
        ("leave 2", "'padseatctl status'"),
        ("assign 2 d99999", "'padseatctl devices' lists them"),
        ("assign 2 /dev/input/event999", "'padseatctl devices' lists them"),
        ("disable ../x", "'padseatctl devices' lists them"),
        ("assign 2 {}", "'padseatctl unassign SEAT'"),
    ],
)
def test_a_refusal_is_one_line_on_stderr_and_changes_nothing(daemon, ctl, command, words):
    pad = seated(daemon)
    before = daemon.snapshot
    status, out, err = ctl(*command.format(pad.id).split())
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert err.startswith("padseatctl: ") and words in err
    assert daemon.snapshot == before


def test_reload_applies_a_good_config_and_names_the_fault_in_a_bad_one(daemon, ctl):
    daemon.config_path.write_text("seats = 6")
    assert ctl("reload") == SILENT
    daemon.config_path.write_text("seets = 2")
    result = ctl("reload")
    assert result.status == 1 and "did you mean 'seats'?" in result.err
    assert len(daemon.snapshot.seats) == 6
