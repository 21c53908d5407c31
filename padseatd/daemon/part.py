"""A pad's motion sensor or touchpad. It is open only while an output has a use for it."""

import asyncio
from contextlib import closing

import structlog
from evdev import ecodes

from padseatd.devices.hardware.backend import Backend, Handle
from padseatd.devices.layouts.parts import motion_rules, touch_rules
from padseatd.devices.node import Node
from padseatd.protocol.input_event import EV_KEY
from padseatd.relay.link import RelayLink
from padseatd.relay.messages import Forget, Watch
from padseatd.tasks import Reconciler

log = structlog.get_logger()


class Part:
    def __init__(
        self, kind: str, node: Node, pad: Node, backend: Backend, relay: RelayLink
    ) -> None:
        self.key = node.key
        self._kind = kind
        self._node = node
        self._pad = pad
        self._backend = backend
        self._relay = relay
        self.wanted = self._upright = False
        self.work = Reconciler(self._reconcile)

    def want(self, wanted: bool, upright: bool = False) -> None:
        """Open or close the part. `upright` says that it belongs to a Joy-Con in a pair."""
        if (wanted, upright) != (self.wanted, self._upright):
            self.wanted, self._upright = wanted, upright
            self.work.request()

    def refresh(self) -> None:
        self.work.request()

    async def _reconcile(self) -> None:
        if not self.wanted:
            self._relay.call(Forget(self.key))
            return
        try:
            with closing(await asyncio.to_thread(self._backend.open, self._node)) as handle:
                self._relay.call(await asyncio.to_thread(self._watch, handle), handle.fd)
        except OSError as error:
            log.debug(f"{self._node.path} cannot be read: {error}")

    def _watch(self, handle: Handle) -> Watch:
        axes, state = handle.ranges(), handle.state()
        if self._kind == "motion":
            rules = motion_rules(axes, self._pad, self._upright)
        else:
            rules = touch_rules(axes)
            # Querying a touchpad's state does not tell where the fingers are.
            state = [e for e in state if e[0] == EV_KEY or e[1] == ecodes.ABS_MT_SLOT]
        return Watch(self.key, {self._kind: rules}, state)
