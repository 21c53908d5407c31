"""Each job, on simulated pads and with no window."""

import pytest

from padseatd import errors
from padseatd.cli.screen.jobs import set_up
from padseatd.client import Axis, Button, FrameClient
from tests.cli.test_map import GUID, ODD, saved, tap
from tests.screen.onlooker import ANSWERS, named, serial
from tests.waiting import eventually

pytestmark = pytest.mark.slow


def players(daemon):
    return [seat.player for seat in daemon.snapshot.players]


def test_cards_and_chips_say_what_each_pad_is_and_what_to_do(daemon, open_screen):
    daemon.configure('devices.exempt = "Racer"')
    daemon.join("dualsense", serial=serial(1), battery=80)
    lost = [daemon.join("switch-pro", serial=serial(2)), daemon.join()]
    for pad in lost:
        pad.unplug()
    daemon.plug("dualshock4"), daemon.plug(named("xbox360", "Racer")), daemon.plug(ODD)
    daemon.plug("mouse"), daemon.plug("keyboard")
    page = open_screen().page
    first, second, third, fourth = page.cards
    assert (first.pad_type, first.link, first.battery) == ("dualsense", "Bluetooth", 80)
    assert (second.status, second.presser) == ("Switch the pad on with its Home button", None)
    assert third.status == "Plug the pad in or switch it on, then press A"
    assert fourth.status == "Press Cross to join"
    assert [chip.reason for chip in page.chips] == [
        "Press Cross to join",
        "Left to games by the config",
        "Unknown: press any button",
    ]


def test_presses_show_live_and_prompts_follow_the_pad_in_use(daemon, open_screen):
    daemon.configure("seats = 1")
    xbox, waiting = daemon.join(), daemon.plug("dualsense")
    screen = open_screen()
    assert [prompt.printed for prompt in screen.page.prompts] == ["A", "B"]
    xbox.press(Button.NORTH), waiting.press(Button.WEST)
    held = {1: Button.NORTH, waiting.id: Button.WEST}
    eventually(lambda: {key: state.buttons for key, state in screen.states.items()} == held)
    waiting.tap(Button.NORTH)
    screen.until(lambda page: [prompt.printed for prompt in page.prompts] == ["Cross", "Circle"])
    screen.key("left")
    screen.until(lambda page: [prompt.printed for prompt in page.prompts] == ["Enter", "Esc"])


def test_a_trembling_stick_moves_the_focus_once(daemon, open_screen):
    pad = daemon.join()
    screen = open_screen()
    for position in (0.9, 0.6, 0.9, 0.6, 1.0, 0.0):
        pad.move(Axis.LEFT_X, position)
    pad.tap(Button.RIGHT_SHOULDER), pad.press(Button.NORTH)
    eventually(lambda: screen.states[1].buttons == Button.NORTH)
    eventually(lambda: screen.focused == "Switch off", lambda: screen.focused)


def test_a_button_that_is_down_at_the_opening_is_no_press(daemon, open_screen):
    pad = daemon.join()
    pad.press(Button.EAST)
    screen = open_screen()
    screen.go_to(pad, "Leave")
    pad.release(Button.EAST), pad.tap(Button.EAST)
    assert screen.has_closed()


def test_the_order_is_that_of_the_presses_and_players_keep_their_ids(daemon, open_screen):
    pads = [daemon.join() for _ in range(3)]
    before, screen = players(daemon), open_screen()
    screen.choose(pads[0], "Change order")
    for turn, number in enumerate((2, 0, 1), 1):
        screen.sees(f"Who is player {turn}?")
        assert players(daemon) == before
        pads[number].tap(Button.WEST)
        pads[2].tap(Button.WEST)
    screen.sees("Everybody has their new seat")
    assert players(daemon) == [before[2], before[0], before[1]]


def test_backing_out_of_the_order_changes_nothing_and_unseats_who_joined(daemon, open_screen):
    first, second, newcomer = daemon.join(), daemon.join(), daemon.plug()
    before, screen = players(daemon), open_screen()
    screen.choose(first, "Change order")
    screen.sees("Who is player 1?")
    newcomer.tap(Button.SOUTH)
    screen.sees("Who is player 2?")
    second.tap(Button.SOUTH)
    screen.sees("Who is player 3?")
    first.tap(Button.EAST)
    screen.until(lambda page: page.tiles)
    assert players(daemon) == before


def test_start_ends_the_order_and_the_absent_come_last(daemon, open_screen):
    lost, _, third = daemon.join(), daemon.join(), daemon.join()
    lost.unplug()
    before, screen = players(daemon), open_screen()
    screen.choose(third, "Change order")
    third.tap(Button.SOUTH), third.tap(Button.START)
    screen.sees("Everybody has their new seat")
    assert players(daemon) == [before[2], before[0], before[1]]


def test_the_press_that_brings_a_player_back_is_also_their_turn(daemon, open_screen):
    daemon.configure("drop_out_on_leave = true")
    first, returning, sitting_out = daemon.join(), daemon.join(), daemon.join()
    sitting_out.hold(Button.SELECT, 5.1)
    returning.replug()
    before, screen = players(daemon), open_screen()
    screen.choose(first, "Change order")
    for turn, pad in enumerate((sitting_out, returning, first), 1):
        screen.sees(f"Who is player {turn}?")
        pad.tap(Button.SOUTH)
    screen.sees("Everybody has their new seat")
    assert players(daemon) == before[::-1]


def test_backing_out_of_the_order_does_not_end_an_empty_lobby(daemon, open_screen):
    first, _ = daemon.plug(), daemon.plug()
    with FrameClient(daemon.address, seats=()) as game:
        game.submit(game.client.open_session("Kart")).result()
        screen = open_screen()
        screen.choose(None, "Change order")
        screen.sees("Who is player 1?")
        first.tap(Button.SOUTH)
        screen.sees("Who is player 2?")
        screen.key("escape")
        screen.until(lambda page: page.tiles)
        assert daemon.snapshot.session


def test_the_daemons_absence_does_not_end_the_order(daemon, open_screen):
    first, _ = daemon.join(), daemon.join()
    screen = open_screen()
    screen.choose(first, "Change order")
    first.tap(Button.WEST)
    screen.sees("Who is player 2?")
    daemon.kill()
    screen.sees("Waiting for padseatd")
    daemon.start()
    screen.sees("Everybody has their new seat")  # A simulated pad ends with its daemon.


def test_the_keyboard_changes_the_order_and_closes(daemon, open_screen):
    daemon.join(), daemon.join(), daemon.join()
    before, screen = players(daemon), open_screen()
    for key in ("return", "8", "2", "return"):
        screen.key(key)
    screen.sees("Everybody has their new seat")
    assert players(daemon) == [before[1], before[0], before[2]]
    screen.key("escape")
    assert screen.has_closed()


def test_a_seated_keyboard_does_not_count_twice(daemon, open_screen):
    daemon.configure("keyboard.always = true")
    keyboard, _ = daemon.plug("keyboard"), daemon.plug()
    keyboard.tap_keys("space")
    screen = open_screen()
    screen.key("right"), keyboard.tap_keys("right"), keyboard.key("r", True)
    eventually(lambda: screen.states[1].buttons == Button.NORTH)
    assert screen.focused == "Pair a new pad"


def test_leaving_offers_your_own_seat_and_closing_does_not_join_again(daemon, open_screen):
    first, second, _ = daemon.join(), daemon.join(), daemon.join()
    screen = open_screen()
    screen.choose(second, "Leave")
    eventually(lambda: screen.focused == "Player 2")
    assert [card.marked for card in screen.page.cards] == [False, True, False, False]
    second.tap(Button.SOUTH)
    screen.sees("Player 2 has left")
    assert [seat.seat for seat in daemon.snapshot.players] == [1, 3]
    screen.choose(first, "Leave", "Everybody out")
    screen.sees("Every seat is free")
    second.press(Button.EAST)
    assert screen.has_closed()
    screen.close()
    eventually(lambda: daemon.snapshot.interception is None)
    second.release(Button.EAST)
    assert players(daemon) == []


def test_games_see_is_stored_and_yields_to_the_config(daemon, open_screen):
    pad = daemon.join()
    screen = open_screen()
    screen.sees("Games see Xbox pads")
    screen.choose(pad, "Games see", "PlayStation pads")
    screen.until(lambda page: page.subtitle == "Games see PlayStation pads")
    assert (daemon.directory / "pad-kind").read_text() == "dualsense\n"
    daemon.configure('virtual_pad_kind = "xbox"')
    screen.until(lambda page: "can only be changed there" in page.tiles[page.focus].obstacle)
    assert screen.page.subtitle == "Games see Xbox pads"


def test_under_a_lock_it_says_what_cannot_change_and_a_refused_pad_drives_it(daemon, open_screen):
    daemon.join()
    with FrameClient(daemon.address) as game:
        session = game.submit(game.client.open_session("Kart\x1b\u202e")).result()
        game.submit(session.prepare()).result()
        latecomer, screen = daemon.plug(), open_screen()
        assert screen.page.subtitle == "Kart has locked the seats"
        assert screen.page.chips[0].reason == "The game has locked the seats"
        locked = [tile.label for tile in screen.page.tiles if "Kart has locked" in tile.obstacle]
        assert locked == ["Change order", "Leave", "Games see"]
        screen.choose(latecomer, "Leave")
        screen.go_to(latecomer, "Games see")
        assert screen.page.tone == "warning" and len(players(daemon)) == 1
        latecomer.tap(Button.EAST)
        assert screen.has_closed()


def test_an_unknown_pad_sets_itself_up_alone_and_then_joins(daemon, open_screen):
    pad = daemon.plug(ODD)
    screen = open_screen()
    eventually(lambda: screen.page.instructions or tap(pad, 299), period=1)
    screen.answer_every_question(pad)
    tap(pad, ANSWERS["east"])
    screen.sees("Nothing was saved")
    assert saved(daemon) is None

    tap(pad, 299)
    screen.answer_every_question(pad)
    tap(pad, ANSWERS["south"])
    screen.sees("are saved")
    assert saved(daemon) == f"{GUID},Odd Inc. Pad,a:b2,b:b1,start:b9,platform:Linux,\n"
    screen.sees("Press the bottom button to join")
    eventually(lambda: tap(pad, ANSWERS["south"]) or players(daemon))


def test_a_seated_pad_is_set_up_afresh_and_keeps_its_seat(daemon, open_screen):
    pad = daemon.join()
    before, screen = players(daemon), open_screen()
    screen.choose(pad, "Set up buttons", "Player 1")
    for question, code in (("1 of", 305), ("2 of", 304), ("3 of", 307), ("4 of", 307)):
        screen.sees(question)
        tap(pad, code)
    screen.sees("You have given that one already")
    for question in ("3 of", "2 of"):
        tap(pad, 304)
        screen.sees(question)
    screen.key("backspace")
    screen.sees("Nothing was saved")
    eventually(lambda: daemon.snapshot.seat(1).available)
    screen.choose(None, "Set up buttons", "Player 1")
    screen.answer_every_question(pad, {"south": 305, "east": 304})
    tap(pad, 305)
    screen.sees("are saved")
    assert ",a:b1,b:b0," in saved(daemon) and players(daemon) == before


def test_set_up_ends_when_the_pad_is_put_down_or_goes(daemon, open_screen, monkeypatch):
    pad = daemon.join()
    screen = open_screen()
    with monkeypatch.context() as patch:
        patch.setattr(set_up, "PATIENCE", 0.2)
        screen.choose(pad, "Set up buttons", "Player 1")
        screen.sees("Nothing was saved")
    screen.choose(None, "Set up buttons", "Player 1")
    screen.sees("1 of")
    pad.unplug()
    screen.sees("The pad has gone, and nothing was saved")


def test_it_outlasts_a_restart_of_the_daemon(daemon, open_screen):
    daemon.join("dualsense", serial=serial(1))
    screen = open_screen()
    daemon.kill()
    screen.sees("Waiting for padseatd")
    daemon.start()
    pad = daemon.plug("dualsense", serial=serial(1))
    eventually(lambda: screen.states[1].available)
    screen.choose(pad, "Leave", "Player 1")
    screen.sees("Player 1 has left")
    assert daemon.snapshot.interception.all_input


def test_it_closes_when_the_input_is_taken_back_for_the_game(daemon, open_screen):
    pad = daemon.join()
    screen = open_screen()
    pad.press(Button.SELECT)
    daemon.advance(5.1)
    assert screen.has_closed()


def test_beside_a_launcher_it_works_unless_that_has_all_the_input(daemon, open_screen):
    pad = daemon.join()
    with FrameClient(daemon.address) as launcher:
        launcher.submit(launcher.client.intercept("Shell", all_input=True)).result()
        with pytest.raises(errors.InterceptionBusy, match="'Shell' intercepts"):
            open_screen()
        launcher.submit(launcher.client.intercept("Shell", guide=True)).result()
        screen = open_screen()
        screen.sees("Shell holds the pads")
        screen.go_to(pad, "Leave")
    eventually(lambda: (held := daemon.snapshot.interception) and held.all_input)
