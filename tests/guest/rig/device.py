"""What all emulated devices have in common."""

from abc import ABC, abstractmethod
from pathlib import Path

from padseatd.protocol.pad import NO_BUTTONS, Axis
from tests.waiting import eventually


class KernelDevice(ABC):
    syspath: Path
    id = None
    """The daemon's id for it, once the rig has seen it there."""

    @abstractmethod
    def destroy(self): ...

    @property
    def nodes(self):
        """The paths of its event, js and hidraw nodes."""
        patterns = [f"{at}{kind}*" for at in ("", "input/input*/") for kind in ("event", "js")]
        found = [node for pattern in patterns for node in self.syspath.glob(pattern)]
        inputs = [f"/dev/input/{node.name}" for node in sorted(found, key=_in_creation_order)]
        return inputs + [f"/dev/{node.name}" for node in self.syspath.glob("hidraw/*")]

    @property
    def node(self):
        """Its event node, which the kernel may create after its js node and its parts' nodes."""
        return eventually(lambda: [node for node in self.nodes[:1] if "event" in node])[0]


class ReportingPad(KernelDevice):
    """A pad that sends its whole state in each report."""

    LAST_PART = "input/input*/js*"
    """What the driver creates last."""

    def __init__(self):
        self.buttons = NO_BUTTONS
        self.axes = dict.fromkeys(Axis, 0.0)

    @abstractmethod
    def report(self): ...

    def find_syspath(self, candidates):
        (self.syspath,) = eventually(candidates, "the device appears in sysfs")
        eventually(lambda: any(self.syspath.glob(self.LAST_PART)), "a driver binds")

    def press(self, buttons):
        self.buttons |= buttons
        self.report()

    def release(self, buttons):
        self.buttons &= ~buttons
        self.report()

    def tap(self, buttons):
        self.press(buttons)
        self.release(buttons)

    def move(self, axis, position):
        self.axes[axis] = position
        self.report()


def _in_creation_order(node):
    return int(node.parent.name.removeprefix("input")), node.name
