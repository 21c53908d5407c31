"""Real programs, each run by a logged-in user with a probe inside."""

import os
import re
import signal
import subprocess
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from padseatd.client import Axis
from tests.guest.rig import system

PROBES = Path(__file__).with_name("probes")
BUILT = Path("/mnt/job")
SANDBOX = "bwrap --dev-bind / / --tmpfs /run --ro-bind /dev/null /run/host/container-manager"
WINE = "WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml= wine /tmp/windows.exe"
RETROARCH = "retroarch --config /tmp/retroarch-{}.cfg -L /tmp/libretro.so"
GODOT = f"godot3 --no-window --video-driver GLES2 --audio-driver Dummy -s {PROBES}/godot.gd"
PAGE = f"file://{PROBES}/browser.html"


@dataclass(frozen=True)
class Kind:
    command: str
    rumbles: bool = True
    has_guide: bool = True
    counts_pads: bool = True
    inverted: Axis | None = None
    most_pads: int = 8
    bears_a_gap: bool = True
    """A pad that goes and comes back has its old place, even if later pads have stayed."""
    lists_sensors: bool = False
    """It gives a slot to each motion sensor that comes while it runs."""


SDL = f"python3 -I {PROBES.parents[1]}/rig/sdl_game.py"
KINDS = {
    **{f"SDL{v}": Kind(f"{SDL} {v} probe") for v in (2, 3)},
    **{f"SDL{v} in bubblewrap": Kind(f"{SANDBOX} {SDL} {v} probe") for v in (2, 3)},
    "RetroArch udev": Kind(RETROARCH.format("udev"), has_guide=False, counts_pads=False),
    # Its built-in profile for every SDL pad has this axis upside down.
    "RetroArch sdl2": Kind(
        RETROARCH.format("sdl2"),
        has_guide=False,
        counts_pads=False,
        inverted=Axis.RIGHT_Y,
        bears_a_gap=False,
    ),
    "GLFW": Kind(f"xvfb-run -a python3 -I {PROBES}/glfw.py", rumbles=False, lists_sensors=True),
    "Godot 3": Kind(f"xvfb-run -a {GODOT}"),
    "Wine XInput": Kind(f"{WINE} xinput", has_guide=False, most_pads=4),
    "Wine DirectInput": Kind(f"{WINE} dinput", rumbles=False, has_guide=False, bears_a_gap=False),
    "Chromium": Kind(
        "chromium --headless --no-zygote --no-sandbox --disable-gpu --no-first-run"
        " --disable-background-networking --disable-component-update --remote-debugging-port=0"
        " --ipc-connection-timeout=300"  # Under emulation its children may start too slowly.
        f" --enable-logging=stderr --user-data-dir=$(mktemp -d) {PAGE}"
    ),
}
OTHERS = {
    "Godot 3 in a sandbox": Kind(f"{SANDBOX} xvfb-run -a {GODOT}"),
    "libmanette": Kind(f"python3 -I {PROBES}/manette.py"),
    "Firefox": Kind(f"firefox-esr --headless --profile /tmp/firefox {PAGE}"),
}
DOLPHIN = Kind("xvfb-run -a /usr/games/dolphin-emu --user /tmp/dolphin")
DOLPHIN_EXIT = ("SOUTH", "EAST", "TL", "TR")
"""It takes no probe, but it exits when its first four pads each hold one of these."""

_PROFILE = {
    "driver": "udev",
    "device": "Microsoft X-Box 360 pad",
    **{f"{name}_btn": n for n, name in enumerate("b a y x l r select start".split())},  # noqa: SIM905
    **{"l3_btn": 9, "r3_btn": 10, "l2_axis": "+2", "r2_axis": "+5"},
    **{f"{way}_btn": f"h0{way}" for way in ("up", "down", "left", "right")},
    **{
        f"{stick}_{way}_axis": f"{sign}{number}"
        for stick, number in {"l_x": 0, "l_y": 1, "r_x": 3, "r_y": 4}.items()
        for way, sign in {"plus": "+", "minus": "-"}.items()
    },
}
"""What RetroArch's own profile for this pad says. Debian does not ship the profiles."""


_PATIENT_WINE = r"""
[System\\ControlSet001\\Control]
"ServicesPipeTimeout"="300000"
"""
"""Under emulation Wine gives up on its own services, one of which tells games of a new pad."""


def prepare():
    with Path("/home/alice/.wine/system.reg").open("a") as registry:
        registry.write(_PATIENT_WINE)
    system.run(
        f"cp {BUILT}/windows.exe {BUILT}/libretro.so /tmp; mkdir -p /tmp/profiles /tmp/firefox"
        " /tmp/dolphin/Config"
    )
    Path("/tmp/profiles/xbox.cfg").write_text(
        _config({f"input_{k}": v for k, v in _PROFILE.items()})
    )
    for driver in ("udev", "sdl2"):
        settings = dict.fromkeys(["video_driver", "audio_driver", "menu_driver"], "null")
        settings |= {"input_driver": "udev", "input_joypad_driver": driver, "input_max_users": 8}
        settings |= {"pause_nonactive": "false", "config_save_on_exit": "false"}
        settings |= {"joypad_autoconfig_dir": "/tmp/profiles"}
        Path(f"/tmp/retroarch-{driver}.cfg").write_text(_config(settings))
    Path("/tmp/firefox/user.js").write_text('user_pref("browser.dom.window.dump.enabled", true);')
    pads = (f"`evdev/{n}/{_PROFILE['device']}:{name}`" for n, name in enumerate(DOLPHIN_EXIT))
    Path("/tmp/dolphin/Config/Hotkeys.ini").write_text(
        f"[Hotkeys]\nGeneral/Exit = {' & '.join(pads)}\n"
    )
    Path("/tmp/dolphin/Config/Dolphin.ini").write_text(
        "[Analytics]\nPermissionAsked = True\n[General]\nHotkeysRequireFocus = False\n"
    )
    system.run("chown -R alice /tmp/firefox /tmp/dolphin")


def _config(settings):
    return "".join(f'{key} = "{value}"\n' for key, value in settings.items())


class Program:
    def __init__(self, kind):
        self.kind, self.output = kind, []
        self.history = []
        """What the pads held, each time that it changed."""
        options = system.as_user("alice")
        options["env"]["HOME"] = "/home/alice"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self._process = subprocess.Popen(
            kind.command, shell=True, errors="replace", process_group=0, **pipes, **options
        )
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def pads(self):
        assert self._process.poll() is None, "".join(self.output[-30:])
        return self.history[-1] if self.history else []

    @property
    def status(self):
        return self._process.poll()

    @property
    def held(self):
        """By the pad's place, from 1."""
        return {place: names for place, names in enumerate(self.pads, 1) if names}

    def destroy(self):
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        if "wine" in self.kind.command:
            system.run("HOME=/home/alice wineserver -k; HOME=/home/alice wineserver -w", "alice")

    def _listen(self):
        for line in self._process.stdout:
            self.output.append(line)
            if found := re.search(r"PADS(.*) END", line):
                self.history.append([set(pad.split()) for pad in found[1].split("|") if found[1]])
