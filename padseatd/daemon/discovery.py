"""Sorts the nodes that come and go into controllers. Only here is it decided what belongs together.

The nodes of one HID device are a group. If one of them is a pad, the group's hidraw, motion and
touchpad nodes are that pad's parts. Every other node is a controller by itself.
"""

import asyncio
import errno
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import structlog

from padseatd.daemon.controller import Context, Controller
from padseatd.devices.hardware.backend import DeviceFile
from padseatd.devices.hardware.sysfs import usb_device_of
from padseatd.devices.node import Node
from padseatd.devices.recognition.classify import OWN_PHYS
from padseatd.roster import presence
from padseatd.tasks import Reconciler

log = structlog.get_logger()

SLOW_DEVICE = 2.0
"""Nothing waits longer than this for a device that does not answer."""

_HIDDEN_PARTS = ("motion", "touchpad")
_PARTS = (*_HIDDEN_PARTS, "other")


@dataclass
class Group:
    path: str
    work: Reconciler
    follows: Reconciler | None
    """Groups are probed side by side, but arrive in the order of their announcement."""
    nodes: dict[str, Node] = field(default_factory=dict)
    probed: dict[str, DeviceFile] = field(default_factory=dict)
    """What udev had said of each node when it was probed."""
    dead: set[str] = field(default_factory=set)
    """Nodes that seem to have gone, though udev has yet to say so."""
    ignored: set[str] = field(default_factory=set)
    """These nodes are our own virtual pads, or could not be handled."""
    had_pad: bool = False
    """A pad is taken apart one node at a time, and what is left is no controller."""


class Discovery:
    def __init__(self, context: Context, on_change: Callable[[], None]) -> None:
        self.controllers: dict[str, Controller] = {}
        self._context = context
        self._backend = context.backend
        self._on_change = on_change
        self._groups: dict[str, Group] = {}
        self._latest: Reconciler | None = None

    async def start(self) -> None:
        """Devices that the roster knows from before a restart keep their ids and seats."""
        self._backend.start(self.changed)
        dispatcher, seated = self._context.dispatcher, []
        groups = {file.owner: file.group for file in self._backend.files.values() if file.is_event}
        for device in list(dispatcher.ledger.state.devices.values()):
            if device.is_pair:  # A pair goes when one of its halves does.
                continue
            if device.info.key not in groups:
                dispatcher.run(presence.depart, device.id)
                continue
            dispatcher.run(presence.set_captured, device.id, False)
            if dispatcher.ledger.owners_of(dispatcher.ledger.whole_of(device)):
                seated.append(groups[device.info.key])
        # Seated pads go first, since their players are waiting.
        for paths in (seated, [file.group for file in self._backend.files.values()]):
            for path in dict.fromkeys(paths):
                self.changed(path)
            await self.settled(timeout=2 * SLOW_DEVICE)

    async def settled(self, timeout: float = SLOW_DEVICE) -> None:
        def busy() -> list[Reconciler]:
            self._context.dispatcher.flush()
            works = [group.work for group in self._groups.values()]
            return [w for w in works + [c.update for c in self.controllers.values()] if w.busy]

        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while works := busy():
                    await works[0].done()

    async def rejudge(self) -> None:
        for controller in self.controllers.values():
            controller.failure = ""
            controller.update.request()
        for group in self._groups.values():
            group.work.request()
        await self.settled()

    def roster_changed(self) -> None:
        for controller in self.controllers.values():
            controller.roster_changed()

    def events_dropped(self, key: str) -> None:
        """The kernel's queue for this node has overflowed, so its state must be read afresh."""
        for controller in self.controllers.values():
            if controller.key == key:
                controller.resynchronise(overflowed=True)
            for part in controller.parts.values():
                if part.key == key:
                    part.refresh()

    async def check_grabs(self, device_ids: list[str]) -> None:
        """Learn which of the devices another program has grabbed."""
        grabs = [own.grab for device in device_ids for own in self.all_of(device) if own.grab]
        for grab in grabs:
            grab.probe()
        await asyncio.gather(*(grab.work.done(timeout=1.0) for grab in grabs))
        self._context.relay.catch_up()

    def by_id(self, device_id: str) -> Controller | None:
        return next(iter(self.all_of(device_id)), None)

    def all_of(self, device_id: str) -> list[Controller]:
        """Return a controller for each of the device's links or halves."""
        ledger = self._context.dispatcher.ledger
        device = ledger.state.devices.get(device_id)
        keys = [own.info.key for own in ledger.hardware_of(device)] if device else []
        return [self.controllers[key] for key in keys if key in self.controllers]

    def changed(self, path: str) -> None:
        """Take note that a node, LED or battery at or above this group came, went or changed."""
        if path not in self._groups and self._files_of(path):
            work = Reconciler(partial(self._probe, path))
            self._groups[path], self._latest = Group(path, work, self._latest), work
        for group in [g for g in self._groups.values() if f"{g.path}/".startswith(f"{path}/")]:
            files = self._files_of(group.path)
            for key in group.nodes.keys() - {file.owner for file in files if file.is_event}:
                self._remove(group, key)
            for file in files:
                if file.is_event and self._needs_fresh_start(group, file):
                    self._remove(group, file.owner)
                    group.dead.remove(file.owner)
                    del group.probed[file.owner]
            for controller in self._controllers_of(group):
                # Drivers add LEDs and a battery after the pad, and light a number of their own.
                controller.leds.request()
                controller.battery.request()
            if files:
                group.work.request()
            else:
                del self._groups[group.path]
        self._on_change()

    def gone(self, key: str) -> None:
        """The relay or udev tells of a loss, whichever is first."""
        for group in self._groups.values():
            if key in group.nodes:
                self._remove(group, key)
        self._on_change()

    def should_hide(self, file: DeviceFile) -> bool | None:
        """None leaves the node as it is: it is too early to tell, or the pad is on its way out."""
        if (group := self._groups.get(file.group)) is None:
            return None
        if file.withheld == "closed":  # Its turn comes when the other program gives it back.
            return None
        if controller := self.controllers.get(file.owner):
            return controller.is_managed if controller.judged else None
        if file.owner and file.owner not in group.nodes:
            return False if file.owner in group.ignored else None
        pads = self._pads_of(group)
        if not pads and not file.owner:  # It may be a way to a pad on another USB interface.
            others = self._groups_beside(group)
            if not all(map(self._is_complete, others)):
                return None
            pads = [p for g in others for p in self._pads_of(g) if p.has_quirk("vendor_interfaces")]
        if any(pad.is_managed for pad in pads):
            return not file.owner or self._kind_of(group.nodes[file.owner]) in _HIDDEN_PARTS
        undecided = not all(pad.judged for pad in pads) or (group.had_pad and not pads)
        return None if undecided or not self._is_complete(group) else False

    async def _probe(self, path: str) -> None:
        if (group := self._groups.get(path)) is None:
            return
        # A pad must not wait for its sensors and touchpad, which udev identifies well enough.
        probing = self._backend.is_probing(path)
        for file in sorted(self._unprobed(group), key=lambda file: file.is_part):
            if file.is_part and probing:
                break
            try:
                node = await asyncio.to_thread(self._backend.probe, file.owner)
            except Exception as error:
                group.probed[file.owner] = file
                self._failed(group, file.owner, error)
                continue
            if node.phys.startswith(OWN_PHYS):
                group.ignored.add(node.key)
                continue
            if group.follows and not self._context.dispatcher.ledger.device_with_key(node.key):
                await group.follows.done(SLOW_DEVICE)
            group.follows = None
            if latest := self._backend.files.get(file.syspath):
                node, group.probed[node.key] = replace(node, withheld=latest.withheld), latest
                log.debug(f"{node.path}: '{node.description.name}' is a {self._kind_of(node)}")
                group.nodes[node.key] = node
                self._regroup(group)
                if controller := self.controllers.get(node.key):
                    await controller.update.done(SLOW_DEVICE)
        self._regroup(group)
        self._on_change()

    def _needs_fresh_start(self, group: Group, file: DeviceFile) -> bool:
        """Return whether others took or gave back the node, or udev has news of one that failed."""
        probed = group.probed.get(file.owner, file)
        controller = self.controllers.get(file.owner)
        has_failed = file.owner in group.dead or bool(controller and controller.failure)
        has_news = file.announcement != probed.announcement
        return file.withheld != probed.withheld or (has_failed and has_news)

    def _regroup(self, group: Group) -> None:
        kinds = {key: self._kind_of(node) for key, node in group.nodes.items()}
        has_pad = not {"gamepad", "joystick"}.isdisjoint(kinds.values())
        group.had_pad |= has_pad
        complete = self._is_complete(group)
        parts = {key for key, kind in kinds.items() if kind in _PARTS}
        for key, node in group.nodes.items():
            controller = self.controllers.get(key)
            if key in parts and has_pad:
                self._drop_controller(key)
            elif key not in parts or controller or (complete and not group.had_pad):
                fresh = controller is None
                if controller is None:
                    controller = Controller(node, self._context, partial(self._updated, group, key))
                    self.controllers[key] = controller
                owners = {key, "", *parts} if controller.is_pad else {key}
                paths = {file.path for file in self._files_of(group.path) if file.owner in owners}
                if fresh or (complete and paths != controller.paths):
                    controller.paths = paths
                    controller.update.request()
                if complete and controller.is_pad:
                    for part in (part for part in parts if kinds[part] in _HIDDEN_PARTS):
                        controller.add_part(kinds[part], group.nodes[part])
                    for file in (file for file in self._files_of(group.path) if not file.owner):
                        controller.add_hidraw(file.syspath)

    def _updated(self, group: Group, key: str, failure: Exception | None) -> None:
        if failure and key in group.nodes:
            self._failed(group, key, failure)
        self._on_change()

    def _failed(self, group: Group, key: str, error: Exception) -> None:
        self._remove(group, key)
        if not (isinstance(error, OSError) and error.errno in (errno.ENODEV, errno.ENOENT)):
            log.error(f"{key} cannot be handled, and is left alone", exc_info=error)
            group.ignored.add(key)  # Whatever went wrong, it must not stay hidden.

    def _remove(self, group: Group, key: str) -> None:
        group.nodes.pop(key, None)
        group.dead.add(key)
        self._drop_controller(key)

    def _drop_controller(self, key: str) -> None:
        dispatcher = self._context.dispatcher
        if controller := self.controllers.pop(key, None):
            log.debug(f"{controller.node.path}: has gone")
            controller.remove()
        elif device := dispatcher.ledger.device_with_key(key):
            # The roster knows the device from before a restart.
            dispatcher.run(presence.depart, device.id)

    def _kind_of(self, node: Node) -> str:
        controller = self.controllers.get(node.key)
        return (controller.verdict if controller else self._context.classifier.judge(node)).kind

    def _files_of(self, path: str) -> list[DeviceFile]:
        return [file for file in self._backend.files.values() if file.group == path]

    def _unprobed(self, group: Group) -> list[DeviceFile]:
        known = group.nodes.keys() | group.dead | group.ignored
        return [f for f in self._files_of(group.path) if f.is_event and f.owner not in known]

    def _is_complete(self, group: Group) -> bool:
        return not self._backend.is_probing(group.path) and not self._unprobed(group)

    def _controllers_of(self, group: Group) -> list[Controller]:
        return [self.controllers[key] for key in group.nodes if key in self.controllers]

    def _pads_of(self, group: Group) -> list[Controller]:
        return [controller for controller in self._controllers_of(group) if controller.is_pad]

    def _groups_beside(self, group: Group) -> list[Group]:
        device = usb_device_of(group.path)
        return [g for g in self._groups.values() if device and usb_device_of(g.path) == device]
