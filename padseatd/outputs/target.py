"""A target is one kind of virtual pad. Its frames are written by an encoder in the relay."""

from collections.abc import Callable
from typing import Protocol

from padseatd.outputs.rumble import SeatRumble


class VirtualPad(Protocol):
    is_open: bool
    """A program has the pad open. This is true where the kernel does not tell."""

    @property
    def fd(self) -> int:
        """What the encoder writes to, and what systemd keeps through a restart."""

    @property
    def nodes(self) -> list[str]:
        """The sysfs paths of the event and js nodes that it was made with."""

    def serve(self, rumble: SeatRumble, on_open_or_close: Callable[[], None]) -> None:
        """Begin to pass on what games ask of the pad."""

    def beat(self) -> None:
        """The daemon calls this every few seconds."""

    def stop(self) -> None: ...

    def destroy(self) -> None:
        """Remove the pad, which must have been stopped. This may block."""


class Target(Protocol):
    """Each method may raise OSError."""

    @property
    def name(self) -> str:
        """With the seat's number, this names the pad in systemd's store. It must never change."""

    @property
    def encoder(self) -> str:
        """This is the key of the target's encoder in the relay's `ENCODERS`."""

    @property
    def parts(self) -> tuple[str, ...]:
        """The parts of a physical pad that it carries while a program has it open."""

    @property
    def sensors(self) -> "Target | None":
        """A second device for each seat, for what the pad itself has no place for."""

    @property
    def spare_count(self) -> int:
        """How many of the spare buttons its pads have."""

    @property
    def with_spares(self) -> "Target | None":
        """The same pad with every spare button, if that can be made. It shares the encoder."""

    @property
    def sorts_by_seat(self) -> bool:
        """Whether udev lists its pads by seat, in whatever order they were made."""

    def check(self) -> None:
        """Fail if the system lacks something that `create` needs. This may block."""

    def create(self, seat: int) -> VirtualPad:
        """Make the seat's pad. This may block."""

    def adopt(self, seat: int, fd: int) -> VirtualPad:
        """Take over a pad from before a restart."""
