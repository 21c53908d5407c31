"""Follows the devices that come and go: judges them, opens ours, and tells the roster."""

import asyncio
import errno
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import structlog

from padseatd.config.schema import Keyboard
from padseatd.devices.backend import Backend, Handle
from padseatd.devices.classify import OWN_PHYS, Classifier
from padseatd.devices.layout import rules_for, without_unreported_axes
from padseatd.devices.node import Node
from padseatd.input_event import RawEvent
from padseatd.relay.link import RelayLink
from padseatd.roster import presence
from padseatd.roster.model import WHOLE, Event
from padseatd.service.attached import Attached
from padseatd.service.device_info import info_of
from padseatd.service.hub import Hub
from padseatd.service.plans import Plan, key_sets_of, keyboard_plan
from padseatd.tasks import Chore, spawn
from padseatd.text import inert

log = structlog.get_logger()

SLOW_DEVICE = 2.0
"""Nothing waits longer than this for a device that does not answer."""

_GONE = (errno.ENODEV, errno.ENOENT)
_PADS = ("gamepad", "joystick")
_PARTS = ("motion", "touchpad", "other")


class Inventory:
    def __init__(
        self, backend: Backend, hub: Hub, relay: RelayLink, classifier: Classifier, keys: Keyboard
    ) -> None:
        self.devices: dict[str, Attached] = {}
        self.ignored: set[str] = set()
        """Our own virtual pads, and nodes that could not be handled."""
        self.on_change: Callable[[], None] = lambda: None
        self.on_watch: Callable[[Attached, list[RawEvent]], None] = lambda *_: None
        self.backend = backend
        self._hub = hub
        self._relay = relay
        self._classifier = classifier
        self._keyboard = keys
        self._chores: dict[str, Chore] = {}
        self._latest_arrival: Chore | None = None
        self._deferred: set[str] = set()
        self._orphans: set[str] = set()
        """Nodes whose pad has gone. A pad is taken apart one node at a time."""
        self._keyboards_wanted = hub.ledger.wants_keyboards
        relay.handlers["gone"] = self.node_removed
        relay.handlers["dropped"] = lambda key: spawn(self.recover(key, overflowed=True))

    async def start(self) -> None:
        """Devices that the roster knows from before a restart keep their ids and seats."""
        present = self.backend.start(self)
        for device in list(self._hub.ledger.state.devices.values()):
            if device.info.key not in present:
                self._hub.run(presence.depart, device.id)
        for key in present:
            self.node_added(key)
        await self.settled(timeout=5 * SLOW_DEVICE)

    async def settled(self, timeout: float = SLOW_DEVICE) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while busy := [chore for chore in self._chores.values() if chore.busy]:
                    await busy[0].done()

    def configure(self, classifier: Classifier, keyboard: Keyboard) -> None:
        self._classifier, self._keyboard = classifier, keyboard
        for device in self.devices.values():
            device.failure = ""
        for chore in self._chores.values():
            chore.request()

    def review(self, device: Attached) -> None:
        if chore := self._chores.get(device.node.key):
            chore.request()

    async def resynchronise(self, device: Attached, overflowed: bool = False) -> list[RawEvent]:
        """Ask the kernel for the device's state. The relay waits, or it could miss a key."""
        self._relay.pause(device.node.key)
        state: list[RawEvent] = []
        try:
            state = await self._state_of(device)
            if not overflowed:  # If it has, a zero may be a release that we missed.
                state = without_unreported_axes(state, device.node.description)
        finally:
            self._relay.resume(device.node.key, state)
        return state

    async def recover(self, key: str, overflowed: bool = False) -> None:
        if device := self.devices.get(key):
            with suppress(OSError):
                self.on_watch(device, await self.resynchronise(device, overflowed))

    def roster_changed(self, events: list[Event]) -> None:
        wanted = self._hub.ledger.wants_keyboards
        for key, device in self.devices.items():
            freed = key in self._deferred and not self._is_seated(device)
            if freed or (device.is_keyboard and wanted != self._keyboards_wanted):
                self.review(device)
        self._keyboards_wanted = wanted

    def by_id(self, device_id: str) -> Attached | None:
        known = self._hub.ledger.state.devices.get(device_id)
        return self.devices.get(known.info.key) if known else None

    def pads_under(self, parent: str) -> list[Attached]:
        family = (d for d in self.devices.values() if parent and d.node.parent == parent)
        return [device for device in family if device.verdict.kind in _PADS]

    def pad_of(self, device: Attached) -> Attached | None:
        """The pad that this motion sensor, touchpad or the like is a part of."""
        pads = self.pads_under(device.node.parent) if device.verdict.kind in _PARTS else []
        return pads[0] if len(pads) == 1 else None

    def is_settling(self, parent: str) -> bool:
        """Whether a node under this HID device may yet turn out to be a pad."""
        chores = (self._chores[key] for key in self._keys_under(parent))
        return self.backend.is_probing(parent) or any(chore.busy for chore in chores)

    def node_added(self, key: str) -> None:
        if key not in self._chores:
            # Devices are probed side by side, but arrive in the order of their announcement.
            queue = [self._latest_arrival] if self._latest_arrival else []
            self._latest_arrival = self._chores[key] = Chore(partial(self._settle, key, queue))
            self._latest_arrival.request()

    def node_removed(self, key: str) -> None:
        """Told by udev and by the relay alike; whichever is first counts."""
        self._chores.pop(key, None)
        self._deferred.discard(key)
        self.ignored.discard(key)
        self._orphans.discard(key)
        device = self.devices.pop(key, None)
        if device and device.verdict.kind in _PADS and device.node.parent:
            self._orphans.update(self._keys_under(device.node.parent))
        if device_id := self._id_of(key):
            # Routes change before any event goes out, so the outputs are at rest by then.
            self._hub.run(presence.depart, device_id)
        if device:
            self._relay.forget(key)
            spawn(device.close())
        self.on_change()

    def parts_changed(self, parent: str) -> None:
        for key, device in self.devices.items():
            if parent in (key, device.node.parent) or key.startswith(f"{parent}/"):
                self.review(device)
                # Drivers add LEDs and a battery after the pad, and light a number of their own.
                device.leds.request()
                device.battery.request()
        self.on_change()

    async def _settle(self, key: str, queue: list[Chore]) -> None:
        """Bring one node in line with the config, the mappings and the roster."""
        try:
            if key in self._chores and key not in self.ignored:
                await self._bring_in_line(key, queue)
        except Exception as error:
            if not (isinstance(error, OSError) and error.errno in _GONE):
                log.exception(f"{key} cannot be handled, and is left alone")
            if key in self._chores:
                self.node_removed(key)
                # Whatever went wrong, the node must not stay hidden.
                self.ignored |= {key} & {file.owner for file in self.backend.files.values()}
        finally:
            queue.clear()
            # Later, so that this chore no longer counts as busy.
            asyncio.get_running_loop().call_soon(self.on_change)

    async def _bring_in_line(self, key: str, queue: list[Chore]) -> None:
        device = self.devices.get(key)
        if device is None:
            node, handle = await asyncio.to_thread(self._probe, key)
            device = Attached(node, self._classifier.judge(node), self._hub)
            if handle:
                device.take(handle)
            if key not in self._chores or node.phys.startswith(OWN_PHYS):
                self.ignored |= {key} & self._chores.keys()
                await device.close()
                return
            self.devices[key] = device
        await self._open_if_needed(device)
        plan = self._plan(device)
        if plan != device.plan:
            await self._read(device, plan)
        if queue:
            await queue.pop().done(SLOW_DEVICE)
        if key in self.devices:
            self._tell_roster(device)
        if device.plan is None or key not in self.devices:
            await device.close()

    def _probe(self, key: str) -> tuple[Node, Handle | None]:
        """In a thread. A pad is opened in the same trip, so that it is heard sooner."""
        node = self.backend.probe(key)
        if not node.phys.startswith(OWN_PHYS) and not self._classifier.judge(node).untouchable:
            with suppress(OSError):
                return self._open(node)
        return node, None

    def _open(self, node: Node) -> tuple[Node, Handle]:
        handle = self.backend.open(node)
        try:
            ranges = tuple(sorted(handle.ranges().items()))
        except OSError:
            handle.close()
            raise
        return replace(node, description=replace(node.description, ranges=ranges)), handle

    async def _open_if_needed(self, device: Attached) -> None:
        if device.handle or device.failure or (self._plan(device) is None):
            return
        try:
            device.node, handle = await asyncio.to_thread(self._open, device.node)
            device.take(handle)
        except OSError as error:
            if error.errno == errno.ENODEV or device.node.key not in self.devices:
                raise
            device.failure = f"{device.node.path} cannot be opened: {error.strerror}"
            log.warning(f"{inert(device.node.description.name)}: {device.failure}")

    def _plan(self, device: Attached) -> Plan | None:
        """What the relay should decode from the device, or None if it should not be read."""
        verdict, ledger = self._classifier.judge(device.node), self._hub.ledger
        plan: Plan | None = {} if device.captures else None
        if device.failure:
            plan = None
        elif verdict.layout:
            plan = {WHOLE: verdict.layout.bindings}
        elif verdict.kind == "keyboard" and ledger.wants_keyboards:
            plan = keyboard_plan(self._keyboard)
        # A reload unseats nobody: a seated device keeps its sources until it is free.
        if (
            self._is_seated(device)
            and key_sets_of(plan) != key_sets_of(device.plan)
            and (not device.is_keyboard or ledger.wants_keyboards)
        ):
            self._deferred.add(device.node.key)
            return device.plan
        self._deferred.discard(device.node.key)
        device.verdict = verdict
        return plan

    async def _read(self, device: Attached, plan: Plan | None) -> None:
        key, description = device.node.key, device.node.description
        if device.plan is not None:
            device.plan = None
            self._relay.forget(key)
        if plan is None or device.handle is None:
            return
        state = without_unreported_axes(await self._state_of(device), description)
        if key in self.devices:
            rules = {name: rules_for(bindings, description) for name, bindings in plan.items()}
            self._relay.watch(key, rules, state, device.handle.fd)
            device.plan = plan
            self.on_watch(device, state)

    async def _state_of(self, device: Attached) -> list[RawEvent]:
        return await device.call(lambda handle: handle.state())

    def _tell_roster(self, device: Attached) -> None:
        device.id = self._id_of(device.node.key)
        if pad := self.pad_of(device):
            if device.id:
                self._hub.run(presence.depart, device.id)
                device.id = ""
            if pad.id:
                self._tell_roster(pad)
            return
        if device.node.key in self._orphans and device.verdict.kind in _PARTS and not device.id:
            return
        info = info_of(device, self._nodes_of(device), self._keyboard)
        if not device.id:
            device.id = self._hub.run(presence.arrive, info)
            device.probe_grab()
            device.battery.request()
            for part in self.devices.values():
                if part.id and self.pad_of(part) is device:
                    self.review(part)
        elif info != self._hub.ledger.state.devices[device.id].info:
            self._hub.run(presence.redescribe, device.id, info)
        self._hub.refresh()

    def _is_seated(self, device: Attached) -> bool:
        known = self._hub.ledger.state.devices.get(device.id)
        return known is not None and bool(self._hub.ledger.owners_of(known))

    def _keys_under(self, parent: str) -> list[str]:
        return [key for key in self._chores if key.startswith(f"{parent}/")]

    def _id_of(self, key: str) -> str:
        return next(
            (d.id for d in self._hub.ledger.state.devices.values() if d.info.key == key), ""
        )

    def _nodes_of(self, device: Attached) -> set[str]:
        node = device.node
        owners = {node.key, *(k for k, d in self.devices.items() if self.pad_of(d) is device)}
        if device.verdict.kind in _PADS:
            owners.add(node.parent)
        nodes = {file.path for file in self.backend.files.values() if file.owner in owners}
        # Nodes are announced and removed one by one, which is not worth an event each.
        known = self._hub.ledger.state.devices.get(device.id)
        return nodes | {node.path, *node.companions, *(known.info.nodes if known else ())}
