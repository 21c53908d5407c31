"""Answers what games ask of one virtual pad. A game is blocked until it has its answer."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress

from evdev import ecodes as e

from padseatd.input_event import EVENT
from padseatd.outputs.rumble import SeatRumble
from padseatd.outputs.uinput import MAX_REQUESTS, Uinput

SWEEP_DELAY = 0.2


class VirtualPad:
    def __init__(self, device: Uinput, rumble: SeatRumble, on_effects: Callable[[], None]) -> None:
        self.device = device
        self._rumble = rumble
        self._on_effects = on_effects
        self._loop = asyncio.get_running_loop()
        self._sweep: asyncio.TimerHandle | None = None
        self._overdue: set[tuple[int, int]] = set()
        self._loop.add_reader(device.fd, self._read)

    def stop(self) -> None:
        self._loop.remove_reader(self.device.fd)
        if self._sweep:
            self._sweep.cancel()
        self._rumble.forget_games()

    def sweep(self) -> None:
        """Answer requests whose announcement was lost, to a crash or to uinput's short queue.

        The kernel lists a request just before it is ready for an answer, so we answer only
        those that are still there a moment later.
        """
        if self._sweep is None:
            self._overdue = self.device.waiting_requests()
            if self._overdue:
                self._sweep = self._loop.call_later(SWEEP_DELAY, self._finish_sweep)

    def _finish_sweep(self) -> None:
        self._sweep = None
        for code, request_id in list(self._overdue):
            self._answer(code, request_id)

    def _read(self) -> None:
        try:
            data = os.read(self.device.fd, EVENT.size * MAX_REQUESTS)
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
            self.sweep()

    def _answer(self, code: int, request_id: int) -> None:
        self._overdue.discard((code, request_id))
        with suppress(OSError):  # It was answered already, or the game gave up.
            if code == e.UI_FF_ERASE:
                self._rumble.erase(self.device.answer_erase(request_id))
            else:
                effect, rumble = self.device.answer_upload(request_id)
                if rumble:
                    self._rumble.upload(effect, rumble)
            self._on_effects()
