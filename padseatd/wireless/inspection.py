"""Tells what a Bluetooth device really is, from the input nodes that the kernel makes for it."""

import asyncio
from collections.abc import Callable, Container
from contextlib import suppress
from typing import Literal

from evdev import ecodes

from padseatd.devices.hardware.backend import Backend
from padseatd.devices.layouts import known_pads
from padseatd.devices.node import Node
from padseatd.devices.recognition.classify import OWN_PHYS, Classifier

LOOK_PERIOD = 0.2
STEADY_LOOKS = 8
"""The nodes must stay the same for this many looks.

They come one by one, and those of a link with stale keys go again at once.
"""

Finding = Literal["pad", "keyboard", "other", "nothing"]

_CHARACTERS = frozenset(
    ecodes.ecodes[f"KEY_{name}"]
    for name in [*"ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", *(f"KP{n}" for n in range(10))]
)


class Inspection:
    """Make it before the device connects.

    Some drivers replace a pad's address with one that the pad reports. So every Bluetooth node
    that comes from then on counts as the device's, unless it has one of the `others` addresses.
    """

    def __init__(
        self,
        backend: Backend,
        classifier: Callable[[], Classifier],
        address: str,
        others: Container[str],
    ) -> None:
        self._backend = backend
        self._classifier = classifier
        self._address = address
        self._others = others
        self._earlier = set(self._groups())
        self._probed: dict[str, Node] = {}

    async def finding(self, patience: float) -> Finding:
        nodes: list[Node] = []
        steady = 0
        with suppress(TimeoutError):
            async with asyncio.timeout(patience):
                while steady < STEADY_LOOKS:
                    await asyncio.sleep(LOOK_PERIOD)
                    earlier, nodes = nodes, await self._nodes()
                    steady = steady + 1 if nodes and nodes == earlier else 0
                return self._judge(nodes)
        return "nothing"

    def _judge(self, nodes: list[Node]) -> Finding:
        classifier = self._classifier()
        pads = [node for node in nodes if classifier.judge(node).kind in ("gamepad", "joystick")]
        only_declares_keys = any(
            known_pads.knows(pad.description)
            or classifier.tables.quirk(pad.description, "pads_that_declare_keys")
            for pad in pads
        )
        if any(node.description.keys & _CHARACTERS for node in nodes) and not only_declares_keys:
            return "keyboard"
        return "pad" if pads else "other"

    async def _nodes(self) -> list[Node]:
        """Return the device's nodes, or none while a driver is still making them."""
        groups = self._groups()
        for key in groups.keys() - self._probed.keys():
            with suppress(OSError):  # The node has gone.
                self._probed[key] = await asyncio.to_thread(self._backend.probe, key)
        nodes = [node for key, node in self._probed.items() if key in groups and self._owns(node)]
        return [] if any(self._backend.is_probing(groups[node.key]) for node in nodes) else nodes

    def _owns(self, node: Node) -> bool:
        if node.description.bus != ecodes.BUS_BLUETOOTH or node.phys.startswith(OWN_PHYS):
            return False
        address = node.uniq.lower()
        is_new = node.key not in self._earlier
        return address == self._address or (is_new and address not in self._others)

    def _groups(self) -> dict[str, str]:
        """The group of each input node, by its key."""
        return {file.owner: file.group for file in self._backend.files.values() if file.is_event}
