"""padseatd-hide.service: the little that needs root. It uses the standard library alone.

A request is one JSON message on a new connection, and gets one reply:

    {"lease": true}                    hide newcomers; the connection stays open
    {"lease": false}                   restore everything
    {"hide": [...], "release": [...]}  verdicts on nodes, by sysfs path
    {"open": path}                     a descriptor for uinput or for a pad's LED

Pads stay hidden while the daemon restarts, but not for longer than `LEASE_GRACE`.
"""

import grp
import json
import os
import re
import select
import signal
import socket
import sys
import time
from typing import Any

from padseatd.system import hiding, notify
from padseatd.system.process_name import set_process_name

SOCKET = hiding.RUN / "socket"
UINPUT = "/dev/uinput"
LEASE_GRACE = 30.0
MAX_MESSAGE = 1 << 17

_LED = re.compile(
    r"/sys/devices/.+/([0-9A-F]{4}:[0-9A-F]{4}:[0-9A-F]{4}\.[0-9A-F]+/leds/[^/]+|leds/xpad\d+)"
    r"/(brightness|multi_intensity)"
)


class Helper:
    def __init__(self) -> None:
        self._lease: socket.socket | None = None
        self._restore_at: float | None = None
        self._server = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        SOCKET.unlink(missing_ok=True)
        self._server.bind(str(SOCKET))
        os.chown(SOCKET, 0, grp.getgrnam(hiding.GROUP).gr_gid)
        os.chmod(SOCKET, 0o660)
        self._server.listen()

    def serve_until(self, stop: socket.socket) -> None:
        while True:
            wait = None if self._restore_at is None else max(0, self._restore_at - time.monotonic())
            watched = [stop, self._server, *([self._lease] if self._lease else [])]
            ready, _, _ = select.select(watched, [], [], wait)
            if stop in ready:
                return
            if self._lease in ready:
                self._set_lease(None)
                self._restore_at = time.monotonic() + LEASE_GRACE
            elif ready:
                self._accept()
            else:
                print("<4>padseatd did not come back, so the pads are open again", flush=True)
                self._set_lease(None)
                hiding.restore_all()

    def _accept(self) -> None:
        peer, _ = self._server.accept()
        peer.settimeout(5)
        fds: list[int] = []
        try:
            try:
                fds = self._carry_out(json.loads(peer.recv(MAX_MESSAGE)), peer)
                reply = {"errno": 0, "message": ""}
            except OSError as error:
                reply = {"errno": error.errno or 5, "message": error.strerror or str(error)}
            except (ValueError, TypeError, KeyError):
                reply = {"errno": 22, "message": "the helper does not understand the request"}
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
        if "lease" not in request:
            hiding.hide(request["hide"])
            hiding.release(request["release"])
        elif request["lease"]:
            hiding.activate()
            self._set_lease(peer)
        else:
            self._set_lease(None)
            hiding.restore_all()
        return []

    def _set_lease(self, lease: socket.socket | None) -> None:
        if self._lease:
            self._lease.close()
        self._lease, self._restore_at = lease, None


def open_allowed(path: str) -> int:
    if path == UINPUT:
        return os.open(path, os.O_RDWR | os.O_NONBLOCK)
    if _LED.fullmatch(real := os.path.realpath(path)):
        return os.open(real, os.O_WRONLY)
    raise PermissionError(13, "only uinput and a pad's LEDs may be opened")


def main() -> None:
    if sys.argv[1:] == ["restore"]:
        hiding.restore_all()
        return
    set_process_name("padseatd-hide")
    os.umask(0o077)
    # A signal must not cut a change to a node in half, so it only wakes the loop.
    stop, signals = socket.socketpair()
    signals.setblocking(False)
    signal.set_wakeup_fd(signals.fileno())
    signal.signal(signal.SIGTERM, lambda *_: None)
    try:
        helper = Helper()
        notify.send("READY=1")
        helper.serve_until(stop)
    finally:
        hiding.restore_all()


if __name__ == "__main__":
    main()
