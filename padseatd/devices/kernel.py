"""The real back end: udev announces devices, sysfs describes them and evdev reads them."""

import asyncio
import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pyudev
import structlog

from padseatd.devices import sysfs
from padseatd.devices.backend import DeviceFile, Handle, Listener
from padseatd.devices.evdev_handle import EvdevHandle
from padseatd.devices.node import Node

log = structlog.get_logger()

RECEIVE_BUFFER = 1 << 20
LONGEST_PROBE = 15.0
"""A driver that has not bound after this many seconds is taken to have failed."""

_FILE_NAME = re.compile(r"(event|js|hidraw)\d+")


class KernelBackend:
    def __init__(self, open_for_writing: Callable[[str], int]) -> None:
        self.files: dict[str, DeviceFile] = {}
        self._open_for_writing = open_for_writing
        self._context = pyudev.Context()
        self._monitor: Any = None
        self._probing: dict[str, asyncio.TimerHandle] = {}
        self._announced: list[str] = []
        self._listener: Listener

    def start(self, listener: Listener) -> list[str]:
        self._listener = listener
        # Listen first, so that nothing falls between the scan and the first event.
        self._listen()
        self.files = self._scan()
        self._announced = _keys(self.files)
        return self._announced

    def rescan(self) -> None:
        self._listen()
        self._update(self._scan())

    def is_probing(self, parent: str) -> bool:
        return parent in self._probing

    def probe(self, key: str) -> Node:
        return sysfs.read_node(key)

    def open(self, node: Node) -> Handle:
        return EvdevHandle(node, self._open_for_writing)

    def stop(self) -> None:
        if self._monitor:
            asyncio.get_running_loop().remove_reader(self._monitor.fileno())
            self._monitor = None

    def _listen(self) -> None:
        self.stop()
        self._monitor = pyudev.Monitor.from_netlink(self._context)
        for subsystem in ("input", "hidraw", "hid", "power_supply"):
            self._monitor.filter_by(subsystem)
        with suppress(OSError):
            self._monitor.set_receive_buffer_size(RECEIVE_BUFFER)
        self._monitor.start()
        asyncio.get_running_loop().add_reader(self._monitor.fileno(), self._receive)

    def _scan(self) -> dict[str, DeviceFile]:
        devices = self._context.list_devices().match_subsystem("input").match_subsystem("hidraw")
        # One that udev is still working on will be announced.
        found = (_file_of(device) for device in devices if device.is_initialized)
        return {file.syspath: file for file in found if file}

    def _receive(self) -> None:
        files, changed = dict(self.files), set()
        try:
            while (device := self._monitor.poll(timeout=0)) is not None:
                if file := _file_of(device):
                    if device.action == "remove":
                        files.pop(file.syspath, None)
                    else:
                        files[file.syspath] = file
                elif device.subsystem == "hid":
                    self._set_probing(device.sys_path, device.action == "add")
                    changed.add(device.sys_path)
                elif device.subsystem == "power_supply":
                    changed.add(_owner(device.sys_path, 2))
        except OSError:
            log.warning("udev's queue overflowed; scanning the devices again")
            self.rescan()
            return
        self._update(files)
        for parent in changed:
            self._listener.parts_changed(parent)

    def _update(self, files: dict[str, DeviceFile]) -> None:
        earlier, self.files = self.files, files
        before = self._announced
        # A motion sensor or touchpad waits for its pad, which it would delay and be listed without.
        parts = (file.owner for file in files.values() if file.is_part)
        early = {key for key in parts if self.is_probing(_owner(key, 2))}
        self._announced = after = [key for key in _keys(files) if key in before or key not in early]
        # Removals go first: a pad that left and came back must be lost before it arrives.
        for key in before:
            if key not in after:
                self._listener.node_removed(key)
        for key in after:
            if key not in before:
                self._listener.node_added(key)
        for owner in {file.owner for file in set(files.values()) ^ set(earlier.values())}:
            self._listener.parts_changed(owner)

    def _set_probing(self, parent: str, probing: bool) -> None:
        if timer := self._probing.pop(parent, None):
            timer.cancel()
        if probing:
            loop = asyncio.get_running_loop()
            self._probing[parent] = loop.call_later(LONGEST_PROBE, self._give_up_on, parent)

    def _give_up_on(self, parent: str) -> None:
        del self._probing[parent]
        self._update(self.files)
        self._listener.parts_changed(parent)


def _file_of(device: Any) -> DeviceFile | None:
    syspath, name = device.sys_path, device.sys_name
    if not _FILE_NAME.fullmatch(name):
        return None
    properties = device.properties
    hidden = properties.get("PADSEATD_HIDDEN") == "1"
    if name.startswith("hidraw"):
        return DeviceFile(syspath, f"/dev/{name}", _owner(syspath, 2), hidden)
    is_part = "1" in map(properties.get, ("ID_INPUT_ACCELEROMETER", "ID_INPUT_TOUCHPAD"))
    return DeviceFile(syspath, f"/dev/input/{name}", _owner(syspath, 1), hidden, is_part)


def _owner(syspath: str, levels: int) -> str:
    return syspath.rsplit(os.sep, levels)[0]


def _keys(files: dict[str, DeviceFile]) -> list[str]:
    owners = {file.owner for file in files.values() if file.path.startswith("/dev/input/event")}
    return sorted(owners, key=lambda key: int(key.rpartition("input")[2]))
