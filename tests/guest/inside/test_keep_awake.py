"""Play holds off a real idle daemon: swayidle, under a headless sway, through logind."""

import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

from padseatd.client import Button
from tests.guest.rig import system
from tests.waiting import eventually


def test_play_keeps_the_screen_on(couch, alice):
    with ExitStack() as stack:
        options = system.as_user("alice")
        runtime = Path(f"/run/user/{system.output('id -u', 'alice')}")
        blanks = runtime / "blanks"

        def start(*command, **environment):
            options["env"] |= {"XDG_RUNTIME_DIR": str(runtime), **environment}
            process = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(process.terminate)

        def inhibitors():
            listed = system.output("systemd-inhibit --list --no-legend").splitlines()
            return [line for line in listed if "Somebody is playing" in line and " idle " in line]

        start("sway", "-c", os.devnull, WLR_BACKENDS="headless", WLR_RENDERER="pixman")
        start("dbus-daemon", "--session", f"--address=unix:path={runtime}/test-bus")
        eventually((runtime / "test-bus").exists)
        start("padseatctl", "notify", DBUS_SESSION_BUS_ADDRESS=f"unix:path={runtime}/test-bus")
        pad = couch.join(couch.add(), 1)
        eventually(inhibitors, "the player's service tells logind")

        (display,) = eventually(lambda: list(runtime.glob("wayland-?")), "sway starts")
        log = stack.enter_context((runtime / "swayidle.log").open("w"))
        options |= {"stderr": log}
        start("swayidle", "-d", "timeout", "1", f"touch {blanks}", WAYLAND_DISPLAY=display.name)
        eventually(
            lambda: "idle inhibitor found" in Path(log.name).read_text(), "swayidle heeds it"
        )
        couch.drives(pad, 1, Button.EAST)
        assert not blanks.exists()

        couch.configure("[desktop]\nkeep_awake = false")
        eventually(blanks.exists, "the screen blanks once we let go")
        assert not inhibitors()
