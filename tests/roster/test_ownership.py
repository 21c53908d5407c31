"""Who owns which source, keyboards too."""

import pytest

from padseatd import errors
from padseatd.roster import presence, seating, sessions
from tests.roster.couch import (
    CLOSED_KEYBOARD,
    HOST,
    KEYBOARD,
    MOUSE,
    PLAIN,
    SPLIT_KEYBOARD,
    A,
    B,
    C,
    Couch,
    pad,
)


def test_a_second_join_on_an_owned_source_does_nothing(couch):
    a = couch.join(A)
    couch.news()
    couch.tap(a)
    assert couch.seats == {1: a}
    assert couch.news() == []


def test_a_player_given_another_source_lets_go_of_the_first(couch):
    a, b = couch.join(A), couch.plug(B)
    couch.run(seating.assign, 1, b)
    assert (couch.device(a)["seat"], couch.device(b)["seat"]) == (0, 1)


def test_join_makes_a_new_player_in_the_lowest_free_seat(couch):
    a, _, c = couch.join_all(A, B, C)
    couch.run(seating.leave, 2)
    newcomer = couch.plug(PLAIN)
    couch.news()
    couch.tap(newcomer)
    assert couch.seats == {1: a, 2: newcomer, 3: c}
    assert couch.news() == [("PlayerJoined", 2)]


def test_seats_follow_the_order_of_presses_not_of_arrival(couch):
    a, b = couch.plug(A), couch.plug(B)
    couch.tap(b)
    couch.tap(a)
    assert couch.seats == {1: b, 2: a}


@pytest.mark.parametrize("seats", [1, 4, 8])
def test_join_is_refused_when_no_seat_is_free(seats):
    couch = Couch(seats=seats)
    seated = couch.join_all(*[PLAIN] * seats)
    couch.join(C)
    assert list(couch.seats.values()) == seated
    assert couch.details("JoinRefused")["cause"] == "full"


def test_lost_and_unassigned_seats_are_not_free(couch):
    a, _ = couch.join_all(A, B)
    couch.unplug(a)
    couch.run(seating.unassign, 2)
    c = couch.join(C)
    assert couch.seats == {1: "lost", 2: "unassigned", 3: c}


def test_seats_do_not_close_up_when_a_player_leaves(couch):
    _, b, c = couch.join_all(A, B, C)
    couch.run(seating.leave, 1)
    assert couch.seats == {2: b, 3: c}


def test_a_swap_moves_players_with_their_pads_and_selections(couch):
    a, b = couch.join_all(A, B)
    couch.run(seating.select, 1, "fox")
    before = couch.players
    couch.run(seating.swap, 1, 2)
    assert couch.players == {1: before[2], 2: before[1]}
    assert couch.seats == {1: b, 2: a}
    assert (couch.seat(1, "selection"), couch.seat(2, "selection")) == ("", "fox")


def test_a_swap_with_an_empty_seat_is_a_move(couch):
    a = couch.join(A)
    couch.run(seating.swap, 4, 1)
    assert couch.seats == {4: a}


def test_a_lost_pad_follows_its_player_through_a_swap(couch):
    a, b = couch.join_all(A, B)
    couch.unplug(a)
    couch.run(seating.swap, 1, 2)
    a = couch.plug(A)
    assert couch.seats == {1: b, 2: a}


def test_reassign_unassign_and_assign_keep_player_seat_and_selection(couch):
    a, b = couch.join(A), couch.plug(B)
    couch.run(seating.select, 1, "fox")
    kept = couch.seat(1, "player", "selection")
    steps = [
        (seating.assign, [b], b),
        (seating.unassign, [], "unassigned"),
        (seating.assign, [a], a),
    ]
    for command, args, expected in steps:
        couch.run(command, 1, *args)
        assert couch.seats == {1: expected}
        assert couch.seat(1, "player", "selection") == kept


def test_a_pad_moves_between_seats_only_after_it_is_released(couch):
    a, _ = couch.join_all(A, B)
    assert couch.refusal(seating.assign, 2, a) is errors.DeviceOwned
    couch.run(seating.unassign, 1)
    couch.run(seating.assign, 2, a)
    assert couch.seats == {1: "unassigned", 2: a}


def test_assigning_to_an_empty_seat_makes_a_player(couch):
    a = couch.plug(A)
    couch.news()
    couch.run(seating.assign, 3, a)
    assert couch.seats == {3: a}
    assert couch.news()[0] == ("PlayerJoined", 3)


def test_assigning_a_seat_its_own_pad_is_no_transition(couch):
    a = couch.join(A)
    before = couch.snapshot
    couch.run(seating.assign, 1, a)
    assert couch.snapshot == before


def test_a_selection_is_not_blank_and_is_bounded(couch):
    couch.join(A)
    assert couch.refusal(seating.select, 1, " \t") is errors.InvalidArgument
    assert couch.refusal(seating.select, 1, "x" * 10_000) is errors.LimitExceeded


@pytest.mark.parametrize("seat", [-1, 0, 5])
def test_assignment_to_a_seat_out_of_range_is_refused(couch, seat):
    assert couch.refusal(seating.assign, seat, couch.plug(A)) is errors.InvalidSeat


def test_assignment_of_an_unknown_device_is_refused(couch):
    gone, b = couch.plug(A), couch.plug(B)
    couch.unplug(gone)
    for source in (gone, "", "nonsense", f"{b}:left"):
        assert couch.refusal(seating.assign, 1, source) is errors.UnknownDevice


def test_assignment_of_an_unavailable_device_is_refused(couch):
    a, keyboard = couch.plug(A), couch.plug(CLOSED_KEYBOARD)
    couch.run(presence.set_enabled, a, False)
    assert couch.refusal(seating.assign, 1, a) is errors.DeviceUnavailable
    assert couch.refusal(seating.assign, 1, keyboard) is errors.DeviceUnavailable


def test_assignment_of_a_mouse_is_refused(couch):
    assert couch.refusal(seating.assign, 1, couch.plug(MOUSE)) is errors.UnsupportedDevice


def test_assignment_of_an_owned_device_is_refused(couch):
    assert couch.refusal(seating.assign, 2, couch.join(A)) is errors.DeviceOwned


def test_assignment_of_a_device_that_another_program_grabbed_is_refused(couch):
    a = couch.plug(A)
    couch.run(presence.set_grabbed_elsewhere, a, True)
    assert couch.refusal(seating.assign, 1, a) is errors.DeviceGrabbed


@pytest.mark.parametrize(("mode", "seat"), [("first-seat", 2), ("off", 1)])
def test_assignment_of_a_keyboard_that_the_mode_forbids_is_refused(mode, seat):
    couch = Couch(keyboard_mode=mode, keyboard_always=True)
    assert couch.refusal(seating.assign, seat, couch.plug(KEYBOARD)) is errors.KeyboardNotAllowed


def test_a_refused_reassignment_keeps_the_present_pad(couch):
    a = couch.join(A)
    assert couch.refusal(seating.assign, 1, couch.plug(MOUSE)) is errors.UnsupportedDevice
    assert couch.seats == {1: a}


def test_a_swap_that_is_half_valid_moves_nobody(couch):
    a = couch.join(A)
    assert couch.refusal(seating.swap, 1, 9) is errors.InvalidSeat
    assert couch.seats == {1: a}


@pytest.mark.parametrize(
    "call", [seating.leave, seating.unassign, seating.drop_out, seating.rejoin]
)
def test_a_call_on_an_empty_seat_is_refused(couch, call):
    assert couch.refusal(call, 1) is errors.SeatEmpty


def test_leave_frees_only_that_players_seat_and_source(couch):
    a, b = couch.join_all(A, B)
    couch.news()
    couch.run(seating.leave, 2)
    assert couch.news() == [("PlayerLeft", 2)]
    assert couch.seats == {1: a}
    assert (couch.seat(2, "link"), couch.device(b)["seat"]) == ("empty", 0)


def test_joining_again_gives_a_new_player(couch):
    a = couch.join(A)
    couch.run(seating.select, 1, "fox")
    first = couch.players[1]
    couch.run(seating.leave, 1)
    couch.tap(a)
    assert couch.players[1] != first
    assert couch.seat(1, "selection") == ""


def test_a_player_who_left_while_lost_is_not_reclaimed(couch):
    couch.unplug(couch.join(A))
    couch.run(seating.leave, 1)
    couch.plug(A)
    assert couch.seats == {}


def test_a_foreign_grab_makes_the_seat_invalid_and_it_says_why(couch):
    a = couch.join(A)
    couch.open()
    couch.run(presence.set_grabbed_elsewhere, a, True)
    assert "another program" in couch.seat(1, "problem")
    assert couch.refusal(sessions.prepare, HOST) is errors.SeatsNotReady
    couch.run(presence.set_grabbed_elsewhere, a, False)
    assert couch.seat(1, "problem") == ""
    assert couch.refusal(sessions.prepare, HOST) is None


def test_a_device_that_is_left_alone_is_listed_but_never_heard(couch):
    wheel = couch.join(pad(model="Wheel", kind="joystick", key_sets=(), note="it is a wheel"))
    assert couch.seats == {}
    assert (couch.device(wheel)["eligible"], couch.device(wheel)["note"]) == (
        False,
        "it is a wheel",
    )


def test_by_default_a_keyboard_joins_seat_1(couch):
    couch.open(keyboard=True)
    keyboard = couch.join(KEYBOARD)
    assert couch.seats == {1: keyboard}


def test_by_default_a_keyboard_gets_no_other_seat_by_join_or_take_over(couch):
    couch.open(keyboard=True)
    a, b = couch.join_all(A, B)
    couch.unplug(b)
    keyboard = couch.join(KEYBOARD)
    couch.take_over(keyboard)
    assert couch.seats == {1: a, 2: "lost"}
    assert couch.details("JoinRefused")["cause"] == "keyboard"


@pytest.mark.parametrize("lost", [False, True])
def test_by_default_a_swap_cannot_move_a_keyboard_out_of_seat_1(couch, lost):
    couch.open(keyboard=True)
    keyboard, _ = couch.join_all(KEYBOARD, A)
    if lost:
        couch.unplug(keyboard)
    assert couch.refusal(seating.swap, 2, 1) is errors.KeyboardNotAllowed


def test_with_the_mode_off_a_keyboard_cannot_join():
    couch = Couch(keyboard_mode="off", keyboard_always=True)
    couch.join(KEYBOARD)
    assert couch.seats == {}


@pytest.fixture
def split():
    """A pad in seat 1, and a keyboard's two roles in seats 2 and 3."""
    couch = Couch(keyboard_mode="split")
    couch.open(keyboard=True)
    couch.join(A)
    keyboard = couch.plug(SPLIT_KEYBOARD)
    couch.tap(f"{keyboard}:right")
    couch.tap(f"{keyboard}:left")
    couch.news()
    return couch, keyboard


def test_the_roles_of_a_split_keyboard_take_any_seats(split):
    couch, keyboard = split
    assert (couch.seats[2], couch.seats[3]) == (f"{keyboard}:right", f"{keyboard}:left")


def test_both_roles_take_their_availability_from_the_one_keyboard(split):
    couch, keyboard = split
    couch.run(presence.set_enabled, keyboard, False)
    assert [couch.seat(seat, "link") for seat in (2, 3)] == ["disabled", "disabled"]
    couch.news()
    couch.unplug(keyboard)
    assert couch.news() == [("DeviceLost", 2), ("DeviceLost", 3)]


def test_each_role_of_a_returning_keyboard_reclaims_its_own_seat(split):
    couch, keyboard = split
    couch.unplug(keyboard)
    keyboard = couch.plug(SPLIT_KEYBOARD)
    couch.tap(f"{keyboard}:left")
    assert (couch.seats[2], couch.seats[3]) == ("lost", f"{keyboard}:left")


def test_keyboards_are_wanted_only_while_a_session_that_asked_is_open(couch):
    ledger = couch.roster.ledger
    couch.open()
    assert not ledger.wants_keyboards
    couch.run(sessions.set_options, HOST, {"keyboard": True})
    assert ledger.wants_keyboards
    couch.run(sessions.close, HOST, False)
    assert not ledger.wants_keyboards


@pytest.mark.parametrize(
    ("mode", "wanted"), [("first-seat", True), ("split", True), ("off", False)]
)
def test_keyboard_always_needs_no_session(mode, wanted):
    assert Couch(keyboard_mode=mode, keyboard_always=True).roster.ledger.wants_keyboards is wanted


def test_the_players_of_a_keyboard_that_closes_leave(split):
    couch, keyboard = split
    couch.run(sessions.close, HOST, False)
    couch.run(presence.redescribe, keyboard, CLOSED_KEYBOARD)
    assert [event.seat for event in couch.all("PlayerLeft")] == [2, 3]
    assert list(couch.seats) == [1]


def test_the_players_of_a_lost_keyboard_leave_with_the_session(split):
    couch, keyboard = split
    couch.unplug(keyboard)
    couch.run(sessions.close, HOST, False)
    assert list(couch.seats) == [1]


def test_the_players_of_a_split_keyboard_keep_their_own_keys_until_it_has_closed():
    couch = Couch(keyboard_mode="split", keyboard_always=True)
    keyboard = couch.plug(SPLIT_KEYBOARD)
    for key_set in SPLIT_KEYBOARD.key_sets:
        couch.tap(f"{keyboard}:{key_set}")
    couch.run(presence.redescribe, keyboard, CLOSED_KEYBOARD)
    first_to_go, _ = couch.all("PlayerLeft")
    assert [seat["seat"] for seat in first_to_go.changes["seats"]] == [1]
