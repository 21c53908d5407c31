"""Stand-ins for polkit and logind on a private bus."""

import socket

from padseatd.protocol.names import NAME, ROOT
from padseatd.transport.connection import DRIVER, PROPERTIES, Typed
from tests.bus.callers import until

ACTIONS = {
    name: f"org.padseatd.seats1.{name}"
    for name in ("manage", "read-input", "use-keyboard", "configure")
}
LOGIND, LOGIND_PATH = "org.freedesktop.login1", "/org/freedesktop/login1"


class Service:
    name: str

    def __init__(self, bus):
        self.bus = bus
        self.calls = []
        bus.on_call = self._on_call

    async def start(self):
        assert await self.bus.ask_driver("RequestName", "su", self.name, 4) == [1]
        return self

    def _on_call(self, call):
        self.calls.append(call)
        self.answer(call)


class Polkit(Service):
    name = "org.freedesktop.PolicyKit1"

    def __init__(self, bus):
        super().__init__(bus)
        self.allowed = set(ACTIONS.values())
        self.stalls = set()
        """Checks on these bus names wait in `held`."""
        self.held = []

    @property
    def actions(self):
        return [call.body[1] for call in self.calls]

    def answer(self, call):
        if call.body[0][1]["name"] in self.stalls:
            self.held.append(call)
        else:
            self.say(call, call.body[1] in self.allowed)

    def say(self, call, allowed):
        self.bus.reply(call, "(bba{ss})", [(allowed, False, {})])

    def let_go(self):
        self.stalls.clear()
        while self.held:
            self.answer(self.held.pop(0))


class Logind(Service):
    name = LOGIND

    def __init__(self, bus):
        super().__init__(bus)
        self.sessions = {}
        self.errors = {}
        """The error that a method gives once, by its name."""
        self.sleep_locks = []

    async def start(self):
        await super().start()
        await until(lambda: len(self.calls) >= 2, "the daemon lists the sessions, and delays sleep")
        return self

    def answer(self, call):
        if error := self.errors.pop(call.member, None):
            self.bus.fail(call, f"{DRIVER}.Error.{error}", "as the test asked")
        elif call.member == "Inhibit":
            ours, theirs = socket.socketpair()
            self.sleep_locks.append((call.body[0], call.body[3], ours))
            self.bus.reply(call, "h", [theirs])
        elif call.member == "ListSessions":
            listed = [(str(u), u, "name", "seat0", _path(u)) for u in self.sessions]
            self.bus.reply(call, "a(susso)", [listed])
        elif session := self.sessions.get(int(call.path.rpartition("_")[2])):
            self.bus.reply(call, "a{sv}", [session])
        else:
            self.bus.fail(call, f"{DRIVER}.Error.UnknownObject", "it has ended")

    async def set(self, user, **properties):
        """Log a user in or change their session, and wait until the daemon has looked."""
        fresh = {"Active": True, "LockedHint": False, "Class": "user", "State": "active"}
        fresh["User"] = Typed("(uo)", (user, f"{LOGIND_PATH}/user/_{user}"))
        self.sessions[user] = self.sessions.get(user, fresh) | properties
        changed = (f"{LOGIND}.Session", properties, [])
        await self._tell(_path(user), PROPERTIES, "PropertiesChanged", "sa{sv}as", *changed)

    async def log_out(self, user):
        del self.sessions[user]
        signal = ("SessionRemoved", "so", str(user), _path(user))
        await self._tell(LOGIND_PATH, f"{LOGIND}.Manager", *signal)

    async def sleep(self, sleeping):
        self.bus.emit(LOGIND_PATH, f"{LOGIND}.Manager", "PrepareForSleep", "b", sleeping)
        await self._ping()

    async def _tell(self, *signal):
        self.calls.clear()
        self.bus.emit(*signal)
        await until(lambda: len(self.calls) > len(self.sessions), "the daemon looks at each")
        await self._ping()

    async def _ping(self):
        await self.bus.call(NAME, ROOT, f"{DRIVER}.Peer", "Ping")


def _path(user):
    return f"{LOGIND_PATH}/session/_{user}"
