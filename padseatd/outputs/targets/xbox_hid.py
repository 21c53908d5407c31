"""A wired Xbox 360 pad made through uhid, with a motion sensor beside it.

Unlike uinput devices, each has a parent of its own in sysfs, which Chromium tells pads apart by,
and a serial, which SDL finds its sensor by.
"""

import errno
import os
import time
from collections.abc import Callable
from glob import glob
from pathlib import Path

from padseatd.devices.recognition.classify import OWN_PHYS
from padseatd.outputs.rumble import SeatRumble
from padseatd.outputs.targets.xbox_uinput import XBOX_IDS, XBOX_NAME
from padseatd.outputs.uhid import HidModel, HidPad
from padseatd.protocol.pad import SPARE_COUNT
from padseatd.system.helper import XBOX_HID_PRODUCTS

RUMBLE_TIMEOUT = 2.0

_DRIVER = "/sys/bus/hid/drivers/microsoft"
_PAD = HidModel(
    XBOX_NAME,
    *XBOX_IDS,
    bytes.fromhex(
        "0501 0905 a101 8501"  # Report 1, in a Game Pad collection:
        "0509 0901 0902 0904 0905 0907 0908 090b 090c 090d 090e 090f"  # the buttons that
        "1500 2501 7501 950b 8102 9501 8103"  # get xpad's codes, a bit of padding,
        "0501 0939 1501 2508 7504 9501 8142 c0"  # and a hat.
        # The kernel would give a Game Pad's axes fuzz and a dead zone, so they are outside it.
        "0501 0908 a101 0932 0935 1500 26ff00 7508 9502 8102"  # The triggers.
        # Report 2 has the sticks alone, which costs the kernel much less. No control may be in
        # both, since the kernel drops a value that is the same as in that report's last.
        "8502 0930 0931 0933 0934 160080 26ff7f 7510 9504 8102"
        "0600ff 8503 0901 1500 26ff00 7508 9508 9102 c0"  # Report 3 is rumble.
    ),
)
_ALL_SPARES = bytes.fromhex("0501 0905 a101 8504 0509 1911 2930 1500 2501 7501 9520 8102 c0")
"""Report 4 has the spares. The kernel makes buttons 17 to 48 BTN_TRIGGER_HAPPY1 and on."""
_FIRST_SPARE = bytes.fromhex(
    "0501 0905 a101 8504 0600ff 0902 1500 2501 7501 9501 8102 951f 8103 c0"
)
"""The same report with Share alone, under a usage that our udev rule turns into KEY_RECORD.

A js node does not count that key, so Kodi still finds its map. Had the pad the key from its start,
the kernel would hand every frame to the console as well.
"""
_SENSORS = HidModel(
    "padseatd motion sensors",
    *(6, 0, 0, 1),
    bytes.fromhex(
        # The kernel works out resolutions from these units: 8192 for 1 g, 16 for 1 degree a second.
        "0501 0908 a101 160080 26ff7f 7510 9503"
        "0930 0931 0932 35fc 4504 6511 550f 8102"
        "0933 0934 0935 3600f8 460008 6512 5500 8102 c0"
    ),
)


class _XboxPad(HidPad):
    has_motors = True

    def output(self, report: bytes, rumble: SeatRumble) -> None:
        if report[:1] == b"\x03" and len(report) > 5:
            rumble.set_motors(*(min(100, percent) * 0xFFFF // 100 for percent in report[4:6]))


class MotionSensors:
    name = encoder = "motion"
    parts = ("motion",)
    sensors = with_spares = None
    spare_count = 0
    sorts_by_seat = False

    def __init__(self, open_node: Callable[[str], int]) -> None:
        self._open_node = open_node

    def check(self) -> None:
        os.close(self._open_node("/dev/uhid"))

    def create(self, seat: int) -> HidPad:
        return self.adopt(seat, self._open_node("/dev/uhid")).create(_SENSORS)

    def adopt(self, seat: int, fd: int) -> HidPad:
        return HidPad(fd, seat, f"{OWN_PHYS}motion{seat}")


class XboxHid:
    name, encoder = "xbox", "xbox-reports"
    parts = ()
    sorts_by_seat = True

    def __init__(self, open_node: Callable[[str], int], all_spares: bool = False) -> None:
        self.sensors = MotionSensors(open_node)
        self.spare_count = SPARE_COUNT if all_spares else 1
        self.with_spares = None if all_spares else XboxHid(open_node, all_spares=True)
        spares = _ALL_SPARES if all_spares else _FIRST_SPARE
        self._model = _PAD._replace(descriptor=_PAD.descriptor + spares)
        self._open_node = open_node

    def check(self) -> None:
        os.close(self._open_node("/dev/uhid"))
        _require_driver()

    def create(self, seat: int) -> HidPad:
        _require_driver()  # Without this check, games would see a pad without rumble come and go.
        model = self._model._replace(product=XBOX_HID_PRODUCTS[seat])
        pad = self.adopt(seat, self._open_node("/dev/uhid")).create(model)
        # Rumble rests on a private flag of the driver, which sets it up after the nodes.
        effects = glob(f"{pad.syspath}/input/input*/capabilities/ff")
        deadline = time.monotonic() + RUMBLE_TIMEOUT
        while not any(Path(path).read_text().strip() != "0" for path in effects):
            if time.monotonic() > deadline:
                pad.destroy()
                raise OSError(errno.ENOTSUP, "hid-microsoft gives it no rumble")
            time.sleep(0.005)
        return pad

    def adopt(self, seat: int, fd: int) -> HidPad:
        return _XboxPad(fd, seat, f"{OWN_PHYS}seat{seat}")


def _require_driver() -> None:
    if not os.path.isdir(_DRIVER):
        raise OSError(errno.ENOENT, "hid-microsoft is not loaded")
