"""One simulated device."""

import math
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any, Self

from evdev import ecodes as e

from padseatd import errors
from padseatd.devices.hardware.models import MODELS
from padseatd.devices.layouts.layout import Layout
from padseatd.devices.layouts.mappings import Mappings
from padseatd.devices.node import Node, description_to_dict
from padseatd.devices.recognition.classify import Classifier
from padseatd.protocol.input_event import RawEvent, pack_frame
from padseatd.protocol.pad import NO_BUTTONS, Button
from padseatd.testing.controls import Controls
from padseatd.text import suggestion


class SimulatedPad(Controls):
    """Each method returns once the daemon has acted on it."""

    id: str
    """The daemon's id for the device. Each time that it is plugged in, it gets a new one."""
    socket: socket.socket
    """This socket takes kernel input events, one frame to a packet."""

    def __init__(
        self, simulator: Callable[..., list[Any]], node: Node, held: Button, **conditions: Any
    ) -> None:
        """`SimulatedDaemon.plug` makes these."""
        self._simulator = simulator
        self._conditions: dict[str, Any] = {}
        self._plug(node, held, conditions)

    @property
    def plugged_in(self) -> bool:
        return self.socket.fileno() >= 0

    def unplug(self) -> None:
        self._require_plugged_in()
        self._simulator("Unplug", "s", self.id)
        self.socket.close()

    def replug(
        self, model: str | Node | None = None, *, held: Button = NO_BUTTONS, **conditions: Any
    ) -> Self:
        """Plug the same pad in again, after unplugging it if that is still to do.

        It keeps its serial, port, parts and battery. With a `model` it comes back as that one, as
        a DualSense does when it moves to its cable.
        """
        node = node_of(model, self._node.uniq, self._node.phys) if model else self._node
        if self.plugged_in:
            with suppress(errors.UnknownDevice):  # A daemon that was killed took its pads with it.
                self.unplug()
            self.socket.close()
        self._plug(node, held, conditions)
        return self

    def _plug(self, node: Node, held: Button, conditions: dict[str, Any]) -> None:
        super().__init__(node.description, layout_of(node))
        self._node = node
        options: dict[str, Any] = {"serial": node.uniq, "phys": node.phys, "driver": node.driver}
        options |= {"state": self.events_for(held, 1.0), **self._conditions, **conditions}
        description = description_to_dict(node.description)
        self.id, self.socket = self._simulator("Plug", "a{sv}a{sv}", description, options)
        self._remember(conditions)

    def _remember(self, conditions: dict[str, Any]) -> None:
        lasting = conditions.keys() & {"parts", "battery", "charging"}
        self._conditions |= {key: conditions[key] for key in lasting}

    def _require_plugged_in(self) -> None:
        if not self.plugged_in:
            raise errors.UnknownDevice(f"{self.description.name} ({self.id}) is unplugged")

    def hold(self, buttons: Button, seconds: float) -> None:
        """Press, advance the daemon's clock by this long, and release. It takes no real time."""
        self.press(buttons)
        self._simulator("Advance", "d", float(seconds))
        self.release(buttons)

    def send(self, events: list[RawEvent]) -> None:
        self.send_nowait(events)
        self._simulator("Sync")

    def send_nowait(self, events: list[RawEvent]) -> None:
        self._require_plugged_in()
        _write(self.socket, events)

    def feel(self, acceleration: Sequence[float], rotation: Sequence[float]) -> None:
        """Move the part "motion" of a DualSense.

        Values are in m/s² and rad/s, as a game gets them.
        """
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

    def set_battery(self, percent: int, charging: bool = False) -> None:
        self.update(battery=percent, charging=charging)

    def update(self, **conditions: Any) -> None:
        """Set `grabbed_elsewhere`, or the `state` that the daemon finds after dropped events."""
        self._simulator("Update", "sa{sv}", self.id, conditions)
        self._remember(conditions)

    def outputs(self) -> dict[str, Any]:
        """What the daemon does to it: `open`, `grabbed`, `shown_seat`, `light` and `hidden`.

        `playing` has the effects that run now, and `played` the latest that were started.
        """
        return dict(self._simulator("Inspect", "s", self.id)[0])


def node_of(model: str | Node, serial: str, port: str) -> Node:
    if isinstance(model, str) and model not in MODELS:
        raise ValueError(f"there is no model '{model}'; {suggestion(model, MODELS)}")
    node = MODELS[model] if isinstance(model, str) else model
    return replace(node, uniq=serial or node.uniq, phys=port or node.phys)


def layout_of(node: Node) -> Layout | None:
    return _classifier().judge(node).layout


@cache
def _classifier() -> Classifier:
    return Classifier(Mappings("user"), Button.SOUTH | Button.START)


def _write(channel: socket.socket, events: list[RawEvent]) -> None:
    try:
        channel.send(pack_frame(events, time.monotonic_ns() // 1000), socket.MSG_DONTWAIT)
    except BlockingIOError:
        pass  # As with real hardware, nobody may be reading.
    except ConnectionError:
        raise errors.UnknownDevice("the pad was unplugged, or its daemon has ended") from None
