"""Turns a seat's stream into the button edges of each frame."""

import ctypes
import errno
import socket
from collections import deque
from dataclasses import dataclass

from padseatd.client.stream import PadState
from padseatd.protocol import stream_record
from padseatd.protocol.pad import Button

MAX_EDGES = 65536

# socket.recv lets go of the GIL, and a busy game may take 5 ms to give it back. That is too slow
# for a moving stick, and the stream would overflow. A call through PyDLL keeps the GIL.
_recv = ctypes.PyDLL(None, use_errno=True).recv
_recv.argtypes = [ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]
_recv.restype = ctypes.c_ssize_t

_BUTTONS = [(int(button), button) for button in Button]


@dataclass(frozen=True)
class PadFrame:
    """One seat since the last poll. A quick tap is in both `pressed` and `released`."""

    state: PadState
    edges: tuple[tuple[Button, bool], ...] = ()
    """Each button that went down (True) or up, in order."""
    gap: bool = False
    """Input was missed, as when the daemon restarts. The edges still lead to `state`."""

    @property
    def held(self) -> Button:
        return self.state.buttons

    @property
    def pressed(self) -> Button:
        return Button(sum({button for button, down in self.edges if down}))

    @property
    def released(self) -> Button:
        return Button(sum({button for button, down in self.edges if not down}))


class EdgeReader:
    """Not safe between threads; its owner has the lock."""

    def __init__(self, seat: int) -> None:
        self.socket: socket.socket | None = None
        self._state = PadState(seat)
        self._edges: deque[tuple[Button, bool]] = deque()
        self._gap = False
        self._buffer = ctypes.create_string_buffer(stream_record.RECORD.size)

    def drain(self) -> bool:
        """Read all that waits. False once the stream has ended."""
        while self.socket:
            size = _recv(self.socket.fileno(), self._buffer, len(self._buffer), socket.MSG_DONTWAIT)
            if size < 0 and ctypes.get_errno() in (errno.EAGAIN, errno.EINTR):
                return True
            if size <= 0:
                self.rest()
                break
            self._take(PadState.from_record(self._buffer.raw))
        return False

    def rest(self) -> None:
        self._take(PadState(self._state.seat, gap=True))

    def take_frame(self) -> PadFrame:
        frame = PadFrame(self._state, tuple(self._edges), self._gap)
        self._edges.clear()
        self._gap = False
        return frame

    def _take(self, state: PadState) -> None:
        buttons = int(state.buttons)
        if changed := buttons ^ int(self._state.buttons):
            self._edges += [(name, bool(buttons & bit)) for bit, name in _BUTTONS if changed & bit]
        self._gap |= state.gap or len(self._edges) > MAX_EDGES
        while len(self._edges) > MAX_EDGES:
            self._edges.popleft()
        self._state = state
