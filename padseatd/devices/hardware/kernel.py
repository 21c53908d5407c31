"""The real back end: udev announces devices, sysfs describes them and evdev reads them."""

import asyncio
import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pyudev
import structlog

from padseatd.devices.hardware import sysfs
from padseatd.devices.hardware.backend import DeviceFile, Handle
from padseatd.devices.hardware.evdev_handle import EvdevHandle
from padseatd.devices.node import Node
from padseatd.devices.recognition.other_software import how_withheld
from padseatd.system.errands import Errands

log = structlog.get_logger()

RECEIVE_BUFFER = 1 << 20
LONGEST_PROBE = 15.0
"""A driver that has not bound after this many seconds is taken to have failed."""

_FILE_NAME = re.compile(r"(event|js|hidraw)\d+")


class KernelBackend:
    def __init__(
        self, open_for_writing: Callable[[str], int], new_errands: Callable[[], Errands] = Errands
    ) -> None:
        self.files: dict[str, DeviceFile] = {}
        self._open_for_writing = open_for_writing
        self._new_errands = new_errands
        self._context = pyudev.Context()
        self._monitor: Any = None
        self._probing: dict[str, asyncio.TimerHandle] = {}
        self._on_change: Callable[[str], None]

    def start(self, on_change: Callable[[str], None]) -> None:
        self._on_change = on_change
        # Listen first, so that nothing falls between the scan and the first event.
        self._listen()
        self.files = self._scan()

    def rescan(self) -> None:
        self._listen()
        self._update(self._scan(), [])

    def is_probing(self, group: str) -> bool:
        return group in self._probing

    def probe(self, key: str) -> Node:
        return sysfs.read_node(key)

    def open(self, node: Node) -> Handle:
        return EvdevHandle(node, self._new_errands)

    def open_hidraw(self, syspath: str) -> int:
        return self._open_for_writing(syspath)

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
        found = {file: device for device in devices if (file := _file_of(device))}
        # One that udev is still working on will be announced, unless udev could not record it.
        ready = [file for file, device in found.items() if device.is_initialized or file.hidden]
        # A hidden hidraw node with no pad has a driver that began before we listened, and may go
        # on.
        with_input = {file.group for file in ready if file.is_event and not file.is_part}
        for group in {file.group for file in ready if file.hidden and not file.owner} - with_input:
            self._set_probing(group, True)
        return {file.syspath: file for file in sorted(ready, key=_age)}

    def _receive(self) -> None:
        files, changed = dict(self.files), []
        try:
            while (device := self._monitor.poll(timeout=0)) is not None:
                if file := _file_of(device):
                    if device.action != "remove":
                        files[file.syspath] = file
                    # Programs fake a removal to have udev's rules applied anew. The node stays.
                    elif "SYNTH_UUID" not in device.properties:
                        files.pop(file.syspath, None)
                elif device.subsystem == "hid":
                    self._set_probing(device.sys_path, _awaits_driver(device))
                    changed.append(device.sys_path)
                elif device.subsystem == "power_supply":
                    changed.append(_owner(device.sys_path, 2))
        except OSError:
            log.warning("udev's queue overflowed; scanning the devices again")
            self.rescan()
            return
        self._update(files, changed)

    def _update(self, files: dict[str, DeviceFile], changed: list[str]) -> None:
        earlier, self.files = self.files, files
        gone = [file.group for path, file in earlier.items() if path not in files]
        new = [file.group for path, file in files.items() if earlier.get(path) != file]
        for group in dict.fromkeys(gone + new + changed):
            self._on_change(group)

    def _set_probing(self, parent: str, probing: bool) -> None:
        if timer := self._probing.pop(parent, None):
            timer.cancel()
        if probing:
            loop = asyncio.get_running_loop()
            self._probing[parent] = loop.call_later(LONGEST_PROBE, self._give_up_on, parent)

    def _give_up_on(self, parent: str) -> None:
        del self._probing[parent]
        self._on_change(parent)


def _awaits_driver(hid: Any) -> bool:
    """hid-generic binds until the right module is loaded, and we hear of that bind too late."""
    if hid.action == "bind":
        return bool(hid.properties.get("DRIVER") != sysfs.driver_of(hid.sys_path))
    return hid.action in ("add", "unbind")


def _file_of(device: Any) -> DeviceFile | None:
    syspath, name = device.sys_path, device.sys_name
    if not _FILE_NAME.fullmatch(name):
        return None
    properties = device.properties
    hidden = properties.get("PADSEATD_HIDDEN") == "1"
    if not device.is_initialized:
        with suppress(OSError, TypeError):
            hidden |= os.stat(device.device_node).st_gid == os.getegid() != 0
    if name.startswith("hidraw"):
        return DeviceFile(syspath, f"/dev/{name}", "", _owner(syspath, 2), hidden)
    key, parent = _owner(syspath, 1), _owner(syspath, 3)
    group = parent if sysfs.is_hid_device(parent) else key
    is_part = "1" in map(properties.get, ("ID_INPUT_ACCELEROMETER", "ID_INPUT_TOUCHPAD"))
    path = f"/dev/input/{name}"
    withheld = how_withheld(properties, _mode_of(path))
    return DeviceFile(syspath, path, key, group, hidden, is_part, withheld, device.sequence_number)


def _mode_of(path: str) -> int:
    """InputPlumber may move a node away, which closes it as surely as a mode of zero."""
    try:
        return os.stat(path).st_mode
    except OSError:
        return 0


def _owner(syspath: str, levels: int) -> str:
    return syspath.rsplit(os.sep, levels)[0]


def _age(file: DeviceFile) -> float:
    return int(file.owner.rpartition("input")[2]) if file.owner else float("inf")
