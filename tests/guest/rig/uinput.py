"""Devices made through uinput: any description, but no serial, driver or parent."""

import os
from dataclasses import replace

from padseatd.devices.hardware.models import MODELS
from padseatd.outputs.uinput import Uinput
from padseatd.protocol.input_event import pack_frame
from padseatd.testing.controls import Controls
from padseatd.testing.pad import layout_of
from tests.guest.rig.device import KernelDevice


class UinputDevice(Controls, KernelDevice):
    def __init__(self, model="xbox360", phys="", **changes):
        """Unless `effects` are asked for it has none, since somebody must answer their uploads."""
        node = MODELS[model]
        description = replace(node.description, **{"effects": frozenset(), **changes})
        readable = replace(description, name=description.name.encode(errors="replace").decode())
        super().__init__(description, layout_of(replace(node, description=readable, driver="")))
        self.device = Uinput.create(os.open("/dev/uinput", os.O_RDWR), description, phys)
        self.syspath = self.device.syspath

    def send(self, events):
        os.write(self.device.fd, pack_frame(events))

    def destroy(self):
        self.device.destroy()
