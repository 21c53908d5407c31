"""Follows logind: sleep, the screen lock, user switches and logouts."""

import asyncio
import ctypes
from contextlib import ExitStack, suppress
from typing import Any

from padseatd.bus.peers import Peers
from padseatd.daemon.app import Daemon
from padseatd.roster import presence, sessions
from padseatd.tasks import Reconciler, spawn
from padseatd.transport.connection import DRIVER, PROPERTIES, BusError, Connection, Incoming

LOGIND = "org.freedesktop.login1"
_MANAGER = (LOGIND, "/org/freedesktop/login1", f"{LOGIND}.Manager")
_RULES = [
    f"type='signal',sender='{LOGIND}',interface='{LOGIND}.Manager'",
    f"type='signal',sender='{LOGIND}',member='PropertiesChanged',arg0='{LOGIND}.Session'",
    f"type='signal',sender='{DRIVER}',member='NameOwnerChanged',arg0='{LOGIND}'",
]
_ENDED = (f"{DRIVER}.Error.UnknownObject", f"{LOGIND}.NoSuchSession")
RETRY = 1.0


class Logins:
    """What logind last said. It outlives a bus connection, so that no change is missed."""

    def __init__(self, daemon: Daemon) -> None:
        self.active: set[int] = set()
        self.present: set[int] = set()
        self.has_logind = False
        """logind is on the bus, has been, or can be started.

        Without it, no screen counts as locked.
        """
        self._dispatcher = daemon.dispatcher
        self._screen_is_private = True
        """Until logind has said otherwise, the screen may be locked."""

    def presume(self, private: bool) -> None:
        """Take this for the truth about the screen, since logind is not there to ask."""
        self._screen_is_private = private
        self.silence_keyboards()

    def update(self, seated: list[dict[str, Any]]) -> tuple[set[int], set[int]]:
        """Return the users who went inactive, and those who logged out."""
        in_front = [session for session in seated if session["Active"]]
        users = [s for s in seated if s["Class"].startswith("user") and s["State"] != "closing"]
        active = {session["User"][0] for session in users if session["Active"]}
        present = {session["User"][0] for session in users}
        changes = self.active - active, self.present - present
        self.active, self.present = active, present
        # At a lock screen or a login prompt, what is typed is a password.
        locked = any(session["LockedHint"] or session not in users for session in in_front)
        self._screen_is_private = locked or bool(present and not active)
        self.silence_keyboards()
        return changes

    def silence_keyboards(self) -> None:
        session = self._dispatcher.ledger.state.session
        owner_is_away = session is not None and session.user in self.present - self.active
        silenced = self._screen_is_private or owner_is_away
        if silenced != self._dispatcher.ledger.keyboards_silenced:
            self._dispatcher.run(presence.silence_keyboards, silenced)


class Logind:
    def __init__(self, bus: Connection, daemon: Daemon, peers: Peers, logins: Logins) -> None:
        self._bus = bus
        self._daemon = daemon
        self._peers = peers
        self._logins = logins
        self._owner = ""
        self._refresher = Reconciler(self._refresh)
        self._monitor: _SessionMonitor | None = None
        self._sleep_delay = ExitStack()

    async def start(self) -> None:
        for rule in _RULES:
            await self._bus.ask_driver("AddMatch", "s", rule)
        with suppress(BusError):
            (self._owner,) = await self._bus.ask_driver("GetNameOwner", "s", LOGIND)
        (startable,) = await self._bus.ask_driver("ListActivatableNames")
        self._logins.has_logind |= bool(self._owner) or LOGIND in startable
        if not self._logins.has_logind:
            self._logins.presume(private=False)
        with suppress(OSError):
            self._monitor = _SessionMonitor(self._refresher)
        spawn(self._delay_sleep())
        self._refresher.request()
        await self._refresher.done(timeout=5)

    def stop(self) -> None:
        if self._monitor:
            self._monitor.close()
        self._sleep_delay.close()
        if self._logins.has_logind:
            self._logins.presume(private=True)  # We would not hear of a lock.
        self._daemon.heartbeat.set_sleeping(False)  # We would not hear of the waking.

    def on_signal(self, signal: Incoming) -> None:
        if signal.sender == DRIVER and signal.member == "NameOwnerChanged":
            if signal.body[0] == LOGIND:
                self._owner = signal.body[2]
                self._logins.has_logind = True
                self._logins.presume(private=True)
                self._set_sleeping(False)
                self._refresher.request()
        elif signal.sender == self._owner and signal.member == "PrepareForSleep":
            self._set_sleeping(signal.body == [True])
        elif signal.sender == self._owner:
            self._refresher.request()

    def _set_sleeping(self, sleeping: bool) -> None:
        self._daemon.heartbeat.set_sleeping(sleeping)
        self._sleep_delay.close()
        if not sleeping:
            spawn(self._delay_sleep())

    async def _delay_sleep(self) -> None:
        """Have logind wait until we have heard of sleep, and have stretched the watchdog."""
        reason = ("sleep", "padseatd", "To keep the seats through sleep", "delay")
        with suppress(BusError, OSError):
            if self._owner:
                (lock,) = await self._bus.call(*_MANAGER, "Inhibit", "ssss", *reason)
                self._sleep_delay.enter_context(lock)
        if self._bus.closed.is_set() or self._daemon.dispatcher.clock.paused:
            self._sleep_delay.close()

    async def _refresh(self) -> None:
        if not self._owner or self._bus.closed.is_set():
            return
        seated = []
        try:
            (listed,) = await self._bus.call(*_MANAGER, "ListSessions")
            for *_, seat, path in listed:
                if seat:
                    seated += await self._session_at(path)
        except (BusError, OSError):
            self._refresher.request_in(RETRY)  # Or a lock could go unnoticed.
            return
        inactive, logged_out = self._logins.update(seated)
        for user in inactive - {0}:
            self._peers.epoch += 1
            self._daemon.holdings.end_input_for(user)
        for user in logged_out:
            self._daemon.dispatcher.run(sessions.log_out, user)
        if any(session["Active"] and session["LockedHint"] for session in seated):
            self._daemon.holdings.close_screen()

    async def _session_at(self, path: str) -> list[Any]:
        """Return nothing if the session has just ended. No other error may pass for a logout."""
        try:
            return await self._bus.call(
                LOGIND, path, PROPERTIES, "GetAll", "s", f"{LOGIND}.Session"
            )
        except BusError as error:
            if error.name in _ENDED:
                return []
            raise


class _SessionMonitor:
    """logind sends no signal for a session that is closing while its game lingers on."""

    def __init__(self, refresher: Reconciler) -> None:
        self._library = ctypes.CDLL("libsystemd.so.0")
        self._handle = ctypes.c_void_p()
        if (
            status := self._library.sd_login_monitor_new(b"session", ctypes.byref(self._handle))
        ) < 0:
            raise OSError(-status, "logind's sessions cannot be watched")
        self._fd = self._library.sd_login_monitor_get_fd(self._handle)
        self._refresher = refresher
        asyncio.get_running_loop().add_reader(self._fd, self._changed)

    def close(self) -> None:
        asyncio.get_running_loop().remove_reader(self._fd)
        self._library.sd_login_monitor_unref(self._handle)

    def _changed(self) -> None:
        self._library.sd_login_monitor_flush(self._handle)
        self._refresher.request()
