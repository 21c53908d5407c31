"""What a game is told of a pad, and whose input a frame holds."""

import json
from dataclasses import replace
from struct import Struct

import pytest

from padseatd import errors
from padseatd.client import Axis, Button, ExtraButton, FrameClient, PadState, Snapshot
from padseatd.client.edges import Tracks
from padseatd.devices.hardware.models import MODELS
from tests.client.couch import serial
from tests.formats.fuzzing import DATA
from tests.waiting import eventually

PARTS = ["motion", "touchpad"]
ACCELERATION, ROTATION = (2.0, 9.0, -4.0), (0.5, -1.0, 3.0)
SHARE, UPPER_RIGHT_PADDLE = 167, 0x2C4
# As the reference gives it, and not imported, so that a change of the layout fails here.
VERSION_2 = Struct("<HHIQQI4h2HQ16sQ6fII2fI2f4x")


def elite():
    xbox = MODELS["xbox360"]
    keys = xbox.description.keys | {SHARE, UPPER_RIGHT_PADDLE}
    return replace(xbox, description=replace(xbox.description, keys=keys))


def test_no_swap_gives_one_players_button_to_another_or_presses_it_again(daemon, couch):
    holder, _ = daemon.join(), daemon.join()
    holder.press(Button.WEST)
    player = couch.state.seat(1).player

    async def swap_often():
        for _ in range(60):
            await couch.client.swap(1, 2)

    swapping = couch.seats.submit(swap_often())

    def is_over():
        frame = couch.seats.poll()
        for seat in frame.snapshot.players:
            pad = frame.pads[seat.seat]
            assert (pad.state.player, pad.state.seat, pad.edges) == (seat.player, seat.seat, ())
            assert pad.held == (Button.WEST if seat.player == player else 0)
        return swapping.done()

    eventually(is_over, period=0.0005)
    swapping.result()


@pytest.mark.parametrize("ahead", ["input", "snapshot"])
def test_a_frame_is_of_one_moment_whichever_comes_first(daemon, couch, ahead):
    daemon.join(), daemon.join()
    before, tracks = couch.state, Tracks()
    a, b = (seat.player for seat in before.players)
    couch.do(couch.client.swap(1, 2))
    tracks.take(PadState(1, True, buttons=Button.WEST, revision=1, player=a))
    tracks.take(PadState(2, True, revision=1, player=b))
    if ahead == "input":
        tracks.take(PadState(1, True, revision=2, player=b))
        tracks.take(PadState(2, True, buttons=Button.WEST, revision=2, player=a))
    frames = tracks.take_frames(before if ahead == "input" else couch.state, {1, 2})
    edges = [((Button.WEST, True),), ()]
    assert [frames[1].edges, frames[2].edges] == (edges if ahead == "input" else edges[::-1])


def test_a_seat_that_empties_releases_what_it_held(daemon, couch):
    daemon.join().press(Button.WEST)
    couch.forget()
    couch.do(couch.client.leave(1))
    couch.until(lambda state: not state.players)
    assert couch.edges(1) == [(Button.WEST, False)]


def test_only_the_chosen_seats_are_read(daemon):
    pads = [daemon.join(), daemon.join()]
    with FrameClient(daemon.address, seats=[2]) as game:
        for pad in pads:
            pad.press(Button.WEST)
        assert [pad.held for pad in game.poll().pads.values()] == [0, Button.WEST, 0, 0]
    with pytest.raises(errors.InvalidSeat, match="no seat 9"):
        FrameClient(daemon.address, seats=[9])


def test_a_seat_tells_of_its_pad_also_while_that_is_lost(daemon, couch):
    pad = daemon.join("dualsense", serial=serial(1), parts=PARTS, battery=50)
    daemon.join("snes")
    daemon.join(elite())
    pad.set_battery(50, charging=True)
    sony, snes, xbox, empty = couch.state.seats
    common = ["left_stick", "right_stick", "analogue_triggers", "rumble"]
    assert sony.capabilities == [*common, "motion", "touchpad", "light"]
    assert (xbox.capabilities, snes.capabilities) == ([*common, "extra_buttons"], [])
    assert [seat.labels.get("south") for seat in couch.state.seats] == ["Cross", None, "A", None]
    assert (sony.charging, sony.colour, empty.colour) == (True, "#0000ff", "#ff00aa")
    pad.unplug()
    lost = couch.state.seat(1)
    assert (lost.labels, lost.capabilities, lost.charging) == (
        sony.labels,
        sony.capabilities,
        False,
    )
    assert len({sony, lost}) == 2


def test_set_battery_returns_once_the_level_shows_and_a_finished_pulse_is_not_playing(daemon):
    pad = daemon.join("dualsense")
    for percent in range(60, 80):
        pad.set_battery(percent)
        assert daemon.snapshot.seat(1).battery == percent
    assert len(pad.outputs()["played"]) == 1
    eventually(lambda: not pad.outputs()["playing"], "the welcome is over")


def test_a_games_light_follows_the_player_and_ends_with_its_session_or_connection(daemon, couch):
    pad = daemon.join("dualsense", serial=serial(1))
    session = couch.open_session()
    couch.do(couch.client.set_light(1, "#FF8000"))
    couch.do(couch.client.swap(1, 2))
    assert [pad.outputs()[key] for key in ("light", "shown_seat")] == ["#ff8000", 2]
    cable = daemon.plug("dualsense", serial=serial(1))
    assert cable.outputs()["light"] == "#ff8000"
    couch.do(session.close())
    assert pad.outputs()["light"] == ""
    with pytest.raises(errors.InvalidArgument, match="not a colour"):
        couch.do(couch.client.set_light(2, "orange"))
    with FrameClient(daemon.address) as game:
        game.submit(game.client.set_light(2, "#000000")).result()
        assert pad.outputs()["light"] == "#000000"
    eventually(lambda: pad.outputs()["light"] == "")


async def test_a_record_of_version_2_is_as_the_reference_says_and_others_gain_none(daemon, client):
    pad = daemon.join("dualsense", parts=PARTS)
    state = await client.sync()
    with (
        await client.open_input_socket(1, motion=True, touch=True) as full,
        await client.open_input_socket(1, motion=False) as plain,
        await client.open_input_socket(1) as first,
    ):
        pad.feel(ACCELERATION, ROTATION)
        pad.touch(1, (0.25, 1.0), click=True)
        pad.move(Axis.RIGHT_TRIGGER, 1)
        records = [VERSION_2.unpack(full.recv(4096))]
        while not records[-1][11]:
            records.append(VERSION_2.unpack(full.recv(4096)))
        last = records[-1]
        assert (VERSION_2.size, last[:3]) == (128, (2, 1, 1))
        assert [r[3] - records[0][3] for r in records] == list(range(len(records)))
        assert (0 < last[12] <= state.revision, last[13].decode()) == (True, state.seat(1).player)
        assert last[15:21] == pytest.approx(ACCELERATION + ROTATION, abs=0.002)
        assert last[21:] == pytest.approx((1 << 16, 0, 0, 0, 2, 0.25, 1.0), abs=0.001)
        for stream, size in ((plain, 128), (first, 40)):
            _, data = stream.recv(4096), stream.recv(4096)
            seen = PadState.from_record(data)
            assert (len(data), seen.triggers, seen.motion) == (size, (0, 1), None)


def test_motion_comes_from_either_link_and_under_a_muting_session(daemon):
    links = [daemon.plug("dualsense", serial=serial(1), parts=PARTS) for _ in range(2)]
    with FrameClient(daemon.address, motion=True) as game:
        game.submit(game.client.assign(1, links[1].id)).result()
        game.submit(game.client.open_session("Test", mute_virtual_pads=True)).result()
        for turn, link in enumerate(links, 1):
            link.feel(ACCELERATION, (turn, 0, 0))
        turns = [round(motion.rotation[0]) for motion in game.poll().pads[1].motions]
        assert [turn for turn in turns if turn] == [1, 2]


def test_a_reload_that_moves_a_paddle_reaches_a_stream_that_is_open(daemon):
    pad = daemon.join(elite())
    with FrameClient(daemon.address, extra_buttons=True) as game:
        daemon.configure('[[pad]]\nmatch = "*"\nbuttons.paddle1 = "north"')
        pad.send([(1, SHARE, 1), (1, UPPER_RIGHT_PADDLE, 1)])
        state = game.poll().pads[1].state
    assert (state.buttons, state.extra_buttons) == (Button.NORTH, ExtraButton.CAPTURE)


def test_extra_buttons_reach_only_who_asks_and_go_with_their_player(daemon, couch):
    pad, _ = daemon.join(elite()), daemon.join()
    with FrameClient(daemon.address, extra_buttons=True) as game:
        pad.send([(1, SHARE, 1), (1, UPPER_RIGHT_PADDLE, 1)])
        pad.send([(1, SHARE, 0)])
        game.submit(game.client.swap(1, 2)).result()
        pads = game.poll().pads
    capture, paddle = ExtraButton.CAPTURE, ExtraButton.RIGHT_PADDLE_1
    assert pads[2].extra_edges == ((capture, True), (paddle, True), (capture, False))
    assert (pads[2].state.extra_buttons, pads[1].extra_edges) == (paddle, ())
    assert not any(seen.state.extra_buttons for seen in couch.poll().pads.values())


def test_the_snapshot_of_release_1_0_reads_with_defaults():
    data = json.loads((DATA / "state-1-full.snapshot.json").read_text())
    snapshot = Snapshot().patched(data["revision"], data)
    seat = snapshot.seat(1)
    assert seat.player == data["seats"][0]["player"]
    assert (seat.pad_type, seat.labels, seat.nodes, snapshot.interception) == (None, {}, [], None)
