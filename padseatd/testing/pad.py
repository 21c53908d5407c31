"""One simulated device."""

import math
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from evdev import ecodes as e

from padseatd.devices.layouts.layout import Layout
from padseatd.devices.node import Description
from padseatd.protocol.input_event import RawEvent, pack_frame
from padseatd.testing.controls import Controls


class SimulatedPad(Controls):
    """Each method returns once the daemon has acted on it."""

    id: str
    """The daemon's id for the device."""
    socket: socket.socket
    """Takes kernel input events, one frame to a packet."""

    def __init__(
        self, description: Description, layout: Layout | None, simulator: Callable[..., list[Any]]
    ) -> None:
        super().__init__(description, layout)
        self._simulator = simulator

    def send(self, events: list[RawEvent]) -> None:
        self.send_nowait(events)
        self._simulator("Sync")

    def send_nowait(self, events: list[RawEvent]) -> None:
        _write(self.socket, events)

    def feel(self, acceleration: Sequence[float], rotation: Sequence[float]) -> None:
        """In m/s² and rad/s, as a game gets them. For a DualSense with the part "motion"."""
        values = [a / 9.80665 * 8192 for a in acceleration] + [
            math.degrees(r) * 1024 for r in rotation
        ]
        self._send_part("motion", [(e.EV_ABS, code, round(v)) for code, v in enumerate(values)])

    def touch(self, finger: int, place: tuple[float, float] | None, click: bool = False) -> None:
        """Put finger 0 or 1 on the part "touchpad", at x and y from 0 to 1. None lifts it."""
        axes = {e.ABS_MT_SLOT: finger, e.ABS_MT_TRACKING_ID: finger if place else -1}
        if place:
            axes[e.ABS_MT_POSITION_X] = round(place[0] * 1919)
            axes[e.ABS_MT_POSITION_Y] = round(place[1] * 1079)
        events = [(e.EV_ABS, code, value) for code, value in axes.items()]
        self._send_part("touchpad", [*events, (e.EV_KEY, e.BTN_LEFT, int(click))])

    def _send_part(self, part: str, events: list[RawEvent]) -> None:
        with self._simulator("OpenPart", "ss", self.id, part)[0] as channel:
            _write(channel, events)
        self._simulator("Sync")

    def unplug(self) -> None:
        self._simulator("Unplug", "s", self.id)
        self.socket.close()

    def set_battery(self, percent: int, charging: bool = False) -> None:
        self.update(battery=percent, charging=charging)

    def update(self, **conditions: Any) -> None:
        """Set `grabbed_elsewhere`, or the `state` that the daemon finds after dropped events."""
        self._simulator("Update", "sa{sv}", self.id, conditions)

    def outputs(self) -> dict[str, Any]:
        """What the daemon does to it: `open`, `grabbed`, `shown_seat`, `light` and `hidden`.

        `playing` has the effects that run now, and `played` the latest that were started.
        """
        return dict(self._simulator("Inspect", "s", self.id)[0])


def _write(channel: socket.socket, events: list[RawEvent]) -> None:
    with suppress(BlockingIOError):  # As with real hardware, nobody may be reading.
        channel.send(pack_frame(events, time.monotonic_ns() // 1000), socket.MSG_DONTWAIT)
