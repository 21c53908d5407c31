"""Keyboards as players, and what must never leave the daemon."""

import json
from contextlib import ExitStack

import pytest

from padseatd.client import Button, PadState, errors
from padseatd.protocol import names
from padseatd.transport.connection import Connection
from tests.client.couch import tapped
from tests.waiting import eventually

SPLIT = '[keyboard]\nmode = "split"'
PASSWORD = ["leftshift", "h", "u", "n", "7", "o", "p", "minus", "2", "m", "semicolon", "b"]
"""No default map has any of these keys."""

STICK = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
WASD = dict(zip("wsad", STICK.values(), strict=True))
BUTTONS = "SOUTH EAST WEST NORTH LEFT_SHOULDER RIGHT_SHOULDER SELECT START"


def assert_map(couch, keyboard, seat, button_keys, stick_keys):
    couch.forget()
    keyboard.tap_keys(*button_keys.split())
    assert couch.edges(seat) == tapped(*(Button[name] for name in BUTTONS.split()))
    assert [other for other in range(1, 5) if couch.edges(other)] == [seat]
    for key, direction in stick_keys.items():
        keyboard.key(key, True)
        sticks = {n: pad.state.left_stick for n, pad in couch.poll().pads.items()}
        assert sticks == dict.fromkeys(range(1, 5), (0, 0)) | {seat: direction}
        keyboard.key(key, False)


def waiting_in(channel):
    packets = []
    channel.setblocking(False)
    while True:
        try:
            packets.append(channel.recv(1 << 20))
        except BlockingIOError:
            return packets
        assert packets[-1], "the daemon closed it"


@pytest.fixture
async def cleanup():
    with ExitStack() as stack:
        yield stack


def test_a_keyboard_is_open_only_while_a_session_asks_for_it(daemon, couch):
    keyboard = daemon.plug("keyboard")
    keyboard.tap_keys("space")
    assert (keyboard.outputs()["open"], couch.state.players) == (False, [])
    session = couch.open_session()
    assert not keyboard.outputs()["open"]
    couch.do(session.set_options(keyboard=True))
    keyboard.tap_keys("space")
    assert (keyboard.outputs()["open"], keyboard.outputs()["grabbed"]) == (True, False)
    assert couch.state.seat(1).device == keyboard.id
    couch.do(session.close())
    assert (keyboard.outputs()["open"], couch.state.players) == (False, [])


def test_a_killed_games_keyboard_closes(daemon, couch, launch):
    keyboard, (game,) = daemon.plug("keyboard"), launch(1)
    game.call("client.open_session", "Test", keyboard=True)
    keyboard.tap_keys("enter")
    assert couch.state.seat(1).device == keyboard.id
    game.kill()
    couch.until(lambda state: not (state.session and state.session.host))
    daemon.advance(10)
    assert (couch.state.session, couch.state.players) == (None, [])
    eventually(lambda: not keyboard.outputs()["open"])


def test_the_default_map_of_a_whole_keyboard(daemon, couch):
    keyboard = daemon.plug("keyboard")
    couch.open_session(keyboard=True)
    keyboard.tap_keys("space")
    assert_map(couch, keyboard, 1, "space f e r q t backspace enter", WASD)


def test_a_whole_keyboard_may_hold_seat_one_only(daemon, couch):
    keyboard = daemon.plug("keyboard")
    couch.open_session(keyboard=True)
    daemon.join()
    couch.forget()
    keyboard.tap_keys("space")
    assert couch.story() == [("JoinRefused", None)]


def test_two_players_share_a_split_keyboard_by_the_default_maps(daemon, couch):
    daemon.configure(SPLIT)
    keyboard = daemon.plug("keyboard")
    couch.open_session(keyboard=True)
    daemon.join()
    keyboard.tap_keys("rightshift", "space")
    assert [seat.key_set for seat in couch.state.players] == [None, "right", "left"]
    assert_map(couch, keyboard, 2, "rightshift slash dot comma k l backspace enter", STICK)
    assert_map(couch, keyboard, 3, "space f e r q t grave tab", WASD)
    couch.forget()
    keyboard.unplug()
    assert sorted(couch.story()) == [("DeviceLost", 2), ("DeviceLost", 3)]


def test_a_dropped_out_half_is_rejoined_by_its_own_keys_only(daemon, couch):
    daemon.configure(SPLIT)
    keyboard = daemon.plug("keyboard")
    couch.open_session(keyboard=True)
    keyboard.tap_keys("space", "rightshift")
    couch.do(couch.client.drop_out(2))
    keyboard.tap_keys("space")
    assert couch.state.seat(2).dropped_out
    keyboard.tap_keys("rightshift")
    assert couch.state.seat(2).available


@pytest.mark.parametrize(
    ("config", "join"),
    [("", ["space"]), (SPLIT, ["space", "rightshift"]), ("", [])],
    ids=["seated", "split", "unseated"],
)
async def test_a_typed_password_leaves_no_trace(daemon, client, cleanup, config, join):
    daemon.configure(config)
    keyboard = daemon.plug("keyboard")
    await client.open_session("Test", keyboard=True)
    keyboard.tap_keys(*join)
    assert keyboard.outputs()["open"]
    assert len((await client.sync()).players) == len(join)

    listener, signals = await Connection.open(daemon.address), []
    listener.on_signal = signals.append
    await listener.ask_driver("AddMatch", "s", f"type='signal',sender='{names.NAME}'")
    for seat in range(1, 5):
        await listener.call(names.NAME, names.seat_path(seat), names.SEAT, "SubscribeInput")
    streams = [await client.open_input_socket(seat) for seat in range(1, 5)]
    recording = await client.open_recording()
    for opened in [*streams, recording, listener]:
        cleanup.callback(opened.close)
    await listener.call(names.NAME, names.ROOT, names.SIMULATOR, "Sync")
    first = PadState.from_record(waiting_in(streams[0])[-1])
    while sum(signal.member == "Input" for signal in signals) < 4:
        await listener.call(names.NAME, names.ROOT, names.SIMULATOR, "Sync")
    for channel in [*streams, recording]:
        waiting_in(channel)
    signals.clear()
    log, revision = daemon.log, daemon.snapshot.revision

    keyboard.tap_keys(*PASSWORD)
    scan_code, key_h, repeat = (4, 4, 0x23), 35, 2
    for value in (1, repeat, 0):
        keyboard.send([scan_code, (1, key_h, value)])
    assert [waiting_in(channel) for channel in [*streams, recording]] == [[]] * 5
    assert (daemon.log, daemon.snapshot.revision) == (log, revision)

    # A mapped key does come out, and nothing was counted or queued before it.
    keyboard.key("f", True)
    if join:
        (state,) = map(PadState.from_record, waiting_in(streams[0]))
        assert (state.buttons, state.sequence) == (Button.EAST, first.sequence + 1)
    await listener.call(names.NAME, names.ROOT, names.SIMULATOR, "Sync")
    while join and not signals:
        await listener.call(names.NAME, names.ROOT, names.SIMULATOR, "Sync")
    expected = [("Input", Button.EAST)] if join else []
    assert [(signal.member, signal.body[4]) for signal in signals] == expected

    # Not even a mapped key is recorded or logged.
    assert daemon.log == log
    await client.reset(force=True)
    entries = [json.loads(line) for line in b"".join(waiting_in(recording)).splitlines()]
    assert {entry["type"] for entry in entries} == {"call", "event"}


async def test_a_keyboard_has_no_raw_input(daemon, client):
    keyboard = daemon.plug("keyboard")
    await client.open_session("Test", keyboard=True)
    with pytest.raises(errors.UnsupportedDevice):
        await client.open_raw_input(keyboard.id)


@pytest.mark.parametrize("grab", ["false", "true"])
def test_the_saved_state_does_not_say_when_an_unmapped_key_was_pressed(daemon, couch, grab):
    def heard_at():
        couch.do(couch.client.set_selection(1, next(selections)))  # This has the state saved.
        saved = json.loads((daemon.directory / "state.json").read_text())
        return saved["roster"]["devices"][keyboard.id]["heard_at"]

    selections = iter("abc")
    daemon.configure(f"[keyboard]\nalways = true\ngrab = {grab}")
    keyboard = daemon.plug("keyboard")
    keyboard.tap_keys("space")
    joined = heard_at()
    keyboard.tap_keys(*PASSWORD, "leftctrl")
    assert heard_at() == joined
    keyboard.tap_keys("w")
    assert heard_at() > joined
