"""One simulated device."""

import socket
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from padseatd.devices.layout import Layout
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
        # As with real hardware, nobody may be reading.
        with suppress(BlockingIOError):
            self.socket.send(pack_frame(events, time.monotonic_ns() // 1000), socket.MSG_DONTWAIT)

    def unplug(self) -> None:
        self._simulator("Unplug", "s", self.id)
        self.socket.close()

    def set_battery(self, percent: int, charging: bool = False) -> None:
        self.update(battery=percent, charging=charging)

    def update(self, **conditions: Any) -> None:
        """Set `grabbed_elsewhere`, or the `state` that the daemon finds after dropped events."""
        self._simulator("Update", "sa{sv}", self.id, conditions)

    def outputs(self) -> dict[str, Any]:
        """What the daemon does to it: `open`, `grabbed`, `shown_seat` and `hidden`.

        `playing` has the effects that run now, and `played` the latest that were started.
        """
        return dict(self._simulator("Inspect", "s", self.id)[0])
