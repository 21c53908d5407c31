"""A target is one kind of virtual pad. Its frames are written by an encoder in the relay."""

from typing import Protocol

from padseatd.outputs.rumble import SeatRumble


class VirtualPad(Protocol):
    @property
    def fd(self) -> int:
        """What the encoder writes to, and what systemd keeps through a restart."""

    @property
    def nodes(self) -> list[str]:
        """The sysfs paths of the nodes that udev will announce."""

    def serve(self, rumble: SeatRumble) -> None:
        """Begin to pass on what games ask of the pad."""

    def beat(self) -> None:
        """Called every few seconds."""

    def stop(self) -> None: ...

    def destroy(self) -> None:
        """After `stop`. This may block."""


class Target(Protocol):
    """Each method may raise OSError. `check` and `create` may block."""

    encoder: str
    """A key of the relay's `ENCODERS`."""

    def check(self) -> None:
        """Find out whether pads can be made."""

    def create(self, seat: int, last_seat: int, earlier: VirtualPad | None) -> VirtualPad:
        """Programs must list it after `earlier`. The pads up to `last_seat` will follow."""

    def adopt(self, fd: int) -> VirtualPad:
        """Take over a pad from before a restart."""
