"""The target that makes a wired Xbox 360 pad through uinput."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress

from evdev import ecodes as e

from padseatd.devices.node import Description, Range
from padseatd.devices.recognition.classify import OWN_PHYS
from padseatd.outputs.rumble import SeatRumble
from padseatd.outputs.target import VirtualPad
from padseatd.outputs.uinput import MAX_REQUESTS, Uinput
from padseatd.protocol.input_event import EVENT
from padseatd.protocol.pad import AXIS_MAX, AXIS_MIN, Axis
from padseatd.relay.encoders import SPARE_KEYS, XBOX_AXES, XBOX_HATS, XBOX_KEYS

SWEEP_DELAY = 0.2
XBOX_NAME, XBOX_IDS = "Microsoft X-Box 360 pad", (e.BUS_USB, 0x045E, 0x028E, 0x0114)


def xbox_pad(name: str, spare_count: int) -> Description:
    """Describe a wired Xbox 360 pad, which every game knows.

    It has no fuzz, as that would apply twice.
    """
    stick, trigger = Range(AXIS_MIN, AXIS_MAX, 0, 128), Range(0, 255)
    ranges = [(XBOX_AXES[axis], trigger if axis.is_trigger else stick) for axis in Axis]
    return Description(
        name,
        *XBOX_IDS,
        keys=frozenset([*XBOX_KEYS.values(), *SPARE_KEYS[:spare_count]]),
        ranges=(*ranges, *((hat, Range(-1, 1)) for hat in XBOX_HATS)),
        effects=frozenset(
            [e.FF_RUMBLE, e.FF_PERIODIC, e.FF_SQUARE, e.FF_TRIANGLE, e.FF_SINE, e.FF_GAIN]
        ),
    )


class XboxUinput:
    """`classic` pads are named after their seats. Wine sorts by name, so the others share one."""

    encoder = "xbox-events"
    parts = ()
    sensors = None
    sorts_by_seat = False

    def __init__(
        self, open_node: Callable[[str], int], classic: bool, all_spares: bool = False
    ) -> None:
        self.name = "pad" if classic else "uinput"
        self._open_node = open_node
        self._classic = classic
        self.spare_count = len(SPARE_KEYS) if all_spares else 0
        self.with_spares = None if all_spares else XboxUinput(open_node, classic, all_spares=True)

    def check(self) -> None:
        os.close(self._open_node("/dev/uinput"))

    def create(self, seat: int) -> VirtualPad:
        name = f"padseatd seat {seat}" if self._classic else XBOX_NAME
        description = xbox_pad(name, self.spare_count)
        fd = self._open_node("/dev/uinput")
        return _Pad(Uinput.create(fd, description, f"{OWN_PHYS}seat{seat}"))

    def adopt(self, seat: int, fd: int) -> VirtualPad:
        return _Pad(Uinput(fd))


class _Pad:
    """Answers what games ask of the pad. A game is blocked until it has its answer."""

    def __init__(self, device: Uinput) -> None:
        self.fd, self.nodes = device.fd, device.nodes
        self.is_open = True  # uinput does not tell.
        self._device = device
        self._sweep: asyncio.TimerHandle | None = None
        self._overdue: set[tuple[int, int]] = set()

    def serve(self, rumble: SeatRumble, on_open_or_close: Callable[[], None]) -> None:
        self._rumble = rumble
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(self.fd, self._read)
        self.beat()

    def stop(self) -> None:
        self._loop.remove_reader(self.fd)
        if self._sweep:
            self._sweep.cancel()

    def destroy(self) -> None:
        self._device.destroy()

    def beat(self) -> None:
        """Answer requests whose announcement was lost, to a crash or to uinput's short queue.

        The kernel lists a request just before it is ready for an answer, so we answer only
        those that are still there a moment later.
        """
        if self._sweep is None:
            self._overdue = self._device.waiting_requests()
            if self._overdue:
                self._sweep = self._loop.call_later(SWEEP_DELAY, self._finish_sweep)

    def _finish_sweep(self) -> None:
        self._sweep = None
        for code, request_id in list(self._overdue):
            self._answer(code, request_id)

    def _read(self) -> None:
        try:
            data = os.read(self.fd, EVENT.size * MAX_REQUESTS)
        except BlockingIOError:
            return
        for _, _, kind, code, value in EVENT.iter_unpack(data):
            if kind == e.EV_UINPUT:
                self._answer(code, value)
            elif kind == e.EV_FF and code == e.FF_GAIN:
                self._rumble.set_gain(value & 0xFFFF)
            elif kind == e.EV_FF:
                self._rumble.play(code, value)
        if len(data) > EVENT.size * 2:
            self.beat()

    def _answer(self, code: int, request_id: int) -> None:
        self._overdue.discard((code, request_id))
        with suppress(OSError):  # It was answered already, or the game gave up.
            if code == e.UI_FF_ERASE:
                self._rumble.erase(self._device.answer_erase(request_id))
            else:
                effect, rumble = self._device.answer_upload(request_id)
                if rumble:
                    self._rumble.upload(effect, rumble)
