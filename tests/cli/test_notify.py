"""padseatctl notify: what it says, and that a real notification server shows it."""

import asyncio
import signal
from dataclasses import replace

import pytest

from padseatd.cli.doctor import messages as doctor
from padseatd.cli.notify.board import Board
from padseatd.cli.notify.words import Occasion, Present
from padseatd.client import Button, Event, Explanation, Snapshot
from padseatd.client.state import from_bus
from padseatd.roster import battery, presence, seating
from padseatd.roster.explain import explain
from padseatd.roster.settings import Gestures
from tests.cli import desktop as x11
from tests.cli.running import Running, seated
from tests.cli.test_map import ODD
from tests.roster.couch import A_ON_CABLE, DEFAULTS, LEFT, PLAIN, A, B, C, Couch
from tests.waiting import eventually

SONY, XBOX = replace(A, pad_type="dualsense", bus=5), replace(PLAIN, pad_type="xbox360")


class Viewer(Couch):
    """A roster whose events reach a board, as they would through a client."""

    def __init__(self, **settings):
        super().__init__(**DEFAULTS | settings)
        self.board, self.mirror = Board(), Snapshot().patched(0, self.snapshot)

    def look(self, after=0):
        self.wait(after)
        occasions = []
        for own in self.events:
            event = Event(own.revision, own.name, own.seat or None, own.player or None, own.details)
            occasions.append(Occasion(event, self.mirror))
            self.mirror = self.mirror.patched(own.revision, own.changes or {})
        self.events = []
        entries = [from_bus(Explanation, entry) for entry in self.run(explain)]
        self.board.update(occasions, Present(self.mirror, entries), self.now.awake)
        return self.board.texts

    def settle(self):
        self.look()
        assert self.look(after=30) == []


def test_the_screens_gesture_is_named_where_nothing_easier_works():
    couch = Viewer(seats=1)
    couch.join(B)
    couch.settle()
    couch.plug(SONY)
    assert couch.look() == ["Every seat is taken. Hold PS and Create to free one"]
    couch = Viewer(seats=1, gestures=Gestures(screen=0))
    couch.join(B)
    couch.settle()
    couch.plug(SONY)
    assert couch.look() == ["Every seat is taken"]


def test_a_pad_is_invited_joins_is_off_and_is_back():
    couch = Viewer()
    couch.join(B)
    couch.settle()
    pad = couch.plug(SONY)
    assert couch.look() == ["Press Cross to be player 2"]
    couch.tap(pad)
    assert couch.look() == ["Player 2 joined"]
    couch.unplug(pad)
    assert couch.look() == ["Player 2's pad is off. Switch the pad on with its PS button"]
    couch.plug(SONY)
    assert couch.look() == ["Player 2 is back"]
    couch.plug(A_ON_CABLE)
    assert couch.look() == ["Player 2 is on a cable"]


def test_a_pad_is_warned_before_it_is_switched_off():
    couch = Viewer()
    couch.join(SONY)
    couch.settle()
    couch.run(presence.warn_of_power_off, couch.mirror.seat(1).device, 30.0)
    assert couch.look() == ["Player 1's pad will switch off soon. Press a button to keep it on"]


@pytest.mark.parametrize(
    ("pad_type", "join", "printed"),
    [
        ("xbox360", Button.SOUTH, "A"),
        ("switch-pro", Button.SOUTH, "B"),
        ("generic", Button.SOUTH, "the bottom button"),
        ("dualshock4", Button.START, "Options"),
    ],
)
def test_a_button_is_named_as_config_chose_it_and_the_pad_prints_it(pad_type, join, printed):
    couch, info = Viewer(gestures=Gestures(join=join)), replace(PLAIN, pad_type=pad_type)
    couch.unplug(couch.join_all(B, C, info)[2])
    couch.settle()
    couch.plug(info)
    assert couch.look() == [f"Press {printed} to be player 3 again"]


def test_two_waiting_seats_get_a_direction_each():
    couch = Viewer()
    couch.unplug(*couch.join_all(A, B, XBOX, XBOX)[2:])
    couch.settle()
    pad = couch.plug(XBOX)
    advice = "Seats 3 and 4 are both waiting: hold Start and the d-pad, down for 3, left for 4"
    assert couch.look() == [advice]
    couch.settle()
    couch.tap(pad)
    assert couch.look() == [advice]


def test_a_player_who_is_alone_but_not_first_is_told_the_way():
    couch = Viewer(lone_seat_yields=False)
    couch.unplug(couch.join(A))
    couch.settle()
    couch.join(XBOX)
    assert couch.look() == ["You are player 2. Hold Start to be player 1"]


def test_the_one_pad_that_returns_after_a_party_is_told_how_to_be_player_1():
    couch = Viewer()
    couch.unplug(*couch.join_all(B, SONY, C))
    couch.settle()
    pad = couch.plug(SONY)
    assert couch.look() == ["Player 2 is back. Hold Options to be player 1"]
    couch.take_over(pad)
    assert couch.seats == {1: pad, 3: "lost"}
    couch.settle()
    couch.plug(C)
    assert couch.look() == ["Player 3 is back"]


def test_a_pad_that_may_be_somebody_elses_is_not_announced_as_back():
    couch = Viewer()
    first, second = couch.join_all(B, SONY)
    couch.unplug(second)
    couch.settle()
    couch.take_over(couch.plug(XBOX))
    assert couch.look() == ["A pad has taken over as player 2"]
    couch.run(seating.leave, 2)
    couch.unplug(first)
    couch.settle()
    couch.join(C)
    assert couch.look() == ["Player 1 has another pad"]


def test_a_player_who_cannot_leave_is_told_why():
    couch = Viewer()
    pad = couch.join(A)
    couch.lock()
    couch.settle()
    couch.hold_select(pad)
    (refusal,) = couch.all("LeaveRefused")
    assert (refusal.seat, refusal.player) == (1, couch.players[1])
    assert couch.look() == ["The game has locked the seats"]


def test_a_refusal_says_why_and_a_swap_what_the_other_must_do():
    couch = Viewer(seats=2)
    first, second = couch.join_all(SONY, XBOX)
    couch.settle()
    couch.join(C)
    assert couch.look() == ["Every seat is taken"]
    couch.settle()
    couch.tap(first)
    couch.frame(second, Button.START | Button.DPAD_UP)
    assert couch.look(after=2) == [
        "To swap, keep holding Start and d-pad up while player 1 holds Options and d-pad right"
    ]
    couch.frame(first, Button.START | Button.DPAD_RIGHT)
    assert couch.look(after=1)[0].startswith("To swap")
    couch.wait(1)
    assert couch.look() == ["Players 1 and 2 have changed places"]
    couch.run(seating.leave, 2)
    couch.settle()
    couch.run(seating.swap, 1, 2)
    assert couch.look() == ["Player 1 is now player 2"]


def test_a_single_joy_con_is_told_how_to_pair_and_a_lone_half_what_it_lacks():
    couch = Viewer()
    couch.unplug(couch.plug(LEFT))
    assert couch.look() == []
    left, right, _ = couch.pair()
    assert couch.look() == ["Player 1 joined"]
    couch.unplug(left)
    couch.tap(right)
    assert couch.look() == [
        "Switch on the other Joy-Con, or press SL and SR to play with this one",
        "Player 1's Joy-Con is off. Switch both Joy-Cons on",
    ]
    couch.settle()
    couch.plug(replace(LEFT, serial="other", pad_type="joy-con-left"))
    assert couch.look()[0].startswith("Hold L and R to pair")


def test_the_second_battery_warning_replaces_the_first():
    couch = Viewer()
    pad = couch.join(A)
    couch.settle()
    for percent, words in ((15, "low"), (5, "almost empty: charge it now")):
        couch.run(battery.set_battery, pad, percent, False)
        assert couch.look() == [f"Player 1's battery is {words}"]


def test_what_is_over_before_it_is_shown_is_not_shown():
    couch = Viewer()
    couch.unplug(couch.join(A))
    couch.run(seating.unassign, 1)
    assert couch.look() == []


def test_a_flapping_pad_does_not_flood_the_screen():
    couch, shown = Viewer(), []
    pad = couch.join(A)
    for _ in range(20):
        couch.unplug(pad)
        shown += couch.look(after=1)
        pad = couch.plug(A)
        shown += couch.look(after=1)
    assert (
        shown == ["Player 1's pad is off. Plug the pad in or switch it on", "Player 1 is back"] * 3
    )


@pytest.fixture
def desktop(daemon, monkeypatch):
    if not x11.is_available():
        pytest.skip("dunst, Xvfb or busctl is not installed")
    with x11.desktop() as screen:
        monkeypatch.delenv("SUDO_USER", raising=False)
        for name in ("DISPLAY", "DBUS_SESSION_BUS_ADDRESS"):
            monkeypatch.setenv(name, screen.env[name])
        yield screen


def diagnosis(wanted=True):
    finding = asyncio.run(doctor.check(wanted))
    return finding.level, finding.message


@pytest.mark.slow
def test_dunst_shows_the_messages_as_plain_text_and_none_is_left_behind(desktop, daemon, start):
    def shows(*texts):
        eventually(
            lambda: all(t in "".join(desktop.printed) for t in texts),
            lambda: "".join(desktop.printed),
        )

    assert diagnosis() == ("warning", "padseatd-notify.service is not running, so no message shows")
    notify = start("notify")
    eventually(lambda: diagnosis() == ("ok", "messages are shown by dunst"), diagnosis)
    assert "shown already" in Running("notify").finish().err
    hostile = replace(ODD, description=replace(ODD.description, name="<i>Pad</i>"))

    daemon.plug(hostile)
    eventually(lambda: desktop.displayed() == "1")
    seated(daemon)
    shows(
        "summary: 'This pad is not known. To set it up, player 1 holds Guide and Back'",
        "summary: 'Player 1 joined'",
        "body: 'This pad is not known. To set it up, player 1 holds Guide and Back'",
        "urgency: CRITICAL",
    )
    assert desktop.displayed() == "1"
    daemon.configure("feedback.on_screen = false")
    seated(daemon)
    eventually(lambda: desktop.displayed() == "0")
    daemon.configure("")
    daemon.kill()
    daemon.start()
    seated(daemon, "snes")
    eventually(lambda: desktop.displayed() == "1")
    assert notify.finish(by=signal.SIGTERM) == (0, "", "")
    assert desktop.displayed() == "0"
    assert not any(text in "".join(desktop.printed) for text in ("Player 2 joined", "<i>"))
    desktop.dunst.terminate()
    eventually(lambda: "no notification server" in diagnosis()[1])


def test_doctor_checks_no_desktop_that_it_is_not_in(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert (diagnosis()[0], diagnosis(wanted=False)[0]) == ("note", "ok")
