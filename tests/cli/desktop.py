"""A virtual screen with a session bus and dunst. As a program, it makes docs/images/notify.png:

python -m tests.cli.desktop docs/images/notify.png    # needs openbox and ImageMagick too
"""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

from padseatd.client import Button
from padseatd.testing import PrivateBus, SimulatedDaemon
from tests.waiting import eventually

SERVER = "org.freedesktop.Notifications"
LOOK = """[global]
font = DejaVu Sans 16
width = (0, 1100)
origin = bottom-center
offset = 0x90
[urgency_critical]
background = "#222230"
frame_color = "#8888aa"
"""


FULL_SCREEN_GAME = """import pygame, runpy
set_mode = pygame.display.set_mode
pygame.display.set_mode = lambda size: set_mode(size, pygame.FULLSCREEN | pygame.SCALED)
runpy.run_path("examples/coin_dash.py", run_name="__main__")"""


def is_available():
    return all(map(shutil.which, ("dunst", "Xvfb", "busctl")))


@contextmanager
def desktop():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        bus = PrivateBus(folder)
        bus.start()
        stack.callback(bus.stop)
        env = {**os.environ, "DBUS_SESSION_BUS_ADDRESS": bus.address}
        env = {k: v for k, v in env.items() if k not in ("WAYLAND_DISPLAY", "SUDO_USER")}

        def start(*command, **options):
            process = subprocess.Popen(command, env=env, text=True, **options)
            stack.enter_context(process)
            stack.callback(process.terminate)
            return process

        def ask(*question):
            command = ["busctl", f"--address={bus.address}", *question]
            return subprocess.run(command, capture_output=True, text=True).stdout.strip()

        def displayed():
            place = (SERVER, "/org/freedesktop/Notifications", "org.dunstproject.cmd0")
            return ask("get-property", *place, "displayedLength").removeprefix("u ")

        quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        screen = start("Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", **quiet)
        env["DISPLAY"] = f":{screen.stdout.readline().strip()}"
        (folder / "dunstrc").write_text(LOOK)
        dunst, printed = (
            start("stdbuf", "-oL", "dunst", "-print", "-conf", folder / "dunstrc", **quiet),
            [],
        )
        threading.Thread(target=printed.extend, args=[dunst.stdout], daemon=True).start()
        eventually(lambda: displayed() == "0", "dunst answers")
        yield SimpleNamespace(
            env=env, start=start, ask=ask, displayed=displayed, printed=printed, dunst=dunst
        )


def main(picture):
    with SimulatedDaemon() as daemon, desktop() as screen:
        screen.env["PADSEATD_BUS"] = daemon.address
        pads = [daemon.join(model) for model in ("dualsense", "snes", "xbox360", "xbox360")]
        screen.start("openbox")
        screen.start(sys.executable, "-c", FULL_SCREEN_GAME)
        screen.start(sys.executable, "-m", "padseatd.cli", "notify")
        eventually(lambda: daemon.snapshot.session and "padseatd.Notify" in screen.ask("list"))
        pads[0].tap(Button.START)
        for pad in pads[2:]:
            pad.unplug()
        eventually(lambda: screen.displayed() == "1")
        eventually(lambda: screen.displayed() == "0")
        daemon.plug()
        eventually(lambda: screen.displayed() == "1")
        subprocess.run(["import", "-window", "root", picture], env=screen.env, check=True)


if __name__ == "__main__":
    main(sys.argv[1])
