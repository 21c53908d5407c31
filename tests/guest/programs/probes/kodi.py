"""Runs Kodi, and reads from its log which buttons its one pad holds."""

import re
import subprocess
from pathlib import Path

NAMES = {
    **{"a": "south", "b": "east", "x": "west", "y": "north"},
    **{"back": "select", "start": "start", "guide": "guide"},
    **{way: f"dpad_{way}" for way in ("up", "down", "left", "right")},
    **{
        f"{side}{feature}": f"{side}_{name}"
        for side in ("left", "right")
        for feature, name in [("bumper", "shoulder"), ("thumb", "stick"), ("trigger", "trigger+")]
    },
}
SETTINGS = {
    "advancedsettings.xml": "<advancedsettings><loglevel>1</loglevel></advancedsettings>",
    # Its own keymap would open the shutdown menu, and then choose from it.
    "keymaps/idle.xml": '<keymap><global><joystick profile="game.controller.default">'
    + "".join(f"<{feature}>noop</{feature}>" for feature in NAMES)
    + "</joystick></global></keymap>",
}

for name, text in SETTINGS.items():
    path = Path.home() / ".kodi/userdata" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
command = ["kodi", "--windowing=x11", "--audio-backend=alsa", "--logging=console"]
kodi = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, errors="replace")
held = set()
for line in kodi.stdout:
    if found := re.search(r"FEATURE \[ (\w+) \] on \S+ (\w+)", line):
        feature, change = found.groups()
        (held.add if change in ("pressed", "activated") else held.discard)(feature)
        print("PADS", *(NAMES.get(feature, feature) for feature in held), "END", flush=True)
    else:
        print(line, end="", flush=True)
