"""A roster with a fake clock, and the things that people and games do to it."""

from copy import deepcopy
from dataclasses import replace
from itertools import count

from padseatd.errors import PadseatError
from padseatd.protocol.pad import ALL_BUTTONS, DPAD, Button
from padseatd.roster import gestures, pairing, presence, sessions
from padseatd.roster.explain import explain
from padseatd.roster.model import WHOLE, DeviceInfo, Source, Time
from padseatd.roster.roster import Roster, configure
from padseatd.roster.settings import Settings

HOUR = 3600
MOMENT = 1 / 1024
"""What a physical act takes. A power of two keeps the clock exact."""

HOST, MEMBER, STRANGER = ":1.10", ":1.11", ":1.99"
USER = 1000
TOKEN = "secret-token"


def pad(serial="", model="Wing", **facts):
    info = DeviceInfo(
        key="",
        name=model,
        kind="gamepad",
        description=f"description of {model}",
        serial=serial,
        vendor=0x1234,
        product=sum(model.encode()),
        key_sets=(WHOLE,),
    )
    return replace(info, **facts)


A, B, C = pad("serial-a"), pad("serial-b"), pad("serial-c", "Brick", vendor=0x5678)
A_ON_CABLE = pad("serial-a", "Wing (USB)", bus=3)
PLAIN = pad()
NO_DPAD = ALL_BUTTONS & ~DPAD
LEFT = pad("serial-l", "Joy-Con (L)", half="left", buttons=NO_DPAD)
RIGHT = pad("serial-r", "Joy-Con (R)", half="right", buttons=NO_DPAD)
MOUSE = pad(model="Mouse", kind="mouse", key_sets=())
KEYBOARD = pad(model="Keys", kind="keyboard")
SPLIT_KEYBOARD = replace(KEYBOARD, key_sets=("left", "right"))
CLOSED_KEYBOARD = replace(KEYBOARD, key_sets=(), note="no session asked for keyboards")


DEFAULTS = {"follow_serial": True, "lone_seat_yields": True}


class Couch:
    """These two options would hide the rules beneath them, so tests ask for `DEFAULTS`."""

    def __init__(self, state=None, **settings):
        settings = dict.fromkeys(DEFAULTS, False) | settings
        self.now = Time(awake=100.0, total=500.0)
        ids = count(1)
        self.roster = Roster(Settings(**settings), self.now, lambda: f"id{next(ids)}", state)
        self.buttons = {}
        self.events = []

    # Commands

    def run(self, command, *args):
        try:
            return self.roster.run(self.now, command, *args)
        finally:
            self.events += self.roster.take_events()

    def refusal(self, command, *args):
        """Return the error's class, or None. Every refusal is checked to change nothing."""
        state, snapshot, events = deepcopy(self.state), deepcopy(self.snapshot), len(self.events)
        try:
            self.run(command, *args)
        except PadseatError as error:
            assert str(error)
            assert (self.state, self.snapshot, len(self.events)) == (state, snapshot, events)
            return type(error)
        return None

    def configure(self, **settings):
        self.run(configure, replace(self.roster.ledger.settings, **settings))

    def open(self, **options):
        return self.run(sessions.open_session, HOST, USER, "Kart", TOKEN, options)

    def lock(self, **options):
        self.open(**options)
        self.run(sessions.prepare, HOST)

    # Time

    def wait(self, seconds):
        """Like the daemon, wake only when the roster asks, so a missing deadline shows."""
        end = self.now.awake + seconds
        while (deadline := self.roster.next_deadline()) is not None and deadline <= end:
            self._move_to(deadline)
            self._advance()
        self._move_to(end)

    def sleep(self, seconds):
        self.wait(MOMENT)
        self._advance()
        self.now = Time(self.now.awake, self.now.total + seconds)
        self._advance()

    def _move_to(self, awake):
        self.now = Time(awake, self.now.total + (awake - self.now.awake))

    def _advance(self):
        self.roster.advance(self.now)
        self.events += self.roster.take_events()

    # Hardware

    def plug(self, info):
        self.wait(MOMENT)
        return self.run(presence.arrive, replace(info, key=f"input{self.state.arrivals}"))

    def unplug(self, *devices):
        for device in devices:
            self.wait(MOMENT)
            self.run(presence.depart, device)

    def frame(self, source, buttons, moved=False):
        """One input frame, with just these buttons down."""
        self.wait(MOMENT)
        device, _, key_set = source.partition(":")
        before, self.buttons[source] = self.buttons.get(source, 0), int(buttons)
        self.run(presence.hear, {device: self.now.awake})
        self.run(gestures.press, Source(device, key_set), before, int(buttons), moved)

    def hold(self, source, buttons, seconds):
        self.frame(source, buttons)
        self.wait(seconds)
        self.frame(source, 0)

    def tap(self, source, buttons=Button.SOUTH):
        self.hold(source, buttons, 0)

    def rail(self, *halves, buttons=pairing.SHOULDER):
        """Hold L or R, or else these buttons, on each Joy-Con, and let go."""
        for before, now in ((0, int(buttons)), (int(buttons), 0)):
            for half in halves:
                self.wait(MOMENT)
                self.run(pairing.press, half, before, now)

    def pair(self, left=LEFT, right=RIGHT):
        """Return the ids of the halves and of the pair."""
        halves = self.plug(left), self.plug(right)
        self.rail(*halves)
        return *halves, self.state.devices[halves[0]].merged_into

    def take_over(self, source, direction=0):
        self.hold(source, Button.START | direction, 2)

    def hold_select(self, source):
        self.hold(source, Button.SELECT, 5)

    def join(self, info):
        """Plug a pad in and press Join on it."""
        device = self.plug(info)
        self.tap(device)
        return device

    def join_all(self, *infos):
        return [self.join(info) for info in infos]

    # What can be seen

    @property
    def state(self):
        return self.roster.ledger.state

    @property
    def snapshot(self):
        return self.roster.snapshot()

    @property
    def session(self):
        return self.snapshot["session"]

    @property
    def lead(self):
        return self.snapshot["lead"]

    @property
    def seats(self):
        """For each taken seat its source, or else "lost" or "unassigned"."""
        return {
            seat["seat"]: str(Source(seat["device"], seat["key_set"])) or seat["link"]
            for seat in self.snapshot["seats"]
            if seat["player"]
        }

    @property
    def players(self):
        return {seat["seat"]: seat["player"] for seat in self.snapshot["seats"] if seat["player"]}

    def seat(self, number, *keys):
        """The seat's value for one key, or a tuple for several."""
        values = tuple(self.snapshot["seats"][number - 1][key] for key in keys)
        return values if len(keys) > 1 else values[0]

    def device(self, device_id):
        return next(device for device in self.snapshot["devices"] if device["id"] == device_id)

    @property
    def listed(self):
        return [device["id"] for device in self.snapshot["devices"]]

    def news(self):
        """Name and seat of each event since the last call."""
        events, self.events = self.events, []
        return [(event.name, event.seat) for event in events]

    def all(self, name):
        return [event for event in self.events if event.name == name]

    def details(self, name):
        """Those of the latest event of that name."""
        return self.all(name)[-1].details

    def explanation(self, subject):
        entries = self.run(explain)
        return next(entry for entry in entries if subject in (entry["device"], entry["subject"]))
