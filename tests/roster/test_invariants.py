"""In random histories a source has one player, refusals change nothing and advice works."""

import math
import re
from copy import deepcopy
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from padseatd.protocol.pad import Button
from padseatd.roster import battery, pairing, presence, seating, sessions
from padseatd.roster.explain import explain
from padseatd.roster.settings import Gestures, Pin
from tests.roster.couch import (
    A_ON_CABLE,
    CLOSED_KEYBOARD,
    HOST,
    HOUR,
    KEYBOARD,
    LEFT,
    MEMBER,
    MOUSE,
    PLAIN,
    RIGHT,
    SPLIT_KEYBOARD,
    TOKEN,
    USER,
    A,
    B,
    C,
    Couch,
    pad,
)
from tests.roster.follower import (
    GRIP,
    chord_of,
    follow_way_back,
    fork,
    pads_addressed,
    promises_on_screen,
)
from tests.roster.watched_couch import WatchedCouch, assert_nothing_secret_in

pytestmark = pytest.mark.slow


def one_of(*values):
    return st.sampled_from(values)


SONY = replace(B, pad_type="dualsense", bus=5)
PADS = (A, A_ON_CABLE, SONY, C, PLAIN, pad(port="usb-1"), LEFT, RIGHT, *GRIP)
INFOS = one_of(*PADS, KEYBOARD, SPLIT_KEYBOARD, CLOSED_KEYBOARD, MOUSE)
PICKS = st.integers(0, 7)
SEATS = one_of(1, 2, 3, 4, 0, 9)
CALLERS = one_of(HOST, MEMBER)
TEXTS = one_of("fox", "owl", "", " ", "x" * 300)
BUTTONS = one_of(
    Button.SOUTH,
    Button.START,
    Button.SELECT,
    Button.START | Button.DPAD_UP,
    Button.START | Button.DPAD_RIGHT,
    Button.START | Button.DPAD_LEFT,
    Button.EAST,
    0,
)
CONFIGS = st.fixed_dictionaries(
    {
        "seats": one_of(4, 2, 1, 8),
        "policy": one_of("conservative", "serial-only", "manual"),
        "keyboard_mode": one_of("first-seat", "split", "off"),
        "pins": one_of((), (Pin(1, port="usb-1"),), (Pin(1, serial=A.serial),)),
        "expire_after": one_of(2 * HOUR, 30, None),
        "auto_join": st.booleans(),
        "drop_out_on_leave": st.booleans(),
        "follow_serial": st.booleans(),
        "lone_seat_yields": st.booleans(),
        "keyboard_always": st.booleans(),
        "gestures": one_of(
            Gestures(),
            Gestures(any_button_joins=False, change_seats=False),
            Gestures(Button.EAST, Button.GUIDE | Button.DPAD_UP, 0.5),
        ),
    }
)
FLAGS = (
    "hot_join",
    "drop_out_on_leave",
    "keyboard",
    "mute_virtual_pads",
    "keep_when_empty",
    "liveness",
)
OPTIONS = st.fixed_dictionaries(
    {},
    optional=dict.fromkeys(FLAGS, st.booleans())
    | {
        "expire_after": one_of(0, 30),
        "max_players": one_of(0, 1, 2),
        "reclaim_policy": one_of("", "serial-only", "manual"),
    },
)
HOST_CALLS = one_of(
    (sessions.prepare,),
    (sessions.activate,),
    (sessions.release,),
    (sessions.heartbeat,),
    (sessions.claim, [1]),
    (sessions.claim, [2, 3]),
    (sessions.close, False),
    (sessions.close, True),
    (sessions.vanish,),
    (sessions.detach,),
    (sessions.attach, TOKEN),
    (sessions.attach, "wrong"),
    (sessions.resume, TOKEN),
    (sessions.set_mode, "race"),
    (sessions.set_map, " "),
    (sessions.set_role, 1, "driver"),
)
DEVICE_CALLS = one_of(
    (presence.set_enabled, False),
    (presence.set_enabled, True),
    (presence.set_grabbed_elsewhere, True),
    (presence.set_grabbed_elsewhere, False),
    (presence.set_captured, True),
    (presence.set_captured, False),
    (battery.set_battery, 10, False),
    (battery.set_battery, 90, True),
)
ROSTER_CALLS = one_of(
    (presence.silence_keyboards, True),
    (presence.silence_keyboards, False),
    (sessions.reset, False),
    (sessions.reset, True),
    (sessions.log_out, USER),
)


class Evening(RuleBasedStateMachine):
    @initialize(config=CONFIGS, pads=st.lists(one_of(*PADS), min_size=1, max_size=3))
    def start(self, config, pads):
        self.couch = WatchedCouch(**config)
        self.couch.join_all(*pads)

    def device(self, pick):
        ids = list(self.couch.state.devices) or ["d0"]
        return ids[pick % len(ids)]

    def source(self, pick):
        devices = self.couch.snapshot["devices"]
        ids = [source for d in devices for source in d["sources"] or [d["id"]]] or ["d0"]
        return ids[pick % len(ids)]

    @rule(info=INFOS, press=st.booleans())
    def plug(self, info, press):
        (self.couch.join if press else self.couch.plug)(info)

    @rule(pick=PICKS, returns=st.booleans())
    def unplug(self, pick, returns):
        device = self.couch.state.devices.get(self.device(pick))
        self.couch.unplug(self.device(pick))
        if device and returns and not device.is_pair:
            self.couch.join(device.info)

    @rule(pick=PICKS, buttons=BUTTONS, seconds=one_of(0, 2, 5))
    def hold(self, pick, buttons, seconds):
        self.couch.hold(self.source(pick), buttons, seconds)

    @rule(pick=PICKS, buttons=BUTTONS, moved=st.booleans())
    def frame(self, pick, buttons, moved):
        self.couch.frame(self.source(pick), buttons, moved)

    @rule(picks=st.lists(PICKS, min_size=1, max_size=2), sideways=st.booleans())
    def rail(self, picks, sideways):
        buttons = pairing.SL_AND_SR if sideways else pairing.SHOULDER
        self.couch.rail(*map(self.device, picks), buttons=buttons)

    @rule(seconds=one_of(2, 5, 10, 60, 3 * HOUR), asleep=st.booleans())
    def pass_time(self, seconds, asleep):
        (self.couch.sleep if asleep else self.couch.wait)(seconds)

    @rule(config=CONFIGS)
    def reload(self, config):
        self.couch.configure(**config)

    @rule(pick=PICKS, key_sets=one_of((), ("",), ("left", "right")))
    def redescribe(self, pick, key_sets):
        device = self.couch.state.devices.get(self.device(pick))
        if device and not device.is_pair and not (device.info.half and len(key_sets) > 1):
            self.couch.run(presence.redescribe, device.id, replace(device.info, key_sets=key_sets))

    @rule(pick=PICKS, call=DEVICE_CALLS)
    def call_on_device(self, pick, call):
        self.couch.run(call[0], self.device(pick), *call[1:])

    @rule(
        seat=SEATS, call=one_of(seating.unassign, seating.leave, seating.drop_out, seating.rejoin)
    )
    def call_on_seat(self, seat, call):
        self.couch.run(call, seat)

    @rule(seat=SEATS, pick=PICKS)
    def assign(self, seat, pick):
        self.couch.run(seating.assign, seat, self.source(pick))

    @rule(first=SEATS, second=SEATS)
    def swap(self, first, second):
        self.couch.run(seating.swap, first, second)

    @rule(seat=SEATS, text=TEXTS)
    def select(self, seat, text):
        self.couch.run(seating.select, seat, text)

    @rule(options=OPTIONS, lock=st.booleans())
    def open(self, options, lock):
        (self.couch.lock if lock else self.couch.open)(**options)

    @rule(caller=CALLERS, options=OPTIONS)
    def set_options(self, caller, options):
        self.couch.run(sessions.set_options, caller, options)

    @rule(calls=st.lists(st.tuples(CALLERS, HOST_CALLS), min_size=1, max_size=4))
    def call_on_session(self, calls):
        for caller, (command, *args) in calls:
            self.couch.run(command, caller, *args)

    @rule(call=ROSTER_CALLS)
    def call_on_roster(self, call):
        self.couch.run(*call)

    @rule()
    def explain(self):
        before = deepcopy(self.couch.snapshot)
        entries = self.couch.run(explain)
        assert all(entry["reason"] for entry in entries)
        assert_nothing_secret_in(entries)
        assert self.couch.snapshot == before

    @invariant()
    def advice_gives_the_seat_that_it_promises(self):
        couch = self.couch
        if (couch.roster.next_deadline() or math.inf) < couch.now.awake + 3:
            return  # Something is about to change by itself.
        entries = couch.run(explain)
        promises = [(entry["device"], entry) for entry in entries if entry["device"]]
        for entry in (entry for entry in entries if not entry["device"]):
            promises += [(source, entry) for source in pads_addressed(couch, entry)]
        promises += promises_on_screen(couch, entries)
        for source, entry in promises:
            for advice in entry["advice"]:
                trial = fork(couch)
                if couch.buttons.get(source):
                    trial.frame(source, 0)
                if trial.seats == couch.seats:
                    trial.hold(source, chord_of(advice), advice["hold"])
                    # The press itself can show that two pads share a serial, which nobody knew.
                    if trial.state.shared_serials == couch.state.shared_serials:
                        assert trial.seats.get(advice["seat"]) == source, (entry, advice)
            for mine in entry.get("swaps", ()):
                theirs = couch.seats[mine["seat"]]
                (answer,) = [
                    a for a in couch.explanation(theirs)["swaps"] if a["seat"] == entry["seat"]
                ]
                trial = fork(couch)
                if not any(couch.buttons.values()):
                    trial.frame(source, chord_of(mine))
                    trial.hold(theirs, chord_of(answer), answer["hold"])
                    assert (trial.seats[mine["seat"]], trial.seats[entry["seat"]]) == (
                        source,
                        theirs,
                    )
            for seat in re.findall(r"padseatctl assign (\d) d", " ".join(entry["remedies"])):
                trial = fork(couch)
                trial.run(seating.assign, int(seat), source)
                assert trial.seats[int(seat)] == source

    @invariant()
    def a_lost_seat_returns_in_the_way_that_it_says(self):
        couch = self.couch
        is_calm = (couch.roster.next_deadline() or math.inf) >= couch.now.awake + 3
        for seat in couch.snapshot["seats"]:
            assert bool(seat["returns_by"]) == bool(seat["return_hint"]) == (seat["link"] == "lost")
            if seat["returns_by"] and is_calm and not any(couch.buttons.values()):
                trial = fork(couch)
                follow_way_back(trial, seat)
                if trial.state.shared_serials == couch.state.shared_serials:
                    assert trial.seat(seat["seat"], "player") == seat["player"]
                    assert trial.seat(seat["seat"], "device"), seat["return_hint"]
                FOLLOWED.add(seat["returns_by"])


FOLLOWED = set()


def test_ownership_advice_and_patches_hold_across_random_histories():
    run_state_machine_as_test(
        Evening,
        settings=settings(
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],  # Shrinking takes longer than a test may.
            max_examples=200,
            stateful_step_count=40,
            suppress_health_check=list(HealthCheck),
        ),
    )
    assert {"wake", "press", "hold"} <= FOLLOWED


def test_a_failed_activate_changes_only_the_lock():
    couch = WatchedCouch()
    a = couch.join(A)
    couch.lock()
    couch.unplug(a)
    couch.run(sessions.activate, HOST)
    assert couch.session["phase"] == "setup"


def test_each_transition_raises_the_revision_by_one_and_a_refusal_does_not():
    couch = Couch(seats=1)
    a, _ = couch.join_all(A, B)
    couch.unplug(a)
    assert [(event.name, event.revision) for event in couch.events] == [
        ("DevicesChanged", 1),
        ("PlayerJoined", 2),
        ("LeadChanged", 3),
        ("DevicesChanged", 4),
        ("JoinRefused", 4),
        ("DeviceLost", 5),
    ]


def test_a_snapshot_is_not_altered_by_what_happens_later(couch):
    a = couch.join(A)
    couch.open()
    snapshot, copy = couch.snapshot, deepcopy(couch.snapshot)
    couch.run(sessions.attach, MEMBER, TOKEN)
    couch.unplug(a)
    assert snapshot == copy
