"""A target for tests, whose pads exist only in the daemon's memory."""

import errno
import select
import socket
import threading
from collections import deque
from collections.abc import Callable

from evdev import ecodes

from padseatd.outputs.rumble import SeatRumble
from padseatd.protocol.input_event import EV_KEY, EV_SYN, EVENT, RawEvent
from padseatd.relay.encoders import SPARE_KEYS, XBOX_KEYS


class FakePad:
    """A thread stands in for the kernel, which takes frames even while the daemon is busy."""

    def __init__(self, keys: dict[int, int]) -> None:
        """`keys` has the code that a game gets for each key that the encoder writes."""
        self._keys = keys
        self.is_open = False
        self.nodes: list[str] = []
        self._changes: deque[RawEvent] = deque(maxlen=1024)
        self._values: dict[tuple[int, int], int] = {}
        self._kernel, self._ours = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._kernel.setblocking(False)
        self.fd = self._ours.fileno()
        self._reading = threading.Lock()
        self._reader = threading.Thread(target=self._read_forever, daemon=True)
        self._reader.start()

    def changes(self) -> list[RawEvent]:
        """The latest events. As in the kernel, a value that does not change makes none."""
        with self._reading:
            self._take_frames()
            return list(self._changes)

    def follow_on_from(self, earlier: "FakePad") -> None:
        """A pad that is made again only for its spares keeps the events that a test may ask for."""
        if earlier._keys != self._keys:
            self._changes, self._values = earlier._changes, earlier._values

    def serve(self, rumble: SeatRumble, on_open_or_close: Callable[[], None]) -> None:
        """No game can open it."""

    def beat(self) -> None:
        """Nothing here can get stuck."""

    def stop(self) -> None:
        """The thread reads on until the pad is destroyed."""

    def destroy(self) -> None:
        self._ours.shutdown(socket.SHUT_WR)
        self._reader.join()
        self._ours.close()
        self._kernel.close()

    def _read_forever(self) -> None:
        poller, is_alive = select.poll(), True
        poller.register(self._kernel, select.POLLIN)
        while is_alive:
            poller.poll()
            with self._reading:
                is_alive = self._take_frames()

    def _take_frames(self) -> bool:
        """Return whether more may come."""
        try:
            while data := self._kernel.recv(4096):
                for _, _, kind, code, value in EVENT.iter_unpack(data):
                    if kind == EV_KEY and code in self._keys:
                        self._set(kind, self._keys[code], value)
                    elif kind not in (EV_KEY, EV_SYN):
                        self._set(kind, code, value)
        except BlockingIOError:
            return True
        return False

    def _set(self, kind: int, code: int, value: int) -> None:
        if value != self._values.get((kind, code), 0):
            self._values[kind, code] = value
            self._changes.append((kind, code, value))


class FakeTarget:
    """Whatever its name, its pads give the events of the default kind."""

    encoder = "xbox-events"
    parts = ()
    sensors = None
    sorts_by_seat = True

    def __init__(self, name: str, plain: "FakeTarget | None" = None) -> None:
        """With `plain`, this is that target's `with_spares`."""
        self.name = name
        self._latest: dict[int, FakePad] = plain._latest if plain else {}
        spares = SPARE_KEYS if plain else [ecodes.KEY_RECORD]
        self.spare_count = len(spares)
        self.with_spares = None if plain else FakeTarget(name, self)
        self._keys = {code: code for code in XBOX_KEYS.values()}
        self._keys |= zip(SPARE_KEYS, spares, strict=False)

    def check(self) -> None:
        """It needs nothing."""

    def create(self, seat: int) -> FakePad:
        pad = FakePad(self._keys)
        pad.follow_on_from(self._latest.get(seat, pad))
        self._latest[seat] = pad
        return pad

    def adopt(self, seat: int, fd: int) -> FakePad:
        raise OSError(errno.ENODEV, "a fake pad ends with its daemon")
