"""What can be learnt about this PC from its files, all of them under one root."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from padseatd.devices.hardware import sysfs
from padseatd.devices.node import Description, Node
from padseatd.devices.recognition.classify import OWN_PHYS, has_pad_buttons
from padseatd.devices.recognition.other_software import how_withheld
from padseatd.system.hiding import GROUP

_ACL = "system.posix_acl_access"


@dataclass(frozen=True)
class Input:
    """An input device and its nodes."""

    node: Node
    js: str | None
    hidraw: tuple[str, ...]
    is_joystick: bool
    """udev takes the device for a joystick, and most games go by udev."""

    @property
    def label(self) -> str:
        return f"{self.node.description.name.strip()} ({self.node.path})"

    @property
    def paths(self) -> list[str]:
        return [self.node.path, *([self.js] if self.js else []), *self.hidraw]

    @property
    def is_ours(self) -> bool:
        return self.node.phys.startswith(OWN_PHYS)

    @property
    def seat(self) -> int | None:
        number = self.node.phys.removeprefix(f"{OWN_PHYS}seat")
        is_pad = self.is_ours and has_pad_buttons(self.node.description)
        return int(number) if is_pad and number.isdecimal() else None


@dataclass(frozen=True)
class Process:
    pid: int
    name: str
    user: int
    devices: frozenset[str] | None
    """The process has these nodes open. None means that we may not look."""
    is_stopped: bool = False


@dataclass
class Machine:
    root: Path = Path("/")
    user: int = field(default_factory=os.geteuid)
    groups: tuple[int, ...] = field(default_factory=lambda: (os.getegid(), *os.getgroups()))

    def path(self, path: str) -> Path:
        return self.root / path.lstrip("/")

    def exists(self, path: str) -> bool:
        return os.path.exists(self.path(path))

    def text(self, path: str | Path) -> str:
        """Return the file's text, or "" if it is unreadable. A `Path` is already under the root."""
        with suppress(OSError):
            return (self.path(path) if isinstance(path, str) else path).read_text(errors="replace")
        return ""

    def status(self, path: str) -> os.stat_result:
        return self.path(path).stat()

    def entries(self, database: str) -> list[list[str]]:
        """Return the fields of each line of `database`, which is "passwd" or "group"."""
        return [line.split(":") for line in self.text(f"/etc/{database}").splitlines()]

    def id_of(self, database: str, name: str) -> int | None:
        entries = self.entries(database)
        return next((int(e[2]) for e in entries if e[0] == name and e[2:] and e[2].isdigit()), None)

    def is_hidden(self, path: str) -> bool:
        with suppress(OSError):
            return self.status(path).st_gid == self.id_of("group", GROUP)
        return False

    def is_open_to_games(self, path: str) -> bool:
        """Whether the user at the PC can open the node. This goes by its mode and its tags."""
        try:
            status = self.status(path)
        except OSError:
            return False
        mode = status.st_mode
        if mode & stat.S_IROTH or (status.st_uid != 0 and mode & stat.S_IRUSR):
            return True
        if mode & stat.S_IRGRP:  # With an ACL, this bit is its mask.
            if self.user != 0 and status.st_gid in self.groups:
                return True
            with suppress(OSError):
                return bool(os.getxattr(self.path(path), _ACL))
        # Whoever logs in at the PC will get an ACL.
        return not self.is_hidden(path) and "Q:uaccess" in self._udev_record(path)

    @cached_property
    def inputs(self) -> list[Input]:
        found = []
        for link in self._list("/sys/class/input", "input*"):
            # It has gone meanwhile, or has no event node.
            with suppress(OSError, ValueError):
                found.append(self._input(link.resolve()))
        return sorted(found, key=lambda device: number_of(device.node.path))

    @cached_property
    def usb_devices(self) -> list[Description]:
        """List the USB devices, whether or not a driver has bound to them."""
        found = []
        for path in sorted(self._list("/sys/bus/usb/devices", "*")):
            with suppress(ValueError):  # The entry is a USB interface, and no device.
                vendor, product = (int(self.text(path / f), 16) for f in ("idVendor", "idProduct"))
                name = self.text(path / "product").strip() or "a pad"
                found.append(Description(name, vendor=vendor, product=product))
        return found

    @cached_property
    def processes(self) -> list[Process]:
        found = []
        for directory in self._list("/proc", "[0-9]*"):
            lines = self.text(directory / "status").splitlines()
            if ids := next((line.split() for line in lines if line.startswith("Uid:")), None):
                name = self.text(directory / "comm").removesuffix("\n")
                devices = self._open_devices(directory)
                stopped = any(line.lower().startswith("state:\tt") for line in lines)
                found.append(Process(int(directory.name), name, int(ids[1]), devices, stopped))
        return sorted(found, key=lambda process: process.pid)

    def _input(self, directory: Path) -> Input:
        node = sysfs.read_node(str(directory))
        js = next((f"/dev/input/{path.name}" for path in directory.glob("js[0-9]*")), None)
        raw = sorted(Path(node.parent).glob("hidraw/hidraw*")) if node.parent else []
        record = self._udev_record(node.path)
        # With no word from udev, as in a container, SDL goes by the capabilities.
        tagged = "E:ID_INPUT_JOYSTICK=1" in record if record else has_pad_buttons(node.description)
        facts = (line[2:].partition("=") for line in record if line.startswith("E:"))
        with suppress(OSError):  # A container may have sysfs and no nodes.
            mode = self.status(node.path).st_mode
            node = replace(node, withheld=how_withheld({k: v for k, _, v in facts}, mode))
        return Input(node, js, tuple(f"/dev/{path.name}" for path in raw), tagged)

    def _udev_record(self, path: str) -> list[str]:
        name = os.path.basename(path)
        kind = "hidraw" if name.startswith("hidraw") else "input"
        number = self.text(f"/sys/class/{kind}/{name}/dev").strip()
        return self.text(f"/run/udev/data/c{number}").splitlines()

    def _open_devices(self, process: Path) -> frozenset[str] | None:
        targets = set()
        try:
            for descriptor in os.listdir(process / "fd"):
                with suppress(FileNotFoundError):
                    targets.add(os.readlink(process / "fd" / descriptor))
        except PermissionError:
            return None
        except OSError:
            pass  # The process has ended.
        return frozenset(target for target in targets if target.startswith("/dev/"))

    def _list(self, directory: str, pattern: str) -> list[Path]:
        with suppress(OSError):
            return [path for path in self.path(directory).iterdir() if path.match(pattern)]
        return []


def number_of(path: str) -> int:
    return int(path[len(path.rstrip("0123456789")) :])
