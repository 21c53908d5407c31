"""Finds the device files of the virtual pads."""

import os

from padseatd.devices.hardware.backend import DeviceFile
from padseatd.outputs.virtual_pads import VirtualPads
from padseatd.roster.model import PadNodes


def nodes_of(virtual_pads: VirtualPads, files: dict[str, DeviceFile]) -> dict[int, PadNodes]:
    """List only the nodes that udev has announced, since nobody can open the others yet."""
    nodes = {}
    for seat in (made.seat for made in virtual_pads.pads):
        paths = (node for made in virtual_pads.all if made.seat == seat for node in made.pad.nodes)
        # Nodes are found by their owner, since a js node comes late if joydev was not loaded yet.
        owners = {os.path.dirname(path) for path in paths}
        if inputs := [file for file in files.values() if file.owner in owners]:
            # A pad is made before its sensors and its touchpad.
            pad = min(inputs, key=lambda file: int(file.owner.rpartition("input")[2]))
            hidraw = [f for f in files.values() if f.group == pad.group and not f.owner]
            parts = [file.path for file in inputs + hidraw if file.owner != pad.owner]
            nodes[seat] = PadNodes(
                tuple(sorted(file.path for file in inputs if file.owner == pad.owner)),
                tuple(sorted(filter(os.path.exists, parts))),  # An Xbox pad's hidraw is deleted.
            )
    return nodes
