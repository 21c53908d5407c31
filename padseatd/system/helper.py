"""padseatd-hide.service: the little that needs root. It uses the standard library alone.

A request is one JSON message on a new connection, and gets one reply:

    {"hide": [...], "release": [...]}  verdicts on nodes, by sysfs path; newcomers are hidden too
    {"withdraw": [...]}                tell running programs that these hidden nodes have gone
    {"restore": true}                  open every node, and hide no more
    {"open": path}                     a descriptor for uinput, uhid or a DualSense's hidraw
    {"errands": true}                  hand the connection to a new process; see `errands`

A connection that sends {"beat": time, "next_within": seconds} stays open, as the lease. It is told
{"trusted": true or false} at once, and at each change. `fail_safe` says what that means.

The helper does nothing as it ends, so that a restart shows no pad to a running game. Opening the
pads at a stop is the job of padseatd-restore.service.
"""

import errno
import grp
import json
import os
import re
import select
import socket
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from padseatd.system import errands, hiding, notify
from padseatd.system.errands import MAX_MESSAGE
from padseatd.system.fail_safe import FailSafe
from padseatd.system.process_name import set_process_name

SOCKET, DEADLINE = hiding.RUN / "socket", hiding.RUN / "deadline"
UINPUT, UHID = "/dev/uinput", "/dev/uhid"
MAX_ERRANDS = 64
LONGEST_PROMISE = 50.0
XBOX_HID_PRODUCTS = {seat: 0x7070_028E + (seat << 16) for seat in range(1, 9)}
"""An id that is added to a driver cannot be taken back, so ours must match no real device.

The HID layer compares 32 bits, of which USB has only the lower 16. Games see only those too.
The id is part of a pad's sysfs path, so having one for each seat makes udev list them in order.
"""

_NEW_ID = Path("/sys/bus/hid/drivers/microsoft/new_id")
_DUALSENSE_HIDRAW = re.compile(
    r"/sys/devices/.+/000[35]:054C:0(CE6|DF2)\.[0-9A-F]+/hidraw/hidraw\d+"
)


class Helper:
    def __init__(self, fail_safe: FailSafe) -> None:
        self._fail_safe = fail_safe
        self._lease: socket.socket | None = None
        self._told: bool | None = None
        self._next_within = 0.0
        self._errands: list[int] = []
        """The ids of the processes that run errands."""
        self._server = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        SOCKET.unlink(missing_ok=True)
        self._server.bind(str(SOCKET))
        os.chown(SOCKET, 0, grp.getgrnam(hiding.GROUP).gr_gid)
        os.chmod(SOCKET, 0o660)
        self._server.listen()

    def serve(self) -> NoReturn:
        while True:
            self._take_beats()
            self._reap()
            trusted = enforce(self._fail_safe)
            if self._lease and trusted != self._told:
                self._told = trusted
                with suppress(OSError):
                    self._lease.send(json.dumps({"trusted": trusted}).encode())
            notify.feed_watchdog(self._next_within)
            # While the daemon beats, that is all that wakes us.
            wait = notify.watchdog_time() * 0.6 or 60
            if trusted:
                wait = min(wait, max(0, self._fail_safe.deadline - time.monotonic()))
            watched = [self._server, *([self._lease] if self._lease else [])]
            if self._server in select.select(watched, [], [], wait)[0]:
                self._accept()

    def _take_beats(self) -> None:
        while self._lease:
            try:
                self._beat(json.loads(self._lease.recv(MAX_MESSAGE)))
            except BlockingIOError:
                return
            except (OSError, ValueError, TypeError, KeyError):
                self._lease.close()
                self._lease, self._next_within = None, 0
                self._fail_safe.lease_ended(time.monotonic())

    def _beat(self, beat: dict[str, Any]) -> None:
        self._next_within = min(float(beat["next_within"]), LONGEST_PROMISE)
        self._fail_safe.beat(min(float(beat["beat"]), time.monotonic()), self._next_within)

    def _accept(self) -> None:
        peer, _ = self._server.accept()
        peer.settimeout(2)
        fds: list[int] = []
        try:
            try:
                fds = self._carry_out(json.loads(peer.recv(MAX_MESSAGE)), peer)
                reply = {"errno": 0, "message": ""}
            except (OSError, ValueError, TypeError, KeyError) as error:
                reply = errands.failure_of(error)
            if peer is not self._lease:
                socket.send_fds(peer, [json.dumps(reply).encode()], fds)
        except OSError:
            pass  # The daemon has gone, and will ask again when it is back.
        finally:
            for fd in fds:
                os.close(fd)
            if peer is not self._lease:
                peer.close()

    def _carry_out(self, request: dict[str, Any], peer: socket.socket) -> list[int]:
        if "open" in request:
            return [open_allowed(request["open"])]
        if "beat" in request:
            self._take_beats()
            self._beat(request)
            if self._lease:
                self._lease.close()
            peer.setblocking(False)
            self._lease, self._told = peer, None
        elif "errands" in request:
            self._fork_for_errands(peer)
        elif "withdraw" in request:
            hiding.withdraw(request["withdraw"])
        elif "restore" in request:
            hiding.restore_all()
        else:
            self._decide(request["hide"], request["release"])
        return []

    def _fork_for_errands(self, peer: socket.socket) -> None:
        if len(self._errands) >= MAX_ERRANDS:
            raise OSError(errno.EBUSY, "too many devices are slow to answer")
        peer.settimeout(None)
        if child := os.fork():
            self._errands.append(child)
            return
        try:
            # The daemon must notice the helper's end, so these must not stay open here.
            self._server.close()
            if self._lease:
                self._lease.close()
            set_process_name("padseatd-errand")
            errands.serve(peer)
        finally:
            os._exit(0)

    def _reap(self) -> None:
        self._errands = [pid for pid in self._errands if not os.waitpid(pid, os.WNOHANG)[0]]

    def _decide(self, hide: list[str], release: list[str]) -> None:
        self._fail_safe.begin(time.monotonic())
        try:
            if self._fail_safe.is_trusted():
                hiding.activate()
                hiding.hide(hide)
            hiding.release(release)
        except OSError as error:
            print(f"<3>nodes cannot be hidden or let go: {error}", flush=True)
            self._fail_safe.trip()
            raise


def enforce(fail_safe: FailSafe) -> bool:
    """Open the pads if the daemon is no longer trusted, and return whether it is."""
    trusted = fail_safe.is_trusted()
    if not trusted and hiding.ACTIVE.exists():
        print("<4>padseatd is not serving the pads, so they are open again", flush=True)
        hiding.restore_all()
    return trusted


@cache
def _add_xbox_ids(module_instance: int) -> None:
    """Have hid-microsoft take our Xbox pads, with its flag for rumble, once each time it loads."""
    for product in XBOX_HID_PRODUCTS.values():
        _NEW_ID.write_text(f"0003 045E {product:X} 80")


def open_allowed(path: str) -> int:
    if path == UHID:
        with suppress(OSError):
            _add_xbox_ids(_NEW_ID.stat().st_ino)
    if path in (UINPUT, UHID):
        return os.open(path, os.O_RDWR | os.O_NONBLOCK)
    if _DUALSENSE_HIDRAW.fullmatch(real := os.path.realpath(path)):
        with hiding.node_of(real) as node:
            if node:
                return os.open(node, os.O_WRONLY)
    raise PermissionError(errno.EACCES, "only uinput, uhid and a DualSense may be opened")


def main() -> None:
    os.umask(0o077)
    if sys.argv[1:] == ["restore"]:
        hiding.restore_all()
        return
    fail_safe = FailSafe(DEADLINE)
    if sys.argv[1:] == ["enforce"]:
        enforce(fail_safe)
        return
    set_process_name("padseatd-hide")
    helper = Helper(fail_safe)
    notify.send("READY=1")
    helper.serve()


if __name__ == "__main__":
    main()
