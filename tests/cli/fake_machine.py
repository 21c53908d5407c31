"""A tree of files that looks like a PC with padseatd installed."""

import os
import struct
from dataclasses import replace

from padseatd.cli.doctor.machine import Machine
from padseatd.devices.hardware.models import MODELS
from padseatd.install import service

PADSEATD, INPUT, PLAYER = 990, 104, 1000
WORD_BITS = 8 * struct.calcsize("l")
HIDDEN = (0o660, PADSEATD)


class FakeMachine:
    def __init__(self, root):
        self.root, self._access = root, {}
        umask = os.umask(0o022)
        service.install(root, {}, lambda line: None)
        os.umask(umask)
        self.write("etc/passwd", f"root:x:0:0\npadseatd:x:{PADSEATD}:{PADSEATD}\n")
        self.write("etc/group", f"input:x:{INPUT}:\npadseatd:x:{PADSEATD}:\n")
        for path in (
            "etc/systemd/system/multi-user.target.wants/padseatd.service",
            "usr/share/dbus-1/system-services/org.freedesktop.PolicyKit1.service",
            "run/padseatd-hide/socket",
            "dev/uinput",
            "sys/class/misc/uinput",
        ):
            self.write(path, "")
        self.run(350, "padseatd-hide", 0)

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def link(self, path, target):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).symlink_to(target)

    def plug(
        self, model, event, js=None, hidraw=None, hidden=False, tagged=True, hid=None, **facts
    ):
        node = replace(MODELS[model] if isinstance(model, str) else model, **facts)
        d, ids = node.description, "045E:028E" if "padseatd" in node.phys else "1209:0001"
        parent = "sys/devices/" + (
            "virtual" if hid == "uinput" else f"0003:{ids}.{hid or event:04X}"
        )
        directory = f"{parent}/input/input{event + 50}"
        ids = {"bustype": d.bus, "vendor": d.vendor, "product": d.product, "version": d.version}
        codes = {"key": d.keys, "abs": d.axes, "rel": d.relative, "ff": d.effects}
        texts = {"name": d.name, "uniq": node.uniq, "phys": node.phys or "usb-1", "properties": "0"}
        texts |= {f"id/{name}": f"{value:04x}" for name, value in ids.items()}
        texts |= {f"capabilities/{name}": _bitmap(bits) for name, bits in codes.items()}
        for name, text in texts.items():
            self.write(f"{directory}/{name}", f"{text}\n")
        self.link(f"{directory}/device", self.root / parent)
        if not os.path.lexists(self.root / parent / "driver"):
            self.link(f"{parent}/driver", f"../drivers/{node.driver}")
        self.link(f"sys/class/input/input{event + 50}", self.root / directory)
        record = "E:ID_INPUT=1\n" + "E:ID_INPUT_JOYSTICK=1\n" * tagged
        record += "Q:uaccess\n" * (tagged and not hidden)
        self._node(directory, f"input/event{event}", f"13:{64 + event}", 0o660, hidden, record)
        if js is not None:
            self._node(directory, f"input/js{js}", f"13:{js}", 0o664, hidden, record)
        if hidraw is not None:
            self._node(f"{parent}/hidraw", f"hidraw{hidraw}", f"240:{hidraw}", 0o600, hidden, "")

    def seat(self, seat, event, js, classic=False, more_keys=()):
        description, phys = MODELS["xbox360"].description, f"padseatd/seat{seat}"
        description = replace(description, keys=description.keys | {*more_keys})
        if classic:
            description = replace(description, name=f"padseatd seat {seat}")
        hid = "uinput" if classic else js
        self.plug("xbox360", event, js, hid=hid, description=description, phys=phys)

    def run(self, pid, name, user=PLAYER, holds=(), state="S"):
        self.write(f"proc/{pid}/comm", f"{name}\n")
        self.write(f"proc/{pid}/status", f"State:\t{state}\nUid:" + f"\t{user}" * 4)
        for number, target in enumerate(holds):
            self.link(f"proc/{pid}/fd/{number}", target)

    def allow(self, path, mode, group=INPUT):
        self._access[path] = (mode, group)

    def machine(self, user=0, groups=()):
        access = self._access

        class WithOwners(Machine):
            """Only root could give the files their real owners."""

            def status(self, path):
                super().status(path)
                mode, group = access[path]
                return os.stat_result((mode, 0, 0, 1, 0, group, 0, 0, 0, 0))

        return WithOwners(self.root, user, groups)

    def _node(self, directory, path, number, mode, hidden, record):
        name = os.path.basename(path)
        self.write(f"{directory}/{name}/dev", f"{number}\n")
        kind = "hidraw" if name.startswith("hidraw") else "input"
        self.link(f"sys/class/{kind}/{name}", self.root / directory / name)
        self.write(f"run/udev/data/c{number}", record)
        self.write(f"dev/{path}", "")
        self.allow(f"/dev/{path}", *(HIDDEN if hidden else (mode, INPUT)))


def _bitmap(codes):
    mask = sum(1 << code for code in codes)
    shifts = range(0, max(1, mask.bit_length()), WORD_BITS)
    return " ".join(f"{mask >> shift & (1 << WORD_BITS) - 1:x}" for shift in reversed(shifts))
