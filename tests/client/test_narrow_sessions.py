"""Claims, heartbeats and leave-taking, through the client."""

import pytest

from padseatd import errors
from padseatd.client import Client, FrameClient
from padseatd.protocol import names
from tests.waiting import eventually


def test_leaving_a_frame_client_frees_the_session_unless_by_a_crash(daemon, couch):
    with FrameClient(daemon.address) as game:
        game.submit(game.client.open_session("First")).result()
    with pytest.raises(ZeroDivisionError), FrameClient(daemon.address) as game:
        token = game.submit(game.client.open_session("Second")).result().token
        raise ZeroDivisionError
    couch.until(lambda state: state.session and not state.session.host)
    assert couch.do(couch.client.resume_session(token)).is_host


async def test_leaving_a_client_frees_the_session(daemon):
    async with Client(daemon.address) as game:
        await game.open_session("First")
    assert daemon.snapshot.session is None


async def test_closing_twice_is_harmless_also_to_the_next_session(client):
    first = await client.open_session("First")
    await first.close()
    second = await client.open_session("Second")
    await first.close(all_leave=True)
    assert await client.call(names.session_path(first.id), names.SESSION, "Close", "b", True) == []
    assert second.state


@pytest.mark.parametrize("option", [{"max_players": 9}, {"reclaim_policy": "strict"}])
async def test_an_option_out_of_range_is_named(client, option):
    with pytest.raises(errors.InvalidArgument, match=r"max_players|not a reclaim policy"):
        await client.open_session("Test", **option)


@pytest.mark.slow
def test_a_game_that_stops_polling_is_replaced_and_returns_as_a_member(daemon, couch):
    daemon.configure("session.host_grace = 1")
    with FrameClient(daemon.address) as game:
        session = game.submit(game.client.open_session("Test", liveness=True)).result()
        member = couch.do(couch.client.attach_session(session.token))
        couch.until(lambda _: member.is_host)
        eventually(lambda: game.poll().snapshot.session.members)
        assert not couch.state.session.options["liveness"]


@pytest.mark.slow
def test_a_claim_outlasts_a_restart_of_the_bus_and_ends_with_its_member(daemon, couch):
    daemon.join(), daemon.join()
    token = couch.open_session().token
    with FrameClient(daemon.address) as half:
        member = half.submit(half.client.attach_session(token)).result()
        half.submit(member.claim_seats([2])).result()
        daemon.restart_bus()
        eventually(lambda: (now := daemon.snapshot).session.host and now.seat(2).claimed_by)
        assert len(daemon.snapshot.players) == 2
    assert [seat.seat for seat in daemon.snapshot.players] == [1]
