"""A view of the machine in which there is one pad. It is for split screen, and is no jail."""

import os
import shutil
from pathlib import Path

from padseatd import errors
from padseatd.client import Seat

_FIRST_JOYSTICK = "/dev/input/js0"
_ITS_UDEV_RECORD = "/run/udev/data/c13:0"


def require_bubblewrap() -> None:
    if not shutil.which("bwrap"):
        raise errors.Failed("--seat needs bwrap; install your system's package 'bubblewrap'")


def command_for(seat: Seat) -> list[str]:
    """Return bubblewrap's command line. /dev is made afresh, so later pads stay out too."""
    if not seat.nodes:
        raise errors.Failed(f"seat {seat.seat} has no virtual pad; 'padseatctl doctor' says why")
    command = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/dev"]
    others = [p for p in Path("/dev").iterdir() if not p.name.startswith(("input", "hidraw"))]
    for path in [*others, *map(Path, seat.nodes + seat.part_nodes)]:
        if path.is_symlink():
            command += ["--symlink", os.readlink(path), str(path)]
        else:
            command += ["--dev-bind-try", str(path), str(path)]
    for node in seat.nodes:
        # Old programs open js0. Those that ask udev must not take it for the pad that has the name.
        if Path(node).name.startswith("js") and node != _FIRST_JOYSTICK:
            command += ["--symlink", node, _FIRST_JOYSTICK]
            if os.path.exists(_ITS_UDEV_RECORD):
                command += ["--dev-bind", os.devnull, _ITS_UDEV_RECORD]
    # Only one window has the focus, and SDL would give the others no input.
    return [*command, "--setenv", "SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1"]
