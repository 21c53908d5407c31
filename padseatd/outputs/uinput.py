"""uinput devices, by descriptor, so that one from before a restart is like any other."""

import ctypes
import errno
import os
import re
import struct
from contextlib import suppress
from fcntl import ioctl
from pathlib import Path

from evdev import ecodes as e
from evdev import ff

from padseatd.devices.hardware.backend import Rumble
from padseatd.devices.node import Description, Range
from padseatd.devices.recognition.classify import OWN_PHYS
from padseatd.system.ioctl_numbers import NONE, READ, WRITE, request

MAX_EFFECTS = 16
MAX_REQUESTS = 16

_NODE = re.compile(r"(event|js)\d")
_SETUP, _AXIS_SETUP = struct.Struct("4H80sI"), struct.Struct("H6i")
_CREATE, _DESTROY = request(NONE, "U", 1), request(NONE, "U", 2)
_SET_UP, _SET_AXIS = request(WRITE, "U", 3, _SETUP.size), request(WRITE, "U", 4, _AXIS_SETUP.size)
_SET_TYPE = request(WRITE, "U", 100, 4)
_SET_CODE = {
    kind: request(WRITE, "U", number, 4)
    for kind, number in {e.EV_KEY: 101, e.EV_REL: 102, e.EV_ABS: 103, e.EV_FF: 107}.items()
}
_SET_PHYS = request(WRITE, "U", 108, struct.calcsize("P"))
_SET_PROPERTY = request(WRITE, "U", 110, 4)
_GET_SYSNAME = request(READ, "U", 44, 64)
_BEGIN_UPLOAD = request(READ | WRITE, "U", 200, ctypes.sizeof(ff.UInputUpload))
_END_UPLOAD = request(WRITE, "U", 201, ctypes.sizeof(ff.UInputUpload))
_BEGIN_ERASE = request(READ | WRITE, "U", 202, ctypes.sizeof(ff.UInputErase))
_END_ERASE = request(WRITE, "U", 203, ctypes.sizeof(ff.UInputErase))

PLACEHOLDER = Description("padseatd placeholder", e.BUS_VIRTUAL, ranges=((e.ABS_X, Range(0, 1)),))
"""A placeholder takes an event number and a js number, but no program takes it for a pad."""


class Uinput:
    """Closing the descriptor leaves the device alive for as long as systemd holds a copy."""

    def __init__(self, fd: int) -> None:
        self.fd = fd
        name = ioctl(fd, _GET_SYSNAME, bytes(64)).rstrip(b"\0").decode()
        self.syspath = Path("/sys/devices/virtual/input", name)
        self.nodes = [f"{self.syspath}/{n}" for n in os.listdir(self.syspath) if _NODE.match(n)]

    @classmethod
    def create(cls, fd: int, description: Description, phys: str = OWN_PHYS) -> "Uinput":
        """Make a device on a freshly opened /dev/uinput. A failure closes the descriptor."""
        d = description
        codes = {e.EV_KEY: d.keys, e.EV_REL: d.relative, e.EV_ABS: d.axes, e.EV_FF: d.effects}
        try:
            for kind, own in codes.items():
                if own:
                    ioctl(fd, _SET_TYPE, kind)
                for code in own:
                    ioctl(fd, _SET_CODE[kind], code)
            for code, span in d.ranges:
                ioctl(fd, _SET_AXIS, _AXIS_SETUP.pack(code, 0, *span))
            for code in d.properties:
                ioctl(fd, _SET_PROPERTY, code)
            ioctl(fd, _SET_PHYS, phys.encode() + b"\0")
            name, effects = d.name.encode(errors="surrogateescape"), MAX_EFFECTS if d.effects else 0
            ioctl(fd, _SET_UP, _SETUP.pack(d.bus, d.vendor, d.product, d.version, name, effects))
            ioctl(fd, _CREATE)
            return cls(fd)
        except OSError:
            os.close(fd)
            raise

    def destroy(self) -> None:
        with suppress(OSError):
            ioctl(self.fd, _DESTROY)
        os.close(self.fd)

    def answer_upload(self, request_id: int) -> tuple[int, Rumble | None]:
        """Accept an effect, and return its id and what it amounts to on two motors."""
        upload = ff.UInputUpload(request_id=request_id)
        ioctl(self.fd, _BEGIN_UPLOAD, upload)
        rumble = _as_rumble(upload.effect)
        upload.retval = 0 if rumble else -errno.EINVAL
        ioctl(self.fd, _END_UPLOAD, upload)
        return upload.effect.id, rumble

    def answer_erase(self, request_id: int) -> int:
        erase = ff.UInputErase(request_id=request_id)
        ioctl(self.fd, _BEGIN_ERASE, erase)
        ioctl(self.fd, _END_ERASE, erase)
        return int(erase.effect_id)

    def waiting_requests(self) -> set[tuple[int, int]]:
        """The code and id of each request that a game is blocked on."""
        waiting = set()
        for request_id in range(MAX_REQUESTS):
            for code, begin, structure in (
                (e.UI_FF_UPLOAD, _BEGIN_UPLOAD, ff.UInputUpload),
                (e.UI_FF_ERASE, _BEGIN_ERASE, ff.UInputErase),
            ):
                with suppress(OSError):
                    ioctl(self.fd, begin, structure(request_id=request_id))
                    waiting.add((code, request_id))
        return waiting


def _as_rumble(effect: ff.Effect) -> Rumble | None:
    timing = (effect.ff_replay.length, effect.ff_replay.delay)
    if effect.type == e.FF_RUMBLE:
        motors = effect.u.ff_rumble_effect
        return Rumble(motors.strong_magnitude, motors.weak_magnitude, *timing)
    if effect.type == e.FF_PERIODIC:
        strength = min(0xFFFF, abs(effect.u.ff_periodic_effect.magnitude) * 2)
        return Rumble(strength, strength, *timing)
    return None
